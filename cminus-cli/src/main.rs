//! The `cminus` command.
//!
//! ```text
//! input ─ Stack code ─┬─ x86
//!                     └─ register code ─ two-address and accumulator code
//! ```
//!
//! `run` and `emit` take one of these forms, and `compare` and `trace` run several side by side.

mod args;
mod compare;
mod emit;
mod encoding;
mod engine;
mod execution;
mod failure;
mod input;
mod quote;
mod register;
mod run;
mod trace;
mod x86;

use args::{Args, Command};
use clap::{CommandFactory, Parser};
use failure::Failure;
use std::io::{self, Write};
use std::process::ExitCode;

fn main() -> ExitCode {
    if cfg!(target_endian = "big") {
        eprintln!("error: the cminus command needs a little-endian processor");
        return ExitCode::FAILURE;
    }
    ExitCode::from(obey(Args::parse().command).unwrap_or_else(Failure::report))
}

/// Gives the exit code.
fn obey(command: Command) -> Result<u8, Failure> {
    match command {
        Command::Run(args) => return run::run(&args),
        Command::Check { input } => input.read()?.check()?,
        Command::Emit(args) => print(emit::emit(&args)?)?,
        Command::Compare(args) => print(compare::compare(&args)?)?,
        Command::Trace(args) => trace::trace(&args)?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Args::command(), "cminus", &mut script);
            print(String::from_utf8_lossy(&script))?;
        }
    }
    Ok(0)
}

/// Writes to standard output, in colour only if that is a terminal.
fn print(text: impl std::fmt::Display) -> io::Result<()> {
    let mut out = io::BufWriter::new(anstream::stdout().lock());
    write!(out, "{text}")?;
    out.flush()
}
