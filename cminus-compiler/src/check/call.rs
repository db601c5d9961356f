//! Calls.

use super::declarator::FUNCTION_POINTER;
use super::function::{Origin, Prototype};
use super::scope::Symbol;
use super::{Checker, Value, Want};
use crate::diagnostic::Outcome;
use crate::tree::{Callee, Expr, ExprKind, Type};
use crate::{Span, ast};

impl Checker<'_> {
    pub(super) fn call(
        &mut self,
        callee: &ast::Expr,
        args: &[ast::Expr],
        want: Want,
        span: Span,
    ) -> Outcome<Value> {
        let function = match &callee.kind {
            ast::ExprKind::Name(name) => {
                self.resolve(name, callee.span).and_then(|symbol| match symbol {
                    Symbol::Function(function) if self.may_have_lost(&function) => {
                        Err(self.report.earlier())
                    }
                    Symbol::Function(function) => Ok(function),
                    _ => Err(self.error(callee.span, format!("`{name}` is not a function"))),
                })
            }
            _ => Err(self.error(
                callee.span,
                format!("this is not the name of a function. {FUNCTION_POINTER}"),
            )),
        };
        let function = function.inspect_err(|_| args.iter().for_each(|arg| _ = self.value(arg)))?;
        let (name, count) = (&function.name, function.params.len());
        if args.len() < count || args.len() > count && !function.is_variadic {
            let (least, s) = (
                if function.is_variadic { "at least " } else { "" },
                if count == 1 { "" } else { "s" },
            );
            return Err(self.error(
                span,
                format!("`{name}` takes {least}{count} argument{s}, not {}", args.len()),
            ));
        }
        let callee = match &function.origin {
            Origin::Defined(id) => Callee::Function(*id),
            Origin::Builtin => return self.builtin(&function, args, want, span),
            Origin::Import(known) => {
                let id = known.get().map_or_else(|| self.import(&function, span), Ok)?;
                known.set(Some(id));
                Callee::Import(id)
            }
            Origin::Missing => {
                return Err(
                    self.error(function.span, format!("`{name}` is `static`, but has no body"))
                );
            }
        };
        let mut args = self.arguments(&function, args)?;
        let result = function.result.clone();
        if !result.is_aggregate() {
            return Ok(Value::new(
                Expr::new(ExprKind::Call(callee, args), result.tree(), span),
                result,
                span,
            ));
        }
        self.size_of(&result, span)?;
        let var = self.scratch(result.clone(), span);
        args.insert(0, self.read_var(var, span));
        let clear = Expr::new(ExprKind::Clear(var), Type::Void, span);
        let call = Expr::new(ExprKind::Call(callee, args), Type::Void, span);
        Ok(Value::new(clear.then(call).then(self.read_var(var, span)), result, span))
    }

    /// Whether the function's body may be in the text that could not be parsed.
    fn may_have_lost(&self, function: &Prototype) -> bool {
        matches!(function.origin, Origin::Import(_) | Origin::Missing)
            && self.excused.contains(&function.name)
    }

    /// The arguments that `function` has parameters for, converted to their types.
    pub(super) fn arguments(
        &mut self,
        function: &Prototype,
        args: &[ast::Expr],
    ) -> Outcome<Vec<Expr>> {
        let mut argument = |(arg, ty): (&ast::Expr, &super::Ty)| {
            let (value, span) = (self.value_as(arg, ty)?, arg.span);
            if !ty.is_aggregate() {
                return Ok(value);
            }
            let copy = self.scratch(ty.clone(), span);
            Ok(self
                .copy(self.read_var(copy, span), value, ty, span)?
                .then(self.read_var(copy, span)))
        };
        let checked: Vec<_> = args.iter().zip(&function.params).map(&mut argument).collect();
        checked.into_iter().collect()
    }
}
