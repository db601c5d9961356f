//! The closure form.

use super::data::INLINE_BYTES;
use super::syntax::{self, identifier, list, literal};
use super::{Generator, LINTS, Target, context, pointer};
use crate::names::Names;
use crate::tree::{Access, Function, Import, Item, Passing, Scalar, Unit, Var};
use std::fmt::Write;

/// A block whose value is the closure. `unit` was checked as one.
pub fn closure(unit: &Unit, target: Target) -> String {
    let generator = Generator::new(unit, target);
    let (Some(id), Some(closure)) = (unit.entry, &unit.closure) else { return String::new() };
    let entry = &unit[id];
    let mut names = Names::inside(&generator.values);
    let passings = entry.params.iter().zip(&entry.signature.params);
    let own = Vec::from_iter(
        passings.map(|(&var, it)| (names.claim(&identifier(&unit[var].name)), var, it)),
    );

    let typed = |passing| generator.passed(Some(passing));
    let mut params =
        Vec::from_iter(own.iter().map(|(name, _, passing)| (name.clone(), typed(passing))));
    let console = closure.console.map(|_| names.claim("console"));
    if let Some((place, name)) = closure.console.zip(console.clone()) {
        params.insert(place, (name, "&mut dyn Console".into()));
    }
    let result = format!("Result<{}, Trap>", generator.passed(entry.signature.result.as_ref()));
    let declared = list(params.iter().cloned().chain(generator.captures("")), |(name, ty)| {
        format!("{name}: {ty}")
    });
    let args = own.iter().map(|(name, var, passing)| generator.incoming(name, *var, passing));
    let body =
        generator.run_entry(entry, args.collect(), console.as_deref(), closure.is_whole_program);

    // The closure itself stands in the user's scope, so it names everything through the module.
    let aliases = params
        .iter()
        .zip(0..)
        .map(|((_, ty), i)| format!("pub type P{i}<'p> = {};", ty.replace('&', "&'p ")));
    let (aliases, outer) =
        (String::from_iter(aliases), |name: &str| format!("__{}", name.trim_start_matches("r#")));
    let outer_params = list(params.iter().zip(0..), |((name, _), i)| {
        format!("{}: __cminus::types::P{i}<'_>", outer(name))
    });
    let outer_args =
        list(params.iter().map(|it| outer(&it.0)).chain(generator.captured()), |it| it);
    format!(
        "{{ mod __cminus {{ {LINTS} pub use {runtime}::native::*;
            pub mod types {{ use super::*; {aliases} pub type Output = {result}; }}
            {requirements} {structs} {items}
            #[inline] pub fn call({declared}) -> {result} {{ {body} }}
        }}
        {keyword}|{outer_params}| -> __cminus::types::Output {{ __cminus::call({outer_args}) }} }}",
        requirements = generator.requirements(console.is_some()),
        structs = generator.struct_items(),
        items = generator.shared_items(),
        runtime = target.runtime(),
        keyword = if target.is_move { "move " } else { "" },
    )
}

