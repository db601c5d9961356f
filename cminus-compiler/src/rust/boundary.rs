//! A call from Rust, as far as it is the same for a closure and for a module's function.

use super::Generator;
use super::code::Code;
use super::flow::Spelling;
use super::syntax::{self, ident, identifier, located, plain};
use super::types::Scope;
use crate::names::Names;
use crate::tree::{Access, FuncId, Import, Item, Layout, Passing, Scalar, Var};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};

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

/// Turns what Rust passes to one function into what that takes.
struct Entrance<'a> {
    generator: &'a Generator<'a>,
    id: FuncId,
    /// It leads to the generated functions.
    path: TokenStream,
    at: TokenStream,
    lending: TokenStream,
}

impl Entrance<'_> {
    /// Lends `source` for `var`, under this `name`, and gives the resolved pointer to it.
    fn lend(&mut self, name: &Ident, var: Var, source: TokenStream, row: &Layout) -> TokenStream {
        let Self { generator, at, .. } = self;
        let ty = generator.nested(row, None, &Scope::inner());
        let room = plain(generator.room(generator.unit.size_of(row)));
        self.lending.extend(quote!(let mut #name = Lent::<#ty, #room>::new(#source);));
        let address = generator.address(var);
        let pointer = quote!(#name.pointer(#address, #at)?);
        if generator.flow.has_entry(var) {
            quote!(lender.enter(#pointer, heap, #at)?)
        } else {
            pointer
        }
    }

    fn is_thin(&self, param: Var) -> bool {
        self.generator.flow.argument(param, self.generator.frees(self.id)) == Spelling::Thin
    }

    /// A resolved pointer, as the argument for `param`.
    fn spelt(&self, pointer: TokenStream, param: Var) -> TokenStream {
        if self.is_thin(param) { quote!(#pointer.address()) } else { pointer }
    }

    fn argument(&mut self, param: &Parameter) -> TokenStream {
        let &Parameter { ref name, var, passing } = param;
        let pointer = match passing {
            Passing::Scalar(scalar) => {
                let value = incoming(*scalar, quote!(#name).into());
                return if self.is_thin(var) { value.value } else { quote!(Pointer::wild(#value)) };
            }
            Passing::Pointer(row, Access::Const) => {
                self.lend(name, var, quote!(Array::source(#name)), row)
            }
            Passing::Pointer(row, Access::Mut) => {
                self.lend(name, var, quote!(ArrayMut::source(#name)), row)
            }
            Passing::Struct(of) => {
                self.lending.extend(quote!(let mut #name = [#name];));
                self.lend(
                    name,
                    var,
                    quote!(Source::Unique(&mut #name)),
                    &Layout::one(Item::Struct(*of)),
                )
            }
        };
        // A module may be passed a `Ptr`, which is only an address so far.
        let may_be_address =
            matches!(passing, Passing::Pointer(..)) && !self.generator.is_closure();
        match self.generator.table_name(&self.path) {
            Some(table) if may_be_address && !self.is_thin(var) => quote!(#pointer.refresh(#table)),
            _ => self.spelt(pointer, var),
        }
    }

    /// The statement that makes `host`.
    fn host(&mut self, console: Option<&Ident>) -> TokenStream {
        let generator = self.generator;
        let console = console.map_or_else(|| quote!(&mut Stdio::default()), |name| quote!(#name));
        let mut fields =
            Vec::from_iter(generator.usage.all.console.then(|| quote!(console: #console)));
        if generator.is_closure() {
            fields.extend(
                generator
                    .usage
                    .imports
                    .iter()
                    .map(|id| generator.imports[id.index()].to_token_stream()),
            );
        }
        for var in generator.externs() {
            let name = &generator.globals[&var];
            if let Some(layout) = &generator.program[var].object {
                let slice =
                    if generator.is_closure() { quote!(#name) } else { quote!(__Imports::#name()) };
                let pointer =
                    self.lend(name, var, quote!(Source::Shared(#slice)), &Layout::one(layout.item));
                fields.push(quote!(#name: #pointer));
            } else if generator.is_closure() {
                fields.push(quote!(#name));
            }
        }
        let path = &self.path;
        quote!(let host = &mut #path Host { __life: [], #(#fields),* };)
    }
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

    /// The call of function `id`. `console` is the one that Rust passed. A struct result is left in
    /// `outcome[0]`, and what is lent for a parameter has its name.
    pub(super) fn crossing(
        &self,
        id: FuncId,
        params: &[Parameter],
        console: Option<&Ident>,
    ) -> Crossing {
        let function = &self.program[id];
        let mut entrance = Entrance {
            generator: self,
            id,
            path: if self.is_closure() { quote!() } else { quote!(__c::) },
            at: self.at(function.span),
            lending: TokenStream::new(),
        };
        let mut args = Vec::new();
        if let Some(Passing::Struct(of)) = function.signature.result {
            entrance.lending.extend(quote!(let mut outcome = [Plain::ZERO];));
            let source = quote!(Source::Unique(&mut outcome));
            let pointer = entrance.lend(
                &ident("__result"),
                function.params[0],
                source,
                &Layout::one(Item::Struct(of)),
            );
            args.push(entrance.spelt(pointer, function.params[0]));
        }
        args.extend(params.iter().map(|param| entrance.argument(param)));
        let host = self.contexts[id.index()].host.then(|| entrance.host(console));

        let (path, name, end) =
            (&entrance.path, &self.functions[id.index()], self.at(function.end));
        let context = self.context(id, quote!(0), quote!(run));
        let mut call = quote!(#path #name(#(#args,)* #(#context),*));
        if host.is_some() && self.usage.all.console {
            call = quote!(console::flush(#call, host.console, #end));
        }
        let is_resolved = self.flow.result(id) == Spelling::Resolved;
        let call = match function.signature.result {
            Some(Passing::Pointer(..)) if is_resolved && !self.flow.has_heap => {
                quote!(let outcome = #call?; outcome.rest(#end)?; Ok(outcome.address()))
            }
            _ if is_resolved => quote!(Ok(#call?.address())),
            Some(Passing::Scalar(Scalar::Size)) => quote!(check::size(#call?, #end)),
            _ => call,
        };
        Crossing { lending: entrance.lending, call: quote!(#host #call) }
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
