//! C's promotions and conversions, and C--'s strict `bool`.

use super::types::Kind;
use super::{Checker, Ty, Value};
use crate::diagnostic::{Outcome, Reported};
use crate::tree::{Expr, ExprKind, Scalar, Type, conversion};
use cminus_runtime::Op;

#[derive(Clone, Copy, PartialEq)]
pub enum How {
    Implicitly,
    ByCast,
}

/// `expr` as a `to`, by C's rules. A literal becomes a literal of that type.
pub fn to_scalar(expr: Expr, to: Scalar) -> Expr {
    let (from, span) = (expr.ty.scalar(), expr.span);
    match (&expr.kind, from, to) {
        _ if from == to => expr,
        (_, _, Scalar::Bool) => {
            let op = match from {
                Scalar::F32 => Op::FNe,
                Scalar::F64 => Op::DNe,
                _ if from.size() == 8 => Op::LNe,
                _ => Op::Ne,
            };
            expr.binary(op, Expr::number(from, 0, span), span)
        }
        (&ExprKind::Const(word), ..) => {
            let word = conversion(from, to).try_fold(word, |word, op| op.apply(word, 0));
            Expr::number(to, word.unwrap_or_default(), span)
        }
        (_, Scalar::Bool, Scalar::F32 | Scalar::F64) => to_scalar(to_scalar(expr, Scalar::I32), to),
        _ => Expr::new(ExprKind::Convert(expr.into()), Type::Scalar(to), span),
    }
}

/// `expr` with its value thrown away.
pub fn discard(expr: Expr) -> Expr {
    let span = expr.span;
    if expr.ty == Type::Void {
        expr
    } else {
        Expr::new(ExprKind::Convert(expr.into()), Type::Void, span)
    }
}

/// The type in which two promoted numbers meet.
pub fn common(a: Scalar, b: Scalar) -> Scalar {
    let ranks = [Scalar::F64, Scalar::F32, Scalar::U64, Scalar::I64, Scalar::U32];
    ranks.into_iter().find(|&rank| rank == a || rank == b).unwrap_or(Scalar::I32)
}

