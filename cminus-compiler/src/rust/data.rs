//! Constants, the table, and the homes of variables.

use super::Generator;
use super::syntax::{self, ident, literal, plain};
use crate::Span;
use crate::tree::{Home, Link, Scalar, Target, Var};
use cminus_runtime::memory::address;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;
use std::collections::BTreeMap;

/// A constant with more zeros than this leaves them to rustc.
const MAX_SPELT_ZEROS: usize = 64;

impl Generator<'_> {
    /// The globals that change.
    pub(super) fn state(&self) -> impl Iterator<Item = Var> {
        self.usage.globals.iter().copied().filter(|&var| self.usage.is_state(&self.flow, var))
    }

    pub(super) fn externs(&self) -> impl Iterator<Item = Var> {
        self.usage.globals.iter().copied().filter(|&var| self.program[var].home == Home::Extern)
    }

    /// The address of a global, of a local with no entry, or of what a parameter is lent.
    pub(super) fn address(&self, var: Var) -> TokenStream {
        match self.entries.get(&var).map(|&number| plain(number)) {
            Some(number) => quote!(storage::global(#number)),
            None => {
                let number = plain(var.0);
                quote!(storage::variable(#number))
            }
        }
    }

    /// The size of an object's elements, in which a trap counts.
    pub(super) fn element(&self, var: Var) -> Literal {
        plain(
            self.program[var]
                .object
                .as_ref()
                .map_or(0, |layout| self.unit.element(layout.item).size()),
        )
    }

    fn linked(&self, link: &Link) -> u64 {
        let start = match link.target {
            Target::Global(var) => address::of_global(self.entries[&var]),
            Target::Function(id) => self.program.function_address(id),
        };
        start.wrapping_add_signed(link.addend)
    }

    /// The word of the number or pointer at `offset` in a global's first value.
    pub(super) fn first_word(&self, var: Var, offset: u32, scalar: Scalar) -> u64 {
        let image = &self.program[var].image;
        match image.links.binary_search_by_key(&offset, |link| link.offset) {
            Ok(index) => scalar.extend(self.linked(&image.links[index])),
            Err(_) => image.read(offset, scalar),
        }
    }

    /// The parts of an object's first value that are not zero, by their offsets.
    pub(super) fn first_bytes(&self, var: Var) -> BTreeMap<usize, Vec<u8>> {
        let image = &self.program[var].image;
        let mut runs = BTreeMap::from_iter(
            image.runs().iter().map(|(offset, bytes)| (*offset as usize, bytes.clone())),
        );
        for link in &image.links {
            let offset = link.offset as usize;
            let before = runs.range(..=offset).next_back();
            let near =
                before.filter(|&(start, bytes)| offset <= start + bytes.len() + MAX_SPELT_ZEROS);
            let start = near.map_or(offset, |(&start, _)| start);
            let bytes = runs.entry(start).or_default();
            bytes.resize(bytes.len().max(offset - start + 8), 0);
            Scalar::Pointer.write(&mut bytes[offset - start..], self.linked(link));
        }
        runs
    }

    /// The same, as `storage::Data`; none if it is all zeros.
    pub(super) fn data(&self, var: Var) -> Option<TokenStream> {
        let runs = self.first_bytes(var);
        let offsets = runs.keys().map(|&offset| plain(offset as u64));
        let parts = runs.values().map(|bytes| Literal::byte_string(bytes));
        (!runs.is_empty()).then(|| quote!(&[#((#offsets, #parts)),*]))
    }

    /// All the bytes of an object's first value.
    pub(super) fn all_bytes(&self, var: Var) -> Vec<u8> {
        let mut all = vec![0; self.program.size(var) as usize];
        for (offset, bytes) in self.first_bytes(var) {
            all[offset..][..bytes.len()].copy_from_slice(&bytes);
        }
        all
    }

    /// The globals that never change.
    pub(super) fn constants(&self) -> TokenStream {
        let is_constant = |&&var: &&Var| {
            self.program[var].home == Home::Global && !self.usage.is_state(&self.flow, var)
        };
        self.usage.globals.iter().filter(is_constant).map(|&var| self.constant(var)).collect()
    }

    fn constant(&self, var: Var) -> TokenStream {
        let (variable, name) = (&self.program[var], &self.globals[&var]);
        let Some(layout) = &variable.object else {
            let scalar = variable.ty.scalar();
            let (ty, value) =
                (ident(syntax::value(scalar)), literal(scalar, self.first_word(var, 0, scalar)));
            return quote!(const #name: #ty = #value;);
        };
        let size = self.program.size(var);
        let filled: usize = self.first_bytes(var).values().map(Vec::len).sum();
        let bytes = if size as usize > filled + MAX_SPELT_ZEROS {
            let (size, data) = (plain(size), self.data(var).unwrap_or_else(|| quote!(&[])));
            quote!(const { &Bytes::<#size>::with(#data).0 })
        } else {
            let bytes = Literal::byte_string(&self.all_bytes(var));
            if self.unit.element(layout.item).size() > 1 {
                quote!(const { &Bytes(*#bytes).0 })
            } else {
                quote!(#bytes)
            }
        };
        let (address, element) = (self.address(var), self.element(var));
        quote!(pub const #name: Constant = Constant::new(#address, #element, #bytes);)
    }

    /// The globals that have entries: as a `Memory` begins with them, or as a table themselves.
    pub(super) fn table(&self) -> TokenStream {
        if !self.flow.has_heap && self.entries.is_empty() {
            return TokenStream::new();
        }
        if !self.flow.has_heap {
            let constants = self.entries.keys().map(|var| &self.globals[var]);
            return quote!(pub const TABLE: &Constants = &Constants(&[#(#constants),*]););
        }
        let globals = self.entries.keys().map(|&var| {
            let (size, element) = (plain(self.program.size(var)), self.element(var));
            let is_writable = !self.program[var].read_only;
            let name = &self.globals[&var];
            let data = match self.flow.is_constant(var) {
                true => quote!(&[(0, #name.bytes())]),
                false => self.data(var).unwrap_or_else(|| quote!(&[])),
            };
            quote! {
                Global { size: #size, element: #element, is_writable: #is_writable, data: #data }
            }
        });
        let limit = self.unit.options.memory.unwrap_or(cminus_runtime::MAX_MEMORY);
        let limit = plain(limit);
        quote! {
            pub static TABLE: &[Global] = &[#(#globals),*];
            pub const MEMORY: u64 = #limit;
            pub type Memory = Objects<{ Global::inline_size(TABLE, MEMORY) }>;
        }
    }

    /// The statement that makes `name` the zeroed storage of an object, on the stack if `room`
    /// allows, and the expression for its bytes. If there is no memory, it traps at `span`.
    pub(super) fn storage(
        &self,
        name: &Ident,
        var: Var,
        span: Span,
        room: &mut u32,
    ) -> (TokenStream, TokenStream) {
        let size = self.program.size(var);
        let length = plain(size);
        if self.target.has_std() && size > *room {
            let at = self.at(span);
            return (
                quote!(let mut #name = storage::Large::<#length>::new(#at)?;),
                quote!(#name.bytes()),
            );
        }
        *room = room.saturating_sub(size);
        (quote!(let mut #name = Bytes::<#length>::ZERO;), quote!(&mut #name.0))
    }

    /// The globals that change. Nothing can alias the numbers, and behind `&mut` LLVM knows that.
    pub(super) fn globals_struct(&self) -> TokenStream {
        let fields = self.state().map(|var| {
            let (variable, name) = (&self.program[var], &self.globals[&var]);
            let (size, ty) =
                (plain(self.program.size(var)), ident(syntax::value(variable.ty.scalar())));
            if variable.object.is_some() {
                quote!(pub #name: Object<'g, 'r, #size>)
            } else {
                quote!(pub #name: #ty)
            }
        });
        let is_used = self.state().next().is_some() || self.has_methods_for_all();
        let item =
            quote!(pub struct Globals<'g, 'r> { pub __life: [Pointer<'g, 'r>; 0], #(#fields),* });
        TokenStream::from_iter(is_used.then_some(item))
    }

    /// The field of `Globals` for an object that has an entry.
    pub(super) fn listed_field(&self, var: Var) -> Option<TokenStream> {
        let (name, number) = (&self.globals[&var], plain(*self.entries.get(&var)?));
        Some(quote!(#name: heap.global(#number)))
    }
}
