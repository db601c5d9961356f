//! Lowers bit-fields to shifts and masks, on just the bytes that hold them.

use super::convert::to_scalar;
use super::{Checker, Temporaries, Ty};
use crate::Span;
use crate::tree::{Bits, Expr, Scalar};
use cminus_runtime::Op;

/// One access to some of a bit-field's bytes.
struct Piece {
    offset: u32,
    scalar: Scalar,
    /// The bit of the field's value that the piece's lowest bit stands for.
    position: i32,
}

fn pieces(bits: Bits) -> Vec<Piece> {
    let size = (bits.shift + bits.width).div_ceil(8);
    let (mut pieces, mut offset) = (Vec::new(), 0);
    for scalar in [Scalar::U64, Scalar::U32, Scalar::U16, Scalar::U8] {
        if size - offset >= scalar.size() {
            pieces.push(Piece {
                offset,
                scalar,
                position: (8 * offset) as i32 - bits.shift as i32,
            });
            offset += scalar.size();
        }
    }
    pieces
}

impl Piece {
    fn address(&self, start: &Expr) -> Expr {
        match self.offset {
            0 => start.clone(),
            offset => start.clone().offset(Expr::int(offset as i32, start.span), 1),
        }
    }

    fn load(&self, start: &Expr, span: Span) -> Expr {
        to_scalar(self.address(start).load(self.scalar, span), Scalar::U64)
    }
}

/// An unsigned long, moved `left` bits up, or down if that is negative.
fn shifted(value: Expr, left: i32) -> Expr {
    let span = value.span;
    let count = Expr::number(Scalar::U32, left.unsigned_abs().into(), span);
    match left {
        0 => value,
        _ => value.binary(if left > 0 { Op::LShl } else { Op::LUShr }, count, span),
    }
}

/// The type of the value of a bit-field that is declared as a `ty`.
pub fn promoted(ty: &Ty, bits: Bits) -> Ty {
    match bits.width {
        _ if ty.is_bool() => Scalar::Bool.into(),
        ..32 => Ty::INT,
        32 if !is_signed(ty) => Scalar::U32.into(),
        32 => Ty::INT,
        64 => ty.clone().unqualified(),
        width => Ty { nuance: super::types::Nuance::Width(width), ..ty.clone().unqualified() },
    }
}

pub fn is_signed(ty: &Ty) -> bool {
    matches!(ty.kind, super::types::Kind::Scalar(scalar) if scalar.is_signed())
}

/// The value that a bit-field has when its bits are the lowest of `value`.
pub fn truncated(value: Expr, ty: &Ty, bits: Bits) -> Expr {
    let (span, spare) = (value.span, 64 - bits.width);
    let top = shifted(to_scalar(value, Scalar::U64), spare as i32);
    let value = match is_signed(ty) {
        true => to_scalar(top, Scalar::I64).binary(
            Op::LShr,
            Expr::number(Scalar::U32, spare.into(), span),
            span,
        ),
        false => shifted(top, -(spare as i32)),
    };
    to_scalar(value, promoted(ty, bits).stored())
}

impl Checker<'_> {
    pub(super) fn read_bits(&mut self, start: Expr, ty: &Ty, bits: Bits, span: Span) -> Expr {
        let (pieces, mut first) = (pieces(bits), Temporaries::default());
        let start = if pieces.len() > 1 { self.bind(start, &mut first) } else { start };
        let part = |piece: &Piece| shifted(piece.load(&start, span), piece.position);
        let whole = pieces[1..]
            .iter()
            .fold(part(&pieces[0]), |low, piece| low.binary(Op::LOr, part(piece), span));
        first.around(truncated(whole, ty, bits))
    }

    pub(super) fn write_bits(&mut self, start: Expr, value: Expr, bits: Bits, span: Span) -> Expr {
        let mut first = Temporaries::default();
        let start = self.bind(start, &mut first);
        let value = self.bind(to_scalar(value, Scalar::U64), &mut first);
        let store = |piece: Piece| {
            let ones = u64::MAX >> (64 - bits.width);
            let mask =
                if piece.position > 0 { ones >> piece.position } else { ones << -piece.position };
            let masked = |value: Expr, mask| {
                value.binary(Op::LAnd, Expr::number(Scalar::U64, mask, span), span)
            };
            let kept = masked(piece.load(&start, span), !mask);
            let merged =
                kept.binary(Op::LOr, masked(shifted(value.clone(), -piece.position), mask), span);
            piece.address(&start).store(to_scalar(merged, piece.scalar), span)
        };
        first.around(pieces(bits).into_iter().map(store).fold(Expr::int(0, span), Expr::then))
    }
}
