//! Joins what several files declare under one name.

use super::scope::Symbol;
use super::types::{Arity, Kind};
use super::{Checker, Ty};
use crate::Span;
use crate::ast::Name;
use crate::diagnostic::Outcome;
use crate::tree::StructId;

/// A function or variable that is not `static`.
#[derive(Clone)]
pub struct External {
    pub symbol: Symbol,
    ty: Ty,
    /// The declaration that has this type, and the number of its file among those compiled.
    span: Span,
    file: usize,
    definition: Option<Definition>,
}

#[derive(Clone, Copy)]
struct Definition {
    span: Span,
    file: usize,
    is_inline: bool,
}

/// How much a declaration gives.
#[derive(Clone, Copy, PartialEq)]
pub enum Gives {
    Type,
    Definition,
    /// A body that other files may have too.
    InlineBody,
}

impl Checker<'_> {
    /// What an earlier file means by `name`, which must agree with `ty`.
    pub(super) fn earlier_external(&mut self, name: &Name, ty: &Ty) -> Outcome<Option<Symbol>> {
        let Some(earlier) = self.externals.get(&name.text).cloned() else { return Ok(None) };
        if earlier.file != self.file.number && !self.links_with(&earlier.ty, ty) {
            let (here, there) = (self.spell(ty), self.spell(&earlier.ty));
            let message = match here == there {
                true => {
                    format!("`{}` uses a struct that another file lays out differently", name.text)
                }
                false => format!("`{}` is `{here}` here, but `{there}` in another file", name.text),
            };
            return Err(self.report.error_with_note(
                name.span,
                message,
                earlier.span,
                "the other declaration",
            ));
        }
        Ok(Some(earlier.symbol))
    }

    /// Tells later files of a declaration. Says whether its definition is the one that counts.
    pub(super) fn share(
        &mut self,
        name: &Name,
        symbol: Symbol,
        ty: Ty,
        gives: Gives,
    ) -> Outcome<bool> {
        let (span, file) = (name.span, self.file.number);
        let new = (gives != Gives::Type).then_some(Definition {
            span,
            file,
            is_inline: gives == Gives::InlineBody,
        });
        let known = self.externals.get(&name.text).and_then(|known| known.definition);
        match (known, new) {
            (Some(first), Some(second)) if first.file != file => {
                if first.is_inline || second.is_inline {
                    return Ok(false);
                }
                let message = format!(
                    "`{}` is defined in two files; make one `static` or `extern`",
                    name.text
                );
                Err(self.report.error_with_note(span, message, first.span, "the other definition"))
            }
            (Some(_), None) => Ok(true),
            _ => {
                self.externals.insert(
                    name.text.clone(),
                    External { symbol, ty, span, file, definition: new },
                );
                Ok(true)
            }
        }
    }

    /// Whether types from two files agree. Each file has structs of its own.
    fn links_with(&self, a: &Ty, b: &Ty) -> bool {
        match (&a.kind, &b.kind) {
            (Kind::Pointer(a), Kind::Pointer(b)) => {
                a.is_void() || b.is_void() || self.links_with(a, b)
            }
            (Kind::Array(a, m), Kind::Array(b, n)) => {
                self.links_with(a, b) && m.zip(*n).is_none_or(|(m, n)| m == n)
            }
            (Kind::Struct(a), Kind::Struct(b)) => {
                let is_open = [a, b].iter().any(|id| !self.records[id.0 as usize].is_complete);
                let offsets = |id: StructId| self.unit[id].fields.iter().map(|field| field.offset);
                is_open || self.unit[*a].size == self.unit[*b].size && offsets(*a).eq(offsets(*b))
            }
            (Kind::Function(a), Kind::Function(b)) => {
                let has_same_params = a.arity == b.arity
                    && a.params.len() == b.params.len()
                    && a.params.iter().zip(&b.params).all(|(a, b)| self.links_with(a, b));
                let is_open = a.arity == Arity::Unknown || b.arity == Arity::Unknown;
                self.links_with(&a.result, &b.result) && (has_same_params || is_open)
            }
            _ => a.matches(b),
        }
    }
}
