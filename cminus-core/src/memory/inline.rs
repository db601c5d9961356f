//! Without `alloc`, a memory's table and blocks are parts of one array, which stands beside it.
//!
//! The two move together, so the memory knows a block by its offset in the array, and is told where
//! the array is each time that it is borrowed.

use super::table::Growth;
use super::{Entry, Global, Memory};
use core::sync::atomic::{AtomicPtr, Ordering::Relaxed};
use core::{ptr, slice};

/// The size and the offset of each part are multiples of this.
const UNIT: u32 = 8;
/// The table grows by a quarter, and by so many entries more.
const SPARE_ENTRIES: usize = 8;
const NO_GAP: u32 = u32::MAX;

/// The first bytes of a part that is free. They form a list, in the order of their offsets.
#[derive(Clone, Copy)]
struct Gap {
    size: u32,
    next: u32,
}

/// A part that holds `length` items.
#[derive(Clone, Copy, Debug, Default)]
struct List {
    offset: u32,
    length: u32,
    /// In bytes.
    capacity: u32,
}

/// Where the table, the stack of entries and the blocks are kept.
///
/// Its gaps, its lists and the blocks that it gave out lie in the array, and do not overlap.
#[derive(Debug)]
pub(super) struct Store {
    /// It is atomic so that a shared borrow can set it.
    array: AtomicPtr<u8>,
    first_gap: u32,
    table: List,
    stack: List,
}

impl Store {
    #[inline(always)]
    fn at<T>(&self, offset: u32) -> *mut T {
        self.array.load(Relaxed).wrapping_add(offset as usize).cast()
    }

    #[inline(always)]
    pub fn table(&self) -> &[Entry] {
        // SAFETY: the list holds so many entries, and `UNIT` aligns them.
        unsafe { slice::from_raw_parts(self.at(self.table.offset), self.table.length as usize) }
    }

    #[inline(always)]
    pub fn table_mut(&mut self) -> &mut [Entry] {
        // SAFETY: as in `table`.
        unsafe { slice::from_raw_parts_mut(self.at(self.table.offset), self.table.length as usize) }
    }

    /// Adds unused entries, until there are `length`.
    pub fn grow_table(&mut self, length: usize) -> Option<()> {
        let bytes = |length: usize| u32::try_from(length.checked_mul(size_of::<Entry>())?).ok();
        if bytes(length)? > self.table.capacity {
            self.table = self.moved(self.table, bytes(length + length / 4 + SPARE_ENTRIES)?)?;
        }
        for number in self.table.length as usize..length {
            // SAFETY: the list has room for `length` entries.
            unsafe { self.at::<Entry>(self.table.offset).add(number).write(Entry::UNUSED) };
        }
        self.table.length = length as u32;
        Some(())
    }

    #[inline(always)]
    pub fn stack(&self) -> &[u32] {
        // SAFETY: the list holds so many numbers.
        unsafe { slice::from_raw_parts(self.at(self.stack.offset), self.stack.length as usize) }
    }

    /// Makes room for one [`Self::push`].
    #[inline]
    pub fn reserve(&mut self) -> Option<()> {
        if 4 * self.stack.length == self.stack.capacity {
            self.stack =
                self.moved(self.stack, self.stack.capacity.checked_mul(2)?.max(4 * UNIT))?;
        }
        Some(())
    }

    #[inline]
    pub fn push(&mut self, number: u32) {
        assert!(4 * self.stack.length < self.stack.capacity, "room was reserved");
        // SAFETY: the list has room for it.
        unsafe { self.at::<u32>(self.stack.offset + 4 * self.stack.length).write(number) };
        self.stack.length += 1;
    }

    #[inline]
    pub fn pop(&mut self) -> Option<u32> {
        self.stack().last().copied().inspect(|_| self.stack.length -= 1)
    }

    /// The list, in a larger part.
    fn moved(&mut self, list: List, capacity: u32) -> Option<List> {
        let offset = self.take(capacity)?;
        // SAFETY: both parts have that many bytes.
        unsafe { self.at::<u8>(offset).copy_from(self.at(list.offset), list.capacity as usize) };
        if list.capacity > 0 {
            // SAFETY: `take` gave the old part, which the caller now forgets.
            unsafe { self.add_gap(list.offset, list.capacity) };
        }
        Some(List { offset, capacity, ..list })
    }

    /// A block of `size` zeros.
    pub fn zeroed(&mut self, size: u32) -> Option<*mut u8> {
        let offset = self.take(size.max(UNIT))?;
        // SAFETY: the part has that many bytes.
        unsafe { self.at::<u8>(offset).write_bytes(0, size as usize) };
        Some(ptr::without_provenance_mut(offset as usize))
    }

    /// # Safety
    ///
    /// `block` came from `zeroed(size)`, and is not used again.
    pub unsafe fn give_back(&mut self, block: *mut u8, size: u32) {
        // SAFETY: that is the part which `zeroed` took.
        unsafe { self.add_gap(block.addr() as u32, size.max(UNIT)) };
    }

