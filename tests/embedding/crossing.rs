//! Strings, pointers and structs, between Rust and a `Machine`.

use crate::ENGINES;
use cminus::{Error, Machine, Program, Ptr, TrapKind, cminus};
use shapes::{flagged, node, point, wide};
use std::ffi::{CStr, CString};
use std::fmt::Debug;

cminus! { mod shapes {
    #include "shapes.h"
    struct hidden;
    void name(struct point a, struct wide b, struct flagged c, struct node d, struct hidden *e) {}
} }

fn machines(program: &Program) -> [Machine<'static>; 3] {
    ENGINES.map(|engine| Machine::new(program).with_engine(engine))
}

fn kind(outcome: Result<impl Debug, Error>) -> TrapKind {
    outcome.unwrap_err().trap().unwrap().kind()
}

#[track_caller]
fn assert_mismatch(outcome: Result<impl Debug, Error>) {
    assert!(matches!(outcome, Err(Error::Mismatch { .. })), "{outcome:?}");
}

static STRINGS: Program = cminus! {
    size_t length(const char *text) { return text ? strlen(text) : 99; }
    const char *after(const char *text, int mark) {
        char *at = strchr(text, mark);
        return at ? at + 1 : 0;
    }
    void spoil(char *text) { *text = 0; }
    char *unended(void) { static char two[2] = {65, 66}; return two; }
    char *dangling(void) { char *block = calloc(1, 1); free(block); return block; }
    int *numbers(void) { return 0; }
};

#[test]
fn a_string_goes_in_with_a_final_zero() {
    for mut machine in machines(&STRINGS) {
        assert_eq!(machine.call("length", ("four",)), Ok(4_usize));
        assert_eq!(machine.call("length", (&String::new(),)), Ok(0_usize));
        assert_eq!(machine.call("length", (c"three",)), Ok(5_usize));
        assert_eq!(machine.call("length", (&CString::from(c"é"),)), Ok(2_usize));
        assert_eq!(machine.call("length", (None,)), Ok(99_usize));
        assert_eq!(kind(machine.call::<()>("spoil", ("text",))), TrapKind::ReadOnly);
    }
}

#[test]
fn a_string_comes_back_as_a_copy() {
    let equals = i32::from(b'=');
    for mut machine in machines(&STRINGS) {
        assert_eq!(machine.call("after", ("a=é", equals)), Ok(String::from("é")));
        assert_eq!(machine.call("after", (c"a=\xff", equals)), Ok(CString::from(c"\xff")));
        assert_eq!(machine.call("after", ("a=", equals)), Ok(Some(String::new())));
        assert_eq!(machine.call("after", ("a", equals)), Ok(None::<String>));
        assert_eq!(machine.call("after", ("a", equals)), Ok(Ptr::<u8>::default()));
        assert_eq!(kind(machine.call::<String>("after", ("a", equals))), TrapKind::NullPointer);
        let not_text = machine.call::<String>("after", (c"a=\xff", equals));
        assert_eq!(kind(not_text), TrapKind::NotUtf8);
        let past_the_end = TrapKind::OutOfBounds { index: 2, length: 2 };
        assert_eq!(kind(machine.call::<CString>("unended", ())), past_the_end);
        assert_eq!(kind(machine.call::<String>("dangling", ())), TrapKind::Freed);
        assert_mismatch(machine.call::<String>("numbers", ()));
    }
}

static LIST: Program = cminus! {
    #include "shapes.h"
    struct hidden { double secret; };
    void push(struct node **list, int value) {
        struct node *node = malloc(sizeof *node);
        *node = (struct node){value, *list};
        *list = node;
    }
    struct node *rest(struct node *list) { struct node **link = &list; return (*link)->next; }
    int sum(const struct node *list) { return list ? list->value + sum(list->next) : 0; }
    void drop(struct node *node) { free(node); }
    struct hidden *hide(double secret) {
        struct hidden *it = malloc(8);
        it->secret = secret;
        return it;
    }
    double reveal(struct hidden *it) { return it->secret; }
    static int twice(int n) { return 2 * n; }
    int (*choose(void))(int) { return twice; }
    int apply(int (*function)(int), int n) { return function(n); }
};

