//! Makes it safe to jump to any label: no jump passes a declaration.

use crate::Span;
use crate::tree::{Expr, ExprKind, Label, Stmt, Type, Unit, Var};
use std::collections::HashSet;

/// Replaces each `goto` in `list` for which `with` has other statements.
pub fn redirect(list: &mut Vec<Stmt>, with: &mut impl FnMut(Label, Span) -> Option<Vec<Stmt>>) {
    for mut stmt in std::mem::take(list) {
        stmt.bodies_mut().into_iter().for_each(|body| redirect(body, with));
        match stmt {
            Stmt::Goto(label, span) if let Some(others) = with(label, span) => list.extend(others),
            _ => list.push(stmt),
        }
    }
}

/// A statement that gives `var` the value that it has when declared with `value`.
pub fn initialise(unit: &Unit, var: Var, value: Option<Expr>) -> Stmt {
    let (ty, span) = (unit[var].ty, unit[var].span);
    Stmt::Expr(match unit[var].object {
        Some(_) => Expr::new(ExprKind::Clear(var), Type::Void, span),
        None => value.unwrap_or_else(|| Expr::zero(ty, span)).assign_to(var, span),
    })
}

/// Moves the variables that `list` itself declares to `hoisted`, for the start of the function.
pub fn hoist(unit: &Unit, list: &mut [Stmt], hoisted: &mut Vec<Var>) {
    for stmt in list {
        if let Stmt::Declare(var, value) = stmt {
            hoisted.push(*var);
            *stmt = initialise(unit, *var, value.take());
        }
    }
}

/// Drops the labels that nothing goes to, and hoists the variables of each list that holds another.
pub fn settle(unit: &Unit, body: &mut Vec<Stmt>, hoisted: &mut Vec<Var>) {
    let mut used = HashSet::new();
    Stmt::each(body, &mut |stmt| {
        if let Stmt::Goto(label, _) = stmt {
            used.insert(*label);
        }
    });
    settle_list(unit, body, &used, hoisted);
}

/// Says whether `list` still holds a label.
fn settle_list(
    unit: &Unit,
    list: &mut Vec<Stmt>,
    used: &HashSet<Label>,
    hoisted: &mut Vec<Var>,
) -> bool {
    list.retain(|stmt| !matches!(stmt, Stmt::Label(label) if !used.contains(label)));
    let mut holds_label = false;
    for stmt in list.iter_mut() {
        holds_label |= matches!(stmt, Stmt::Label(_));
        for body in stmt.bodies_mut() {
            holds_label |= settle_list(unit, body, used, hoisted);
        }
    }
    if holds_label {
        hoist(unit, list, hoisted);
    }
    holds_label
}
