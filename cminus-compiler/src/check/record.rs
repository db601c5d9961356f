//! Structs and unions, laid out as gcc does on x86-64.

use super::types::Kind;
use super::{Checker, Ty};
use crate::ast::{self, Member, Name, Specifiers, StructBody};
use crate::diagnostic::Outcome;
use crate::tree::{Bits, Field, Struct, StructId};
use crate::{Span, limits};
use std::{collections::HashMap, rc::Rc};

/// What C knows of a struct, beyond its layout.
#[derive(Default)]
pub struct Record {
    pub is_complete: bool,
    /// Its opening brace has been seen.
    is_begun: bool,
    pub types: Vec<Ty>,
    /// The field that has each name, or is the anonymous member in which that is.
    by_name: HashMap<Rc<str>, usize>,
    pub depth: u32,
    /// A member was refused, so a name that is missing may be its.
    is_faulty: bool,
}

/// One step from a struct to a member.
#[derive(Clone, Copy)]
pub struct Step {
    pub owner: StructId,
    pub field: usize,
}

/// A struct that is being laid out.
struct Plan<'a> {
    body: &'a StructBody,
    is_union: bool,
    record: Record,
    fields: Vec<Field>,
    /// In bits.
    end: u64,
    alignment: u32,
}

impl Checker<'_> {
    pub(super) fn find_tag(&mut self, tag: &Name) -> Option<Ty> {
        let own =
            self.file.scopes.iter().rev().find_map(|scope| scope.tags.get(&tag.text)).cloned();
        own.or_else(|| self.file.sees_tags.then(|| self.library_tag(&tag.text))?)
    }

    pub(super) fn struct_type(&mut self, definition: &ast::Struct, span: Span) -> Outcome<Ty> {
        let (tag, body) = (definition.tag.as_ref(), definition.body.as_ref());
        let known = tag.and_then(|tag| match body.is_some() || definition.stands_alone {
            true => self.innermost().tags.get(&tag.text).cloned(),
            false => self.find_tag(tag),
        });
        let suits = |id: StructId| {
            self.unit[id].is_union == definition.is_union
                && (body.is_none() || !self.records[id.0 as usize].is_begun)
        };
        let id = match (known, tag) {
            (Some(Ty { kind: Kind::Struct(id), .. }), _) if suits(id) => id,
            (Some(other), Some(tag)) => {
                let message = format!(
                    "the tag `{}` is already defined, as `{}`",
                    tag.text,
                    self.spell(&other)
                );
                return Err(self.error(tag.span, message));
            }
            _ => self.new_struct(definition, span),
        };
        if let Some(body) = body {
            let outcome = self.lay_out(id, body, span);
            self.excused.extend(tag.filter(|_| outcome.is_err()).map(|tag| tag.text.clone()));
            outcome?;
        }
        Ok(Kind::Struct(id).into())
    }

    fn new_struct(&mut self, definition: &ast::Struct, span: Span) -> StructId {
        let id = StructId(self.records.len() as u32);
        let tag = definition.tag.as_ref().map(|tag| tag.text.clone());
        self.innermost().tags.extend(tag.clone().map(|tag| (tag, Kind::Struct(id).into())));
        let (names, is_union) = (Vec::from_iter(tag), definition.is_union);
        self.unit.structs.push(Struct {
            names,
            fields: vec![],
            is_union,
            size: 1,
            alignment: 1,
            span,
        });
        self.records.push(Record::default());
        id
    }

    fn lay_out(&mut self, id: StructId, body: &StructBody, span: Span) -> Outcome {
        self.records[id.0 as usize].is_begun = true;
        let mut plan = Plan {
            body,
            is_union: self.unit[id].is_union,
            record: Record { is_complete: true, is_begun: true, depth: 1, ..Record::default() },
            fields: Vec::new(),
            end: 0,
            alignment: self.alignment(&[&body.attributes])?.unwrap_or(1),
        };
        for (specifiers, members) in &body.members {
            let base = self.base(specifiers);
            for member in members {
                let added = base
                    .clone()
                    .and_then(|base| self.add_member(&mut plan, specifiers, base, member));
                plan.record.is_faulty |= added.is_err();
            }
        }
        body.assertions.iter().for_each(|assertion| self.stmt(assertion, &mut Vec::new()));
        let Plan { record, fields, end, alignment, .. } = plan;
        if fields.len() > limits::MEMBERS {
            return Err(self.error(span, "this struct passes the limit of 2,048 members"));
        }
        let size = end.div_ceil(8).next_multiple_of(alignment.into());
        self.check_extent(size, record.depth, span)?;
        let laid_out = &mut self.unit[id];
        *laid_out = Struct {
            names: std::mem::take(&mut laid_out.names),
            fields,
            size: size as u32,
            alignment,
            span,
            ..*laid_out
        };
        self.records[id.0 as usize] = record;
        Ok(())
    }

    fn add_member(
        &mut self,
        plan: &mut Plan,
        specifiers: &Specifiers,
        base: Ty,
        member: &Member,
    ) -> Outcome {
        let declarator = &member.declarator;
        let span = if declarator.name.is_some() { declarator.span } else { specifiers.span };
        if let Some(Ty { kind: Kind::Array(_, None), .. }) =
            plan.record.types.last().filter(|_| !plan.is_union)
        {
            return Err(self.error(span, "nothing can follow an array that has no length"));
        }
        let ty = self.derive(base, &declarator.layers, span)?;
        if ty.is_variable() {
            return Err(
                self.error(span, "a member cannot be an array of variable length; use a pointer")
            );
        }
        let size = if let Kind::Array(_, None) = ty.kind { 0 } else { self.size_of(&ty, span)? };
        let width = member
            .width
            .as_ref()
            .map(|width| self.width(width, &ty, declarator.name.is_some()))
            .transpose()?;

        let attributes = [&specifiers.attributes, &declarator.attributes];
        let is_packed =
            plan.body.attributes.is_packed || attributes.iter().any(|own| own.is_packed);
        let (natural, asked) = (self.align_of(&ty), self.alignment(&attributes)?);
        let most = plan.body.pack.map_or(u32::MAX, u32::from);
        let alignment = asked.unwrap_or(1).max(if is_packed { 1 } else { natural }).min(most);

        let next = if plan.is_union { 0 } else { plan.end };
        let aligned = |bytes: u32| next.next_multiple_of(8 * u64::from(bytes));
        let straddles =
            |width| next % (8 * u64::from(natural)) + u64::from(width) > 8 * u64::from(size);
        let start = match width {
            Some(0) => aligned(natural),
            Some(width) if straddles(width) && !is_packed && plan.body.pack.is_none() => {
                aligned(alignment)
            }
            Some(_) => asked.map_or(next, |asked| aligned(asked.min(most))),
            None => aligned(alignment),
        };
        plan.end = plan.end.max(start + width.map_or(8 * u64::from(size), u64::from));
        if width.is_some() && declarator.name.is_none() {
            return Ok(());
        }

        let names = match (&declarator.name, &ty.kind) {
            (None, Kind::Struct(inner)) => {
                self.records[inner.0 as usize].by_name.keys().cloned().collect()
            }
            (name, _) => Vec::from_iter(name.iter().map(|name| name.text.clone())),
        };
        for name in names {
            if plan.record.by_name.insert(name.clone(), plan.fields.len()).is_some() {
                self.error(
                    declarator.name.as_ref().map_or(span, |name| name.span),
                    format!("this struct already has a member `{name}`"),
                );
            }
        }
        plan.alignment = plan.alignment.max(alignment);
        plan.record.depth = plan.record.depth.max(self.depth_of(&ty) + 1);
        plan.fields.push(Field {
            name: declarator.name.as_ref().map_or("".into(), |name| name.text.clone()),
            layout: ty.layout(),
            offset: (start / 8) as u32,
            bits: width.map(|width| Bits { shift: (start % 8) as u32, width }),
            is_signed: super::bit_field::is_signed(&ty),
            span,
        });
        plan.record.types.push(Ty { alignment: Some(alignment), ..ty });
        Ok(())
    }

    /// The width of a bit-field.
    fn width(&mut self, expr: &ast::Expr, ty: &Ty, is_named: bool) -> Outcome<u32> {
        if !ty.is_integer() {
            return Err(self.error(expr.span, "only an integer can be a bit-field"));
        }
        let least = u32::from(is_named);
        let most = if ty.is_bool() { 1 } else { 8 * ty.stored().size() };
        let width = u32::try_from(self.integer_constant(expr)?)
            .ok()
            .filter(|width| (least..=most).contains(width));
        width.ok_or_else(|| {
            self.error(expr.span, format!("this bit-field's width must be from {least} to {most}"))
        })
    }

    /// The way to the member `name`, through any anonymous members.
    pub(super) fn find_member(&mut self, id: StructId, name: &Name) -> Outcome<Vec<Step>> {
        self.size_of(&Kind::Struct(id).into(), name.span)?;
        let record = &self.records[id.0 as usize];
        let Some(&field) = record.by_name.get(&name.text) else {
            if record.is_faulty {
                return Err(self.report.earlier());
            }
            let hint =
                self.report.suggestion(&name.text, record.by_name.keys().map(|name| &**name));
            let owner = self.spell(&Kind::Struct(id).into());
            return Err(
                self.error(name.span, format!("`{owner}` has no member `{}`{hint}", name.text))
            );
        };
        let mut steps = vec![Step { owner: id, field }];
        if let (Kind::Struct(inner), "") =
            (&record.types[field].kind, &*self.unit[id].fields[field].name)
        {
            steps.extend(self.find_member(*inner, name)?);
        }
        Ok(steps)
    }
}
