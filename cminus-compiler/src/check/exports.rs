//! The constants of a module, and the second names of its functions.

use super::Checker;
use super::function::Origin;
use super::scope::Symbol;
use crate::ast::{self, ExprKind};
use crate::tree::{Constant, Scalar};
use std::collections::BTreeMap;
use std::rc::Rc;

impl Checker<'_> {
    pub(super) fn export(&mut self, definitions: &[(Rc<str>, ast::Expr)]) {
        let mut constants = BTreeMap::new();
        for (name, binding) in &self.file.scopes[0].names {
            let constant = match binding.symbol {
                Symbol::Constant(ty, word) => Some((ty, word)),
                Symbol::Variable(var) => {
                    self.vars[var.index()].constant.map(|it| (self.unit[var].ty.scalar(), it))
                }
                _ => None,
            };
            constants.extend(constant.map(|(ty, word)| (name.clone(), Constant::Number(ty, word))));
        }
        // A macro that the program never uses cannot be a mistake in it.
        let report = std::mem::take(self.report);
        for (name, expr) in definitions {
            match &expr.kind {
                ExprKind::Str(text) => constants
                    .extend(text.bytes().map(|bytes| (name.clone(), Constant::Text(bytes)))),
                ExprKind::Name(other)
                    if let Some(Symbol::Function(function)) = self.lookup(other) =>
                {
                    if let Origin::Defined(id) = function.origin
                        && name != other
                    {
                        self.unit.aliases.push((name.clone(), id));
                    }
                }
                _ => {
                    constants.extend(self.defined_number(expr).map(|number| (name.clone(), number)))
                }
            }
        }
        *self.report = report;
        self.unit.constants = constants.into_iter().collect();
    }

    fn defined_number(&mut self, expr: &ast::Expr) -> Option<Constant> {
        let value = self.value(expr).ok()?;
        let scalar = value
            .ty
            .scalar()
            .map(|it| if it == Scalar::Bool && !value.ty.is_bool() { Scalar::I32 } else { it })?;
        Some(Constant::Number(scalar, self.fold(&value.expr).ok()?))
    }
}
