//! Columns that rise or fall evenly, as counters and most indices do, and so need no words.

use cminus_runtime::Op::{self, *};

/// `first + turn × step`. In no turn of the batch does that overflow.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Line {
    pub first: i64,
    pub step: i64,
}

impl Line {
    pub fn flat(word: u64) -> Self {
        Self { first: word as i64, step: 0 }
    }

    pub fn at(self, turn: usize) -> u64 {
        self.first.wrapping_add(self.step.wrapping_mul(turn as i64)) as u64
    }

    /// Its word, if that never changes.
    pub fn constant(self) -> Option<u64> {
        (self.step == 0).then_some(self.first as u64)
    }

    /// A carried slot that starts as `first`, if that is a line until after the last of the
    /// `turns`.
    pub fn carried(op: Option<Op>, first: u64, change: Self, turns: usize) -> Option<Self> {
        let Some(op) = op else {
            let before = change.first.checked_sub(change.step).filter(|&it| it == first as i64)?;
            return Some(Self { first: before, ..change });
        };
        let step = change.constant().filter(|_| matches!(op, Add | LAdd))? as i64;
        let total = step.checked_mul(turns as i64)?;
        let last = (first as i64).checked_add(total)? as u64;
        (op.apply(first, total as u64) == Some(last)).then_some(Self { first: first as i64, step })
    }

    /// `a op b`, if that is a line for so many `turns`.
    #[inline(always)]
    pub fn apply(op: Op, a: Self, b: Self, turns: usize) -> Option<Self> {
        // What `op` gives unless it wraps. If it does not at the two ends, it does not between.
        let scaled = |line: Self, factor: i64| {
            Some((line.first.checked_mul(factor)?, line.step.checked_mul(factor)?))
        };
        let (first, step) = match (op, a.step, b.step) {
            (_, 0, 0) => return op.apply(a.at(0), b.at(0)).map(Self::flat),
            (Add | LAdd, ..) => (a.first.checked_add(b.first)?, a.step.checked_add(b.step)?),
            (Sub | LSub, ..) => (a.first.checked_sub(b.first)?, a.step.checked_sub(b.step)?),
            (Times | LTimes | Scale, _, 0) => scaled(a, b.first)?,
            (Times | LTimes | Scale, 0, _) => scaled(b, a.first)?,
            (Shl | LShl, _, 0) if (0..32).contains(&b.first) => scaled(a, 1 << b.first)?,
            (LAnd, _, 0) if b.first & b.first.wrapping_add(1) == 0 => (a.first, a.step),
            (L2I, ..) => (a.first, a.step),
            _ => return None,
        };
        let last = step.checked_mul(turns as i64 - 1)?.checked_add(first)?;
        let fits = |word: i64| match op {
            Add | Sub | Times | Shl | L2I => i32::try_from(word).is_ok(),
            LAnd => word & b.first == word,
            _ => true,
        };
        (fits(first) && fits(last)).then_some(Self { first, step })
    }

    /// A number of turns in all of which `self test limit` holds.
    pub fn turns_while(self, test: Op, limit: u64) -> Option<usize> {
        // Any comparison gives one answer up to the limit, if no sign changes on the way.
        let is_unsigned = matches!(test, LULt | LULe | LUGt | LUGe);
        if test.apply(self.at(0), limit) != Some(1)
            || is_unsigned && self.first ^ (limit as i64) < 0
        {
            return None;
        }
        (limit as i64).checked_sub(self.first)?.checked_div(self.step)?.try_into().ok()
    }
}
