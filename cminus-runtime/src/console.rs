//! Where a program's input comes from, and where its output goes.

use crate::TrapKind;
#[cfg(feature = "alloc")]
use alloc::{borrow::Cow, string::String, vec::Vec};

/// A program's input and output. One that has no input implements `write` alone.
pub trait Console {
    /// Takes output. An error stops the program with [`TrapKind::OutputFailed`].
    fn write(&mut self, bytes: &[u8]) -> Result<(), ConsoleError>;

    /// The next byte of input, which stays there; `None` at the end.
    fn peek(&mut self) -> Option<u8> {
        None
    }

    /// Takes the next byte of input; `None` at the end.
    fn read(&mut self) -> Option<u8> {
        None
    }

    /// Called whenever Rust takes over: before an import, and when the program stops.
    fn flush(&mut self) -> Result<(), ConsoleError> {
        Ok(())
    }
}

/// A console takes no more output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ConsoleError;

impl From<ConsoleError> for TrapKind {
    fn from(_: ConsoleError) -> Self {
        Self::OutputFailed
    }
}

impl<C: Console + ?Sized> Console for &mut C {
    fn write(&mut self, bytes: &[u8]) -> Result<(), ConsoleError> {
        C::write(self, bytes)
    }

    fn peek(&mut self) -> Option<u8> {
        C::peek(self)
    }

    fn read(&mut self) -> Option<u8> {
        C::read(self)
    }

    fn flush(&mut self) -> Result<(), ConsoleError> {
        C::flush(self)
    }
}

/// Writes a number in decimal, and a newline if asked.
pub fn print_int(console: &mut dyn Console, n: i32, newline: bool) -> Result<(), ConsoleError> {
    let mut text = *b"-2147483648\n";
    let (mut start, mut rest) = (11, n.unsigned_abs());
    while start == 11 || rest > 0 {
        start -= 1;
        text[start] = b'0' + (rest % 10) as u8;
        rest /= 10;
    }
    if n < 0 {
        start -= 1;
        text[start] = b'-';
    }
    console.write(&text[start..11 + usize::from(newline)])
}

/// Writes `true` or `false` on a line.
pub fn print_bool(console: &mut dyn Console, b: bool) -> Result<(), ConsoleError> {
    console.write(if b { b"true\n" } else { b"false\n" })
}

/// A console that holds its input and output in memory.
#[cfg(feature = "alloc")]
#[derive(Clone, Debug, Default)]
pub struct Buffer {
    input: Vec<u8>,
    consumed: usize,
    output: Vec<u8>,
}

#[cfg(feature = "alloc")]
impl Buffer {
    /// A console with this input, and no output yet.
    pub fn new(input: impl Into<Vec<u8>>) -> Self {
        Self { input: input.into(), ..Self::default() }
    }

    /// The output so far.
    pub fn output(&self) -> &[u8] {
        &self.output
    }

    /// The output so far as text, with `�` for what is not UTF-8.
    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.output)
    }

    /// Removes the output so far, and returns it.
    pub fn take_output(&mut self) -> Vec<u8> {
        core::mem::take(&mut self.output)
    }
}

#[cfg(feature = "alloc")]
impl Console for Buffer {
    fn write(&mut self, bytes: &[u8]) -> Result<(), ConsoleError> {
        self.output.try_reserve(bytes.len()).map_err(|_| ConsoleError)?;
        match bytes {
            [byte] => self.output.push(*byte),
            _ => self.output.extend_from_slice(bytes),
        }
        Ok(())
    }

    fn peek(&mut self) -> Option<u8> {
        self.input.get(self.consumed).copied()
    }

    fn read(&mut self) -> Option<u8> {
        self.peek().inspect(|_| self.consumed += 1)
    }
}
