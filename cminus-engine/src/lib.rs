//! The fast engines of cminus. Use them through the `cminus` crate: this interface may change.
//!
//! ```text
//! Stack code ─ translate ─ register code ─ optimise ─ check ─┬─ threaded VM
//!                                                            └─ JIT
//! ```
//!
//! # Safety
//!
//! An engine keeps its own state in the machine's memory, and takes a pointer's bounds as they are
//! given. So `run` is `unsafe`, and its caller promises that:
//!
//! - the register code was made by this crate, with at most calls to imports added;
//! - the memory is the one that `new` was given, and neither the caller nor the host has replaced
//!   it, freed what `new` put there, or written to anything but globals and the arguments' objects;
//! - each pointer argument is null, or has an object that was allocated in that memory after `new`,
//!   with elements of the parameter's size.
//!
//! ```compile_fail,E0133
//! fn resume(vm: &mut cminus_engine::Vm, world: &mut cminus_runtime::World) {
//!     _ = vm.run(None, world);
//! }
//! ```

mod check;
mod flow;
pub mod ir;
mod layout;
mod liveness;
mod optimise;
mod outside;
mod threaded;
mod translate;

// These are the targets that have the JIT's dependencies in Cargo.toml.
#[cfg(feature = "jit")]
core::cfg_select! {
    all(target_pointer_width = "64", any(
        all(unix, any(target_arch = "x86_64", target_arch = "aarch64", target_arch = "riscv64")),
        all(windows, target_arch = "x86_64"),
    )) => {
        mod jit;
    }
    _ => {
        #[path = "jit/absent.rs"]
        mod jit;
    }
}

#[cfg(feature = "jit")]
pub use jit::{Compiled, Jit};
pub use liveness::live_in;
pub use optimise::{inverse, mirror, optimised, plain, split_webs};
pub use threaded::{Threaded, Vm};
