//! Statements, which leave the stack as they found it.

use super::assembler::{Assembler, Target};
use crate::tree::{Expr, Label, Stmt};
use cminus_runtime::Instr::{Clear, Jump, Return, Store};

impl Assembler<'_> {
    pub fn stmts(&mut self, stmts: &[Stmt]) {
        stmts.iter().for_each(|stmt| self.stmt(stmt));
        for stmt in stmts.iter().rev() {
            if let Stmt::Declare(var, _) = stmt {
                self.release(*var);
            }
        }
    }

    fn stmt(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Declare(var, value) => {
                let variable = &self.unit[*var];
                let is_zero = self.declare(*var) && self.loops == 0 && !self.has_labels;
                if variable.object.is_some() {
                    self.emit(Clear(self.var(*var)), variable.span);
                } else if value.is_some() || !is_zero {
                    self.expr(value.as_ref().unwrap_or(&Expr::zero(variable.ty, variable.span)));
                    self.emit(Store(self.var(*var)), variable.span);
                }
            }
            Stmt::Expr(expr) => self.effect(expr),
            Stmt::Block(label, body) => {
                let end = self.target();
                self.labels.extend(label.map(|label| (label, (end, end))));
                self.stmts(body);
                self.place(end);
            }
            Stmt::If(arms, otherwise) => self.if_stmt(arms, otherwise),
            Stmt::Loop(label, condition, body) => {
                let (top, end) = (self.target(), self.target());
                self.labels.insert(*label, (end, top));
                self.place(top);
                // A `goto` into the body comes round to here.
                if self.has_labels && Stmt::holds_label(body) {
                    self.revive();
                }
                condition.iter().for_each(|condition| self.branch(condition, false, end));
                self.loops += 1;
                self.stmts(body);
                self.loops -= 1;
                self.jump(Jump, top, condition.as_ref().map_or(self.last_span, |it| it.span));
                self.place(end);
            }
            Stmt::Switch(value, arms, otherwise) => self.switch_stmt(value, arms, otherwise),
            Stmt::Break(label, span) => self.jump(Jump, self.labels[label].0, *span),
            Stmt::Continue(label, span) => self.jump(Jump, self.labels[label].1, *span),
            Stmt::Label(label) => {
                let target = self.goto_target(*label);
                self.place(target);
                self.revive();
            }
            Stmt::Goto(label, span) => {
                let target = self.goto_target(*label);
                self.jump(Jump, target, *span);
            }
            Stmt::Return(value, span) => {
                value.iter().for_each(|value| self.expr(value));
                self.emit(Return, *span);
            }
        }
    }

    fn goto_target(&mut self, label: Label) -> Target {
        let fresh = self.target();
        self.labels.entry(label).or_insert((fresh, fresh)).0
    }

    fn if_stmt(&mut self, arms: &[(Expr, Vec<Stmt>)], otherwise: &[Stmt]) {
        let end = self.target();
        for ((condition, body), number) in arms.iter().zip(1..) {
            if let [Stmt::Break(label, _)] = body[..] {
                self.branch(condition, true, self.labels[&label].0);
                continue;
            }
            let next = self.target();
            self.branch(condition, false, next);
            self.stmts(body);
            if number < arms.len() || !otherwise.is_empty() {
                self.jump(Jump, end, self.last_span);
            }
            self.place(next);
        }
        self.stmts(otherwise);
        self.place(end);
    }

    fn switch_stmt(&mut self, value: &Expr, arms: &[(Vec<i64>, Vec<Stmt>)], otherwise: &[Stmt]) {
        let (end, targets) = (self.target(), Vec::from_iter(arms.iter().map(|_| self.target())));
        let cases =
            arms.iter().zip(&targets).flat_map(|(arm, &to)| arm.0.iter().map(move |&it| (it, to)));
        self.expr(value);
        self.switch(cases, value.span);
        self.stmts(otherwise);
        for ((_, body), target) in arms.iter().zip(targets) {
            self.jump(Jump, end, self.last_span);
            self.place(target);
            self.stmts(body);
        }
        self.place(end);
    }
}
