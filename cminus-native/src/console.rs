//! The primitives that read and print.

use crate::{At, Console, Pointer, Step, TrapKind};
use cminus_core::service::ask;
use cminus_core::{ConsoleError, print_bool, print_int};

/// Stands in for a console without `std`, in a program that formats only into strings.
pub struct Closed;

impl Console for Closed {
    fn write(&mut self, _: &[u8]) -> Result<(), ConsoleError> {
        Err(ConsoleError)
    }
}

#[inline]
fn written(outcome: Result<(), ConsoleError>, at: At) -> Step<()> {
    outcome.map_err(|_| at.trap(TrapKind::OutputFailed))
}

/// Prints `n` on a line.
pub fn printi(n: i32, console: &mut dyn Console, at: At) -> Step<()> {
    written(print_int(console, n, true), at)
}

/// Prints `true` or `false` on a line.
pub fn printb(b: bool, console: &mut dyn Console, at: At) -> Step<()> {
    written(print_bool(console, b), at)
}

/// Prints `n` with no newline.
pub fn putint(n: i32, console: &mut dyn Console, at: At) -> Step<()> {
    written(print_int(console, n, false), at)
}

/// Prints one byte.
#[inline]
pub fn putchar(c: i32, console: &mut dyn Console, at: At) -> Step<()> {
    written(console.write(&[c as u8]), at)
}

/// Prints `size` bytes.
pub fn print<'r>(
    text: Pointer<'_, 'r>,
    size: u64,
    console: &mut dyn Console,
    mut at: At<'_, 'r>,
) -> Step<()> {
    written(console.write(text.bytes(size, &mut at)?), at)
}

/// The next byte of input, or -1 at its end.
#[inline]
pub fn getchar(console: &mut dyn Console) -> i32 {
    console.read().map_or(-1, i32::from)
}

/// The same, but leaves it to be read again.
#[inline]
pub fn peekchar(console: &mut dyn Console) -> i32 {
    console.peek().map_or(-1, i32::from)
}

/// The byte that is `distance` places after the next, or -1.
pub fn peekahead(distance: i32, console: &mut dyn Console) -> i32 {
    console.peek_ahead(distance as usize).map_or(-1, i32::from)
}

/// A request that sends `size` bytes outside.
pub fn send<'r>(
    service: i32,
    stream: i64,
    number: i64,
    given: Pointer<'_, 'r>,
    size: u64,
    console: &mut dyn Console,
    mut at: At<'_, 'r>,
) -> Step<i64> {
    let answer = ask(console, service, stream, number, given.bytes(size, &mut at)?, &mut []);
    at.expect(answer)
}

/// A request that receives up to `size` bytes.
pub fn receive<'r>(
    service: i32,
    stream: i64,
    room: Pointer<'_, 'r>,
    size: u64,
    console: &mut dyn Console,
    mut at: At<'_, 'r>,
) -> Step<i64> {
    let answer = ask(console, service, stream, 0, &[], room.bytes_mut(size, &mut at)?);
    at.expect(answer)
}

/// Shows the output so far. An earlier trap in `result` outranks a failure to.
#[inline]
pub fn flush<T>(result: Step<T>, console: &mut dyn Console, at: At) -> Step<T> {
    let flushed = console.flush();
    result.and_then(|result| written(flushed, at).map(|()| result))
}
