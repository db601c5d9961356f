//! With `alloc`, a memory's table and blocks come from the system's allocator.

use super::class::{self, SMALL};
use super::table::Growth;
use super::{Entry, Global, Memory};
use crate::TrapKind;
use alloc::alloc::{Layout, alloc, alloc_zeroed, dealloc};
use alloc::{boxed::Box, vec::Vec};

/// Enough for Rust to borrow any number in a block.
const ALIGNMENT: usize = 8;

/// Where the table, the stack of entries and the blocks are kept.
#[derive(Clone, Debug, Default)]
pub(super) struct Store {
    table: Vec<Entry>,
    stack: Vec<u32>,
}

fn layout(size: u32) -> Option<Layout> {
    Layout::from_size_align(size.max(1) as usize, ALIGNMENT).ok()
}

impl Store {
    #[inline(always)]
    pub fn table(&self) -> &[Entry] {
        &self.table
    }

    #[inline(always)]
    pub fn table_mut(&mut self) -> &mut [Entry] {
        &mut self.table
    }

    /// Adds unused entries, until there are `length`.
    pub fn grow_table(&mut self, length: usize) -> Option<()> {
        self.table.try_reserve(length - self.table.len()).ok()?;
        self.table.resize(length, Entry::UNUSED);
        Some(())
    }

    #[inline(always)]
    pub fn stack(&self) -> &[u32] {
        &self.stack
    }

    /// Makes room for one [`Self::push`].
    #[inline(always)]
    pub fn reserve(&mut self) -> Option<()> {
        self.stack.try_reserve(1).ok()
    }

    #[inline(always)]
    pub fn push(&mut self, number: u32) {
        self.stack.push(number);
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<u32> {
        self.stack.pop()
    }

    /// A block of `size` zeros. The pages of a large one cost nothing until they are touched.
    #[inline]
    pub fn zeroed(&mut self, size: u32) -> Option<*mut u8> {
        let layout = layout(size)?;
        if size > SMALL {
            // SAFETY: the layout is not empty.
            return Some(unsafe { alloc_zeroed(layout) }).filter(|block| !block.is_null());
        }
        // Allocators have a faster path for this. `black_box` keeps the two steps from being joined.
        // SAFETY: the layout is not empty.
        let block = core::ptr::NonNull::new(core::hint::black_box(unsafe { alloc(layout) }))?;
        // SAFETY: the block has that many bytes.
        unsafe { block.write_bytes(0, layout.size()) };
        Some(block.as_ptr())
    }

    /// # Safety
    ///
    /// `block` came from `zeroed(size)`, and is not used again.
    #[inline]
    pub unsafe fn give_back(&mut self, block: *mut u8, size: u32) {
        if let Some(layout) = layout(size) {
            // SAFETY: it was allocated with this layout.
            unsafe { dealloc(block, layout) };
        }
    }

    /// Where a block is. These never move.
    #[inline(always)]
    pub fn locate(&self, block: *mut u8) -> *mut u8 {
        block
    }
}

impl Memory {
    /// Memory with these globals, which are all zeros. Global `n` has the address `of_global(n)`.
    pub fn new(globals: &[Global]) -> Result<Self, TrapKind> {
        Self::in_store(Store::default(), Growth::Doubling, globals.iter().copied())
    }
}

impl Clone for Memory {
    fn clone(&self) -> Self {
        let mut store = self.store.clone();
        let copy = |bytes: *const u8, size: u32, capacity: u32| {
            let block = Store::default().zeroed(capacity).expect("there is memory for a copy");
            // SAFETY: both have that many bytes.
            unsafe { block.copy_from_nonoverlapping(bytes, size as usize) };
            block
        };
        let globals = copy(self.globals, self.globals_size, self.globals_size);
        for entry in &mut store.table {
            if entry.class > 0 {
                entry.bytes = copy(entry.bytes, entry.readable, class::capacity(entry.class));
            } else if entry.is_live {
                entry.bytes = globals.wrapping_add(entry.bytes.addr() - self.globals.addr());
            }
        }
        Self { store, globals, ..*self }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        for entry in core::mem::take(&mut self.store.table).iter().filter(|entry| entry.class > 0) {
            // SAFETY: an entry with a class owns a block of that class.
            unsafe { self.store.give_back(entry.bytes, class::capacity(entry.class)) };
        }
        // SAFETY: `in_store` allocated it with this size.
        unsafe { self.store.give_back(self.globals, self.globals_size) };
    }
}

/// A [`Memory`] with all that it needs, which may be moved. Only without `alloc` is `INLINE` used.
#[derive(Clone)]
pub struct Housed<const INLINE: usize>(Option<Box<Memory>>);

impl<const INLINE: usize> Housed<INLINE> {
    /// No memory yet.
    pub const EMPTY: Self = Self(None);

    /// Makes the memory, with these globals, if there is room.
    pub fn start(&mut self, globals: impl Iterator<Item = Global> + Clone) {
        self.0 = Memory::in_store(Store::default(), Growth::Exact, globals).ok().map(Box::new);
    }

    /// The memory.
    #[inline]
    pub fn get(&self) -> Option<&Memory> {
        self.0.as_deref()
    }

    /// The same, to change it.
    ///
    /// # Safety
    ///
    /// It is not swapped for another.
    #[inline]
    pub unsafe fn get_mut(&mut self) -> Option<&mut Memory> {
        self.0.as_deref_mut()
    }
}
