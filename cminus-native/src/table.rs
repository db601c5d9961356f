//! From a thin pointer to a resolved one.

use crate::{Plain, Pointer, Space, TrapKind, plain};
use cminus_core::memory::{Attempt, Bounds, Extent, Origin, address};

/// The objects that an address can lead to: a [`Heap`](crate::Heap), or just [`Constants`].
pub trait Table<'r> {
    /// The pointer with this address. If it is in no object, every access through it traps.
    fn find(&self, address: u64) -> Pointer<'_, 'r>;
}

/// What [`Pointer`] can do too, for a thin pointer.
pub trait Thin {
    /// `p + index`, where one step is `stride` bytes.
    fn plus(self, index: i64, stride: u32) -> u64;
    /// The pointer that is `distance` bytes on.
    fn skip(self, distance: i64) -> u64;
    /// Its resolved spelling.
    fn find<'a, 'r>(self, table: &'a impl Table<'r>) -> Pointer<'a, 'r>;
}

impl Thin for u64 {
    #[inline(always)]
    fn plus(self, index: i64, stride: u32) -> u64 {
        address::indexed(self, index, stride)
    }

    #[inline(always)]
    fn skip(self, distance: i64) -> u64 {
        self.wrapping_add(distance as u64)
    }

    #[inline(always)]
    fn find<'a, 'r>(self, table: &'a impl Table<'r>) -> Pointer<'a, 'r> {
        table.find(self)
    }
}

impl<'a, 'r> Pointer<'a, 'r> {
    /// `p + index`, which may be in another object, as `p + (q - p)` is. The test is of the index,
    /// so that LLVM drops it wherever it can tell that the index is small.
    #[inline(always)]
    #[must_use]
    pub fn leap(self, index: i64, stride: u32, table: &'a impl Table<'r>) -> Self {
        let distance = address::indexed(0, index, stride);
        if distance.wrapping_add(address::MARGIN / 2) < address::MARGIN {
            self.skip(distance as i64)
        } else {
            core::hint::cold_path();
            table.find(self.address().wrapping_add(distance))
        }
    }

    /// Looks its object up, if it is only an address so far.
    #[inline]
    #[must_use]
    pub fn refresh(self, table: &'a impl Table<'r>) -> Self {
        if self.has_strayed() {
            core::hint::cold_path();
            table.find(self.address())
        } else {
            self
        }
    }
}

/// A literal, or a global that never changes.
#[derive(Clone, Copy)]
pub struct Constant {
    bytes: &'static [u8],
    start: u64,
    element: u32,
}

impl Constant {
    /// One with the address `start`, and elements of `element` bytes.
    pub const fn new(start: u64, element: u32, bytes: &'static [u8]) -> Self {
        Self { bytes, start, element }
    }

    /// Its bytes.
    pub const fn bytes(self) -> &'static [u8] {
        self.bytes
    }

    /// A pointer to its first byte.
    #[inline(always)]
    pub const fn pointer<'r>(self) -> Pointer<'static, 'r> {
        Pointer::to_constant(self.bytes, self.start, self.element)
    }
}

/// The table of a program that stores the addresses of nothing but these, in their order.
#[derive(Clone, Copy)]
pub struct Constants(pub &'static [Constant]);

impl Constants {
    #[inline]
    fn holder(&self, address: u64) -> Option<&Constant> {
        self.0.get(address::entry_of(address).wrapping_sub(address::FIRST_GLOBAL) as usize)
    }

    /// What a pointer result leads to, if its type can be seen in bytes.
    pub fn rest<T: Plain>(&self, address: u64) -> Option<&'static [T]> {
        let constant = self.holder(address)?;
        plain::rest(constant.bytes, address.checked_sub(constant.start)?.try_into().ok()?)
    }
}

impl<'r> Table<'r> for Constants {
    #[inline]
    fn find(&self, address: u64) -> Pointer<'_, 'r> {
        self.holder(address).map_or(Pointer::NULL, |holder| holder.pointer()).with_address(address)
    }
}

impl Space for Constants {
    fn bytes(&self, address: u64, size: u64) -> Result<&[u8], TrapKind> {
        let bytes = self.rest::<u8>(address).or((size == 0).then_some(&[]));
        bytes.and_then(|bytes| bytes.get(..size.try_into().ok()?)).ok_or_else(|| {
            let none = Constant::new(0, 0, &[]);
            let Constant { bytes, start, element } = *self.holder(address).unwrap_or(&none);
            let bounds = Bounds { start, length: bytes.len() as u64, element };
            bounds.fault(Attempt { address, size, writes: false, is_bulk: true })
        })
    }

    fn rest(&self, address: u64) -> Result<u64, TrapKind> {
        match self.rest::<u8>(address) {
            Some(bytes) => Ok(bytes.len() as u64),
            None => self.bytes(address, u64::from(address != 0)).map(|_| 0),
        }
    }

    fn bytes_mut(&mut self, address: u64, size: u64) -> Result<&mut [u8], TrapKind> {
        self.bytes(address, size).and(Err(TrapKind::ReadOnly))
    }

    fn begin(&mut self, _: Origin, _: Extent) -> Result<u64, TrapKind> {
        Err(TrapKind::NoHeap)
    }

    fn end(&mut self, _: Origin, _: u64) -> Result<(), TrapKind> {
        Err(TrapKind::NoHeap)
    }
}
