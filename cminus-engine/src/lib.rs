//! The fast engines of cminus. Use them through the `cminus` crate: this interface may change, and
//! it trusts its caller to give a machine the same program and memory every time.
//!
//! ```text
//! Stack code ─ translate ─ register code ─ optimise ─ check ─┬─ threaded VM
//!                                                            └─ JIT
//! ```

mod check;
mod flow;
pub mod ir;
#[cfg(feature = "jit")]
mod jit;
mod layout;
mod liveness;
mod optimise;
mod outside;
mod threaded;
mod translate;

#[cfg(feature = "jit")]
pub use jit::{Compiled, Jit};
pub use liveness::live_in;
pub use optimise::{inverse, mirror, optimised, plain, split_webs};
pub use threaded::{Threaded, Vm};
