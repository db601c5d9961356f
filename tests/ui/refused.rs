//! Valid C that C-- refuses, each with the way to write it instead.

use cminus::cminus;

fn main() {
    cminus! { asm("nop"); };
    cminus! { int *f(void) { int x; return &x; } };
    cminus! { int f(a, b) { return a; } };
    cminus! { main(count) int count; { return count; } };
    cminus! { void *p; void f(void) { goto *p; } f(); };
    cminus! { _Complex double z; };
    cminus! { __int128 big; };
    cminus! { _Atomic int x; };
    cminus! { typedef int four __attribute__((vector_size(16))); };
    cminus! { int main(void) { int inner(void) { return 1; } return inner(); } };
    cminus! { auto x = 1; };
    cminus! { #include <pthread.h> };
    cminus! { signal(2, 0); };
    cminus! { char line[9]; gets(line); };
    cminus! { int f(void) { return 1; } f + 1; alignof(f); };
}
