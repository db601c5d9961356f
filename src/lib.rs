//! Paste C into Rust. [`cminus!`] compiles C--, which is checked C, while Rust compiles: to a
//! safe closure or module that runs as fast as C, or to a `Program` for a VM with fuel.
//!
//! ```
//! use cminus::cminus;
//!
//! let gcd = cminus!(|int a, int b| -> int {
//!     while (b != 0) { int t = a % b; a = b; b = t; }
//!     return a;
//! });
//! assert_eq!(gcd(12, 18), Ok(6));
//! ```
//!
//! A C-- program gives the result that C gives, or stops with a [`Trap`], or is refused at compile
//! time. It never panics, and never touches memory that is not its own.
//!
//! | feature | default | gives |
//! | --- | --- | --- |
//! | `std` | yes | standard input and output, math.h, large locals and deep recursion |
//! | `engine` | yes | the register VM |
//! | `alloc` | with `std` | `Program`, `Machine` and the Stack interpreter |
//! | `libm` | no | math.h without `std` |
//! | `compile` | no | `compile`, which makes a `Program` at run time |
//! | `folder` | no | `Environment::with_folder`, which gives a program files |
//! | `jit` | no | `Engine::Jit` |

#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[cfg(feature = "compile")]
mod compile;
#[cfg(feature = "alloc")]
mod engine;
#[cfg(feature = "alloc")]
mod environment;
#[cfg(feature = "alloc")]
mod error;
mod facade;
#[cfg(feature = "folder")]
mod folder;
#[cfg(feature = "alloc")]
mod import;
#[cfg(feature = "alloc")]
mod instance;
#[cfg(feature = "alloc")]
mod lend;
#[cfg(feature = "alloc")]
mod machine;
#[cfg(feature = "alloc")]
mod program;
#[cfg(feature = "alloc")]
mod values;
#[cfg(feature = "alloc")]
mod variables;

#[cfg(feature = "std")]
pub use cminus_core::Stdio;
pub use cminus_core::{Console, ConsoleError, Failure, Position, Trap, TrapKind};
#[cfg(feature = "std")]
pub use cminus_native::Mirror;
pub use cminus_native::{Array, ArrayMut, Callback, Caller, Lendable, Owner, Plain, Ptr};
#[cfg(feature = "compile")]
pub use {
    cminus_compiler::{CompileError, Diagnostic},
    compile::{Compiler, compile},
};
#[cfg(feature = "alloc")]
pub use {
    cminus_listing::ListingError,
    cminus_runtime::{Buffer, Call, Instr, Op, Primitive},
    engine::Engine,
    environment::Environment,
    error::Error,
    import::Import,
    machine::{Callee, Function, Machine},
    program::Program,
    values::{Arguments, Number, Output},
};

#[doc(hidden)]
pub use facade::__runtime;

/// Runs the examples in the manual as tests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/embedding.md")]
#[doc = include_str!("../docs/safety.md")]
#[doc = include_str!("../docs/stack-machine.md")]
struct Manual;
