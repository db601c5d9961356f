//! The command line.

use crate::engine::Engine;
use crate::input::Input;
use crate::register::Style;
use clap::{Parser, Subcommand, ValueEnum};
use std::ffi::OsString;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  cminus run sort.c < numbers.txt
  cminus run main.c lib/*.c -I lib -D LEVEL=3 --dir . -- input.txt
  cminus run -e 'int x = 6; printi(x * 7);'
  cminus emit sort.c --as stack --source > sort.stack
  cminus emit sort.c --as register --optimise
  cminus emit sort.c --as x86 > sort.s && cc sort.s -o sort
  cminus compare sort.c < numbers.txt
  cminus trace sort.c --html sort.html < numbers.txt

`run` exits with the program's result, with 1 for a compile error, and with 70 for a trap.";

/// Runs C--, which is checked C, and shows how it becomes code.
#[derive(Parser)]
#[command(name = "cminus", version, after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a program on standard input and output
    Run(Run),
    /// Report a program's mistakes, and run nothing
    Check {
        #[command(flatten)]
        input: Input,
    },
    /// Print a program in another form
    Emit(Emit),
    /// Measure a program on five machines, and time it on each engine
    Compare(Compare),
    /// Show a run instruction by instruction, as text or as a web page
    Trace(Trace),
    /// Print a script that completes this command in a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(clap::Args)]
pub struct Run {
    #[command(flatten)]
    pub input: Input,
    /// What runs it
    #[arg(long, value_enum, default_value = "register")]
    pub engine: Engine,
    /// Run the code that `emit` prints for this form
    #[arg(long = "as", value_enum, value_name = "FORM", conflicts_with = "engine")]
    pub style: Option<Style>,
    /// Optimise that code first
    #[arg(short = 'O', long, alias = "optimize", requires = "style")]
    pub optimise: bool,
    /// Stop with a trap after about this many instructions
    #[arg(long, value_name = "N")]
    pub fuel: Option<u64>,
    /// Let the program use the files in this folder, and no others
    #[arg(long = "dir", value_name = "FOLDER")]
    pub folder: Option<PathBuf>,
    /// The program's own arguments
    #[arg(last = true, value_name = "ARGUMENT")]
    pub arguments: Vec<OsString>,
}

#[derive(clap::Args)]
pub struct Emit {
    #[command(flatten)]
    pub input: Input,
    /// The form
    #[arg(long = "as", value_enum, default_value = "stack", value_name = "FORM")]
    pub view: View,
    /// Show each source line above its code
    #[arg(long = "source", id = "quote")]
    pub quotes_source: bool,
    /// Optimise register, two-address or accumulator code
    #[arg(short = 'O', long, alias = "optimize")]
    pub optimise: bool,
    /// Keep every push and pop in x86 code
    #[arg(long)]
    pub naive: bool,
}

#[derive(clap::Args)]
pub struct Compare {
    #[command(flatten)]
    pub input: Input,
    /// Time only these engines
    #[arg(long = "engine", value_enum, value_delimiter = ',', value_name = "ENGINES")]
    pub engines: Vec<Engine>,
    /// Print JSON in place of the tables
    #[arg(long)]
    pub json: bool,
}

#[derive(clap::Args)]
pub struct Trace {
    #[command(flatten)]
    pub input: Input,
    /// Write a web page to this file, in place of the text
    #[arg(long, value_name = "OUT")]
    pub html: Option<PathBuf>,
    /// Cut the run after this many Stack instructions
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    pub steps: usize,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum View {
    /// The typed tree
    Tree,
    /// A listing of Stack code, which `run` can load
    Stack,
    /// One-address code
    Accumulator,
    /// Register code whose destination is also the first operand
    TwoAddress,
    /// Three-address code
    Register,
    /// x86-64 assembly for Linux, which `cc` can link (level 1 only)
    X86,
    /// The Rust that the macro makes: a closure, or for a library, a module
    Rust,
}
