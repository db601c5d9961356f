//! Bounds how much inlining and unrolling may add to a whole program.
//!
//! Any function may double. Beyond that it has an even share of a pool, so none starves another.

use crate::ir::Function;

/// The instructions in the pool.
pub const POOL: usize = 1 << 18;

/// What one function may still grow by.
pub struct Room(usize);

impl Room {
    /// The room of `function`, in a program of `count` functions.
    pub fn new(function: &Function, count: usize) -> Self {
        Self(weight(function) + POOL / count)
    }

    /// Takes room for this many instructions, and says whether there was enough.
    pub fn take(&mut self, instructions: usize) -> bool {
        self.0.checked_sub(instructions).inspect(|&left| self.0 = left).is_some()
    }
}

/// What a copy of `function` costs. Each case of a `switch` counts as an instruction.
pub fn weight(function: &Function) -> usize {
    let cases = function.blocks.iter().map(|block| block.targets.len().saturating_sub(2));
    function.size() + cases.sum::<usize>()
}
