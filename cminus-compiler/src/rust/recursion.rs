//! Makes a small function that calls itself cheap.
//!
//! A call that is the last thing it does becomes a loop. For the others, LLVM never inlines a
//! function into itself, so it is given copies to inline instead. The last copy has only the cases
//! that do not recurse, and hands the others to the original. So the leaves cost no call.

use crate::tree::{Callee, Expr, ExprKind, FuncId, Home, Stmt, Type, Unit};

/// With its copies inlined, a function stays below this many nodes.
const MAX_NODES: usize = 800;
const MAX_COPIES: u32 = 3;

#[derive(Default)]
pub(super) struct Plan {
    /// The body, with each [`tail_call`] plain to see, if it has any.
    pub looping: Option<Vec<Stmt>>,
    /// How many whole copies to make.
    pub copies: usize,
    /// The body of the last, partial copy.
    pub base_cases: Option<Vec<Stmt>>,
}

pub(super) fn plan(unit: &Unit, id: FuncId) -> Plan {
    let (function, mut nodes, mut has_objects) = (&unit[id], 0, false);
    Stmt::each_expr(&function.body, &mut |expr| {
        nodes += 1;
        has_objects |= matches!(expr.kind, ExprKind::Read(it)
            if unit[it].home == Home::Local && unit[it].object.is_some());
    });
    if function.cycle.is_none() || has_objects || nodes > MAX_NODES {
        return Plan::default();
    }
    let (mut body, mut tail_calls) = (function.body.clone(), 0);
    // A pointer that is returned ties the lifetimes of the parameters.
    if !matches!(function.result, Type::Pointer(_)) {
        expose_tail_calls(id, &mut body, function.result == Type::Void);
        Stmt::each(&body, &mut |stmt| tail_calls += usize::from(tail_call(id, stmt).is_some()));
    }
    let calls = calls_to(id, &body) - tail_calls;
    let fits = |&copies: &u32| {
        calls > 0 && nodes * (0..=copies).map(|it| calls.pow(it)).sum::<usize>() <= MAX_NODES
    };
    let base = base_cases(unit, id, &function.body, true);
    Plan {
        looping: (tail_calls > 0).then_some(body),
        copies: (1..=MAX_COPIES).take_while(fits).count(),
        base_cases: (calls > 0 && base.iter().any(|it| matches!(it, Stmt::If(..)))).then_some(base),
    }
}

/// The call and its arguments, if `stmt` returns what a call to `id` gives.
pub(super) fn tail_call(id: FuncId, stmt: &Stmt) -> Option<(&Expr, &[Expr])> {
    let Stmt::Return(Some(call), _) = stmt else { return None };
    Some((call, arguments(id, call)?))
}

fn arguments(id: FuncId, expr: &Expr) -> Option<&[Expr]> {
    match &expr.kind {
        ExprKind::Call(Callee::Function(callee), args) if *callee == id => Some(args),
        _ => None,
    }
}

/// `return c ? a : b;` as an `if`.
fn as_if(stmt: &Stmt) -> Option<Stmt> {
    let Stmt::Return(Some(Expr { kind: ExprKind::Conditional(test, a, b), .. }), span) = stmt
    else {
        return None;
    };
    let [a, b] = [a, b].map(|value| vec![Stmt::Return(Some(Expr::clone(value)), *span)]);
    Some(Stmt::If(vec![(Expr::clone(test), a)], b))
}

/// `then_returns` if the function returns nothing just after `stmts`.
fn expose_tail_calls(id: FuncId, stmts: &mut [Stmt], mut then_returns: bool) {
    for stmt in stmts.iter_mut().rev() {
        match stmt {
            Stmt::Expr(call) if then_returns && arguments(id, call).is_some() => {
                *stmt = Stmt::Return(Some(call.clone()), call.span);
            }
            _ if let Some(choice) = as_if(stmt) => *stmt = choice,
            _ => {}
        }
        let ends = then_returns && !matches!(stmt, Stmt::Loop(..));
        stmt.bodies_mut().into_iter().for_each(|body| expose_tail_calls(id, body, ends));
        then_returns = matches!(stmt, Stmt::Return(None, _));
    }
}

fn calls_to(id: FuncId, stmts: &[Stmt]) -> usize {
    let mut calls = 0;
    Stmt::each_expr(stmts, &mut |expr| calls += usize::from(arguments(id, expr).is_some()));
    calls
}

/// `stmts`, but where they may yet recurse and are about to have an effect, they start afresh.
fn base_cases(unit: &Unit, id: FuncId, stmts: &[Stmt], ends_function: bool) -> Vec<Stmt> {
    let mut kept = Vec::new();
    for (index, stmt) in stmts.iter().enumerate() {
        let rest = &stmts[index..];
        if calls_to(id, rest) == 0 && (ends_function || Stmt::jumps_away(rest)) {
            return [&kept, rest].concat();
        }
        let within = |body: &[Stmt]| base_cases(unit, id, body, ends_function && rest.len() == 1);
        let is_idle = stmt.exprs().iter().all(|expr| !expr.has_effect);
        kept.push(match stmt {
            Stmt::Declare(..) if is_idle => stmt.clone(),
            Stmt::Block(None, body) => Stmt::Block(None, within(body)),
            Stmt::If(arms, otherwise) if is_idle => {
                let arms = arms.iter().map(|(test, body)| (test.clone(), within(body)));
                Stmt::If(arms.collect(), within(otherwise))
            }
            _ if let Some(choice) = as_if(stmt) => return [kept, within(&[choice])].concat(),
            _ => return [kept, start_afresh(unit, id)].concat(),
        });
    }
    kept
}

fn start_afresh(unit: &Unit, id: FuncId) -> Vec<Stmt> {
    let (function, span) = (&unit[id], unit[id].span);
    let args =
        function.params.iter().map(|&var| Expr::new(ExprKind::Read(var), unit[var].ty, span));
    let call =
        Expr::new(ExprKind::Call(Callee::Function(id), args.collect()), function.result, span);
    match function.result {
        Type::Void => vec![Stmt::Expr(call), Stmt::Return(None, span)],
        _ => vec![Stmt::Return(Some(call), span)],
    }
}
