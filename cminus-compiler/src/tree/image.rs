//! The first value of a global.

use cminus_runtime::{Scalar, Target};
use std::ops::Range;

/// Little-endian bytes, mostly zero, and the addresses among them.
#[derive(Clone, Default)]
pub struct Image {
    /// The runs that are not zero, each with its offset, in rising order.
    runs: Vec<(u32, Vec<u8>)>,
    /// In rising order. The bytes in their places are zeros.
    pub links: Vec<Link>,
}

/// An address in an image.
#[derive(Clone, Copy)]
pub struct Link {
    pub offset: u32,
    /// A function, or an object among the tree's variables.
    pub target: Target,
    /// How many bytes past the start of that it points.
    pub addend: i64,
}

impl Link {
    /// The address, where each of the tree's variables is the global of its own number.
    pub fn word(&self) -> u64 {
        self.target.address().wrapping_add_signed(self.addend)
    }
}

/// A gap of fewer bytes than this is cheaper to keep than to skip.
const SHORTEST_GAP: u32 = 64;

impl Image {
    /// Adds a number, which must lie after all the others, but may share their last byte.
    pub fn push(&mut self, offset: u32, scalar: Scalar, word: u64) {
        if word == 0 {
            return;
        }
        let end = self.runs.last().map(|(start, bytes)| start + bytes.len() as u32);
        if end.is_none_or(|end| offset >= end + SHORTEST_GAP) {
            let is_near_start = end.is_none() && offset < SHORTEST_GAP;
            self.runs.push((if is_near_start { 0 } else { offset }, Vec::new()));
        }
        if let Some((start, bytes)) = self.runs.last_mut() {
            let first = (offset - *start) as usize;
            bytes.resize(first + scalar.size() as usize, 0);
            bytes[first..].iter_mut().zip(word.to_le_bytes()).for_each(|(old, new)| *old |= new);
        }
    }

    /// Adds all of `other`, at `offset`.
    pub fn push_all(&mut self, offset: u32, other: &Self) {
        for (start, bytes) in &other.runs {
            bytes
                .iter()
                .zip(offset + start..)
                .for_each(|(&byte, at)| self.push(at, Scalar::U8, byte.into()));
        }
        self.links
            .extend(other.links.iter().map(|link| Link { offset: offset + link.offset, ..*link }));
    }

    pub fn runs(&self) -> &[(u32, Vec<u8>)] {
        &self.runs
    }

    /// The last run that starts before `end`.
    fn run_before(&self, end: u32) -> Option<&(u32, Vec<u8>)> {
        self.runs[..self.runs.partition_point(|run| run.0 < end)].last()
    }

    /// The word at `offset`, with any address as zero.
    pub fn read(&self, offset: u32, scalar: Scalar) -> u64 {
        let byte = |at: u32| {
            let (start, bytes) = self.run_before(at + 1)?;
            bytes.get((at - start) as usize).copied()
        };
        let bytes: [u8; 8] = std::array::from_fn(|index| byte(offset + index as u32).unwrap_or(0));
        scalar.read(&bytes)
    }

    /// How many bytes at the start of `range` hold all of it that is not zero.
    pub fn extent(&self, range: Range<u32>) -> u32 {
        let end = self.run_before(range.end).map_or(0, |(start, bytes)| start + bytes.len() as u32);
        end.clamp(range.start, range.end) - range.start
    }
}
