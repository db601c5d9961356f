//! Tests of what only the fast engines do. The language is tested on them through `cminus`.

mod check;
mod copies;
mod entries;
mod frames;
mod input;
mod late;
mod loading;

use cminus_compiler::{Files, Form, Input, Source, stack};
use cminus_engine::{Supply, Threaded, Vm, plain};
use cminus_runtime::{Buffer, Console, Host, ImportId, Interpreter, Label, Memory};
use cminus_runtime::{MAX_DEPTH, TrapKind, Verified, World};

fn compile(text: &str) -> Verified {
    let source = Source::new("test.c", &format!("#include <stdlib.h>\n{text}"));
    let input = Input { source, form: Form::Program, files: Files::None };
    let code = cminus_compiler::compile(input, stack::generate).result;
    Verified::new(code.unwrap_or_else(|error| panic!("{error}"))).unwrap()
}

/// What each program may read.
const INPUT: &[u8] = b"12 \xff-3";

/// Every import frees its argument, as Rust may.
struct Freeing(Buffer);

impl Host for Freeing {
    fn console(&mut self) -> &mut dyn Console {
        &mut self.0
    }

    fn call(&mut self, _: ImportId, args: &[u64], memory: &mut Memory) -> Result<u64, TrapKind> {
        memory.free(args[0]).map(|()| 0)
    }
}

/// A result, or a trap with the instruction that each call had come to.
type Outcome = Result<i32, (TrapKind, Vec<Label>)>;

/// Gives `run` a little fuel at a time. It is told when to begin its call.
fn in_slices(
    memory: &mut Memory,
    mut run: impl FnMut(bool, &mut World) -> Result<u64, TrapKind>,
) -> Result<i32, TrapKind> {
    let host = &mut Freeing(Buffer::new(INPUT));
    let mut world = World { memory, host, fuel: 50, max_depth: MAX_DEPTH };
    let mut result = run(true, &mut world);
    while result == Err(TrapKind::OutOfFuel) {
        world.fuel = 50;
        result = run(false, &mut world);
    }
    result.map(|word| word as i32)
}

/// Runs `test(1)` on each engine, with and without optimisation, and gives what all agree on.
#[track_caller]
#[expect(unsafe_code, reason = "that is how an engine is run")]
fn agreed(text: &str, limit: u64) -> Result<i32, TrapKind> {
    let source = compile(text);
    let function = source.code().function_named("test").unwrap();
    let load = || {
        let mut memory = source.load().unwrap();
        memory.limit = limit;
        memory
    };
    let mut interpreter = Interpreter::default();
    let expected: Outcome = in_slices(&mut load(), |begins, world| {
        if begins {
            interpreter.start(&source, function, &[1], world)?;
        }
        interpreter.run(&source, world)
    })
    .map_err(|kind| (kind, interpreter.trail().collect()));

    macro_rules! check {
        ($engine:ident, $code:expr) => {
            let mut memory = load();
            let mut engine = $engine::new($code.into(), &mut memory);
            let result = in_slices(&mut memory, |begins, world| {
                // SAFETY: this is the engine's memory, and nothing touches it between slices.
                unsafe { engine.run(begins.then_some((function, &[1])), world) }
            });
            let outcome: Outcome = result.map_err(|kind| (kind, engine.trail().collect()));
            assert_eq!(outcome, expected, stringify!($engine));
        };
    }
    let supplies: [&dyn Fn() -> Supply; 2] =
        [&|| Supply::given(plain(&source), &source), &|| Supply::on_demand(source.clone().into())];
    for supply in supplies {
        check!(Vm, Threaded::new(supply()));
        #[cfg(feature = "jit")]
        if cminus_engine::Compiled::IS_AVAILABLE {
            use cminus_engine::{Compiled, Jit};
            check!(Jit, Compiled::new(supply()).unwrap());
        }
    }
    expected.map_err(|(kind, _)| kind)
}
