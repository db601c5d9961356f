//! Resolved pointers, and the check at each access.
//!
//! C's pointers alias, so the bytes are reached through raw pointers. Each pointer is branded with
//! the lifetime `'r` of one [`Run`](crate::Run), and each access borrows that run. So while the run
//! is borrowed, as it is whenever Rust sees any of the bytes as a slice, nothing touches them.
//!
//! An optimised build always inlines an access. Left to itself, LLVM takes whatever follows a few
//! calls that may trap for rare, and inlines nothing there. A debug build calls `memcpy` to move a
//! pointer, so the common methods borrow it.

#![allow(unsafe_code)]

use crate::number::Number;
use crate::run::{At, Brand, Step, Stop};
use cminus_core::memory::{Attempt, Bounds, Entry, address};
use core::marker::PhantomData;
use core::ptr::NonNull;

/// An address, with what it remembers of its object.
///
/// The `length` bytes at `bytes` are initialised, and can be read for `'a`. The first `writable`,
/// which are all or none, can be written too. Only pointers of the same brand reach bytes that can be written.
#[derive(Clone, Copy)]
pub struct Pointer<'a, 'r> {
    bytes: *mut u8,
    length: u64,
    writable: u64,
    /// The address, counted from `start`. It may be anything.
    offset: u64,
    start: u64,
    /// The size of the object's elements, or 0 if a trap must ask the table about the address.
    element: u32,
    borrow: PhantomData<(&'a [u8], Brand<'r>)>,
}

#[repr(C, packed)]
struct Unaligned<T>(T);

/// Where the number at `index` is, or else a return with the trap.
///
/// It counts in elements, so that LLVM sees a loop's index run up to a limit. This and `at_byte`
/// are macros because a debug build would pay for a call.
macro_rules! at_index {
    ($pointer:ident, $number:ident, $index:ident, $writes:literal, $at:ident) => {{
        let limit = if $writes { $pointer.writable } else { $pointer.length };
        let skew = $pointer.offset & const { $number::SIZE - 1 };
        let place = ($pointer.offset as i64 >> $number::SHIFT).wrapping_add($index) as u64;
        let count = if limit > skew { limit.wrapping_sub(skew) >> $number::SHIFT } else { 0 };
        if place >= count {
            let address = address::indexed($pointer.address(), $index, $number::SIZE as u32);
            let &Pointer { start, length, element, .. } = $pointer;
            return Err(refuse::<$number, $writes>($at, address, start, length, element));
        }
        // SAFETY: `skew + (place + 1) * SIZE` is at most `length`.
        unsafe {
            ($pointer.bytes.add(skew as usize) as *mut Unaligned<<$number as Number>::Bits>)
                .add(place as usize)
        }
    }};
}

/// The same for the number that is `distance` bytes on.
///
/// For a member, both tests compare one of the pointer's own numbers with a constant, so LLVM drops
/// each that an earlier one implies. `*p` has one test, whose limit does not change as `p` steps.
macro_rules! at_byte {
    ($pointer:ident, $number:ident, $distance:ident, $writes:literal, $at:ident) => {{
        let limit = if $writes { $pointer.writable } else { $pointer.length };
        let offset = $pointer.offset;
        let distance = $distance as i64;
        let is_outside = if distance == 0 {
            offset >= limit.saturating_sub(const { $number::SIZE - 1 })
        } else {
            (offset as i64) < distance.wrapping_neg()
                || (limit.wrapping_sub(offset) as i64) < distance.wrapping_add($number::SIZE as i64)
        };
        if is_outside {
            let &Pointer { start, length, element, .. } = $pointer;
            let address = start.wrapping_add(offset).wrapping_add(distance as u64);
            return Err(refuse::<$number, $writes>($at, address, start, length, element));
        }
        // SAFETY: `offset + distance` is not negative, and with `SIZE` is at most `length`.
        unsafe {
            $pointer.bytes.add(offset.wrapping_add(distance as u64) as usize)
                as *mut Unaligned<<$number as Number>::Bits>
        }
    }};
}

/// Each type has its own methods, since `get::<i32>` makes generated code hard to read.
macro_rules! loads {
    ($($number:ident $get:ident $read:ident),*) => {$(
        /// `p[index]`
        #[cfg_attr(debug_assertions, inline)]
        #[cfg_attr(not(debug_assertions), inline(always))]
        pub fn $get(&self, index: i64, at: At<'_, 'r>) -> Step<$number> {
            let place = at_index!(self, $number, index, false, at);
            // SAFETY: it is in the object, any bytes are `Bits`, and `at` borrows the run.
            Ok($number::from_memory(unsafe { (*place).0 }))
        }

        /// The number that is `distance` bytes on.
        #[cfg_attr(debug_assertions, inline)]
        #[cfg_attr(not(debug_assertions), inline(always))]
        pub fn $read(&self, distance: i32, at: At<'_, 'r>) -> Step<$number> {
            let place = at_byte!(self, $number, distance, false, at);
            // SAFETY: as above.
            Ok($number::from_memory(unsafe { (*place).0 }))
        }
    )*};
}

