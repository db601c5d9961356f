//! The engines that `run` chooses from and `compare` times.

use crate::Failure;
use crate::execution::{Outcome, signed_fuel};
use crate::input::{Loaded, Text};
use cminus::{Console, Error, Machine, Program};
use cminus_compiler::{Form, Source};
use std::time::{Duration, Instant};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Engine {
    /// Walk the typed tree
    Tree,
    /// Interpret the Stack code
    Stack,
    /// Run optimised register code on the threaded VM
    Register,
    /// Compile optimised register code to machine code
    Jit,
}

/// A run that is over.
pub struct Ended {
    pub outcome: Outcome,
    /// How long it took, without compiling and translating.
    pub time: Duration,
    /// The text that a trap's position is in.
    pub sources: Vec<Source>,
}

impl Engine {
    pub fn run(
        self,
        text: &Text,
        console: &mut (impl Console + Send),
        fuel: Option<u64>,
    ) -> Result<Ended, Failure> {
        let engine = match self {
            Self::Tree => return walk(text, console, fuel),
            Self::Stack => cminus::Engine::Stack,
            Self::Register => cminus::Engine::Register,
            Self::Jit => cminus::Engine::Jit,
        };
        let Loaded { verified, sources } = text.load()?;
        let program = Program::new(verified.code().clone());
        let mut machine = Machine::new(&program).with_engine(engine).with_console(console);
        if let Some(fuel) = fuel {
            machine.set_fuel(fuel);
        }
        // What fails here fails again in `run`.
        _ = machine.prepare();
        Ok(timed(sources, || machine.run()))
    }
}

fn walk(
    text: &Text,
    console: &mut (impl Console + Send),
    fuel: Option<u64>,
) -> Result<Ended, Failure> {
    text.with_tree(Form::Program, |unit| {
        timed(unit.sources().to_vec(), || match unit.first_import() {
            Some(name) => Err(Error::MissingImport(name.into())),
            None => {
                Ok(cminus_compiler::walk(unit, console, signed_fuel(fuel))
                    .ok_or(Error::Library)??)
            }
        })
    })
}

fn timed(sources: Vec<Source>, run: impl FnOnce() -> Outcome) -> Ended {
    let start = Instant::now();
    Ended { outcome: run(), time: start.elapsed(), sources }
}
