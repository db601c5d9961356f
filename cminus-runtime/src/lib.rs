//! The Stack machine of cminus, and what every back end shares:
//! operators, traps and consoles.
//!
//! Read [`Instr`] and [`Op`] first, then [`Interpreter`], which gives each its meaning.
//! [`native`] is the support for generated Rust.

#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod console;
pub mod float_text;
pub mod math;
pub mod native;
pub mod operator;
#[cfg(feature = "std")]
mod stdio;
mod trap;
mod types;

pub use console::{Console, ConsoleError};
pub use operator::Op;
#[cfg(feature = "std")]
pub use stdio::Stdio;
pub use trap::{Failure, Name, Position, Trap, TrapKind};
pub use types::{Access, Element, Scalar, Shape, Type, Word};

/// How many calls may be in progress at once, unless a `Machine` says otherwise.
pub const MAX_DEPTH: u32 = 1_000_000;

/// How many bytes of variables a program may have, unless a `Machine` says otherwise.
pub const MAX_MEMORY: u32 = i32::MAX as u32;

core::cfg_select! {
    feature = "alloc" => {
        mod call_graph;
        mod code;
        pub mod instr;
        mod interpreter;
        pub mod listing;
        mod memory;
        pub mod primitive;
        mod verify;
        mod world;

        pub use call_graph::{call_cycles, call_groups};
        pub use code::{Case, Code, Data, Function, Home, Import, Mark, Variable};
        pub use console::Buffer;
        pub use instr::{FuncId, ImportId, Instr, Label, Member, TableId, Var};
        pub use interpreter::{Frame, Interpreter};
        pub use memory::{Memory, Value};
        pub use primitive::Primitive;
        pub use trap::Call;
        pub use verify::{FrameSize, Types, Verified, VerifyError};
        pub use world::{Host, World};
    }
    _ => {}
}
