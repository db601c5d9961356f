//! A module's `State`: the variables that change, as Rust's types, and its memory if it has one.

use super::Generator;
use super::boundary::incoming;
use super::limits::INLINE_BYTES;
use super::syntax::{self, plain, typed_literal};
use super::types::Scope;
use crate::Span;
use crate::tree::{Scalar, Var, Variable};
use proc_macro2::TokenStream;
use quote::quote;

/// A larger variable is not copied for each call, even if its bytes differ between Rust and C.
const MAX_COPIED: u32 = 256;

/// The code for one field.
#[derive(Default)]
struct Field {
    ty: TokenStream,
    value: TokenStream,
    /// Finishes the first value, in `state`.
    fill: TokenStream,
    /// What comes before and after a call, and the field of `Globals` in between.
    before: TokenStream,
    lent: TokenStream,
    after: TokenStream,
}

impl Generator<'_> {
    fn number_field(&self, var: Var) -> Field {
        let (variable, name) = (&self.program[var], &self.globals[&var]);
        let scalar = variable.ty.scalar();
        let value =
            typed_literal(scalar, self.first_word(var, 0, scalar), syntax::boundary(scalar));
        let (value, result) = match scalar {
            Scalar::Pointer => {
                (quote!(Ptr::from_address(#value)), quote!(Ptr::from_address(g.#name)))
            }
            Scalar::Size => (value, quote!(g.#name as usize)),
            _ => (value, quote!(g.#name)),
        };
        Field {
            ty: self.boundary(scalar, variable.pointee, &Scope::inner()),
            value,
            lent: incoming(scalar, quote!(self.#name).into()).value,
            after: quote!(self.#name = #result;),
            ..Field::default()
        }
    }

    fn field(&self, var: Var, room: &mut u32) -> Field {
        let (variable, name) = (&self.program[var], &self.globals[&var]);
        let Some(layout) = &variable.object else { return self.number_field(var) };
        let ty = self.nested(layout, variable.pointee, &Scope::inner());
        let size = self.program.size(var);
        let data = self.data(var).into_iter();
        if self.target.has_std() && size > MAX_COPIED && !self.is_raw(layout.item) {
            return Field {
                ty: quote!(Mirror<#ty>),
                value: quote!(Mirror::zeroed()),
                fill: quote!(#(storage::init(Mirror::bytes(&mut state.#name), #data);)*),
                lent: quote!(Object::new(Mirror::bytes(&mut self.#name))),
                ..Field::default()
            };
        }
        let (at, copy) = (self.at(self.span_of_global(var)), plain(self.room(size)));
        let field = Field {
            fill: quote!(#(Lent::<#ty, #copy>::one(&mut state.#name).init(#data);)*),
            before: quote!(let mut #name = Lent::<#ty, #copy>::one(&mut self.#name);),
            lent: quote!(Object::new(#name.bytes(#at)?)),
            ..Field::default()
        };
        if self.target.has_std() && size > *room {
            return Field { ty: quote!(Box<#ty>), value: quote!(plain::boxed()), ..field };
        }
        *room = room.saturating_sub(size);
        Field { ty, value: quote!(Plain::ZERO), ..field }
    }

    /// Nothing, if the module has nothing that changes.
    pub(super) fn state_struct(&self, methods: &TokenStream) -> Option<TokenStream> {
        let has_heap = self.flow.has_heap;
        let vars = Vec::from_iter(self.state().filter(|&var| !self.flow.has_entry(var)));
        if vars.is_empty() && !has_heap {
            return None;
        }
        let mut room = INLINE_BYTES;
        let fields = Vec::from_iter(vars.iter().map(|&var| self.field(var, &mut room)));
        let each = |part: fn(&Field) -> &TokenStream| Vec::from_iter(fields.iter().map(part));
        let names = Vec::from_iter(vars.iter().map(|var| &self.globals[var]));
        let heads = vars.iter().map(|&var| {
            let Variable { name, span, .. } = &self.program[var];
            let is_own = span.file != Span::LIBRARY;
            let doc = is_own.then(|| self.doc(*span, &format!("The C-- variable `{name}`.")));
            doc.map(|doc| quote!(#doc pub))
        });

        let (before, lent, after) =
            (each(|field| &field.before), each(|field| &field.lent), each(|field| &field.after));
        let listed = self.state().filter_map(|var| self.listed_field(var));
        let heap_args = has_heap.then(|| quote!(lender, heap,));
        let heap_params = has_heap.then(|| quote!(Lender<'e, 'r>, &mut Heap<'r>,));
        let scope = if has_heap { quote!(self.__objects.scope) } else { quote!(Run::scope) };
        let lend = quote! {
            #[inline]
            fn __lend<'e, T>(
                &mut self,
                call: impl for<'r> FnOnce(
                    &mut __c::Globals<'_, 'r>, #heap_params &mut Run<'r>,
                ) -> Step<T>,
            ) -> Result<T, Trap> {
                #scope(__c::FILES, |#heap_args run| {
                    #(#before)*
                    let g = &mut __c::Globals { __life: [], #(#names: #lent,)* #(#listed,)* };
                    let outcome = call(g, #heap_args run);
                    #(#after)*
                    outcome
                })
            }
        };

        let (types, values, fills) =
            (each(|field| &field.ty), each(|field| &field.value), each(|field| &field.fill));
        let objects = has_heap.then(|| quote!(__objects: Objects));
        let no_objects = has_heap.then(|| quote!(__objects: Objects::new(__c::TABLE, u64::MAX)));
        let comparison = (!has_heap).then(|| quote!(PartialEq));
        let budget = self.budget(self.state(), "`State`");
        Some(quote! {
            #[doc = "The variables that change. The functions that touch them are its methods."]
            #[derive(Clone, Debug, #comparison)]
            pub struct State { #(#heads #names: #types,)* #objects }

            impl Default for State {
                fn default() -> Self { Self::new() }
            }

            impl State {
                #[doc = "The variables, with their first values."]
                pub fn new() -> Self {
                    #budget
                    let mut state = Self { #(#names: #values,)* #no_objects };
                    #(#fills)*
                    state
                }
                #lend
                #methods
            }
        })
    }
}
