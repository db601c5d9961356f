//! `cminus run`.

use crate::register::RegisterCode;
use crate::{Failure, args};
use cminus::{Stdio, TrapKind};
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
    outcome.map(|result| result as u8).map_err(|error| {
        let is_closed = error.trap().is_some_and(|trap| trap.kind() == TrapKind::OutputFailed)
            && console.error().is_some_and(|error| error.kind() == BrokenPipe);
        if is_closed { Failure::ClosedPipe } else { Failure::stopped(&error, &sources) }
    })
}
