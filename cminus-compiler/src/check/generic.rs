//! `_Generic`.

use super::expr::Operand;
use super::types::{Kind, Nuance};
use super::{Checker, Ty};
use crate::Span;
use crate::ast::{self, Association};
use crate::diagnostic::Outcome;
use crate::tree::Scalar;

/// Whether two types are compatible by C's strict rule, which minds qualifiers and `long long`.
fn is_same(a: &Ty, b: &Ty) -> bool {
    let plain = |ty: &Ty| match ty.kind {
        Kind::Truth => Ty::INT,
        Kind::Enum => Scalar::U32.into(),
        Kind::Null => Ty::default().pointer(),
        _ => ty.clone(),
    };
    let (a, b) = (plain(a), plain(b));
    let are_parts_same = match (&a.kind, &b.kind) {
        (Kind::Pointer(a), Kind::Pointer(b)) | (Kind::Array(a, _), Kind::Array(b, _)) => {
            is_same(a, b)
        }
        _ => (a.nuance == Nuance::Longer) == (b.nuance == Nuance::Longer),
    };
    a.qualifiers == b.qualifiers && a.matches(&b) && are_parts_same
}

impl Checker<'_> {
    pub(super) fn generic(
        &mut self,
        subject: &ast::Expr,
        choices: &[Association],
        span: Span,
    ) -> Outcome<Operand> {
        let ty = self.value(subject)?.ty;
        let mut chosen = choices.iter().find(|choice| choice.ty.is_none());
        for choice in choices {
            if let Some(name) = &choice.ty
                && is_same(&self.type_name(name)?, &ty)
            {
                chosen = Some(choice);
            }
        }
        match chosen {
            Some(choice) => self.operand(&choice.value),
            None => Err(self.error(
                span,
                format!("this has no choice for `{}`, and no `default`", self.spell(&ty)),
            )),
        }
    }
}
