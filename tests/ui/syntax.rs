//! Mistakes of syntax. Each is reported once, and the rest is still checked.

use cminus::cminus;

fn main() {
    cminus! {
        int a = 1
        int b = a +;
        if a b++;
        printi(c);
    };
    cminus! { itn x = 1; };
    cminus! { int f(const char *, key_t); key_t x = (key_t)1; };
    cminus! { int f(key_t); };
    cminus! { u8 *p = 0; };
    cminus! { int x = (u8)1; };
    cminus! { main(void) { return 0; } };
    cminus! { int x = 08; };
    cminus! { int while; };
    cminus! { if (1) int x; };
    cminus! { else {} };
    cminus! { int x = 1 @ 2; };
    cminus! { long short x; };
    cminus! { char c = '\u{41}'; };
}
