//! Lifts parts of expressions out as statements, where control may leave from them.
//!
//! ```text
//! x = a() + ({ s; b; });    →    tmp = a(); s; x = tmp + b;
//! ```

use super::Checker;
use crate::Span;
use crate::tree::{Expr, ExprKind, Stmt, Type};
use cminus_runtime::Op;

/// What to lift, beside the blocks of statement expressions.
pub struct Lift<'a> {
    pub picks: &'a dyn Fn(&Expr) -> bool,
    /// What runs straight after each of those.
    pub then: &'a [Stmt],
}

impl Lift<'_> {
    pub const BLOCKS: Lift<'static> = Lift { picks: &|_| false, then: &[] };

    fn is_in(&self, expr: &Expr) -> bool {
        expr.has_effect
            && (matches!(expr.kind, ExprKind::Block(_))
                || (self.picks)(expr)
                || expr.operands().any(|operand| self.is_in(operand)))
    }
}

fn take(expr: &mut Expr) -> Expr {
    std::mem::replace(expr, Expr::zero(Type::Void, Span::default()))
}

impl Checker<'_> {
    /// Flattens every statement of `list`, at any depth.
    pub(super) fn flatten_all(&mut self, list: &mut Vec<Stmt>, lift: &Lift) {
        for mut stmt in std::mem::take(list) {
            stmt.bodies_mut().into_iter().for_each(|body| self.flatten_all(body, lift));
            self.flatten(stmt, lift, list);
        }
    }

    /// Adds `stmt` to `out`, with its own expressions flattened.
    pub(super) fn flatten(&mut self, stmt: Stmt, lift: &Lift, out: &mut Vec<Stmt>) {
        if !stmt.exprs().into_iter().any(|expr| lift.is_in(expr)) {
            return out.push(stmt);
        }
        let mut steps = Vec::new();
        match stmt {
            Stmt::Declare(var, Some(value)) => {
                let span = value.span;
                out.push(Stmt::Declare(var, None));
                self.lift_effect(value.assign_to(var, span), lift, &mut steps);
            }
            Stmt::Expr(expr) => self.lift_effect(expr, lift, &mut steps),
            Stmt::Loop(label, Some(condition), body) => {
                let span = condition.span;
                let is_done = self.lift_value(condition, lift, &mut steps).unary(Op::Not);
                steps.push(Stmt::If(vec![(is_done, vec![Stmt::Break(label, span)])], Vec::new()));
                steps.extend(body);
                return out.push(Stmt::Loop(label, None, steps));
            }
            Stmt::If(arms, otherwise) if arms.len() > 1 => {
                // One after another, so that a long chain does not nest.
                let end = self.body.jumps.fresh();
                for (condition, mut body) in arms {
                    body.push(Stmt::Break(end, condition.span));
                    self.flatten(Stmt::If(vec![(condition, body)], Vec::new()), lift, &mut steps);
                }
                steps.extend(otherwise);
                return out.push(Stmt::Block(Some(end), steps));
            }
            mut stmt => {
                for expr in stmt.exprs_mut() {
                    *expr = self.lift_value(take(expr), lift, &mut steps);
                }
                steps.push(stmt);
            }
        }
        out.push(Stmt::Block(None, steps));
    }

    fn lift_effect(&mut self, expr: Expr, lift: &Lift, steps: &mut Vec<Stmt>) {
        let rest = self.lift_value(super::convert::discard(expr), lift, steps);
        steps.extend((!rest.is_pure()).then_some(Stmt::Expr(rest)));
    }

    /// Evaluates `expr` among the steps, and gives what reads its value.
    fn spill(&mut self, expr: Expr, steps: &mut Vec<Stmt>) -> Expr {
        let (ty, span) = (expr.ty, expr.span);
        match expr.kind {
            ExprKind::Const(_) | ExprKind::Function(_) => expr,
            ExprKind::Read(var) if self.unit[var].object.is_some() => expr,
            _ if ty == Type::Void => {
                steps.push(Stmt::Expr(expr));
                Expr::zero(ty, span)
            }
            _ => {
                let var = self.temporary_of(ty, span);
                steps.push(Stmt::Declare(var, Some(expr)));
                self.read_var(var, span)
            }
        }
    }

    /// Adds to `steps` all that must be lifted from `expr`, and gives the rest of it.
    fn lift_value(&mut self, mut expr: Expr, lift: &Lift, steps: &mut Vec<Stmt>) -> Expr {
        if !lift.is_in(&expr) {
            return expr;
        }
        let (ty, span) = (expr.ty, expr.span);
        let truth = |holds| Expr::number(crate::tree::Scalar::Bool, holds, span);
        match expr.kind {
            ExprKind::Block(stmts) => {
                steps.push(Stmt::Block(None, stmts));
                Expr::zero(ty, span)
            }
            ExprKind::And(left, right) if lift.is_in(&right) => {
                self.lift_choice(*left, [*right, truth(0)], lift, steps)
            }
            ExprKind::Or(left, right) if lift.is_in(&right) => {
                self.lift_choice(*left, [truth(1), *right], lift, steps)
            }
            ExprKind::Conditional(test, a, b) if lift.is_in(&a) || lift.is_in(&b) => {
                self.lift_choice(*test, [*a, *b], lift, steps)
            }
            ExprKind::Sequence(first, second) => {
                self.lift_effect(*first, lift, steps);
                self.lift_value(*second, lift, steps)
            }
            ExprKind::Let(var, value, body) => {
                let value = self.lift_value(*value, lift, steps);
                steps.push(Stmt::Declare(var, Some(value)));
                self.lift_value(*body, lift, steps)
            }
            _ => {
                let lifted = Vec::from_iter(expr.operands().map(|operand| lift.is_in(operand)));
                let last = lifted.iter().rposition(|&is_lifted| is_lifted).unwrap_or(0);
                for (index, operand) in expr.operands_mut().enumerate().take(last + 1) {
                    let rest = self.lift_value(take(operand), lift, steps);
                    *operand = if index < last { self.spill(rest, steps) } else { rest };
                }
                let expr = Expr::new(expr.kind, ty, span);
                if !(lift.picks)(&expr) {
                    return expr;
                }
                let value = self.spill(expr, steps);
                steps.extend_from_slice(lift.then);
                value
            }
        }
    }

    fn lift_choice(
        &mut self,
        test: Expr,
        values: [Expr; 2],
        lift: &Lift,
        steps: &mut Vec<Stmt>,
    ) -> Expr {
        let (ty, span) = (values[0].ty, test.span);
        let test = self.lift_value(test, lift, steps);
        let result = (ty != Type::Void).then(|| self.temporary_of(ty, span));
        let [then, otherwise] = values.map(|value| {
            let mut branch = Vec::new();
            let effect =
                if let Some(result) = result { value.assign_to(result, span) } else { value };
            self.lift_effect(effect, lift, &mut branch);
            branch
        });
        steps.extend(result.map(|result| Stmt::Declare(result, None)));
        steps.push(Stmt::If(vec![(test, then)], otherwise));
        result.map_or(Expr::zero(ty, span), |result| self.read_var(result, span))
    }
}
