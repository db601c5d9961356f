//! Initialisers: braces, designators, and the braces that C lets one leave out.

use super::convert::{How, to_scalar};
use super::entries::{Entries, Key, Part};
use super::place::{Place, Target};
use super::types::Kind;
use super::{Checker, TEMPORARY, Ty, Value};
use crate::Span;
use crate::ast::{self, Designator, ExprKind as Ast, Initializer};
use crate::diagnostic::Outcome;
use crate::tree::{Bits, Expr, ExprKind, Type};
use std::cmp::Reverse;

/// A part of the object that is being filled, and its next element or member.
#[derive(Clone)]
struct Cursor {
    ty: Ty,
    offset: u32,
    bits: Option<Bits>,
    next: u64,
}

/// One step of a designation.
#[derive(Clone, Copy)]
enum Way<'a> {
    Field(&'a ast::Name),
    Index(u64, Span),
}

impl Checker<'_> {
    /// What `initializer` gives an object of type `ty`, and that type with its length filled in.
    pub(super) fn initializer(
        &mut self,
        ty: &Ty,
        initializer: &Initializer,
    ) -> Outcome<(Ty, Entries)> {
        let (mut entries, span) = (Entries::default(), initializer.span());
        let object = Cursor { ty: ty.clone(), offset: 0, bits: None, next: 0 };
        let len = self.whole(&object, initializer, &mut entries)?;
        match &ty.kind {
            Kind::Array(element, None) => {
                Ok((self.array_of(Ty::clone(element), Some(len), span)?, entries))
            }
            _ => Ok((ty.clone(), entries)),
        }
    }

    /// Fills `part` from all of `initializer`. Gives how many elements that reached.
    fn whole(
        &mut self,
        part: &Cursor,
        initializer: &Initializer,
        entries: &mut Entries,
    ) -> Outcome<u64> {
        let list = match initializer {
            Initializer::Expr(expr) => return self.single(part, expr, None, entries),
            Initializer::List(list, _) => list,
        };
        entries.forget(self.key(part), self.bit_size(part));
        match &list[..] {
            [] => Ok(0),
            [(designators, only)]
                if designators.is_empty()
                    && (!part.ty.is_aggregate() || spells(&part.ty, only)) =>
            {
                self.whole(part, only, entries)
            }
            _ if part.ty.is_aggregate() => self.list(part.clone(), list, entries),
            _ => Err(self.error(initializer.span(), "a number takes one value")),
        }
    }

    fn key(&self, part: &Cursor) -> Key {
        let shift = part.bits.map_or(0, |bits| bits.shift);
        Key {
            bit: 8 * u64::from(part.offset) + u64::from(shift),
            depth: Reverse(self.depth_of(&part.ty)),
        }
    }

    fn bit_size(&self, part: &Cursor) -> u64 {
        part.bits
            .map_or(8 * u64::from(self.unit.size_of(&part.ty.layout())), |bits| bits.width.into())
    }

    fn is_union(&self, part: &Cursor) -> bool {
        matches!(part.ty.kind, Kind::Struct(id) if self.unit[id].is_union)
    }

    /// Moves on from the element or member of the last of `path`. A union has room for one only.
    fn advance(&self, path: &mut [Cursor]) {
        if let Some(last) = path.last_mut() {
            last.next = if self.is_union(last) { u64::MAX } else { last.next + 1 };
        }
    }

    fn list(
        &mut self,
        root: Cursor,
        list: &[(Vec<Designator>, Initializer)],
        entries: &mut Entries,
    ) -> Outcome<u64> {
        let (mut path, mut reached, mut outcome) = (vec![root], 0, Ok(()));
        let mut items = Vec::new();
        for (designators, initializer) in list {
            items.extend(self.ways(designators)?.into_iter().map(|way| (way, initializer)));
        }
        let mut previous = None;
        for (designators, initializer) in items {
            let span = initializer.span();
            let is_repeated = previous
                .replace(initializer)
                .is_some_and(|previous| std::ptr::eq(previous, initializer));
            self.designate(&mut path, &designators, span, entries)?;
            while self.child(&path[path.len() - 1]).is_none()
                && path.len() > 1
                && designators.is_empty()
            {
                path.pop();
                self.advance(&mut path);
            }
            let value = match initializer {
                Initializer::Expr(expr) if !matches!(expr.kind, Ast::Str(_)) => {
                    Some(self.value(expr))
                }
                _ => None,
            };
            if is_repeated && matches!(&value, Some(Ok(value)) if value.expr.has_effect) {
                return Err(
                    self.error(span, "a range needs a value with no effects; put it in a variable")
                );
            }
            let is_whole = |ty: &Ty| matches!(&value, Some(Ok(it)) if it.ty.matches(ty));
            let child = loop {
                let child = self.enter(&path, span, entries)?;
                let fits = !child.ty.is_aggregate()
                    || spells(&child.ty, initializer)
                    || is_whole(&child.ty);
                if fits || matches!(initializer, Initializer::List(..)) {
                    break child;
                }
                path.push(child);
            };
            let filled = match (initializer, value) {
                (Initializer::Expr(expr), Some(value)) => {
                    value.and_then(|value| self.single(&child, expr, Some(value), entries))
                }
                _ => self.whole(&child, initializer, entries),
            };
            outcome = outcome.and(filled.map(drop));
            reached = reached.max(path[0].next.saturating_add(1));
            self.advance(&mut path);
        }
        outcome.map(|()| reached)
    }

    /// The parts that designators name. There are several if one is a range.
    fn ways<'d>(&mut self, designators: &'d [Designator]) -> Outcome<Vec<Vec<Way<'d>>>> {
        let mut ways = vec![Vec::new()];
        for designator in designators {
            let steps = match designator {
                Designator::Field(name) => vec![Way::Field(name)],
                Designator::Index(range) => {
                    let (first, span) = (self.integer_constant(&range.first)?, range.first.span);
                    let last = range
                        .last
                        .as_ref()
                        .map_or(Ok(first), |last| self.integer_constant(last))?;
                    if !(1..=crate::limits::RANGE)
                        .contains(&((last + 1 - first) * ways.len() as i128))
                    {
                        return Err(self.error(
                            span,
                            "a range must have from one element to the limit of 1,000,000",
                        ));
                    }
                    (first..=last)
                        .map(|index| Way::Index(index.try_into().unwrap_or(u64::MAX), span))
                        .collect()
                }
            };
            ways = ways
                .iter()
                .flat_map(|way| steps.iter().map(move |&step| [&way[..], &[step]].concat()))
                .collect();
        }
        Ok(ways)
    }

    fn designate(
        &mut self,
        path: &mut Vec<Cursor>,
        designators: &[Way],
        span: Span,
        entries: &mut Entries,
    ) -> Outcome {
        for (designator, depth) in designators.iter().zip(0..) {
            if depth == 0 {
                path.truncate(1);
            } else {
                path.push(self.enter(path, span, entries)?);
            }
            let places = match (designator, &path[path.len() - 1].ty.kind) {
                (Way::Field(name), Kind::Struct(id)) => {
                    self.find_member(*id, name)?.iter().map(|step| step.field as u64).collect()
                }
                (Way::Field(name), _) => {
                    return Err(self.error(name.span, "only a struct has members"));
                }
                (Way::Index(index, _), Kind::Array(..)) => vec![*index],
                (Way::Index(_, span), _) => {
                    return Err(self.error(*span, "only an array has elements"));
                }
            };
            for (next, steps_before) in places.into_iter().zip(0..) {
                if steps_before > 0 {
                    path.push(self.enter(path, span, entries)?);
                }
                let last = path.len() - 1;
                path[last].next = next;
            }
        }
        Ok(())
    }

    fn enter(&mut self, path: &[Cursor], span: Span, entries: &mut Entries) -> Outcome<Cursor> {
        let last = &path[path.len() - 1];
        if self.is_union(last) {
            entries.choose(self.key(last), self.bit_size(last), last.next);
        }
        let full = |checker: &Self| match last.ty.kind {
            Kind::Array(_, None) => "this index is negative, or past the limit of 2 GiB".into(),
            _ => format!("`{}` has no room for this value", checker.spell(&last.ty)),
        };
        self.child(last).ok_or_else(|| self.error(span, full(self)))
    }

    /// The next element or member, if there is one.
    fn child(&self, Cursor { ty, offset, next, .. }: &Cursor) -> Option<Cursor> {
        let (ty, start, bits) = match &ty.kind {
            Kind::Array(element, len) if len.is_none_or(|len| *next < len.into()) => {
                let size = self.unit.size_of(&element.layout());
                let end = i32::try_from(next.checked_add(1)?.checked_mul(size.into())?).ok()?;
                (&**element, end as u32 - size, None)
            }
            Kind::Struct(id) => {
                let ty = self.records[id.0 as usize].types.get(usize::try_from(*next).ok()?)?;
                let field = &self.unit[*id].fields[*next as usize];
                (ty, field.offset, field.bits)
            }
            _ => return None,
        };
        // A flexible member has no room, whatever it is given.
        let ty = if let Kind::Array(element, None) = &ty.kind {
            Ty::clone(element).array(Some(0))
        } else {
            ty.clone()
        };
        Some(Cursor { ty, offset: offset + start, bits, next: 0 })
    }

    /// Fills `part` from one expression, whose `value` may be known already.
    fn single(
        &mut self,
        part: &Cursor,
        expr: &ast::Expr,
        value: Option<Value>,
        entries: &mut Entries,
    ) -> Outcome<u64> {
        let (ty, key, span) = (&part.ty, self.key(part), expr.span);
        entries.forget(key, self.bit_size(part));
        match (&ty.kind, &expr.kind) {
            (Kind::Array(element, len), Ast::Str(text)) if holds(element, text) => {
                if len.is_some_and(|len| text.units.len() > len as usize) {
                    return Err(self
                        .error(span, format!("`{}` has no room for this string", self.spell(ty))));
                }
                for (&unit, bit) in
                    text.units.iter().zip((key.bit..).step_by(8 * text.unit.size() as usize))
                {
                    let value =
                        to_scalar(Expr::number(text.unit, unit.into(), span), element.stored());
                    entries.put(Key { bit, depth: Reverse(0) }, Part::Scalar, value);
                }
                Ok(text.units.len() as u64 + 1)
            }
            (Kind::Array(..), _) => Err(self.error(span, "an array's values go in braces")),
            _ => {
                let value = value.map_or_else(|| self.value(expr), Ok)?;
                let kind = if let Kind::Struct(id) = ty.kind {
                    Part::Struct(id)
                } else {
                    part.bits.map_or(Part::Scalar, Part::Bits)
                };
                entries.put(key, kind, self.convert(value, ty, How::Implicitly)?);
                Ok(1)
            }
        }
    }

    /// `(type){values}`
    pub(super) fn compound_literal(
        &mut self,
        name: &ast::TypeName,
        list: &Initializer,
        span: Span,
    ) -> Outcome<Place> {
        let declared = self.type_name(name)?;
        if !matches!(declared.kind, Kind::Array(_, None)) {
            self.size_of(&declared, span)?;
        }
        let (ty, entries) = self.initializer(&declared, list)?;
        let object = if ty.is_aggregate() { ty.clone() } else { ty.clone().array(Some(1)) };
        let pointer = match self.image(&entries) {
            Ok(image) if ty.never_changes() || self.is_top_level() => {
                let var = self.new_constant(TEMPORARY.into(), object, image, span)?;
                self.unit[var].read_only = ty.is_const();
                self.read_var(var, span)
            }
            _ => {
                let var = self.scratch(object, span);
                let mut effects = vec![Expr::new(ExprKind::Clear(var), Type::Void, span)];
                effects.extend(self.fill(var, entries, span)?);
                effects.push(self.read_var(var, span));
                balanced(effects, Expr::then)
            }
        };
        Ok(Place::new(Target::Memory(pointer), ty, span))
    }
}

/// Joins one or more expressions, in order, into a tree that is no deeper than it must be.
pub fn balanced(mut exprs: Vec<Expr>, join: impl Fn(Expr, Expr) -> Expr + Copy) -> Expr {
    if exprs.len() == 1 {
        return exprs.remove(0);
    }
    let right = exprs.split_off(exprs.len().div_ceil(2));
    join(balanced(exprs, join), balanced(right, join))
}

/// Whether `initializer` is a string that spells out the array `ty`.
fn spells(ty: &Ty, initializer: &Initializer) -> bool {
    match (&ty.kind, initializer) {
        (Kind::Array(element, _), Initializer::Expr(ast::Expr { kind: Ast::Str(text), .. })) => {
            holds(element, text)
        }
        _ => false,
    }
}

/// Whether an array of `element` can hold the characters of `text`.
fn holds(element: &Ty, text: &ast::Text) -> bool {
    element.is_integer() && !element.is_bool() && element.stored().size() == text.unit.size()
}
