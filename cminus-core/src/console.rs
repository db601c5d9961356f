//! Where a program's input comes from, and where its output goes.

use crate::TrapKind;
use crate::service::Request;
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

    /// Takes what is written to `stderr`. Unless a console says otherwise, that is dropped.
    fn write_error(&mut self, _bytes: &[u8]) -> Result<(), ConsoleError> {
        Ok(())
    }

    /// The byte `count` places after the next, which stays there; `None` if it cannot be seen.
    fn peek_ahead(&mut self, _count: usize) -> Option<u8> {
        None
    }

    /// Puts a byte back, for `ungetc`, and says whether it could.
    fn unread(&mut self, _byte: u8) -> bool {
        false
    }

    /// Whether `read` or `peek` has met the end of the input, for `feof`.
    fn has_ended(&mut self) -> bool {
        self.peek().is_none()
    }

    #[doc(hidden)]
    fn serve(&mut self, request: Request) -> Result<i64, TrapKind> {
        request.answer_from(self)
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

    fn write_error(&mut self, bytes: &[u8]) -> Result<(), ConsoleError> {
        C::write_error(self, bytes)
    }

    fn peek_ahead(&mut self, count: usize) -> Option<u8> {
        C::peek_ahead(self, count)
    }

    fn unread(&mut self, byte: u8) -> bool {
        C::unread(self, byte)
    }

    fn has_ended(&mut self) -> bool {
        C::has_ended(self)
    }

    fn serve(&mut self, request: Request) -> Result<i64, TrapKind> {
        C::serve(self, request)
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
    has_ended: bool,
    output: Vec<u8>,
    errors: Vec<u8>,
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

    /// What has been written to `stderr`.
    pub fn errors(&self) -> &[u8] {
        &self.errors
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

    #[inline]
    fn peek(&mut self) -> Option<u8> {
        self.has_ended = self.consumed == self.input.len();
        self.peek_ahead(0)
    }

    #[inline]
    fn peek_ahead(&mut self, count: usize) -> Option<u8> {
        self.input.get(self.consumed.checked_add(count)?).copied()
    }

    fn unread(&mut self, byte: u8) -> bool {
        self.has_ended = false;
        match self.consumed.checked_sub(1) {
            Some(last) => (self.consumed, self.input[last]) = (last, byte),
            None => self.input.insert(0, byte),
        }
        true
    }

    fn has_ended(&mut self) -> bool {
        self.has_ended
    }

    fn write_error(&mut self, bytes: &[u8]) -> Result<(), ConsoleError> {
        self.errors.try_reserve(bytes.len()).map_err(|_| ConsoleError)?;
        self.errors.extend_from_slice(bytes);
        Ok(())
    }

    #[inline]
    fn read(&mut self) -> Option<u8> {
        self.peek().inspect(|_| self.consumed += 1)
    }
}
