//! One struct or union, as Rust's struct.
//!
//! A member that has bytes to itself is a field. A bit-field or a member of a union shares its
//! bytes, so those are a field, and the member has two methods.

use super::Generator;
use super::syntax::{self, KEYWORDS, ident, identifier, plain};
use super::types::Scope;
use crate::names::Names;
use crate::tree::{Field, Item, Scalar, StructId, Unit};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use std::ops::Range;

/// A member, which may be within anonymous ones.
#[derive(Clone, Copy)]
struct Member<'u> {
    field: &'u Field,
    offset: u32,
    is_shared: bool,
}

/// A field of Rust's struct.
pub(super) struct Part<'u> {
    pub name: Ident,
    pub bytes: Range<u32>,
    /// The member that it is, unless it holds shared bytes.
    pub field: Option<&'u Field>,
}

fn members(unit: &Unit, id: StructId, start: u32, is_in_union: bool) -> Vec<Member<'_>> {
    let is_in_union = is_in_union || unit[id].is_union;
    let mut all = Vec::new();
    for field in &unit[id].fields {
        let offset = start + field.offset;
        match field.layout.item {
            Item::Struct(inner) if field.name.is_empty() => {
                all.extend(members(unit, inner, offset, is_in_union));
            }
            _ => all.push(Member { field, offset, is_shared: is_in_union || field.bits.is_some() }),
        }
    }
    all
}

impl Member<'_> {
    fn bytes(self, unit: &Unit) -> Range<u32> {
        let size = match self.field.bits {
            Some(bits) => (bits.shift + bits.width).div_ceil(8),
            None => unit.size_of(&self.field.layout),
        };
        self.offset..self.offset + size
    }
}

