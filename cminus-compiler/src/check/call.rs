//! Calls, and the addresses of functions.

use super::convert::{How, to_scalar};
use super::function::{Origin, Prototype};
use super::scope::Symbol;
use super::types::{Arity, FunctionType};
use super::{Checker, Ty, Value, Want};
use crate::diagnostic::Outcome;
use crate::tree::{Callee, Expr, ExprKind, FuncId, Linkage, Scalar, Stmt, Type};
use crate::{Span, ast};
use std::rc::Rc;

impl Checker<'_> {
    pub(super) fn call(
        &mut self,
        callee: &ast::Expr,
        args: &[ast::Expr],
        want: Want,
        span: Span,
    ) -> Outcome<Value> {
        let named = self.named_function(callee);
        let Some(function) =
            named.inspect_err(|_| args.iter().for_each(|arg| _ = self.value(arg)))?
        else {
            return self.call_pointer(callee, args, span);
        };
        self.check_count(&format!("`{}`", function.name), &function.ty, args.len(), span)?;
        if function.span.file == Span::LIBRARY
            && let Some(value) = self.special_call(&function, args, want, span)
        {
            return value;
        }
        let args = self.arguments(&function.ty, args, span)?;
        self.call_function(&function, args, want, span)
    }

    /// The function that `callee` is the name of.
    fn named_function(&mut self, callee: &ast::Expr) -> Outcome<Option<Rc<Prototype>>> {
        let ast::ExprKind::Name(name) = &callee.kind else { return Ok(None) };
        match self.resolve(name, callee.span)? {
            Symbol::Function(function) => Ok(Some(function)),
            _ => Ok(None),
        }
    }

    fn check_count(
        &mut self,
        callee: &str,
        ty: &FunctionType,
        given: usize,
        span: Span,
    ) -> Outcome {
        let count = ty.params.len();
        if given > crate::limits::PARAMS {
            return Err(self.error(span, "this passes the limit of 4,096 arguments"));
        }
        if given == count || given > count && ty.arity != Arity::Fixed {
            return Ok(());
        }
        let least = if ty.arity == Arity::Variadic { "at least " } else { "" };
        let plural = if count == 1 { "" } else { "s" };
        Err(self
            .error(span, format!("{callee} takes {least}{count} argument{plural}, not {given}")))
    }

    pub(super) fn call_function(
        &mut self,
        function: &Prototype,
        args: Vec<Expr>,
        want: Want,
        span: Span,
    ) -> Outcome<Value> {
        let callee = match &function.origin {
            Origin::Builtin | Origin::Single(_) => return self.builtin(function, args, want, span),
            Origin::Defined(id) => {
                self.has_unchecked_calls |= function.ty.arity == Arity::Unknown;
                self.library.wanted.push(*id);
                Callee::Function(*id)
            }
            // Its body may be in the text that could not be parsed.
            _ if self.excused.contains(&function.name) => return Err(self.report.earlier()),
            Origin::Import | Origin::Missing => {
                Callee::Import(self.import(function, args.len(), span))
            }
        };
        self.finish_call(callee, args, &function.ty, span)
    }

    fn call_pointer(
        &mut self,
        callee: &ast::Expr,
        args: &[ast::Expr],
        span: Span,
    ) -> Outcome<Value> {
        let pointer = self.value(callee)?;
        let Some(ty) = pointer.ty.pointee().and_then(Ty::function).cloned() else {
            let subject = if let ast::ExprKind::Name(name) = &callee.kind {
                format!("`{name}`")
            } else {
                "this".into()
            };
            return Err(self.error(callee.span, format!("{subject} is not a function")));
        };
        self.check_count("this function", &ty, args.len(), span)?;
        let mut args = self.arguments(&ty, args, span)?;
        args.insert(0, pointer.expr);
        self.finish_call(Callee::Pointer, args, &ty, span)
    }

    /// Makes the call, and room for a struct that it returns.
    fn finish_call(
        &mut self,
        callee: Callee,
        mut args: Vec<Expr>,
        ty: &FunctionType,
        span: Span,
    ) -> Outcome<Value> {
        let result = ty.result.clone();
        if !result.is_aggregate() {
            return Ok(Value::new(
                Expr::new(ExprKind::Call(callee, args), result.tree(), span),
                result,
                span,
            ));
        }
        self.size_of(&result, span)?;
        let var = self.scratch(result.clone(), span);
        args.insert(usize::from(callee == Callee::Pointer), self.read_var(var, span));
        let clear = Expr::new(ExprKind::Clear(var), Type::Void, span);
        let call = Expr::new(ExprKind::Call(callee, args), Type::Void, span);
        Ok(Value::new(clear.then(call).then(self.read_var(var, span)), result, span))
    }

    /// The arguments of a call, converted to the types of its parameters.
    fn arguments(
        &mut self,
        ty: &FunctionType,
        args: &[ast::Expr],
        span: Span,
    ) -> Outcome<Vec<Expr>> {
        let values = self.values(args)?;
        self.pass(ty, values, span)
    }

    /// Checks all of `exprs`, whatever mistakes some have.
    pub(super) fn values(&mut self, exprs: &[ast::Expr]) -> Outcome<Vec<Value>> {
        Vec::from_iter(exprs.iter().map(|expr| self.value(expr))).into_iter().collect()
    }

    pub(super) fn pass(
        &mut self,
        ty: &FunctionType,
        values: Vec<Value>,
        span: Span,
    ) -> Outcome<Vec<Expr>> {
        let argument = |(index, value): (usize, Value)| {
            let (ty_given, span) = (value.ty.clone(), value.span);
            self.argument(value, ty.params.get(index)).map(|expr| Value::new(expr, ty_given, span))
        };
        let mut args = Vec::from_iter(values.into_iter().enumerate().map(argument))
            .into_iter()
            .collect::<Outcome<Vec<_>>>()?;
        let further = (ty.arity == Arity::Variadic)
            .then(|| self.further_arguments(args.split_off(ty.params.len()), span));
        Ok(args.into_iter().map(|arg| arg.expr).chain(further).collect())
    }

    /// An argument for `param`, or without one, after C's promotions. A struct is copied.
    fn argument(&mut self, value: Value, param: Option<&Ty>) -> Outcome<Expr> {
        let (ty, span) = (param.unwrap_or(&value.ty).clone().unqualified(), value.span);
        match (param, ty.scalar()) {
            (None, Some(Scalar::F32)) => Ok(to_scalar(value.expr, Scalar::F64)),
            (None, Some(Scalar::Bool)) => Ok(to_scalar(value.expr, Scalar::I32)),
            (None, Some(_)) => self.number(value),
            _ if ty.is_aggregate() => {
                let value = self.convert(value, &ty, How::Implicitly)?;
                let copy = self.scratch(ty.clone(), span);
                Ok(self
                    .copy(self.read_var(copy, span), value, &ty, span)?
                    .then(self.read_var(copy, span)))
            }
            (None, None) if ty.is_pointer() => Ok(value.expr),
            (None, None) => Err(self.mismatch(&value, "a value")),
            (Some(_), _) => self.convert(value, &ty, How::Implicitly),
        }
    }

    /// The function that a pointer to `function` points to.
    pub(super) fn addressable(&mut self, function: &Prototype) -> Outcome<FuncId> {
        if let Origin::Defined(id) = function.origin {
            self.library.wanted.push(id);
            return Ok(id);
        }
        if let Some(&id) = self.forwarders.get(&function.name) {
            return Ok(id);
        }
        // An import or an instruction has no address, so a function is made that stands for it.
        let id = self.new_function(function, Linkage::Library);
        self.unit[id].name = format!("call_{}", function.name).into();
        self.forwarders.insert(function.name.clone(), id);
        let inside = Span { file: Span::LIBRARY, ..Span::default() };
        self.body(id, function, None, |checker| {
            let own =
                checker.unit[id].params.iter().filter(|&&var| Some(var) != checker.body.result_var);
            let args = own.map(|&var| checker.read_var(var, inside)).collect();
            let value = checker.call_function(function, args, Want::Value, inside);
            value.and_then(|value| checker.return_value(value, inside)).unwrap_or_default()
        })?;
        Ok(id)
    }

    /// Holds the calls that were made through a declaration with `()` to the definitions.
    pub(super) fn check_old_style_calls(&mut self) {
        let signatures: Vec<_> = self
            .unit
            .functions
            .iter()
            .map(|function| {
                Vec::from_iter(function.params.iter().map(|&var| self.unit[var].ty.scalar()))
            })
            .collect();
        let mut wrong = Vec::new();
        for function in &mut self.unit.functions {
            Stmt::each_expr_mut(&mut function.body, &mut |expr| {
                let ExprKind::Call(Callee::Function(id), args) = &mut expr.kind else { return };
                let params = &signatures[id.index()];
                let suits =
                    |(arg, param): (&Expr, &Scalar)| arg.ty.scalar().on_stack() == param.on_stack();
                if args.len() == params.len() && args.iter().zip(params).all(suits) {
                    *args = args
                        .drain(..)
                        .zip(params)
                        .map(|(arg, &param)| to_scalar(arg, param))
                        .collect();
                } else {
                    wrong.push((*id, expr.span));
                }
            });
        }
        for (id, span) in wrong {
            let name = &self.unit[id].name;
            let message = format!(
                "these arguments do not match the definition of `{name}`; \
                 give its declaration the same parameters"
            );
            self.error(span, message);
        }
    }
}
