//! Why the command fails, and how it says so.

use crate::input::drawn;
use cminus::Error;
use cminus_compiler::{CompileError, Diagnostic, Source};
use std::io::{self, Write};

/// How many of the calls that led to a trap are shown.
const SHOWN_CALLS: usize = 8;

/// The exit code after a trap: `EX_SOFTWARE` in sysexits.h.
pub const TRAPPED: u8 = 70;

pub enum Failure {
    /// Mistakes in the program.
    Mistakes(Vec<Diagnostic>),
    /// The program stopped: the trap on its source line, and the calls that led there.
    Trap(Box<Diagnostic>, Vec<String>),
    /// Whatever read the output has gone, as `head` does.
    ClosedPipe,
    Other(String),
}

impl Failure {
    /// The program did not run, or did not finish.
    pub fn stopped(error: &Error, sources: &[Source]) -> Self {
        let Some(trap) = error.trap() else { return Self::Other(error.to_string()) };
        let callers = trap.backtrace().iter().skip(1).take(SHOWN_CALLS);
        let callers = callers.map(|call| match &*call.function {
            "" => format!("  called from {}", call.position),
            name => format!("  called from `{name}`, {}", call.position),
        });
        let more = (trap.backtrace().len() > SHOWN_CALLS + 1).then(|| "  …".into());
        let message = drawn(trap.kind().to_string(), trap.position(), sources);
        Self::Trap(message.into(), callers.chain(more).collect())
    }

    /// Writes to standard error, and gives the exit code.
    pub fn report(self) -> u8 {
        let (text, code) = match self {
            Self::Mistakes(all) => {
                (Vec::from_iter(all.iter().map(|it| it.render(true))).join("\n\n"), 1)
            }
            Self::Trap(trap, calls) => {
                ([vec![trap.render(true)], calls].concat().join("\n"), TRAPPED)
            }
            Self::ClosedPipe => return 0,
            Self::Other(message) => (format!("error: {message}"), 1),
        };
        // If that fails too, the exit code is all there is.
        _ = writeln!(anstream::stderr(), "{text}");
        code
    }
}

impl From<&str> for Failure {
    fn from(message: &str) -> Self {
        Self::Other(message.into())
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
