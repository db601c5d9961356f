//! The types that Rust sees.

use super::flow::Spelling;
use super::syntax::{self, KEYWORDS, ident, identifier, plain};
use super::{Features, Generator};
use crate::Span;
use crate::names::Names;
use crate::tree::{Item, Layout, Passing, Scalar, Struct, StructId, Type};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, quote};

/// The bytes of stack for a copy. Where there is a heap, a larger copy goes there.
const ROOM_WITH_HEAP: u32 = 256;
const ROOM_WITHOUT_HEAP: u32 = 1024;

/// How some code reaches the program's structs, and the support crate.
pub(super) struct Scope {
    pub structs: TokenStream,
    pub native: TokenStream,
}

impl Scope {
    /// That of the generated functions.
    pub fn inner() -> Self {
        Self { structs: quote!(__types::), native: TokenStream::new() }
    }
}

/// The type of a value in a generated function.
pub(super) fn value_type(ty: Type, spelling: Spelling, life: TokenStream) -> TokenStream {
    match ty {
        Type::Void => quote!(()),
        _ if spelling == Spelling::Resolved => quote!(Pointer<#life, 'r>),
        Type::Scalar(scalar) => ident(syntax::value(scalar)).into_token_stream(),
    }
}

/// Whether Rust sees it only as bytes.
pub(super) fn is_opaque(definition: &Struct) -> bool {
    definition.is_union
        || definition.fields.iter().any(|field| field.bits.is_some() || field.name.is_empty())
}

impl Generator<'_> {
    /// The type of an element of an array. If it is a pointer, it may have a `pointee`.
    pub(super) fn item(&self, item: Item, pointee: Option<Item>, scope: &Scope) -> TokenStream {
        let Scope { structs, native } = scope;
        match item {
            Item::Scalar(Scalar::Pointer) => {
                let pointee =
                    pointee.map_or_else(|| quote!(()), |item| self.item(item, None, scope));
                quote!(#native Ptr<#pointee>)
            }
            Item::Scalar(scalar) => ident(syntax::memory(scalar)).into_token_stream(),
            Item::Struct(id) => {
                let name = &self.structs[id.0 as usize];
                quote!(#structs #name)
            }
        }
    }

    /// `[[i32; 4]; 3]`
    pub(super) fn nested(
        &self,
        layout: &Layout,
        pointee: Option<Item>,
        scope: &Scope,
    ) -> TokenStream {
        let lengths = layout.dims.iter().map(|&len| plain(len));
        lengths.rfold(self.item(layout.item, pointee, scope), |inner, len| quote!([#inner; #len]))
    }

    /// The type of a number or a pointer that stands alone.
    pub(super) fn boundary(
        &self,
        scalar: Scalar,
        pointee: Option<Item>,
        scope: &Scope,
    ) -> TokenStream {
        match scalar {
            Scalar::Pointer => self.item(Item::Scalar(scalar), pointee, scope),
            _ => ident(syntax::boundary(scalar)).into_token_stream(),
        }
    }

    /// What Rust passes or gets for `passing`.
    pub(super) fn passed(&self, passing: Option<&Passing>, scope: &Scope) -> TokenStream {
        match passing {
            None => quote!(()),
            Some(Passing::Scalar(scalar)) => self.boundary(*scalar, None, scope),
            Some(Passing::Pointer(row, access)) => {
                syntax::slice(*access, self.nested(row, None, scope))
            }
            Some(Passing::Struct(id)) => self.item(Item::Struct(*id), None, scope),
        }
    }

    /// Whether it has the same bytes in Rust as in C, on a target like x86-64.
    pub(super) fn is_raw(&self, item: Item) -> bool {
        match item {
            Item::Scalar(scalar) => scalar != Scalar::Bool,
            Item::Struct(id) => {
                let Struct { fields, size, .. } = &self.unit[id];
                is_opaque(&self.unit[id])
                    || fields.iter().map(|field| self.unit.size_of(&field.layout)).sum::<u32>()
                        == *size
                        && fields.iter().all(|field| self.is_raw(field.layout.item))
            }
        }
    }

    /// The bytes of stack for a copy of values of this size, should Rust's bytes not be C's.
    pub(super) fn room(&self, size: u32) -> u32 {
        if self.target.features == Features::Core {
            size.max(ROOM_WITHOUT_HEAP)
        } else {
            ROOM_WITH_HEAP
        }
    }

    /// The same, as a number of items.
    pub(super) fn room_for_items(&self, item: Item) -> Literal {
        let size = self.unit.element(item).size();
        plain(self.room(size) / size.max(1))
    }

    pub(super) fn field_names(&self, id: StructId) -> Vec<Ident> {
        let mut names = Names::avoiding(KEYWORDS);
        self.unit[id]
            .fields
            .iter()
            .map(|field| ident(&names.claim(&identifier(&field.name))))
            .collect()
    }

    /// The structs have a module of their own, where no name of the program's hides another.
    pub(super) fn types_module(&self) -> TokenStream {
        let structs =
            (0..self.structs.len() as u32).map(|number| self.struct_item(StructId(number)));
        quote!(mod __types { use super::__native; #(#structs)* })
    }

    fn struct_item(&self, id: StructId) -> TokenStream {
        let (definition, name) = (&self.unit[id], &self.structs[id.0 as usize]);
        let kind = if definition.is_union { "union" } else { "struct" };
        let doc = self.doc(definition.span, &format!("The C-- {kind} `{name}`."));
        let size = plain(definition.size);
        let scope = Scope { structs: TokenStream::new(), native: quote!(__native::) };
        let fields: TokenStream = if is_opaque(definition) {
            quote!(#[doc = "Its bytes, as gcc lays them out on x86-64."] bytes: [u8; #size] = 0,)
        } else {
            let fields = definition.fields.iter().zip(self.field_names(id)).map(|(field, name)| {
                let (ty, offset) =
                    (self.nested(&field.layout, field.pointee, &scope), plain(field.offset));
                let doc = format!("`{name}`");
                quote!(#[doc = #doc] #name: #ty = #offset,)
            });
            fields.collect()
        };
        quote!(__native::c_struct! { #doc #name: #size { #fields } })
    }

    /// The comment above `span`, or else `fallback`.
    pub(super) fn doc(&self, span: Span, fallback: &str) -> TokenStream {
        let source = self.unit.sources.get(span.file as usize).filter(|_| !self.is_closure());
        let lines =
            source.map(|source| source.comment_above(self.unit.place(span).0)).unwrap_or_default();
        syntax::doc(&if lines.iter().all(String::is_empty) { vec![fallback.into()] } else { lines })
    }
}
