//! Mistakes in the form of the macro, and half-typed input.

use cminus::cminus;

cminus! { mod statements { printi(1); } }
cminus! { pub mod unfinished }
cminus! { mod faulty { int f(void) { return x; } } }

fn main() {
    cminus! { |int a, };
    cminus! { |int a| -> int };
    cminus! { || { int f(void) { return 1; } } };
    cminus! { |int a| { int f(void) { return a; } return f(); } };
    cminus! { || { extern int n; n++; } };
    faulty::f().unwrap();
    cminus! { #[c(file("a.c"))] return 0; };
    cminus! { #[c(fuel)] || { return 0; } };
    cminus! { #[c(memory = 4096)] return 0; };
    cminus! { #[c(memory = 3 << 30)] || { return 0; } };
    cminus! { #[c(files("missing.c"))] return 0; };
}
