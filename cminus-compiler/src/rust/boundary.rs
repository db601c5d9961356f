//! A call from Rust, as far as it is the same for a closure and for a module's function.

use super::Generator;
use super::code::Code;
use super::flow::Spelling;
use super::syntax::{self, ident, identifier, located, plain};
use super::types::Scope;
use crate::names::Names;
use crate::tree::{Access, FuncId, Import, Item, Layout, Passing, Scalar, Var};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};

/// A parameter that Rust passes.
pub(super) struct Parameter<'a> {
    pub name: Ident,
    pub var: Var,
    pub passing: &'a Passing,
}

/// The code of a call from Rust.
pub(super) struct Crossing {
    /// Takes hold of what Rust lends, which must outlast the run.
    pub lending: TokenStream,
    /// Makes the call, inside the run, and gives a `Step` of a number or an address.
    pub call: TokenStream,
}

/// A number or a `Ptr` from Rust, as C-- holds it.
pub(super) fn incoming(scalar: Scalar, value: Code) -> Code {
    match scalar {
        Scalar::Pointer => value.then(quote!(address())),
        _ => value.cast(syntax::boundary(scalar), syntax::value(scalar)),
    }
}

impl Generator<'_> {
    /// A number or an address, as Rust gets it.
    pub(super) fn outgoing(
        &self,
        scalar: Scalar,
        value: TokenStream,
        at: &TokenStream,
    ) -> TokenStream {
        match scalar {
            Scalar::Size => quote!(check::size(#value, #at)?),
            Scalar::Pointer => quote!(Ptr::from_address(#value)),
            _ => value,
        }
    }

    pub(super) fn parameters(&self, id: FuncId, names: &mut Names) -> Vec<Parameter<'_>> {
        let parameter = |(var, passing): (Var, _)| Parameter {
            name: ident(&names.claim(&identifier(&self.program[var].name))),
            var,
            passing,
        };
        self.program.passings(id).map(parameter).collect()
    }

    /// The call of function `id`. `path` leads to the generated functions, and `console` is the one
    /// that Rust passed. A struct result is left in `outcome`.
    pub(super) fn crossing(
        &self,
        id: FuncId,
        params: &[Parameter],
        path: &TokenStream,
        console: Option<&Ident>,
    ) -> Crossing {
        let function = &self.program[id];
        let (at, end) = (self.at(function.span), self.at(function.end));
        let mut lending = TokenStream::new();
        let mut lend = |name: &Ident, source: TokenStream, row: &Layout| {
            let ty = self.nested(row, None, &Scope::inner());
            let room = plain(self.room(self.unit.size_of(row)));
            lending.extend(quote!(let mut #name = Lent::<#ty, #room>::new(#source);));
        };
        let mut args = Vec::new();
        let mut copies = TokenStream::new();
        let mut one = |name: &Ident, value: TokenStream| {
            copies.extend(quote!(let mut #name = [#value];));
            quote!(Source::Unique(&mut #name))
        };
        let mut outcome = quote!(outcome);
        let mut ending = TokenStream::new();
        match &function.signature.result {
            Some(Passing::Struct(of)) => {
                let name = ident("__result");
                lend(&name, quote!(Source::Unique(&mut outcome)), &Layout::one(Item::Struct(*of)));
                one(&ident("outcome"), quote!(Plain::ZERO));
                args.push(self.argument(id, &name, function.params[0], &at));
                outcome = quote!(());
            }
            Some(Passing::Pointer(..) | Passing::Scalar(Scalar::Pointer))
                if self.flow.result(id) == Spelling::Resolved =>
            {
                ending.extend(
                    (!self.flow.has_heap).then(|| quote!(outcome.rest(#end)?;)).filter(|_| {
                        matches!(function.signature.result, Some(Passing::Pointer(..)))
                    }),
                );
                outcome = quote!(outcome.address());
            }
            Some(Passing::Scalar(Scalar::Size)) => {
                outcome = self.outgoing(Scalar::Size, outcome, &end)
            }
            _ => {}
        }
        for Parameter { name, var, passing } in params {
            match passing {
                Passing::Scalar(scalar) => {
                    let value = incoming(*scalar, quote!(#name).into());
                    let is_thin = self.flow.argument(*var, self.frees(id)) == Spelling::Thin;
                    args.push(if is_thin { value.value } else { quote!(Pointer::wild(#value)) });
                    continue;
                }
                Passing::Pointer(row, Access::Const) => {
                    lend(name, quote!(Array::source(#name)), row)
                }
                Passing::Pointer(row, Access::Mut) => {
                    lend(name, quote!(ArrayMut::source(#name)), row)
                }
                Passing::Struct(of) => {
                    lend(name, one(name, quote!(#name)), &Layout::one(Item::Struct(*of)))
                }
            }
            let mut arg = self.argument(id, name, *var, &at);
            let is_resolved = self.flow.argument(*var, self.frees(id)) == Spelling::Resolved;
            // A `Ptr` is only an address so far.
            if matches!(passing, Passing::Pointer(..))
                && is_resolved
                && !self.is_closure()
                && (self.flow.has_heap || !self.entries.is_empty())
            {
                arg.extend(if self.flow.has_heap {
                    quote!(.refresh(heap))
                } else {
                    quote!(.refresh(#path TABLE))
                });
            }
            args.push(arg);
        }

        let mut host = TokenStream::new();
        if self.contexts[id.index()].host {
            let mut fields = Vec::new();
            if self.usage.all.console {
                fields.push(console.map_or_else(
                    || quote!(console: &mut Stdio::default()),
                    |name| quote!(console: #name),
                ));
            }
            fields.extend(self.usage.imports.iter().filter(|_| self.is_closure()).map(|id| {
                let name = &self.imports[id.index()];
                quote!(#name)
            }));
            for var in self.externs() {
                let name = &self.globals[&var];
                if let Some(layout) = &self.program[var].object {
                    let source =
                        if self.is_closure() { quote!(#name) } else { quote!(__Imports::#name()) };
                    lend(name, quote!(Source::Shared(#source)), &Layout::one(layout.item));
                    let pointer = self.lent_pointer(name, var, &at);
                    fields.push(quote!(#name: #pointer));
                } else if self.is_closure() {
                    fields.push(quote!(#name));
                }
            }
            host = quote!(let host = &mut #path Host { __life: [], #(#fields),* };);
        }

        let name = &self.functions[id.index()];
        let context = self.context(id, quote!(0), quote!(run));
        let mut call = quote!(#path #name(#(#args,)* #(#context),*));
        if self.contexts[id.index()].host && self.usage.all.console {
            call = quote!(console::flush(#call, host.console, #end));
        }
        Crossing {
            lending: quote!(#copies #lending),
            call: quote!(#host let outcome = #call?; #ending Ok(#outcome)),
        }
    }

    /// The resolved pointer to what `name` lends for `var`, which is given an entry if it needs one.
    fn lent_pointer(&self, name: &Ident, var: Var, at: &TokenStream) -> TokenStream {
        let address = self.address(var);
        let pointer = quote!(#name.pointer(#address, #at)?);
        if self.flow.has_entry(var) { quote!(lender.enter(#pointer, heap, #at)?) } else { pointer }
    }

    fn argument(&self, id: FuncId, name: &Ident, param: Var, at: &TokenStream) -> TokenStream {
        let pointer = self.lent_pointer(name, param, at);
        match self.flow.argument(param, self.frees(id)) {
            Spelling::Thin => quote!(#pointer.address()),
            Spelling::Resolved => pointer,
        }
    }

    /// The console, the `extern` arrays, and all else that a closure captured.
    pub(super) fn host_struct(&self) -> TokenStream {
        let mut fields =
            Vec::from_iter(self.usage.all.console.then(|| quote!(console: &'h mut dyn Console)));
        for &id in self.usage.imports.iter().filter(|_| self.is_closure()) {
            let (name, ty) = (&self.imports[id.index()], self.import_type(&self.unit[id]));
            fields.push(quote!(#name: &'h mut #ty));
        }
        for var in self.externs() {
            let (name, ty) = (&self.globals[&var], self.extern_type(var, &Scope::inner()));
            match self.program[var].object {
                Some(_) => fields.push(quote!(#name: Pointer<'h, 'r>)),
                None => fields.extend(self.is_closure().then(|| quote!(#name: #ty))),
            }
        }
        let item =
            quote!(pub struct Host<'h, 'r> { pub __life: [Pointer<'h, 'r>; 0], #(pub #fields),* });
        TokenStream::from_iter((!fields.is_empty()).then_some(item))
    }

    /// What a closure holds an import as.
    pub(super) fn import_type(&self, import: &Import) -> TokenStream {
        let scope = Scope::inner();
        let params = import.signature.params.iter().map(|passing| self.lent_type(passing, &scope));
        let result = self.passed(import.signature.result.as_ref(), &scope);
        quote!(dyn FnMut(#(#params),*) -> Result<#result, Failure>)
    }

    /// The type of an import's parameter. An array of arrays is lent flat.
    pub(super) fn lent_type(&self, passing: &Passing, scope: &Scope) -> TokenStream {
        match passing {
            Passing::Pointer(row, access) => {
                syntax::slice(*access, self.item(row.item, None, scope))
            }
            _ => self.passed(Some(passing), scope),
        }
    }

    /// The names of an import's parameters, and the call of the user's function with them.
    pub(super) fn import_call(&self, import: &Import, scope: &Scope) -> (Vec<Ident>, TokenStream) {
        let span = self.target.blame(self.unit, import.span);
        let user = self.target.users(self.unit, &import.name, import.span);
        let args = Vec::from_iter(
            (0..import.signature.params.len())
                .map(|index| format_ident!("__arg{index}", span = span)),
        );
        let native = located(scope.native.clone(), span);
        let call = quote_spanned!(span=> #native Outcome::outcome(#user(#(#args),*)));
        (args, call)
    }

    /// The type of an `extern` number, or of an `extern` array's slice.
    pub(super) fn extern_type(&self, var: Var, scope: &Scope) -> TokenStream {
        match &self.program[var].object {
            Some(layout) => {
                let item = self.item(layout.item, None, scope);
                quote!([#item])
            }
            None => super::types::value_type(self.program[var].ty, Spelling::Thin, quote!()),
        }
    }

    /// The user's value for an `extern` variable, as that type.
    pub(super) fn extern_value(&self, var: Var, scope: &Scope) -> TokenStream {
        let variable = &self.program[var];
        let span = self.target.blame(self.unit, variable.span);
        let user = self.target.users(self.unit, &variable.name, variable.span);
        let native = located(scope.native.clone(), span);
        match &variable.object {
            None => {
                let scalar = variable.ty.scalar();
                let (given, held) = (
                    syntax::ident_at(syntax::boundary(scalar), span),
                    ident(syntax::value(scalar)),
                );
                quote_spanned!(span=> { let __value: #given = #user; __value as #held })
            }
            Some(layout) if layout.dims.is_empty() => {
                quote_spanned!(span=> ::core::slice::from_ref(&#user))
            }
            Some(_) => quote_spanned!(span=> #native Plain::flat(&#user[..])),
        }
    }
}