impl Checker<'_> {
    /// Reports that `value` is not `wanted`.
    pub(super) fn mismatch(&mut self, value: &Value, wanted: &str) -> Reported {
        let message = match value.ty.kind {
            Kind::Void => format!("expected {wanted}, but this gives no value"),
            _ if matches!(value.expr.kind, ExprKind::Function(_)) => {
                format!("expected {wanted}, found a function; to call it, add `(…)`")
            }
            _ => format!("expected {wanted}, found `{}`", self.spell(&value.ty)),
        };
        self.error(value.span, message)
    }

    fn strict_bool(&mut self, value: &Value, problem: &str, cast: &str) -> Outcome {
        if self.file.loose_bool {
            return Ok(());
        }
        let message = format!("{problem}; {cast}, or `#include <stdbool.h>` for C's looser rules");
        Err(self.error(value.span, message))
    }

    /// A number, after the integer promotions.
    pub(super) fn number(&mut self, value: Value) -> Outcome<Expr> {
        if value.ty.is_bool() {
            self.strict_bool(&value, "a `bool` is not a number", "cast it with `(int)`")?;
        }
        let promoted = match (&value.ty.kind, value.ty.scalar()) {
            (_, None) => return Err(self.mismatch(&value, "a number")),
            (Kind::Enum, _) => Scalar::U32,
            (_, Some(Scalar::Size)) => Scalar::U64,
            (_, Some(scalar)) if scalar.size() < 4 => Scalar::I32,
            (_, Some(scalar)) => scalar,
        };
        Ok(to_scalar(value.expr, promoted))
    }

    pub(super) fn integer(&mut self, value: Value) -> Outcome<Expr> {
        if value.ty.scalar().is_none_or(Scalar::is_float) {
            return Err(self.mismatch(&value, "an integer"));
        }
        self.number(value)
    }

    /// Whether a number is not zero, or a pointer not null.
    pub(super) fn truth(&mut self, value: Value) -> Outcome<Expr> {
        match value.ty.scalar().is_some() || value.ty.is_pointer() {
            true => Ok(to_scalar(value.expr, Scalar::Bool)),
            false => Err(self.mismatch(&value, "a number or a pointer to test")),
        }
    }

    pub(super) fn is_null(&self, value: &Value) -> bool {
        let is_integer =
            matches!(value.ty.kind, Kind::Scalar(it) if !it.is_float() && it != Scalar::Bool);
        matches!(value.ty.kind, Kind::Null) || is_integer && matches!(self.fold(&value.expr), Ok(0))
    }

    /// `value` as a `to`, as in an assignment or a cast.
    pub(super) fn convert(&mut self, value: Value, to: &Ty, how: How) -> Outcome<Expr> {
        let implicitly = how == How::Implicitly;
        match (to.scalar(), value.ty.scalar(), &to.kind, &value.ty.kind) {
            (Some(Scalar::Bool), Some(Scalar::Bool), ..) => Ok(value.expr),
            (Some(Scalar::Bool), ..) if value.ty.scalar().is_some() || value.ty.is_pointer() => {
                if implicitly {
                    self.strict_bool(&value, "this is not a `bool`", "compare it with 0")?;
                }
                self.truth(value)
            }
            (Some(to), Some(_), _, Kind::Enum) => Ok(to_scalar(self.number(value)?, to)),
            (Some(to), Some(_), ..) if value.ty.is_bool() && implicitly => {
                Ok(to_scalar(self.number(value)?, to))
            }
            (Some(to), Some(_), ..) => Ok(to_scalar(value.expr, to)),
            (Some(to), _, _, Kind::Pointer(_) | Kind::Null) if !implicitly && !to.is_float() => {
                Ok(to_scalar(value.expr, to))
            }
            (_, _, Kind::Void, _) if !implicitly => Ok(discard(value.expr)),
            (_, _, Kind::Struct(a), Kind::Struct(b)) if a == b => Ok(value.expr),
            (_, _, Kind::Pointer(_), Kind::Null) => Ok(value.expr),
            (_, _, Kind::Pointer(_), _) if self.is_null(&value) => {
                Ok(Expr::zero(to.tree(), value.span))
            }
            (_, _, Kind::Pointer(wanted), Kind::Pointer(found))
                if !implicitly || is_alike(found, wanted) =>
            {
                Ok(value.expr)
            }
            (_, _, Kind::Pointer(_), Kind::Pointer(_)) => {
                let (wanted, found) = (self.spell(to), self.spell(&value.ty));
                Err(self.error(
                    value.span,
                    format!("expected `{wanted}`, found `{found}`; cast it if that is meant"),
                ))
            }
            (_, _, Kind::Pointer(_), Kind::Enum) if !implicitly => {
                Ok(to_scalar(self.number(value)?, Scalar::Pointer))
            }
            (_, _, Kind::Pointer(_), _) if !implicitly && value.ty.is_integer() => {
                Ok(to_scalar(to_scalar(value.expr, Scalar::U64), Scalar::Pointer))
            }
            _ => {
                Err(self.mismatch(&value, &format!("`{}`", self.spell(&to.clone().unqualified()))))
            }
        }
    }
}

/// Whether a pointer to one converts to a pointer to the other without a cast.
fn is_alike(found: &Ty, wanted: &Ty) -> bool {
    match (&found.kind, &wanted.kind) {
        (Kind::Void, _) | (_, Kind::Void) => true,
        (Kind::Array(..), Kind::Array(..)) => found.matches(wanted),
        // A row converts to a pointer to its elements, and back.
        (Kind::Array(..), _) | (_, Kind::Array(..)) => {
            is_alike(found.innermost(), wanted.innermost())
        }
        _ if found.is_integer() && wanted.is_integer() => {
            found.stored().size() == wanted.stored().size() && found.is_bool() == wanted.is_bool()
        }
        _ => found.matches(wanted),
    }
}
