//! Mistakes in directives, in the expansions of macros, and in included files.

use cminus::cminus;

fn main() {
    cminus! {
        #define AREA(r) (PI * (r) * (r))
        int a = AREA(2);
    };
    cminus! {
        #define ONE(a) a
        ONE(1, 2);
    };
    cminus! {
        #if 1
        int x;
    };
    cminus! {
        #error not for this machine
        int x;
    };
    cminus! {
        #defien N 1
        int x;
    };
    cminus! { #include "missing.c" };
    cminus! { #include "included.c" };
}
