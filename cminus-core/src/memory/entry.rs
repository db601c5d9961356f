//! One row of the table of objects.

use super::address::{self, BLOCK_ALIGNMENT, VARIABLE_ALIGNMENT};
use core::ptr;

/// Where an object's addresses and bytes are. Engines read the first four fields directly.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Entry {
    /// The object's first address.
    pub start: u64,
    /// How many bytes may be read. Without an object, none.
    pub readable: u32,
    /// How many bytes may be written: all or none.
    pub writable: u32,
    /// The first of those bytes.
    pub bytes: *mut u8,
    /// The size of the object's elements, in which a trap counts; 0 if it counts in bytes.
    /// Without an object, the number of the next free entry.
    pub element: u32,
    /// What its objects are. This never changes, so a stale pointer can say what it was to.
    pub origin: Origin,
    /// Whether it has an object.
    pub is_live: bool,
    /// The size class of the block at `bytes`; 0 if it owns none.
    pub(super) class: u8,
    /// No object of this entry has had more than 2 to this power bytes.
    pub(super) largest: u8,
}

/// What an object is, which says how it ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A heap block, which `free` ends.
    Heap,
    /// A local, which ends with its call.
    Local,
    /// What Rust lends, until a call from Rust returns.
    Lent,
    /// A global or a literal, which never ends.
    Global,
}

/// The objects of one entry start a multiple of this apart, so that an address between them is
/// known to be an overrun, and not stale. It is no power of two, since overruns often are.
pub(super) const GRAIN: u64 = 17 * VARIABLE_ALIGNMENT;

impl Origin {
    /// What the addresses of such objects are multiples of.
    pub const fn alignment(self) -> u64 {
        if matches!(self, Self::Heap) { BLOCK_ALIGNMENT } else { VARIABLE_ALIGNMENT }
    }
}

impl Entry {
    /// An entry that has never had an object.
    pub const UNUSED: Self = Self {
        start: 0,
        readable: 0,
        writable: 0,
        bytes: ptr::dangling_mut(),
        element: 0,
        origin: Origin::Global,
        is_live: false,
        class: 0,
        largest: 0,
    };

    /// The entry of a global or a literal.
    pub const fn global(number: u32, bytes: *mut u8, extent: Extent) -> Self {
        let start = address::of_global(number);
        Self { start, bytes, ..Self::UNUSED }.holding(extent)
    }

    /// The same entry, with an object.
    #[inline(always)]
    pub(super) const fn holding(self, extent: Extent) -> Self {
        let writable = if extent.is_writable { extent.size } else { 0 };
        Self { readable: extent.size, writable, element: extent.element, is_live: true, ..self }
    }

    /// Where the `size` bytes at `address` start in the object, if they lie in its first `length`.
    #[inline(always)]
    pub const fn offset(&self, address: u64, size: u64, length: u32) -> Option<usize> {
        let (offset, length) = (address.wrapping_sub(self.start), length as u64);
        if offset <= length && size <= length - offset { Some(offset as usize) } else { None }
    }
}

/// The size of an object, and what may be done with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Extent {
    /// Its bytes.
    pub size: u32,
    /// The bytes of each element, or 0 if it has none.
    pub element: u32,
    /// Whether it may be written.
    pub is_writable: bool,
}
