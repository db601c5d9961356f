//! Variadic functions.
//!
//! The caller puts the further arguments in an array, and passes that as a last argument. Each has
//! two words, its class and its value, and a class of 0 ends them. A `va_list` points to the next.

use super::builtin::primitive;
use super::convert::to_scalar;
use super::initializer::balanced;
use super::{Checker, Temporaries, Ty, Value};
use crate::diagnostic::Outcome;
use crate::tree::{Expr, Scalar, Type};
use crate::{Span, ast};
use cminus_runtime::{Op, Primitive};

/// What an argument is, as far as reading it as something else could only give nonsense.
#[derive(Clone, Copy)]
enum Class {
    Integer = 1,
    Float,
    Struct,
}

fn class_of(ty: &Ty) -> Class {
    match ty.scalar() {
        Some(scalar) if scalar.is_float() => Class::Float,
        _ if ty.is_aggregate() => Class::Struct,
        _ => Class::Integer,
    }
}

fn word(list: &Expr, index: usize) -> Expr {
    list.clone().offset(Expr::int(index as i32, list.span), 8)
}

/// How a value of type `ty` is held.
fn held_as(ty: &Ty) -> Scalar {
    match class_of(ty) {
        Class::Float => Scalar::F64,
        _ if ty.scalar().is_some() => Scalar::I64,
        _ => Scalar::Pointer,
    }
}

impl Checker<'_> {
    /// The array for arguments that are promoted already.
    pub(super) fn further_arguments(&mut self, args: Vec<Value>, span: Span) -> Expr {
        let array =
            self.scratch(Ty::from(Scalar::I64).array(Some(2 * args.len() as u32 + 1)), span);
        let list = self.read_var(array, span);
        let mut effects = Vec::new();
        for (index, Value { expr, ty, .. }) in args.into_iter().enumerate() {
            effects.push(
                word(&list, 2 * index)
                    .store(Expr::number(Scalar::I64, class_of(&ty) as u64, span), span),
            );
            effects.push(word(&list, 2 * index + 1).store(to_scalar(expr, held_as(&ty)), span));
        }
        effects.push(list);
        balanced(effects, Expr::then)
    }

    /// `va_start(list, …)`
    pub(super) fn start_arguments(&mut self, list: &ast::Expr, span: Span) -> Outcome<Expr> {
        let Some(further) = self.body.further_arguments else {
            return Err(self
                .error(span, "`va_start` belongs in a function whose parameters end with `...`"));
        };
        let start = Value::new(self.read_var(further, span), Ty::from(Scalar::I64).pointer(), span);
        self.assign_value(list, start, span).map(super::convert::discard)
    }

    /// `va_arg(list, type)`
    pub(super) fn next_argument_of(
        &mut self,
        list: &ast::Expr,
        name: &ast::TypeName,
        span: Span,
    ) -> Outcome<Value> {
        let ty = self.type_name(name)?.unqualified();
        self.size_of(&ty, span)?;
        let before = self.advance_by(list, 2, span)?;
        if !before.ty.matches(&Ty::from(Scalar::I64).pointer()) {
            return Err(self.mismatch(&before, "a `va_list`"));
        }
        let mut first = Temporaries::default();
        let at = self.bind(Expr { span, ..before.expr }, &mut first);
        let class = Expr::number(Scalar::I64, class_of(&ty) as u64, span);
        let is_there = word(&at, 0).load(Scalar::I64, span).binary(Op::LEq, class, span);
        let missing = primitive(Primitive::NoArgument, Vec::new(), Type::Void, span);
        let check = is_there.select(Expr::zero(Type::Void, span), missing);
        let value = to_scalar(word(&at, 1).load(held_as(&ty), span), ty.tree().scalar());
        Ok(Value::new(first.around(check.then(value)), ty, span))
    }
}
