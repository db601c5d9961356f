//! The table, and reading and writing through it.

use super::address::{self, FIRST_GLOBAL, MAX_ENTRIES};
use super::block::{self, CLASSES};
use super::{Attempt, Entry, Extent};
use crate::{MAX_MEMORY, Scalar, TrapKind};
use alloc::vec::Vec;
use core::{ptr::NonNull, slice};

/// All the objects of one program.
///
/// It keeps one invariant, on which every access rests: the first `readable` bytes at an entry's
/// `bytes` are initialised, and belong to this memory.
#[derive(Debug)]
pub struct Memory {
    /// Its length is a power of two.
    pub(super) table: Vec<Entry>,
    /// How many entries have been handed out.
    pub(super) entries: u32,
    /// For each origin that ends, and each class of block, the first free entry or 0.
    pub(super) free: [[u32; CLASSES]; 3],
    /// The entries of the locals, and of what Rust lends, oldest first.
    pub(super) stack: Vec<u32>,
    /// The bytes of the globals, of all blocks, and of the entries that came after the globals'.
    pub(super) used: u64,
    /// The part of those that free entries keep for their next objects.
    pub(super) spare: u64,
    /// The most bytes that the objects and the table may take.
    pub limit: u64,
    globals: NonNull<u8>,
    globals_size: u32,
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
    /// Memory with these globals, which are all zeros. Global `n` has the address `of_global(n)`.
    pub fn new(globals: &[Global]) -> Result<Self, TrapKind> {
        let end = |global: &Global| u64::from(global.offset) + u64::from(global.extent.size);
        let size = globals.iter().map(end).max().unwrap_or(0).next_multiple_of(8);
        let entries = globals.len() + FIRST_GLOBAL as usize;
        if size > MAX_MEMORY.into() || entries > MAX_ENTRIES as usize {
            return Err(TrapKind::OutOfMemory);
        }
        let bytes = block::zeroed(size as u32).ok_or(TrapKind::OutOfMemory)?;
        let mut table = alloc::vec![Entry::UNUSED; entries.next_power_of_two()];
        for (global, number) in globals.iter().zip(0..) {
            let first = bytes.as_ptr().wrapping_add(global.offset as usize);
            table[(FIRST_GLOBAL + number) as usize] = Entry::global(number, first, global.extent);
        }
        Ok(Self {
            table,
            entries: entries as u32,
            free: [[0; CLASSES]; 3],
            stack: Vec::new(),
            used: size,
            spare: 0,
            limit: MAX_MEMORY.into(),
            globals: bytes,
            globals_size: size as u32,
        })
    }

    /// The entries, whose number is a power of two. A new object may move them.
    #[inline(always)]
    pub fn table(&self) -> &[Entry] {
        &self.table
    }

    /// The entry to check `address` against. If its own is missing, another will refuse it.
    #[inline(always)]
    pub fn entry(&self, address: u64) -> &Entry {
        let number = address::entry_of(address) as usize & (self.table.len() - 1);
        // SAFETY: the table is never empty, so the mask leaves a number below its length.
        unsafe { self.table.get_unchecked(number) }
    }

    /// The bytes of all the globals, even those that a program may not write.
    #[inline(always)]
    pub fn globals(&self) -> &[u8] {
        // SAFETY: the block has that many bytes, and `&self` keeps writers away.
        unsafe { slice::from_raw_parts(self.globals.as_ptr(), self.globals_size as usize) }
    }

    /// The same, to write to.
    #[inline(always)]
    pub fn globals_mut(&mut self) -> &mut [u8] {
        // SAFETY: the block has that many bytes, and `&mut self` keeps all others away.
        unsafe { slice::from_raw_parts_mut(self.globals.as_ptr(), self.globals_size as usize) }
    }

    /// The first byte of the globals, which never move, for an engine that checks its own offsets.
    #[inline(always)]
    pub fn globals_pointer(&mut self) -> *mut u8 {
        self.globals.as_ptr()
    }

    /// The first of the bytes that `attempt` asks for, if they lie wholly inside one live object.
    #[inline(always)]
    pub fn locate(&self, attempt: Attempt) -> Result<*mut u8, TrapKind> {
        let entry = self.entry(attempt.address);
        let length = if attempt.writes { entry.writable } else { entry.readable };
        match entry.offset(attempt.address, attempt.size, length) {
            Some(offset) => Ok(entry.bytes.wrapping_add(offset)),
            None if attempt.size == 0 => Ok(core::ptr::dangling_mut()),
            None => Err(attempt.fault_in(&self.table)),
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

impl Clone for Memory {
    fn clone(&self) -> Self {
        let copy = |bytes: *const u8, size: u32, capacity: u32| {
            let block = block::zeroed(capacity).expect("there is memory for a copy");
            // SAFETY: both have that many bytes.
            unsafe { block.as_ptr().copy_from_nonoverlapping(bytes, size as usize) };
            block
        };
        let globals = copy(self.globals.as_ptr(), self.globals_size, self.globals_size);
        let mut table = self.table.clone();
        for entry in &mut table {
            if entry.class > 0 {
                entry.bytes =
                    copy(entry.bytes, entry.readable, block::capacity(entry.class)).as_ptr();
            } else if entry.is_live {
                let offset = entry.bytes.addr() - self.globals.addr().get();
                entry.bytes = globals.as_ptr().wrapping_add(offset);
            }
        }
        Self { table, stack: self.stack.clone(), globals, ..*self }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        for entry in self.table.iter().filter(|entry| entry.class > 0) {
            // SAFETY: an entry with a class owns a block of that class.
            unsafe { block::give_back(entry.bytes, block::capacity(entry.class)) };
        }
        // SAFETY: `new` allocated it with this size.
        unsafe { block::give_back(self.globals.as_ptr(), self.globals_size) };
    }
}
