//! Follows pointers from where they are made to where they are used.
//!
//! No pointer is stored in memory, so one moves only by assignment, as an argument or as a result.
//! The order of statements is ignored: what may hold somewhere is taken to hold everywhere.

use crate::Span;
use crate::check::{LITERAL, TEMPORARY};
use crate::diagnostic::Report;
use crate::tree::{Access, Callee, Expr, ExprKind, FuncId, Home, Passing, Stmt, Type, Unit, Var};
use cminus_runtime::Primitive;
use std::collections::{HashMap, HashSet, VecDeque};

/// Calls `found` on each variable read or call that the pointer `expr` may be derived from.
fn origins<'a>(expr: &'a Expr, found: &mut impl FnMut(&'a Expr)) {
    use ExprKind::*;
    match &expr.kind {
        _ if !matches!(expr.ty, Type::Pointer(_)) => {}
        Read(_) | Assign(..) | Call(..) => found(expr),
        Convert(it) | Offset(it, ..) | Member(it, ..) | Narrow(it, _) | Keep(it, _) => {
            origins(it, found)
        }
        Sequence(_, it) | Let(_, _, it) => origins(it, found),
        Conditional(_, then, otherwise) => {
            origins(then, found);
            origins(otherwise, found);
        }
        _ => {}
    }
}

/// What holds a pointer: a variable, or the result of a function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Var(Var),
    Result(FuncId),
}

fn holder(origin: &Expr) -> Option<Holder> {
    match origin.kind {
        ExprKind::Read(var) | ExprKind::Assign(var, _) => Some(Holder::Var(var)),
        ExprKind::Call(Callee::Function(id), _) => Some(Holder::Result(id)),
        _ => None,
    }
}

/// Calls `found` on each pointer that function `id` puts in a variable of its own, or returns.
fn moves<'a>(unit: &'a Unit, id: FuncId, found: &mut impl FnMut(Holder, &'a Expr)) {
    let mut found = |holder, value: &'a Expr| {
        if matches!(value.ty, Type::Pointer(_)) {
            found(holder, value);
        }
    };
    Stmt::each(&unit[id].body, &mut |stmt| match stmt {
        Stmt::Declare(var, Some(value)) => found(Holder::Var(*var), value),
        Stmt::Return(Some(value), _) => found(Holder::Result(id), value),
        _ => {}
    });
    Stmt::each_expr(&unit[id].body, &mut |expr| {
        if let ExprKind::Assign(var, value) | ExprKind::Let(var, value, _) = &expr.kind {
            found(Holder::Var(*var), value);
        }
    });
}

/// Marks all that is written to or through, and refuses a write that may reach a constant.
pub fn find_writes(unit: &mut Unit, report: &mut Report) {
    let mut sources = HashMap::<Holder, Vec<Holder>>::new();
    let (mut writes, mut reassigned) = (Vec::<(Holder, Span)>::new(), Vec::new());
    for id in (0..unit.functions.len() as u32).map(FuncId) {
        let mut flow =
            |to, value| origins(value, &mut |it| sources.entry(to).or_default().extend(holder(it)));
        moves(unit, id, &mut flow);
        Stmt::each_expr(&unit[id].body, &mut |expr| {
            let mut written = Vec::new();
            match &expr.kind {
                ExprKind::Assign(var, _) if matches!(expr.ty, Type::Pointer(_)) => {
                    reassigned.push(*var)
                }
                ExprKind::Assign(var, _) | ExprKind::Clear(var) => {
                    writes.push((Holder::Var(*var), expr.span))
                }
                ExprKind::Store(pointer, _) => written.push(&**pointer),
                ExprKind::Call(Callee::Function(callee), args) => {
                    unit[*callee]
                        .params
                        .iter()
                        .zip(args)
                        .for_each(|(&var, arg)| flow(Holder::Var(var), arg));
                }
                ExprKind::Call(Callee::Import(import), args) => {
                    let signature = &unit[*import].signature;
                    // A struct result comes back through an extra first argument.
                    let (result, args) = args.split_at(args.len() - signature.params.len());
                    let is_mut =
                        |it: &(&Passing, _)| matches!(it.0, Passing::Pointer(_, Access::Mut));
                    written.extend(signature.params.iter().zip(args).filter(is_mut).map(|it| it.1));
                    written.extend(result);
                }
                ExprKind::Call(
                    Callee::Primitive(Primitive::Move | Primitive::Fill | Primitive::Format),
                    args,
                ) => {
                    written.push(&args[0]);
                }
                _ => {}
            }
            for pointer in written {
                origins(pointer, &mut |it| writes.extend(holder(it).map(|it| (it, expr.span))));
            }
        });
    }
    reassigned.into_iter().for_each(|var| unit[var].reassigned = true);
    while let Some((holder, span)) = writes.pop() {
        let written = match holder {
            Holder::Var(var) => &mut unit[var].written,
            Holder::Result(id) => &mut unit[id].result_written,
        };
        if std::mem::replace(written, true) {
            continue;
        }
        writes.extend(sources.get(&holder).into_iter().flatten().map(|&source| (source, span)));
        if let Holder::Var(var) = holder
            && unit[var].read_only
        {
            let variable = &unit[var];
            let span = if span.file == Span::LIBRARY { variable.span } else { span };
            report.error(
                span,
                match (variable.home, &*variable.name) {
                    (_, LITERAL) => {
                        "this may change a string literal; copy it into an array first".into()
                    }
                    (Home::Local, name) => {
                        format!("this may change what `{name}` points to, which is `const`")
                    }
                    (_, name) => format!("this may change `{name}`, which is `const`"),
                },
            );
        }
    }
}