/// The trap for an access. For a pointer from the table that takes less code, of which there is a
/// copy at each access.
#[cfg_attr(not(debug_assertions), inline(always))]
fn refuse<T: Number, const WRITES: bool>(
    at: At,
    address: u64,
    start: u64,
    length: u64,
    element: u32,
) -> Stop {
    #[cold]
    #[inline(never)]
    fn in_table<T: Number, const WRITES: bool>(at: At, address: u64) -> Stop {
        in_object::<T, WRITES>(at, address, 0, 0, 0)
    }
    match element {
        0 => in_table::<T, WRITES>(at, address),
        _ => in_object::<T, WRITES>(at, address, start, length, element),
    }
}

/// It takes the pointer's numbers and not its bytes, so that a local can stay in registers.
#[cold]
#[inline(never)]
fn in_object<T: Number, const WRITES: bool>(
    at: At,
    address: u64,
    start: u64,
    length: u64,
    element: u32,
) -> Stop {
    let attempt = Attempt { address, size: T::SIZE, writes: WRITES, is_bulk: false };
    at.refuse(attempt, Bounds { start, length, element })
}

#[cold]
#[inline(never)]
fn refuse_bulk(
    at: At,
    address: u64,
    size: u64,
    writes: bool,
    start: u64,
    length: u64,
    element: u32,
) -> Stop {
    at.refuse(Attempt { address, size, writes, is_bulk: true }, Bounds { start, length, element })
}

impl<'a, 'r> Pointer<'a, 'r> {
    /// The null pointer.
    pub const NULL: Self = Self::wild(0);

    /// An address that leads to no object.
    #[inline(always)]
    pub const fn wild(address: u64) -> Self {
        Self { offset: address, ..Self::to_constant(&[], 0, 0) }
    }

    /// A pointer to bytes that can only be read, which has the address `start`.
    #[inline(always)]
    pub const fn to_constant(bytes: &'a [u8], start: u64, element: u32) -> Self {
        let bounds = Bounds { start, length: bytes.len() as u64, element };
        // SAFETY: they are borrowed for `'a`, and not written.
        unsafe { Self::from_parts(bytes.as_ptr() as *mut u8, bounds, false) }
    }

    /// The same for bytes that can be written.
    #[inline(always)]
    pub const fn to(bytes: &'a mut [u8], start: u64, element: u32) -> Self {
        let bounds = Bounds { start, length: bytes.len() as u64, element };
        // SAFETY: nothing else reaches them for `'a`.
        unsafe { Self::from_parts(bytes.as_mut_ptr(), bounds, true) }
    }

    /// # Safety
    ///
    /// The invariant of the type holds.
    #[inline(always)]
    pub(crate) const unsafe fn from_parts(
        bytes: *mut u8,
        bounds: Bounds,
        is_writable: bool,
    ) -> Self {
        let Bounds { start, length, element } = bounds;
        let writable = if is_writable { length } else { 0 };
        Self { bytes, length, writable, offset: 0, start, element, borrow: PhantomData }
    }

    /// `address`, in the object of `entry`, which begins at `bytes`.
    ///
    /// # Safety
    ///
    /// The entry is of the memory with the brand `'r`, and its bytes stay allocated for `'a`.
    #[inline(always)]
    pub(crate) unsafe fn from_entry(entry: &Entry, bytes: *mut u8, address: u64) -> Self {
        Self {
            bytes,
            length: entry.readable as u64,
            writable: entry.writable as u64,
            offset: address.wrapping_sub(entry.start),
            start: entry.start,
            element: 0,
            borrow: PhantomData,
        }
    }

    /// The object's first byte, its bounds, and whether it can be written.
    #[inline(always)]
    pub(crate) fn parts(self) -> (*mut u8, Bounds, bool) {
        let Self { bytes, start, length, element, writable, .. } = self;
        (bytes, Bounds { start, length, element }, writable == length)
    }

    /// Its thin spelling.
    #[inline(always)]
    pub fn address(&self) -> u64 {
        self.start.wrapping_add(self.offset)
    }

    /// Another address, to be checked against the same object.
    #[inline(always)]
    pub(crate) fn with_address(self, address: u64) -> Self {
        Self { offset: address.wrapping_sub(self.start), ..self }
    }

    /// The same pointer, into an object that ends at most `size` bytes on.
    #[inline(always)]
    pub(crate) fn reaching(self, size: u64) -> Self {
        let length = self.length.min(self.offset.saturating_add(size));
        Self { length, writable: self.writable.min(length), ..self }
    }

    /// The same pointer, to read only.
    #[inline(always)]
    #[must_use]
    pub fn read_only(self) -> Self {
        Self { writable: 0, ..self }
    }

