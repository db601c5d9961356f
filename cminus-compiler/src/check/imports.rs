//! What Rust can supply: functions that have no body, and `extern` variables.

use super::Checker;
use super::function::Prototype;
use super::types::Kind;
use crate::diagnostic::Outcome;
use crate::tree::{ExprKind, Home, Import, ImportId, Item, Passing, Stmt};
use crate::{Form, Span, library};

impl Checker<'_> {
    pub(super) fn import(&mut self, function: &Prototype, call: Span) -> Outcome<ImportId> {
        let (name, signature) = (function.name.clone(), function.signature());
        let is_standard =
            function.result.is_pointer() || function.is_variadic || name.contains("jmp");
        if let Some(refusal) = library::refusal(&name).filter(|_| is_standard) {
            return Err(self.error(call, refusal));
        }
        let has_struct =
            signature.params.iter().chain(&signature.result).any(|passing| match passing {
                Passing::Pointer(layout, _) => matches!(layout.item, Item::Struct(_)),
                passing => matches!(passing, Passing::Struct(_)),
            });
        let problem = if function.is_variadic {
            "cannot be variadic"
        } else if function.result.is_pointer() {
            "cannot return a pointer; let it fill an array instead"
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
        for function in &self.unit.functions {
            Stmt::each_expr(&function.body, &mut |expr| {
                let (ExprKind::Read(var) | ExprKind::Assign(var, _)) = expr.kind else { return };
                let Some(variable) = Some(&self.unit[var]).filter(|it| it.home == Home::Extern)
                else {
                    return;
                };
                let ty = &self.vars[var.index()].ty;
                let problem = match (self.form, &ty.kind) {
                    _ if ty.innermost().is_pointer() => {
                        "is a pointer, which Rust cannot supply; declare an array"
                    }
                    (Form::Closure | Form::Module, _) if variable.written => {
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
