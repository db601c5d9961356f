//! What the Rust that cminus generates is written in. Nothing here is for use by hand, and any
//! of it may change with the compiler.

mod argument;
pub(crate) mod bytes;
pub mod plain;
mod pointer;
mod run;
mod stack;

#[cfg(feature = "std")]
pub use crate::Stdio;
pub use crate::{__cminus_lend as lend, __cminus_struct as c_struct};
pub use crate::{Console, Failure, Trap, TrapKind, math};
#[cfg(feature = "alloc")]
pub use alloc::boxed::Box;
pub use argument::{Array, ArrayMut, Outcome};
pub use core::{cell::Cell, prelude::v1::*};
pub use plain::{Field, Plain};
pub use pointer::{ConstPtr, Pointer, Ptr, padded};
#[cfg(feature = "alloc")]
pub use run::boxed;
pub use run::{At, Run, Step, Stop};
pub use stack::STACK_BUDGET;
