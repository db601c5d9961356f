//! How objects begin and end.
//!
//! An object that ends leaves its entry on a free list, often with its block. The next object of
//! that origin and size takes both, at addresses that have never been used.

use super::address::{self, BLOCK_ALIGNMENT, MARGIN, MAX_ENTRIES};
use super::class::{CLASSES, SMALL, capacity, class_of};
use super::entry::GRAIN;
use super::{Entry, Extent, Memory, Origin};
use crate::{MAX_MEMORY, TrapKind};

/// Past this many spare bytes, freed blocks go back to the system.
const MAX_SPARE: u64 = 1 << 20;

impl Memory {
    /// A heap block of zeros, or null if there is no room. `alignment` is a power of two.
    #[inline]
    pub fn allocate(&mut self, size: u64, alignment: u64) -> u64 {
        if size > MAX_MEMORY.into() || !alignment.is_power_of_two() || alignment > 1 << 30 {
            return 0;
        }
        let extent = Extent { size: size as u32, element: 0, is_writable: true };
        let Some(number) = self.begin(Origin::Heap, extent) else { return 0 };
        let entry = self.row(number);
        if alignment > BLOCK_ALIGNMENT {
            // That is off the grain, so any earlier address may be stale.
            (entry.start, entry.largest) = (entry.start.next_multiple_of(alignment), 31);
        }
        entry.start
    }

    /// Ends a heap block. Null is none.
    #[inline]
    pub fn free(&mut self, address: u64) -> Result<(), TrapKind> {
        if address != 0 {
            let Entry { readable, .. } = *self.heap_block(address)?;
            if readable > SMALL || self.spare > MAX_SPARE {
                self.drop_block(address::entry_of(address));
            }
            self.end(address::entry_of(address));
        }
        Ok(())
    }

    /// Ends a heap block, and gives one of `size` bytes that begins with the same. Without room,
    /// it gives null and ends nothing. A size of 0 only ends the block, as in glibc.
    pub fn reallocate(&mut self, address: u64, size: u64) -> Result<u64, TrapKind> {
        if address == 0 {
            return Ok(self.allocate(size, BLOCK_ALIGNMENT));
        }
        let old = *self.heap_block(address)?;
        if size == 0 {
            return self.free(address).map(|()| 0);
        }
        if size <= MAX_MEMORY.into()
            && class_of(size as u32) == old.class
            && let Some(start) = old.next_start()
        {
            let extent = Extent { size: size as u32, element: 0, is_writable: true };
            let moved = Entry { start, largest: old.largest_after(), ..old };
            *self.row(address::entry_of(address)) = moved.holding(extent);
            let grown = size.saturating_sub(old.readable.into());
            self.bytes_mut(start + u64::from(old.readable), grown)?.fill(0);
            return Ok(start);
        }
        let new = self.allocate(size, BLOCK_ALIGNMENT);
        if new != 0 {
            self.copy(new, address, size.min(old.readable.into()))?;
            self.free(address)?;
        }
        Ok(new)
    }

    /// A local, or a copy of what Rust lends, which is all zeros and lives until it is released.
    #[inline]
    pub fn push(&mut self, origin: Origin, extent: Extent) -> Result<u64, TrapKind> {
        let is_possible = matches!(origin, Origin::Local | Origin::Lent)
            && extent.size <= MAX_MEMORY
            && self.store.reserve().is_some();
        let number = is_possible.then(|| self.begin(origin, extent)).flatten();
        let number = number.ok_or(TrapKind::OutOfMemory)?;
        self.store.push(number);
        Ok(self.row(number).start)
    }

    /// As [`Self::push`], for bytes that Rust lends without a copy.
    ///
    /// # Safety
    ///
    /// Until they are released, the bytes may be used as if they were this memory's own, as far as
    /// `extent` allows, and the memory is not cloned.
    #[inline]
    pub unsafe fn push_borrowed(
        &mut self,
        bytes: *mut u8,
        extent: Extent,
    ) -> Result<u64, TrapKind> {
        let is_possible = extent.size <= MAX_MEMORY && self.store.reserve().is_some();
        let number = is_possible.then(|| self.blockless(Origin::Lent)).flatten();
        let number = number.ok_or(TrapKind::OutOfMemory)?;
        self.store.push(number);
        let entry = self.row(number);
        *entry = Entry { bytes, ..entry.holding(extent) };
        Ok(entry.start)
    }