impl<'a> Generator<'a> {
    /// The fields of Rust's struct, in order.
    pub(super) fn parts(&self, id: StructId) -> Vec<Part<'a>> {
        let unit = self.unit;
        if unit[id].is_union {
            return vec![Part { name: ident("bytes"), bytes: 0..unit[id].size, field: None }];
        }
        let mut names = Names::avoiding(KEYWORDS);
        let mut parts = Vec::<Part>::new();
        let mut members = members(unit, id, 0, false);
        members.sort_by_key(|member| member.offset);
        for member in members {
            let bytes = member.bytes(unit);
            match parts.last_mut() {
                _ if !member.is_shared => {
                    let name = ident(&names.claim(&identifier(&member.field.name)));
                    parts.push(Part { name, bytes, field: Some(member.field) });
                }
                Some(last) if last.field.is_none() => {
                    last.bytes.end = last.bytes.end.max(bytes.end)
                }
                _ => {
                    let name = format_ident!("__shared{}", bytes.start);
                    parts.push(Part { name, bytes, field: None });
                }
            }
        }
        parts
    }

    /// Whether it has the same bytes in Rust as in C, on a target like x86-64.
    pub(super) fn is_raw(&self, item: Item) -> bool {
        match item {
            Item::Scalar(scalar) => scalar != Scalar::Bool,
            Item::Struct(id) => {
                let parts = self.parts(id);
                let mut fields = parts.iter().filter_map(|part| part.field);
                parts.iter().map(|part| part.bytes.len()).sum::<usize>()
                    == self.unit[id].size as usize
                    && fields.all(|field| self.is_raw(field.layout.item))
            }
        }
    }

    /// Whether Rust's type for it has a `usize`.
    pub(super) fn has_size(&self, item: Item) -> bool {
        match item {
            Item::Scalar(scalar) => scalar == Scalar::Size,
            Item::Struct(id) => {
                let mut fields = self.parts(id).into_iter().filter_map(|part| part.field);
                fields.any(|field| self.has_size(field.layout.item))
            }
        }
    }

    /// The structs have a module of their own, where no name of the program's hides another.
    pub(super) fn types_module(&self) -> TokenStream {
        let structs = self.structs.names.iter().map(|(&id, name)| self.struct_item(id, name));
        quote!(#[doc(hidden)] pub(super) mod __types { use super::__native; #(#structs)* })
    }

    fn struct_item(&self, id: StructId, name: &Ident) -> TokenStream {
        let definition = &self.unit[id];
        let kind = if definition.is_union { "union" } else { "struct" };
        let doc = self.doc([definition.span], &format!("The C {kind} `{name}`."));
        let size = plain(definition.size);
        let parts = self.parts(id);
        let fields = parts.iter().map(|Part { name, bytes, field }| {
            let (offset, len) = (plain(bytes.start), plain(bytes.end - bytes.start));
            let doc = match field {
                Some(field) => self.doc([field.span], &format!("`{}`", field.name)),
                None if definition.is_union => {
                    quote!(#[doc = "Its bytes, as gcc lays them out on x86-64."])
                }
                None => quote!(#[doc(hidden)]),
            };
            let ty = field.map(|field| self.nested(&field.layout, &Scope::types()));
            let ty = ty.unwrap_or_else(|| quote!([u8; #len]));
            quote!(#doc #name: #ty = #offset,)
        });
        let mut names = Names::avoiding(KEYWORDS);
        let shared = members(self.unit, id, 0, false).into_iter().filter(|member| member.is_shared);
        let methods =
            Vec::from_iter(shared.map(|member| self.accessors(member, &parts, &mut names)));
        let methods = (!methods.is_empty()).then(|| quote!(impl #name { #(#methods)* }));
        let conversion = self.is_closure().then(|| self.tuple_conversion(name, &parts));
        quote!(__native::c_struct! { #doc #name: #size { #(#fields)* } } #methods #conversion)
    }

    fn accessors(&self, member: Member, parts: &[Part], names: &mut Names) -> TokenStream {
        let Member { field, offset, .. } = member;
        let holds = |part: &&Part| part.field.is_none() && part.bytes.start <= offset;
        let Some(Part { name: part, bytes, .. }) = parts.iter().rfind(holds) else {
            return TokenStream::new();
        };
        let start = plain(offset - bytes.start);
        let getter = ident(&names.claim(&identifier(&field.name)));
        let setter = ident(&names.claim(&identifier(&format!("set_{}", field.name))));
        let mut ty = self.nested(&field.layout, &Scope::types());
        let (get, set) = match (field.bits, field.layout.item) {
            (Some(bits), Item::Scalar(scalar)) => {
                let (shift, width, is_signed) =
                    (plain(bits.shift), plain(bits.width), field.is_signed);
                let name = ident(syntax::value(scalar));
                ty = quote!(#name);
                (
                    quote!(__native::Word::from_word(
                        __native::record::bits(&self.#part[#start..], #shift, #width, #is_signed)
                    )),
                    quote!(__native::record::set_bits(
                        &mut self.#part[#start..], #shift, #width, value as u64
                    )),
                )
            }
            _ => (
                quote!(__native::plain::get(&self.#part[#start..])),
                quote!(__native::plain::overwrite(&mut self.#part[#start..], &value)),
            ),
        };
        let doc = self.doc([field.span], &format!("The member `{}`.", field.name));
        let setter_doc = format!("Sets the member `{}`.", field.name);
        quote! {
            #doc #[inline] pub fn #getter(&self) -> #ty { #get }
            #[doc = #setter_doc] #[inline] pub fn #setter(&mut self, value: #ty) { #set }
        }
    }

    /// Rust cannot name a closure's struct, so it makes one with `into`.
    fn tuple_conversion(&self, name: &Ident, parts: &[Part]) -> TokenStream {
        let own = parts.iter().filter_map(|part| Some((&part.name, &part.field?.layout)));
        let (fields, types): (Vec<_>, Vec<_>) =
            own.map(|(name, layout)| (name, self.nested(layout, &Scope::types()))).unzip();
        let places = (0..fields.len() as u32).map(plain);
        quote! {
            impl ::core::convert::From<(#(#types,)*)> for #name {
                fn from(members: (#(#types,)*)) -> Self {
                    Self { #(#fields: members.#places,)* ..__native::Plain::ZERO }
                }
            }
        }
    }
}