impl Generator<'_> {
    /// Sets up the globals and the host, and calls the program's statements.
    fn run_entry(
        &self,
        entry: &Function,
        mut args: Vec<String>,
        console: Option<&str>,
        is_whole_program: bool,
    ) -> String {
        let (id, mut out) =
            (self.unit.entry.map_or(0, |id| id.index()), self.budget(self.state(), "this closure"));
        let (needs, mut room) = (self.usage.needs[id], INLINE_BYTES);
        let globals = list(self.state(), |var| {
            let (variable, name) = (&self.unit[var], &self.globals[var.index()]);
            let Some(layout) = &variable.object else {
                return format!(
                    "{name}: {}",
                    literal(variable.ty.scalar(), variable.image.read(0, variable.ty.scalar()))
                );
            };
            out += &(self.storage(name, var, layout, &mut room) + &self.fill(var, name));
            name.clone()
        });
        if needs.state {
            _ = write!(out, "let g = &mut Globals {{ _life: &(), {globals} }};");
        }
        let console = needs
            .console
            .then(|| format!("console: {}", console.unwrap_or("&mut Stdio::default()")));
        if needs.host {
            let fields = list(
                console.into_iter().chain(self.captures("").into_iter().map(|it| it.0)),
                |it| it,
            );
            _ = write!(out, "let host = &mut Host {{ _life: &(), {fields} }};");
        }
        args.extend(context(needs, None, "run"));
        let call = self.flushed(
            format!("{}({})", self.functions[id], args.join(", ")),
            needs.console,
            entry,
        );
        let finish = if is_whole_program { "finish_program" } else { "finish" };
        let outgoing = self.outgoing(entry);
        format!(
            "let run = &Run::new(FILES);
             run.{finish}((|| {{ {out} let outcome = {call}?; Ok({outgoing}) }})())"
        )
    }

    /// `call`, after which any output is shown.
    pub(super) fn flushed(&self, call: String, has_console: bool, function: &Function) -> String {
        if has_console {
            format!("{}.flush({call}, host.console)", self.at(function.end))
        } else {
            call
        }
    }

    /// A closure's parameter, as the value that its statements take.
    pub(super) fn incoming(&self, name: &str, var: Var, passing: &Passing) -> String {
        let kind = pointer(self.unit[var].written);
        match passing {
            Passing::Scalar(Scalar::Size) => format!("{name} as u64"),
            Passing::Scalar(_) => name.into(),
            Passing::Pointer(_, Access::Const) => format!("ConstPtr::to_const({name})"),
            Passing::Pointer(..) => format!("{kind}::to_slice({name})"),
            Passing::Struct(_) => format!("{kind}::to(&Cell::new({name}))"),
        }
    }

    /// The number in `outcome`, as Rust gets it.
    pub(super) fn outgoing(&self, function: &Function) -> String {
        match function.signature.result {
            Some(Passing::Scalar(Scalar::Size)) => {
                format!("{}.size(outcome)?", self.at(function.end))
            }
            _ => "outcome".into(),
        }
    }

    /// The name and type of each thing that a closure captures, borrowed for `life`.
    pub(super) fn captures(&self, life: &str) -> Vec<(String, String)> {
        let functions = self.usage.imports.iter().map(|&id| {
            let (params, result) = self.import_types(&self.unit[id], "");
            (
                self.imports[id.index()].clone(),
                format!("&{life}mut dyn FnMut({}) -> Result<{result}, Failure>", params.join(", ")),
            )
        });
        let life = if life.is_empty() { "" } else { "'h, " };
        let values = self.externs().map(|var| {
            (self.globals[var.index()].clone(), self.type_of(self.unit[var].ty, false, life))
        });
        functions.chain(values).collect()
    }

    /// The expressions, in the user's scope, for those things.
    fn captured(&self) -> Vec<String> {
        let functions = self.usage.imports.iter().map(|&id| {
            let import = &self.unit[id];
            let params = list(0..import.signature.params.len(), |index| format!("__arg{index}"));
            let wrapper =
                |user: &str| format!("&mut |{params}| {}", import_call(import, user, "__cminus"));
            self.in_users_scope(&import.name, import.span, wrapper)
        });
        functions.chain(self.externs().map(|var| self.extern_value(var, "__cminus"))).collect()
    }

    /// The Rust types of an import's parameters and result. An array of arrays is lent flat.
    pub(super) fn import_types(&self, import: &Import, path: &str) -> (Vec<String>, String) {
        let flat = |passing: Option<&Passing>| match passing {
            Some(Passing::Pointer(row, access)) => {
                syntax::slice(*access, &self.item_in(path, row.item))
            }
            Some(Passing::Struct(id)) => self.item_in(path, Item::Struct(*id)),
            _ => self.passed(passing),
        };
        (
            import.signature.params.iter().map(|it| flat(Some(it))).collect(),
            flat(import.signature.result.as_ref()),
        )
    }

    /// The user's value for an `extern` variable, as C-- holds it. `module` has the runtime.
    pub(super) fn extern_value(&self, var: Var, module: &str) -> String {
        let (variable, scalar) = (&self.unit[var], self.unit[var].ty.scalar());
        self.in_users_scope(&variable.name, variable.span, |user| match &variable.object {
            None => {
                let (given, held) = (syntax::boundary(scalar), syntax::value(scalar));
                format!("{{ let __value: {given} = {user}; __value as {held} }}")
            }
            Some(layout) if layout.dims.is_empty() => {
                format!("{module}::ConstPtr::to_const(::core::slice::from_ref(&{user}))")
            }
            Some(_) => format!("{module}::ConstPtr::to_const(&{user}[..])"),
        })
    }
}

/// The call of the function `user` with `__arg0` and so on. `module` has the runtime.
pub(super) fn import_call(import: &Import, user: &str, module: &str) -> String {
    let args = list(0..import.signature.params.len(), |index| format!("__arg{index}"));
    format!("{module}::Outcome::outcome({user}({args}))")
}
