//! What every back end of cminus shares, whether it runs Stack code or is generated Rust.
//!
//! [`memory`] says what a pointer is, [`TrapKind`] why a program may stop, and [`Console`] and
//! [`service`] what it can reach outside itself.

#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod console;
pub mod float_text;
pub mod math;
pub mod memory;
pub mod service;
#[cfg(feature = "std")]
mod stdio;
mod trap;
mod types;

pub use console::{Console, ConsoleError, print_bool, print_int};
pub use memory::Memory;
#[cfg(feature = "std")]
pub use stdio::Stdio;
pub use trap::{Failure, Name, Position, Trap, TrapKind};
pub use types::{Access, Element, Scalar, Shape, Type, Word};
#[cfg(feature = "alloc")]
pub use {console::Buffer, trap::Call};

/// How many calls may be in progress at once, unless a `Machine` says otherwise.
pub const MAX_DEPTH: u32 = 1_000_000;

/// How many bytes of variables and heap a program may have, unless a `Machine` says otherwise.
pub const MAX_MEMORY: u32 = i32::MAX as u32;

/// One unit of fuel, which is about one instruction, pays for touching this many bytes.
pub const BYTES_PER_FUEL: u64 = 16;
