//! Calling Rust from C--.

use crate::ENGINES;
use cminus::{Error, Machine, Program, TrapKind, cminus};
use std::num::ParseIntError;

const LIMIT: i32 = 10;
const WEIGHTS: [[f32; 2]; 2] = [[0.5, 1.5], [2.5, 3.5]];

fn parse(text: &[u8]) -> Result<i32, ParseIntError> {
    String::from_utf8_lossy(text).trim_end_matches('\0').parse()
}

#[test]
fn a_closure_captures_by_name() {
    let (mut seen, offset, table) = (Vec::new(), 100_u8, vec![1_i64, 2]);
    let mut log = |n: i64| seen.push(n);
    let fill = |out: &mut [i32], from: &[i32]| out.copy_from_slice(from);
    let mut run = cminus! { || {
        extern uint8_t offset; extern const int LIMIT; extern const long table[];
        void log(long n); void fill(int *out, const int *from); int parse(const char *text);
        int a[2], b[] = {3, 4};
        fill(a, b);
        log(offset + LIMIT + table[1]); log(a[1]); log(parse("12"));
    } };
    assert_eq!(run(), Ok(0));
    assert_eq!(seen, [112, 4, 12]);
}

#[test]
fn a_move_closure_owns_what_it_captures() {
    fn adder(by: i32) -> impl Fn(i32) -> Result<i32, cminus::Trap> {
        cminus! { move |int n| -> int { extern const int by; return n + by; } }
    }
    assert_eq!(adder(2)(3), Ok(5));
}

#[test]
fn a_module_uses_what_is_in_scope_even_in_a_function() {
    fn norm(p: inner::point) -> inner::point {
        inner::point { x: p.x.abs() }
    }
    cminus! { mod inner {
        struct point { int x; };
        extern const int LIMIT; extern const float WEIGHTS[2][2];
        struct point norm(struct point p); int parse(const char *text);
        float score(const char *text) {
            return norm((struct point){parse(text)}).x + LIMIT + WEIGHTS[1][0];
        }
    } }
    assert_eq!(inner::score("-3"), Ok(15.5));
    let trap = inner::score("x").unwrap_err();
    assert_eq!(trap.kind(), TrapKind::ImportFailed);
    assert_eq!(trap.cause().unwrap().downcast_ref(), Some(&"x".parse::<i32>().unwrap_err()));
}

#[test]
fn a_program_takes_rust_constants() {
    static PROGRAM: Program = cminus! {
        extern const int LIMIT; extern const float WEIGHTS[2][2];
        return LIMIT * WEIGHTS[1][1];
    };
    assert_eq!(PROGRAM.run(), Ok(35));
}

static HOSTED: Program = cminus! {
    extern int start;
    int parse(const char *text); void copy(int *to, const int *from);
    int a[] = {1, 2, 3}, b[2];
    int read_number(const char *text) { return start + parse(text); }
    int copied(void) { copy(b, a + 1); return b[1]; }
    void overlapping(void) { copy(a, a + 1); }
};

fn copy(to: &mut [i32], from: &[i32]) {
    to.copy_from_slice(from);
}

#[test]
fn a_machine_supplies_imports() {
    for engine in ENGINES {
        let mut machine = Machine::new(&HOSTED)
            .with_engine(engine)
            .with_import("parse", parse)
            .with_import("copy", copy);
        machine.set("start", 5).unwrap();
        assert_eq!(
            (machine.call("read_number", (b"37",)), machine.call("copied", ())),
            (Ok(42), Ok(3))
        );
        let error = machine.call::<i32>("read_number", (b"?",)).unwrap_err();
        assert!(error.trap().unwrap().cause().unwrap().is::<ParseIntError>());
        assert_eq!(
            machine.call::<()>("overlapping", ()).unwrap_err().trap().unwrap().kind(),
            TrapKind::Overlap
        );
    }
}

#[test]
fn an_import_borrows_only_live_memory_and_copies_what_is_misaligned() {
    static LENDER: Program = cminus! {
        #include <stdlib.h>
        void copy(int *to, const int *from);
        const int fixed[2] = {1, 2};
        int lend(int how) {
            int *block = malloc(how == 3 ? 9 : 11);
            if (how == 1) free(block);
            copy(how == 2 ? (int *)fixed : how == 3 ? (int *)((char *)block + 1) : block, fixed);
            return block[1];
        }
    };
    for engine in ENGINES {
        let mut machine = Machine::new(&LENDER).with_engine(engine).with_import("copy", copy);
        let outcomes = [0, 1, 2, 3].map(|how| {
            machine.call::<i32>("lend", (how,)).map_err(|error| error.trap().unwrap().kind())
        });
        use TrapKind::{Freed, ReadOnly};
        assert_eq!(outcomes, [Ok(2), Err(Freed), Err(ReadOnly), Ok(2 << 8)]);
    }
}

#[test]
fn a_closure_refuses_to_lend_overlapping_arrays() {
    let run = cminus! { || { void copy(int *to, const int *from); int a[3]; copy(a, a + 1); } };
    assert_eq!(run().unwrap_err().kind(), TrapKind::Overlap);
}

#[test]
fn what_is_missing_or_mistyped_is_named_before_anything_runs() {
    let machine = || Machine::new(&HOSTED).with_import("copy", copy);
    assert_eq!(machine().call::<i32>("copied", ()), Err(Error::MissingImport("parse".into())));
    assert_eq!(
        machine().with_import("parse", parse).prepare(),
        Err(Error::MissingImport("start".into()))
    );
    let error = machine().with_import("parse", |_: &mut [u8]| 1).prepare().unwrap_err();
    assert_eq!(
        error.to_string(),
        "`parse` is `int (const char*)` in C--, but Rust has it as `int (unsigned char*)`"
    );
}

#[test]
fn a_prototype_with_another_signature_than_the_librarys_is_an_import() {
    let abs = |x: f64| x + 1.0;
    assert_eq!(
        (cminus! { || -> double {
            double abs(double x); long labs(long n);
            return abs(-3) + labs(-1);
        } })(),
        Ok(-1.0)
    );
}

#[test]
fn a_panic_in_an_import_reaches_the_caller() {
    static PROGRAM: Program = cminus! { void fail(void); fail(); };
    fn fail() {
        std::panic::resume_unwind(Box::new(7));
    }
    for engine in ENGINES {
        let panic = std::panic::catch_unwind(|| {
            Machine::new(&PROGRAM).with_engine(engine).with_import("fail", fail).run()
        });
        assert_eq!(panic.unwrap_err().downcast_ref(), Some(&7));
    }
}

#[test]
fn a_chain_of_errors_tells_each_once() {
    #[derive(Debug)]
    struct Unreadable(ParseIntError);
    impl std::fmt::Display for Unreadable {
        fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            f.write_str("unreadable")
        }
    }
    impl std::error::Error for Unreadable {
        fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
            Some(&self.0)
        }
    }
    let fetch = || parse(b"x").map_err(Unreadable);
    let trap = cminus! { || { int fetch(void); return fetch(); } }().unwrap_err();
    let program = cminus! { int fetch(void); return fetch(); };
    let error = Machine::new(&program).with_import("fetch", fetch).run().unwrap_err();
    for outermost in [&trap as &dyn std::error::Error, &error] {
        let chain = std::iter::successors(Some(outermost), |error| error.source());
        let text = Vec::from_iter(chain.map(ToString::to_string)).join(": ");
        let ending = "an import failed: unreadable: invalid digit found in string";
        assert!(text.ends_with(ending), "{text}");
    }
}
