//! Fuel in a module. A loop or a call pays as it begins, and bulk work afterwards, on credit.

use crate::{At, Run, Step, TrapKind};
use cminus_core::BYTES_PER_FUEL;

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

impl Run<'_> {
    /// Pays for work on `bytes`, which is done, and so was on at most 2 GiB.
    #[inline(always)]
    pub fn charge(&mut self, bytes: u64) {
        self.fuel = self.fuel.wrapping_sub((bytes / BYTES_PER_FUEL) as i64);
    }
}
