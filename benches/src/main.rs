//! Times cminus beside its peers. Each table comes from one interleaved run.

mod calls;
mod chart;
mod contenders;
mod loading;
mod paths;
mod programs;
mod table;
mod timing;

use clap::{Parser, Subcommand};

#[derive(Parser)]
#[command(args_conflicts_with_subcommands = true)]
struct Args {
    #[command(subcommand)]
    other: Option<Other>,
    #[command(flatten)]
    table: table::Options,
}

#[derive(Subcommand)]
enum Other {
    /// Calls from Rust into a program, and back out
    Calls,
    /// From a compiled program to one that is ready to run
    Loading,
    /// Input, output, the mem functions and sparse memory
    Paths,
}

fn main() {
    let args = Args::parse();
    match args.other {
        None => table::run(&args.table),
        Some(Other::Calls) => calls::run(),
        Some(Other::Loading) => loading::run(),
        Some(Other::Paths) => paths::run(),
    }
}
