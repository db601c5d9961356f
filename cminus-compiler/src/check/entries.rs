//! What an initialiser gives an object, as the first bytes of a global or as stores to a local.

use super::assign::copy_bytes;
use super::constant::Known;
use super::place::field;
use super::record::Step;
use super::types::Kind;
use super::{Checker, Ty};
use crate::Span;
use crate::diagnostic::Outcome;
use crate::tree::{Bits, Expr, Home, Image, Item, Layout, Link, Scalar, StructId, Target, Var};
use std::collections::BTreeMap;

/// With more constants than this, a local is copied from a global instead of set one by one.
const MAX_STORES: usize = 16;

/// Where a part of an object starts. Of two that start together, the outer comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub bit: u64,
    pub depth: std::cmp::Reverse<u32>,
}

#[derive(Default)]
pub struct Entries {
    by_place: BTreeMap<Key, Entry>,
    /// The member that each union has been given.
    chosen: BTreeMap<Key, u64>,
    count: usize,
}

struct Entry {
    offset: u32,
    /// Its place in the order of evaluation.
    order: usize,
    value: Expr,
    part: Part,
}

/// What one entry fills.
#[derive(Clone, Copy)]
pub enum Part {
    Scalar,
    Bits(Bits),
    Struct(StructId),
}

impl Entries {
    pub fn put(&mut self, key: Key, part: Part, value: Expr) {
        self.count += 1;
        self.by_place
            .insert(key, Entry { offset: (key.bit / 8) as u32, order: self.count, value, part });
    }

    /// Drops what was given to the part of so many bits at `key`.
    pub fn forget(&mut self, key: Key, bits: u64) {
        if bits > 0 {
            let end = Key { bit: key.bit + bits, depth: std::cmp::Reverse(u32::MAX) };
            self.by_place.extract_if(key..end, |_, _| true).for_each(drop);
        }
    }

    /// Gives the union at `key` this member, in place of any other.
    pub fn choose(&mut self, key: Key, bits: u64, member: u64) {
        if self.chosen.insert(key, member).is_some_and(|other| other != member) {
            self.forget(key, bits);
        }
    }

    pub fn into_values(self) -> impl Iterator<Item = Expr> {
        self.by_place.into_values().map(|entry| entry.value)
    }
}

impl Checker<'_> {
    /// The bytes of an object whose entries are all constants, or else the first that is not.
    pub(super) fn image<'e>(&self, entries: &'e Entries) -> Result<Image, &'e Expr> {
        let mut image = Image::default();
        let mut struct_end = 0;
        let unknown = entries.by_place.values().find(|entry| {
            // What goes on top of a whole struct is stored after it.
            let overlaps = entry.offset < struct_end;
            if let Part::Struct(id) = entry.part {
                struct_end = entry.offset + self.unit[id].size;
            }
            overlaps || !self.add_to_image(entry, &mut image)
        });
        unknown.map_or(Ok(image), |entry| Err(&entry.value))
    }

    /// Says whether `entry` is constant, and so was added.
    fn add_to_image(&self, entry: &Entry, image: &mut Image) -> bool {
        let offset = entry.offset;
        match (entry.part, self.known(&entry.value)) {
            (Part::Scalar, Ok(Known::Number(word))) => {
                image.push(offset, entry.value.ty.scalar(), word)
            }
            (Part::Scalar, Ok(Known::Address { target, addend })) => {
                image.links.push(Link { offset, target, addend })
            }
            // As in gcc, a constant struct can be copied, such as a compound literal.
            (
                Part::Struct(id),
                Ok(Known::Address { target: Target::Global(source), addend: 0 }),
            ) if let source = &self.unit[source]
                && source.home == Home::Global
                && (source.read_only || &*source.name == super::TEMPORARY)
                && source.object == Some(Layout::one(Item::Struct(id))) =>
            {
                image.push_all(offset, &source.image);
            }
            (Part::Bits(bits), Ok(Known::Number(word))) => {
                let placed = u128::from(word & u64::MAX >> (64 - bits.width)) << bits.shift;
                for (byte, offset) in placed.to_le_bytes().into_iter().zip(offset..) {
                    image.push(offset, Scalar::U8, byte.into());
                }
            }
            _ => return false,
        }
        true
    }

    /// The effects that give `entries` to the object `var`, which is all zeros.
    pub(super) fn fill(&mut self, var: Var, entries: Entries, span: Span) -> Outcome<Vec<Expr>> {
        let mut entries = Vec::from_iter(entries.by_place.into_values());
        let mut effects = Vec::new();
        // A whole struct would overwrite the constants that are meant to go on top of it.
        if entries.len() > MAX_STORES
            && !entries.iter().any(|entry| matches!(entry.part, Part::Struct(_)))
        {
            let mut image = Image::default();
            entries.retain(|entry| !self.add_to_image(entry, &mut image));
            effects.extend(self.copy_image(var, image, span)?);
        }
        entries.sort_by_key(|entry| entry.order);
        let item = self.vars[var.index()].ty.layout().item;
        for Entry { offset, value, part, .. } in entries {
            let span = value.span;
            let wanted = if let Part::Struct(id) = part { Some(id) } else { None };
            let to = self.part(self.read_var(var, span), item, offset, wanted);
            effects.push(match part {
                Part::Scalar => to.store(value, span),
                Part::Bits(bits) => self.write_bits(to, value, bits, span),
                Part::Struct(id) => self.copy(to, value, &Kind::Struct(id).into(), span)?,
            });
        }
        Ok(effects)
    }

    fn copy_image(&mut self, var: Var, image: Image, span: Span) -> Outcome<Option<Expr>> {
        let item = self.vars[var.index()].ty.innermost().clone();
        let size = self.size_of(&item, span)?;
        let end =
            image.extent(0..u32::MAX).max(image.links.last().map_or(0, |link| link.offset + 8));
        if end == 0 {
            return Ok(None);
        }
        let len = end.div_ceil(size);
        let name = format!("{}_start", self.unit[var].name);
        let template = self.new_constant(name.into(), Ty::array(item, Some(len)), image, span)?;
        Ok(Some(copy_bytes(
            self.read_var(var, span),
            self.read_var(template, span),
            len * size,
            span,
        )))
    }

    /// A pointer to the number, or the struct `wanted`, `offset` bytes into the items at `start`.
    pub(super) fn part(
        &self,
        start: Expr,
        item: Item,
        offset: u32,
        wanted: Option<StructId>,
    ) -> Expr {
        let (size, span) = (self.unit.element(item).size().max(1), start.span);
        let step = |pointer: Expr, count: u32, stride| match count {
            0 => pointer,
            _ => pointer.offset(Expr::int(count as i32, span), stride),
        };
        let (element, rest) = (step(start, offset / size, size), offset % size);
        if let Item::Struct(owner) = item
            && wanted != Some(owner)
            && !self.unit[owner].is_union
            && let fields = &self.unit[owner].fields
            && let Some(index) = fields.partition_point(|field| field.offset <= rest).checked_sub(1)
        {
            let member = field(element, Step { owner, field: index }, span);
            return self.part(
                member,
                fields[index].layout.item,
                rest - fields[index].offset,
                wanted,
            );
        }
        step(element, rest, 1)
    }
}
