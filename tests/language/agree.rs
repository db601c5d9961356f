//! States a program and its outcome once, for every back end.

use cminus::{Buffer, Engine, Error, Machine, Program, Trap, TrapKind};
use cminus_compiler::{Files, Form, Input, Source};

/// What a program printed, and how it ended.
pub type Outcome = (String, Result<i32, Trap>);

pub fn on_machine(program: &Program, engine: Engine, input: &str) -> Outcome {
    let mut machine = Machine::new(program).with_engine(engine).with_console(Buffer::new(input));
    let result = machine.run().map_err(|error| match error {
        Error::Trap(trap) => trap,
        other => panic!("{other}"),
    });
    (machine.console().text().into(), result)
}

pub fn on_tree(source: &str, input: &str) -> Outcome {
    let mut console = Buffer::new(input);
    // `stringify!` loses the line ends after `#include`.
    let source = &source.replace(".h>", ".h>\n");
    let input = Input { source: Source::new("", source), form: Form::Program, files: Files::None };
    let walked =
        cminus_compiler::compile(input, |unit| cminus_compiler::walk(unit, &mut console, i64::MAX));
    (console.text().into(), walked.result.unwrap().unwrap())
}

/// Checks the output and the kind of trap.
#[track_caller]
pub fn expect(outcome: &Outcome, output: &str, trap: Option<TrapKind>) {
    assert_eq!((&*outcome.0, outcome.1.as_ref().err().map(Trap::kind)), (output, trap));
}

/// Checks the result, or the position of the trap. Only a limit may strike elsewhere.
#[track_caller]
pub fn expect_same(outcome: &Outcome, reference: &Outcome) {
    let is_limit =
        |trap: &Trap| matches!(trap.kind(), TrapKind::StackOverflow | TrapKind::OutOfMemory);
    if !outcome.1.as_ref().is_err_and(is_limit) {
        assert_eq!(outcome, reference);
    }
}

/// `agree!(name, reads "input", prints "output", traps Kind, { program })`, where input and trap
/// are optional, makes one test for each back end.
macro_rules! agree {
    (
        $name:ident, $(reads $input:expr,)? prints $output:expr, $(traps $trap:expr,)?
        { $($body:tt)* }
    ) => {
        mod $name {
            use crate::agree::*;
            #[allow(unused_imports)]
            use cminus::{Buffer, Engine, Program, TrapKind, TrapKind::*, cminus};

            static PROGRAM: Program = cminus! { $($body)* };
            const INPUT: &str = concat!("" $(, $input)?);
            const TRAP: Option<TrapKind> = [$(Some($trap),)? None][0];

            fn check(outcome: Outcome) {
                expect(&outcome, $output, TRAP);
                expect_same(&outcome, &on_machine(&PROGRAM, Engine::Stack, INPUT));
            }

            agree!(@engines Stack Register Jit);

            #[test]
            fn as_a_closure() {
                let mut console = Buffer::new(INPUT);
                let result = (cminus! { |console| { $($body)* } })(&mut console);
                check((console.text().into(), result));
            }

            #[test]
            fn from_its_listing() {
                let program = PROGRAM.to_string().parse().unwrap();
                expect(&on_machine(&program, Engine::Register, INPUT), $output, TRAP);
            }

            #[test]
            fn on_the_tree() {
                expect(&on_tree(stringify!($($body)*), INPUT), $output, TRAP);
            }
        }
    };
    (@engines $($engine:ident)*) => {
        paste::paste! {$(
            #[test]
            fn [<on_ $engine:lower>]() {
                check(on_machine(&PROGRAM, Engine::$engine, INPUT));
            }
        )*}
    };
}
