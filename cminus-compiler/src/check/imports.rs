//! What Rust can supply: functions that have no body, and `extern` variables.

use super::Checker;
use super::function::Prototype;
use super::types::{Arity, Kind};
use crate::diagnostic::Outcome;
use crate::tree::{ExprKind, Home, Import, ImportId, Item, Passing, Stmt, Target};
use crate::{Form, Span, library};

impl Checker<'_> {
    pub(super) fn import(&mut self, function: &Prototype, call: Span) -> Outcome<ImportId> {
        let (name, signature) = (function.name.clone(), function.ty.signature());
        let is_variadic = function.ty.arity == Arity::Variadic;
        let is_standard = function.ty.result.is_pointer() || is_variadic || name.contains("jmp");
        if let Some(refusal) = library::refusal(&name).filter(|_| is_standard) {
            return Err(self.error(call, refusal));
        }
        let has_struct =
            signature.params.iter().chain(&signature.result).any(|passing| match passing {
                Passing::Pointer(layout, _) => matches!(layout.item, Item::Struct(_)),
                passing => matches!(passing, Passing::Struct(_)),
            });
        let problem = if is_variadic {
            "cannot be variadic"
        } else if function.ty.result.is_pointer() {
            "cannot return a pointer; let it fill an array instead"
        } else if function.ty.params.iter().any(|param| {
            param.pointee().is_some_and(|to| to.innermost().is_pointer() || to.function().is_some())
        }) {
            "cannot take a pointer to a function or to a pointer"
        } else if has_struct && self.form != Form::Module {
            "can take or return a struct only in a module, where Rust can name its type"
        } else {
            self.unit.imports.push(Import { name, signature, span: function.span });
            return Ok(ImportId(self.unit.imports.len() as u32 - 1));
        };
        Err(self.error(
            function.span,
            format!("`{name}` has no body, so Rust supplies it, and it {problem}"),
        ))
    }

    /// Refuses the uses of an `extern` variable that the form of the program cannot serve.
    pub(super) fn check_externs(&mut self) {
        let mut problems = Vec::new();
        for link in self.unit.variables.iter().flat_map(|variable| &variable.image.links) {
            if let Target::Global(var) = link.target
                && self.unit[var].home == Home::Extern
            {
                let message = format!(
                    "`{}` comes from Rust, too late for its address to be a constant",
                    self.unit[var].name
                );
                problems.push((self.unit[var].span, message));
            }
        }
        for function in &self.unit.functions {
            Stmt::each_expr(&function.body, &mut |expr| {
                let (var, is_written) = match &expr.kind {
                    ExprKind::Read(var) => (*var, false),
                    ExprKind::Assign(var, _) => (*var, true),
                    ExprKind::Store(pointer, ..)
                        if let Some(var) = pointer.object_in(&self.unit) =>
                    {
                        (var, true)
                    }
                    _ => return,
                };
                let Some(variable) = Some(&self.unit[var]).filter(|it| it.home == Home::Extern)
                else {
                    return;
                };
                let ty = &self.vars[var.index()].ty;
                let problem = match (self.form, &ty.kind) {
                    _ if ty.innermost().is_pointer() => {
                        "is a pointer, which Rust cannot supply; declare an array"
                    }
                    (Form::Closure | Form::Module, _) if is_written => {
                        "comes from Rust as a copy, so C-- can only read it; \
                         pass a pointer to change it"
                    }
                    (Form::Program, Kind::Array(_, None)) => {
                        "comes from Rust, so it needs a length here"
                    }
                    (Form::Program, _) if ty.innermost().is_aggregate() => {
                        "comes from Rust, so in a program it must be a number or an array of them"
                    }
                    _ => return,
                };
                problems.push((variable.span, format!("`{}` {problem}", variable.name)));
            });
        }
        problems.into_iter().for_each(|(span, message)| _ = self.error(span, message));
    }
}