    /// Room for a copy of what Rust lends for several calls, which is not held against the limit.
    pub fn begin_loan(&mut self, extent: Extent) -> Result<u64, TrapKind> {
        let limit = core::mem::replace(&mut self.limit, u64::MAX);
        let number = (extent.size <= MAX_MEMORY).then(|| self.begin(Origin::Lent, extent));
        self.limit = limit;
        let entry = *self.row(number.flatten().ok_or(TrapKind::OutOfMemory)?);
        self.used -= u64::from(capacity(entry.class));
        Ok(entry.start)
    }

    /// Ends what [`Self::begin_loan`] gave.
    pub fn end_loan(&mut self, address: u64) -> Result<(), TrapKind> {
        let (entry, number) = (*self.entry(address), address::entry_of(address));
        let is_lent = entry.origin == Origin::Lent && entry.is_live && entry.start == address;
        if !is_lent || self.store.stack().contains(&number) {
            return Err(TrapKind::NoLongerLent);
        }
        self.used += u64::from(capacity(entry.class));
        self.drop_block(number);
        self.end(number);
        Ok(())
    }

    /// A local whose size is known only now.
    pub fn alloca(&mut self, size: u64, element: u32) -> Result<u64, TrapKind> {
        let size = size.try_into().map_err(|_| TrapKind::OutOfMemory)?;
        self.push(Origin::Local, Extent { size, element, is_writable: true })
    }

    /// Lets nothing more be written to the object at `address`.
    pub fn seal(&mut self, address: u64) {
        if let Some(entry) = self.store.table_mut().get_mut(address::entry_of(address) as usize) {
            entry.writable = 0;
        }
    }

    /// How many objects are pushed.
    #[inline(always)]
    pub fn mark(&self) -> usize {
        self.store.stack().len()
    }

    /// Ends what was pushed since `mark`. Its bytes stay allocated.
    #[inline]
    pub fn release(&mut self, mark: usize) {
        while self.store.stack().len() > mark
            && let Some(number) = self.store.pop()
        {
            self.end(number);
        }
    }

    /// Ends all that is pushed, between calls from Rust, and gives back what a deep call left.
    #[inline]
    pub fn unwind(&mut self) {
        self.release(0);
        if self.spare > (16 * MAX_SPARE).min(self.limit / 8) {
            self.drop_spare_blocks(&[Origin::Heap, Origin::Local, Origin::Lent]);
        }
    }

    #[inline(always)]
    fn row(&mut self, number: u32) -> &mut Entry {
        &mut self.store.table_mut()[number as usize]
    }

    #[inline(always)]
    fn heap_block(&self, address: u64) -> Result<&Entry, TrapKind> {
        let entry = self.table().get(address::entry_of(address) as usize);
        match entry.filter(|entry| entry.origin == Origin::Heap) {
            Some(entry) if entry.is_live && entry.start == address => Ok(entry),
            Some(entry) if entry.once_held(address) => Err(TrapKind::DoubleFree),
            _ => Err(TrapKind::InvalidFree),
        }
    }

    /// Gives the number of an entry with a new object.
    #[inline(always)]
    fn begin(&mut self, origin: Origin, extent: Extent) -> Option<u32> {
        let class = class_of(extent.size);
        let number = match self.take_free(origin, class) {
            Some(number) => {
                self.spare -= u64::from(capacity(class));
                let bytes = self.store.locate(self.table()[number as usize].bytes);
                // SAFETY: the entry owns a block of this class, which has room for the object.
                unsafe {
                    // A constant length needs no call.
                    match class {
                        1 => bytes.write_bytes(0, capacity(1) as usize),
                        2 => bytes.write_bytes(0, capacity(2) as usize),
                        3 => bytes.write_bytes(0, capacity(3) as usize),
                        _ => bytes.write_bytes(0, extent.size as usize),
                    }
                }
                number
            }
            None => self.with_new_block(origin, class)?,
        };
        let entry = self.row(number);
        *entry = entry.holding(extent);
        Some(number)
    }

    #[inline(always)]
    fn take_free(&mut self, origin: Origin, class: u8) -> Option<u32> {
        let first = &mut self.free[origin as usize][usize::from(class)];
        let table = self.store.table();
        (*first != 0).then(|| core::mem::replace(first, table[*first as usize].element))
    }

