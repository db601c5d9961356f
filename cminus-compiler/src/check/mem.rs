//! The functions of string.h that are typed by their arguments.

use super::convert::to_scalar;
use super::function::Prototype;
use super::library::primitive;
use super::{Checker, Temporaries, Ty, Value, Want};
use crate::diagnostic::Outcome;
use crate::tree::{Expr, Item, Scalar, Type};
use crate::{Span, ast};
use cminus_runtime::{Op, Primitive};

impl Checker<'_> {
    /// `memcpy`, `memmove`, `memset` or `memcmp`.
    pub(super) fn mem(
        &mut self,
        name: &str,
        args: &[ast::Expr],
        want: Want,
        span: Span,
    ) -> Outcome<Value> {
        let (first, count) = (self.block(&args[0])?, self.value_as(&args[2], &Scalar::U64.into()));
        let item = first.expr.ty.item();
        let second =
            match name {
                "memset" if item == Item::Scalar(Scalar::Bool) => {
                    let byte =
                        to_scalar(self.value_as(&args[1], &Scalar::U8.into())?, Scalar::Bool);
                    to_scalar(byte, Scalar::I32)
                }
                "memset" => self.value_as(&args[1], &Ty::INT)?,
                _ => {
                    let second = self.block(&args[1])?;
                    let is_number =
                        |item| matches!(item, Item::Scalar(scalar) if scalar != Scalar::Bool);
                    let other = second.expr.ty.item();
                    if item != other && !(is_number(item) && is_number(other)) {
                        let (first, second) = (self.spell(&first.ty), self.spell(&second.ty));
                        return Err(self.error(span, format!(
                        "`{name}` works between numbers, or on one type of struct or `bool`, \
                         not on `{first}` and `{second}`; go member by member"
                    )));
                    }
                    second.expr
                }
            };
        let (op, ty) = match name {
            "memcmp" => (Primitive::Compare, Type::INT),
            "memset" => (Primitive::Fill, Type::Void),
            _ => (Primitive::Move, Type::Void),
        };
        if want == Want::Effect || op == Primitive::Compare {
            return Ok(Value::number(
                primitive(op, vec![first.expr, second, count?], ty, span),
                span,
            ));
        }
        let mut temporaries = Temporaries::default();
        let to = self.bind(first.expr, &mut temporaries);
        let expr = primitive(op, vec![to.clone(), second, count?], ty, span).then(to);
        Ok(Value::new(temporaries.around(expr), first.ty, span))
    }

    /// A pointer argument, without the cast to bytes that C programs often put on it.
    fn block(&mut self, arg: &ast::Expr) -> Outcome<Value> {
        if let ast::ExprKind::Cast(ty, inner) = &arg.kind
            && self.type_name(ty)?.pointee().is_some_and(Ty::is_byte)
            && !matches!(inner.kind, ast::ExprKind::Number(..))
        {
            return self.block(inner);
        }
        let value = self.value(arg)?;
        if value.ty.is_pointer() {
            Ok(value)
        } else {
            Err(self.mismatch(&value, "an array or a pointer"))
        }
    }

    /// Its result is derived from its argument in place, so it can be written through if that can.
    pub(super) fn strchr(
        &mut self,
        function: &Prototype,
        args: &[ast::Expr],
        span: Span,
    ) -> Outcome<Value> {
        let (mut args, mut temporaries) = (self.arguments(function, args)?, Temporaries::default());
        let text = self.bind(args.remove(0), &mut temporaries);
        let found = self.helper("__find", vec![text.clone(), args.remove(0)], span)?;
        let found = self.bind(found, &mut temporaries);
        let is_missing = found.clone().binary(Op::LLt, Expr::number(Scalar::I64, 0, span), span);
        let result = is_missing.select(Expr::zero(text.ty, span), text.offset(found, 1));
        Ok(Value::new(temporaries.around(result), function.result.clone(), span))
    }
}
