//! Expressions, and the places that some of them name.

use super::convert::{How, discard};
use super::declarator::{FUNCTION_POINTER, POINTER_TO_POINTER, VARIABLE_LENGTH};
use super::scope::Symbol;
use super::types::Kind;
use super::{Checker, Place, Target, Ty, Value, Want};
use crate::Span;
use crate::ast::{self, ExprKind as Ast, Name};
use crate::diagnostic::Outcome;
use crate::tree::{Expr, ExprKind, Layout, Scalar, StructId, Type, Var};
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
            Ast::Unary("&", operand) => self.address(operand, span),
            Ast::Unary(op @ ("-" | "+" | "~" | "!"), operand) => self.unary(op, operand, span),
            Ast::Step { op, target, postfix } => self.step(*op, target, *postfix, want, span),
            Ast::Binary(op, left, right) => self.binary(*op, left, right, want, span),
            Ast::Assign(op, target, value) => self.assign(*op, target, value, want, span),
            Ast::Conditional(operands) => self.conditional(operands, span),
            Ast::Call(callee, args) => self.call(callee, args, want, span),
            Ast::Cast(ty, operand) => self.cast(ty, operand, span),
            Ast::SizeOf(subject) | Ast::AlignOf(subject) => self.measure(expr, subject),
            _ => self.operand(expr).map(|operand| match operand {
                Operand::Value(value) => value,
                Operand::Place(place) => self.read(place),
            }),
        }
    }

    /// An expression that is not yet read, since it may be assigned, or measured, instead.
    pub(super) fn operand(&mut self, expr: &ast::Expr) -> Outcome<Operand> {
        let span = expr.span;
        let place = match &expr.kind {
            Ast::Name(name) => return self.name(name, span),
            Ast::Str(bytes) => self.string(bytes, span),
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
            ("__func__", None, Some(id)) => {
                return self
                    .string(self.unit[id].name.clone().as_bytes(), span)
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
            Symbol::Function(_) => {
                format!("`{name}` is a function, so it needs `(…)`. {FUNCTION_POINTER}")
            }
            Symbol::Parameter => VARIABLE_LENGTH.into(),
            Symbol::Typedef(_) | Symbol::Faulty => format!("`{name}` is a type, not a value"),
        };
        Err(self.error(span, message))
    }

    pub(super) fn variable(&self, var: Var, span: Span) -> Place {
        let ty = self.vars[var.index()].ty.clone();
        let target = match ty.is_aggregate() {
            true => Target::Memory(self.read_var(var, span)),
            false => Target::Var(var),
        };
        Place { target, ty, span }
    }

    pub(super) fn read(&mut self, Place { target, ty, span }: Place) -> Value {
        let expr = match (target, &ty.kind) {
            (Target::Memory(pointer), Kind::Array(element, _)) => {
                return Value::new(pointer, Ty::clone(element).pointer(), span);
            }
            (Target::Memory(pointer), Kind::Struct(_)) => pointer,
            (Target::Memory(pointer), _) => pointer.load(span),
            (Target::Var(var), _) => match self.vars[var.index()].constant {
                Some(word) => Expr::number(ty.stored(), word, span),
                None => self.read_var(var, span),
            },
        };
        let is_stored_string = ty.is_pointer() && matches!(expr.ty, Type::Scalar(_));
        let expr = if is_stored_string { self.stored_string(expr, &ty) } else { expr };
        Value::new(expr, ty.unqualified(), span)
    }

    fn address(&mut self, operand: &ast::Expr, span: Span) -> Outcome<Value> {
        let Operand::Place(Place { target, ty, .. }) = self.operand(operand)? else {
            return Err(self.error(operand.span, "`&` needs a variable, an element or a member"));
        };
        if ty.innermost().is_pointer() {
            return Err(self.error(span, POINTER_TO_POINTER));
        }
        let pointer = match target {
            Target::Memory(pointer) => pointer,
            Target::Var(var) => {
                let item = self.unit[var].ty.item();
                self.unit[var].object = Some(Layout::one(item));
                Expr::new(ExprKind::Read(var), Type::Pointer(item), span)
            }
        };
        Ok(Value::new(pointer, ty.pointer(), span))
    }

    fn dereference(&mut self, pointer: Value, span: Span) -> Outcome<Place> {
        match pointer.ty.pointee() {
            Some(ty) if ty.is_void() => {
                Err(self
                    .error(span, "a `void *` cannot be read; cast it to `unsigned char *` first"))
            }
            Some(ty) => Ok(Place { ty: ty.clone(), target: Target::Memory(pointer.expr), span }),
            None => Err(self.mismatch(&pointer, "an array or a pointer")),
        }
    }

    fn index(&mut self, array: &ast::Expr, index: &ast::Expr, span: Span) -> Outcome<Place> {
        let (array, index) = (self.value(array), self.value(index));
        let (array, index) = (array?, index?);
        if array.ty.pointee().or(index.ty.pointee()).is_none() {
            return Err(self.mismatch(&array, "an array or a pointer"));
        }
        self.pointer_sum(array, index, span).and_then(|element| self.dereference(element, span))
    }

    fn member(&mut self, of: &ast::Expr, name: &Name, arrow: bool, span: Span) -> Outcome<Place> {
        let (pointer, ty) = match (self.operand(of)?, arrow) {
            (Operand::Place(Place { target: Target::Memory(pointer), ty, .. }), false) => {
                (pointer, ty)
            }
            (Operand::Place(place), _) => {
                let value = self.read(place);
                (value.expr, value.ty)
            }
            (Operand::Value(value), _) => (value.expr, value.ty.qualified(!arrow)),
        };
        let (id, is_const) = match (&ty.kind, ty.pointee(), arrow) {
            (Kind::Struct(id), _, false) => (*id, ty.is_const),
            (_, Some(&Ty { kind: Kind::Struct(id), is_const }), true) => (id, is_const),
            (Kind::Struct(_), ..) => {
                return Err(self.error(of.span, "this is a struct, not a pointer; use `.`"));
            }
            (_, Some(Ty { kind: Kind::Struct(_), .. }), _) => {
                return Err(self.error(of.span, "this is a pointer to a struct; use `->`"));
            }
            _ => return Err(self.mismatch(&Value::new(pointer, ty, of.span), "a struct")),
        };
        let field = self.find_member(id, name)?;
        let ty = self.records[id.0 as usize].types[field].clone().qualified(is_const);
        Ok(Place { target: Target::Memory(self.field(pointer, id, field, span)), ty, span })
    }

    pub(super) fn field(&self, pointer: Expr, id: StructId, field: usize, span: Span) -> Expr {
        let ty = Type::Pointer(self.unit[id].fields[field].layout.item);
        Expr::new(ExprKind::Member(pointer.into(), id, field), ty, span)
    }

    fn cast(&mut self, name: &ast::TypeName, operand: &ast::Expr, span: Span) -> Outcome<Value> {
        let ty = self.type_name(name)?.unqualified();
        if ty.is_void() {
            return self.effect(operand).map(|effect| Value::new(discard(effect), ty, span));
        }
        if ty.is_aggregate() {
            return Err(self.error(span, "a cast must be to a number or a pointer"));
        }
        let value = Value { span, ..self.value(operand)? };
        let is_null = ty.pointee().is_some_and(Ty::is_void) && self.is_null(&value);
        let expr = self.convert(value, &ty, How::ByCast)?;
        Ok(Value::new(expr, if is_null { Kind::Null.into() } else { ty }, span))
    }

    fn measure(&mut self, expr: &ast::Expr, subject: &ast::Subject) -> Outcome<Value> {
        let (ty, span) = (self.subject(subject)?, expr.span);
        let size = self.size_of(&ty, span)?;
        let bytes = if matches!(expr.kind, Ast::SizeOf(_)) { size } else { self.align_of(&ty) };
        Ok(Value::number(Expr::number(Scalar::Size, bytes.into(), span), span))
    }
}
