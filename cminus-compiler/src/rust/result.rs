//! The pointer result of a module that has no heap, which Rust gets as a slice.
//!
//! Only the address leaves the run. The slice is then cut from the argument, the field or the
//! constant whose window that is in, so it is an ordinary borrow.

use super::Generator;
use super::boundary::Parameter;
use super::origins::Origin;
use super::syntax::{self, plain, typed_literal};
use super::types::Scope;
use crate::tree::{Access, Field, FuncId, Home, Item, Layout, Passing, Scalar, Var};
use proc_macro2::{Literal, TokenStream};
use quote::quote;

pub(super) struct SliceResult {
    pub ty: TokenStream,
    /// Makes the function's result from the address in `outcome`.
    pub cut: TokenStream,
    /// The parameters and the variables that the result may borrow.
    pub borrowed: Vec<Var>,
}

/// What a result may point into.
struct Holder {
    var: Var,
    /// The expression for its `Source`.
    source: TokenStream,
    access: Access,
}

impl Generator<'_> {
    pub(super) fn slice_result(
        &self,
        id: FuncId,
        params: &[Parameter],
        row: &Layout,
        declared: Access,
    ) -> SliceResult {
        let origins = self.flow.holdings.results.get(&id).cloned().unwrap_or_default();
        // A parameter may be given a `Ptr` to any constant in the table.
        let is_from_table =
            !self.entries.is_empty() && (origins.contains(&Origin::Table) || !params.is_empty());
        let named = origins.iter().filter_map(|origin| match origin {
            Origin::Variable(var) => Some(*var),
            Origin::Table => None,
        });
        let listed = self.entries.keys().copied().filter(|&var| {
            is_from_table && !self.has_bytes(var) && !origins.contains(&Origin::Variable(var))
        });
        let holders =
            Vec::from_iter(named.chain(listed).filter_map(|var| self.holder(var, params)));
        let is_unique = declared == Access::Mut
            && !origins.contains(&Origin::Table)
            && holders.iter().all(|holder| {
                holder.access == Access::Mut || !origins.contains(&Origin::Variable(holder.var))
            });

        let (method, mutability) =
            if is_unique { (quote!(rest_mut), quote!(mut)) } else { (quote!(rest), quote!()) };
        let arms = holders.iter().map(|Holder { var, source, .. }| {
            let start = self.address(*var);
            quote! {
                if let Some(__offset) = storage::offset(outcome, #start) {
                    #source.#method(__offset)
                } else
            }
        });
        let otherwise = if is_from_table && !is_unique {
            quote!(__c::TABLE.rest(outcome))
        } else {
            quote!(None)
        };
        let (item, end) = (self.item(row, &Scope::inner()), self.at(self.program[id].end));
        SliceResult {
            borrowed: holders.iter().map(|holder| holder.var).collect(),
            ty: quote!(Option<&'a #mutability [#item]>),
            cut: quote! {
                match #(#arms)* { #otherwise } {
                    None if outcome != 0 => {
                        Run::scope(__c::FILES, |run| Err(#end.trap(TrapKind::NotASlice)))
                    }
                    slice => Ok(slice),
                }
            },
        }
    }

    fn has_bytes(&self, var: Var) -> bool {
        self.program[var].object.as_ref().is_some_and(|layout| {
            matches!(layout.item, Item::Scalar(Scalar::Char | Scalar::I8 | Scalar::U8))
        })
    }

    fn holder(&self, var: Var, params: &[Parameter]) -> Option<Holder> {
        let variable = &self.program[var];
        let Some(layout) = &variable.object else {
            let Parameter { name, passing, .. } = params.iter().find(|param| param.var == var)?;
            let Passing::Pointer(_, access) = passing else { return None };
            return Some(Holder { var, source: quote!(#name.end()), access: *access });
        };
        let name = &self.globals[&var];
        let ty = self.nested(layout, &Scope::inner());
        let (source, access) = if variable.home == Home::Extern {
            (quote!(#name.end()), Access::Const)
        } else if !self.flow.is_constant(var) {
            let access = if variable.read_only { Access::Const } else { Access::Mut };
            let field = &self.fields[&var];
            (quote!(Source::Unique(::core::slice::from_mut::<#ty>(&mut self.#field))), access)
        } else if self.has_bytes(var) {
            (quote!(Source::Shared(__c::#name.bytes())), Access::Const)
        } else {
            let value = self.typed(&self.all_bytes(var), layout.item, &layout.dims);
            (
                quote!(Source::Shared({ static __VALUE: [#ty; 1] = [#value]; &__VALUE })),
                Access::Const,
            )
        };
        Some(Holder { var, source, access })
    }

    /// The value that starts `bytes`, as a constant of Rust's type for it.
    fn typed(&self, bytes: &[u8], item: Item, dims: &[u32]) -> TokenStream {
        let size = self.unit.size_of(&Layout { dims: dims.into(), ..Layout::one(item) }) as usize;
        let Some(last) = bytes[..size].iter().rposition(|&byte| byte != 0) else {
            return quote!(Plain::ZERO);
        };
        match (item, dims) {
            (Item::Scalar(Scalar::Pointer), []) => {
                let address = plain(Scalar::Pointer.read(bytes));
                quote!(Ptr::from_address(#address))
            }
            (Item::Scalar(scalar), []) => {
                typed_literal(scalar, scalar.read(bytes), syntax::memory(scalar))
            }
            (Item::Struct(id), []) => {
                let name = self.item(&Layout::one(item), &Scope::inner());
                let fields = self.parts(id).into_iter().map(|part| {
                    let (name, own) = (part.name, &bytes[part.bytes.start as usize..]);
                    let Some(Field { layout, .. }) = part.field else {
                        let shared = Literal::byte_string(&own[..part.bytes.len()]);
                        return quote!(#name: *#shared);
                    };
                    let value = self.typed(own, layout.item, &layout.dims);
                    quote!(#name: #value)
                });
                quote!(#name { #(#fields),* })
            }
            (_, [len, inner @ ..]) => {
                let step = size / *len as usize;
                let elements =
                    (0..=last / step).map(|index| self.typed(&bytes[index * step..], item, inner));
                quote!(plain::padded(&[#(#elements),*]))
            }
        }
    }
}