#[test]
fn a_pointer_goes_out_and_comes_back() {
    for mut machine in machines(&LIST) {
        let mut list = Ptr::<node>::default();
        assert_eq!(machine.call("sum", (list,)), Ok(0));
        (1..=3).for_each(|value| machine.call("push", (&mut list, value)).unwrap());
        let rest: Ptr<node> = machine.call("rest", (list,)).unwrap();
        assert_eq!((machine.call("sum", (list,)), machine.call("sum", (rest,))), (Ok(6), Ok(3)));
        assert_eq!(machine.call("sum", (&node { value: 10, next: rest },)), Ok(13));
        machine.call::<()>("drop", (rest,)).unwrap();
        assert_eq!(kind(machine.call::<i32>("sum", (list,))), TrapKind::Freed);
        assert_mismatch(machine.call::<i32>("sum", (Ptr::<point>::default(),)));
        assert_mismatch(machine.call::<i32>("sum", (0_u64,)));

        let hidden: Ptr<shapes::hidden> = machine.call("hide", (2.5,)).unwrap();
        assert_eq!(machine.call("reveal", (hidden,)), Ok(2.5));
        let function: Ptr<()> = machine.call("choose", ()).unwrap();
        assert_eq!(machine.call("apply", (function, 21)), Ok(42));
    }
}

static STRUCTS: Program = cminus! {
    #include "shapes.h"
    struct point moved(struct point p, int by) { p.x += by; p.y -= by; return p; }
    void move(struct point *p, int by) { *p = moved(*p, by); }
    int area(struct point p) { return p.x * p.y; }
    long count_on(const struct flagged *all, int n) {
        long sum = 0;
        while (n--) sum += (int)all[n].is_on * all[n].count;
        return sum;
    }
    void scribble(struct flagged *all, int n) { memset(all, 7, n * sizeof *all); }
    struct point slowly(int n) { struct point p = {0}; while (p.x < n) p.y += p.x++ % 3; return p; }
    int corner(int rows[][2]) { return rows[1][1]++; }
};

#[test]
fn a_struct_crosses_by_value_by_reference_and_in_slices() {
    for mut machine in machines(&STRUCTS) {
        let mut p = point { x: 1, y: 2 };
        assert_eq!(machine.call("moved", (p, 10)), Ok(point { x: 11, y: -8 }));
        machine.call::<()>("move", (&mut p, 1)).unwrap();
        assert_eq!((p, machine.call("area", (p,))), (point { x: 2, y: 1 }, Ok(2)));

        let mut all = vec![flagged { is_on: true, count: 5 }, flagged { is_on: false, count: 6 }];
        assert_eq!(machine.call("count_on", (&all, 2)), Ok(5_i64));
        let past_the_end = TrapKind::OutOfBounds { index: 1, length: 1 };
        assert_eq!(kind(machine.call::<i64>("count_on", (&all[1..], 2))), past_the_end);
        machine.call::<()>("scribble", (&mut all[..], 2)).unwrap();
        assert_eq!(all, [flagged { is_on: true, count: 0x0707_0707_0707_0707 }; 2]);

        let mut rows = [[1, 2], [3, 4]];
        assert_eq!((machine.call("corner", (&mut rows,)), rows[1]), (Ok(4), [3, 5]));
    }
}

#[test]
fn a_struct_of_another_size_or_passed_another_way_is_a_mismatch() {
    let (mut machine, mut p) = (Machine::new(&STRUCTS), point::default());
    assert_eq!(
        machine.call::<i32>("area", (wide::default(),)).unwrap_err().to_string(),
        "`area` is `int (struct point)` in C--, but Rust has it as `int (struct {16 bytes})`"
    );
    assert_mismatch(machine.call::<wide>("moved", (p, 1)));
    assert_mismatch(machine.call::<()>("move", (&mut [wide::default()], 1)));
    assert_mismatch(machine.call::<()>("move", (p, 1)));
    assert_mismatch(machine.call::<point>("move", (1,)));
    assert_mismatch(machine.call::<i32>("area", (&mut p,)));
    assert_mismatch(machine.call::<i32>("area", (None,)));
    assert_mismatch(machine.call::<()>("moved", (&mut point::default(), p, 1)));
}

