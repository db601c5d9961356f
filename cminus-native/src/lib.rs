//! What the Rust that cminus generates is written in. Nothing here is for use by hand, and any
//! of it may change with the compiler. But no use of it, by hand or not, can be unsound.
//!
//! A pointer has two spellings. A *thin* one is its address, a `u64`, and is looked up in a
//! [`Table`] before an access. A *resolved* one is a [`Pointer`], which remembers its object.

#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod argument;
mod bulk;
pub mod check;
pub mod console;
#[cfg(feature = "alloc")]
mod heap;
mod lent;
mod loan;
#[cfg(feature = "std")]
mod mirror;
mod number;
pub mod plain;
mod pointer;
mod ptr;
mod run;
mod stack;
pub mod storage;
mod table;

pub use crate::__cminus_struct as c_struct;
pub use argument::{Array, ArrayMut, Outcome, Source};
#[cfg(feature = "std")]
pub use cminus_runtime::Stdio;
pub use cminus_runtime::{Access, Console, Failure, Trap, TrapKind, math};
pub use core::prelude::v1::*;
pub use lent::Lent;
#[cfg(feature = "std")]
pub use mirror::Mirror;
pub use plain::Plain;
pub use pointer::{Object, Pointer};
pub use ptr::Ptr;
pub use run::{At, Run, Step, Stop};
pub use stack::STACK_BUDGET;
pub use storage::Bytes;
pub use table::{Constant, Constants, Table, Thin};
#[cfg(feature = "alloc")]
pub use {
    alloc::boxed::Box,
    heap::{Global, Heap, Lender, Objects},
};
