//! Places: variables, elements and members. How they are found, read and pointed to.

use super::bit_field;
use super::convert::to_scalar;
use super::expr::Operand;
use super::record::Step;
use super::types::{Kind, Qualifiers};
use super::{Checker, Ty, Value};
use crate::Span;
use crate::ast::{self, Name};
use crate::diagnostic::Outcome;
use crate::tree::{Bits, Expr, ExprKind, Scalar, Type, Var, Variable, Volatility};
use cminus_runtime::Op;

/// An expression that names memory, or a variable.
#[derive(Clone)]
pub(super) struct Place {
    pub target: Target,
    pub ty: Ty,
    pub span: Span,
    limit: Limit,
}

#[derive(Clone)]
pub(super) enum Target {
    /// A variable that is a number or a pointer.
    Var(Var),
    /// What this pointer points to.
    Memory(Expr),
    /// A bit-field, whose first byte this points to.
    Bits(Expr, Bits),
}

/// What an index that is written on an array is held to.
#[derive(Clone, Copy, PartialEq)]
enum Limit {
    /// The object, as for any pointer.
    Object,
    /// The array, which is a member.
    Member,
    /// The member that this is a row of.
    Row,
}

impl Place {
    pub fn new(target: Target, ty: Ty, span: Span) -> Self {
        Self { target, ty, span, limit: Limit::Object }
    }

    pub fn volatility(&self) -> Volatility {
        if self.ty.qualifiers.is_volatile { Volatility::Volatile } else { Volatility::Plain }
    }
}

/// `pointer` without the checks of its indices, since only an access may trap.
fn unchecked(pointer: Expr) -> Expr {
    let Expr { kind, ty, span, .. } = pointer;
    let kind = match kind {
        ExprKind::Member(base, id, field) => ExprKind::Member(unchecked(*base).into(), id, field),
        ExprKind::Offset(base, index, stride) => {
            let index = if let ExprKind::Bound(index, _) = index.kind { index } else { index };
            ExprKind::Offset(unchecked(*base).into(), index, stride)
        }
        kind => kind,
    };
    Expr::new(kind, ty, span)
}

