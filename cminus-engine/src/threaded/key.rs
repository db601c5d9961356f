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

pub const fn has(mode: Mode, flag: Mode) -> bool {
    mode & flag != 0
}

/// A count of saved or moved slots that is too high to have handlers of its own.
pub const MANY: usize = 5;
/// In place of a count: the saved slots follow one another, and only the first is named.
pub const RANGE: usize = 6;

/// Each is described with its type, in [`compute`](super::compute) or [`control`](super::control).
#[derive(Clone, Copy, Debug)]
pub enum Key {
    Alu(Op, Mode),
    Bump(Op),
    Move(Mode),
    Select(Mode),
    Divide { remainder: bool, mode: Mode },
    Load(Scalar, Address, Mode),
    Store(Scalar, Address, Mode),
    Check,
    Field,
    Bytes,
    Related,
    Branch { test: Op, back: bool, mode: Mode },
    Jump { back: bool },
    Switch(Mode),
    Call { saves: usize, moves: usize },
    Land { saves: usize },
    Return(Mode),
    Outside,
    Tick,
    Halt,
}

/// How a load or store finds its memory.
pub type Address = u8;
/// An object and an index.
pub const ELEMENT: Address = 0;
/// An object, an index, a stride and an offset.
pub const MEMBER: Address = 1;
/// An address that was checked when it was lowered.
pub const FIXED: Address = 2;

impl Key {
    /// Its code with `T`, if it has such a form.
    pub fn temporary_code(self) -> u64 {
        let has_form = matches!(self, Self::Alu(..) | Self::Load(..) | Self::Divide { .. });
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
            Self::Load(scalar, address, mode) => (3, 4 * scalar as u8 + address, mode),
            Self::Store(scalar, address, mode) => (4, 4 * scalar as u8 + address, mode),
            Self::Check => (5, 0, 0),
            Self::Field => (5, 1, 0),
            Self::Bytes => (5, 2, 0),
            Self::Related => (5, 3, 0),
            Self::Branch { test, back, mode } => (6, test as u8, 4 * back as u8 + mode),
            Self::Jump { back } => (7, 0, back as u8),
            Self::Switch(mode) => (7, 1, mode),
            Self::Call { saves, moves } => (8, saves as u8, moves as u8),
            Self::Land { saves } => (9, saves as u8, 0),
            Self::Return(mode) => (10, 0, mode),
            Self::Outside => (11, 0, 0),
            Self::Tick => (11, 1, 0),
            Self::Halt => (11, 2, 0),
        };
        family << 12 | (which as u64) << 4 | variant as u64
    }
}
