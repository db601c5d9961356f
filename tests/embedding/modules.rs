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

cminus! {
    mod list {
        struct node { int value; struct node *next; };
        int length;
        struct node *push(struct node *next, int value) {
            struct node *node = malloc(sizeof *node);
            *node = (struct node){value, next};
            length++;
            return node;
        }
        struct node *pop(struct node *node) {
            struct node *next = node->next;
            free(node);
            return next;
        }
        int sum(const struct node *node) { return node ? node->value + sum(node->next) : 0; }
        int twice(int n) { return 2 * n; }

        void fail(void);
        static int *kept;
        void keep(int *p, bool fails) { kept = p; ++*kept; if (fails) fail(); }
        int peek(void) { return *kept; }
        void overwrite(const int *p) { kept = (int *)p; *kept = 0; }
    }
}

fn fail() {
    std::panic::resume_unwind(Box::new(()));
}

#[test]
fn a_state_owns_its_heap_and_a_clone_has_its_own() {
    let mut first = list::State::new();
    let tail = first.push(None, 1).unwrap();
    let head = first.push(tail, 2).unwrap();
    let mut second = first.clone();
    assert_eq!((first.pop(head), first.length, list::twice(2)), (Ok(tail), 2, Ok(4)));
    assert_eq!(first.sum(head).unwrap_err().kind(), TrapKind::Freed);
    assert!(first.pop(tail).unwrap().is_null());
    let on_the_stack = list::node { value: 4, next: head };
    assert_eq!(std::thread::spawn(move || second.sum(&on_the_stack)).join().unwrap(), Ok(7));
}

#[test]
fn what_rust_lends_is_out_of_reach_after_the_call_even_one_that_panics() {
    let mut state = list::State::new();
    let mut number = 1;
    state.keep(&mut number, false).unwrap();
    assert_eq!(state.peek().unwrap_err().kind(), TrapKind::NoLongerLent);
    let call = std::panic::AssertUnwindSafe(|| state.keep(&mut number, true));
    assert!(std::panic::catch_unwind(call).is_err());
    assert_eq!((state.peek().unwrap_err().kind(), number), (TrapKind::NoLongerLent, 3));
    assert_eq!(state.overwrite(&number).unwrap_err().kind(), TrapKind::ReadOnly);
}

cminus! {
    mod staff {
        #define at 3
        #define bytes 4
        struct Heap { bool is_here; char name[5]; long pay; };
        union word { uint32_t all; uint8_t parts[4]; };
        static const struct Heap FOUNDERS[3] = {{true, "ada", 7}, {false, "bob", 8}};
        static const char *const TITLES[] = {"chief", "clerk"};
        struct Heap hired[1000] = {[999] = {true, "zed", 1}};
        bool seen[4];

        void mark(bool *flags);
        const char *title(int rank) { return TITLES[rank]; }
        const struct Heap *founder(int number) { return FOUNDERS + number; }
        char *name(struct Heap *offset) { return offset->name + 1; }
        struct Heap *hire(int n, struct Heap who) { hired[n] = who; return &hired[n]; }
        long payroll(void) {
            long sum = 0;
            for (int i = 0; i < 1000; i++) sum += (int)hired[i].is_here * hired[i].pay++;
            return seen[1] = true, sum;
        }
        long marked(struct Heap *who) { mark(&who->is_here); return who->pay; }
        const char *announce(const char *text) { printf("%s", ""); return text + at; }
        const int *misaligned(const int *p) { return (const int *)((const char *)p + 1); }
        union word pack(uint8_t low) { return (union word){.parts = {low, 1}}; }
        void smudge(bool *flag) { *(char *)flag = 7; }
    }
}

fn mark(flags: &mut [bool]) {
    flags[0] = true;
}

#[test]
fn a_result_is_cut_from_a_constant_an_argument_or_the_state() {
    assert_eq!(staff::title(1), Ok(Some(&b"clerk\0"[..])));
    let founders = staff::founder(1).unwrap().unwrap();
    assert_eq!((founders.len(), &founders[0].name, founders[0].pay), (2, b"bob\0\0", 8));
    let mut who = founders[0];
    staff::name(&mut who).unwrap().unwrap().copy_from_slice(b"en\0\0");
    let mut state = staff::State::new();
    state.hire(998, who).unwrap().unwrap()[1].pay = 5;
    assert_eq!((&state.hired[998].name, state.hired[999].pay), (b"ben\0\0", 5));
    assert_eq!(
        staff::founder(4).unwrap_err().kind(),
        TrapKind::OutOfBounds { index: 4, length: 3 }
    );
    assert_eq!(staff::misaligned(&[1, 2]).unwrap_err().kind(), TrapKind::NotASlice);
}

#[test]
fn a_function_may_print_and_return_a_pointer() {
    assert_eq!(staff::announce("hello"), Ok(Some(&b"lo"[..])));
    assert_eq!((staff::at, staff::bytes), (3, 4));
}

#[test]
fn bools_and_padding_cross_as_copies() {
    let mut state = staff::State::new();
    state.hired[0] = staff::Heap { is_here: true, pay: 10, ..Default::default() };
    assert_eq!(
        (state.clone().payroll(), state.payroll(), state.payroll()),
        (Ok(11), Ok(11), Ok(13))
    );
    assert_eq!((state.hired[0].pay, state.seen), (12, [false, true, false, false]));
    let mut who = staff::Heap { is_here: false, name: *b"abcd\0", pay: 77 };
    assert_eq!((staff::marked(&mut who), who.is_here, who.name), (Ok(77), true, *b"abcd\0"));
    let mut flag = false;
    assert_eq!((staff::smudge(&mut flag), u8::from(flag)), (Ok(()), 1));
}

#[test]
fn a_union_is_its_bytes() {
    assert_eq!(staff::pack(9).unwrap().bytes, [9, 1, 0, 0]);
}

#[test]
fn the_library_s_variables_are_part_of_the_state() {
    cminus! { mod chance { int draw(void) { return rand(); } } }
    let mut state = chance::State::new();
    assert_eq!(state.draw(), Ok(1804289383));
    assert_eq!((state.clone().draw(), state.draw()), (Ok(846930886), Ok(846930886)));
}

#[test]
fn a_field_keeps_a_name_that_generated_code_uses_too() {
    cminus! { mod named { int state, depth[1]; int step(void) { return ++state + ++*depth; } } }
    let mut c = named::State::new();
    assert_eq!((c.step(), c.state, c.depth), (Ok(2), 1, [1]));
}
