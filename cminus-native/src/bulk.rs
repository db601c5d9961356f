//! What works on many bytes at once.

#![allow(unsafe_code)]

use crate::{Access, At, Plain, Pointer, Step, TrapKind, plain};
use cminus_core::float_text::{self, Digits};
use cminus_core::memory::{difference, span};
use core::slice;

impl<'a, 'r> Pointer<'a, 'r> {
    /// The next `size` bytes, which stay as they are for as long as the run is borrowed.
    #[inline]
    pub(crate) fn bytes<'b>(self, size: u64, at: &'b mut At<'_, 'r>) -> Step<&'b [u8]>
    where
        'a: 'b,
    {
        let first = self.locate(size, false, at)?;
        // SAFETY: they are in the object, and nothing can write to it without the run.
        Ok(unsafe { slice::from_raw_parts(first, size as usize) })
    }

    #[inline]
    pub(crate) fn bytes_mut<'b>(self, size: u64, at: &'b mut At<'_, 'r>) -> Step<&'b mut [u8]>
    where
        'a: 'b,
    {
        let first = self.locate(size, true, at)?;
        // SAFETY: they are in an object that can be written, which nothing reaches without the run.
        Ok(unsafe { slice::from_raw_parts_mut(first, size as usize) })
    }

    /// `memmove`
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn copy(self, from: Pointer<'_, 'r>, size: u64, mut at: At<'_, 'r>) -> Step<()> {
        let to = self.locate(size, true, &mut at)?;
        let from = from.locate(size, false, &mut at)?;
        // SAFETY: each has that many bytes, and `at` borrows the run.
        unsafe { to.copy_from(from, size as usize) };
        Ok(())
    }

    /// `memset`
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn fill(self, byte: i32, size: u64, mut at: At<'_, 'r>) -> Step<()> {
        let first = self.locate(size, true, &mut at)?;
        // SAFETY: it has that many bytes, and `at` borrows the run.
        unsafe { first.write_bytes(byte as u8, size as usize) };
        Ok(())
    }

    /// `memcmp`
    #[inline]
    pub fn compare(self, other: Pointer<'_, 'r>, size: u64, mut at: At<'_, 'r>) -> Step<i32> {
        let left = self.locate(size, false, &mut at)?;
        let right = other.bytes(size, &mut at)?;
        // SAFETY: as in `bytes`.
        Ok(difference(unsafe { slice::from_raw_parts(left, size as usize) }, right))
    }

    /// How many of the next `most` bytes come before a `byte`, or the end of the object.
    #[inline]
    pub fn span(self, byte: i32, most: u64, mut at: At<'_, 'r>) -> Step<u64> {
        let rest = if self.is_live() != 0 { self.rest(at.again())? } else { 0 };
        Ok(span(self.bytes(rest, &mut at)?, byte as u8, most))
    }

    /// Writes the digits of `x` here, and gives their number.
    pub fn format(self, x: f64, precision: i32, scientific: i32, at: At<'_, 'r>) -> Step<i32> {
        let digits = Digits::new(x, precision, scientific != 0);
        let text = digits.as_bytes();
        self.copy(Pointer::to_constant(text, 0, 0), text.len() as u64, at)?;
        Ok(text.len() as i32)
    }

    /// The number in the next `size` characters.
    pub fn parse(self, size: i32, single: i32, mut at: At<'_, 'r>) -> Step<f64> {
        Ok(float_text::parse_bytes(self.bytes(size as u64, &mut at)?, single != 0))
    }

    /// The struct that is here, as Rust has it.
    #[inline]
    pub fn load<T: Plain>(self, mut at: At<'_, 'r>) -> Step<T> {
        let value = plain::decoded(self.bytes(T::SIZE as u64, &mut at)?);
        at.expect(value)
    }

    /// Puts a struct from Rust here.
    #[inline]
    pub fn store<T: Plain>(self, value: T, mut at: At<'_, 'r>) -> Step<()> {
        plain::overwrite(self.bytes_mut(T::SIZE as u64, &mut at)?, &value);
        Ok(())
    }
}

/// The bytes that an import is given for a pointer.
pub enum Loan<'l> {
    Shared(&'l [u8]),
    Unique(&'l mut [u8]),
}

impl<'r> At<'_, 'r> {
    /// Gives `call` the bytes from each pointer to the end of its object.
    #[inline]
    pub(crate) fn with_loans<T, const COUNT: usize>(
        &mut self,
        pointers: [(Pointer<'_, 'r>, Access); COUNT],
        call: impl FnOnce([Loan; COUNT]) -> T,
    ) -> Step<T> {
        let mut ranges = [(core::ptr::null_mut(), 0, false); COUNT];
        for (index, (pointer, access)) in pointers.into_iter().enumerate() {
            let writes = access == Access::Mut;
            let size = pointer.rest(self.again())?;
            let first = pointer.locate(size, writes, self)?;
            let end = first.wrapping_add(size as usize);
            for &(other, other_size, other_writes) in &ranges[..index] {
                let overlaps = first.max(other) < end.min(other.wrapping_add(other_size));
                if overlaps && (writes || other_writes) {
                    return Err(self.again().trap(TrapKind::Overlap));
                }
            }
            ranges[index] = (first, size as usize, writes);
        }
        Ok(call(ranges.map(|(first, size, writes)| {
            // SAFETY: each lies in its object, and one that is written overlaps no other. Nothing
            // else reaches them without the run, which is borrowed until `call` returns.
            unsafe {
                if writes {
                    Loan::Unique(slice::from_raw_parts_mut(first, size))
                } else {
                    Loan::Shared(slice::from_raw_parts(first, size))
                }
            }
        })))
    }
}
