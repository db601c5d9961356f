//! The command line.

use crate::input::Input;
use clap::{Parser, Subcommand, ValueEnum};

const EXAMPLES: &str = "\
Examples:
  cminus run sort.c < numbers.txt
  cminus run -e 'int x = 6; printi(x * 7);'
  cminus emit sort.c --as stack > sort.stack

`run` exits with the program's result, with 1 for a compile error, and with 70 for a trap.";

/// Runs C--, a checked subset of C, and shows how it becomes code.
#[derive(Parser)]
#[command(name = "cminus", version, after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a program on standard input and output
    Run {
        #[command(flatten)]
        input: Input,
        /// What runs it
        #[arg(long, value_enum, default_value = "register")]
        engine: Engine,
        /// Stop with a trap after about this many instructions
        #[arg(long, value_name = "N")]
        fuel: Option<u64>,
    },
    /// Report a program's mistakes, and run nothing
    Check {
        #[command(flatten)]
        input: Input,
    },
    /// Print a program in another form
    Emit {
        #[command(flatten)]
        input: Input,
        /// The form
        #[arg(long = "as", value_enum, default_value = "stack", value_name = "FORM")]
        view: View,
    },
    /// Print a script that completes this command in a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Engine {
    /// Walk the typed tree
    Tree,
    /// Interpret the Stack code
    Stack,
    /// Run optimised register code on the threaded VM
    Register,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum View {
    /// The typed tree
    Tree,
    /// A listing of Stack code, which `run` can load
    Stack,
    /// The Rust that the macro makes: a closure, or for a library, a module
    Rust,
}
