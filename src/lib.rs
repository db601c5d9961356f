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

#[cfg(feature = "alloc")]
mod arguments;
#[cfg(feature = "compile")]
mod compile;
#[cfg(feature = "alloc")]
mod declarations;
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
mod item;
#[cfg(feature = "alloc")]
mod lend;
#[cfg(feature = "alloc")]
mod machine;
#[cfg(feature = "alloc")]
mod output;
#[cfg(feature = "alloc")]
mod parameter;
#[cfg(feature = "alloc")]
mod program;
#[cfg(feature = "alloc")]
mod signature;
#[cfg(feature = "alloc")]
mod snapshot;
#[cfg(feature = "alloc")]
mod space;
#[cfg(feature = "alloc")]
mod surroundings;
#[cfg(feature = "alloc")]
mod text;
#[cfg(feature = "alloc")]
mod variables;

#[cfg(feature = "std")]
pub use cminus_core::Stdio;
pub use cminus_core::{Console, ConsoleError, Failure, Position, Trap, TrapKind};
#[cfg(feature = "std")]
pub use cminus_native::Mirror;
pub use cminus_native::{Array, ArrayMut, Callback, Caller, Lendable, Owner, Plain, Ptr};
#[cfg(feature = "alloc")]
pub use {
    arguments::Arguments,
    cminus_listing::ListingError,
    cminus_runtime::{Buffer, Call, Instr, Op, Primitive},
    declarations::Declaration,
    engine::Engine,
    environment::Environment,
    error::Error,
    import::Import,
    item::{Item, Number, Value},
    machine::{Callee, Function, Machine},
    output::Output,
    program::Program,
    snapshot::Snapshot,
    surroundings::{Imports, Local, Sendable},
    variables::Setting,
};
#[cfg(feature = "compile")]
pub use {
    cminus_compiler::{CompileError, Diagnostic},
    compile::{Compiler, compile},
};

#[doc(hidden)]
pub mod __runtime {
    pub use crate::facade::__runtime::*;
    #[cfg(feature = "alloc")]
    pub use crate::item::{ByValue, Crossing, struct_element};

    /// Where there are machines, a module's structs are defined so that they can cross into one.
    #[cfg(feature = "alloc")]
    pub mod native {
        pub use crate::__cminus_value_struct as c_struct;
        pub use crate::facade::__runtime::native::{c_struct as plain_struct, *};
    }
}

/// Runs the examples in the manual as tests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/embedding.md")]
#[doc = include_str!("../docs/libraries.md")]
#[doc = include_str!("../docs/programs.md")]
#[doc = include_str!("../docs/safety.md")]
#[doc = include_str!("../docs/stack-machine.md")]
struct Manual;
