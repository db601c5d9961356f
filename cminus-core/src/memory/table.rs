//! The table, and reading and writing through it.

use super::address::{self, FIRST_GLOBAL, MAX_ENTRIES};
use super::class::CLASSES;
use super::store::Store;
use super::{Attempt, Entry, Extent, Origin};
use crate::{MAX_MEMORY, Scalar, TrapKind};
use core::slice;

/// All the objects of one program.
///
/// It keeps one invariant, on which every access rests: the first `readable` bytes at an entry's
/// first byte are initialised, and belong to this memory.
#[derive(Debug)]
pub struct Memory {
    /// The table, and the stack: the entries of the locals and of what Rust lends for a call,
    /// oldest first.
    pub(super) store: Store,
    pub(super) growth: Growth,
    /// How many entries have been handed out.
    pub(super) entries: u32,
    /// For each origin that ends, and each class of block, the first free entry or 0.
    pub(super) free: [[u32; CLASSES]; 3],
    /// The bytes of the globals, of all blocks, and of the entries that came after the globals'.
    pub(super) used: u64,
    /// The part of those that free entries keep for their next objects.
    pub(super) spare: u64,
    /// The most bytes that the objects and the table may take.
    pub limit: u64,
    pub(super) globals: *mut u8,
    pub(super) globals_size: u32,
}

/// How long a table is.
#[derive(Clone, Copy, Debug)]
pub(super) enum Growth {
    /// A power of two, so that an engine can find an entry with a mask.
    #[cfg(feature = "alloc")]
    Doubling,
    /// No longer than it must be.
    Exact,
}

impl Growth {
    pub fn length_for(self, entries: usize) -> usize {
        match self {
            #[cfg(feature = "alloc")]
            Self::Doubling => entries.next_power_of_two(),
            Self::Exact => entries,
        }
    }
}

// SAFETY: it owns the bytes that its pointers lead to.
unsafe impl Send for Memory {}
// SAFETY: nothing is changed through `&self`.
unsafe impl Sync for Memory {}

/// Where a global lies among the others.
#[derive(Clone, Copy, Debug)]
pub struct Global {
    /// Its first byte's place.
    pub offset: u32,
    /// Its size, and what may be done with it.
    pub extent: Extent,
}

impl Memory {
    pub(super) fn in_store(
        mut store: Store,
        growth: Growth,
        globals: impl Iterator<Item = Global> + Clone,
    ) -> Result<Self, TrapKind> {
        let end = |global: Global| u64::from(global.offset) + u64::from(global.extent.size);
        let size = globals.clone().map(end).max().unwrap_or(0).next_multiple_of(8);
        let entries = globals.clone().count() + FIRST_GLOBAL as usize;
        if size > MAX_MEMORY.into() || entries > MAX_ENTRIES as usize {
            return Err(TrapKind::OutOfMemory);
        }
        store.grow_table(growth.length_for(entries)).ok_or(TrapKind::OutOfMemory)?;
        let bytes = store.zeroed(size as u32).ok_or(TrapKind::OutOfMemory)?;
        let places = &mut store.table_mut()[FIRST_GLOBAL as usize..entries];
        // The iterator is the caller's, so what it gives the second time is checked again.
        for ((place, global), number) in places.iter_mut().zip(globals).zip(0..) {
            assert!(end(global) <= size, "the globals are those that were measured");
            *place =
                Entry::global(number, bytes.wrapping_add(global.offset as usize), global.extent);
        }
        Ok(Self {
            store,
            growth,
            entries: entries as u32,
            free: [[0; CLASSES]; 3],
            used: size,
            spare: 0,
            limit: MAX_MEMORY.into(),
            globals: bytes,
            globals_size: size as u32,
        })
    }

    /// The entries, whose number is a power of two unless it is [`Housed`](super::Housed). A new object may move them.
    #[inline(always)]
    pub fn table(&self) -> &[Entry] {
        self.store.table()
    }

    /// The entry to check `address` against. If it has none, one that refuses it.
    #[inline(always)]
    pub fn entry(&self, address: u64) -> &Entry {
        let (table, number) = (self.table(), address::entry_of(address) as usize);
        if number < table.len() { &table[number] } else { &Entry::UNUSED }
    }

    /// Where the object of one of its entries is. With `alloc`, that is the entry's `bytes`.
    #[inline(always)]
    pub fn first_byte(&self, entry: &Entry) -> *mut u8 {
        let is_borrowed = matches!(entry.origin, Origin::Lent) && entry.class == 0;
        if is_borrowed { entry.bytes } else { self.store.locate(entry.bytes) }
    }

