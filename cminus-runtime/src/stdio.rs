//! The process's standard input and output as a console.

use crate::{Console, ConsoleError};
use std::io::{self, BufRead, IsTerminal, Write};
use std::sync::LazyLock;
use std::vec::Vec;

/// Standard input and output.
///
/// Output is held back as C holds it, and shown before the program waits for input. Input that
/// the program has not read stays there for Rust to read.
#[derive(Debug, Default)]
pub struct Stdio {
    output: Vec<u8>,
    /// A copy of the start of the standard library's buffer, which saves a lock for each byte.
    input: Vec<u8>,
    /// How much of `input` has been read, and is still to be taken from that buffer.
    consumed: usize,
    error: Option<io::Error>,
}

const CHUNK: usize = 8192;

static ON_TERMINAL: LazyLock<bool> = LazyLock::new(|| io::stdout().is_terminal());

impl Stdio {
    /// Why output failed, if it did.
    pub fn error(&self) -> Option<&io::Error> {
        self.error.as_ref()
    }

    #[cold]
    fn refill(&mut self) -> Option<u8> {
        // A failure is reported by the next write, or when the program ends.
        self.flush().ok();
        self.input.extend_from_slice(io::stdin().lock().fill_buf().ok()?);
        self.input.first().copied()
    }

    fn write_out(&mut self) -> io::Result<()> {
        let mut stdout = io::stdout().lock();
        stdout.write_all(&self.output)?;
        stdout.flush()
    }
}

impl Console for Stdio {
    fn write(&mut self, bytes: &[u8]) -> Result<(), ConsoleError> {
        match bytes {
            [byte] => self.output.push(*byte),
            _ => self.output.extend_from_slice(bytes),
        }
        if self.output.len() >= CHUNK || (bytes.ends_with(b"\n") && *ON_TERMINAL) {
            return self.flush();
        }
        Ok(())
    }

    fn peek(&mut self) -> Option<u8> {
        self.input.get(self.consumed).copied().or_else(|| self.refill())
    }

    fn read(&mut self) -> Option<u8> {
        self.peek().inspect(|_| self.consumed += 1)
    }

    fn flush(&mut self) -> Result<(), ConsoleError> {
        if !self.input.is_empty() {
            io::stdin().lock().consume(core::mem::take(&mut self.consumed));
            self.input.clear();
        }
        if !self.output.is_empty() {
            self.error = self.write_out().err();
            self.output.clear();
        }
        self.error.as_ref().map_or(Ok(()), |_| Err(ConsoleError))
    }
}
