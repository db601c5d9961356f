//! Statements. Every loop becomes the tree's one kind.

use super::convert::How;
use super::flatten::Lift;
use super::{Checker, Ty, Value};
use crate::Span;
use crate::ast::{self, StmtKind, Storage};
use crate::diagnostic::Outcome;
use crate::tree::{Expr, ExprKind, Home, Label, Stmt, Type};

impl Checker<'_> {
    pub(super) fn stmts(&mut self, stmts: &[ast::Stmt]) -> Vec<Stmt> {
        let mut out = Vec::new();
        stmts.iter().for_each(|stmt| self.stmt(stmt, &mut out));
        out
    }

    /// The body of an `if`, a loop or a `switch`.
    pub(super) fn inner(&mut self, body: &ast::Stmt) -> Vec<Stmt> {
        self.scoped(|checker| match &body.kind {
            StmtKind::Block(stmts) => checker.stmts(stmts),
            _ => checker.stmts(std::slice::from_ref(body)),
        })
    }

    /// Adds `stmt` to `out`. A mistake in it is reported, and ends nothing else.
    pub(super) fn stmt(&mut self, stmt: &ast::Stmt, out: &mut Vec<Stmt>) {
        let start = out.len();
        self.add_stmt(stmt, out);
        self.lift_blocks(out, start);
    }

    /// Lifts the statement expressions out of the statements of `list` from `start` on.
    pub(super) fn lift_blocks(&mut self, list: &mut Vec<Stmt>, start: usize) {
        if self.body.has_blocks {
            list.split_off(start)
                .into_iter()
                .for_each(|stmt| self.flatten(stmt, &Lift::BLOCKS, list));
        }
    }

    pub(super) fn block_expression(&mut self, stmts: Vec<Stmt>, span: Span) -> Expr {
        self.body.has_blocks = true;
        Expr::new(ExprKind::Block(stmts), Type::Void, span)
    }

    /// `({ … })`, whose value is that of its last statement.
    pub(super) fn statement_expression(
        &mut self,
        stmts: &[ast::Stmt],
        span: Span,
    ) -> Outcome<Value> {
        if self.body.id.is_none() {
            return Err(self.error(span, "a statement expression belongs in a function"));
        }
        self.scoped(|checker| {
            let Some((ast::Stmt { kind: StmtKind::Expr(last), .. }, before)) = stmts.split_last()
            else {
                let body = checker.stmts(stmts);
                return Ok(Value::new(checker.block_expression(body, span), Ty::default(), span));
            };
            let mut body = checker.stmts(before);
            let Value { expr, ty, .. } = checker.value(last)?;
            let result = (!ty.is_void()).then(|| checker.temporary_of(expr.ty, span));
            checker.body.hoisted.extend(result);
            let effect =
                if let Some(result) = result { expr.assign_to(result, span) } else { expr };
            checker.flatten(Stmt::Expr(effect), &Lift::BLOCKS, &mut body);
            let block = checker.block_expression(body, span);
            let expr = if let Some(result) = result {
                block.then(checker.read_var(result, span))
            } else {
                block
            };
            Ok(Value::new(expr, ty, span))
        })
    }

    fn add_stmt(&mut self, stmt: &ast::Stmt, out: &mut Vec<Stmt>) {
        let span = stmt.span;
        let checked = match &stmt.kind {
            StmtKind::Declaration(specifiers, declared) => {
                return self.declaration(specifiers, declared, out);
            }
            StmtKind::Function(function) => return self.function(function).unwrap_or_default(),
            StmtKind::StaticAssert(condition, reason) => {
                return self.static_assert(condition, reason).unwrap_or_default();
            }
            StmtKind::Case(value) => {
                return self.case(value.as_ref(), span, out).unwrap_or_default();
            }
            StmtKind::Return(value) => {
                return out.extend(self.return_stmt(value.as_ref(), span).into_iter().flatten());
            }
            StmtKind::Block(stmts) if stmts.is_empty() => return,
            StmtKind::Block(_) => Ok(Stmt::Block(None, self.inner(stmt))),
            StmtKind::Expr(expr) => self.effect(expr).map(Stmt::Expr),
            StmtKind::If(arms, otherwise) => self.if_stmt(arms, otherwise.as_deref()),
            StmtKind::For { init, condition, step, body } => self.scoped(|checker| {
                checker.for_stmt(init.as_deref(), condition.as_ref(), step.as_ref(), body)
            }),
            StmtKind::Do(body, condition) => self.do_stmt(body, condition),
            StmtKind::Switch(value, body) => self.switch(value, body),
            StmtKind::Label(name) => self.label(name),
            StmtKind::Goto(name) => Ok(self.goto(name, span)),
            StmtKind::Break => self.break_stmt(span),
            StmtKind::Continue => self.continue_stmt(span),
        };
        out.extend(checked);
    }

    fn static_assert(&mut self, condition: &ast::Expr, reason: &str) -> Outcome {
        let test = self.condition(condition)?;
        match self.constant(&test, "this must be a constant")? {
            0 => Err(self.error(condition.span, format!("static assertion failed: {reason}"))),
            _ => Ok(()),
        }
    }

    fn if_stmt(
        &mut self,
        arms: &[(ast::Expr, ast::Stmt)],
        otherwise: Option<&ast::Stmt>,
    ) -> Outcome<Stmt> {
        let arms: Vec<_> =
            arms.iter().map(|(test, body)| (self.condition(test), self.inner(body))).collect();
        let otherwise = otherwise.map(|body| self.inner(body)).unwrap_or_default();
        let arms = arms.into_iter().map(|(test, body)| Ok((test?, body)));
        Ok(Stmt::If(arms.collect::<Outcome<_>>()?, otherwise))
    }

    fn for_stmt(
        &mut self,
        init: Option<&ast::Stmt>,
        condition: Option<&ast::Expr>,
        step: Option<&ast::Expr>,
        body: &ast::Stmt,
    ) -> Outcome<Stmt> {
        if let Some(ast::Stmt { kind: StmtKind::Declaration(specifiers, _), .. }) = init
            && specifiers.storage == Some(Storage::Extern)
        {
            self.error(specifiers.span, "the variable of a `for` cannot be `extern`");
        }
        let mut out = self.stmts(init.map_or(&[], std::slice::from_ref));
        let condition = condition.map(|test| self.condition(test)).transpose();
        let step = step.map(|step| self.effect(step)).transpose();
        let (label, mut body) = self.loop_body(body, !matches!(step, Ok(None)));
        let end = body.len();
        body.extend(step?.map(Stmt::Expr));
        self.lift_blocks(&mut body, end);
        // A condition that is plainly true is none, so every back end sees the loop as endless.
        let is_true = |test: &Expr| test.is_pure() && matches!(self.fold(test), Ok(1));
        let repeat = Stmt::Loop(label, condition?.filter(|test| !is_true(test)), body);
        if out.is_empty() {
            return Ok(repeat);
        }
        let end = out.len();
        out.push(repeat);
        self.lift_blocks(&mut out, end);
        Ok(Stmt::Block(None, out))
    }

    fn do_stmt(&mut self, body: &ast::Stmt, condition: &ast::Expr) -> Outcome<Stmt> {
        let (label, mut body): (Label, _) = self.loop_body(body, true);
        let is_done = self.condition(condition)?.unary(cminus_runtime::Op::Not);
        let end = body.len();
        body.push(Stmt::If(vec![(is_done, vec![Stmt::Break(label, condition.span)])], Vec::new()));
        self.lift_blocks(&mut body, end);
        Ok(Stmt::Loop(label, None, body))
    }

    fn return_stmt(&mut self, value: Option<&ast::Expr>, span: Span) -> Outcome<Vec<Stmt>> {
        let is_program = self.body.id == self.unit.entry
            && self.unit.closure.as_ref().is_none_or(|it| it.is_whole_program);
        match value {
            Some(value) => self.value(value).and_then(|value| self.return_value(value, span)),
            None if self.body.result.is_void() => Ok(vec![Stmt::Return(None, span)]),
            None if is_program => Ok(vec![Stmt::Return(Some(Expr::int(0, span)), span)]),
            None => {
                Err(self
                    .error(span, format!("this must return `{}`", self.spell(&self.body.result))))
            }
        }
    }

    pub(super) fn return_value(&mut self, value: Value, span: Span) -> Outcome<Vec<Stmt>> {
        let ty = self.body.result.clone();
        let effect = match (ty.is_void(), value.ty.is_void(), self.body.result_var) {
            (true, true, _) => value.expr,
            (true, false, _) => {
                return Err(self.error(value.span, "a `void` function cannot return a value"));
            }
            (_, _, None) => {
                let at = value.span;
                let value = self.convert(value, &ty, How::Implicitly)?;
                if let Some(local) = value
                    .object_in(&self.unit)
                    .map(|var| &self.unit[var])
                    .filter(|object| object.home == Home::Local)
                {
                    let message = format!(
                        "this points to `{}`, which ends when the function returns; \
                         let the caller pass the memory in, or use `malloc` or `static`",
                        local.name
                    );
                    return Err(self.error(at, message));
                }
                return Ok(vec![Stmt::Return(Some(value), span)]);
            }
            (_, _, Some(result)) => {
                let value = self.convert(value, &ty, How::Implicitly)?;
                self.copy(self.read_var(result, span), value, &ty, span)?
            }
        };
        Ok(vec![Stmt::Expr(effect), Stmt::Return(None, span)])
    }
}
