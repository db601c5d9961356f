//! The module form: typed functions, structs, constants and `State`.

use super::closure::import_call;
use super::data::INLINE_BYTES;
use super::syntax::{self, KEYWORDS, byte_string, identifier, list, typed_literal};
use super::{Generator, LINTS, Target, context};
use crate::names::Names;
use crate::tree::{Access, Constant, FuncId, Linkage, Passing, Scalar, Unit};
use std::fmt::Write;

/// The body of the module `name`, and what must stand beside it to reach the user's scope.
pub fn module(unit: &Unit, name: &str, target: Target) -> (String, String) {
    let (mut generator, runtime) = (Generator::new(unit, target), target.runtime());
    let mut body = format!("{LINTS} use {runtime}::native::*; {}", generator.requirements(false));
    body += &generator.struct_items();
    for (definition, rust_name) in unit.structs.iter().zip(&generator.structs) {
        for alias in
            definition.names.iter().skip(1).filter(|&alias| identifier(alias) != *rust_name)
        {
            let alias = generator.types.claim(&identifier(alias));
            _ = write!(
                body,
                "#[doc = \"Another name for [`{rust_name}`].\"] pub type {alias} = {rust_name};"
            );
        }
    }

    let mut values = Names::avoiding(&format!(
        "{KEYWORDS} Ok Err Some None run g host outcome state boxed padded"
    ));
    for (name, constant) in &unit.constants {
        let (ty, value) = match constant {
            Constant::Number(scalar, word) => {
                let ty = syntax::boundary(*scalar);
                (ty, typed_literal(*scalar, *word, ty))
            }
            Constant::Text(bytes) if let Ok(text) = str::from_utf8(bytes) => {
                ("&str", format!("{text:?}"))
            }
            Constant::Text(bytes) => ("&[u8]", byte_string(bytes)),
        };
        let name = values.claim(&identifier(name));
        _ = write!(
            body,
            "#[doc = \"The C-- constant `{name}`.\"] pub const {name}: {ty} = {value};"
        );
    }

    // Functions are named apart from the constants, which a parameter of the same name would mean.
    let (mut free, mut methods) = (String::new(), String::new());
    let (mut free_names, mut method_names) =
        (Names::avoiding(KEYWORDS), Names::avoiding(&format!("{KEYWORDS} new")));
    unit.constants.iter().for_each(|(name, _)| _ = free_names.claim(&identifier(name)));
    ["Ok", "Err", "Some", "None"].into_iter().for_each(|name| _ = free_names.claim(name));
    let public =
        generator.usage.functions.iter().filter(|&&id| unit[id].linkage == Linkage::Public);
    let public = public.map(|&id| (unit[id].name.clone(), id));
    for (name, id) in public.chain(unit.aliases.iter().cloned()) {
        let is_method = generator.usage.needs[id.index()].state;
        let (out, names) = if is_method {
            (&mut methods, &mut method_names)
        } else {
            (&mut free, &mut free_names)
        };
        *out += &generator.export(&names.claim(&identifier(&name)), id, Names::inside(&values));
    }
    body += &(free + &generator.state_struct(&methods));

    let visible = list(generator.structs.iter().map(String::as_str).chain(["Imports"]), Into::into);
    _ = write!(
        body,
        "#[doc(hidden)] pub(super) struct Imports;
         #[doc(hidden)] pub(super) use {runtime}::native as __native;
         mod c {{ use super::{{__native::*, {visible}}}; {} }}",
        generator.shared_items()
    );
    (body, generator.imports_impl(name))
}

