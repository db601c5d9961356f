//! The names of the micro-operations, by which the lowering finds their handlers.

use cminus_runtime::{Op, Scalar};

/// Which operand is in the accumulator: none, the first or the second.
pub type Mode = u8;
pub const M: Mode = 0;
pub const A: Mode = 1;
pub const B: Mode = 2;
/// Added to those: the second operand is in its field, not in a slot.
pub const I: Mode = 4;
/// Added to those: only the accumulator takes the result, and its field is skipped.
pub const T: Mode = 8;

#[inline(always)]
pub const fn has(mode: Mode, flag: Mode) -> bool {
    mode & flag != 0
}

/// A count of arguments that is too high to have a handler of its own.
pub const MANY: usize = 6;

/// Each is described with its type, in `compute`, `access` or `control`.
#[derive(Clone, Copy, Debug)]
pub enum Key {
    Alu(Op, Mode),
    Bump(Op),
    Move(Mode),
    Select(Mode),
    Divide { remainder: bool, mode: Mode },
    Load(Scalar, Form, Mode),
    Store(Scalar, Form, Mode),
    Index(Mode),
    Bound(Mode),
    Find,
    Branch { test: Op, back: bool, mode: Mode },
    Jump { back: bool },
    Switch(Mode),
    Call { args: usize },
    CallPointer,
    Return(Mode),
    Outside,
    Tick,
}

/// How a load or store finds its memory.
pub type Form = u8;
/// `view index`
pub const ELEMENT: Form = 0;
/// `view index stride offset`
pub const MEMBER: Form = 1;
/// `base offset`: a slot that says where some bytes are, and an offset that is known to be in them.
pub const FIXED: Form = 2;
/// `pointer offset`, which is looked up.
pub const POINTER: Form = 3;

impl Key {
    /// Its code with `T`, if it has such a form.
    pub fn temporary_code(self) -> u64 {
        let has_form =
            matches!(self, Self::Alu(..) | Self::Load(..) | Self::Divide { .. } | Self::Index(_));
        self.code() | if has_form { u64::from(T) } else { 0 }
    }

    /// Sixteen bits, not all zero.
    pub const fn code(self) -> u64 {
        let (family, which, variant) = match self {
            Self::Alu(op, mode) => (1, op as u8, mode),
            Self::Bump(op) => (12, op as u8, 0),
            Self::Move(mode) => (2, 0, mode),
            Self::Select(mode) => (2, 1, mode),
            Self::Divide { remainder, mode } => (2, 2 + remainder as u8, mode),
            Self::Load(scalar, form, mode) => (3, 4 * scalar as u8 + form, mode),
            Self::Store(scalar, form, mode) => (4, 4 * scalar as u8 + form, mode),
            Self::Index(mode) => (5, 0, mode),
            Self::Bound(mode) => (5, 1, mode),
            Self::Find => (5, 2, 0),
            Self::Branch { test, back, mode } => (6, test as u8, 4 * back as u8 + mode),
            Self::Jump { back } => (7, 0, back as u8),
            Self::Switch(mode) => (7, 1, mode),
            Self::Call { args } => (8, args as u8, 0),
            Self::CallPointer => (9, 0, 0),
            Self::Return(mode) => (10, 0, mode),
            Self::Outside => (11, 0, 0),
            Self::Tick => (11, 1, 0),
        };
        family << 12 | (which as u64) << 4 | variant as u64
    }
}