    /// The bytes of all the globals, even those that a program may not write.
    #[inline(always)]
    pub fn globals(&self) -> &[u8] {
        // SAFETY: the block has that many bytes, and `&self` keeps writers away.
        unsafe {
            slice::from_raw_parts(self.store.locate(self.globals), self.globals_size as usize)
        }
    }

    /// The same, to write to.
    #[inline(always)]
    pub fn globals_mut(&mut self) -> &mut [u8] {
        // SAFETY: the block has that many bytes, and `&mut self` keeps all others away.
        unsafe {
            slice::from_raw_parts_mut(self.store.locate(self.globals), self.globals_size as usize)
        }
    }

    /// The first byte of the globals, which never move, for an engine that checks its own offsets.
    #[inline(always)]
    pub fn globals_pointer(&mut self) -> *mut u8 {
        self.store.locate(self.globals)
    }

    /// The first of the bytes that `attempt` asks for, if they lie wholly inside one live object.
    #[inline(always)]
    pub fn locate(&self, attempt: Attempt) -> Result<*mut u8, TrapKind> {
        let entry = self.entry(attempt.address);
        let length = if attempt.writes { entry.writable } else { entry.readable };
        match entry.offset(attempt.address, attempt.size, length) {
            Some(offset) => Ok(self.first_byte(entry).wrapping_add(offset)),
            None if attempt.size == 0 => Ok(core::ptr::dangling_mut()),
            None => Err(attempt.fault_in(self.table())),
        }
    }

    /// The word of the number at `address`.
    #[inline(always)]
    pub fn get(&self, address: u64, scalar: Scalar) -> Result<u64, TrapKind> {
        let size = scalar.size().into();
        self.view(Attempt { address, size, writes: false, is_bulk: false })
            .map(|bytes| scalar.read(bytes))
    }

    /// Sets the number at `address`.
    #[inline(always)]
    pub fn put(&mut self, address: u64, scalar: Scalar, word: u64) -> Result<(), TrapKind> {
        self.view_mut(address, scalar.size().into(), false).map(|bytes| scalar.write(bytes, word))
    }

    /// The `size` bytes at `address`. None at all can be had anywhere.
    #[inline]
    pub fn bytes(&self, address: u64, size: u64) -> Result<&[u8], TrapKind> {
        self.view(Attempt { address, size, writes: false, is_bulk: true })
    }

    /// The same, to write to.
    #[inline]
    pub fn bytes_mut(&mut self, address: u64, size: u64) -> Result<&mut [u8], TrapKind> {
        self.view_mut(address, size, true)
    }

    /// How many bytes there are from `address` to the end of its object. Null has none.
    pub fn rest(&self, address: u64) -> Result<u64, TrapKind> {
        let entry = self.entry(address);
        match entry.offset(address, 0, entry.readable).filter(|_| entry.is_live) {
            Some(offset) => Ok(u64::from(entry.readable) - offset as u64),
            None if address == 0 => Ok(0),
            None => self.get(address, Scalar::U8),
        }
    }

    /// Copies `size` bytes, which may overlap.
    #[inline]
    pub fn copy(&mut self, to: u64, from: u64, size: u64) -> Result<(), TrapKind> {
        let to = self.locate(Attempt { address: to, size, writes: true, is_bulk: true })?;
        let from = self.locate(Attempt { address: from, size, writes: false, is_bulk: true })?;
        // SAFETY: each has that many bytes, and `&mut self` keeps all others away.
        unsafe { to.copy_from(from, size as usize) };
        Ok(())
    }

    #[inline(always)]
    fn view(&self, attempt: Attempt) -> Result<&[u8], TrapKind> {
        let first = self.locate(attempt)?;
        // SAFETY: the bytes are in one object, and `&self` keeps writers away.
        Ok(unsafe { slice::from_raw_parts(first, attempt.size as usize) })
    }

    #[inline(always)]
    fn view_mut(&mut self, address: u64, size: u64, is_bulk: bool) -> Result<&mut [u8], TrapKind> {
        let first = self.locate(Attempt { address, size, writes: true, is_bulk })?;
        // SAFETY: the bytes are in one object, and `&mut self` keeps all others away.
        Ok(unsafe { slice::from_raw_parts_mut(first, size as usize) })
    }
}