    /// Where a block is, for as long as the memory is borrowed.
    #[inline(always)]
    pub fn locate(&self, block: *mut u8) -> *mut u8 {
        self.at(block.addr() as u32)
    }

    /// The offset of `size` bytes, from the start of the first gap that has them.
    fn take(&mut self, size: u32) -> Option<u32> {
        debug_assert!(size.is_multiple_of(UNIT));
        let (mut before, mut offset) = (NO_GAP, self.first_gap);
        while let Some(gap) = self.gap(offset) {
            if let Some(rest) = gap.size.checked_sub(size) {
                if rest > 0 {
                    self.set_gap(offset + size, Gap { size: rest, ..gap });
                }
                self.link(before, if rest > 0 { offset + size } else { gap.next });
                return Some(offset);
            }
            (before, offset) = (offset, gap.next);
        }
        None
    }

    /// Frees a part, and joins it to the gaps that it touches.
    ///
    /// # Safety
    ///
    /// It lies in the array, and nothing else has any of it.
    unsafe fn add_gap(&mut self, offset: u32, size: u32) {
        let (mut before, mut next) = (NO_GAP, self.first_gap);
        while let Some(gap) = self.gap(next).filter(|_| next < offset) {
            (before, next) = (next, gap.next);
        }
        let gap = match self.gap(next).filter(|_| offset + size == next) {
            Some(after) => Gap { size: size + after.size, ..after },
            None => Gap { size, next },
        };
        match self.gap(before).filter(|earlier| before + earlier.size == offset) {
            Some(earlier) => self.set_gap(before, Gap { size: earlier.size + gap.size, ..gap }),
            None => {
                self.set_gap(offset, gap);
                self.link(before, offset);
            }
        }
    }

    /// Makes `next` follow the gap `before`, or come first if there is none.
    fn link(&mut self, before: u32, next: u32) {
        match self.gap(before) {
            Some(gap) => self.set_gap(before, Gap { next, ..gap }),
            None => self.first_gap = next,
        }
    }

    fn gap(&self, offset: u32) -> Option<Gap> {
        // SAFETY: this file asks only for the offsets in the list of gaps.
        (offset != NO_GAP).then(|| unsafe { self.at::<Gap>(offset).read() })
    }

    fn set_gap(&mut self, offset: u32, gap: Gap) {
        // SAFETY: this file writes only to free parts, each of which has a `UNIT` of bytes.
        unsafe { self.at::<Gap>(offset).write(gap) };
    }
}

/// The table has padding, so its bytes may be uninitialised.
#[derive(Clone, Copy)]
#[repr(align(8))]
struct Array<const SIZE: usize>(core::mem::MaybeUninit<[u8; SIZE]>);

/// A [`Memory`] with the `INLINE` bytes that it lives in, which may be moved.
pub struct Housed<const INLINE: usize> {
    memory: Option<Memory>,
    array: Array<INLINE>,
}

impl<const INLINE: usize> Housed<INLINE> {
    /// No memory yet.
    pub const EMPTY: Self = Self { memory: None, array: Array(core::mem::MaybeUninit::uninit()) };

    /// Makes the memory, with these globals, if there is room.
    pub fn start(&mut self, globals: impl Iterator<Item = Global> + Clone) {
        let mut store = Store {
            array: AtomicPtr::new(self.array.0.as_mut_ptr().cast()),
            first_gap: NO_GAP,
            table: List::default(),
            stack: List::default(),
        };
        let size = INLINE.min(i32::MAX as usize) as u32 / UNIT * UNIT;
        if size > 0 {
            // SAFETY: it is the whole array, and any earlier memory in it is replaced below.
            unsafe { store.add_gap(0, size) };
        }
        self.memory = Memory::in_store(store, Growth::Exact, globals).ok();
    }

    /// The memory.
    #[inline]
    pub fn get(&self) -> Option<&Memory> {
        let array = self.array.0.as_ptr().cast_mut().cast();
        self.memory.as_ref().inspect(|memory| memory.store.array.store(array, Relaxed))
    }

    /// The same, to change it.
    ///
    /// # Safety
    ///
    /// It is not swapped for another.
    #[inline]
    pub unsafe fn get_mut(&mut self) -> Option<&mut Memory> {
        let memory = self.memory.as_mut()?;
        *memory.store.array.get_mut() = self.array.0.as_mut_ptr().cast();
        Some(memory)
    }
}

impl<const INLINE: usize> Clone for Housed<INLINE> {
    fn clone(&self) -> Self {
        let copy = |memory: &Memory| Memory {
            store: Store { array: AtomicPtr::default(), ..memory.store },
            ..*memory
        };
        Self { memory: self.memory.as_ref().map(copy), array: self.array }
    }
}
