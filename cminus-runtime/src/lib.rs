//! The Stack machine of cminus, and what every back end shares:
//! operators, memory, traps and consoles.
//!
//! Read [`Instr`] and [`Op`] first, then [`Interpreter`], which gives each its meaning.
//! [`memory`] says what a pointer is.

#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[cfg(feature = "alloc")]
mod call_graph;
#[cfg(feature = "alloc")]
mod code;
mod console;
pub mod float_text;
#[cfg(feature = "alloc")]
pub mod instr;
#[cfg(feature = "alloc")]
mod interpreter;
pub mod math;
pub mod memory;
pub mod operator;
#[cfg(feature = "alloc")]
pub mod primitive;
#[cfg(feature = "std")]
mod stdio;
mod trap;
mod types;
#[cfg(feature = "alloc")]
mod verify;
#[cfg(feature = "alloc")]
mod world;

pub use console::{Console, ConsoleError, print_bool, print_int};
pub use operator::Op;
#[cfg(feature = "std")]
pub use stdio::Stdio;
pub use trap::{Failure, Name, Position, Trap, TrapKind};
pub use types::{Access, Element, Scalar, Shape, Type, Word};
#[cfg(feature = "alloc")]
pub use {
    call_graph::{call_cycles, call_groups},
    code::{Case, Code, Data, Function, Home, Import, Link, Mark, Signature, Target, Variable},
    console::Buffer,
    instr::{FuncId, ImportId, Instr, Label, SignatureId, TableId, Var},
    interpreter::{Frame, Interpreter},
    memory::Memory,
    primitive::Primitive,
    trap::Call,
    verify::{FrameSize, Types, Verified, VerifyError},
    world::{BYTES_PER_FUEL, Host, World},
};

/// How many calls may be in progress at once, unless a `Machine` says otherwise.
pub const MAX_DEPTH: u32 = 1_000_000;

/// How many bytes of variables and heap a program may have, unless a `Machine` says otherwise.
pub const MAX_MEMORY: u32 = i32::MAX as u32;
