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
    /// The copy or fill that it is part of. If it fails, the trap is that of the whole.
    pub bulk: Option<Bulk>,
}

/// The block of bytes that an access lies in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bulk {
    /// The block's bytes.
    pub size: u8,
    /// How many of them come before the access.
    pub before: u8,
    /// Whether the block is written, even if this access only reads.
    pub writes: bool,
    /// A load that has a `c` is of a copy to `c + target_offset`, and a fault there comes first.
    pub target_offset: i16,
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

    /// Whether it moves the same bits as `other`, if their operands are the same.
    pub(crate) fn is_like(self, other: Self) -> bool {
        let plain = |access: Self| Self { bulk: None, scalar: access.held_as(), ..access };
        plain(self) == plain(other)
    }

    /// One type for all those that give the same word for the same bytes.
    pub(crate) fn held_as(self) -> Scalar {
        match self.scalar {
            Scalar::Bool => Scalar::U8,
            Scalar::Char => Scalar::I8,
            Scalar::U32 => Scalar::I32,
            Scalar::U64 | Scalar::Size | Scalar::Pointer => Scalar::I64,
            scalar => scalar,
        }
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
