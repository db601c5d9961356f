//! Which of C's structs Rust gets, and what it calls them.

use super::graph::reach;
use super::syntax::{ident, identifier};
use crate::Span;
use crate::names::Names;
use crate::tree::{Item, Layout, Passing, Signature, StructId, Unit};
use proc_macro2::Ident;
use std::collections::{BTreeMap, BTreeSet, HashMap};

pub(super) struct Structs {
    /// Each file has structs of its own. Those from one definition have one to stand for them all.
    representatives: Vec<StructId>,
    /// Those that generated code mentions.
    pub names: BTreeMap<StructId, Ident>,
    /// Those of them that a module exports.
    pub public: BTreeSet<StructId>,
}

/// The struct that `layout` holds, or leads to through pointers.
pub(super) fn struct_in(layout: &Layout) -> Option<StructId> {
    match layout.item {
        Item::Struct(id) => Some(id),
        Item::Scalar(_) => struct_in(layout.pointee.as_ref()?),
    }
}

/// The structs that `signature` mentions.
pub(super) fn structs_of(signature: &Signature) -> Vec<StructId> {
    let of_one = |passing: &Passing| match passing {
        Passing::Callback(signature) => structs_of(signature),
        _ => Vec::from_iter(passing.layout().as_ref().and_then(struct_in)),
    };
    signature.passings().flat_map(of_one).collect()
}

impl Structs {
    /// The `public` and the `private` ones, and all that their members mention.
    pub fn new(
        unit: &Unit,
        public: Vec<StructId>,
        private: Vec<StructId>,
        types: &mut Names,
    ) -> Self {
        let ids = || (0..unit.structs.len() as u32).map(StructId);
        let definition = |id: StructId| {
            let definition = &unit[id];
            let place = (!definition.fields.is_empty()).then_some(definition.span);
            let fields = Vec::from_iter(definition.fields.iter().map(|field| &field.name));
            let is_alone = unit.options.files.is_empty() || definition.span.macro_len > 0;
            (definition.names.first(), place, definition.size, fields, is_alone.then_some(id))
        };
        // The interface is checked last, so its own struct is the one that stays.
        let last = HashMap::<_, _>::from_iter(ids().map(|id| (definition(id), id)));
        let representatives = Vec::from_iter(ids().map(|id| last[&definition(id)]));
        let chosen = |id: StructId| representatives[id.0 as usize];
        let with_members = |roots: Vec<StructId>| {
            let members = |id: StructId| {
                let inner = unit[id].fields.iter().filter_map(|field| struct_in(&field.layout));
                inner.map(move |inner| (id, chosen(inner)))
            };
            reach(roots.into_iter().map(chosen), ids().flat_map(members))
        };
        let (mut public, private) = (with_members(public), with_members(private));
        // The members of an anonymous member belong to the struct round it.
        let anonymous = unit.structs.iter().flat_map(|definition| &definition.fields);
        for field in anonymous.filter(|field| field.name.is_empty()) {
            if let Some(id) = struct_in(&field.layout).filter(|&id| unit[id].names.is_empty()) {
                public.remove(&chosen(id));
            }
        }
        let named = public.iter().chain(private.difference(&public)).map(|&id| {
            let name = unit[id].names.first().map_or("Anonymous", |name| name);
            (id, ident(&types.claim(&identifier(name))))
        });
        Self { names: named.collect(), representatives, public }
    }

    /// The structs that the program itself defines.
    pub fn all_own(unit: &Unit) -> impl Iterator<Item = StructId> {
        let ids = (0..unit.structs.len() as u32).map(StructId);
        ids.filter(|&id| unit[id].span.file != Span::LIBRARY)
    }

    pub fn representative(&self, id: StructId) -> StructId {
        self.representatives[id.0 as usize]
    }

    pub fn name(&self, id: StructId) -> &Ident {
        &self.names[&self.representative(id)]
    }
}