#[test]
fn a_struct_comes_back_after_a_pause() {
    for machine in machines(&STRUCTS) {
        let mut machine = machine.with_fuel(100);
        assert!(machine.call::<point>("slowly", (3000,)).unwrap_err().is_out_of_fuel());
        machine.add_fuel(1_000_000);
        assert_mismatch(machine.resume());
        assert_eq!(machine.resume_call((3000,)), Ok(point { x: 3000, y: 3000 }));
    }
}

#[test]
fn a_listing_takes_structs_too() {
    let listed: Program = STRUCTS.to_string().parse().unwrap();
    let moved = Machine::new(&listed).call("moved", (point { x: 1, y: 2 }, 10));
    assert_eq!(moved, Ok(point { x: 11, y: -8 }));
}

static GLOBALS: Program = cminus! {
    #include "shapes.h"
    extern struct point origin; extern const char *title;
    struct flagged flags[2] = {{true, 1}}; int grid[2][3] = {{1}, {4}};
    char name[6] = "orc"; const char *motto = "onwards", *aliased; struct node *first;
    int score(void) {
        const char **at = &aliased;
        return origin.x + origin.y + strlen(title) + strlen(*at);
    }
    struct node *make(void) { return calloc(1, sizeof *first); }
    int bump(void) { return ++first->value + flags[1].count; }
};

#[test]
fn globals_hold_structs_pointers_and_strings() {
    let listed: Program = GLOBALS.to_string().parse().unwrap();
    for mut machine in machines(&GLOBALS).into_iter().chain([Machine::new(&listed)]) {
        assert_eq!(machine.get("name"), Ok(String::from("orc")));
        assert_eq!(machine.get("motto"), Ok(CString::from(c"onwards")));
        assert_eq!(machine.get("aliased"), Ok(None::<String>));
        assert_eq!(machine.get_array("grid"), Ok(vec![[1, 0, 0], [4, 0, 0]]));
        machine.set("origin", point { x: 100, y: 20 }).unwrap();
        assert_eq!(machine.prepare(), Err(Error::MissingImport("title".into())));
        machine.set("title", "abc").unwrap();
        machine.set("aliased", c"de").unwrap();
        assert_eq!(machine.call("score", ()), Ok(125));
        assert_eq!(machine.get("origin"), Ok(point { x: 100, y: 20 }));

        let made: Ptr<node> = machine.call("make", ()).unwrap();
        machine.set("first", made).unwrap();
        let flags = [flagged::default(), flagged { is_on: true, count: 40 }];
        machine.set_array("flags", &flags).unwrap();
        assert_eq!(machine.call("bump", ()), Ok(41));
        assert_eq!(
            (machine.get("first"), machine.get_array("flags")),
            (Ok(made), Ok(flags.into()))
        );

        machine.set("name", "troll").unwrap();
        assert_mismatch(machine.set("name", "goblin"));
        machine.set("name", &String::from("a")).unwrap();
        assert_eq!(machine.get_array("name"), Ok(b"a\0\0\0\0\0".to_vec()));
        assert_mismatch(machine.set("origin", wide::default()));
        assert_mismatch(machine.set("first", "text"));
        assert_mismatch(machine.get::<flagged>("flags"));
        assert_mismatch(machine.get::<Ptr<point>>("first"));
        assert_mismatch(machine.get::<node>("first"));
        assert_mismatch(machine.get_array::<[i32; 4]>("grid"));
    }
}

#[test]
fn a_string_for_a_global_counts_towards_the_limit_on_memory() {
    let mut machine = Machine::new(&GLOBALS).with_max_memory(1000);
    assert_eq!(kind(machine.set("motto", &"!".repeat(1000))), TrapKind::OutOfMemory);
    assert_eq!(machine.get("motto"), Ok(String::from("onwards")));
}

