//! The checks that are not of an access.
//!
//! Each takes its position last, since that borrows the run, which the other arguments may need.

use crate::{At, Failure, Plain, Step, TrapKind, number};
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
    if number::fits(size) { Ok(number::narrow(size)) } else { Err(at.trap(TrapKind::TooLarge)) }
}

/// What an import returned.
#[inline]
pub fn import<T>(outcome: Result<T, Failure>, at: At) -> Step<T> {
    outcome.map_err(|cause| at.fail(cause))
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
    if address::is_callback(pointer) {
        return Err(at.trap(TrapKind::NoLongerLent));
    }
    let is_function = address::function_at(pointer).is_some_and(|number| number < functions);
    Err(at.trap(if is_function { TrapKind::WrongFunctionType } else { TrapKind::NotAFunction }))
}