impl Checker<'_> {
    pub(super) fn variable(&self, var: Var, span: Span) -> Place {
        let ty = self.vars[var.index()].ty.clone();
        let target = match ty.is_aggregate() {
            true => Target::Memory(self.read_var(var, span)),
            false => Target::Var(var),
        };
        Place::new(target, ty, span)
    }

    pub(super) fn read(&mut self, place: Place) -> Value {
        let volatility = place.volatility();
        let Place { target, ty, span, .. } = place;
        let expr = match (target, &ty.kind) {
            (Target::Memory(pointer), Kind::Array(element, _)) => {
                return Value::new(unchecked(pointer), Ty::clone(element).pointer(), span);
            }
            (Target::Memory(pointer), Kind::Function(_)) => {
                return Value::new(pointer, ty.pointer(), span);
            }
            (Target::Memory(pointer), Kind::Struct(_)) => pointer,
            (Target::Memory(pointer), Kind::Void) => super::convert::discard(pointer),
            (Target::Memory(pointer), _) => {
                Expr::new(ExprKind::Load(pointer.into(), volatility), ty.tree(), span)
            }
            (Target::Bits(start, bits), _) => {
                let value = self.read_bits(start, &ty, bits, span);
                return Value::new(value, bit_field::promoted(&ty, bits), span);
            }
            (Target::Var(var), _) => match self.vars[var.index()].constant {
                Some(word) => Expr::number(ty.stored(), word, span),
                None => self.read_var(var, span),
            },
        };
        Value::new(expr, ty.unqualified(), span)
    }

    pub(super) fn address(&mut self, operand: &ast::Expr, span: Span) -> Outcome<Value> {
        let Operand::Place(Place { target, ty, .. }) = self.operand(operand)? else {
            return Err(self.error(operand.span, "`&` needs a variable, an element or a member"));
        };
        let pointer = match target {
            Target::Memory(pointer) => unchecked(pointer),
            Target::Bits(..) => return Err(self.error(span, "a bit-field has no address")),
            Target::Var(var) => {
                let object = self.object_for(var);
                self.read_var(object, span)
            }
        };
        Ok(Value::new(pointer, ty.pointer(), span))
    }

    /// The object that a number moves into, since its address is taken.
    fn object_for(&mut self, var: Var) -> Var {
        if let Some(&object) = self.moved.get(&var) {
            return object;
        }
        let Variable { name, home, span, .. } = &self.unit[var];
        let ty = self.vars[var.index()].ty.clone();
        let object = self.new_variable(name.clone(), ty.clone(), *home, *span);
        (self.unit[object].ty, self.unit[object].object) = (Type::POINTER, Some(ty.layout()));
        self.moved.insert(var, object);
        object
    }

    pub(super) fn dereference(&mut self, pointer: Value, span: Span) -> Outcome<Place> {
        match pointer.ty.pointee() {
            Some(ty) => Ok(Place::new(Target::Memory(pointer.expr), ty.clone(), span)),
            None => Err(self.mismatch(&pointer, "an array or a pointer")),
        }
    }

    pub(super) fn index(
        &mut self,
        array: &ast::Expr,
        index: &ast::Expr,
        span: Span,
    ) -> Outcome<Place> {
        let (array, index) = (self.operand(array), self.value(index));
        let (array, index) = (array?, index?);
        let has_constant_size = matches!(&array, Operand::Place(place) if place.ty.size.is_none()
 && !matches!(&place.ty.kind, Kind::Array(element, _) if element.size.is_some()));
        if has_constant_size
            && let Operand::Place(Place {
                target: Target::Memory(start),
                ty: Ty { kind: Kind::Array(element, len), .. },
                limit,
                ..
            }) = array
        {
            let (index, stride) = (self.subscript(index)?, self.unit.size_of(&element.layout()));
            let pointer = element_of(start, index, len.unwrap_or(0), stride, limit, span);
            let limit = if limit == Limit::Object { limit } else { Limit::Row };
            return Ok(Place {
                target: Target::Memory(pointer),
                ty: Ty::clone(&element),
                span,
                limit,
            });
        }
        let array = self.read_operand(array);
        if array.ty.pointee().or(index.ty.pointee()).is_none() {
            return Err(self.mismatch(&array, "an array or a pointer"));
        }
        self.pointer_sum(array, index, span).and_then(|element| self.dereference(element, span))
    }

    pub(super) fn member(
        &mut self,
        of: &ast::Expr,
        name: &Name,
        arrow: bool,
        span: Span,
    ) -> Outcome<Place> {
        let (pointer, ty) = match (self.operand(of)?, arrow) {
            (
                Operand::Place(Place {
                    target: Target::Memory(pointer),
                    ty: ty @ Ty { kind: Kind::Struct(_), .. },
                    ..
                }),
                false,
            ) => (pointer, ty),
            (operand, _) => {
                let value = self.read_operand(operand);
                // A struct that is only a value cannot be changed.
                (value.expr, if arrow { value.ty } else { value.ty.qualified(Qualifiers::CONST) })
            }
        };
        let (id, qualifiers) = match (&ty.kind, ty.pointee(), arrow) {
            (Kind::Struct(id), _, false) => (*id, ty.qualifiers),
            (_, Some(&Ty { kind: Kind::Struct(id), qualifiers, .. }), true) => (id, qualifiers),
            (Kind::Struct(_), ..) => {
                return Err(self.error(of.span, "this is a struct, not a pointer; use `.`"));
            }
            (_, Some(Ty { kind: Kind::Struct(_), .. }), _) => {
                return Err(self.error(of.span, "this is a pointer to a struct; use `->`"));
            }
            _ => {
                return Err(
                    self.mismatch(&Value::new(pointer, ty.unqualified(), of.span), "a struct")
                );
            }
        };
        let steps = self.find_member(id, name)?;
        let pointer = steps.iter().fold(pointer, |pointer, &step| field(pointer, step, span));
        let type_of = |step: &Step| &self.records[step.owner.0 as usize].types[step.field];
        let qualifiers =
            steps.iter().fold(qualifiers, |outer, step| outer | type_of(step).qualifiers);
        let last = &steps[steps.len() - 1];
        let fields = &self.unit[last.owner].fields;
        // Real C reaches past the end of such arrays on purpose.
        let is_open = last.field + 1 == fields.len()
            || fields[last.field].layout.len() == 0
            || steps.iter().any(|step| self.unit[step.owner].is_union);
        let target = match fields[last.field].bits {
            Some(bits) => Target::Bits(pointer, bits),
            None => Target::Memory(pointer),
        };
        let limit = if is_open { Limit::Object } else { Limit::Member };
        Ok(Place { target, ty: type_of(last).clone().qualified(qualifiers), span, limit })
    }
}

/// From a pointer to a struct, a pointer to one of its fields.
pub(super) fn field(pointer: Expr, step: Step, span: Span) -> Expr {
    Expr::new(ExprKind::Member(pointer.into(), step.owner, step.field), Type::POINTER, span)
}

/// A pointer to element `index` of the `len` at `start`. Rows count as one flat array.
fn element_of(start: Expr, index: Expr, len: u32, stride: u32, limit: Limit, span: Span) -> Expr {
    let bound = |index: Expr, len: u32| {
        let ty = index.ty;
        Expr::new(ExprKind::Bound(index.into(), len), ty, span)
    };
    match (limit, &start.kind) {
        (Limit::Row, ExprKind::Offset(member, row, _))
            if let ExprKind::Bound(row, rows) = &row.kind =>
        {
            let before = to_scalar(Expr::clone(row), Scalar::I64).binary(
                Op::Scale,
                Expr::number(Scalar::I64, len.into(), span),
                span,
            );
            let flat = before.binary(Op::LAdd, to_scalar(index, Scalar::I64), span);
            Expr::clone(member).offset(bound(flat, rows * len), stride)
        }
        (Limit::Member, _) => start.offset(bound(index, len), stride),
        _ => start.offset(index, stride),
    }
}
