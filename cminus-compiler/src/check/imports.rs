//! What Rust can supply: functions that have no body, and `extern` variables.

use super::Checker;
use super::finish::Refusal;
use super::function::{Origin, Prototype};
use super::types::{Arity, Kind};
use crate::lower::reach::Thing;
use crate::tree::{ExprKind, Home, Import, ImportId, Item, Passing, Stmt, Target};
use crate::{Form, Span, library};

impl Checker<'_> {
    /// The import for a function that has no body. Whether Rust can supply it matters only later.
    pub(super) fn import(&mut self, function: &Prototype, given: usize, call: Span) -> ImportId {
        let (name, signature) = (function.name.clone(), function.ty.signature());
        let next = ImportId(self.unit.imports.len() as u32);
        let id = *self.imports.entry(name.clone()).or_insert(next);
        let has_struct =
            signature.params.iter().chain(&signature.result).any(|passing| match passing {
                Passing::Pointer(layout, _) => matches!(layout.item, Item::Struct(_)),
                passing => matches!(passing, Passing::Struct(_)),
            });
        let span = if function.span.file == Span::LIBRARY { call } else { function.span };
        if id == next {
            let names = self.parameter_names.get(&name).into_iter().flatten();
            let names = names.map(|name| name.as_ref().map(|name| name.text.clone())).collect();
            let name = name.clone();
            self.unit.imports.push(Import { name, signature, names, has_caller: false, span });
        }
        let is_deep = |param: &super::Ty| {
            param.pointee().is_some_and(|to| to.innermost().is_pointer() || to.function().is_some())
        };
        let problem = match function.ty.arity {
            Arity::Variadic => "cannot be variadic",
            Arity::Unknown if given > 0 => "must list its parameters",
            _ if self.form != Form::Closure => "",
            _ if function.ty.result.is_pointer() => {
                "cannot return a pointer; let it fill an array instead"
            }
            _ if function.ty.params.iter().any(is_deep) => {
                "cannot take a pointer to a function or to a pointer"
            }
            _ if has_struct => {
                "can take or return a struct only in a module, where Rust can name its type"
            }
            _ => "",
        };
        let message = match function.origin {
            Origin::Missing => library::refusal(&name)
                .unwrap_or_else(|| format!("`{name}` is `static`, but has no body")),
            _ if problem.is_empty() => return id,
            _ => format!("`{name}` has no body, so Rust supplies it, and it {problem}"),
        };
        self.refusals.push(Refusal { holder: Thing::Import(id), span, message });
        id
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
                let is_set_by_machine = self.form == Form::Program && !variable.read_only;
                let problem = match (self.form, &ty.kind) {
                    _ if ty.innermost().is_pointer() && !is_set_by_machine => {
                        "is a pointer, which Rust cannot supply; declare an array"
                    }
                    (Form::Closure | Form::Module, _) if is_written => {
                        "comes from Rust as a copy, so C-- can only read it; \
                         pass a pointer to change it"
                    }
                    (Form::Program, Kind::Array(_, None)) => {
                        "comes from Rust, so it needs a length here"
                    }
                    (Form::Program, _) if ty.innermost().is_aggregate() && !is_set_by_machine => {
                        "is a constant from Rust, so in a program it must be a number or an array \
                         of them; without `const`, a `Machine` can set it"
                    }
                    _ => return,
                };
                problems.push((variable.span, format!("`{}` {problem}", variable.name)));
            });
        }
        problems.into_iter().for_each(|(span, message)| _ = self.error(span, message));
    }
}
