//! `cminus run`.

use crate::Failure;
use crate::args::Engine;
use crate::input::{Input, Loaded, drawn};
use cminus::{Error, Machine, Program, Stdio, Trap, TrapKind};
use cminus_compiler::{Form, Source};

/// How many of the calls that led to a trap are shown.
const SHOWN_CALLS: usize = 8;

/// Gives the exit code.
pub fn run(input: &Input, engine: Engine, fuel: Option<u64>) -> Result<u8, Failure> {
    let mut console = Stdio::default();
    let engine = match engine {
        Engine::Stack => cminus::Engine::Stack,
        Engine::Register => cminus::Engine::Register,
        Engine::Tree => {
            let fuel = fuel.and_then(|fuel| fuel.try_into().ok()).unwrap_or(i64::MAX);
            let (outcome, sources) = input.with_tree(Form::Program, |unit| {
                let outcome = match unit.first_import() {
                    Some(name) => Err(Error::MissingImport(name.into())),
                    None => cminus_compiler::walk(unit, &mut console, fuel)
                        .map_or(Err(Error::Library), |it| Ok(it?)),
                };
                (outcome, unit.sources().to_vec())
            })?;
            return finish(outcome, &console, &sources);
        }
    };
    let Loaded { verified, sources } = input.verified()?;
    let mut machine = Machine::new(&Program::new(verified.code().clone()))
        .with_engine(engine)
        .with_console(&mut console);
    fuel.into_iter().for_each(|fuel| machine.set_fuel(fuel));
    let outcome = machine.run();
    drop(machine);
    finish(outcome, &console, &sources)
}

fn finish(outcome: Result<i32, Error>, console: &Stdio, sources: &[Source]) -> Result<u8, Failure> {
    match (outcome, console.error()) {
        (Ok(result), _) => Ok(result as u8),
        (Err(Error::Trap(trap)), Some(error))
            if trap.kind() == TrapKind::OutputFailed
                && error.kind() == std::io::ErrorKind::BrokenPipe =>
        {
            Err(Failure::ClosedPipe)
        }
        (Err(Error::Trap(trap)), _) => Err(trapped(&trap, sources)),
        (Err(error), _) => Err(Failure::Other(error.to_string())),
    }
}

pub fn trapped(trap: &Trap, sources: &[Source]) -> Failure {
    let callers =
        trap.backtrace().iter().skip(1).take(SHOWN_CALLS).map(|call| match &*call.function {
            "" => format!("  called from {}", call.position),
            name => format!("  called from `{name}`, {}", call.position),
        });
    let more = (trap.backtrace().len() > SHOWN_CALLS + 1).then(|| "  …".into());
    Failure::Trap(
        drawn(trap.kind().to_string(), trap.position(), sources),
        callers.chain(more).collect(),
    )
}
