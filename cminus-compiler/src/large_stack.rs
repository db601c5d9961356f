//! A stack that is large enough to build, walk and drop any tree.
//!
//! It is used without leaving the calling thread, the only one on which a macro may use tokens.

use std::io;

/// The deepest program within the limits needs about half of this in a debug build.
const SIZE: usize = 256 << 20;

// `stacker` serves more hosts, but needs a C compiler, so it is only for those that have no choice.
cfg_select! {
    any(
        all(unix, any(target_arch = "x86_64", target_arch = "aarch64")),
        all(windows, target_arch = "x86_64"),
    ) => {
        pub fn run<T>(work: impl FnOnce() -> T) -> io::Result<T> {
            Ok(corosensei::on_stack(corosensei::stack::DefaultStack::new(SIZE)?, work))
        }
    }
    _ => {
        pub fn run<T>(work: impl FnOnce() -> T) -> io::Result<T> {
            // `stacker` panics if there is no room.
            Vec::<u8>::new().try_reserve_exact(SIZE).map_err(io::Error::other)?;
            Ok(stacker::grow(SIZE, work))
        }
    }
}
