//! What the Rust that cminus generates is written in. Nothing here is for use by hand, and any
//! of it may change with the compiler. But no use of it, by hand or not, can be unsound.
//!
//! A pointer has two spellings. A *thin* one is its address, a `u64`, and is looked up in a
//! [`Table`] before an access. A *resolved* one is a [`Pointer`], which remembers its object.
//!
//! Lifetimes keep a pointer from being used where that would be unsound. This compiles:
//!
//! ```
//! # use cminus_native::*;
//! let outcome = <Objects>::new(&[], 1024).scope(&[], |_, heap, run| {
//!     let block = Heap::allocate(1, 16, heap).find(heap);
//!     block.write(0, 7_u8, run.at(1, 1))?;
//!     run.at(1, 1).lend([(block, Access::Mut)], |[loan]| {
//!         Some(Ok(loan.view::<u8, 0>()?.unique()[0]))
//!     })
//! });
//! assert_eq!(outcome, Ok(7));
//! ```
//!
//! A block cannot be freed under a resolved pointer:
//!
//! ```compile_fail,E0502
//! # use cminus_native::*;
//! <Objects>::new(&[], 1024).scope(&[], |_, heap, run| {
//!     let block = Heap::allocate(1, 16, heap).find(heap);
//!     Heap::free(block.address(), heap, run.at(1, 1))?;
//!     block.write(0, 7_u8, run.at(1, 1))
//! });
//! ```
//!
//! Bytes that an import has as a slice cannot be touched through their own run:
//!
//! ```compile_fail,E0499
//! # use cminus_native::*;
//! Run::scope(&[], |run| {
//!     let mut bytes = [0];
//!     let local = Pointer::to(&mut bytes, 16, 1);
//!     run.at(1, 1).lend([(local, Access::Mut)], |_| {
//!         Some(Ok(local.write(0, 7_u8, run.at(1, 1)).is_ok()))
//!     })
//! });
//! ```
//!
//! Nor through another:
//!
//! ```compile_fail,E0521
//! # use cminus_native::*;
//! Run::scope(&[], |run| {
//!     let mut bytes = [0];
//!     let local = Pointer::to(&mut bytes, 16, 1);
//!     run.at(1, 1).lend([(local, Access::Mut)], |_| {
//!         Some(Ok(Run::scope(&[], |other| local.write(0, 7_u8, other.at(1, 1)))))
//!     })
//! });
//! ```
//!
//! And only what outlasts the call can have an entry:
//!
//! ```compile_fail,E0597
//! # use cminus_native::*;
//! <Objects>::new(&[], 1024).scope(&[], |lender, heap, run| {
//!     let mut bytes = [0];
//!     Ok(lender.enter(Pointer::to(&mut bytes, 16, 1), heap, run.at(1, 1))?.address())
//! });
//! ```

#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod argument;
mod bulk;
mod callback;
mod caller;
pub mod check;
pub mod console;
mod fuel;
mod heap;
mod lent;
mod loan;
#[cfg(feature = "std")]
mod mirror;
mod number;
mod owner;
mod parameter;
pub mod plain;
mod pointer;
mod ptr;
pub mod record;
mod run;
pub mod size;
mod stack;
pub mod storage;
mod table;

pub use crate::__cminus_struct as c_struct;
#[cfg(feature = "alloc")]
pub use alloc::boxed::Box;
pub use argument::{Array, ArrayMut, Lendable, Outcome, Source};
pub use callback::{Callback, Callbacks, LentCallback};
pub use caller::Caller;
#[cfg(feature = "std")]
pub use cminus_core::Stdio;
pub use cminus_core::{Access, Console, Failure, Trap, TrapKind, Word, math};
pub use core::prelude::v1::*;
pub use fuel::Fuel;
pub use heap::{Global, Heap, Lender, Objects};
pub use lent::{Kept, Lent};
#[cfg(feature = "std")]
pub use mirror::Mirror;
pub use owner::{Absent, Owner, Space};
pub use plain::Plain;
pub use pointer::{Object, Pointer};
pub use ptr::Ptr;
pub use run::{At, Run, Step, Stop};
pub use stack::STACK_BUDGET;
pub use storage::Bytes;
pub use table::{Constant, Constants, Table, Thin};
