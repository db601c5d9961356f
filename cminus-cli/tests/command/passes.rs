//! What each pass of the optimiser makes of a few lines, as a listing.

use crate::sandbox::inline;

macro_rules! passes {
    ($($pass:ident $source:literal)*) => {$(
        #[test]
        fn $pass() {
            let listing = inline("emit --as register --optimise", $source, "").output();
            insta::assert_snapshot!(stringify!($pass), listing, $source);
        }
    )*};
}

passes! {
    tidy "int f(int x) { goto end; x = 9; end: return x; }"
    webs "int f(int x) { int t = x + 1; putch(t); t = 5; return t * x; }"
    inline_calls "int twice(int n) { return n + n; } int f(int x) { return twice(x) + 1; }"
    conjunctions "void f(int i, int n) { if (i < n && n != 9) putch(i); }"
    ranges "void f(int c) { if (c >= 48 && c <= 57) putch(c); }"
    values "int f(int a[], int i) { int n = 4; return a[i * n] + a[i * 4]; }"
    known_tests "void f(int n) { if (n < 3) { putch(1); if (n >= 3) putch(2); } }"
    simplify "unsigned f(unsigned x) { return (x << 5 | x >> 27) % 16; }"
    coalesce "void f(int n) { while (n--) putch(1); }"
    dead "int f(int a[], int x) { int unread = x * x + a[x]; return x; }"
    select "int f(int a, int b) { return (a < b ? a : b) * 3; }"
    duplicate "int f(int n) { int s = 1; while (s < n) s *= 3; return s; }"
    unroll "int f(int a[]) { int s; for (int i = 0; i < 3; i++) s += a[i]; return s; }"
    scalars "int f(int x) { struct { int a, b; } v = {x, 2}; return v.a * v.b; }"
    hoist "int f(int n, int k) { int s = 1; while (s < n) s += k * k; return s; }"
}
