//! The types that Rust sees.

use super::flow::Spelling;
use super::syntax::{self, ident, plain};
use super::{Features, Generator};
use crate::Span;
use crate::tree::{Access, Item, Layout, Passing, Scalar, Signature, Type};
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

    /// That of the structs themselves.
    pub fn types() -> Self {
        Self { structs: TokenStream::new(), native: quote!(__native::) }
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

impl Generator<'_> {
    /// The type of one item of `layout`.
    pub(super) fn item(&self, layout: &Layout, scope: &Scope) -> TokenStream {
        match layout.item {
            Item::Scalar(Scalar::Pointer) => self.pointer(layout.pointee.as_deref(), scope),
            Item::Scalar(scalar) => ident(syntax::memory(scalar)).into_token_stream(),
            Item::Struct(id) => {
                let (path, name) = (&scope.structs, self.structs.name(id));
                quote!(#path #name)
            }
        }
    }

    /// `[[i32; 4]; 3]`
    pub(super) fn nested(&self, layout: &Layout, scope: &Scope) -> TokenStream {
        let lengths = layout.dims.iter().map(|&len| plain(len));
        lengths.rfold(self.item(layout, scope), |inner, len| quote!([#inner; #len]))
    }

    /// The `Ptr` to `pointee`, or else to a function.
    pub(super) fn pointer(&self, pointee: Option<&Layout>, scope: &Scope) -> TokenStream {
        let pointee = pointee.map_or_else(|| quote!(()), |layout| self.nested(layout, scope));
        let native = &scope.native;
        quote!(#native Ptr<#pointee>)
    }

    /// What Rust passes or gets for `passing`.
    pub(super) fn passed(&self, passing: Option<&Passing>, scope: &Scope) -> TokenStream {
        match passing {
            None => quote!(()),
            Some(Passing::Scalar(Scalar::Pointer) | Passing::Callback(_)) => {
                self.pointer(None, scope)
            }
            Some(Passing::Scalar(scalar)) => ident(syntax::boundary(*scalar)).into_token_stream(),
            Some(Passing::Pointer(row, access)) => syntax::slice(*access, self.nested(row, scope)),
            Some(Passing::Address(row)) => self.pointer(Some(row), scope),
            Some(Passing::Struct(id)) => self.item(&Layout::one(Item::Struct(*id)), scope),
        }
    }

    /// What a parameter that points to such a function takes. `chosen` names the closure's types.
    pub(super) fn callback_type(&self, signature: &Signature, chosen: &Ident) -> TokenStream {
        let scope = Scope::inner();
        let params = signature.params.iter().map(|passing| {
            let Passing::Pointer(row, access) = passing else {
                return self.passed(Some(passing), &scope);
            };
            let access = if *access == Access::Mut { quote!(mut) } else { quote!(const) };
            let row =
                if row.is_void { quote!(::core::ffi::c_void) } else { self.nested(row, &scope) };
            quote!(*#access #row)
        });
        let result = match &signature.result {
            Some(Passing::Pointer(row, _)) => self.pointer(Some(row), &scope),
            result => self.passed(result.as_ref(), &scope),
        };
        quote!(impl Callback<fn(#(#params),*) -> #result, #chosen>)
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

    /// The comment for the first of these declarations that has one, or else `fallback`.
    pub(super) fn doc(
        &self,
        places: impl IntoIterator<Item = Span>,
        fallback: &str,
    ) -> TokenStream {
        let comment = |span: Span| {
            let source =
                self.unit.sources.get(span.file as usize).filter(|_| !self.is_closure())?;
            let lines = source.comment_for(self.unit.place(span).0);
            lines.iter().any(|line| !line.is_empty()).then_some(lines)
        };
        syntax::doc(&places.into_iter().find_map(comment).unwrap_or_else(|| vec![fallback.into()]))
    }
}
