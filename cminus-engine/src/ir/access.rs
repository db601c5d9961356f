//! What a load or a store touches.

use super::{Kind, LocalId};
use cminus_runtime::memory::address;
use cminus_runtime::{Op, Scalar};

/// How an index moves a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    /// The bytes for each unit of the index. The product saturates.
    pub stride: u32,
    /// The index has 32 bits, so it can neither overflow nor lead from one object to another.
    pub is_near: bool,
}

impl Step {
    /// The step of an access that has no index.
    pub const NONE: Self = Self { stride: 0, is_near: true };
}

/// An access to the number at `a + b × stride + offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// The number's type, which is never `Bool`.
    pub scalar: Scalar,
    /// What `b` is multiplied by.
    pub step: Step,
    /// The bytes that are added last.
    pub offset: i32,
    /// How its object is found.
    pub via: Via,
}

/// How an access finds its object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Via {
    /// By its address. A constant names a global, and any other is looked up in the table.
    Address,
    /// It is this local, and `a` is a constant that counts from the local's start.
    Local(LocalId),
    /// As `Address`, but the `Find` of this number has looked it up.
    Found(u32),
}

impl Access {
    /// Whether `b` counts.
    pub fn is_indexed(self) -> bool {
        self.step.stride != 0
    }

    /// Its first address, for the words of `a` and `b`.
    pub fn address(self, pointer: u64, index: u64) -> u64 {
        address::indexed(pointer, index as i64, self.step.stride)
            .wrapping_add_signed(self.offset.into())
    }

    /// What storing a value here and loading it again does to it.
    pub(crate) fn narrowing(self) -> Kind {
        match (self.scalar.size(), self.scalar.is_signed()) {
            (1, true) => Kind::Op(Op::I2B),
            (1, false) => Kind::Op(Op::I2UB),
            (2, true) => Kind::Op(Op::I2S),
            (2, false) => Kind::Op(Op::I2US),
            _ => Kind::Move,
        }
    }
}
