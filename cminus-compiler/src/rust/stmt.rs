//! Statements.

use super::expr::braced;
use super::function::Body;
use super::recursion::tail_call;
use super::syntax::literal;
use crate::tree::{Expr, Label, Stmt, Type};
use std::{collections::HashSet, fmt::Write, slice};

/// rustc nests each `else if` inside the last, so longer chains leave a block instead.
const MAX_ELSE_IFS: usize = 16;

/// rustc's check of borrows grows with the square of a function's length, and with the cube of its
/// loops. So a list with more than these is cut into pieces.
const MAX_STATEMENTS: usize = 500;
const MAX_LOOPS: usize = 64;
const PIECE: usize = 32;

fn is_long(stmts: &[Stmt]) -> bool {
    let mut loops = 0;
    if stmts.len() > PIECE {
        Stmt::each(stmts, &mut |stmt| loops += usize::from(matches!(stmt, Stmt::Loop(..))));
    }
    stmts.len() > MAX_STATEMENTS || loops > MAX_LOOPS
}

/// Whether `stmt` declares nothing for those after it, does not return, and does not jump out.
fn is_self_contained(stmt: &Stmt) -> bool {
    let (mut own, mut leaves) = (HashSet::new(), false);
    Stmt::each(slice::from_ref(stmt), &mut |inner| match inner {
        Stmt::Block(Some(label), _) | Stmt::Loop(label, ..) => _ = own.insert(*label),
        Stmt::Break(label, _) | Stmt::Continue(label, _) => leaves |= !own.contains(label),
        _ => leaves |= matches!(inner, Stmt::Return(..)),
    });
    !leaves && !matches!(stmt, Stmt::Declare(..))
}

/// An `if` with these conditions and bodies, which may be statements or values.
pub(super) fn if_chain(arms: Vec<(String, String)>, otherwise: &str) -> String {
    let mut out = String::new();
    if arms.len() > MAX_ELSE_IFS {
        for (condition, body) in arms {
            _ = write!(out, "if {condition} {{ break 'chosen ({{ {body} }}); }}");
        }
        return format!("'chosen: {{ {out} {{ {otherwise} }} }}");
    }
    for (condition, body) in arms {
        _ = write!(
            out,
            "{}if {condition} {{ {body} }}",
            if out.is_empty() { "" } else { " else " }
        );
    }
    if otherwise.is_empty() { out } else { format!("{out} else {{ {otherwise} }}") }
}

impl Body<'_> {
    pub fn stmts(&mut self, stmts: &[Stmt]) {
        if is_long(stmts) {
            self.in_pieces(stmts);
        } else {
            for (stmt, number) in stmts.iter().zip(1..) {
                match stmt {
                    // A last block ends with its list, so it needs no braces of its own.
                    Stmt::Block(None, body) if number == stmts.len() => self.stmts(body),
                    _ => self.stmt(stmt),
                }
            }
        }
        for stmt in stmts {
            if let Stmt::Declare(var, _) = stmt
                && !self.program.unit[*var].outlives_block
            {
                self.names.release(&self.locals[var]);
            }
        }
    }

    /// Puts runs of statements in closures, which rustc checks one by one and LLVM inlines again.
    fn in_pieces(&mut self, mut stmts: &[Stmt]) {
        while let [first, rest @ ..] = stmts {
            let len = stmts.iter().take(PIECE).take_while(|it| is_self_contained(it)).count();
            if len == 0 {
                self.stmt(first);
                stmts = rest;
            } else {
                let text = self.block(&stmts[..len]);
                _ = write!(self.out, "(|| -> Step<()> {{ {text} Ok(()) }})()?;");
                stmts = &stmts[len..];
            }
        }
    }

    /// The text of `stmts` alone.
    fn block(&mut self, stmts: &[Stmt]) -> String {
        let outer = std::mem::take(&mut self.out);
        self.stmts(stmts);
        std::mem::replace(&mut self.out, outer)
    }

    fn label(&self, label: Option<Label>) -> String {
        label
            .filter(|it| self.labels.contains(it))
            .map_or(String::new(), |it| format!("'l{}: ", it.0))
    }

    fn test(&mut self, condition: &Expr) -> String {
        self.expr(condition, false).sealed().text
    }

    fn stmt(&mut self, stmt: &Stmt) {
        let unit = self.program.unit;
        let text = match stmt {
            Stmt::Declare(var, _) if unit[*var].object.is_some() => return self.object(*var),
            Stmt::Declare(var, value) => {
                let variable = &unit[*var];
                let value = match value {
                    Some(value) => self.expr(value, variable.written).sealed().text,
                    None => self.zero(variable.ty, variable.written),
                };
                let changes = if let Type::Pointer(_) = variable.ty {
                    variable.reassigned
                } else {
                    variable.written
                };
                let ty = self.program.type_of(variable.ty, variable.written, "");
                format!(
                    "let {}{}: {ty} = {value};",
                    if changes { "mut " } else { "" },
                    self.declare(*var)
                )
            }
            // A block ends the statement's temporaries, which would otherwise pile up as scopes.
            Stmt::Expr(expr) => match self.effect(expr) {
                text if text.contains("let ") => braced(&text),
                text => text,
            },
            Stmt::Block(label, body) => format!("{}{{ {} }}", self.label(*label), self.block(body)),
            Stmt::If(arms, otherwise) => {
                let arms = arms
                    .iter()
                    .map(|(condition, body)| (self.test(condition), self.block(body)))
                    .collect();
                if_chain(arms, &self.block(otherwise))
            }
            Stmt::Loop(label, condition, body) => {
                let head = condition
                    .as_ref()
                    .map_or("loop".into(), |it| format!("while {}", self.test(it)));
                format!("{}{head} {{ {} }}", self.label(Some(*label)), self.block(body))
            }
            Stmt::Switch(value, arms, otherwise) => {
                let mut text = format!("match {} {{", self.test(value));
                for (words, body) in arms {
                    let cases = Vec::from_iter(
                        words.iter().map(|&it| literal(value.ty.scalar(), it as u64)),
                    );
                    _ = write!(text, "{} => {{ {} }}", cases.join(" | "), self.block(body));
                }
                format!("{text} _ => {{ {} }} }}", self.block(otherwise))
            }
            Stmt::Break(label, _) => format!("break 'l{};", label.0),
            Stmt::Continue(label, _) => format!("continue 'l{};", label.0),
            _ if self.recursion.loops
                && let Some((call, args)) = tail_call(self.id, stmt) =>
            {
                self.tail_call(call, args)
            }
            Stmt::Return(None, _) => "return Ok(());".into(),
            Stmt::Return(Some(value), _) => {
                format!(
                    "return Ok({});",
                    self.expr(value, unit[self.id].result_written).sealed().text
                )
            }
        };
        self.out += &text;
    }
}
