//! Finds the functions that recurse.

use crate::tree::{Callee, ExprKind, FuncId, Function, Stmt, Unit};

/// The functions that `function` calls, once for each call.
pub fn callees(function: &Function) -> Vec<FuncId> {
    let mut callees = Vec::new();
    Stmt::each_expr(&function.body, &mut |expr| {
        if let ExprKind::Call(Callee::Function(callee), _) = expr.kind {
            callees.push(callee);
        }
    });
    callees
}

pub fn find_cycles(unit: &mut Unit) {
    let graph: Vec<_> = unit.functions.iter().map(callees).collect();
    let cycles = cminus_runtime::call_cycles(&graph);
    unit.functions.iter_mut().zip(cycles).for_each(|(function, cycle)| function.cycle = cycle);
}
