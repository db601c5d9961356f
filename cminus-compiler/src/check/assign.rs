//! Assignment. `op=`, `++` and `--` are lowered here.

use super::bit_field;
use super::convert::How;
use super::expr::Operand;
use super::initializer::balanced;
use super::place::{Place, Target};
use super::types::Kind;
use super::{Checker, Temporaries, Ty, Value, Want};
use crate::Span;
use crate::ast::{self, Operator};
use crate::diagnostic::Outcome;
use crate::tree::{Callee, Expr, ExprKind, Item, Layout, Scalar, Type};
use cminus_runtime::Primitive;

const MAX_MEMBER_COPIES: usize = 8;

impl Checker<'_> {
    fn assignable(&mut self, target: &ast::Expr) -> Outcome<Place> {
        let Operand::Place(place) = self.operand(target)? else {
            return Err(
                self.error(target.span, "only a variable, an element or a member can be assigned")
            );
        };
        let problem = match place.ty.kind {
            Kind::Array(..) => "an array cannot be assigned; use a loop, or `memcpy`",
            Kind::Function(_) => "a function cannot be assigned; use a pointer to one",
            Kind::Void => "a `void *` cannot be written through; cast it first",
            _ if place.ty.is_const() => "this is `const`, so it cannot be changed",
            _ => return Ok(place),
        };
        Err(self.error(target.span, problem))
    }

    pub(super) fn assign(
        &mut self,
        op: Operator,
        target: &ast::Expr,
        value: &ast::Expr,
        want: Want,
        span: Span,
    ) -> Outcome<Value> {
        let (place, value) = (self.assignable(target), self.value(value));
        self.update(op, place?, value?, want, span)
    }

    /// Assigns a value that the source does not spell.
    pub(super) fn assign_value(
        &mut self,
        target: &ast::Expr,
        value: Value,
        span: Span,
    ) -> Outcome<Expr> {
        let place = self.assignable(target)?;
        self.update(("=", span), place, value, Want::Effect, span).map(|value| value.expr)
    }

    fn update(
        &mut self,
        (symbol, at): Operator,
        mut place: Place,
        mut value: Value,
        want: Want,
        span: Span,
    ) -> Outcome<Value> {
        let (mut first, ty) = (Temporaries::default(), place.ty.clone());
        if symbol != "=" || want == Want::Value {
            self.pin(&mut place, value.expr.has_effect, &mut first);
        }
        if symbol != "=" {
            // The target is read after the effects of the right side.
            if value.expr.has_effect {
                value.expr = self.bind(value.expr, &mut first);
            }
            let old = self.read(place.clone());
            value = self.combine((&symbol[..symbol.len() - 1], at), old, value, span)?;
        }
        let mut new = self.convert(value, &ty, How::Implicitly)?;
        let volatility = place.volatility();
        let store = |to: Expr, value: Expr| {
            Expr::new(ExprKind::Store(to.into(), value.into(), volatility), Type::Void, place.span)
        };
        let expr = match (place.target, want) {
            (Target::Bits(to, bits), _) => {
                let to = self.bind(to, &mut first);
                new = self.bind(new, &mut first);
                let write = self.write_bits(to, new.clone(), bits, place.span);
                let expr = if want == Want::Effect {
                    write
                } else {
                    write.then(bit_field::truncated(new, &ty, bits))
                };
                return Ok(Value::new(first.around(expr), bit_field::promoted(&ty, bits), span));
            }
            (Target::Var(var), _) => new.assign_to(var, place.span),
            (Target::Memory(to), Want::Effect) if ty.is_aggregate() => {
                self.copy(to, new, &ty, span)?
            }
            (Target::Memory(to), _) if ty.is_aggregate() => {
                self.copy(to.clone(), new, &ty, span)?.then(to)
            }
            (Target::Memory(to), Want::Effect) => store(to, new),
            (Target::Memory(to), Want::Value) => {
                new = self.bind(new, &mut first);
                store(to, new.clone()).then(new)
            }
        };
        Ok(Value::new(first.around(expr), ty.unqualified(), span))
    }

    /// Works out where `place` is now, unless doing so again later is sure to give the same.
    fn pin(&mut self, place: &mut Place, effects_follow: bool, first: &mut Temporaries) {
        if let Target::Memory(pointer) | Target::Bits(pointer, _) = &mut place.target
            && (effects_follow || !pointer.is_pure())
            && !self.is_fixed(pointer)
        {
            let original = std::mem::replace(pointer, Expr::zero(Type::Void, place.span));
            *pointer = self.bind(original, first);
        }
    }

    /// Whether `pointer` is a constant distance into a named object.
    fn is_fixed(&self, pointer: &Expr) -> bool {
        match &pointer.kind {
            ExprKind::Read(var) => self.unit[*var].object.is_some(),
            ExprKind::Offset(base, index, _) => {
                matches!(index.kind, ExprKind::Const(_)) && self.is_fixed(base)
            }
            ExprKind::Member(base, ..) => self.is_fixed(base),
            _ => false,
        }
    }

    pub(super) fn step(
        &mut self,
        (symbol, at): Operator,
        target: &ast::Expr,
        postfix: bool,
        want: Want,
        span: Span,
    ) -> Outcome<Value> {
        let place = self.assignable(target)?;
        let (op, one) =
            ((if symbol == "++" { "+=" } else { "-=" }, at), Value::number(Expr::int(1, at), at));
        if !postfix || want == Want::Effect {
            return self.update(op, place, one, want, span);
        }
        self.update_afterwards(op, place, one, span)
    }

    /// Adds `count` to `target`, and gives what it was before.
    pub(super) fn advance_by(
        &mut self,
        target: &ast::Expr,
        count: i32,
        span: Span,
    ) -> Outcome<Value> {
        let place = self.assignable(target)?;
        self.update_afterwards(
            ("+=", span),
            place,
            Value::number(Expr::int(count, span), span),
            span,
        )
    }

    fn update_afterwards(
        &mut self,
        op: Operator,
        mut place: Place,
        value: Value,
        span: Span,
    ) -> Outcome<Value> {
        let mut first = Temporaries::default();
        self.pin(&mut place, false, &mut first);
        let old = self.read(place.clone());
        let (ty, change) = (old.expr.ty, self.update(op, place, value, Want::Effect, span)?.expr);
        let expr = Expr::new(ExprKind::Keep(old.expr.into(), change.into()), ty, span);
        Ok(Value::new(first.around(expr), old.ty, span))
    }

    /// Copies a struct. A small one goes member by member, so that it can live in registers.
    pub(super) fn copy(&mut self, to: Expr, from: Expr, ty: &Ty, span: Span) -> Outcome<Expr> {
        let (size, item) = (self.size_of(ty, span)?, ty.layout().item);
        let mut numbers = Vec::new();
        if self.numbers_in(&Layout::one(item), 0, &mut numbers).is_none() || numbers.is_empty() {
            return Ok(copy_bytes(to, from, size, span));
        }
        let mut first = Temporaries::default();
        let (to, from) = (
            self.bind(Expr { span, ..to }, &mut first),
            self.bind(Expr { span, ..from }, &mut first),
        );
        let copy = |(offset, scalar)| {
            let value = self.part(from.clone(), item, offset, None).load(scalar, span);
            self.part(to.clone(), item, offset, None).store(value, span)
        };
        Ok(first.around(balanced(numbers.into_iter().map(copy).collect(), Expr::then)))
    }

    /// Lists the numbers in the `layout` at `offset`, unless there are many, or they share bytes.
    fn numbers_in(
        &self,
        layout: &Layout,
        offset: u32,
        numbers: &mut Vec<(u32, Scalar)>,
    ) -> Option<()> {
        let size = self.unit.element(layout.item).size();
        (0..layout.len()).map(|index| offset + index * size).try_for_each(|offset| {
            match layout.item {
                Item::Scalar(scalar) => {
                    (numbers.len() < MAX_MEMBER_COPIES).then(|| numbers.push((offset, scalar)))
                }
                Item::Struct(id)
                    if self.unit[id].is_union
                        || size == 0
                        || self.unit[id].fields.iter().any(|field| field.bits.is_some()) =>
                {
                    None
                }
                Item::Struct(id) => self.unit[id]
                    .fields
                    .iter()
                    .try_for_each(|it| self.numbers_in(&it.layout, offset + it.offset, numbers)),
            }
        })
    }
}

pub fn copy_bytes(to: Expr, from: Expr, size: u32, span: Span) -> Expr {
    let args = vec![to, from, Expr::number(Scalar::U64, size.into(), span)];
    Expr::new(ExprKind::Call(Callee::Primitive(Primitive::Move), args), Type::Void, span)
}
