//! The module form: typed functions, structs and constants.
//!
//! Each kind of item has an inner module, where no name of the program's can hide one that it uses.

use super::boundary::{Crossing, Parameter};
use super::program::Program;
use super::syntax::{self, KEYWORDS, ident, identifier, typed_literal};
use super::types::Scope;
use super::{Generator, Target, lints};
use crate::names::Names;
use crate::tree::{Access, Constant, FuncId, Linkage, Passing, Scalar, Unit, Value};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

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
    let constants = generator.exported_constants(&mut names);
    let public = generator.exported_structs();
    let (functions, methods) = generator.exports(names);
    let (state, host) = (generator.state_struct(&methods), generator.host_trait());
    let (lints, runtime, math) = (lints(), &target.runtime, generator.math_check());
    let (structs, items) = (generator.types_module(), generator.shared_items());
    let inside = quote! {
        #lints
        #[doc(inline)]
        pub use self::__api::*;
        #[doc(hidden)]
        pub(super) use #runtime::native as __native;
        #[doc(hidden)]
        pub(super) struct __Imports;
        #constants #public #structs
        #[doc(hidden)]
        mod __api { use super::{__Imports, __c, __native::*, __types}; #functions #host #state }
        #[doc(hidden)]
        mod __c { use super::{__Imports, __native::*, __types}; #math #items }
    };
    Module { inside, beside: generator.imports_impl(name) }
}

impl Generator<'_> {
    fn exported_constants(&self, names: &mut Names) -> TokenStream {
        let scope = Scope { structs: quote!(__types::), native: quote!(__native::) };
        let constant = |Constant { name, value, span }: &Constant| {
            let (ty, value) = match value {
                Value::Number(scalar, word) => {
                    let ty = ident(syntax::boundary(*scalar));
                    (quote!(#ty), typed_literal(*scalar, *word, syntax::boundary(*scalar)))
                }
                Value::Address(pointee, word) => (
                    self.pointer(pointee.as_deref(), &scope),
                    quote!(__native::Ptr::from_address(#word)),
                ),
                Value::Text(bytes) if let Ok(text) = str::from_utf8(bytes) => {
                    (quote!(&str), quote!(#text))
                }
                Value::Text(bytes) => {
                    let bytes = Literal::byte_string(bytes);
                    (quote!(&[u8]), quote!(#bytes))
                }
            };
            let name = ident(&names.claim(&identifier(name)));
            let doc = self.doc([*span], &format!("The C constant `{name}`."));
            quote!(#doc pub const #name: #ty = #value;)
        };
        self.unit.constants.iter().map(constant).collect()
    }

    /// The public structs, with the further names that `typedef` gave them.
    fn exported_structs(&mut self) -> TokenStream {
        let mut items = TokenStream::new();
        for &id in &self.structs.public {
            let name = self.structs.name(id);
            items.extend(quote!(#[doc(inline)] pub use self::__types::#name;));
            let aliases = self.unit[id].names.iter().skip(1).map(|alias| identifier(alias));
            for alias in aliases.filter(|alias| name != alias) {
                let alias = ident(&self.types.claim(&alias));
                let doc = format!("Another name for [`{name}`].");
                items.extend(quote!(#[doc = #doc] pub type #alias = #name;));
            }
        }
        items
    }

    /// The free functions, which are named apart from `free_names`, and the methods of `State`.
    fn exports(&self, mut free_names: Names) -> (TokenStream, TokenStream) {
        let own_methods = if self.prices.is_some() { "new fuel set_fuel" } else { "new" };
        let mut method_names = Names::avoiding(&format!("{KEYWORDS} {own_methods}"));
        let mut functions = TokenStream::new();
        let mut methods = TokenStream::new();
        let public =
            self.program.roots.iter().filter(|&&id| self.unit[id].linkage == Linkage::Public);
        let public = public.map(|&id| (self.unit[id].name.clone(), id));
        for (name, id) in public.chain(self.unit.aliases.iter().cloned()) {
            let export = |names: &mut Names, is_method| {
                self.export(&ident(&names.claim(&identifier(&name))), id, is_method)
            };
            if !self.needs_state(id) {
                functions.extend([export(&mut free_names, false)]);
            }
            if self.needs_state(id) || self.has_methods_for_all() {
                methods.extend([export(&mut method_names, true)]);
            }
        }
        (functions, methods)
    }

    /// The function that Rust calls. A result that is a slice borrows for `'a`.
    fn export(&self, name: &Ident, id: FuncId, is_method: bool) -> TokenStream {
        let function = &self.program[id];
        let scope = Scope::inner();
        let mut names = Names::avoiding(super::VALUES);
        self.externs().for_each(|var| _ = names.claim(&self.globals[&var].to_string()));
        let params = self.parameters(id, &mut names);
        let Crossing { lending, call, afterwards } = self.crossing(id, &params, None);
        let context = self.lent_by_state().into_iter().map(|lent| lent.name);
        let run = match self.needs_state(id) {
            true => quote!(self.__lend(|#(#context,)* run| { #call }) #afterwards),
            false => quote!(Run::scope(__c::FILES, |run| { #call }) #afterwards),
        };

        let mut result = self.passed(function.signature.result.as_ref(), &scope);
        let mut borrowed = Vec::new();
        let ending = match &function.signature.result {
            Some(Passing::Struct(_)) => quote!(#run?; __result.end(); Ok(outcome[0])),
            Some(Passing::Pointer(row, access)) if !self.flow.has_heap => {
                let slice = self.slice_result(id, &params, row, *access);
                let cut = slice.cut;
                (result, borrowed) = (slice.ty, slice.borrowed);
                quote!(let outcome = #run?; #cut)
            }
            Some(Passing::Pointer(row, _)) => {
                result = self.pointer(Some(row), &scope);
                quote!(#run.map(Ptr::from_address))
            }
            Some(Passing::Scalar(Scalar::Pointer)) => quote!(#run.map(Ptr::from_address)),
            _ => run,
        };
        let has_pointer =
            function.signature.passings().any(|passing| matches!(passing, Passing::Pointer(..)));
        let lives = has_pointer.then(|| quote!('a, 'b,));
        let borrows_state = borrowed.iter().any(|&var| self.usage.is_state(&self.flow, var));
        let life = borrows_state.then(|| quote!('a));
        let receiver = is_method.then(|| quote!(&#life mut self,));
        let mut chosen = Vec::new();
        let params = Vec::from_iter(params.iter().map(|&Parameter { ref name, var, passing }| {
            let ty = match passing {
                Passing::Pointer(row, access) => {
                    let array =
                        if *access == Access::Mut { quote!(ArrayMut) } else { quote!(Array) };
                    let life = if borrowed.contains(&var) { quote!('a) } else { quote!('b) };
                    let row = self.nested(row, &scope);
                    quote!(impl #array<#life, #row>)
                }
                Passing::Callback(signature) => {
                    let choices = format_ident!("Chosen{}", chosen.len());
                    self.callback_type(signature, chosen.push_mut(choices))
                }
                passing => self.passed(Some(passing), &scope),
            };
            quote!(#name: #ty)
        }));
        let places = function.signature.declared_at.into_iter().chain([function.span]);
        let doc = self.doc(places, &format!("The C function `{}`.", function.name));
        quote! {
            #doc
            #[inline]
            pub fn #name<#lives #(#chosen),*>(#receiver #(#params),*) -> Result<#result, Trap> {
                #lending #ending
            }
        }
    }
}
