//! Why the command fails, and how it says so.

use cminus_compiler::{CompileError, Diagnostic};
use std::io;

pub enum Failure {
    /// Mistakes in the program.
    Mistakes(Vec<Diagnostic>),
    /// The program stopped: the trap on its source line, and the calls that led there.
    Trap(Diagnostic, Vec<String>),
    /// Whatever read the output has gone, as `head` does.
    ClosedPipe,
    Other(String),
}

impl Failure {
    /// Writes to standard error, and gives the exit code.
    pub fn report(self) -> u8 {
        let (text, code) = match self {
            Self::Mistakes(all) => {
                (Vec::from_iter(all.iter().map(|it| it.render(true))).join("\n\n"), 1)
            }
            Self::Trap(trap, calls) => {
                ([trap.render(true)].into_iter().chain(calls).collect::<Vec<_>>().join("\n"), 70)
            }
            Self::ClosedPipe => return 0,
            Self::Other(message) => (format!("error: {message}"), 1),
        };
        anstream::eprintln!("{text}");
        code
    }
}

impl From<CompileError> for Failure {
    fn from(error: CompileError) -> Self {
        Self::Mistakes(error.diagnostics().to_vec())
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::Other(error.to_string()),
        }
    }
}
