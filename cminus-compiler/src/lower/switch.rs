//! Turns C's `switch`, which is a jump into its body, into one whose arms hold their statements.
//!
//! ```text
//! case 1: a; break;                  1 => { a; break }
//! case 2: b;                 →       2 => { b; goto three }
//! case 3: c;                         3 => goto three
//!                                    three: c;
//! ```
//!
//! Statements that only their own case reaches move into its arm. The rest keep their labels.

use crate::tree::{Expr, Label, Stmt};
use std::collections::HashMap;

/// The values that lead to one label in the body.
pub struct Arm {
    pub label: Label,
    pub values: Vec<i64>,
    pub is_default: bool,
    /// What runs on the way there: the zeroing of the variables that are jumped over.
    pub body: Vec<Stmt>,
}

/// The statement for a `switch` on `value`, in whose `body` a `break` goes to `end`.
pub fn lower(value: Expr, mut arms: Vec<Arm>, body: Vec<Stmt>, end: Label) -> Stmt {
    let span = value.span;
    let mut segments = vec![(None, Vec::new())];
    for stmt in body {
        match (stmt.label(), segments.last_mut()) {
            (None, Some(last)) => last.1.push(stmt),
            (label, _) => segments.push((label, Vec::new())),
        }
    }

    let mut waiting: HashMap<Label, usize> = arms.iter().map(|arm| arm.label).zip(0..).collect();
    let (mut rest, mut fallen_into, mut segments) =
        (Vec::new(), false, segments.into_iter().peekable());
    while let Some((label, mut stmts)) = segments.next() {
        let has_labels = Stmt::holds_label(&stmts);
        let falls = !Stmt::jumps_away(&stmts) && (label.is_some() || has_labels);
        match label.filter(|_| !fallen_into && !has_labels).and_then(|label| waiting.remove(&label))
        {
            Some(arm) => {
                let next = segments.peek().and_then(|next| next.0);
                let onwards = next.map_or(Stmt::Break(end, span), |next| Stmt::Goto(next, span));
                stmts.extend(falls.then_some(onwards));
                arms[arm].body.append(&mut stmts);
            }
            None if label.is_some() || has_labels => {
                rest.extend(label.map(Stmt::Label).into_iter().chain(stmts))
            }
            None => {}
        }
        fallen_into = falls;
    }

    let (mut cases, mut default) = (Vec::new(), None);
    for Arm { label, values, is_default, mut body } in arms {
        body.extend(waiting.contains_key(&label).then_some(Stmt::Goto(label, span)));
        body.pop_if(|last| rest.is_empty() && matches!(last, Stmt::Break(to, _) if *to == end));
        if is_default {
            default = Some(body);
        } else if !values.is_empty() {
            cases.push((values, body));
        }
    }
    let skip = || Vec::from_iter((!rest.is_empty()).then_some(Stmt::Break(end, span)));
    let switch = Stmt::Switch(value, cases, default.unwrap_or_else(skip));
    Stmt::Block(Some(end), [switch].into_iter().chain(rest).collect())
}
