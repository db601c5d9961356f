//! One variable that changes, as a field of a module's `State`.

use super::Generator;
use super::syntax::{self, ident, literal, plain, typed_literal};
use super::types::Scope;
use crate::tree::{Item, Layout, Scalar, Var};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

/// A larger variable is not copied for each call, even if its bytes differ between Rust and C.
const MAX_COPIED: u32 = 256;

/// The code for one field.
#[derive(Default)]
pub(super) struct Field {
    pub ty: TokenStream,
    pub value: TokenStream,
    /// A further field, for the bits of a `size_t` that a `usize` may lack, and its first value.
    pub companion: TokenStream,
    pub companion_value: TokenStream,
    /// Finishes the first value, in `state`.
    pub fill: TokenStream,
    /// What comes before and after a call, and the field of `Globals` in between.
    pub before: TokenStream,
    pub lent: TokenStream,
    pub after: TokenStream,
    /// What comes last, when `Globals` is no longer in use.
    pub last: TokenStream,
}

impl Generator<'_> {
    /// `room` is the bytes that the `State` may still hold inline.
    pub(super) fn field(&self, var: Var, room: &mut u32) -> Field {
        let variable = &self.program[var];
        match &variable.object {
            None => self.number_field(var),
            // With a heap no result borrows it, so nothing in Rust needs its type.
            Some(_) if variable.is_private && self.flow.has_heap => {
                let dims = vec![self.program.size(var).div_ceil(8)];
                let words = Layout { dims, ..Layout::one(Item::Scalar(Scalar::U64)) };
                self.object_field(var, &words, room)
            }
            Some(layout) => self.object_field(var, layout, room),
        }
    }

    fn number_field(&self, var: Var) -> Field {
        let (variable, name) = (&self.program[var], &self.globals[&var]);
        let (scalar, own) = (variable.ty.scalar(), &self.fields[&var]);
        let word = self.first_word(var, 0, scalar);
        let (ty, value) = (ident(syntax::value(scalar)), literal(scalar, word));
        let kept = format_ident!("__kept_{}", name);
        match scalar {
            Scalar::Pointer if !variable.is_private => Field {
                ty: self.pointer(variable.pointee.as_deref(), &Scope::inner()),
                value: quote!(Ptr::from_address(#value)),
                lent: quote!(self.#own.address()),
                after: quote!(self.#own = Ptr::from_address(g.#name);),
                ..Field::default()
            },
            Scalar::Size if !variable.is_private => Field {
                ty: quote!(usize),
                value: typed_literal(scalar, word, "usize"),
                companion: quote!(#kept: u64,),
                companion_value: quote!(#kept: #value,),
                lent: quote!(size::merge(self.#kept, self.#own)),
                after: quote!((self.#kept, self.#own) = (g.#name, size::narrow(g.#name));),
                ..Field::default()
            },
            _ => Field {
                ty: quote!(#ty),
                value,
                lent: quote!(self.#own),
                after: quote!(self.#own = g.#name;),
                ..Field::default()
            },
        }
    }

    fn object_field(&self, var: Var, layout: &Layout, room: &mut u32) -> Field {
        let (name, own) = (&self.globals[&var], &self.fields[&var]);
        let (ty, size) = (self.nested(layout, &Scope::inner()), self.unit.size_of(layout));
        let data = self.data(var).into_iter();
        if self.target.has_std() && size > MAX_COPIED && !self.is_raw(layout.item) {
            return Field {
                ty: quote!(Mirror<#ty>),
                value: quote!(Mirror::zeroed()),
                fill: quote!(#(storage::init(Mirror::bytes(&mut state.#own), #data);)*),
                lent: quote!(Object::new(Mirror::bytes(&mut self.#own))),
                ..Field::default()
            };
        }
        let (at, copy) = (self.at(self.span_of_global(var)), plain(self.room(size)));
        let kept = self.has_size(layout.item).then(|| format_ident!("__kept_{}", name));
        let kept = kept.as_slice();
        let keep = quote!(#(.keep(&mut state.#kept))*);
        let field = Field {
            companion: quote!(#(#kept: Kept<#copy>,)*),
            companion_value: quote!(#(#kept: Kept::default(),)*),
            fill: quote!(#(Lent::<#ty, #copy>::one(&mut state.#own).init(#data) #keep;)*),
            before: quote! {
                let mut #name = Lent::<#ty, #copy>::one(&mut self.#own)
                    #(.with_kept(&mut self.#kept))*;
            },
            lent: quote!(Object::new(#name.bytes(#at)?)),
            last: quote!(#(#name.keep(&mut self.#kept);)*),
            ..Field::default()
        };
        if self.target.has_std() && size > *room {
            return Field { ty: quote!(Box<#ty>), value: quote!(plain::boxed()), ..field };
        }
        *room = room.saturating_sub(size);
        Field { ty, value: quote!(Plain::ZERO), ..field }
    }
}
