//! The first value of a global.

use cminus_runtime::Scalar;
use std::ops::Range;

/// Little-endian bytes, mostly zero: the runs that are not, each with its offset, in rising order.
#[derive(Clone, Default)]
pub struct Image(Vec<(u32, Vec<u8>)>);

/// A gap of fewer bytes than this is cheaper to keep than to skip.
const SHORTEST_GAP: u32 = 64;

impl Image {
    /// Adds a number, which must lie after all the others.
    pub fn push(&mut self, offset: u32, scalar: Scalar, word: u64) {
        if word == 0 {
            return;
        }
        let end = self.0.last().map(|(start, bytes)| start + bytes.len() as u32);
        if end.is_none_or(|end| offset - end >= SHORTEST_GAP) {
            let is_near_start = end.is_none() && offset < SHORTEST_GAP;
            self.0.push((if is_near_start { 0 } else { offset }, Vec::new()));
        }
        if let Some((start, bytes)) = self.0.last_mut() {
            bytes.resize((offset - *start) as usize, 0);
            bytes.extend(&word.to_le_bytes()[..scalar.size() as usize]);
        }
    }

    pub fn runs(&self) -> &[(u32, Vec<u8>)] {
        &self.0
    }

    /// The last run that starts before `end`.
    fn run_before(&self, end: u32) -> Option<&(u32, Vec<u8>)> {
        self.0[..self.0.partition_point(|run| run.0 < end)].last()
    }

    pub fn read(&self, offset: u32, scalar: Scalar) -> u64 {
        let run = self.run_before(offset + 1);
        let bytes = run.and_then(|(start, bytes)| bytes.get((offset - start) as usize..));
        bytes.filter(|bytes| !bytes.is_empty()).map_or(0, |bytes| scalar.read(bytes))
    }

    /// How many bytes at the start of `range` hold all of it that is not zero.
    pub fn extent(&self, range: Range<u32>) -> u32 {
        let end = self.run_before(range.end).map_or(0, |(start, bytes)| start + bytes.len() as u32);
        end.clamp(range.start, range.end) - range.start
    }
}
