//! Initialisers: braces, designators, and the braces that C lets one leave out.

use super::assign::copy_bytes;
use super::convert::{How, to_scalar};
use super::strings::STORED_POINTER;
use super::types::Kind;
use super::{Checker, Place, TEMPORARY, Target, Ty, Value};
use crate::Span;
use crate::ast::{self, Designator, ExprKind as Ast, Initializer};
use crate::diagnostic::Outcome;
use crate::tree::{Expr, ExprKind, Image, Item, Scalar, Type, Var};
use std::collections::BTreeMap;

/// What an initialiser gives an object: numbers, and whole structs. Each is under its offset and
/// its depth, outermost first, and has its place in the order of evaluation.
#[derive(Default)]
pub struct Entries {
    by_offset: BTreeMap<(u32, u32), (usize, Expr)>,
    count: usize,
}

impl Entries {
    pub fn into_values(self) -> impl Iterator<Item = Expr> {
        self.by_offset.into_values().map(|entry| entry.1)
    }
}

/// With more constants than this, a local is copied from a global instead of set one by one.
const MAX_STORES: usize = 16;

/// An array or struct that is being filled, and its next element or member.
struct Cursor {
    ty: Ty,
    offset: u32,
    next: u64,
}

impl Checker<'_> {
    /// What `initializer` gives an object of type `ty`, and that type with its length filled in.
    pub(super) fn initializer(
        &mut self,
        ty: &Ty,
        initializer: &Initializer,
    ) -> Outcome<(Ty, Entries)> {
        let (mut entries, span) = (Entries::default(), initializer.span());
        let len = self.whole(ty, 0, initializer, &mut entries)?;
        match &ty.kind {
            Kind::Array(_, None) if len == 0 => {
                Err(self.error(span, "an array needs at least one element"))
            }
            Kind::Array(element, None) => {
                Ok((self.array_of(Ty::clone(element), Some(len), span)?, entries))
            }
            _ => Ok((ty.clone(), entries)),
        }
    }

    /// Fills the `ty` at `offset` from all of `initializer`. Gives how many elements that reached.
    fn whole(
        &mut self,
        ty: &Ty,
        offset: u32,
        initializer: &Initializer,
        entries: &mut Entries,
    ) -> Outcome<u64> {
        let list = match initializer {
            Initializer::Expr(expr) => return self.single(ty, offset, expr, None, entries),
            Initializer::List(list, _) => list,
        };
        self.forget(ty, offset, entries);
        match &list[..] {
            [] => Ok(0),
            [(designators, only)]
                if designators.is_empty() && (!ty.is_aggregate() || spells(ty, only)) =>
            {
                self.whole(ty, offset, only, entries)
            }
            _ if ty.is_aggregate() => {
                self.list(Cursor { ty: ty.clone(), offset, next: 0 }, list, entries)
            }
            _ => Err(self.error(initializer.span(), "a number takes one value")),
        }
    }

    /// Drops what was given to the `ty` at `offset`, which is about to be given again.
    fn forget(&self, ty: &Ty, offset: u32, entries: &mut Entries) {
        let end = offset + self.unit.size_of(&ty.layout());
        let depth = u32::MAX - self.depth_of(ty);
        if offset < end {
            entries.by_offset.extract_if((offset, depth)..(end, 0), |_, _| true).for_each(drop);
        }
    }

    fn list(
        &mut self,
        root: Cursor,
        list: &[(Vec<Designator>, Initializer)],
        entries: &mut Entries,
    ) -> Outcome<u64> {
        let (mut path, mut reached, mut outcome) = (vec![root], 0, Ok(()));
        for (designators, initializer) in list {
            let span = initializer.span();
            self.designate(&mut path, designators, span)?;
            while self.child(&path[path.len() - 1]).is_none()
                && path.len() > 1
                && designators.is_empty()
            {
                path.pop();
                path.iter_mut().rev().take(1).for_each(|parent| parent.next += 1);
            }
            let value = match initializer {
                Initializer::Expr(expr) if !matches!(expr.kind, Ast::Str(_)) => {
                    Some(self.value(expr))
                }
                _ => None,
            };
            let is_whole = |ty: &Ty| matches!(&value, Some(Ok(it)) if it.ty.matches(ty));
            let child = loop {
                let child = self.enter(&path, span)?;
                let fits = !child.ty.is_aggregate()
                    || spells(&child.ty, initializer)
                    || is_whole(&child.ty);
                if fits || matches!(initializer, Initializer::List(..)) {
                    break child;
                }
                path.push(child);
            };
            let filled = match (initializer, value) {
                (Initializer::Expr(expr), Some(value)) => value.and_then(|value| {
                    self.single(&child.ty, child.offset, expr, Some(value), entries)
                }),
                _ => self.whole(&child.ty, child.offset, initializer, entries),
            };
            outcome = outcome.and(filled.map(drop));
            reached = reached.max(path[0].next + 1);
            path.iter_mut().rev().take(1).for_each(|cursor| cursor.next += 1);
        }
        outcome.map(|()| reached)
    }

    fn designate(
        &mut self,
        path: &mut Vec<Cursor>,
        designators: &[Designator],
        span: Span,
    ) -> Outcome {
        for (designator, depth) in designators.iter().zip(0..) {
            if depth == 0 {
                path.truncate(1);
            } else {
                path.push(self.enter(path, span)?);
            }
            path[depth].next = match (designator, &path[depth].ty.kind) {
                (Designator::Field(name), Kind::Struct(id)) => self.find_member(*id, name)? as u64,
                (Designator::Field(name), _) => {
                    return Err(self.error(name.span, "only a struct has members"));
                }
                (Designator::Index(index), Kind::Array(..)) => {
                    self.integer_constant(index)?.try_into().unwrap_or(u64::MAX)
                }
                (Designator::Index(index), _) => {
                    return Err(self.error(index.span, "only an array has elements"));
                }
            };
        }
        Ok(())
    }

    fn enter(&mut self, path: &[Cursor], span: Span) -> Outcome<Cursor> {
        let last = &path[path.len() - 1];
        let full = |checker: &Self| match last.ty.kind {
            Kind::Array(_, None) => "this index is negative, or past the limit of 2 GiB".into(),
            _ => format!("`{}` has no room for this value", checker.spell(&last.ty)),
        };
        self.child(last).ok_or_else(|| self.error(span, full(self)))
    }

    /// The next element or member, if there is one.
    fn child(&self, Cursor { ty, offset, next }: &Cursor) -> Option<Cursor> {
        let (ty, start) = match &ty.kind {
            Kind::Array(element, len) if len.is_none_or(|len| *next < len.into()) => {
                let size = self.unit.size_of(&element.layout());
                let end = i32::try_from(next.checked_add(1)?.checked_mul(size.into())?).ok()?;
                (&**element, end as u32 - size)
            }
            Kind::Struct(id) => {
                let ty = self.records[id.0 as usize].types.get(*next as usize)?;
                (ty, self.unit[*id].fields[*next as usize].offset)
            }
            _ => return None,
        };
        Some(Cursor { ty: ty.clone(), offset: offset + start, next: 0 })
    }

    /// Fills the `ty` at `offset` from one expression, whose `value` may be known already.
    fn single(
        &mut self,
        ty: &Ty,
        offset: u32,
        expr: &ast::Expr,
        value: Option<Value>,
        entries: &mut Entries,
    ) -> Outcome<u64> {
        self.forget(ty, offset, entries);
        let (span, depth) = (expr.span, u32::MAX - self.depth_of(ty));
        let mut put = |key, expr| {
            entries.count += 1;
            entries.by_offset.insert(key, (entries.count, expr));
        };
        let stored = match (&ty.kind, &expr.kind) {
            (Kind::Array(element, len), Ast::Str(bytes)) if element.is_byte() => {
                if len.is_some_and(|len| bytes.len() > len as usize) {
                    return Err(self
                        .error(span, format!("`{}` has no room for this string", self.spell(ty))));
                }
                for (&byte, offset) in bytes.iter().zip(offset..) {
                    put(
                        (offset, u32::MAX),
                        to_scalar(Expr::number(Scalar::U8, byte.into(), span), element.stored()),
                    );
                }
                return Ok(bytes.len() as u64 + 1);
            }
            (Kind::Array(..), _) => return Err(self.error(span, "an array's values go in braces")),
            (Kind::Pointer(_), Ast::Str(bytes)) => self.store_string(bytes, span)?,
            _ => match value.map_or_else(|| self.value(expr), Ok)? {
                value if !ty.is_pointer() => self.convert(value, ty, How::Implicitly)?,
                value if self.is_null(&value) => Expr::number(Scalar::U64, 0, span),
                value if let Some(bytes) = expr.text() => {
                    self.convert(value, ty, How::Implicitly)?;
                    self.store_string(bytes, span)?
                }
                _ => return Err(self.error(span, STORED_POINTER)),
            },
        };
        put((offset, depth), stored);
        Ok(1)
    }

    /// The bytes of an object whose entries are all constants, or else the first that is not.
    pub(super) fn image<'e>(&self, entries: &'e Entries) -> Result<Image, &'e Expr> {
        let mut image = Image::default();
        for (&(offset, _), (_, expr)) in &entries.by_offset {
            image.push(offset, expr.ty.scalar(), self.folded(expr).ok_or(expr)?);
        }
        Ok(image)
    }

    fn folded(&self, entry: &Expr) -> Option<u64> {
        matches!(entry.ty, Type::Scalar(_)).then(|| self.fold(entry).ok())?
    }

    /// The effects that give `entries` to the object `var`, which is all zeros.
    pub(super) fn fill(&mut self, var: Var, entries: Entries, span: Span) -> Outcome<Vec<Expr>> {
        let mut entries: Vec<_> =
            entries.by_offset.into_iter().map(|(key, it)| (key.0, it.0, it.1)).collect();
        let mut effects = Vec::new();
        // A whole struct would overwrite the constants that are meant to go on top of it.
        if entries.len() > MAX_STORES
            && entries.iter().all(|entry| matches!(entry.2.ty, Type::Scalar(_)))
        {
            let mut image = Image::default();
            entries.retain(|(offset, _, expr)| {
                self.folded(expr).map(|word| image.push(*offset, expr.ty.scalar(), word)).is_none()
            });
            effects.extend(self.copy_image(var, image, span)?);
        }
        entries.sort_by_key(|entry| entry.1);
        for (offset, _, value) in entries {
            let (span, item) = (value.span, value.ty.item());
            let to = self.part(self.read_var(var, span), offset, item);
            effects.push(match value.ty {
                Type::Pointer(Item::Struct(id)) => {
                    self.copy(to, value, &Kind::Struct(id).into(), span)?
                }
                _ => to.store(value, span),
            });
        }
        Ok(effects)
    }

    fn copy_image(&mut self, var: Var, image: Image, span: Span) -> Outcome<Option<Expr>> {
        let mut item = self.vars[var.index()].ty.innermost().clone();
        let size = self.size_of(&item, span)?;
        let len = image.extent(0..u32::MAX).div_ceil(size);
        if len == 0 {
            return Ok(None);
        }
        item = item.array(Some(len));
        let name = format!("{}_start", self.unit[var].name);
        let template = self.new_constant(name.into(), item, image, span)?;
        Ok(Some(copy_bytes(
            self.read_var(var, span),
            self.read_var(template, span),
            len * size,
            span,
        )))
    }

    /// A pointer to the `item` that lies `offset` bytes after `start`.
    pub(super) fn part(&self, start: Expr, offset: u32, item: Item) -> Expr {
        let (outer, span) = (start.ty.item(), start.span);
        let size = self.unit.element(outer).size();
        let element = if offset < size {
            start
        } else {
            start.offset(Expr::int((offset / size) as i32, span), 1)
        };
        let Some(Item::Struct(id)) = Some(outer).filter(|&outer| outer != item) else {
            return element;
        };
        let fields = &self.unit[id].fields;
        let field = fields.partition_point(|field| field.offset <= offset % size) - 1;
        self.part(self.field(element, id, field, span), offset % size - fields[field].offset, item)
    }

    /// `(type){values}`
    pub(super) fn compound_literal(
        &mut self,
        name: &ast::TypeName,
        list: &Initializer,
        span: Span,
    ) -> Outcome<Place> {
        let declared = self.type_name(name)?;
        if !declared.is_aggregate() {
            return Err(self
                .error(span, "C-- has compound literals of arrays and structs only; use a cast"));
        }
        let (ty, entries) = self.initializer(&declared, list)?;
        self.size_of(&ty, span)?;
        let pointer = match self.image(&entries) {
            Ok(image) if ty.is_const => {
                let var = self.new_constant(TEMPORARY.into(), ty.clone(), image, span)?;
                self.read_var(var, span)
            }
            _ => {
                let var = self.scratch(ty.clone(), span);
                let mut effects = vec![Expr::new(ExprKind::Clear(var), Type::Void, span)];
                effects.extend(self.fill(var, entries, span)?);
                effects.push(self.read_var(var, span));
                balanced(effects, Expr::then)
            }
        };
        Ok(Place { target: Target::Memory(pointer), ty, span })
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
    matches!(&ty.kind, Kind::Array(element, _) if element.is_byte())
        && matches!(initializer, Initializer::Expr(ast::Expr { kind: Ast::Str(_), .. }))
}
