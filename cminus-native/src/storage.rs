//! The bytes and the addresses of variables that have no entry in the table.

use cminus_core::memory::address::{self, MARGIN, MAX_ENTRIES, VARIABLE_ALIGNMENT};
pub use cminus_core::memory::address::{of_function as function, of_global as global};

/// The parts of a first value that are not zero, each with its offset.
pub type Data<'d> = &'d [(usize, &'d [u8])];

/// A variable, aligned so that an import can borrow any numbers in it.
#[repr(C, align(8))]
pub struct Bytes<const SIZE: usize>(pub [u8; SIZE]);

impl<const SIZE: usize> Bytes<SIZE> {
    /// The value of a variable without an initialiser.
    pub const ZERO: Self = Self([0; SIZE]);

    /// Zeros, but for `data`.
    pub const fn with(data: Data) -> Self {
        let mut bytes = Self::ZERO;
        init(&mut bytes.0, data);
        bytes
    }
}

/// Gives zeroed bytes their first value.
pub const fn init(bytes: &mut [u8], mut data: Data) {
    while let [(offset, part), others @ ..] = data {
        bytes.split_at_mut(*offset).1.split_at_mut(part.len()).0.copy_from_slice(part);
        data = others;
    }
}

/// The address of the variable with this number. It has a window from the far end of the table.
#[inline(always)]
pub const fn variable(number: u32) -> u64 {
    address::first_in(MAX_ENTRIES - 1 - number, VARIABLE_ALIGNMENT)
}

/// The same for a local of `size` bytes in a recursive function, which has one at each `depth`.
#[inline(always)]
pub const fn nested(number: u32, depth: u32, size: u64) -> u64 {
    let spacing = (size / VARIABLE_ALIGNMENT + 2) * VARIABLE_ALIGNMENT;
    variable(number) + depth as u64 * spacing % (8 * MARGIN)
}

/// How far `address` is from `start`, if it is in the window of the object that starts there.
#[inline]
pub fn offset(address: u64, start: u64) -> Option<u64> {
    (address::entry_of(address) == address::entry_of(start)).then_some(address.wrapping_sub(start))
}

#[cfg(feature = "std")]
pub use large::Large;

#[cfg(feature = "std")]
mod large {
    use crate::{At, Step, TrapKind, plain};
    use cminus_core::MAX_MEMORY;
    use core::cell::Cell;

    /// A variable that is too large for the stack. It counts towards its call's limit.
    pub struct Large<'r, const SIZE: usize> {
        words: alloc::vec::Vec<[u8; 8]>,
        total: &'r Cell<u64>,
    }

    impl<'r, const SIZE: usize> Large<'r, SIZE> {
        /// All zeros.
        pub fn new(at: At<'_, 'r>) -> Step<Self> {
            let total = at.run.large;
            let has_room = total.get() + SIZE as u64 <= MAX_MEMORY.into();
            let words = has_room.then(|| plain::zeroed(SIZE.div_ceil(8))).flatten();
            let words = words.ok_or_else(|| at.trap(TrapKind::OutOfMemory))?;
            total.update(|total| total + SIZE as u64);
            Ok(Self { words, total })
        }

        /// The variable.
        #[inline]
        pub fn bytes(&mut self) -> &mut [u8] {
            &mut self.words.as_flattened_mut()[..SIZE]
        }
    }

    impl<const SIZE: usize> Drop for Large<'_, SIZE> {
        fn drop(&mut self) {
            self.total.update(|total| total - SIZE as u64);
        }
    }
}
