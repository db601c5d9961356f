//! What runs: a program's own statements, or its `main`.

use super::function::{Origin, Prototype};
use super::scope::Symbol;
use super::types::{Arity, FunctionType};
use super::{Checker, Ty, Value};
use crate::diagnostic::Outcome;
use crate::tree::{self, Callee, Expr, ExprKind, FuncId, Linkage, Scalar, Stmt, Type};
use crate::{Form, Span, ast};
use std::rc::Rc;

/// The struct or union that `specifiers` name, with its tag.
fn tagged(specifiers: &ast::Specifiers) -> Option<(&ast::Struct, &ast::Name)> {
    let ast::Base::Struct(definition) = &specifiers.base else { return None };
    Some((definition, definition.tag.as_ref()?))
}

impl Checker<'_> {
    pub(super) fn main(&self) -> Option<(FuncId, Rc<Prototype>)> {
        let Symbol::Function(main) = &self.externals.get("main")?.symbol else { return None };
        if let Origin::Defined(id) = main.origin { Some((id, main.clone())) } else { None }
    }

    /// Checks the whole program as the body of a function with no name.
    pub(super) fn own_statements(&mut self, program: &ast::Program) -> Outcome {
        let closure = program.closure.as_ref();
        let (params, declared) = (
            closure.map(|closure| &closure.params),
            closure.and_then(|closure| closure.result.as_ref()),
        );
        let span = closure
            .map(|it| it.span)
            .or(program.items.first().map(|it| it.span))
            .unwrap_or_default();
        let items = self.types_of_parameters(program);
        let (types, result) = (
            self.params(params.map_or(&[], |params| &params.list)),
            declared.map_or(Ok(Ty::INT), |ty| self.type_name(ty)),
        );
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
            let mut stmts = checker.stmts(items);
            if !checker.file.has_statements {
                stmts.extend(checker.run_main(span));
            }
            stmts
        })
    }

    /// Lets a closure's parameters have the structs that its body defines. Gives the rest of the body.
    fn types_of_parameters<'p>(&mut self, program: &'p ast::Program) -> &'p [ast::Stmt] {
        let params = program.closure.iter().flat_map(|closure| &closure.params.list);
        let wanted = Vec::from_iter(params.filter_map(|param| tagged(&param.specifiers)));
        let defines_one = |item: &ast::Stmt| {
            let ast::StmtKind::Declaration(specifiers, _) = &item.kind else { return false };
            let tag = tagged(specifiers).filter(|(definition, _)| definition.body.is_some());
            tag.is_some_and(|(_, tag)| wanted.iter().any(|(_, other)| other.text == tag.text))
        };
        let is_only_types = |item: &&ast::Stmt| {
            matches!(&item.kind, ast::StmtKind::Declaration(specifiers, declared)
                if declared.is_empty() || specifiers.storage == Some(ast::Storage::Typedef))
        };
        let types = program.items.iter().take_while(is_only_types).count();
        let count = program.items[..types].iter().rposition(defines_one).map_or(0, |last| last + 1);
        self.stmts(&program.items[..count]);
        // One that is defined later is at least declared where that definition will see it.
        for (definition, tag) in wanted.iter().filter(|(definition, _)| definition.body.is_none()) {
            self.struct_type(definition, tag.span).ok();
        }
        &program.items[count..]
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
        self.check_main(&main)?;
        let mut args = Vec::new();
        if !main.ty.params.is_empty() {
            args.push(self.helper("__argument_count", Vec::new(), span)?);
            args.push(self.helper("__arguments", Vec::new(), span)?);
        }
        let mut call =
            Expr::new(ExprKind::Call(Callee::Function(id), args), main.ty.call_type(), span);
        if self.has_exit_handlers {
            let result =
                if main.ty.result.is_void() { call.then(Expr::int(0, span)) } else { call };
            call = self.helper("__exit_by_handlers", vec![result], span)?;
        }
        if call.ty == Type::Void {
            return Ok(Stmt::Expr(call));
        }
        self.return_value(Value::number(call, span), span).map(|mut stmts| stmts.remove(0))
    }

    fn check_main(&mut self, main: &Prototype) -> Outcome {
        let arguments = [Ty::INT, Ty::from(Scalar::Char).pointer().pointer()];
        let takes_arguments = main.ty.params.len() == 2
            && main.ty.params.iter().zip(&arguments).all(|(a, b)| a.matches(b));
        let returns_int = main.ty.result.is_void() || main.ty.result.matches(&Ty::INT);
        if returns_int
            && main.ty.arity != Arity::Variadic
            && (main.ty.params.is_empty() || takes_arguments)
        {
            return Ok(());
        }
        Err(self.error(
            main.span,
            "`main` must return `int` or nothing, and take nothing or `int argc, char **argv`",
        ))
    }

    /// Makes `main` the entry, or if something must be done before or after it, a function that calls it.
    pub(super) fn choose_entry(&mut self) -> Outcome {
        let Some((id, main)) = self.main().filter(|_| self.form != Form::Module) else {
            return Ok(());
        };
        self.check_main(&main)?;
        if main.ty.params.is_empty() && !self.has_exit_handlers {
            self.unit.entry = Some(id);
            return Ok(());
        }
        let ty = FunctionType { params: Vec::new(), result: Ty::INT, arity: Arity::Fixed }.into();
        let start = Prototype { name: "".into(), ty, origin: Origin::Missing, span: main.span };
        let id = self.new_function(&start, Linkage::Public);
        self.unit.entry = Some(id);
        self.body(id, &start, None, |checker| Vec::from_iter(checker.run_main(main.span)))
    }
}