impl Generator<'_> {
    /// The function that Rust calls.
    fn export(&self, name: &str, id: FuncId, mut names: Names) -> String {
        let (function, needs) = (&self.unit[id], self.usage.needs[id.index()]);
        let (hidden, own) =
            function.params.split_at(function.params.len() - function.signature.params.len());
        let (mut params, mut args) =
            (Vec::new(), Vec::from_iter(hidden.iter().map(|_| "Ptr::to(&outcome)".to_string())));
        let returns_pointer = matches!(function.signature.result, Some(Passing::Pointer(..)));
        params.extend(
            needs
                .state
                .then(|| if returns_pointer { "&'a mut self" } else { "&mut self" }.to_string()),
        );
        for (&var, passing) in own.iter().zip(&function.signature.params) {
            let name = names.claim(&identifier(&self.unit[var].name));
            let (ty, arg) = match passing {
                Passing::Pointer(row, access) => {
                    let kind = if *access == Access::Const { "Array" } else { "ArrayMut" };
                    let shares = if *access == Access::Mut && !self.unit[var].written {
                        ".shared()"
                    } else {
                        ""
                    };
                    (
                        format!("impl {kind}<'a, {}>", self.nested(row)),
                        format!("{kind}::pointer({name}){shares}"),
                    )
                }
                _ => (self.passed(Some(passing)), self.incoming(&name, var, passing)),
            };
            params.push(format!("{name}: {ty}"));
            args.push(arg);
        }
        args.extend(context(needs, function.cycle.map(|_| "0"), "run"));

        let call = format!("c::{}({})", self.functions[id.index()], args.join(", "));
        let call = self.flushed(call, needs.host, function);
        let (result, call) = match &function.signature.result {
            Some(Passing::Struct(it)) => {
                let ty = &self.structs[it.0 as usize];
                (
                    ty.clone(),
                    format!("let outcome = Cell::new(<{ty}>::ZERO); {call}?; Ok(outcome.get())"),
                )
            }
            Some(Passing::Pointer(row, _)) => {
                let (kind, how) =
                    if function.result_written { ("mut ", "slice_mut") } else { ("", "slice") };
                let slice = format!("lend!({how} outcome.rest({})?)", self.at(function.end));
                let call = format!(
                    "let outcome = {call}?;
                     Ok(if outcome.is_null() {{ None }} else {{ Some({slice}) }})"
                );
                (format!("Option<&'a {kind}[{}]>", self.item(row.item)), call)
            }
            result => {
                let call = format!("let outcome = {call}?; Ok({})", self.outgoing(function));
                (self.passed(result.as_ref()), call)
            }
        };
        let outcome = match needs.state {
            true => format!("self.__lend(|g| {{ {call} }})"),
            false => format!("(|| {{ {call} }})()"),
        };
        let host = if needs.host {
            "let host = &mut c::Host { _life: &(), console: &mut Stdio::default() };"
        } else {
            ""
        };
        let doc = self.doc(function.span, &format!("The C-- function `{}`.", function.name));
        format!(
            "{doc} #[inline] pub fn {name}<'a>({params}) -> Result<{result}, Trap> {{
                let run = &Run::new(c::FILES); {host} run.finish({outcome})
            }}",
            params = params.join(", "),
        )
    }

    /// The method that lends a `State` to the functions, and then copies its numbers back.
    fn lend_state(&self) -> String {
        let mut leave = String::new();
        let fields = list(self.state(), |var| {
            let name = &self.globals[var.index()];
            if self.unit[var].object.is_some() {
                return format!("{name}: Cell::from_mut(&mut self.{name})");
            }
            let cast = if self.unit[var].ty.scalar() == Scalar::Size { " as _" } else { "" };
            _ = write!(leave, "self.{name} = g.{name}{cast};");
            format!("{name}: self.{name}{cast}")
        });
        format!(
            "#[inline] fn __lend<'a, __T>(
                &'a mut self, __call: impl ::core::ops::FnOnce(&mut c::Globals<'a>) -> __T,
            ) -> __T {{
                let g = &mut c::Globals {{ _life: &(), {fields} }};
                let outcome = __call(g); {leave} outcome
            }}"
        )
    }

    fn state_struct(&self, methods: &str) -> String {
        let (mut fields, mut values, mut fills, mut room) =
            (String::new(), String::new(), String::new(), INLINE_BYTES);
        for var in self.state() {
            let (variable, name, scalar) =
                (&self.unit[var], &self.globals[var.index()], self.unit[var].ty.scalar());
            let (ty, value) = match &variable.object {
                None => (
                    syntax::boundary(scalar).into(),
                    typed_literal(scalar, variable.image.read(0, scalar), syntax::boundary(scalar)),
                ),
                Some(layout) => {
                    let (ty, size) = (self.nested(layout), self.unit.size_of(layout));
                    fills += &self.fill(var, &format!("Cell::<{ty}>::from_mut(&mut state.{name})"));
                    if self.target.has_std && size > room {
                        (format!("Box<{ty}>"), "boxed()".into())
                    } else {
                        room = room.saturating_sub(size);
                        (ty, "Plain::ZERO".into())
                    }
                }
            };
            let doc = self.doc(variable.span, &format!("The C-- variable `{}`.", variable.name));
            _ = write!(fields, "{doc} pub {name}: {ty},");
            _ = write!(values, "{name}: {value},");
        }
        if fields.is_empty() {
            return fields;
        }
        format!(
            "#[doc = \"The variables that change. The functions that touch them are its methods.\"]
            #[derive(Clone, Debug, PartialEq)] pub struct State {{ {fields} }}
            impl Default for State {{ fn default() -> Self {{ Self::new() }} }}
            impl State {{
                #[doc = \"The variables, with their first values.\"]
                pub fn new() -> Self {{ {} let mut state = Self {{ {values} }}; {fills} state }}
                {} {methods}
            }}",
            self.budget(self.state(), "`State`"),
            self.lend_state(),
        )
    }

    /// Stands beside the module, where even the items of a function's body are in scope.
    fn imports_impl(&self, module: &str) -> String {
        let native = format!("{module}::__native");
        let path = format!("{module}::");
        let mut out = String::new();
        for &id in &self.usage.imports {
            let (import, (params, result)) =
                (&self.unit[id], self.import_types(&self.unit[id], &path));
            let params =
                list(params.into_iter().zip(0..), |(ty, index)| format!("__arg{index}: {ty}"));
            let name = &self.imports[id.index()];
            let result = format!("{native}::Result<{result}, {native}::Failure>");
            out += &self.in_users_scope(&import.name, import.span, |user| {
                format!(
                    "#[inline] fn {name}({params}) -> {result} {{ {} }}",
                    import_call(import, user, &native)
                )
            });
        }
        for var in self.externs() {
            let (variable, name) = (&self.unit[var], &self.globals[var.index()]);
            let ty = match variable.object {
                Some(_) => format!(
                    "{native}::ConstPtr<'static, {}>",
                    self.item_in(&path, variable.ty.item())
                ),
                None => syntax::value(variable.ty.scalar()).into(),
            };
            _ = write!(
                out,
                "#[inline] fn {name}() -> {ty} {{ {} }}",
                self.extern_value(var, &native)
            );
        }
        if out.is_empty() {
            out
        } else {
            format!(
                "#[allow(nonstandard_style, clippy::all, clippy::pedantic)]
                 impl {module}::Imports {{ {out} }}"
            )
        }
    }
}
