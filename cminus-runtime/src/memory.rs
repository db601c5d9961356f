//! A machine's memory, and the pointers into it.

use crate::native::plain::{Plain, cast, cast_mut, zeroed};
use crate::{MAX_MEMORY, Member, TrapKind};
use alloc::vec::Vec;
use core::ops::Range;

/// What a slot, or a place on the operand stack, holds: a number or a pointer.
///
/// A pointer is an index into an object, with the object's bounds. It is never stored in memory,
/// so only the loader, [`Value::member`] and [`Value::narrow`] make bounds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Value {
    /// A number's [`Word`](crate::Word), or a pointer's index.
    pub word: u64,
    /// The address of the pointer's object. It is 0 for null.
    pub base: u32,
    /// How many elements the object has.
    pub len: u32,
}

impl Value {
    /// A number.
    #[inline]
    pub const fn number(word: u64) -> Self {
        Self { word, base: 0, len: 0 }
    }

    /// A pointer to the first of `len` elements at `base`.
    #[inline]
    pub const fn pointer(base: u32, len: u32) -> Self {
        Self { word: 0, base, len }
    }

    /// This pointer, `index × stride` elements further on.
    #[inline]
    pub const fn offset(self, index: i64, stride: u32) -> Self {
        Self { word: self.word.wrapping_add(index.saturating_mul(stride as i64) as u64), ..self }
    }

    /// The address of the element that it points to, whose size is `size`.
    #[inline]
    pub fn address(self, size: u32) -> Result<usize, TrapKind> {
        if self.word < u64::from(self.len) {
            Ok(self.base as usize + self.word as usize * size as usize)
        } else {
            Err(self.fault(self.word))
        }
    }

    /// The addresses of the `count` bytes that this byte pointer points to.
    pub fn span(self, count: u64) -> Result<Range<usize>, TrapKind> {
        if count == 0 {
            return Ok(0..0);
        }
        let start = self.address(1)?;
        if count > u64::from(self.len) - self.word {
            return Err(self.fault(self.len.into()));
        }
        Ok(start..start + count as usize)
    }

    /// The addresses from this pointer to its object's end. Those of null are none.
    pub fn rest(self, size: u32) -> Result<Range<usize>, TrapKind> {
        let left = u64::from(self.len).checked_sub(self.word).ok_or(self.fault(self.word))?;
        self.bytes(size).span(left * u64::from(size))
    }

    /// A pointer to a member of the struct that this points to.
    #[inline]
    pub fn member(self, member: Member) -> Result<Self, TrapKind> {
        Ok(Self::pointer(self.address(member.of)? as u32 + member.offset, member.len))
    }

    /// A pointer to the `count` bytes here, and no others.
    pub fn narrow(self, count: u32) -> Result<Self, TrapKind> {
        Ok(Self::pointer(self.span(count.into())?.start as u32, count))
    }

    /// This pointer to elements of `size` bytes, as a pointer to bytes.
    #[inline]
    pub const fn bytes(self, size: u32) -> Self {
        Self::pointer(self.base, self.len * size).offset(self.word as i64, size)
    }

    /// `self - other`, in elements.
    #[inline]
    pub fn distance(self, other: Self) -> Result<u64, TrapKind> {
        let related = (self.base, self.len) == (other.base, other.len);
        related.then_some(self.word.wrapping_sub(other.word)).ok_or(TrapKind::UnrelatedPointers)
    }

    /// The trap for an access at `index` of this pointer's object.
    #[cold]
    pub fn fault(self, index: u64) -> TrapKind {
        match self.base {
            0 => TrapKind::NullPointer,
            _ => TrapKind::OutOfBounds { index: index as i64, length: self.len.into() },
        }
    }
}

/// The globals, and above them a stack of local arrays.
///
/// It never shrinks, so every pointer that was ever made stays inside it.
#[derive(Debug, Default)]
pub struct Memory {
    /// Words, so that every array is aligned for Rust to borrow.
    words: Vec<u64>,
    globals_end: u32,
    /// The first free address. Set it back to free what was allocated since.
    pub top: u32,
    /// The lowest that an engine may set `top`, since its own words lie below.
    pub floor: u32,
    /// The highest that `top` may go.
    pub limit: u32,
}

impl Memory {
    /// Zeroed memory for globals that end at `end`. Pages that are never touched cost nothing.
    #[expect(clippy::assertions_on_constants, reason = "closures must build on any target")]
    pub fn new(end: u32) -> Result<Self, TrapKind> {
        assert!(<u64 as Plain>::RAW, "a `Machine` needs a little-endian target");
        let words = zeroed(end.div_ceil(8) as usize).ok_or(TrapKind::OutOfMemory)?;
        Ok(Self { words, globals_end: end, top: end, floor: end, limit: MAX_MEMORY })
    }

    /// Takes `size` bytes, with whatever an earlier call left in them, and gives their address.
    #[inline]
    pub fn allocate(&mut self, size: u64) -> Result<u32, TrapKind> {
        let end = u64::from(self.top) + size.next_multiple_of(8);
        if end > u64::from(self.limit) {
            return Err(TrapKind::OutOfMemory);
        }
        if end > self.words.len() as u64 * 8 {
            self.grow(end as usize / 8)?;
        }
        Ok(core::mem::replace(&mut self.top, end as u32))
    }

    #[cold]
    fn grow(&mut self, words: usize) -> Result<(), TrapKind> {
        if words > self.words.capacity() {
            // Double the locals alone: the globals may be most of the address space.
            let spare = (words - self.globals_end as usize / 8).min(1 << 24);
            let more = words + spare - self.words.len();
            self.words.try_reserve_exact(more).map_err(|_| TrapKind::OutOfMemory)?;
        }
        self.words.resize(words, 0);
        Ok(())
    }

    /// All of it.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        cast(&self.words).unwrap_or_default()
    }

    /// All of it, to write to.
    #[inline]
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        cast_mut(&mut self.words).unwrap_or_default()
    }

    /// Its first byte, for an engine that has checked its addresses. Allocating may move it.
    #[inline]
    pub fn as_mut_ptr(&mut self) -> *mut u8 {
        self.words.as_mut_ptr().cast()
    }

    /// The scalar global at `address`.
    #[inline]
    pub fn word(&self, address: u32) -> u64 {
        self.words[address as usize / 8]
    }

    /// Sets the scalar global at `address`.
    #[inline]
    pub fn set_word(&mut self, address: u32, word: u64) {
        self.words[address as usize / 8] = word;
    }
}
