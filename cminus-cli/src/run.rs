//! `cminus run`.

use crate::register::RegisterCode;
use crate::{Failure, args};
use cminus::{Error, Stdio, TrapKind};
use std::io::ErrorKind::BrokenPipe;

/// Gives the exit code.
pub fn run(args: &args::Run) -> Result<u8, Failure> {
    let (text, mut console) = (args.input.read()?, Stdio::default());
    let (outcome, sources) = match args.style {
        None => {
            args.engine.run(&text, &mut console, args.fuel).map(|it| (it.outcome, it.sources))?
        }
        Some(style) => {
            let loaded = text.load()?;
            let code = RegisterCode::new(&loaded.verified, style, args.optimise);
            (code.run(&mut console, args.fuel), loaded.sources)
        }
    };
    let is_closed = console.error().is_some_and(|error| error.kind() == BrokenPipe);
    outcome.map(|result| result as u8).or_else(|error| {
        Err(match &error {
            Error::Trap(trap) if trap.kind() == TrapKind::OutputFailed && is_closed => {
                Failure::ClosedPipe
            }
            Error::MissingImport(_) => text.load()?.stopped(&error),
            _ => Failure::stopped(&error, &sources),
        })
    })
}
