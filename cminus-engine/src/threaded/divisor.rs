//! Division by a constant as a multiplication, as Granlund and Montgomery showed.

use cminus_runtime::Op;

/// A divisor of 2 or more, for a long.
#[derive(Clone, Copy)]
pub struct Divisor {
    /// The multiplier, less 2⁶⁴.
    pub magic: u64,
    pub shift: u32,
    pub wants_remainder: bool,
    /// The dividend is an unsigned int, which must first be made a long.
    pub is_unsigned: bool,
}

impl Divisor {
    /// `None` unless `op` divides, and this way can do it.
    pub fn new(op: Op, divisor: u64) -> Option<Self> {
        let is_unsigned = matches!(op, Op::UDiv | Op::URem);
        let is_signed = matches!(op, Op::Div | Op::Rem | Op::LDiv | Op::LRem);
        let shift =
            ((is_signed || is_unsigned) && divisor as i64 >= 2).then(|| (divisor - 1).ilog2())?;
        Some(Self {
            magic: ((1_u128 << (64 + shift)) / u128::from(divisor) + 1) as u64,
            shift,
            wants_remainder: matches!(op, Op::Rem | Op::LRem | Op::URem),
            is_unsigned,
        })
    }
}

#[inline(always)]
pub fn quotient(a: u64, magic: u64, shift: u32) -> u64 {
    let (a, magic) = (a as i64, magic as i64);
    let high = ((i128::from(a) * i128::from(magic)) >> 64) as i64;
    high.wrapping_add(a).wrapping_shr(shift).wrapping_sub(a >> 63) as u64
}

#[inline(always)]
pub fn remainder(a: u64, quotient: u64, divisor: u64) -> u64 {
    a.wrapping_sub(quotient.wrapping_mul(divisor))
}
