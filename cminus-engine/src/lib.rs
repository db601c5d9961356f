//! The fast engines of cminus. Use them through the `cminus` crate: this interface may change.
//!
//! ```text
//! Stack code ─ translate ─ register code ─ optimise ─ prepare ─ check ─┬─ threaded VM
//!                                                                      └─ JIT
//! ```
//!
//! A function takes those steps when it is first called.
//!
//! # Safety
//!
//! An engine remembers where the bytes of some objects are. So `run` is `unsafe`, and its caller
//! promises that:
//!
//! - the memory is the one that `new` was given, and neither the caller nor the host replaces it;
//! - while a call waits for fuel, nothing is freed or reallocated in that memory, though objects
//!   may begin;
//! - until a call has ended or is abandoned, that memory is not unwound.
//!
//! ```compile_fail,E0133
//! fn resume(vm: &mut cminus_engine::Vm, world: &mut cminus_runtime::World) {
//!     _ = vm.run(None, world);
//! }
//! ```

mod fault;
mod flow;
pub mod ir;
mod liveness;
mod optimise;
mod outside;
mod prepare;
mod supply;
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
pub use supply::Supply;
pub use threaded::{Threaded, Vm};
