//! The Stack machine of cminus.
//!
//! Read [`Instr`] and [`Op`] first, then [`Interpreter`], which gives each its meaning.
//! Memory, traps and consoles come from `cminus-core`, and can all be named from here.

#![no_std]

extern crate alloc;

mod call_graph;
mod code;
pub mod instr;
mod interpreter;
pub mod operator;
pub mod primitive;
mod verify;
mod world;

pub use call_graph::{call_cycles, call_groups};
pub use cminus_core::*;
pub use code::{
    Case, Code, Data, Function, Home, Import, Link, Mark, Prototype, Signature, Target, Variable,
};
pub use instr::{FuncId, ImportId, Instr, Label, SignatureId, TableId, Var};
pub use interpreter::{Frame, Interpreter};
pub use operator::Op;
pub use primitive::Primitive;
pub use verify::{FrameSize, Types, Verified, VerifyError};
pub use world::{Host, World};
