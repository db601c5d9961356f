//! A call from Rust, as far as it is the same for a closure and for a module's function.

use super::Generator;
use super::code::Code;
use super::flow::Spelling;
use super::syntax::{ident, identifier, plain};
use super::types::Scope;
use crate::names::Names;
use crate::tree::{Access, FuncId, Item, Layout, Passing, Scalar, Signature, Var};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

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
    /// Methods to call on the run's `Result`, once what was lent is free again.
    pub afterwards: TokenStream,
}

/// Turns what Rust passes to one function into what that takes.
struct Entrance<'a> {
    generator: &'a Generator<'a>,
    id: FuncId,
    /// It leads to the generated functions.
    path: TokenStream,
    at: TokenStream,
    lending: TokenStream,
    afterwards: TokenStream,
    /// A `LentCallback` for each closure that C may call.
    callbacks: Vec<TokenStream>,
}

impl Entrance<'_> {
    /// Lends `source` for `var`, under this `name`, and gives the resolved pointer to it.
    fn lend(&mut self, name: &Ident, var: Var, source: TokenStream, row: &Layout) -> TokenStream {
        let Self { generator, at, .. } = self;
        let ty = generator.nested(row, &Scope::inner());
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

    /// The same for values that C may change, and Rust will then look at.
    fn lend_mut(
        &mut self,
        name: &Ident,
        var: Var,
        source: TokenStream,
        row: &Layout,
    ) -> TokenStream {
        let Self { generator, path, at, .. } = self;
        if generator.has_size(row.item) {
            self.afterwards.extend(quote! {
                .and_then(|outcome| {
                    Run::scope(#path FILES, |run| #name.check_sizes(#at)).map(|()| outcome)
                })
            });
        }
        self.lend(name, var, source, row)
    }

    /// Lends the closure `name`, and gives its address.
    fn callback(&mut self, name: &Ident, var: Var, signature: &Signature) -> TokenStream {
        let generator = self.generator;
        let (address, parameter) = (format_ident!("__address_{}", name), plain(var.0));
        self.lending.extend(quote! {
            let mut #name = #name;
            let #address = LentCallback::address_of(&#name, #parameter, __call);
        });
        if let Some(dispatcher) = generator.program.dispatchers.get(&signature.lowered()) {
            let dispatcher = plain(dispatcher.0);
            self.callbacks.push(quote! {
                LentCallback {
                    address: #address,
                    dispatcher: #dispatcher,
                    invoke: &mut |__args, heap, at| Callback::invoke(&mut #name, __args, heap, at),
                }
            });
        }
        quote!(#address)
    }

    /// A number or an address, as the argument for `param`.
    fn unresolved(&self, value: TokenStream, param: Var) -> TokenStream {
        match self.generator.table_name(&self.path) {
            _ if self.is_thin(param) => value,
            Some(table) => quote!(Thin::find(#value, #table)),
            None => quote!(Pointer::wild(#value)),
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
            Passing::Scalar(_) | Passing::Address(_) => {
                return self
                    .unresolved(incoming(passing.scalar(), quote!(#name).into()).value, var);
            }
            Passing::Callback(signature) => {
                let address = self.callback(name, var, signature);
                return self.unresolved(address, var);
            }
            Passing::Pointer(row, Access::Const) => {
                if !self.generator.is_closure() && self.generator.unit.size_of(row) == 1 {
                    let length = format_ident!("__length_{}", name);
                    self.lending.extend(quote!(let #length = Array::unended(&#name);));
                    self.afterwards.extend(quote!(.map_err(|trap| trap.after_text(#length))));
                }
                self.lend(name, var, quote!(Array::source(#name)), row)
            }
            Passing::Pointer(row, Access::Mut) => {
                self.lend_mut(name, var, quote!(ArrayMut::source(#name)), row)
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
        let console = match console {
            Some(name) => quote!(#name),
            None if generator.target.has_std() => quote!(&mut Stdio::default()),
            None => quote!(&mut console::Closed),
        };
        let mut fields =
            Vec::from_iter(generator.usage.all.console.then(|| quote!(console: #console)));
        let callbacks = &self.callbacks;
        let has_callbacks = generator.usage.all.callbacks;
        fields
            .extend(has_callbacks.then(|| quote!(__callbacks: Callbacks(&mut [#(#callbacks),*]))));
        fields.extend(generator.has_host().then(|| quote!(__imports)));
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
                let row = Layout { dims: Vec::new(), ..layout.clone() };
                let pointer = self.lend(name, var, quote!(Source::Shared(#slice)), &row);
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
        Scalar::Size => Code { value: quote!(size::widen(#value)), is_compound: false, ..value },
        _ => value,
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

    /// Whether each call gives its closures new addresses, so that C cannot call one that it kept.
    pub(super) fn counts_calls(&self, id: FuncId) -> bool {
        !self.is_closure() && self.needs_state(id) && self.program.callbacks(id).next().is_some()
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
            afterwards: TokenStream::new(),
            callbacks: Vec::new(),
        };
        let lends_closures = self.program.callbacks(id).next().is_some();
        entrance.lending.extend(match self.counts_calls(id) {
            true => quote!(let __call = self.__calls; self.__calls = __call.wrapping_add(1);),
            false if lends_closures => quote!(let __call = 0;),
            false => TokenStream::new(),
        });
        let numbers = || params.iter().map(|param| param.var.0);
        let addresses = numbers().min().zip(numbers().max()).filter(|_| lends_closures);
        let addresses = addresses.map(
            |(first, last)| quote!(run.callbacks = LentCallback::addresses(#first, #last, __call);),
        );
        let mut args = Vec::new();
        if let Some(Passing::Struct(of)) = function.signature.result {
            entrance.lending.extend(quote!(let mut outcome = [Plain::ZERO];));
            let source = quote!(Source::Unique(&mut outcome));
            let pointer = entrance.lend_mut(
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
        let payment = self.prices.as_ref().map(|prices| self.burn(prices.call(id), function.span));
        let Entrance { lending, afterwards, .. } = entrance;
        Crossing { lending, call: quote!(#payment #addresses #host #call), afterwards }
    }
}
