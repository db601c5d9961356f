//! Expressions.

use super::convert::{How, discard};
use super::place::{Place, Target};
use super::scope::Symbol;
use super::types::Kind;
use super::{Checker, Ty, Value, Want};
use crate::Span;
use crate::ast::{self, ExprKind as Ast};
use crate::diagnostic::Outcome;
use crate::tree::{Expr, ExprKind, Scalar, Type};
use std::rc::Rc;

pub(super) enum Operand {
    Value(Value),
    Place(Place),
}

impl Operand {
    pub fn ty(&self) -> &Ty {
        match self {
            Self::Value(Value { ty, .. }) | Self::Place(Place { ty, .. }) => ty,
        }
    }
}

impl Value {
    pub fn new(expr: Expr, ty: impl Into<Ty>, span: Span) -> Self {
        Self { expr, ty: ty.into(), span }
    }

    /// A number, whose type in C is its type in the tree.
    pub fn number(expr: Expr, span: Span) -> Self {
        Self { ty: expr.ty.scalar().into(), expr, span }
    }
}

impl Checker<'_> {
    pub(super) fn value(&mut self, expr: &ast::Expr) -> Outcome<Value> {
        self.wanted(expr, Want::Value)
    }

    /// An expression whose value is not used.
    pub(super) fn effect(&mut self, expr: &ast::Expr) -> Outcome<Expr> {
        self.wanted(expr, Want::Effect).map(|value| value.expr)
    }

    pub(super) fn condition(&mut self, expr: &ast::Expr) -> Outcome<Expr> {
        self.value(expr).and_then(|value| self.truth(value))
    }

    pub(super) fn value_as(&mut self, expr: &ast::Expr, ty: &Ty) -> Outcome<Expr> {
        self.value(expr).and_then(|value| self.convert(value, ty, How::Implicitly))
    }

    pub(super) fn wanted(&mut self, expr: &ast::Expr, want: Want) -> Outcome<Value> {
        let span = expr.span;
        match &expr.kind {
            Ast::Number(ty, word) => Ok(Value::number(Expr::number(*ty, *word, span), span)),
            Ast::Longer(ty, word) => {
                Ok(Value::new(Expr::number(*ty, *word, span), Ty::longer(*ty), span))
            }
            Ast::Otherwise(operands) => self.otherwise(operands, span),
            Ast::Statements(stmts) => self.statement_expression(stmts, span),
            Ast::NextArgument(list, ty) => self.next_argument_of(list, ty, span),
            Ast::Unary("&", operand) => self.address(operand, span),
            Ast::Unary(op @ ("-" | "+" | "~" | "!"), operand) => self.unary(op, operand, span),
            Ast::Step { op, target, postfix } => self.step(*op, target, *postfix, want, span),
            Ast::Binary(op, left, right) => self.binary(*op, left, right, want, span),
            Ast::Assign(op, target, value) => self.assign(*op, target, value, want, span),
            Ast::Conditional(operands) => self.conditional(operands, span),
            Ast::Call(callee, args) => self.call(callee, args, want, span),
            Ast::Cast(ty, operand) => self.with_sizes(|checker| checker.cast(ty, operand, span)),
            Ast::SizeOf(subject) | Ast::AlignOf(subject) => {
                self.with_sizes(|checker| checker.measure(expr, subject))
            }
            _ => self.operand(expr).map(|operand| self.read_operand(operand)),
        }
    }

    pub(super) fn read_operand(&mut self, operand: Operand) -> Value {
        match operand {
            Operand::Value(value) => value,
            Operand::Place(place) => self.read(place),
        }
    }

    /// An expression that is not yet read, since it may be assigned, or measured, instead.
    pub(super) fn operand(&mut self, expr: &ast::Expr) -> Outcome<Operand> {
        let span = expr.span;
        let place = match &expr.kind {
            Ast::Name(name) => return self.name(name, span),
            Ast::Str(text) => self.string(text, span),
            Ast::Generic(subject, choices) => return self.generic(subject, choices, span),
            Ast::Unary("*", pointer) => {
                self.value(pointer).and_then(|it| self.dereference(it, span))
            }
            Ast::Index(array, index) => self.index(array, index, span),
            Ast::Member { of, field, arrow } => self.member(of, field, *arrow, span),
            Ast::Compound(ty, initializer) => self.compound_literal(ty, initializer, span),
            _ => return self.value(expr).map(Operand::Value),
        };
        place.map(Operand::Place)
    }

    fn name(&mut self, name: &Rc<str>, span: Span) -> Outcome<Operand> {
        match (&**name, self.lookup(name), self.body.id) {
            ("nullptr" | "NULL", None, _) => {
                let ty = Ty::from(Kind::Null);
                return Ok(Operand::Value(Value::new(Expr::zero(ty.tree(), span), ty, span)));
            }
            ("__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__", None, Some(id)) => {
                return self
                    .string(&ast::Text::narrow(self.unit[id].name.as_bytes()), span)
                    .map(Operand::Place);
            }
            _ => {}
        }
        let message = match self.resolve(name, span)? {
            Symbol::Variable(var) => match &self.vars[var.index()] {
                info if info.owner.is_none()
                    || info.owner == self.body.id
                    || info.constant.is_some() =>
                {
                    return Ok(Operand::Place(self.variable(var, span)));
                }
                _ => format!(
                    "only the program's own statements can see `{name}`; pass it as an argument"
                ),
            },
            Symbol::Constant(ty, word) => {
                return Ok(Operand::Value(Value::number(Expr::number(ty, word, span), span)));
            }
            Symbol::Function(function) => {
                let address = Expr::new(
                    ExprKind::Function(self.addressable(&function)?),
                    Type::POINTER,
                    span,
                );
                let ty = Kind::Function(function.ty.clone()).into();
                return Ok(Operand::Place(Place::new(Target::Memory(address), ty, span)));
            }
            Symbol::Typedef(_) | Symbol::Faulty => format!("`{name}` is a type, not a value"),
        };
        Err(self.error(span, message))
    }

    fn cast(&mut self, name: &ast::TypeName, operand: &ast::Expr, span: Span) -> Outcome<Value> {
        let ty = self.type_name(name)?.unqualified();
        if ty.is_void() {
            return self.effect(operand).map(|effect| Value::new(discard(effect), ty, span));
        }
        let value = Value { span, ..self.value(operand)? };
        if ty.tree() == Type::POINTER && !ty.is_pointer() && !ty.matches(&value.ty) {
            return Err(self.error(span, "a cast must be to a number or a pointer"));
        }
        let is_null = ty.pointee().is_some_and(Ty::is_void) && self.is_null(&value);
        let expr = self.convert(value, &ty, How::ByCast)?;
        Ok(Value::new(expr, if is_null { Kind::Null.into() } else { ty }, span))
    }

    fn measure(&mut self, expr: &ast::Expr, subject: &ast::Subject) -> Outcome<Value> {
        let (ty, span) = (self.subject(subject)?, expr.span);
        if ty.function().is_some() && matches!(expr.kind, Ast::AlignOf(_)) {
            return Err(self.error(span, "a function has no alignment"));
        }
        let size = self.bytes_of(&ty, span)?;
        let alignment = || Expr::number(Scalar::Size, self.align_of(&ty).into(), span);
        Ok(Value::number(
            if matches!(expr.kind, Ast::SizeOf(_)) { size } else { alignment() },
            span,
        ))
    }

    /// What `check` gives, after the sizes of the arrays of variable length that it has met.
    fn with_sizes(&mut self, check: impl FnOnce(&mut Self) -> Outcome<Value>) -> Outcome<Value> {
        let before = self.body.sizes.len();
        let value = check(self)?;
        Ok(Value { expr: self.after_sizes(before, value.expr), ..value })
    }
}