    fn with_new_block(&mut self, origin: Origin, class: u8) -> Option<u32> {
        self.try_new_block(origin, class).or_else(|| {
            // A back end may still point into an ended local, but never into a freed block.
            self.drop_spare_blocks(&[Origin::Heap]);
            self.try_new_block(origin, class)
        })
    }

    #[inline(always)]
    fn try_new_block(&mut self, origin: Origin, class: u8) -> Option<u32> {
        let size = capacity(class);
        if self.used + u64::from(size) > self.limit {
            return None;
        }
        let number = self.blockless(origin)?;
        let Some(bytes) = self.store.zeroed(size) else {
            self.add_free(number);
            return None;
        };
        self.used += u64::from(size);
        let entry = self.row(number);
        (entry.bytes, entry.class) = (bytes, class);
        Some(number)
    }

    /// An entry with no object and no block.
    #[inline]
    fn blockless(&mut self, origin: Origin) -> Option<u32> {
        self.take_free(origin, 0).or_else(|| self.new_entry(origin))
    }

    fn new_entry(&mut self, origin: Origin) -> Option<u32> {
        let number = Some(self.entries).filter(|&number| number < MAX_ENTRIES)?;
        if number as usize == self.table().len() {
            self.store.grow_table(self.growth.length_for(number as usize + 1))?;
        }
        let start = address::first_in(number, origin.alignment());
        *self.row(number) = Entry { start, origin, ..Entry::UNUSED };
        self.entries += 1;
        self.used += size_of::<Entry>() as u64;
        Some(number)
    }

    /// Ends the object of an entry, which moves on in its window.
    #[inline(always)]
    fn end(&mut self, number: u32) {
        let entry = &mut self.store.table_mut()[number as usize];
        let (next, largest) = (entry.next_start(), entry.largest_after());
        *entry = Entry { readable: 0, writable: 0, is_live: false, largest, ..*entry };
        self.spare += u64::from(capacity(entry.class));
        match next {
            Some(start) => {
                entry.start = start;
                self.add_free(number);
            }
            None => self.retire(number),
        }
    }

    /// Hands the block of an entry whose window is used up to a new entry.
    #[cold]
    fn retire(&mut self, number: u32) {
        let Entry { origin, bytes, class, .. } = *self.row(number);
        if let Some(heir) = self.new_entry(origin) {
            self.row(number).class = 0;
            *self.row(heir) = Entry { bytes, class, ..*self.row(heir) };
            self.add_free(heir);
        }
    }

    #[inline(always)]
    fn add_free(&mut self, number: u32) {
        let entry = &mut self.store.table_mut()[number as usize];
        let first = &mut self.free[entry.origin as usize][usize::from(entry.class)];
        entry.element = core::mem::replace(first, number);
    }

    /// Gives back the block of an entry, whose object has ended or is ending.
    #[inline]
    fn drop_block(&mut self, number: u32) {
        let entry = self.row(number);
        let (block, size) = (entry.bytes, capacity(core::mem::take(&mut entry.class)));
        // SAFETY: the entry owned a block of that class, and now has none.
        unsafe { self.store.give_back(block, size) };
        self.used -= u64::from(size);
    }

    #[cold]
    fn drop_spare_blocks(&mut self, origins: &[Origin]) {
        for &origin in origins {
            for class in 1..CLASSES as u8 {
                while let Some(number) = self.take_free(origin, class) {
                    self.drop_block(number);
                    self.add_free(number);
                    self.spare -= u64::from(capacity(class));
                }
            }
        }
    }
}

impl Entry {
    /// Where the next object starts, unless the window has no room for one of any size.
    #[inline(always)]
    fn next_start(&self) -> Option<u64> {
        let size = u64::from(self.readable);
        let start = self.start + if size < GRAIN { GRAIN } else { (size / GRAIN + 1) * GRAIN };
        let end = start.checked_add(2 * MARGIN)?;
        (address::entry_of(end) == address::entry_of(self.start)).then_some(start)
    }

    #[inline(always)]
    fn largest_after(&self) -> u8 {
        self.largest.max((u32::BITS - self.readable.leading_zeros()) as u8)
    }
}
