//! Structs and enums.

use super::scope::Symbol;
use super::types::Kind;
use super::{Checker, Ty};
use crate::ast::{Declarator, Enum, Name, StructBody};
use crate::diagnostic::Outcome;
use crate::tree::{Field, Scalar, Struct, StructId};
use crate::{Span, limits};
use std::{collections::HashMap, rc::Rc};

/// What C knows of a struct, beyond its layout.
#[derive(Default)]
pub struct Record {
    pub is_complete: bool,
    pub types: Vec<Ty>,
    by_name: HashMap<Rc<str>, usize>,
    pub align: u32,
    pub depth: u32,
    /// A member was refused, so a name that is missing may be its.
    is_faulty: bool,
}

impl Checker<'_> {
    fn find_tag(&self, tag: &Name) -> Option<Ty> {
        self.scopes.iter().rev().find_map(|scope| scope.tags.get(&tag.text)).cloned()
    }

    pub(super) fn struct_type(
        &mut self,
        tag: Option<&Name>,
        body: Option<&StructBody>,
        span: Span,
    ) -> Outcome<Ty> {
        let known = tag.and_then(|tag| match body {
            Some(_) => self.innermost().tags.get(&tag.text).cloned(),
            None => self.find_tag(tag),
        });
        let is_open = |id: StructId| self.records[id.0 as usize].align == 0;
        let id = match (known.map(|ty| ty.kind), tag) {
            (Some(Kind::Struct(id)), _) if body.is_none() || is_open(id) => id,
            (Some(_), Some(tag)) => {
                return Err(
                    self.error(tag.span, format!("the tag `{}` is already defined", tag.text))
                );
            }
            _ => {
                let (id, names) =
                    (StructId(self.records.len() as u32), tag.map(|tag| tag.text.clone()));
                self.innermost()
                    .tags
                    .extend(names.clone().map(|name| (name, Kind::Struct(id).into())));
                self.unit.structs.push(Struct {
                    names: Vec::from_iter(names),
                    fields: vec![],
                    size: 1,
                    span,
                });
                self.records.push(Record::default());
                id
            }
        };
        if let Some(body) = body {
            let outcome = self.lay_out(id, body, span);
            self.excused.extend(tag.filter(|_| outcome.is_err()).map(|tag| tag.text.clone()));
            outcome?;
        }
        Ok(Kind::Struct(id).into())
    }

    fn lay_out(&mut self, id: StructId, body: &StructBody, span: Span) -> Outcome {
        self.records[id.0 as usize].align = 1;
        let (mut record, mut end) =
            (Record { is_complete: true, align: 1, ..Record::default() }, 0_u64);
        let mut fields = Vec::new();
        for (specifiers, declarators) in &body.members {
            let base = self.base(specifiers);
            for declarator in declarators {
                let member = base.clone().and_then(|base| self.member_type(&base, declarator));
                let (Ok((ty, size)), Some(name)) = (member, &declarator.name) else {
                    record.is_faulty = true;
                    continue;
                };
                if record.by_name.insert(name.text.clone(), fields.len()).is_some() {
                    self.error(
                        name.span,
                        format!("this struct already has a member `{}`", name.text),
                    );
                }
                let align = self.align_of(&ty).min(body.pack.map_or(u32::MAX, u32::from));
                let offset = end.next_multiple_of(align.into());
                end = offset + u64::from(size);
                record.align = record.align.max(align);
                record.depth = record.depth.max(self.depth_of(&ty) + 1);
                fields.push(Field {
                    name: name.text.clone(),
                    layout: ty.layout(),
                    offset: offset as u32,
                });
                record.types.push(ty);
            }
        }
        if fields.len() > limits::MEMBERS {
            return Err(self.error(span, "this struct passes the limit of 2,048 members"));
        }
        if body.members.is_empty() {
            self.error(span, "a struct needs at least one member");
        }
        let size = end.max(1).next_multiple_of(record.align.into());
        self.check_extent(size, record.depth, span)?;
        (self.unit[id].fields, self.unit[id].size, self.unit[id].span) =
            (fields, size as u32, span);
        self.records[id.0 as usize] = record;
        Ok(())
    }

    fn member_type(&mut self, base: &Ty, declarator: &Declarator) -> Outcome<(Ty, u32)> {
        let ty = self.declared(base, declarator)?;
        if let Kind::Array(_, None) = ty.kind {
            return Err(
                self.error(declarator.span, "C-- has no flexible array members; give it a length")
            );
        }
        self.check_storable(&ty, declarator.span)?;
        self.size_of(&ty, declarator.span).map(|size| (ty, size))
    }

    /// The number of the member `name`.
    pub(super) fn find_member(&mut self, id: StructId, name: &Name) -> Outcome<usize> {
        self.size_of(&Kind::Struct(id).into(), name.span)?;
        let record = &self.records[id.0 as usize];
        match record.by_name.get(&name.text) {
            Some(&index) => Ok(index),
            None if record.is_faulty => Err(self.report.earlier()),
            None => {
                let hint =
                    self.report.suggestion(&name.text, record.by_name.keys().map(|name| &**name));
                let owner = self.spell(&Kind::Struct(id).into());
                Err(self.error(name.span, format!("`{owner}` has no member `{}`{hint}", name.text)))
            }
        }
    }

    pub(super) fn enum_type(&mut self, definition: &Enum, span: Span) -> Outcome<Ty> {
        let underlying = definition.underlying.as_ref().map(|it| self.base(it)).transpose()?;
        let Some(constants) = &definition.constants else {
            let known = definition.tag.as_ref().and_then(|tag| self.find_tag(tag)).or(underlying);
            let known = known.filter(|ty| ty.scalar().is_some());
            if known.is_none()
                && definition.tag.as_ref().is_some_and(|it| self.excused.contains(&it.text))
            {
                return Err(self.report.earlier());
            }
            return known.ok_or_else(|| self.error(span, "this enum is not defined here"));
        };
        let fixed = underlying.as_ref().and_then(Ty::scalar).filter(|scalar| !scalar.is_float());
        let (mut values, mut next) = (Vec::new(), Ok(0));
        for (name, value) in constants {
            let value = value.as_ref().map_or(next, |value| self.integer_constant(value));
            next = value.map(|value| value + 1);
            let symbol = value.map_or(Symbol::Faulty, |value| {
                let ty = fixed.unwrap_or_else(|| narrowest(value, value));
                values.push((name, value));
                Symbol::Constant(ty, ty.extend(value as u64))
            });
            self.bind_name(name, symbol, false).ok();
        }

        let (low, high) =
            values.iter().fold((0, 0), |(low, high), it| (it.1.min(low), it.1.max(high)));
        let stored = fixed.unwrap_or_else(|| narrowest(low, high));
        for (name, value) in values {
            // Unless all fit in an `int`, they all have the enum's type.
            if let Some(binding) = self.innermost().names.get_mut(&name.text) {
                binding.symbol = Symbol::Constant(stored, stored.extend(value as u64));
            }
        }
        let computes_unsigned = fixed.is_none() && stored == Scalar::I32 && low == 0;
        let ty: Ty = if computes_unsigned { Kind::Enum.into() } else { stored.into() };
        if let Some(tag) = &definition.tag
            && self.innermost().tags.insert(tag.text.clone(), ty.clone()).is_some()
        {
            return Err(self.error(tag.span, format!("the tag `{}` is already defined", tag.text)));
        }
        Ok(ty)
    }
}

/// The type that gcc gives constants from `low` to `high`.
fn narrowest(low: i128, high: i128) -> Scalar {
    match (low < 0, u32::try_from(high).is_ok()) {
        _ if i32::try_from(low).is_ok() && i32::try_from(high).is_ok() => Scalar::I32,
        (true, _) => Scalar::I64,
        (false, true) => Scalar::U32,
        (false, false) => Scalar::U64,
    }
}
