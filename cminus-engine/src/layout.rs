//! What an engine keeps in a machine's memory.
//!
//! ```text
//! globals │ arrays with fixed places │ the engine's own words │ arrays of the calls in progress
//! ```

use cminus_runtime::{MAX_MEMORY, Memory, TrapKind};
use std::ops::Range;

/// Adds the fixed `arrays` to memory that has only the globals, and then `own` bytes, which the
/// program's limit does not count. Gives the address of those.
pub fn lay_out(memory: &mut Memory, arrays: &Range<u32>, own: u64) -> Result<u32, TrapKind> {
    assert_eq!(memory.top, arrays.start, "this is not the program's memory");
    memory.allocate(arrays.len() as u64)?;
    memory.limit = (u64::from(memory.limit) + own).min(MAX_MEMORY.into()) as u32;
    memory.allocate(own).inspect(|_| memory.floor = memory.top)
}
