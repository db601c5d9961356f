//! The primitives that see what a pointer points to as bytes.

use super::plain::{Plain, View};
use super::{At, ConstPtr, Pointer, Ptr, Step};
use crate::float_text::{self, Digits, MAX_LEN};
use crate::{Console, TrapKind};

impl<'a, T: Plain, const MUT: bool> Pointer<'a, T, MUT> {
    /// The elements that hold the next `count` bytes. A trap counts in bytes.
    #[inline]
    pub(super) fn span(self, count: u64, at: At) -> Step<View<'a, T, MUT>> {
        let (size, len) = (T::SIZE as u64, self.object.bounds().1 as u64);
        match self.object.part(self.index as u64, count.div_ceil(size)) {
            Some(span) => Ok(span),
            None if count == 0 => Ok(View::EMPTY),
            None if len == 0 => Err(at.fault(self.index, 0)),
            None => {
                let first = if (self.index as u64) < len { len as i64 } else { self.index };
                let index = first.saturating_mul(size as i64);
                Err(at.trap(TrapKind::OutOfBounds { index, length: len * size }))
            }
        }
    }

    /// `memcmp`
    #[inline]
    pub fn compare<U: Plain>(self, other: ConstPtr<U>, count: u64, at: At) -> Step<i32> {
        let (left, right) = (self.span(count, at)?, other.span(count, at)?);
        Ok(left.compare(right, count as usize).unwrap_or_else(|| {
            let differences =
                (0..count as usize).map(|i| left.byte(i) as i32 - right.byte(i) as i32);
            differences.into_iter().find(|&difference| difference != 0).unwrap_or(0)
        }))
    }

    /// Prints the next `count` bytes.
    pub fn print(self, count: u64, at: At, console: &mut dyn Console) -> Step<()> {
        let (text, mut chunk) = (self.span(count, at)?, [0; 64]);
        (0..count as usize).step_by(chunk.len()).try_for_each(|start| {
            let chunk = &mut chunk[..64.min(count as usize - start)];
            chunk.iter_mut().zip(start..).for_each(|(byte, i)| *byte = text.byte(i));
            at.output(console.write(chunk))
        })
    }

    /// The number in the next `count` characters.
    pub fn parse(self, count: i32, single: i32, at: At) -> Step<f64> {
        let (text, mut copy) = (self.span(count as u64, at)?, [0; MAX_LEN]);
        let copy = &mut copy[..MAX_LEN.min(count as usize)];
        copy.iter_mut().enumerate().for_each(|(i, byte)| *byte = text.byte(i));
        Ok(float_text::parse_bytes(copy, single != 0))
    }
}

impl<T: Plain> Ptr<'_, T> {
    /// `memmove`
    #[inline]
    pub fn copy<U: Plain>(self, from: ConstPtr<U>, count: u64, at: At) -> Step<()> {
        let (to, from, count) = (self.span(count, at)?, from.span(count, at)?, count as usize);
        // Part of a struct may be left over. Going up in memory, it must be moved first.
        let upwards = to.bounds().0 > from.bounds().0;
        let whole = if T::RAW && U::RAW { count } else { count - count % T::SIZE };
        let copy =
            |bytes: core::ops::Range<usize>| bytes.for_each(|i| to.set_byte(i, from.byte(i)));
        copy(if upwards { whole..count } else { 0..0 });
        copy(to.copy(from, whole)..whole);
        copy(if upwards { 0..0 } else { whole..count });
        Ok(())
    }

    /// `memset`
    #[inline]
    pub fn fill(self, byte: i32, count: u64, at: At) -> Step<()> {
        let (to, count) = (self.span(count, at)?, count as usize);
        (to.fill(byte as u8, count)..count).for_each(|i| to.set_byte(i, byte as u8));
        Ok(())
    }

    /// Writes the digits of `x` here, and gives their number.
    pub fn format(self, x: f64, precision: i32, scientific: i32, at: At) -> Step<i32> {
        let digits = Digits::new(x, precision, scientific != 0);
        let text = digits.as_bytes();
        self.copy(ConstPtr::to_const(text), text.len() as u64, at).map(|()| text.len() as i32)
    }
}

/// The difference of the first two bytes that differ, or 0.
pub fn difference(left: &[u8], right: &[u8]) -> i32 {
    let ((left_words, _), (right_words, _)) = (left.as_chunks::<16>(), right.as_chunks::<16>());
    let same = 16 * left_words.iter().zip(right_words).take_while(|(a, b)| a == b).count();
    let mut pairs = left[same..].iter().zip(&right[same..]);
    pairs.find(|(a, b)| a != b).map_or(0, |(&a, &b)| i32::from(a) - i32::from(b))
}
