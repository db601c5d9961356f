//! What can go wrong in a `Machine`.

use alloc::string::String;
use cminus_runtime::{Trap, TrapKind};
use core::fmt;

/// Why a [`Program`](crate::Program) did not run, or did not finish.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// It began, and was stopped.
    Trap(Trap),
    /// It has no statements and no `main`, so it can only be called by name.
    Library,
    /// It has no function or global variable of this name.
    NotFound(String),
    /// It needs an import or an `extern` variable of this name, which the machine was not given.
    MissingImport(String),
    /// It was given an import of this name, but calls the library's function instead.
    UnusedImport(String),
    /// This global's initialiser is one of the program's statements, and those have not run.
    Uninitialised(String),
    /// Rust and C-- disagree on the type of something.
    Mismatch {
        /// The function, import or variable.
        name: String,
        /// Its type in C--.
        declared: String,
        /// The type that Rust gave, or asked for.
        given: String,
    },
    /// There is nothing to resume, since the last call did not run out of fuel.
    NotPaused,
    /// This cannot be done while a call waits for fuel.
    Paused,
    /// A snapshot is of another program than the machine's.
    OtherProgram,
    /// It cannot run in this build or on this processor, for the reason given.
    Unsupported(String),
}

impl Error {
    /// The trap, if that is what this is.
    pub fn trap(&self) -> Option<&Trap> {
        if let Self::Trap(trap) = self { Some(trap) } else { None }
    }

    /// Whether the machine can resume.
    pub fn is_out_of_fuel(&self) -> bool {
        self.trap().is_some_and(|trap| trap.kind() == TrapKind::OutOfFuel)
    }
}

impl From<Trap> for Error {
    fn from(trap: Trap) -> Self {
        Self::Trap(trap)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Trap(trap) => trap.fmt(f),
            Self::Library => {
                f.write_str("this is a library: it has no statements and no `main` to run")
            }
            Self::NotFound(name) => write!(f, "the program has nothing called `{name}`"),
            Self::MissingImport(name) => {
                write!(f, "`{name}` is declared but not defined, and Rust has not supplied it")
            }
            Self::UnusedImport(name) => write!(
                f,
                "the program calls the library's `{name}`; for Rust's, say `#[c(import({name}))]`"
            ),
            Self::Uninitialised(name) => {
                write!(f, "`{name}` is initialised by the program's statements; run them first")
            }
            Self::Mismatch { name, declared, given } => {
                write!(f, "`{name}` is `{declared}` in C--, but Rust has it as `{given}`")
            }
            Self::NotPaused => {
                f.write_str("nothing can be resumed: the last call did not run out of fuel")
            }
            Self::Paused => {
                f.write_str("a call is waiting for fuel; resume it or abandon it first")
            }
            Self::OtherProgram => f.write_str("this is a snapshot of another program"),
            Self::Unsupported(reason) => f.write_str(reason),
        }
    }
}

impl core::error::Error for Error {
    fn source(&self) -> Option<&(dyn core::error::Error + 'static)> {
        self.trap()?.source()
    }
}