static HOSTED: Program = cminus! {
    #include "shapes.h"
    int join(const char *text, const char *bytes);
    struct point turn(int times, struct point p);
    void toggle(struct flagged *all, const struct point *by);
    struct node *pick(struct node *a, struct node *b);
    void take(struct node **place, int *count);

    int texts(const char *text, const char *bytes) { return join(text, bytes); }
    int turned(void) {
        struct point (*indirect)(int, struct point) = turn, p = indirect(1, turn(2, (struct point){1, 2}));
        return 10 * p.x + p.y;
    }
    long toggled(bool has_point) {
        struct flagged all[2] = {{true, 1}, {false, 2}};
        toggle(all, has_point ? &(struct point){10, 0} : 0);
        return (int)all[0].is_on + 100 * (int)all[1].is_on + all[1].count;
    }
    int picked(void) {
        struct node a = {1}, b = {2}, *place = &a;
        int count = 0;
        pick(&a, &b)->value = 7;
        take(&place, &count);
        return 100 * b.value + 10 * count + !place;
    }
};

fn hosted(machine: Machine<'static>) -> Machine<'static> {
    let toggle = |all: &mut [flagged], by: &point| {
        all.iter_mut().for_each(|one| {
            *one = flagged { is_on: !one.is_on, count: one.count + i64::from(by.x) }
        });
    };
    machine
        .with_import("join", |text: &str, bytes: &CStr| {
            (10 * text.chars().count() + bytes.count_bytes()) as i32
        })
        .with_import("turn", |times: i32, p: point| point { x: times * p.y, y: p.x })
        .with_import("toggle", toggle)
        .with_import("pick", |_: Ptr<node>, b: Ptr<node>| b)
        .with_import("take", |place: &mut Ptr<node>, count: &mut i32| {
            *count += i32::from(!std::mem::take(place).is_null());
        })
}

#[test]
fn an_import_takes_strings_pointers_and_structs() {
    let listed: Program = HOSTED.to_string().parse().unwrap();
    for mut machine in machines(&HOSTED).into_iter().chain([Machine::new(&listed)]).map(hosted) {
        assert_eq!(machine.call("texts", ("é!", c"\xff")), Ok(21));
        assert_eq!(machine.call("turned", ()), Ok(14));
        assert_eq!(machine.call("toggled", (true,)), Ok(112_i64));
        assert_eq!(machine.call("picked", ()), Ok(711));

        assert_eq!(kind(machine.call::<i64>("toggled", (false,))), TrapKind::NullPointer);
        assert_eq!(kind(machine.call::<i32>("texts", ("", None))), TrapKind::NullPointer);
        let past_the_end = TrapKind::OutOfBounds { index: 2, length: 2 };
        assert_eq!(kind(machine.call::<i32>("texts", (b"ab", ""))), past_the_end);
        assert_eq!(kind(machine.call::<i32>("texts", (c"\xff", ""))), TrapKind::NotUtf8);
    }
}

#[test]
fn an_import_with_other_structs_is_a_mismatch() {
    let machine = || hosted(Machine::new(&HOSTED));
    assert_eq!(machine().prepare(), Ok(()));
    assert_mismatch(machine().with_import("turn", |_: i32, p: wide| p).prepare());
    assert_mismatch(machine().with_import("turn", |_: i32, p: &point| *p).prepare());
    assert_mismatch(machine().with_import("turn", |_: &mut point, _: i32, _: point| ()).prepare());
    assert_mismatch(machine().with_import("toggle", |_: &flagged, _: &mut point| ()).prepare());
}

#[test]
fn an_import_changes_only_the_items_that_it_changes() {
    static FLAGS: Program = cminus! {
        struct { bool flags[2]; unsigned char count; } both = {{false, false}, 7};
        void raise_second(bool *flags);
        raise_second(both.flags);
        return both.flags[1] ? both.count : 0;
    };
    for machine in machines(&FLAGS) {
        let mut machine = machine.with_import("raise_second", |flags: &mut [bool]| flags[1] = true);
        assert_eq!(machine.run(), Ok(7));
    }
}

#[test]
fn what_no_machine_can_supply_is_refused() {
    let refusal = |source| cminus::compile(source).unwrap_err().to_string();
    assert!(refusal("int sum(int n, ...); return sum(0);").contains("cannot be variadic"));
    let constant = refusal("struct s { int n; }; extern const struct s fixed; return fixed.n;");
    assert!(constant.contains("without `const`, a `Machine` can set it"), "{constant}");
}
