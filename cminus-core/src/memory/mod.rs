//! The one memory of every back end: a table of objects, and a check at each access.
//!
//! A pointer is a number, which a program may make up. Nothing rests on where it came from: its top
//! bits choose an [`Entry`], and the access must lie inside that entry's object.

#![allow(unsafe_code)]

pub mod address;
mod class;
mod entry;
mod fault;
mod lifetime;
#[cfg_attr(feature = "alloc", path = "system.rs")]
#[cfg_attr(not(feature = "alloc"), path = "inline.rs")]
mod store;
mod table;

pub use entry::{Entry, Extent, Origin};
pub use fault::{Attempt, Bounds};
pub use store::Housed;
pub use table::{Global, Memory};

/// The difference of the first two bytes that differ, or 0, as `memcmp` gives it.
pub fn difference(left: &[u8], right: &[u8]) -> i32 {
    let ((left_words, _), (right_words, _)) = (left.as_chunks::<16>(), right.as_chunks::<16>());
    let same = 16 * left_words.iter().zip(right_words).take_while(|(a, b)| a == b).count();
    let mut pairs = left[same..].iter().zip(&right[same..]);
    pairs.find(|(a, b)| a != b).map_or(0, |(&a, &b)| i32::from(a) - i32::from(b))
}

/// How many of the first `most` of `bytes` come before the first `byte`.
#[inline]
pub fn span(bytes: &[u8], byte: u8, most: u64) -> u64 {
    let bytes = &bytes[..most.min(bytes.len() as u64) as usize];
    memchr::memchr(byte, bytes).unwrap_or(bytes.len()) as u64
}

/// Traps unless `index` is one of an array of `length` elements.
#[inline(always)]
pub const fn bound(index: i64, length: u32) -> Result<(), crate::TrapKind> {
    let length = length as u64;
    if (index as u64) < length {
        Ok(())
    } else {
        Err(crate::TrapKind::OutOfBounds { index, length })
    }
}
