//! The module form.

use cminus::{TrapKind, cminus};

cminus! {
    /// Geometry.
    pub mod shapes {
        #define SIDES 4
        #define SCALE (SIDES * 0.5)
        #define NAME "shapes"
        #define area shape_area
        #define NOT_A_CONSTANT do {} while (0)
        enum colour { RED, GREEN = 5 };
        const uint8_t LIMIT = 200;
        typedef struct point { int x, y; } Point;
        struct path { Point points[40]; size_t count; };

        int area(struct point p) { return p.x * p.y; }
        Point moved(Point p, int by) { p.x += by; return p; }
        void append(struct path *path, const Point *p) { path->points[path->count++] = *p; }
        static int twice(int n) { return 2 * n; }
        int shade(enum colour c) { return twice(c); }
        int sum(const int *a, size_t n) { int s = 0; while (a && n--) s += *a++; return s; }
        void divide(int a, int b, int *quotient, int *rest) {
            *quotient = a / b;
            if (rest) *rest = a % b;
        }
        const char *after(const char *text, char c) {
            const char *at = strchr(text, c);
            return at ? at + 1 : NULL;
        }
        int depth(int n) { int mark[1000]; mark[999] = 1; return n ? depth(n - 1) + mark[999] : 0; }
    }
}

cminus! {
    mod bank {
        long balance = 10;
        int history[3] = {7};
        int ledger[3000000];
        static const int FEES[] = {1, 2};
        int fee(int kind) { return FEES[kind]; }
        long pay(int amount, int parts) {
            static int calls;
            history[++calls % 3] = ledger[2999999] = amount;
            balance -= fee(0);
            return balance -= amount / parts;
        }
    }
}

#[test]
fn constants_and_renamed_functions_are_exported() {
    assert_eq!(
        (shapes::SIDES, shapes::SCALE, shapes::NAME, shapes::LIMIT),
        (4, 2.0, "shapes", 200_u8)
    );
    assert_eq!((shapes::shade(shapes::GREEN), shapes::RED), (Ok(10), 0));
    let point = shapes::Point { x: 2, y: 3 };
    assert_eq!((shapes::area(point), shapes::shape_area(point)), (Ok(6), Ok(6)));
}

#[test]
fn structs_are_plain_rust() {
    let (mut path, point) = (shapes::path::default(), shapes::point { x: 1, y: 2 });
    shapes::append(&mut path, &shapes::moved(point, 4).unwrap()).unwrap();
    assert_eq!((path.count, path.points[0], point.x), (1_usize, shapes::point { x: 5, y: 2 }, 1));
}

#[test]
fn a_pointer_takes_a_slice_an_array_one_value_or_null() {
    let (numbers, slice) = (vec![1, 2, 3], &[4, 5][..]);
    let sums = [
        shapes::sum(&numbers, 3),
        shapes::sum(slice, 2),
        shapes::sum(&[6], 1),
        shapes::sum(&7, 1),
        shapes::sum(None, 9),
    ];
    assert_eq!(sums, [Ok(6), Ok(9), Ok(6), Ok(7), Ok(0)]);
    let mut quotient = 0;
    assert_eq!((shapes::divide(7, 2, &mut quotient, None), quotient), (Ok(()), 3));
}

#[test]
fn a_pointer_comes_back_as_the_rest_of_its_array() {
    assert_eq!(shapes::after(c"a=b", b'=' as i8), Ok(Some(&b"b\0"[..])));
    assert_eq!(shapes::after(c"ab", b'=' as i8), Ok(None));
}

#[test]
fn recursion_goes_deep_on_a_default_thread() {
    assert_eq!(std::thread::spawn(|| shapes::depth(100_000)).join().unwrap(), Ok(100_000));
}

#[test]
fn state_is_explicit_and_survives_a_trap() {
    let mut first = bank::State::new();
    assert_eq!((bank::fee(1), first.pay(4, 2)), (Ok(2), Ok(7)));
    let mut second = first.clone();
    second.balance = 100;
    assert_eq!(second.pay(5, 0).unwrap_err().kind(), TrapKind::DivisionByZero);
    assert_eq!((first.balance, first.history, first.ledger[2_999_999]), (7, [7, 4, 0], 4));
    assert_eq!((second.balance, second.history, second.calls), (99, [7, 4, 5], 2));
}
