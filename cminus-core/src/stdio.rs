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
    /// Bytes that come before that buffer's, last first: put back, or taken to see past its end.
    held: Vec<u8>,
    has_ended: bool,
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
        let next = self.held.last().or(self.input.get(self.consumed)).copied();
        let next = next.or_else(|| self.refill());
        self.has_ended = next.is_none();
        next
    }

    fn read(&mut self) -> Option<u8> {
        self.peek().inspect(|_| self.consumed += usize::from(self.held.pop().is_none()))
    }

    fn peek_ahead(&mut self, count: usize) -> Option<u8> {
        let mut taken = [0; 4];
        let taken = taken.get_mut(..count)?;
        let length =
            taken.iter_mut().map_while(|place| self.read().map(|byte| *place = byte)).count();
        let found = self.peek();
        taken[..length].iter().rev().for_each(|&byte| _ = self.unread(byte));
        found
    }

    fn unread(&mut self, byte: u8) -> bool {
        self.has_ended = false;
        match self.consumed.checked_sub(1) {
            Some(last) if self.held.is_empty() && self.input[last] == byte => self.consumed = last,
            _ => self.held.push(byte),
        }
        true
    }

    fn has_ended(&mut self) -> bool {
        self.has_ended
    }

    fn write_error(&mut self, bytes: &[u8]) -> Result<(), ConsoleError> {
        // On a terminal, the two then come in the order in which they were written.
        self.flush()?;
        io::stderr().write_all(bytes).map_err(|_| ConsoleError)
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
