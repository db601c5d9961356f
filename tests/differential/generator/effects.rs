//! Keeps the order of evaluation from mattering.
//!
//! Each read and write in a full expression is recorded as it is generated. A later part may not
//! read what was written, nor write what was touched, unless a sequence point lies between them.

use super::Generator;

/// A set of variables, one bit each. Two may share a bit, which only forbids more than is needed.
pub type Regions = u128;

/// All that a pointer or another function could reach, and the output.
pub const MEMORY: Regions = u64::MAX as Regions;

pub fn memory_region(index: usize) -> Regions {
    1 << (index % 64)
}

pub fn private_region(index: usize) -> Regions {
    memory_region(index) << 64
}

#[derive(Clone, Copy, Default)]
pub struct Effects {
    pub reads: Regions,
    pub writes: Regions,
    /// What may not be written here, whatever the rest of the expression does.
    pub frozen: Regions,
}

impl Effects {
    pub fn may_read(self, regions: Regions) -> bool {
        regions & self.writes == 0
    }

    pub fn may_write(self, regions: Regions) -> bool {
        regions & (self.reads | self.writes | self.frozen) == 0
    }
}

impl Generator {
    pub fn sequence_point(&mut self) {
        self.effects.reads = 0;
        self.effects.writes = 0;
    }

    /// Generates two operands that are free to interfere, as C never interleaves them.
    pub fn sequenced<A, B>(
        &mut self,
        first: impl FnOnce(&mut Self) -> A,
        second: impl FnOnce(&mut Self) -> B,
    ) -> (A, B) {
        let before = self.effects;
        let first = first(self);
        let after_first = std::mem::replace(&mut self.effects, before);
        let second = second(self);
        self.effects.reads |= after_first.reads;
        self.effects.writes |= after_first.writes;
        (first, second)
    }

    /// Generates code without side effects, whose text can therefore be repeated.
    pub fn purely<T>(&mut self, generate: impl FnOnce(&mut Self) -> T) -> T {
        let frozen = std::mem::replace(&mut self.effects.frozen, Regions::MAX);
        let code = generate(self);
        self.effects.frozen = frozen;
        code
    }

    /// Generates the operands of a store to `regions`, which may read them but not write them.
    pub fn storing<T>(&mut self, regions: Regions, operands: impl FnOnce(&mut Self) -> T) -> T {
        self.effects.reads |= regions;
        let code = operands(self);
        self.effects.writes |= regions;
        code
    }
}
