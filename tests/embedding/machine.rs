//! Calls and variables by name, limits and traps.

use crate::ENGINES;
use cminus::{Error, Machine, Program, TrapKind, cminus};

static LIBRARY: Program = cminus! {
    unsigned char calls; double scale = 1.5; short recent[3];
    double dot(const double a[], const double b[], size_t n) {
        double sum;
        for (size_t i = 0; i < n; i++) sum += a[i] * b[i];
        return calls++, sum * scale;
    }
    void reverse(short a[], int n) {
        for (int i = 0; i < n / 2; i++) {
            short t = a[i]; a[i] = a[n - 1 - i]; recent[i] = a[n - 1 - i] = t;
        }
    }
    int quotient(int a, int b) { return a / b; }
    int halve(int n) { return quotient(n, n - 1) + 1; }
    int countdown(int n) { return n > 1 ? countdown(n - 1) + 1 : halve(n); }
    int depth(int n) { return n ? depth(n - 1) + 1 : 0; }
    int hog(int n) { char a[1000000]; a[n] = 1; return a[0]; }
};

fn kind(outcome: Result<i32, Error>) -> TrapKind {
    outcome.unwrap_err().trap().unwrap().kind()
}

#[test]
fn calls_and_variables_are_typed() {
    for engine in ENGINES {
        let mut machine = Machine::new(&LIBRARY).with_engine(engine);
        assert_eq!(machine.call("dot", (&[1.0, 2.0], &vec![3.0, 4.0], 2_usize)), Ok(16.5));
        machine.set("scale", 2.0).unwrap();
        let dot = machine.function("dot").unwrap();
        assert_eq!(machine.call(dot, (&3.0, &[4.0][..], 1_usize)), Ok(24.0));
        let mut numbers = [1_i16, 2, 3];
        machine.set_array("recent", &[7_i16, 8]).unwrap();
        machine.call::<()>("reverse", (&mut numbers, 3)).unwrap();
        assert_eq!(
            (numbers, machine.get_array("recent"), machine.get("calls")),
            ([3, 2, 1], Ok(vec![1_i16, 8, 0]), Ok(2_u8))
        );
        machine.reset();
        assert_eq!(machine.get("scale"), Ok(1.5));
    }
}

#[test]
fn misuse_is_an_error() {
    let mut machine = Machine::new(&LIBRARY);
    assert_eq!(machine.run(), Err(Error::Library));
    assert_eq!(machine.resume(), Err(Error::NotPaused));
    assert_eq!(machine.call::<()>("nothing", ()), Err(Error::NotFound("nothing".into())));
    assert!(matches!(machine.call::<i32>("depth", (1.0,)), Err(Error::Mismatch { .. })));
    assert!(matches!(machine.call::<f64>("depth", (1,)), Err(Error::Mismatch { .. })));
    assert!(matches!(machine.get::<f32>("scale"), Err(Error::Mismatch { .. })));
    assert!(matches!(machine.set_array("recent", &[0_i16; 4]), Err(Error::Mismatch { .. })));
    let foreign =
        Machine::new(&cminus! { int depth(int n) { return n; } }).function("depth").unwrap();
    assert!(matches!(machine.call::<i32>(foreign, (1,)), Err(Error::NotFound(_))));
}

#[test]
fn a_message_names_a_struct() {
    static SHAPES: Program = cminus! {
        struct point { long x, y; } corners[4];
        typedef union { long halves[2]; } Wide;
        Wide *widen(int n, const struct point *p) { return 0; }
    };
    let mut machine = Machine::new(&SHAPES);
    assert_eq!(
        machine.call::<()>("widen", ()).unwrap_err().to_string(),
        "`widen` is `union Wide* (int, const struct point*)` in C--, but Rust has it as `void ()`"
    );
    assert_eq!(
        machine.get::<i32>("corners").unwrap_err().to_string(),
        "`corners` is `struct point[4]` in C--, but Rust has it as `int`"
    );
}

#[test]
fn a_trap_has_a_backtrace_and_the_machine_goes_on() {
    let backtraces = ENGINES.map(|engine| {
        let mut machine = Machine::new(&LIBRARY).with_engine(engine);
        let error = machine.call::<i32>("countdown", (12,)).unwrap_err();
        assert_eq!(machine.call("quotient", (6, 3)), Ok(2));
        error.trap().unwrap().backtrace().to_vec()
    });
    let names = Vec::from_iter(backtraces[0].iter().map(|call| &*call.function));
    assert_eq!(names, [&["quotient", "halve"][..], &["countdown"; 12]].concat());
    assert!(backtraces.iter().all(|backtrace| *backtrace == backtraces[0]), "{backtraces:#?}");
}

#[test]
fn depth_and_memory_are_limited() {
    for engine in ENGINES {
        let mut machine =
            Machine::new(&LIBRARY).with_engine(engine).with_max_depth(100).with_max_memory(100_000);
        assert_eq!(machine.call("depth", (90,)), Ok(90));
        assert_eq!(kind(machine.call("depth", (110,))), TrapKind::StackOverflow);
        assert_eq!(kind(machine.call("hog", (0,))), TrapKind::OutOfMemory);
        assert_eq!(
            kind(machine.with_max_depth(u32::MAX).call("depth", (-1,))),
            TrapKind::StackOverflow
        );
        let greedy = cminus! { int a[1000]; return a[0]; };
        assert_eq!(
            kind(Machine::new(&greedy).with_engine(engine).with_max_memory(1000).run()),
            TrapKind::OutOfMemory
        );
    }
}

