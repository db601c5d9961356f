//! Times cminus beside its peers. Each table comes from one interleaved run.

mod calls;
mod chart;
mod contenders;
mod libraries;
mod library_paths;
mod loading;
mod memory;
mod paths;
mod pointers;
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
    /// Real libraries: those that Cargo's features name, or all with the feature `libraries`
    Libraries(table::Options),
    /// The peak memory of Lua, as gcc builds it and as a module
    Memory(memory::Options),
    /// From a compiled program to one that is ready to run
    Loading,
    /// Input, output, the C library and sparse memory
    Paths,
}

fn main() {
    let args = Args::parse();
    match args.other {
        None => table::run(&programs::table(), &args.table),
        Some(Other::Libraries(options)) => table::run(&libraries::table(), &options),
        Some(Other::Memory(options)) => memory::run(&options),
        Some(Other::Calls) => {
            calls::run();
            println!();
            pointers::run();
        }
        Some(Other::Loading) => loading::run(),
        Some(Other::Paths) => {
            paths::run();
            println!();
            library_paths::run();
        }
    }
}