    /// `p + index`, where one step is `stride` bytes.
    #[inline(always)]
    #[must_use]
    pub fn plus(&self, index: i64, stride: u32) -> Self {
        Self { offset: address::indexed(self.offset, index, stride), ..*self }
    }

    /// The pointer that is `distance` bytes on.
    #[inline(always)]
    #[must_use]
    pub fn skip(&self, distance: i64) -> Self {
        Self { offset: self.offset.wrapping_add(distance as u64), ..*self }
    }

    /// Whether arithmetic has taken it so far that it may be in another object.
    #[inline(always)]
    pub(crate) fn has_strayed(self) -> bool {
        self.offset.wrapping_add(address::MARGIN / 2) >= address::MARGIN
    }

    loads! {
        bool get_bool read_bool, i8 get_i8 read_i8, u8 get_u8 read_u8, i16 get_i16 read_i16,
        u16 get_u16 read_u16, i32 get_i32 read_i32, u32 get_u32 read_u32, i64 get_i64 read_i64,
        u64 get_u64 read_u64, f32 get_f32 read_f32, f64 get_f64 read_f64
    }

    /// `p[index] = value`
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set<T: Number>(&self, index: i64, value: T, at: At<'_, 'r>) -> Step<()> {
        let place = at_index!(self, T, index, true, at);
        // SAFETY: it is in an object that can be written, and `at` borrows the run.
        unsafe { (*place).0 = value.to_memory() };
        Ok(())
    }

    /// Sets the number that is `distance` bytes on.
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn write<T: Number>(&self, distance: i32, value: T, at: At<'_, 'r>) -> Step<()> {
        let place = at_byte!(self, T, distance, true, at);
        // SAFETY: as in `set`.
        unsafe { (*place).0 = value.to_memory() };
        Ok(())
    }

    /// As [`Self::read_i32`], but never optimised away.
    #[inline]
    pub fn read_volatile<T: Number>(&self, distance: i32, at: At<'_, 'r>) -> Step<T> {
        let place = at_byte!(self, T, distance, false, at);
        // SAFETY: as in `read_i32`.
        Ok(T::from_memory(unsafe { place.read_volatile() }.0))
    }

    /// As [`Self::write`], but never optimised away.
    #[inline]
    pub fn write_volatile<T: Number>(&self, distance: i32, value: T, at: At<'_, 'r>) -> Step<()> {
        let place = at_byte!(self, T, distance, true, at);
        // SAFETY: as in `set`.
        unsafe { place.write_volatile(Unaligned(value.to_memory())) };
        Ok(())
    }

    /// The first of the next `size` bytes, if they are all in the object. None can be had anywhere.
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn locate(&self, size: u64, writes: bool, at: &mut At<'_, 'r>) -> Step<*mut u8> {
        let limit = if writes { self.writable } else { self.length };
        if size != 0 && self.offset < limit.saturating_sub(size - 1) {
            Ok(self.bytes.wrapping_add(self.offset as usize))
        } else if size == 0 {
            Ok(NonNull::dangling().as_ptr())
        } else {
            let &Self { start, length, element, .. } = self;
            Err(refuse_bulk(at.again(), self.address(), size, writes, start, length, element))
        }
    }

    /// 1 if it points into a live object, and 0 if not.
    #[inline]
    pub fn is_live(self) -> i32 {
        (self.offset < self.length).into()
    }

    /// How many bytes there are from here to the object's end. Null has none.
    #[inline]
    pub fn rest(self, at: At<'_, 'r>) -> Step<u64> {
        match self.length.checked_sub(self.offset) {
            Some(rest) => Ok(rest),
            None if self.address() == 0 => Ok(0),
            None => self.read_u8(0, at).map(u64::from),
        }
    }
}

/// A global of `SIZE` bytes that can be written. It is one word, and LLVM knows its length.
#[derive(Clone, Copy)]
pub struct Object<'a, 'r, const SIZE: usize> {
    bytes: *mut u8,
    borrow: PhantomData<Pointer<'a, 'r>>,
}

impl<'a, 'r, const SIZE: usize> Object<'a, 'r, SIZE> {
    /// # Panics
    ///
    /// If there are fewer than `SIZE` bytes.
    #[inline]
    pub fn new(bytes: &'a mut [u8]) -> Self {
        Self::behind(Pointer::to(bytes, 0, 0))
    }

    #[inline]
    pub(crate) fn behind(pointer: Pointer<'a, 'r>) -> Self {
        assert!(pointer.writable >= SIZE as u64);
        Self { bytes: pointer.bytes, borrow: PhantomData }
    }

    /// A pointer to its first byte, which has the address `start`.
    #[inline(always)]
    pub fn pointer(self, start: u64, element: u32) -> Pointer<'a, 'r> {
        let bounds = Bounds { start, length: SIZE as u64, element };
        // SAFETY: `behind` took the bytes from such a pointer, with at least this length.
        unsafe { Pointer::from_parts(self.bytes, bounds, true) }
    }
}
