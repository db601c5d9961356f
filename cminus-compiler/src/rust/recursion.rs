//! Makes a small function that calls itself cheap.
//!
//! A call that is the last thing it does becomes a loop. For the others, LLVM never inlines a
//! function into itself, so it is given copies to inline instead. The last copy has only the cases
//! that do not recurse, and hands the others to the original. So the leaves cost no call.

use super::program::Program;
use crate::tree::{Callee, Expr, ExprKind, FuncId, Stmt, Type, Volatility};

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

/// For a function that has no local objects.
pub(super) fn plan(program: &Program, id: FuncId) -> Plan {
    let function = &program[id];
    let mut nodes = 0;
    Stmt::each_expr(&function.body, &mut |_| nodes += 1);
    if !program.is_head(id) || nodes > MAX_NODES {
        return Plan::default();
    }
    let mut body = function.body.clone();
    let mut tail_calls = 0;
    // A pointer that is returned ties the lifetimes of the parameters.
    if function.result != Type::POINTER {
        expose_tail_calls(id, &mut body, function.result == Type::Void);
        Stmt::each(&body, &mut |stmt| tail_calls += usize::from(tail_call(id, stmt).is_some()));
    }
    let calls = calls_to(id, &body) - tail_calls;
    let fits = |&copies: &u32| {
        calls > 0 && nodes * (0..=copies).map(|level| calls.pow(level)).sum::<usize>() <= MAX_NODES
    };
    let base = base_cases(program, id, &function.body, true);
    Plan {
        looping: (tail_calls > 0).then_some(body),
        copies: (1..=MAX_COPIES).take_while(fits).count(),
        base_cases: (calls > 0 && base.iter().any(|stmt| matches!(stmt, Stmt::If(..))))
            .then_some(base),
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
fn base_cases(program: &Program, id: FuncId, stmts: &[Stmt], ends_function: bool) -> Vec<Stmt> {
    let mut kept = Vec::new();
    for (index, stmt) in stmts.iter().enumerate() {
        let rest = &stmts[index..];
        if calls_to(id, rest) == 0 && (ends_function || Stmt::jumps_away(rest)) {
            return [&kept, rest].concat();
        }
        let within =
            |body: &[Stmt]| base_cases(program, id, body, ends_function && rest.len() == 1);
        let mut is_idle = stmt.exprs().iter().all(|expr| !expr.has_effect);
        for expr in stmt.exprs() {
            expr.each(&mut |node| {
                is_idle &= !matches!(node.kind, ExprKind::Load(_, Volatility::Volatile))
            });
        }
        kept.push(match stmt {
            Stmt::Declare(..) if is_idle => stmt.clone(),
            Stmt::Block(None, body) => Stmt::Block(None, within(body)),
            Stmt::If(arms, otherwise) if is_idle => {
                let arms = arms.iter().map(|(test, body)| (test.clone(), within(body)));
                Stmt::If(arms.collect(), within(otherwise))
            }
            _ if let Some(choice) = as_if(stmt) => return [kept, within(&[choice])].concat(),
            _ => return [kept, start_afresh(program, id)].concat(),
        });
    }
    kept
}

fn start_afresh(program: &Program, id: FuncId) -> Vec<Stmt> {
    let (function, span) = (&program[id], program[id].span);
    let args =
        function.params.iter().map(|&var| Expr::new(ExprKind::Read(var), program[var].ty, span));
    let call =
        Expr::new(ExprKind::Call(Callee::Function(id), args.collect()), function.result, span);
    match function.result {
        Type::Void => vec![Stmt::Expr(call), Stmt::Return(None, span)],
        _ => vec![Stmt::Return(Some(call), span)],
    }
}
