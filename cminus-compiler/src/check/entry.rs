//! What runs: a program's own statements, or its `main`.

use super::function::{Origin, Prototype};
use super::scope::Symbol;
use super::types::{Arity, FunctionType};
use super::{Checker, Ty, Value};
use crate::diagnostic::Outcome;
use crate::tree::{self, Callee, Expr, ExprKind, FuncId, Linkage, Stmt};
use crate::{Span, ast};
use std::rc::Rc;

impl Checker<'_> {
    pub(super) fn main(&self) -> Option<(FuncId, Rc<Prototype>)> {
        let Symbol::Function(main) = &self.linked.get("main")?.symbol else { return None };
        if let Origin::Defined(id) = main.origin { Some((id, main.clone())) } else { None }
    }

    /// Checks the whole program as the body of a function with no name.
    pub(super) fn own_statements(&mut self, program: &ast::Program) -> Outcome {
        let closure = program.closure.as_ref();
        let (params, declared) =
            closure.map_or((&[][..], None), |it| (&it.params, it.result.as_ref()));
        let span = closure
            .map(|it| it.span)
            .or(program.items.first().map(|it| it.span))
            .unwrap_or_default();
        let (types, result) =
            (self.params(params), declared.map_or(Ok(Ty::INT), |ty| self.type_name(ty)));
        let result = result?.unqualified();
        if result.is_pointer() || result.is_aggregate() {
            return Err(
                self.error(span, "a closure returns a number or nothing; a module can return more")
            );
        }
        let ty = FunctionType { params: types?, result, arity: Arity::Fixed }.into();
        let prototype = Prototype { name: "".into(), ty, origin: Origin::Missing, span };
        let id = self.new_function(&prototype, Linkage::Public);
        self.unit[id].end = program.items.last().map_or(span, |last| last.span);
        self.unit.entry = Some(id);
        self.unit.closure = closure
            .map(|it| tree::Closure { console: it.console, is_whole_program: declared.is_none() });
        self.body(id, &prototype, params, |checker| {
            let mut stmts = checker.stmts(&program.items);
            if !checker.has_statements {
                stmts.extend(checker.run_main(span));
            }
            stmts
        })
    }

    /// The statement of a closure whose body has a `main`.
    fn run_main(&mut self, span: Span) -> Outcome<Stmt> {
        let Some((id, main)) = self.main() else {
            let message =
                "this is a library: it has no statements and no `main` to run; make it a module";
            return Err(if self.report.is_empty() {
                self.error(span, message)
            } else {
                self.report.earlier()
            });
        };
        let call =
            Expr::new(ExprKind::Call(Callee::Function(id), Vec::new()), main.ty.call_type(), span);
        if main.ty.result.is_void() {
            return Ok(Stmt::Expr(call));
        }
        self.return_value(Value::number(call, span), span).map(|mut stmts| stmts.remove(0))
    }
}
