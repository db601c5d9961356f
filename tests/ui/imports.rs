//! A wrong Rust type is an error on the C-- declaration.

use cminus::cminus;

const LIMIT: u8 = 1;

fn scale(x: f64) -> f64 {
    x
}

cminus! {
    mod module {
        int scale(double x);
        int f(void) { return scale(1); }
    }
}

fn main() {
    cminus! { || {
        double scale(int x);
        extern const int LIMIT;
        void missing(void);
        missing();
        return scale(LIMIT);
    } };
}
