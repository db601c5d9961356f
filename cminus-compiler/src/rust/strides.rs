//! Finds the indices that may lead from one object into another, as in `p + (q - p)`.
//!
//! Objects lie so far apart that only a `long` that was made from addresses can do that. After any
//! other index a pointer keeps what it remembers, so a failed check is a trap, and loops vectorise.

use super::graph::reach;
use super::program::Program;
use crate::tree::{Callee, Expr, ExprKind, FuncId, Scalar, Stmt, Type, Var};
use std::collections::BTreeSet;

/// Where a `long` is, or comes from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Holder {
    Addresses,
    Memory,
    Variable(Var),
    Result(FuncId),
}

/// The holders of `long`s that were made from addresses.
pub struct Strides {
    anyhow: BTreeSet<Holder>,
    /// Those that such a `long` reaches without passing through memory.
    directly: BTreeSet<Holder>,
}

impl Strides {
    pub fn of(program: &Program) -> Self {
        let mut edges = Vec::new();
        let mut flow = |value: &Expr, to| each_holder(value, &mut |from| edges.push((from, to)));
        for id in program.reached() {
            Stmt::each(&program[id].body, &mut |stmt| match stmt {
                Stmt::Declare(var, Some(value)) => flow(value, Holder::Variable(*var)),
                Stmt::Return(Some(value), _) => flow(value, Holder::Result(id)),
                _ => {}
            });
            Stmt::each_expr(&program[id].body, &mut |expr| match &expr.kind {
                ExprKind::Assign(var, value) | ExprKind::Let(var, value, _) => {
                    flow(value, Holder::Variable(*var));
                }
                ExprKind::Store(_, value, _) => flow(value, Holder::Memory),
                ExprKind::Call(Callee::Function(callee), args) => {
                    for (arg, &param) in args.iter().zip(&program[*callee].params) {
                        flow(arg, Holder::Variable(param));
                    }
                }
                _ => {}
            });
        }
        let direct = edges.iter().copied().filter(|&(_, to)| to != Holder::Memory);
        let directly = reach([Holder::Addresses], direct);
        Self { anyhow: reach([Holder::Addresses], edges), directly }
    }

    /// Whether `base + index` may be in another object than `base`.
    pub fn is_far(&self, program: &Program, mut base: &Expr, index: &Expr) -> bool {
        let has_any = |holders: &BTreeSet<Holder>| {
            let mut has_any = false;
            each_holder(index, &mut |holder| has_any |= holders.contains(&holder));
            has_any
        };
        if !has_any(&self.anyhow) {
            return false;
        }
        while let ExprKind::Offset(inner, ..) | ExprKind::Member(inner, ..) = &base.kind {
            base = inner;
        }
        // A variable that is indexed by name should need no entry for a length that was stored.
        !matches!(base.kind, ExprKind::Read(var) if program[var].object.is_some())
            || has_any(&self.directly)
    }
}

/// Calls `visit` with what the `long` in `expr` is computed from.
fn each_holder(expr: &Expr, visit: &mut impl FnMut(Holder)) {
    if !matches!(expr.ty, Type::Scalar(Scalar::I64 | Scalar::U64 | Scalar::Size)) {
        return;
    }
    match &expr.kind {
        ExprKind::Read(var) | ExprKind::Assign(var, _) => visit(Holder::Variable(*var)),
        ExprKind::Load(..) => visit(Holder::Memory),
        ExprKind::Call(Callee::Function(id), _) => visit(Holder::Result(*id)),
        ExprKind::Call(..) | ExprKind::Bound(..) => {}
        ExprKind::Convert(from) | ExprKind::Binary(_, from, _) if from.ty == Type::POINTER => {
            visit(Holder::Addresses);
        }
        _ => expr.operands().for_each(|operand| each_holder(operand, visit)),
    }
}
