//! The checks that are not of an access.
//!
//! Each takes its position last, since that borrows the run, which the other arguments may need.

use crate::{At, Failure, Plain, Step, TrapKind, size};
use cminus_core::memory::address;

/// `b`, if it can be divided by.
#[cfg_attr(debug_assertions, inline)]
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn divisor<T: Plain + PartialEq>(b: T, at: At) -> Step<T> {
    if b == T::ZERO { Err(at.trap(TrapKind::DivisionByZero)) } else { Ok(b) }
}

/// `index`, if a member array of `length` elements has it.
#[cfg_attr(debug_assertions, inline)]
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn index(index: i64, length: u64, at: At) -> Step<i64> {
    if (index as u64) < length {
        Ok(index)
    } else {
        Err(at.trap(TrapKind::OutOfBounds { index, length }))
    }
}

/// A `size_t` as Rust holds it. Where `usize` is narrower, it may not fit.
#[inline]
pub fn size(size: u64, at: At) -> Step<usize> {
    if size::fits(size) { Ok(size::narrow(size)) } else { Err(at.trap(TrapKind::TooLarge)) }
}

/// What an import returned.
#[inline]
pub fn import<T>(outcome: Result<T, Failure>, at: At) -> Step<T> {
    outcome.map_err(|cause| at.fail(cause))
}

/// Runs a part of a long function. Only as an argument can a closure have attributes.
#[inline(always)]
pub fn piece(piece: impl FnOnce() -> Step<()>) -> Step<()> {
    piece()
}

/// Stops the program.
#[inline]
pub fn stop(kind: TrapKind, at: At) -> Step<()> {
    Err(at.trap(kind))
}

/// Traps for a call through `pointer`, which is to no function of the right type. The program
/// takes the addresses of so many `functions`.
#[inline]
pub fn bad_call<T>(pointer: u64, functions: u32, at: At) -> Step<T> {
    let kind = match address::function_at(pointer) {
        Some(number) if number < functions => TrapKind::WrongFunctionType,
        _ if at.run.callbacks.contains(&pointer) => TrapKind::WrongFunctionType,
        _ if address::is_callback(pointer) => TrapKind::NoLongerLent,
        _ => TrapKind::NotAFunction,
    };
    Err(at.trap(kind))
}
