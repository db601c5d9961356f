//! `cminus run`.

use crate::register::RegisterCode;
use crate::{Failure, args};
use cminus::{Environment, Error, Stdio, TrapKind};
use std::io::{ErrorKind::BrokenPipe, Write};

/// Gives the exit code.
pub fn run(args: &args::Run) -> Result<u8, Failure> {
    let text = args.input.read()?.standing_alone();
    let mut console = environment(args, text.name())?;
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
    let is_closed = console.inner().error().is_some_and(|error| error.kind() == BrokenPipe);
    if let Some(path) = console.refused_path().map(String::from_utf8_lossy) {
        let note =
            format!("note: the program may not open {path:?}; `--dir .` gives it this folder");
        _ = writeln!(std::io::stderr(), "{note}");
    }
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

fn environment(args: &args::Run, name: &str) -> Result<Environment<Stdio>, Failure> {
    let arguments = args.arguments.iter().map(|argument| argument.as_encoded_bytes());
    let console = Environment::new(Stdio::default());
    let console = console.with_arguments([name.as_bytes()].into_iter().chain(arguments));
    let Some(folder) = &args.folder else { return Ok(console) };
    let unopened = |error| Failure::Other(format!("cannot open {}: {error}", folder.display()));
    console.with_folder(folder).map_err(unopened)
}