/// Finds what each function's result may point to, and refuses one that may dangle.
pub fn find_escapes(unit: &mut Unit, report: &mut Report) {
    let graph: Vec<_> = unit.functions.iter().map(super::callees).collect();
    let mut callers = vec![Vec::new(); graph.len()];
    for (callees, id) in graph.iter().zip((0..).map(FuncId)) {
        let in_cycle =
            |it: &&FuncId| unit[id].cycle.is_some() && unit[**it].cycle == unit[id].cycle;
        callees.iter().filter(in_cycle).for_each(|callee| callers[callee.index()].push(id));
    }
    for group in cminus_runtime::call_groups(&graph) {
        let mut is_pending: HashSet<_> = group.iter().copied().collect();
        let mut pending = VecDeque::from(group);
        while let Some(id) = pending.pop_front() {
            is_pending.remove(&id);
            if escapes(unit, id, report) {
                pending.extend(callers[id.index()].iter().filter(|&&it| is_pending.insert(it)));
            }
        }
    }
}

/// Does that for one function, and says whether it learnt more about its result.
fn escapes(unit: &mut Unit, id: FuncId, report: &mut Report) -> bool {
    let mut sources = HashMap::<Holder, Vec<(Var, Span)>>::new();
    moves(unit, id, &mut |to, value| {
        variables(unit, value, &mut |var| sources.entry(to).or_default().push((var, value.span)));
    });
    let reach = |mut pending: Vec<(Var, Span)>| {
        let (mut seen, mut reached) = (HashSet::new(), Vec::new());
        while let Some((var, span)) = pending.pop() {
            if seen.insert(var) {
                reached.push((var, span));
                let further = sources.get(&Holder::Var(var)).into_iter().flatten();
                pending.extend(further.map(|&(source, _)| (source, span)));
            }
        }
        reached
    };
    let is_own =
        |unit: &Unit, var: Var| unit[var].home == Home::Local && unit[var].object.is_some();

    let is_named = |to: &Holder| matches!(*to, Holder::Var(it) if &*unit[it].name != TEMPORARY);
    let held = sources.iter().filter(|(to, _)| is_named(to)).flat_map(|(_, from)| from.clone());
    for (var, _) in reach(held.collect()) {
        unit[var].outlives_block = is_own(unit, var);
    }

    let mut returned = Vec::new();
    for (var, span) in reach(sources.get(&Holder::Result(id)).cloned().unwrap_or_default()) {
        let param = unit[id].params.iter().position(|&param| param == var);
        let is_copy =
            param.is_some_and(|at| matches!(unit[id].signature.params[at], Passing::Struct(_)));
        if is_own(unit, var) || is_copy {
            let (name, function) = (&unit[var].name, &unit[id].name);
            report.error(
                span,
                format!(
                    "this may point to `{name}`, which ends when `{function}` returns; \
                 let the caller pass the memory in, or make it `static`"
                ),
            );
        } else if param.is_some() {
            returned.push(var);
        }
    }
    let learnt = returned.len() > unit[id].returned_params.len();
    unit[id].returned_params = returned;
    learnt
}

/// Calls `found` on each variable that `pointer` may be derived from, seeing through calls.
fn variables(unit: &Unit, pointer: &Expr, found: &mut dyn FnMut(Var)) {
    origins(pointer, &mut |origin| match holder(origin) {
        Some(Holder::Var(var)) => found(var),
        Some(Holder::Result(id)) => {
            let args = unit[id].params.iter().zip(origin.operands());
            let returned = args.filter(|(param, _)| unit[id].returned_params.contains(param));
            returned.for_each(|(_, arg)| variables(unit, arg, found));
        }
        None => {}
    });
}
