//! What names mean.

use super::{Checker, Prototype, Ty};
use crate::ast::{self, Name, StmtKind, Storage};
use crate::diagnostic::{Outcome, Reported};
use crate::tree::{Scalar, Var};
use crate::{Span, library};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

/// What holds inside one file.
#[derive(Default)]
pub struct FileScope {
    /// Its place among the files that are compiled.
    pub number: usize,
    pub scopes: Vec<Scope>,
    pub linked: HashMap<Rc<str>, Linked>,
    /// The functions that it defines, and the names that it makes `static`.
    pub defined: HashSet<Rc<str>>,
    pub statics: HashSet<Rc<str>>,
    /// C's own rules for `bool` hold, as they do after `#include <stdbool.h>`.
    pub loose_bool: bool,
    /// It has statements outside its functions.
    pub has_statements: bool,
    /// It includes a header that gives `read` and `write` their meaning in POSIX.
    pub has_posix: bool,
    /// It includes a header that declares some of the library's structs.
    pub sees_tags: bool,
    pub is_library: bool,
}

impl FileScope {
    pub fn new(number: usize, file: &ast::Program) -> Self {
        let includes =
            |headers: &[&str]| headers.iter().any(|&header| file.headers.contains(header));
        let mut scope = Self {
            number,
            scopes: vec![Scope::default()],
            loose_bool: includes(&["stdbool.h"]) || file.has_older_bool,
            has_posix: includes(&["unistd.h", "fcntl.h"]),
            sees_tags: includes(&["time.h", "sys/time.h", "locale.h"]),
            ..Self::default()
        };
        for item in &file.items {
            let (specifiers, declarators) = match &item.kind {
                StmtKind::Function(function) => (&function.specifiers, vec![&function.declarator]),
                StmtKind::Declaration(specifiers, declared) => {
                    (specifiers, declared.iter().map(|(declarator, _)| declarator).collect())
                }
                _ => continue,
            };
            for name in declarators.into_iter().filter_map(|declarator| declarator.name.as_ref()) {
                scope
                    .defined
                    .extend(matches!(item.kind, StmtKind::Function(_)).then(|| name.text.clone()));
                scope.statics.extend(
                    (specifiers.storage == Some(Storage::Static)).then(|| name.text.clone()),
                );
            }
        }
        scope
    }

    pub fn for_library() -> Self {
        Self {
            scopes: vec![Scope::default()],
            loose_bool: true,
            sees_tags: true,
            is_library: true,
            ..Self::default()
        }
    }
}

#[derive(Default)]
pub struct Scope {
    /// The mark above its last array of variable length.
    pub mark: Option<Var>,
    pub names: HashMap<Rc<str>, Binding>,
    /// The tags of structs and enums.
    pub tags: HashMap<Rc<str>, Ty>,
}

pub struct Binding {
    pub symbol: Symbol,
    /// Other declarations, in this scope or another, may be of the same thing.
    has_linkage: bool,
    pub span: Span,
}

#[derive(Clone)]
pub enum Symbol {
    Variable(Var),
    Function(Rc<Prototype>),
    Typedef(Ty),
    /// A constant of an enum: its type and word.
    Constant(Scalar, u64),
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
        self.file.scopes.push(Scope::default());
        let result = check(self);
        self.file.scopes.pop();
        self.body.jumps.visible = visible;
        result
    }

    pub(super) fn is_top_level(&self) -> bool {
        self.file.scopes.len() == 1
    }

    pub(super) fn innermost(&mut self) -> &mut Scope {
        let last = self.file.scopes.len() - 1;
        &mut self.file.scopes[last]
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
        let binding = Binding { symbol, has_linkage, span: name.span };
        self.innermost().names.insert(name.text.clone(), binding);
        Ok(())
    }

    /// Keeps a name whose declaration failed from causing more errors.
    pub(super) fn excuse(&mut self, name: Option<&Name>) {
        if let Some(name) = name {
            self.bind_name(name, Symbol::Faulty, false).ok();
        }
    }

    pub(super) fn lookup(&self, name: &str) -> Option<&Symbol> {
        self.file.scopes.iter().rev().find_map(|scope| scope.names.get(name)).map(|it| &it.symbol)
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
        let symbol = match &**name {
            "true" | "false" => Some(Symbol::Constant(Scalar::Bool, (&**name == "true").into())),
            _ if self.file.is_library => self.library_symbol(name),
            _ if self.file.defined.contains(name) => None,
            _ if self.defined.contains(name) => self.overriding_function(name, span)?,
            _ => self.public_symbol(name),
        };
        symbol.ok_or_else(|| self.undeclared(name, span))
    }

    /// Another file's function, which has the name and so the declaration of one in the library.
    fn overriding_function(&mut self, text: &Rc<str>, span: Span) -> Outcome<Option<Symbol>> {
        let Some(Symbol::Function(standard)) = self.public_symbol(text) else { return Ok(None) };
        self.prototype(
            None,
            &standard.ty,
            &Name { text: text.clone(), span },
            super::link::Gives::Type,
        )?;
        Ok(self.lookup(text).cloned())
    }

    fn undeclared(&mut self, name: &Rc<str>, span: Span) -> Reported {
        if !self.excused.insert(name.clone()) || self.report.is_full() {
            return self.report.earlier();
        }
        let message = if self.file.defined.contains(name) {
            format!("`{name}` is used before it is declared; put a prototype above this")
        } else if let Some(refusal) = library::refusal(name) {
            refusal
        } else if let Some(header) = library::header_of(name) {
            format!("`{name}` is not declared; add `#include <{header}>`")
        } else {
            let own =
                self.file.scopes.iter().flat_map(|scope| scope.names.keys()).map(|name| &**name);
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
        if let Some(old) = self.file.linked.get(text) {
            let in_other_file =
                old.definition.zip(new.definition).is_some_and(|(a, b)| a.file != b.file);
            let problem = if in_other_file && (old.is_static || new.is_static) {
                "is also defined in another included file; give each file a scope of its own \
                 with `files`, or as an argument of the command"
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
        self.file.linked.insert(text.clone(), merged.clone());
        Ok(merged)
    }
}
