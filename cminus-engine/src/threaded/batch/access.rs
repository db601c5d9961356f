//! Loads and stores for a whole batch, and when one disturbs another.

use super::line::Line;
use super::vectors::with_vectors;
use crate::ir::Element;
use cminus_runtime::{Scalar, Value, Word};
use std::ops::Range;

/// The index in each turn.
#[derive(Clone, Copy)]
pub struct Indices<'a> {
    pub line: Option<Line>,
    /// One for each turn. They hold the indices only if those are no line.
    pub words: &'a [u64],
}

impl Indices<'_> {
    /// From the lowest to just past the highest, if `object` has them all.
    pub fn within(self, object: Value) -> Option<Range<usize>> {
        let (low, high) = match self.line.map(|it| (it.at(0), it.at(self.words.len() - 1))) {
            Some((first, last)) => (first.min(last), first.max(last)),
            None => (0, self.words.iter().copied().max()?),
        };
        (high < object.len.into()).then(|| low as usize..high as usize + 1)
    }
}

/// The bytes that a load or a store touches.
#[derive(Clone)]
pub struct Access {
    scalar: Scalar,
    /// The address for index 0, and the distance to the next.
    base: usize,
    stride: usize,
    extent: Range<usize>,
    /// The address in each turn, if it is a line.
    addresses: Option<Line>,
}

/// Calls a function that is generic over how a scalar lies in memory.
macro_rules! for_scalar {
    ($scalar:expr, $function:ident $args:tt) => {
        match ($scalar.size(), $scalar.is_signed()) {
            _ if $scalar == Scalar::F32 => $function::<f32> $args,
            (1, true) => $function::<i8> $args,
            (1, false) => $function::<u8> $args,
            (2, true) => $function::<i16> $args,
            (2, false) => $function::<u16> $args,
            (4, _) => $function::<i32> $args,
            _ => $function::<i64> $args,
        }
    };
}

impl Access {
    /// `None` if a turn is out of bounds.
    #[inline(always)]
    pub fn new(element: Element, object: Value, indices: Indices) -> Option<Self> {
        let Range { start, end } = indices.within(object)?;
        let (base, stride) = ((object.base + element.offset) as usize, element.stride as usize);
        let extent =
            base + start * stride..base + (end - 1) * stride + element.scalar.size() as usize;
        let addresses = indices.line.map(|Line { first, step }| Line {
            first: base as i64 + first * stride as i64,
            step: step * stride as i64,
        });
        Some(Self { scalar: element.scalar, base, stride, extent, addresses })
    }

    /// For how many turns all of this may be done before all of `store`. Within one turn, `store`
    /// comes first if `is_earlier`.
    pub fn turns_before(&self, store: &Self, is_earlier: bool) -> usize {
        if self.extent.end <= store.extent.start || store.extent.end <= self.extent.start {
            return usize::MAX;
        }
        let Some((own, other)) = self.addresses.zip(store.addresses) else { return 0 };
        if own.step != other.step || own.step == 0 {
            return 0;
        }
        // After `lag` more turns, this is `gap + lag × step` bytes beyond what was stored.
        let (gap, step) = ((own.first - other.first) * own.step.signum(), own.step.abs());
        let size = i64::from(self.scalar.size().max(store.scalar.size()));
        let lag = ((-size - gap).div_euclid(step) + 1).max((!is_earlier).into());
        if gap + lag * step < size { lag as usize } else { usize::MAX }
    }

    pub fn load(&self, memory: &[u8], indices: Indices, words: &mut [u64]) {
        for_scalar!(self.scalar, load(self, memory, indices.words, words));
    }

    pub fn store(&self, memory: &mut [u8], indices: Indices, words: &[u64]) {
        for_scalar!(self.scalar, store(self, memory, indices.words, words));
    }

    /// If its cells of `size` bytes follow one another, so that the processor can take several at
    /// once: whether they rise.
    fn dense(&self, size: usize) -> Option<bool> {
        self.addresses.filter(|line| line.step.abs() == size as i64).map(|line| line.step > 0)
    }

    #[inline(always)]
    fn cells(&self, size: usize, indices: &[u64]) -> impl Iterator<Item = Range<usize>> {
        let Self { base, stride, addresses, .. } = *self;
        indices.iter().enumerate().map(move |(turn, &index)| {
            let listed = || base + index as usize * stride;
            let address = addresses.map_or_else(listed, |line| line.at(turn) as usize) as u32;
            address as usize..address as usize + size
        })
    }
}

fn load<T: Word>(access: &Access, memory: &[u8], indices: &[u64], words: &mut [u64]) {
    let read = |(cell, word): (&[u8], &mut u64)| {
        let mut bytes = [0; 8];
        bytes[..size_of::<T>()].copy_from_slice(cell);
        *word = T::from_word(u64::from_le_bytes(bytes)).to_word();
    };
    let Some(rises) = access.dense(size_of::<T>()) else {
        let cells = access.cells(size_of::<T>(), indices).map(|cell| &memory[cell]);
        return cells.zip(words).for_each(read);
    };
    with_vectors(|| {
        let cells = memory[access.extent.clone()].chunks_exact(size_of::<T>());
        cells.zip(&mut *words).for_each(read);
        if !rises {
            words.reverse();
        }
    });
}

fn store<T: Word>(access: &Access, memory: &mut [u8], indices: &[u64], words: &[u64]) {
    let write = |(cell, word): (&mut [u8], &u64)| {
        cell.copy_from_slice(&word.to_le_bytes()[..size_of::<T>()]);
    };
    let Some(rises) = access.dense(size_of::<T>()) else {
        let cells = access.cells(size_of::<T>(), indices).zip(words);
        return cells.for_each(|(cell, word)| write((&mut memory[cell], word)));
    };
    with_vectors(|| {
        // The batch may have been cut short since the extent was found.
        let (all, len) = (&mut memory[access.extent.clone()], size_of::<T>() * words.len());
        let start = if rises { 0 } else { all.len() - len };
        let cells = all[start..][..len].chunks_exact_mut(size_of::<T>());
        if rises {
            cells.zip(words).for_each(write)
        } else {
            cells.zip(words.iter().rev()).for_each(write)
        }
    });
}
