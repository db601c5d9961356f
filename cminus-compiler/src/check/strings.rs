//! String literals. Equal ones are one object.

use super::place::Place;
use super::{Checker, LITERAL, Ty};
use crate::Span;
use crate::diagnostic::Outcome;
use crate::tree::{Expr, Image, Scalar};

impl Checker<'_> {
    pub(super) fn string(&mut self, bytes: &[u8], span: Span) -> Outcome<Place> {
        if !self.literals.contains_key(bytes) {
            let mut image = Image::default();
            for (&byte, offset) in bytes.iter().zip(0..) {
                image.push(offset, Scalar::Char, byte.into());
            }
            let ty = Ty::from(Scalar::Char).array(Some(bytes.len() as u32 + 1));
            let var = self.new_constant(LITERAL.into(), ty, image, span)?;
            self.literals.insert(bytes.into(), var);
        }
        Ok(self.variable(self.literals[bytes], span))
    }

    /// A pointer to `bytes`.
    pub(super) fn text(&mut self, bytes: &[u8], span: Span) -> Outcome<Expr> {
        self.string(bytes, span).map(|place| self.read(place).expr)
    }
}
