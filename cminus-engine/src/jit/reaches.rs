//! Remembers which bytes round a pointer have passed a check, so that fewer accesses need one.
//!
//! ```text
//! p->last = 0; p->first = 0; p->middle = 0    →    tests of both ends, of one, of none
//! ```
//!
//! An object has no holes, and is writable as a whole or not at all.

use crate::flow::Dominators;
use crate::ir::{Function, Reg};
use std::ops::Range;

/// How many passed checks are kept in mind.
const REMEMBERED: usize = 32;

/// Some bytes that are counted from a pointer, and checked against an entry.
#[derive(Clone)]
pub struct Reach {
    pub entry: u32,
    pub pointer: Reg,
    pub bytes: Range<i64>,
    pub writes: bool,
}

/// Which ends of an access may lie outside its object.
#[derive(Clone, Copy)]
pub struct Doubts {
    pub start: bool,
    pub end: bool,
}

impl Doubts {
    pub const BOTH: Self = Self { start: true, end: true };
}

struct Passed {
    reach: Reach,
    block: usize,
}

pub struct Reaches {
    dominators: Dominators,
    definitions: Vec<u32>,
    block: usize,
    passed: Vec<Passed>,
}

impl Reaches {
    pub fn new(function: &Function) -> Self {
        let (dominators, definitions) = (Dominators::of(function), function.definitions());
        Self { dominators, definitions, block: 0, passed: Vec::new() }
    }

    /// Starts a block. Unless only the one before leads to it, a variable may have changed.
    pub fn enter(&mut self, block: usize, follows: bool) {
        self.block = block;
        self.passed.retain(|passed| follows || self.definitions[passed.reach.pointer.index()] == 1);
    }

    pub fn forget(&mut self, assigned: Reg) {
        self.passed.retain(|passed| passed.reach.pointer != assigned);
    }

    /// Says what must be tested for `reach`, and notes that it will have passed.
    pub fn pass(&mut self, reach: Reach) -> Doubts {
        let (mut doubts, mut may_be_read_only) = (Doubts::BOTH, reach.writes);
        for Passed { reach: earlier, block } in &self.passed {
            if (earlier.entry, earlier.pointer) == (reach.entry, reach.pointer)
                && self.dominators.dominates(*block, self.block)
            {
                doubts.start &= reach.bytes.start < earlier.bytes.start;
                doubts.end &= reach.bytes.end > earlier.bytes.end;
                may_be_read_only &= !earlier.writes;
            }
        }
        // What may not be written has a length of 0.
        doubts.end |= may_be_read_only;
        if doubts.start || doubts.end {
            self.passed.drain(..self.passed.len().saturating_sub(REMEMBERED));
            self.passed.push(Passed { reach, block: self.block });
        }
        doubts
    }
}
