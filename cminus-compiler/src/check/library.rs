//! Brings in the library's functions as they are named, and lowers those that have no body.

use super::convert::to_scalar;
use super::function::{Origin, Prototype};
use super::scope::Scope;
use super::types::{Arity, FunctionType};
use super::{Checker, Temporaries, Ty, Value, Want};
use crate::ast::{self, StmtKind};
use crate::diagnostic::Outcome;
use crate::parse::{Dialect, Parser};
use crate::tree::{Callee, Expr, ExprKind, Linkage, Scalar, Type};
use crate::{Span, lex::lex, library};
use cminus_runtime::Primitive;
use std::rc::Rc;

pub fn primitive(primitive: Primitive, args: Vec<Expr>, ty: Type, span: Span) -> Expr {
    Expr::new(ExprKind::Call(Callee::Primitive(primitive), args), ty, span)
}

impl Checker<'_> {
    pub(super) fn public_library_function(&mut self, name: &str) -> Option<Rc<Prototype>> {
        if name.starts_with("__") { None } else { self.library_function(name) }
    }

    pub(super) fn library_function(&mut self, name: &str) -> Option<Rc<Prototype>> {
        if let Some(known) = self.library.get(name) {
            return Some(known.clone());
        }
        if let Some((op, scalar)) = library::math(name) {
            let (params, result) = (vec![scalar.into(); op.operands().len()], scalar.into());
            let ty = FunctionType { params, result, arity: Arity::Fixed }.into();
            return Some(Rc::new(Prototype {
                name: name.into(),
                ty,
                origin: Origin::Builtin,
                span: Span::default(),
            }));
        }
        let tokens = lex(library::function(name)?, Span::LIBRARY).collect();
        let program =
            Parser::new(tokens, Span::default(), Dialect::default(), self.report).program().ok()?;
        // The library sees none of the program's names, and follows C's rules.
        let scopes = std::mem::replace(&mut self.scopes, vec![Scope::default()]);
        let loose_bool = std::mem::replace(&mut self.loose_bool, true);
        let function = self.library_item(program.items.first()?);
        (self.scopes, self.loose_bool) = (scopes, loose_bool);
        function.ok()
    }

    fn library_item(&mut self, item: &ast::Stmt) -> Outcome<Rc<Prototype>> {
        let (specifiers, declarator, definition) = match &item.kind {
            StmtKind::Function(function) => {
                (&function.specifiers, &function.declarator, Some(function))
            }
            StmtKind::Declaration(specifiers, declared) => (specifiers, &declared[0].0, None),
            _ => return Err(self.report.earlier()),
        };
        let name = declarator.name.as_ref().ok_or_else(|| self.report.earlier())?;
        let ty = self.function_type(specifiers, declarator)?;
        let mut prototype =
            Prototype { name: name.text.clone(), ty, origin: Origin::Missing, span: name.span };
        prototype.origin = match definition {
            Some(_) => Origin::Defined(self.new_function(&prototype, Linkage::Library)),
            None => Origin::Builtin,
        };
        let prototype = Rc::new(prototype);
        self.library.insert(name.text.to_string(), prototype.clone());
        definition.map_or(Ok(()), |definition| self.define_function(&prototype, definition))?;
        Ok(prototype)
    }

    /// Calls one of the library's own functions, with arguments that are of its kinds of type.
    pub(super) fn helper(&mut self, name: &str, args: Vec<Expr>, span: Span) -> Outcome<Expr> {
        let function = self.library_function(name).ok_or_else(|| self.report.earlier())?;
        let Origin::Defined(id) = function.origin else { return Err(self.report.earlier()) };
        let convert = |(arg, ty): (Expr, &Ty)| to_scalar(arg, ty.stored());
        let args = args.into_iter().zip(&function.ty.params).map(convert).collect();
        Ok(Expr::new(ExprKind::Call(Callee::Function(id), args), function.ty.call_type(), span))
    }

    /// Lowers a call to one of the functions that take arguments of any type.
    pub(super) fn typed_by_arguments(
        &mut self,
        function: &Prototype,
        args: &[ast::Expr],
        want: Want,
        span: Span,
    ) -> Option<Outcome<Value>> {
        let expr = match &*function.name {
            "printf" => self.printf(args, want, span),
            "putf" => self.printf(args, Want::Effect, span),
            "scanf" => self.scanf(args, span),
            "assert" => {
                let fail = primitive(Primitive::Fail, Vec::new(), Type::Void, span);
                self.condition(&args[0])
                    .map(|holds| holds.select(Expr::zero(Type::Void, span), fail))
            }
            _ => return None,
        };
        Some(expr.map(|expr| Value::new(expr, function.ty.result.clone(), span)))
    }

    /// Lowers a call to a function that is one instruction.
    pub(super) fn builtin(
        &mut self,
        function: &Prototype,
        mut args: Vec<Expr>,
        want: Want,
        span: Span,
    ) -> Outcome<Value> {
        let result = function.ty.result.clone();
        if let Some((op, scalar)) = library::math(&function.name) {
            let args = args.into_iter().map(|arg| to_scalar(arg, Scalar::F64));
            let joined =
                args.reduce(|a, b| a.binary(op, b, span)).ok_or_else(|| self.report.earlier())?;
            let applied = if op.operands().len() == 1 { joined.unary(op) } else { joined };
            return Ok(Value::new(to_scalar(applied, scalar), result, span));
        }
        let instruction =
            library::primitive(&function.name).ok_or_else(|| self.report.earlier())?;
        if instruction.result().is_some() {
            return Ok(Value::new(primitive(instruction, args, result.tree(), span), result, span));
        }
        if want == Want::Effect || result.is_void() {
            return Ok(Value::new(
                primitive(instruction, args, Type::Void, span),
                Ty::default(),
                span,
            ));
        }
        // `memcpy` and its kin give their first argument.
        let mut first = Temporaries::default();
        let to = self.bind(args.remove(0), &mut first);
        args.insert(0, to.clone());
        Ok(Value::new(
            first.around(primitive(instruction, args, Type::Void, span).then(to)),
            result,
            span,
        ))
    }
}
