//! String literals. Equal ones are one object.

use super::place::Place;
use super::{Checker, LITERAL, Ty};
use crate::Span;
use crate::ast::Text;
use crate::diagnostic::Outcome;
use crate::tree::{Expr, Image};

impl Checker<'_> {
    pub(super) fn string(&mut self, text: &Text, span: Span) -> Outcome<Place> {
        let key = (text.units.clone(), text.unit);
        if let Some(&var) = self.literals.get(&key) {
            return Ok(self.variable(var, span));
        }
        let mut image = Image::default();
        for (&unit, index) in text.units.iter().zip(0..) {
            image.push(index * text.unit.size(), text.unit, unit.into());
        }
        let ty = Ty::from(text.unit).array(Some(text.units.len() as u32 + 1));
        let var = self.new_constant(LITERAL.into(), ty, image, span)?;
        self.literals.insert(key, var);
        Ok(self.variable(var, span))
    }

    /// A pointer to `bytes`.
    pub(super) fn text(&mut self, bytes: &[u8], span: Span) -> Outcome<Expr> {
        self.string(&Text::narrow(bytes), span).map(|place| self.read(place).expr)
    }
}
