//! The trap for an access that failed its check. Every back end asks here, so they all agree.

use super::address::{self, MARGIN};
use super::entry::{Entry, GRAIN, Origin};
use crate::TrapKind;

/// What was asked of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attempt {
    /// The first address.
    pub address: u64,
    /// How many bytes.
    pub size: u64,
    /// Whether they were to be written.
    pub writes: bool,
    /// Whether they are a run of bytes, as for `memcpy`, and not one number.
    pub is_bulk: bool,
}

/// Where a live object lies, whether or not it has an entry.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    /// Its first address; 0 for null.
    pub start: u64,
    /// Its bytes.
    pub length: u64,
    /// The bytes of each element, or 0 if it has none.
    pub element: u32,
}

impl Bounds {
    /// The trap for an attempt that this object refused.
    #[cold]
    pub fn fault(self, attempt: Attempt) -> TrapKind {
        let Attempt { size, writes, .. } = attempt;
        let (offset, length) = (attempt.address.wrapping_sub(self.start) as i64, self.length);
        let starts_inside = (offset as u64) < length;
        let element = u64::from(self.element);
        if attempt.address.wrapping_add(MARGIN) < 2 * MARGIN {
            TrapKind::NullPointer
        } else if attempt.address.wrapping_sub(address::NO_ROOM) < u32::MAX.into() {
            TrapKind::OutOfMemory
        } else if offset.unsigned_abs() >= MARGIN {
            TrapKind::WildPointer
        } else if starts_inside && size <= length - offset as u64 {
            TrapKind::ReadOnly
        } else if element > 0 && attempt.is_bulk {
            let index = if starts_inside { length as i64 } else { offset };
            TrapKind::OutOfBounds { index, length }
        } else if element > 0 && !starts_inside {
            let index = offset.div_euclid(element as i64);
            TrapKind::OutOfBounds { index, length: length / element }
        } else {
            TrapKind::OutsideBlock { writes, size, offset, length }
        }
    }
}

impl Attempt {
    /// The trap for this attempt, which `table` refused.
    #[cold]
    pub fn fault_in(self, table: &[Entry]) -> TrapKind {
        let entry = table.get(address::entry_of(self.address) as usize).unwrap_or(&Entry::UNUSED);
        match entry.origin {
            Origin::Heap if entry.once_held(self.address) => TrapKind::Freed,
            Origin::Local if entry.once_held(self.address) => TrapKind::Returned,
            Origin::Lent if entry.once_held(self.address) => TrapKind::NoLongerLent,
            _ => {
                let start = if entry.is_live { entry.start } else { 0 };
                Bounds { start, length: entry.readable.into(), element: entry.element }.fault(self)
            }
        }
    }
}

impl Entry {
    /// Whether `address`, which is in its window, belongs to an object that has ended.
    pub(super) fn once_held(&self, address: u64) -> bool {
        let first = address::first_in(address::entry_of(address), self.origin.alignment());
        let is_in_earlier = || (address - first) % GRAIN <= 1 << self.largest;
        !self.is_live || (first..self.start).contains(&address) && is_in_earlier()
    }
}
