//! Bounds how much inlining and unrolling may add to a whole program.
//!
//! Any function may double. Beyond that it draws on a common pool, and may take an even share of
//! what is left there. So no function starves another, and what one does not need goes to the rest.

use crate::ir::{Function, Program};

/// The instructions in the pool at first.
const POOL: usize = 1 << 18;

pub struct Budget {
    pool: usize,
    /// How many functions have yet to draw on it.
    waiting: usize,
}

/// What one function may still grow by.
pub struct Room(usize);

impl Budget {
    pub fn new(program: &Program) -> Self {
        Self { pool: POOL, waiting: program.functions.len() }
    }

    /// Runs `optimise` with the room that `function` may have.
    pub fn spend_on(
        &mut self,
        function: &mut Function,
        optimise: impl FnOnce(&mut Function, &mut Room),
    ) {
        let share = self.pool / self.waiting;
        let mut room = Room(weight(function) + share);
        optimise(function, &mut room);
        self.pool -= share.saturating_sub(room.0);
        self.waiting -= 1;
    }
}

impl Room {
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
