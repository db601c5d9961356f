//! The module form: typed functions, structs and constants.
//!
//! Each kind of item has an inner module, where no name of the program's can hide one that it uses.

use super::boundary::Crossing;
use super::program::Program;
use super::syntax::{self, KEYWORDS, ident, identifier, located, typed_literal};
use super::types::Scope;
use super::{Generator, Target, lints};
use crate::names::Names;
use crate::tree::{Access, Constant, FuncId, Linkage, Passing, Scalar, Unit};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{quote, quote_spanned};

/// A module's tokens.
pub struct Module {
    /// What goes between its braces.
    pub inside: TokenStream,
    /// What must stand beside it, to reach the user's scope.
    pub beside: TokenStream,
}

/// The module `name`. `unit` was checked as one.
pub fn module(unit: &Unit, name: &Ident, target: &Target) -> Module {
    let program = Program::new(unit);
    let mut generator = Generator::new(&program, target);
    if let Some(inside) = generator.refusal(false) {
        return Module { inside, beside: TokenStream::new() };
    }
    let mut names = Names::avoiding(&format!("{KEYWORDS} Ok Err Some None"));
    let constants = constants(unit, &mut names);
    let aliases = generator.aliases();
    let (functions, methods) = generator.exports(names);
    let state = generator.state_struct(&methods);
    let (lints, runtime, math) = (lints(), &target.runtime, generator.math_check());
    let (structs, items) = (generator.types_module(), generator.shared_items());
    let inside = quote! {
        #lints
        pub use self::{__api::*, __types::*};
        #[doc(hidden)]
        pub(super) use #runtime::native as __native;
        #[doc(hidden)]
        pub(super) struct __Imports;
        #constants #aliases #structs
        mod __api { use super::{__Imports, __c, __native::*, __types}; #functions #state }
        mod __c { use super::{__Imports, __native::*, __types}; #math #items }
    };
    Module { inside, beside: generator.imports_impl(name) }
}

fn constants(unit: &Unit, names: &mut Names) -> TokenStream {
    let constant = |(name, constant): &(std::rc::Rc<str>, Constant)| {
        let (ty, value) = match constant {
            Constant::Number(scalar, word) => {
                let ty = ident(syntax::boundary(*scalar));
                (quote!(#ty), typed_literal(*scalar, *word, syntax::boundary(*scalar)))
            }
            Constant::Text(bytes) if let Ok(text) = str::from_utf8(bytes) => {
                (quote!(&str), quote!(#text))
            }
            Constant::Text(bytes) => {
                let bytes = Literal::byte_string(bytes);
                (quote!(&[u8]), quote!(#bytes))
            }
        };
        let name = ident(&names.claim(&identifier(name)));
        let doc = format!("The C-- constant `{name}`.");
        quote!(#[doc = #doc] pub const #name: #ty = #value;)
    };
    unit.constants.iter().map(constant).collect()
}

impl Generator<'_> {
    /// The further names that `typedef` gave to structs.
    fn aliases(&mut self) -> TokenStream {
        let mut items = TokenStream::new();
        for (definition, name) in self.unit.structs.iter().zip(&self.structs) {
            for alias in definition
                .names
                .iter()
                .skip(1)
                .map(|alias| identifier(alias))
                .filter(|alias| name != alias)
            {
                let alias = ident(&self.types.claim(&alias));
                let doc = format!("Another name for [`{name}`].");
                items.extend(quote!(#[doc = #doc] pub type #alias = #name;));
            }
        }
        items
    }

    /// The free functions, which are named apart from `free_names`, and the methods of `State`.
    fn exports(&self, mut free_names: Names) -> (TokenStream, TokenStream) {
        let mut method_names = Names::avoiding(&format!("{KEYWORDS} new"));
        let mut functions = TokenStream::new();
        let mut methods = TokenStream::new();
        let public =
            self.program.roots.iter().filter(|&&id| self.unit[id].linkage == Linkage::Public);
        let public = public.map(|&id| (self.unit[id].name.clone(), id));
        for (name, id) in public.chain(self.unit.aliases.iter().cloned()) {
            let (items, names) = match self.is_method(id) {
                true => (&mut methods, &mut method_names),
                false => (&mut functions, &mut free_names),
            };
            items.extend([self.export(&ident(&names.claim(&identifier(&name))), id)]);
        }
        (functions, methods)
    }

    pub(super) fn is_method(&self, id: FuncId) -> bool {
        self.contexts[id.index()].state || self.contexts[id.index()].heap
    }

    /// The function that Rust calls.
    fn export(&self, name: &Ident, id: FuncId) -> TokenStream {
        let function = &self.program[id];
        let scope = Scope::inner();
        let mut names = Names::avoiding(super::VALUES);
        self.externs().for_each(|var| _ = names.claim(&self.globals[&var].to_string()));
        let params = self.parameters(id, &mut names);
        let Crossing { lending, call } = self.crossing(id, &params, None);
        let run = match (self.is_method(id), self.flow.has_heap) {
            (true, true) => quote!(self.__lend(|g, lender, heap, run| { #call })),
            (true, false) => quote!(self.__lend(|g, run| { #call })),
            (false, _) => quote!(Run::scope(__c::FILES, |run| { #call })),
        };

        let mut result = self.passed(function.signature.result.as_ref(), &scope);
        let mut receiver = quote!(&mut self,);
        let ending = match &function.signature.result {
            Some(Passing::Struct(_)) => quote!(#run?; __result.end(); Ok(outcome[0])),
            Some(Passing::Pointer(row, access)) if !self.flow.has_heap => {
                let slice = self.slice_result(id, &params, row.item, *access);
                let cut = slice.cut;
                (result, receiver) = (slice.ty, quote!(&'a mut self,));
                quote!(let outcome = #run?; #cut)
            }
            Some(Passing::Pointer(row, _)) => {
                result = self.boundary(Scalar::Pointer, Some(row.item), &scope);
                quote!(#run.map(Ptr::from_address))
            }
            Some(Passing::Scalar(Scalar::Pointer)) => quote!(#run.map(Ptr::from_address)),
            _ => run,
        };
        let receiver = self.is_method(id).then_some(receiver);
        let params = params.iter().map(|param| {
            let ty = match param.passing {
                Passing::Pointer(row, access) => {
                    let row = self.nested(row, None, &scope);
                    if *access == Access::Const {
                        quote!(impl Array<'a, #row>)
                    } else {
                        quote!(impl ArrayMut<'a, #row>)
                    }
                }
                passing => self.passed(Some(passing), &scope),
            };
            let name = &param.name;
            quote!(#name: #ty)
        });
        let doc = self.doc(function.span, &format!("The C-- function `{}`.", function.name));
        quote! {
            #doc
            #[inline]
            pub fn #name<'a>(#receiver #(#params),*) -> Result<#result, Trap> { #lending #ending }
        }
    }

    /// Stands beside the module, where even the items of a function's body are in scope.
    fn imports_impl(&self, module: &Ident) -> TokenStream {
        let scope = Scope { structs: quote!(#module::), native: quote!(#module::__native::) };
        let native = &scope.native;
        let mut items = TokenStream::new();
        for &id in &self.usage.imports {
            let (import, name) = (&self.unit[id], &self.imports[id.index()]);
            let span = self.target.blame(self.unit, import.span);
            let (args, call) = self.import_call(import, &scope);
            let types = import
                .signature
                .params
                .iter()
                .map(|passing| located(self.lent_type(passing, &scope), span));
            let result = self.passed(import.signature.result.as_ref(), &scope);
            let result = located(quote!(#native Result<#result, #native Failure>), span);
            items.extend(
                quote_spanned!(span=> #[inline] fn #name(#(#args: #types),*) -> #result { #call }),
            );
        }
        for var in self.externs() {
            let (name, ty, value) = (
                &self.globals[&var],
                self.extern_type(var, &scope),
                self.extern_value(var, &scope),
            );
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
}
