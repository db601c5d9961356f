//! The value of an expression. The tree walker and constant expressions both use this.

use super::{Callee, Expr, ExprKind, Scalar, StructId, Type, Unit, Var, conversion};
use crate::Span;
use cminus_runtime::{Member, TrapKind, Value};

/// The variables, and all else that an expression does not hold itself.
pub trait State {
    /// Why evaluation ended early.
    type Stop;
    fn trap(&mut self, kind: TrapKind, span: Span) -> Self::Stop;
    fn read(&mut self, var: Var, span: Span) -> Result<Value, Self::Stop>;
    fn load(&mut self, address: usize, scalar: Scalar) -> u64;
    /// Carries out `effect`, which `expr` has asked for.
    fn perform(&mut self, effect: Effect, expr: &Expr) -> Result<Value, Self::Stop>;
}

pub enum Effect {
    Assign(Var, Value),
    Clear(Var),
    Store(usize, Scalar, u64),
    Call(Callee, Vec<Value>),
}

pub fn evaluate<S: State>(expr: &Expr, unit: &Unit, state: &mut S) -> Result<Value, S::Stop> {
    let mut eval = |expr| evaluate(expr, unit, state);
    let truth = |holds: bool| Value::number(holds.into());
    let value = match &expr.kind {
        ExprKind::Const(word) => Ok(Value::number(*word)),
        ExprKind::Read(var) => return state.read(*var, expr.span),
        ExprKind::Assign(var, value) => {
            let effect = Effect::Assign(*var, eval(value)?);
            return state.perform(effect, expr);
        }
        ExprKind::Clear(var) => return state.perform(Effect::Clear(*var), expr),
        ExprKind::Unary(op, a) => apply(*op, eval(a)?.word, 0),
        ExprKind::Binary(op, a, b) => apply(*op, eval(a)?.word, eval(b)?.word),
        ExprKind::Convert(a) => match (eval(a)?, a.ty, expr.ty) {
            (value, Type::Scalar(from), Type::Scalar(to)) => {
                conversion(from, to).try_fold(value, |value, op| apply(op, value.word, 0))
            }
            (value, ..) => Ok(value),
        },

        ExprKind::Load(pointer) => {
            let (pointer, scalar) = (eval(pointer)?, expr.ty.scalar());
            pointer.address(scalar.size()).map(|address| Value::number(state.load(address, scalar)))
        }
        ExprKind::Store(pointer, value) => {
            let (scalar, pointer, value) = (pointer.ty.scalar(), eval(pointer)?, eval(value)?);
            match pointer.address(scalar.size()) {
                Ok(address) => {
                    return state.perform(Effect::Store(address, scalar, value.word), expr);
                }
                Err(trap) => Err(trap),
            }
        }
        ExprKind::Offset(pointer, index, stride) => {
            Ok(eval(pointer)?.offset(eval(index)?.word as i64, *stride))
        }
        ExprKind::Member(pointer, id, field) => eval(pointer)?.member(unit.member(*id, *field)),
        ExprKind::Narrow(pointer, len) => eval(pointer)?.narrow(eval(len)?.word as u32),
        ExprKind::Same(p, q) => Ok(truth(eval(p)? == eval(q)?)),
        ExprKind::Distance(p, q) => eval(p)?.distance(eval(q)?).map(Value::number),

        ExprKind::And(a, b) => Ok(truth(eval(a)?.word != 0 && eval(b)?.word != 0)),
        ExprKind::Or(a, b) => Ok(truth(eval(a)?.word != 0 || eval(b)?.word != 0)),
        ExprKind::Conditional(condition, then, otherwise) => {
            let chosen = if eval(condition)?.word != 0 { then } else { otherwise };
            return eval(chosen);
        }
        ExprKind::Sequence(first, second) => return eval(first).and_then(|_| eval(second)),
        ExprKind::Keep(first, second) => Ok((eval(first)?, eval(second)?).0),
        ExprKind::Let(var, value, body) => {
            let effect = Effect::Assign(*var, eval(value)?);
            state.perform(effect, expr)?;
            return evaluate(body, unit, state);
        }
        ExprKind::Call(callee, args) => {
            let effect = Effect::Call(*callee, args.iter().map(eval).collect::<Result<_, _>>()?);
            return state.perform(effect, expr);
        }
    };
    value.map_err(|kind| state.trap(kind, expr.span))
}

fn apply(op: cminus_runtime::Op, a: u64, b: u64) -> Result<Value, TrapKind> {
    op.apply(a, b).map(Value::number).ok_or(TrapKind::DivisionByZero)
}

impl Unit {
    /// Where a field lies in its struct.
    pub(crate) fn member(&self, id: StructId, field: usize) -> Member {
        let field = &self[id].fields[field];
        let size = self.element(field.layout.item).size();
        Member { of: self[id].size, offset: field.offset, size, len: field.layout.len() }
    }
}
