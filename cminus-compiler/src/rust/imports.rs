//! What C calls and reads in Rust: imports, `extern` variables and the console.

use super::Generator;
use super::flow::Spelling;
use super::syntax::{self, ident, identifier, located};
use super::types::{Scope, value_type};
use crate::names::Names;
use crate::tree::{Import, Passing, Scalar, Var};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};

impl Generator<'_> {
    /// What a call from Rust brings along: the console, the `extern` arrays, the lent closures, and
    /// a module's `Host` or all else that a closure captured.
    pub(super) fn host_struct(&self) -> TokenStream {
        let mut fields =
            Vec::from_iter(self.usage.all.console.then(|| quote!(console: &'h mut dyn Console)));
        fields.extend(self.usage.all.callbacks.then(|| quote!(__callbacks: Callbacks<'h, 'h>)));
        fields.extend(self.has_host().then(|| quote!(__imports: &'h mut dyn super::__api::Host)));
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

    /// The types of an import's parameters in Rust. An array of arrays is lent flat.
    fn import_params(&self, import: &Import, scope: &Scope) -> Vec<TokenStream> {
        let native = &scope.native;
        let caller = import.has_caller.then(|| quote!(&mut #native Caller<'_>));
        let params = import.signature.params.iter().map(|passing| match passing {
            Passing::Pointer(row, access) => syntax::slice(*access, self.item(row, scope)),
            _ => self.passed(Some(passing), scope),
        });
        caller.into_iter().chain(params).collect()
    }

    fn import_result(&self, import: &Import, scope: &Scope) -> TokenStream {
        let (native, result) =
            (&scope.native, self.passed(import.signature.result.as_ref(), scope));
        quote!(#native Result<#result, #native Failure>)
    }

    /// What a closure holds an import as.
    pub(super) fn import_type(&self, import: &Import) -> TokenStream {
        let params = self.import_params(import, &Scope::inner());
        let result = self.import_result(import, &Scope::inner());
        quote!(dyn FnMut(#(#params),*) -> #result)
    }

    /// The names of an import's parameters, and the call of the user's function with them.
    pub(super) fn import_call(&self, import: &Import, scope: &Scope) -> (Vec<Ident>, TokenStream) {
        let span = self.target.blame(self.unit, import.span);
        let user = self.target.users(self.unit, &import.name, import.span);
        let count = import.signature.params.len() + usize::from(import.has_caller);
        let args =
            Vec::from_iter((0..count).map(|index| format_ident!("__arg{index}", span = span)));
        let native = located(scope.native.clone(), span);
        // Left to infer it, rustc would take a `Result` with the wrong error for a plain value.
        let result = located(self.passed(import.signature.result.as_ref(), scope), span);
        let call = quote_spanned!(span=> #native Outcome::<#result>::outcome(#user(#(#args),*)));
        (args, call)
    }

    /// The name of an import's method in the trait `Host`.
    pub(super) fn host_method(&self, import: &Import) -> Ident {
        ident(&syntax::users(&import.name))
    }

    /// The trait `Host` of a module that has one.
    pub(super) fn host_trait(&self) -> Option<TokenStream> {
        let (mut methods, mut forwarded) = (TokenStream::new(), TokenStream::new());
        for import in self.usage.imports.iter().map(|&id| &self.unit[id]) {
            let name = self.host_method(import);
            let types = self.import_params(import, &Scope::inner());
            let mut names = Names::avoiding(super::VALUES);
            names.claim("caller");
            let own = (0..import.signature.params.len()).map(|index| {
                let name = import.names.get(index).and_then(Option::as_deref);
                ident(&names.claim(&identifier(name.unwrap_or("argument"))))
            });
            let caller = import.has_caller.then(|| ident("caller"));
            let args = Vec::from_iter(caller.into_iter().chain(own));
            let result = self.import_result(import, &Scope::inner());
            let head = quote!(fn #name(&mut self, #(#args: #types),*) -> #result);
            let places = import.signature.declared_at.into_iter().chain([import.span]);
            let doc = self.doc(places, &format!("The C import `{}`.", import.name));
            methods.extend(quote!(#doc #head;));
            forwarded.extend(quote!(#head { __H::#name(self, #(#args),*) }));
        }
        self.has_host().then(|| {
            quote! {
                #[doc = "What the C declares and does not define. An error stops the program."]
                pub trait Host { #methods }
                impl<__H: Host + ?Sized> Host for &mut __H { #forwarded }
            }
        })
    }

    /// Stands beside the module, where even the items of a function's body are in scope.
    pub(super) fn imports_impl(&self, module: &Ident) -> TokenStream {
        let scope =
            Scope { structs: quote!(#module::__types::), native: quote!(#module::__native::) };
        let mut items = TokenStream::new();
        for &id in self.usage.imports.iter().filter(|_| !self.has_host()) {
            let (import, name) = (&self.unit[id], &self.imports[id.index()]);
            let span = self.target.blame(self.unit, import.span);
            let (args, call) = self.import_call(import, &scope);
            let types = self.import_params(import, &scope).into_iter().map(|ty| located(ty, span));
            let result = located(self.import_result(import, &scope), span);
            items.extend(
                quote_spanned!(span=> #[inline] fn #name(#(#args: #types),*) -> #result { #call }),
            );
        }
        for var in self.externs() {
            let name = &self.globals[&var];
            let (ty, value) = (self.extern_type(var, &scope), self.extern_value(var, &scope));
            let reference = self.program[var].object.as_ref().map(|_| quote!(&'static));
            items.extend(quote!(#[inline] fn #name() -> #reference #ty { #value }));
        }
        if items.is_empty() {
            return items;
        }
        quote! {
            #[allow(nonstandard_style, unused_braces, clippy::all, clippy::pedantic)]
            impl #module::__Imports { #items }
        }
    }

    /// The type of an `extern` number, or of an `extern` array's slice.
    pub(super) fn extern_type(&self, var: Var, scope: &Scope) -> TokenStream {
        match &self.program[var].object {
            Some(layout) => {
                let item = self.item(layout, scope);
                quote!([#item])
            }
            None => value_type(self.program[var].ty, Spelling::Thin, quote!()),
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
                let given = syntax::ident_at(syntax::boundary(scalar), span);
                let value = match scalar {
                    Scalar::Size => quote_spanned!(span=> #native size::widen(__value)),
                    _ => quote_spanned!(span=> __value),
                };
                quote_spanned!(span=> { let __value: #given = #user; #value })
            }
            Some(layout) if layout.dims.is_empty() => {
                quote_spanned!(span=> ::core::slice::from_ref(&#user))
            }
            Some(_) => quote_spanned!(span=> #native Plain::flat(&#user[..])),
        }
    }
}
