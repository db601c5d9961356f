//! Valid C that C-- refuses, each with the way to write it instead.

use cminus::cminus;

fn main() {
    cminus! { int *p = malloc(4); *p = 1; };
    cminus! { void *malloc(size_t); malloc(4); };
    cminus! { int f(char **argv); };
    cminus! { int x, *p = &x; &p; };
    cminus! { int (*callback)(int); };
    cminus! { int f(void); int x = f; };
    cminus! { int a[1]; char *p = (char *)a; };
    cminus! { int a[1]; long n = (long)a; };
    cminus! { int *p = (int *)0x4000; *p = 1; };
    cminus! { union word { int a; }; };
    cminus! { struct flags { int a : 1; }; };
    cminus! { int n = 3; int main(void) { int a[n]; } };
    cminus! { void f(int n, int m[][n]); };
    cminus! { int sum(int n, ...) { return n; } };
    cminus! { long double x; };
    cminus! { double x = 1.0L; };
    cminus! { jmp_buf place; };
    cminus! { asm("nop"); };
    cminus! { struct node { struct node *next; }; };
    cminus! { int main(void) { static int *p; } };
    cminus! { const char *name; void f(char *s) { name = s; } };
    cminus! { int *f(void) { int x; return &x; } };
    cminus! { char *s = "text"; s[0] = 0; };
    cminus! { const int a[] = {1}; *(int *)a = 2; };
    cminus! { struct s { int n; int rest[]; }; };
    cminus! { struct s { struct { int a; }; }; };
    cminus! { int f(a, b) { return a; } };
    cminus! { int x = ({ 1; }); };
    cminus! { switch (1) { case 1 ... 3: ; } };
    cminus! { void f(void) { goto *p; } };
    cminus! { _Complex double z; };
    cminus! { __int128 big; };
    cminus! { _Thread_local int x; };
    cminus! { alignas(8) int x; };
    cminus! { int x = _Generic(1, int: 1); };
    cminus! { auto x = 1; };
    cminus! { struct __attribute__((packed)) s { int a; }; };
    cminus! { int x = (int){1}; };
    cminus! { printf("%p", NULL); };
    cminus! { printf("%n"); };
    cminus! { const char *f = "%d"; printf(f, 1); };
    cminus! { sprintf(0, ""); };
    cminus! { #include <pthread.h> };
    cminus! { struct s { int a; } s; int n; memcpy(&s, &n, 4); };
    cminus! { char *name(void); name(); };
    cminus! { typedef union { int a; } U; int main(void) { U *u = (U *)0; return u->a; } };
    cminus! { struct s { int a : 1; } x, y; struct s z; };
    cminus! { static int f(); static int f(a) int a; { return a; } int main() { return f(1); } };
    cminus! { main(count) int count; { return count; } };
    cminus! { int sprintf(char *, const char *, ...); sprintf(0, ""); };
    cminus! { lround(0.5); };
    cminus! { strstr("a", "b"); };
}
