//! Fuel in a module. A loop or a call pays as it begins, and bulk work is done on credit.

use crate::{At, Heap, Run, Step, Table, TrapKind};
use cminus_core::{BYTES_PER_FUEL, MAX_MEMORY};

/// The fuel of a `State`, between calls.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Fuel(Option<i64>);

impl Fuel {
    /// Limits it to `units`.
    pub fn set(&mut self, units: u64) {
        self.0 = Some(units.try_into().unwrap_or(i64::MAX));
    }

    /// What is left, if it is limited.
    pub fn left(self) -> Option<u64> {
        self.0.map(|units| units.max(0) as u64)
    }

    /// Hands it to a call.
    #[inline]
    pub fn lend(self, run: &mut Run) {
        run.fuel = self.0.unwrap_or(i64::MAX);
    }

    /// Takes back what the call left.
    #[inline]
    pub fn take_back(&mut self, run: &Run) {
        self.0 = self.0.and(Some(run.fuel.max(0)));
    }
}

impl At<'_, '_> {
    /// Pays `units`, or traps.
    #[inline(always)]
    pub fn burn(self, units: i64) -> Step<()> {
        self.run.fuel = self.run.fuel.wrapping_sub(units);
        if self.run.fuel < 0 { Err(self.trap(TrapKind::OutOfFuel)) } else { Ok(()) }
    }
}

impl<'r> Run<'r> {
    /// Pays for work on `size` bytes that is about to be done, of which each is as slow as `weight`
    /// that are only copied. Gives `size`.
    #[inline(always)]
    pub fn charge(size: u64, weight: u64, run: &mut Self) -> u64 {
        // More than any object has will trap, with no work done.
        if size <= MAX_MEMORY.into() {
            run.fuel = run.fuel.wrapping_sub((size * weight / BYTES_PER_FUEL) as i64);
        }
        size
    }

    /// Pays for the zeros of a new block, which is null if there was no room.
    #[inline]
    pub fn charge_block(block: u64, heap: &Heap<'r>, mut at: At<'_, 'r>) -> Step<u64> {
        let size = heap.find(block).rest(at.again())?;
        Self::charge(size, 1, at.run);
        Ok(block)
    }
}
