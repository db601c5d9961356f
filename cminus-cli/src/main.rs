//! The `cminus` command.

mod args;
mod emit;
mod failure;
mod input;
mod run;

use args::{Args, Command};
use clap::{CommandFactory, Parser};
use failure::Failure;
use std::io::{self, Write};
use std::process::ExitCode;

fn main() -> ExitCode {
    let outcome = match Args::parse().command {
        Command::Run { input, engine, fuel } => run::run(&input, engine, fuel),
        Command::Check { input } => input.verified().map(|_| 0),
        Command::Emit { input, view } => emit::emit(&input, view).and_then(print),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Args::command(), "cminus", &mut script);
            print(String::from_utf8_lossy(&script))
        }
    };
    ExitCode::from(outcome.unwrap_or_else(Failure::report))
}

/// Writes to standard output, in colour only if that is a terminal.
fn print(text: impl std::fmt::Display) -> Result<u8, Failure> {
    let mut out = io::BufWriter::new(anstream::stdout().lock());
    write!(out, "{text}")?;
    Ok(out.flush().map(|()| 0)?)
}
