//! Which operators turn one kind of number into another.

use cminus_runtime::Op::{self, *};
use cminus_runtime::Scalar::{self, *};

/// The operators that take `from` to `to`, in order. `to` is never `bool`: that is a comparison.
pub fn conversion(from: Scalar, to: Scalar) -> impl Iterator<Item = Op> {
    let widen = match from {
        U32 => Some(U2L),
        _ => (from.size() < 8).then_some(I2L),
    };
    let narrow = match to {
        _ if holds(to, from) => None,
        Char | I8 => Some(I2B),
        U8 => Some(I2UB),
        I16 => Some(I2S),
        U16 => Some(I2US),
        _ => None,
    };
    let steps = match (from, to) {
        _ if from == to => [None, None],
        (F32 | F64, _) => [(from == F32).then_some(F2D), from_double(to)],
        (U64 | Size, F32) => [None, Some(UL2F)],
        (U64 | Size, F64) => [None, Some(UL2D)],
        (_, F32) => [widen, Some(L2F)],
        (_, F64) => [widen, Some(L2D)],
        (_, I64 | U64 | Size | Pointer) => [widen, None],
        _ => [(from.size() == 8).then_some(L2I), narrow],
    };
    steps.into_iter().flatten()
}

/// Whether every value of the integer `part` is one of `whole`.
fn holds(whole: Scalar, part: Scalar) -> bool {
    match (whole.is_signed(), part.is_signed()) {
        (false, true) => false,
        (true, false) => part == Bool || whole.size() > part.size(),
        _ => whole.size() >= part.size(),
    }
}

fn from_double(to: Scalar) -> Option<Op> {
    Some(match to {
        Char | I8 => D2B,
        Bool | U8 => D2UB,
        I16 => D2S,
        U16 => D2US,
        I32 => D2I,
        U32 => D2U,
        I64 => D2L,
        U64 | Size | Pointer => D2UL,
        F32 => D2F,
        F64 => return None,
    })
}
