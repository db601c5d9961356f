//! What names mean.

use super::{Checker, Prototype, Ty};
use crate::ast::Name;
use crate::diagnostic::{Outcome, Reported};
use crate::tree::{Scalar, Var};
use crate::{Span, library};
use std::{collections::HashMap, rc::Rc};

#[derive(Default)]
pub struct Scope {
    pub names: HashMap<Rc<str>, Binding>,
    /// The tags of structs and enums.
    pub tags: HashMap<Rc<str>, Ty>,
}

pub struct Binding {
    pub symbol: Symbol,
    /// Other declarations, in this scope or another, may be of the same thing.
    has_linkage: bool,
}

#[derive(Clone)]
pub enum Symbol {
    Variable(Var),
    Function(Rc<Prototype>),
    Typedef(Ty),
    /// A constant of an enum: its type and word.
    Constant(Scalar, u64),
    /// An earlier parameter, seen from the type of a later one.
    Parameter,
    /// Its declaration had a mistake.
    Faulty,
}

/// A function or variable that may be declared many times.
#[derive(Clone)]
pub struct Linked {
    pub symbol: Symbol,
    pub is_static: bool,
    /// Where it is defined, even if only tentatively.
    pub definition: Option<Span>,
    /// It has been given a body or an initialiser.
    pub is_final: bool,
}

impl Checker<'_> {
    pub(super) fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let visible = self.body.jumps.visible;
        self.scopes.push(Scope::default());
        let result = check(self);
        self.scopes.pop();
        self.body.jumps.visible = visible;
        result
    }

    pub(super) fn is_top_level(&self) -> bool {
        self.scopes.len() == 1
    }

    pub(super) fn innermost(&mut self) -> &mut Scope {
        let last = self.scopes.len() - 1;
        &mut self.scopes[last]
    }

    pub(super) fn bind_name(&mut self, name: &Name, symbol: Symbol, has_linkage: bool) -> Outcome {
        let clashes = self.innermost().names.get(&name.text).is_some_and(|old| {
            match (&old.symbol, &symbol) {
                (Symbol::Faulty, _) | (_, Symbol::Faulty) => false,
                (Symbol::Typedef(old), Symbol::Typedef(new)) => !old.matches(new),
                _ => !(old.has_linkage && has_linkage),
            }
        });
        if clashes {
            return Err(
                self.error(name.span, format!("`{}` is already declared in this scope", name.text))
            );
        }
        self.innermost().names.insert(name.text.clone(), Binding { symbol, has_linkage });
        Ok(())
    }

    /// Keeps a name whose declaration failed from causing more errors.
    pub(super) fn excuse(&mut self, name: Option<&Name>) {
        if let Some(name) = name {
            self.bind_name(name, Symbol::Faulty, false).ok();
        }
    }

    pub(super) fn lookup(&self, name: &str) -> Option<&Symbol> {
        self.scopes.iter().rev().find_map(|scope| scope.names.get(name)).map(|it| &it.symbol)
    }

    /// What `name` means: the program's own declaration, or else the library's.
    pub(super) fn resolve(&mut self, name: &Rc<str>, span: Span) -> Outcome<Symbol> {
        if let Some(symbol) = self.lookup(name) {
            return if matches!(symbol, Symbol::Faulty) {
                Err(self.report.earlier())
            } else {
                Ok(symbol.clone())
            };
        }
        if let Some(scalar) = library::typedef(name) {
            return Ok(Symbol::Typedef(scalar.into()));
        }
        let is_visible =
            span.file == Span::LIBRARY || !name.starts_with("__") && !self.defined.contains(name);
        match is_visible.then(|| self.library_function(name)).flatten() {
            Some(function) => Ok(Symbol::Function(function)),
            None => Err(self.undeclared(name, span)),
        }
    }

    fn undeclared(&mut self, name: &Rc<str>, span: Span) -> Reported {
        if !self.excused.insert(name.clone()) || self.report.is_full() {
            return self.report.earlier();
        }
        let message = if self.defined.contains(name) {
            format!("`{name}` is used before it is declared; put a prototype above this")
        } else if let Some(refusal) = library::refusal(name) {
            refusal
        } else if let Some(header) = library::header_of(name) {
            format!("`{name}` is not declared; add `#include <{header}>`")
        } else if let Some(advice) = library::left_out(name) {
            format!("`{name}` is not in C--'s library; {advice}")
        } else {
            let own = self.scopes.iter().flat_map(|scope| scope.names.keys()).map(|name| &**name);
            let known = own.chain(library::names().map(|name| -> &str { name }));
            format!("`{name}` is not declared{}", self.report.suggestion(name, known))
        };
        self.error(span, message)
    }

    /// Records one more declaration of something with linkage, and gives what is known of it.
    /// `new.symbol` stands only if this is the first. `inherits` says that this one leaves the
    /// linkage to an earlier one.
    pub(super) fn link(&mut self, name: &Name, new: Linked, inherits: bool) -> Outcome<Linked> {
        let (text, mut merged) = (&name.text, new.clone());
        if let Some(old) = self.linked.get(text) {
            let in_other_file =
                old.definition.zip(new.definition).is_some_and(|(a, b)| a.file != b.file);
            let problem = if in_other_file && (old.is_static || new.is_static) {
                "is also defined in another included file; all files share one scope, \
                 so even `static` names must differ"
            } else if std::mem::discriminant(&old.symbol) != std::mem::discriminant(&new.symbol) {
                "is declared both as a function and as a variable"
            } else if old.is_static != new.is_static && !inherits {
                "is declared both with `static` and without"
            } else if old.is_final && new.is_final {
                "is already defined"
            } else {
                ""
            };
            if !problem.is_empty() {
                return Err(self.error(name.span, format!("`{text}` {problem}")));
            }
            let (definition, is_final) =
                (old.definition.or(new.definition), old.is_final || new.is_final);
            merged = Linked { definition, is_final, ..old.clone() };
        }
        self.bind_name(name, merged.symbol.clone(), true)?;
        self.linked.insert(text.clone(), merged.clone());
        Ok(merged)
    }
}
