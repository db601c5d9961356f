//! The value of an expression. The tree walker and constant expressions both use this.

use super::{Callee, Expr, ExprKind, FuncId, Scalar, Type, Unit, Var, conversion};
use crate::Span;
use cminus_runtime::TrapKind;
use cminus_runtime::memory::{self, address};

/// The variables, and all else that an expression does not hold itself.
pub trait State {
    /// Why evaluation ended early.
    type Stop;
    fn trap(&mut self, kind: TrapKind, span: Span) -> Self::Stop;
    fn read(&mut self, var: Var, span: Span) -> Result<u64, Self::Stop>;
    /// The address of a function.
    fn function(&mut self, id: FuncId) -> u64;
    fn load(&mut self, address: u64, scalar: Scalar, span: Span) -> Result<u64, Self::Stop>;
    /// Carries out `effect`, which `expr` has asked for.
    fn perform(&mut self, effect: Effect, expr: &Expr) -> Result<u64, Self::Stop>;
}

pub enum Effect {
    Assign(Var, u64),
    Clear(Var),
    /// The statements of a block, which only a constant expression can meet.
    Run,
    Store(u64, Scalar, u64),
    Call(Callee, Vec<u64>),
}

pub fn evaluate<S: State>(expr: &Expr, unit: &Unit, state: &mut S) -> Result<u64, S::Stop> {
    let mut eval = |expr| evaluate(expr, unit, state);
    let value = match &expr.kind {
        ExprKind::Const(word) => Ok(*word),
        ExprKind::Function(id) => Ok(state.function(*id)),
        ExprKind::Read(var) => return state.read(*var, expr.span),
        ExprKind::Assign(var, value) => {
            let effect = Effect::Assign(*var, eval(value)?);
            return state.perform(effect, expr);
        }
        ExprKind::Clear(var) => return state.perform(Effect::Clear(*var), expr),
        ExprKind::Unary(op, a) => apply(*op, eval(a)?, 0),
        ExprKind::Binary(op, a, b) => apply(*op, eval(a)?, eval(b)?),
        ExprKind::Convert(a) => match (eval(a)?, a.ty, expr.ty) {
            (value, Type::Scalar(from), Type::Scalar(to)) => {
                conversion(from, to).try_fold(value, |value, op| apply(op, value, 0))
            }
            (value, ..) => Ok(value),
        },

        ExprKind::Load(pointer, _) => {
            let address = eval(pointer)?;
            return state.load(address, expr.ty.scalar(), expr.span);
        }
        ExprKind::Store(pointer, value, _) => {
            let effect = Effect::Store(eval(pointer)?, value.ty.scalar(), eval(value)?);
            return state.perform(effect, expr);
        }
        ExprKind::Offset(pointer, index, stride) => {
            Ok(address::indexed(eval(pointer)?, eval(index)? as i64, *stride))
        }
        ExprKind::Member(pointer, id, field) => {
            Ok(eval(pointer)?.wrapping_add(unit[*id].fields[*field].offset.into()))
        }
        ExprKind::Bound(index, length) => {
            let index = eval(index)?;
            memory::bound(index as i64, *length).map(|()| index)
        }

        ExprKind::And(a, b) => Ok(u64::from(eval(a)? != 0 && eval(b)? != 0)),
        ExprKind::Or(a, b) => Ok(u64::from(eval(a)? != 0 || eval(b)? != 0)),
        ExprKind::Conditional(condition, then, otherwise) => {
            let chosen = if eval(condition)? != 0 { then } else { otherwise };
            return eval(chosen);
        }
        ExprKind::Sequence(first, second) => return eval(first).and_then(|_| eval(second)),
        ExprKind::Keep(first, second) => Ok((eval(first)?, eval(second)?).0),
        ExprKind::Let(var, value, body) => {
            let effect = Effect::Assign(*var, eval(value)?);
            state.perform(effect, expr)?;
            return evaluate(body, unit, state);
        }
        ExprKind::Block(_) => return state.perform(Effect::Run, expr),
        ExprKind::Call(callee, args) => {
            let effect = Effect::Call(*callee, args.iter().map(eval).collect::<Result<_, _>>()?);
            return state.perform(effect, expr);
        }
    };
    value.map_err(|kind| state.trap(kind, expr.span))
}

fn apply(op: cminus_runtime::Op, a: u64, b: u64) -> Result<u64, TrapKind> {
    op.apply(a, b).ok_or(TrapKind::DivisionByZero)
}
