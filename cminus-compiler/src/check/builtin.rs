//! Calls to the library that the checker lowers itself.

use super::convert::to_scalar;
use super::function::{Origin, Prototype};
use super::{Checker, Temporaries, Ty, Value, Want};
use crate::diagnostic::Outcome;
use crate::tree::{Callee, Expr, ExprKind, Scalar, Type};
use crate::{Span, ast, library};
use cminus_runtime::Primitive;

pub fn primitive(primitive: Primitive, args: Vec<Expr>, ty: Type, span: Span) -> Expr {
    Expr::new(ExprKind::Call(Callee::Primitive(primitive), args), ty, span)
}

impl Checker<'_> {
    /// Calls one of the library's own functions, with arguments that are of its kinds of type.
    pub(super) fn helper(&mut self, name: &str, args: Vec<Expr>, span: Span) -> Outcome<Expr> {
        let function = self.library_function(name).ok_or_else(|| self.report.earlier())?;
        self.call_converted(&function, args, span)
    }

    fn call_converted(
        &mut self,
        function: &Prototype,
        args: Vec<Expr>,
        span: Span,
    ) -> Outcome<Expr> {
        let args =
            args.into_iter().zip(&function.ty.params).map(|(arg, ty)| to_scalar(arg, ty.stored()));
        self.call_function(function, args.collect(), Want::Value, span).map(|value| value.expr)
    }

    /// Lowers a call to a function of the library that needs to see how its arguments are written.
    pub(super) fn special_call(
        &mut self,
        function: &Prototype,
        args: &[ast::Expr],
        want: Want,
        span: Span,
    ) -> Option<Outcome<Value>> {
        let expr = match &*function.name {
            "assert" => {
                let fail = primitive(Primitive::Fail, Vec::new(), Type::Void, span);
                self.condition(&args[0])
                    .map(|holds| holds.select(Expr::zero(Type::Void, span), fail))
            }
            "__builtin_va_start" => self.start_arguments(&args[0], span),
            "setjmp" => self
                .value_as(&args[0], &function.ty.params[0])
                .and_then(|buffer| self.set_jump(buffer, span)),
            "alloca" => self
                .value_as(&args[0], &function.ty.params[0])
                .and_then(|size| self.alloca(size, span)),
            _ => return self.formatted_call(function, args, want, span),
        };
        Some(expr.map(|expr| Value::new(expr, function.ty.result.clone(), span)))
    }

    /// Lowers a call to a function that is one instruction, or is computed as a `double`.
    pub(super) fn builtin(
        &mut self,
        function: &Prototype,
        mut args: Vec<Expr>,
        want: Want,
        span: Span,
    ) -> Outcome<Value> {
        let result = function.ty.result.clone();
        if let Origin::Single(wide) = &function.origin {
            let value = self.call_converted(wide, args, span)?;
            return Ok(Value::new(to_scalar(value, result.stored()), result, span));
        }
        if let Some(op) = library::math(&function.name) {
            let joined = args
                .into_iter()
                .reduce(|a, b| a.binary(op, b, span))
                .ok_or_else(|| self.report.earlier())?;
            let applied = if op.operands().len() == 1 { joined.unary(op) } else { joined };
            return Ok(Value::new(applied, Scalar::F64, span));
        }
        let Some(instruction) = library::primitive(&function.name) else {
            return Err(self
                .error(span, format!("C-- cannot point to `{}`; call it by name", function.name)));
        };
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