static KEEPER: Program = cminus! {
    #include <stdlib.h>
    const int fixed[2] = {1, 2};
    int *kept;
    int set(int *a, int i) { kept = a; if (i >= 0) a[i] = 7; return a[0]; }
    int reread(void) { return *kept; }
    int spoil(void) { return set((int *)fixed, 0); }
    int blocks(void) { int n = 0; while (malloc(1000)) n++; return n; }
    int churn(int n) { while (n--) { char *p = malloc(1000); if (!p) return 0; free(p); } return 1; }
};

#[test]
fn what_is_lent_is_held_to_its_terms() {
    for engine in ENGINES {
        let mut machine = Machine::new(&KEEPER).with_engine(engine);
        assert_eq!(machine.call("set", (&[5], -1)), Ok(5));
        assert_eq!(kind(machine.call("reread", ())), TrapKind::NoLongerLent);
        assert_eq!(kind(machine.call("set", (&[5], 0))), TrapKind::ReadOnly);
        let past_the_end = TrapKind::OutOfBounds { index: 2, length: 2 };
        assert_eq!(kind(machine.call("set", (&mut [5, 6], 2))), past_the_end);
        assert_eq!(kind(machine.call("spoil", ())), TrapKind::ReadOnly);
        assert!(matches!(machine.set_array("fixed", &[3]), Err(Error::Mismatch { .. })));
        assert_eq!(machine.get_array("fixed"), Ok(vec![1, 2]));
    }
}

#[test]
fn the_heap_is_limited_and_reused() {
    for engine in ENGINES {
        let mut machine = Machine::new(&KEEPER).with_engine(engine).with_max_memory(100_000);
        assert_eq!(machine.call("churn", (10_000,)), Ok(1));
        assert!((80..100).contains(&machine.call::<i32>("blocks", ()).unwrap()));
        assert_eq!(machine.call("blocks", ()), Ok(0));
        machine.reset();
        assert_eq!(machine.call("churn", (1,)), Ok(1));
    }
}

#[test]
fn resume_goes_by_what_was_passed() {
    let source =
        "int sum(int *a, int n) { if (!n) *a = 0; int s = 0; while (n--) s += *a; return s; }";
    let program = cminus::compile(source).unwrap();
    for engine in ENGINES {
        let mut machine = Machine::new(&program).with_engine(engine).with_fuel(5);
        assert!(machine.call::<i32>("sum", (&mut [2], 5000)).unwrap_err().is_out_of_fuel());
        assert!(matches!(machine.resume(), Err(Error::Mismatch { .. })));
        machine.set_fuel(5);
        assert!(machine.call::<i32>("sum", (&[2], 5000)).unwrap_err().is_out_of_fuel());
        machine.add_fuel(1_000_000);
        assert_eq!(machine.resume(), Ok(10_000));
    }
}

#[test]
fn threads_share_a_program() {
    std::thread::scope(|scope| {
        for (engine, n) in ENGINES.into_iter().cycle().zip(0..12) {
            scope.spawn(move || {
                assert_eq!(Machine::new(&LIBRARY).with_engine(engine).call("depth", (n,)), Ok(n))
            });
        }
    });
}

#[test]
fn compile_reports_every_mistake_once() {
    let error =
        cminus::compile("int total;\ntotl = totl + 1\nprintb(total);\nint 5;\nbreak;").unwrap_err();
    insta::assert_snapshot!(error);
}

#[test]
fn a_function_that_was_inlined_can_still_be_called() {
    static COUNT: Program = cminus! {
        int total;
        int add(int n) { return total += n; }
        int add_twice(int n) { add(n); return add(n); }
    };
    for engine in ENGINES {
        let mut machine = Machine::new(&COUNT).with_engine(engine);
        let totals = ["add_twice", "add", "add_twice"].map(|name| machine.call(name, (5,)));
        assert_eq!(totals, [Ok(10), Ok(15), Ok(25)], "{engine:?}");
    }
}

#[test]
fn a_constant_initialiser_holds_before_the_statements_run() {
    static LIMITED: Program = cminus! {
        int limit = 5; double half = 0.5; short taken = -2; const char *name = "abc";
        int f(void) { short *p = &taken; return limit + 2 * half + *p + name[1]; }
        return limit++;
    };
    for engine in ENGINES {
        let mut machine = Machine::new(&LIMITED).with_engine(engine);
        assert_eq!((machine.call("f", ()), machine.get("limit")), (Ok(102), Ok(5)));
        assert_eq!((machine.run(), machine.call("f", ())), (Ok(5), Ok(103)));
    }
}

#[test]
fn a_computed_initialiser_must_run_before_a_call() {
    static COMPUTED: Program = cminus! {
        int seven(void) { return 7; }
        int limit = seven(), table[] = {1, seven()}, unused = seven();
        int f(void) { return limit + table[1]; }
        return unused;
    };
    let waits_for = |name: &str| Err::<i32, _>(Error::Uninitialised(name.into()));
    let mut machine = Machine::new(&COMPUTED);
    assert_eq!(machine.call("f", ()), waits_for("limit"));
    assert_eq!(machine.get("limit"), waits_for("limit"));
    assert_eq!((machine.run(), machine.call("f", ())), (Ok(7), Ok(14)));
    machine.reset();
    machine.set("limit", 1).unwrap();
    assert_eq!(machine.call("f", ()), waits_for("table"));
}

#[test]
fn a_function_of_a_dropped_program_is_refused() {
    let source = "int first(void) { return 1; } int second(void) { return 2; }";
    let template = cminus::compile(source).unwrap();
    // A later program is likely to be given the address of an earlier one.
    let stale = [(); 20].map(|()| Machine::new(&template.clone()).function("second").unwrap());
    for other in [template, cminus! { int only(void) { return 3; } }] {
        let mut machine = Machine::new(&other);
        for function in stale {
            assert!(matches!(machine.call::<i32>(function, ()), Err(Error::NotFound(_))));
        }
    }
}
