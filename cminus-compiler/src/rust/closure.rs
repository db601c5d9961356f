//! The closure form.

use super::boundary::Crossing;
use super::limits::INLINE_BYTES;
use super::program::Program;
use super::syntax::{ident, literal};
use super::types::Scope;
use super::{Generator, Target, lints};
use crate::names::Names;
use crate::tree::{Access, Closure, FuncId, Passing, Scalar, Unit};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};

/// A block whose value is the closure. `unit` was checked as one. `capture` is `move` or nothing.
pub fn closure(unit: &Unit, capture: TokenStream, target: &Target) -> TokenStream {
    let (Some(id), Some(closure)) = (unit.entry, &unit.closure) else { return TokenStream::new() };
    let program = Program::new(unit);
    let generator = Generator::new(&program, target);
    generator
        .refusal(closure.console.is_some())
        .unwrap_or_else(|| generator.closure(id, closure, &capture))
}

/// A parameter of the closure.
struct Declared {
    name: Ident,
    /// Its type, which may borrow for `'p`.
    ty: TokenStream,
    /// If it takes a closure, whose type rustc infers: the name for that closure's choices.
    chosen: Option<Ident>,
}

impl Generator<'_> {
    fn closure(&self, id: FuncId, closure: &Closure, capture: &TokenStream) -> TokenStream {
        let mut names = Names::inside(&self.values);
        let params = self.parameters(id, &mut names);
        let scope = Scope::inner();
        let mut declared = Vec::from_iter(params.iter().map(|param| {
            let mut chosen = None;
            let ty = match param.passing {
                Passing::Callback(signature) => self.callback_type(
                    signature,
                    chosen.insert(format_ident!("Chosen{}", param.var.0)),
                ),
                Passing::Pointer(row, access) => {
                    let (mutability, row) =
                        ((*access == Access::Mut).then(|| quote!(mut)), self.nested(row, &scope));
                    quote!(&'p #mutability [#row])
                }
                passing => self.passed(Some(passing), &scope),
            };
            Declared { name: param.name.clone(), ty, chosen }
        }));
        let console = closure.console.map(|place| {
            let name = ident(&names.claim("console"));
            let ty = quote!(&'p mut dyn Console);
            declared.insert(place, Declared { name: name.clone(), ty, chosen: None });
            name
        });
        let crossing = self.crossing(id, &params, console.as_ref());
        let body = self.run_entry(id, crossing, closure.is_whole_program);

        // The closure itself stands in the user's scope, so it names everything through the module.
        let outer = Vec::from_iter(declared.iter().map(|param| format_ident!("__{}", param.name)));
        let mut aliases = TokenStream::new();
        let (mut inner_params, mut outer_params) = (Vec::new(), Vec::new());
        for (index, (Declared { name, ty, chosen }, outer)) in
            declared.iter().zip(&outer).enumerate()
        {
            let alias = format_ident!("P{index}");
            if chosen.is_some() {
                inner_params.push(quote!(#name: #ty));
                outer_params.push(quote!(#outer));
            } else {
                aliases.extend(quote!(pub type #alias<'p> = #ty;));
                inner_params.push(quote!(#name: #alias<'_>));
                outer_params.push(quote!(#outer: __cminus::#alias<'_>));
            }
        }
        let chosen = declared.iter().filter_map(|param| param.chosen.as_ref());
        let (captures, captured) = self.captures();
        let result = self.passed(self.program[id].signature.result.as_ref(), &scope);
        let (lints, runtime, math) = (lints(), &self.target.runtime, self.math_check());
        let structs = (!self.structs.names.is_empty()).then(|| self.types_module());
        let items = self.shared_items();
        quote! {{
            mod __cminus {
                #lints
                pub use #runtime::native::{self as __native, *};
                #aliases
                pub type Output = Result<#result, Trap>;
                #math #structs #items
                #[inline]
                pub fn call<#(#chosen),*>(#(#inner_params,)* #(#captures),*) -> Output { #body }
            }
            #capture |#(#outer_params),*| -> __cminus::Output {
                __cminus::call(#(#outer,)* #(#captured),*)
            }
        }}
    }

    /// Sets up the globals, and calls the program's statements.
    fn run_entry(&self, id: FuncId, crossing: Crossing, is_whole_program: bool) -> TokenStream {
        let Crossing { lending, call, afterwards } = crossing;
        let mut setup = TokenStream::from_iter(self.budget(self.state(), "this closure"));
        let mut room = INLINE_BYTES;
        let mut fields = Vec::new();
        for var in self.state() {
            let (variable, name) = (&self.program[var], &self.globals[&var]);
            fields.push(self.listed_field(var).unwrap_or_else(|| {
                if variable.object.is_none() {
                    let value = literal(
                        variable.ty.scalar(),
                        self.first_word(var, 0, variable.ty.scalar()),
                    );
                    return quote!(#name: #value);
                }
                let (storage, bytes) = self.storage(name, var, self.span_of_global(var), &mut room);
                setup.extend([storage]);
                setup.extend(self.data(var).map(|data| quote!(storage::init(#bytes, #data);)));
                quote!(#name: Object::new(#bytes))
            }));
        }
        if self.contexts[id.index()].state {
            setup.extend(quote!(let g = &mut Globals { __life: [], #(#fields),* };));
        }
        let mut outcome = match self.flow.has_heap {
            true => {
                quote!(Memory::new(TABLE, MEMORY).scope(FILES, |lender, heap, run| { #setup #call }))
            }
            false => quote!(Run::scope(FILES, |run| { #setup #call })),
        };
        outcome.extend([afterwards]);
        if is_whole_program {
            outcome = quote!(Run::exited(#outcome));
        } else if matches!(
            self.program[id].signature.result,
            Some(Passing::Scalar(Scalar::Pointer))
        ) {
            outcome.extend(quote!(.map(Ptr::from_address)));
        }
        quote!(#lending #outcome)
    }

    /// The parameter for each thing that the closure captures, and its value in the user's scope.
    fn captures(&self) -> (Vec<TokenStream>, Vec<TokenStream>) {
        let users = Scope { structs: TokenStream::new(), native: quote!(__cminus::) };
        let functions = self.usage.imports.iter().map(|&id| {
            let (import, name) = (&self.unit[id], &self.imports[id.index()]);
            let ty = self.import_type(import);
            let (args, call) = self.import_call(import, &users);
            let span = self.target.blame(self.unit, import.span);
            (quote!(#name: &mut #ty), quote_spanned!(span=> &mut |#(#args),*| #call))
        });
        let values = self.externs().map(|var| {
            let (name, ty) = (&self.globals[&var], self.extern_type(var, &Scope::inner()));
            let reference = self.program[var].object.as_ref().map(|_| quote!(&));
            (quote!(#name: #reference #ty), self.extern_value(var, &users))
        });
        functions.chain(values).unzip()
    }
}
