//! Brings in what the library declares, as it is named.

use super::function::{Origin, Prototype};
use super::scope::{FileScope, Symbol};
use super::types::{Arity, FunctionType};
use super::{Checker, Ty};
use crate::Span;
use crate::ast::{self, Base, StmtKind};
use crate::library::{self, Entry, Kind};
use crate::parse::{Dialect, Parser};
use crate::preprocess::Preprocessor;
use crate::tree::{FuncId, Linkage, Scalar};
use std::collections::HashMap;
use std::rc::Rc;

#[derive(Default)]
pub struct Library {
    /// For each file that has been parsed, its declarations by name.
    files: HashMap<usize, HashMap<Rc<str>, Rc<ast::Stmt>>>,
    symbols: HashMap<Rc<str>, Symbol>,
    tags: HashMap<Rc<str>, Ty>,
    /// The functions whose bodies are not checked yet, and those of them that are used.
    unchecked: HashMap<FuncId, (Rc<Prototype>, Rc<ast::Stmt>)>,
    pub wanted: Vec<FuncId>,
}

impl Library {
    /// The function `name`, if the program has used it.
    pub fn used(&self, name: &str) -> Option<&Prototype> {
        if let Symbol::Function(function) = self.symbols.get(name)? { Some(function) } else { None }
    }
}

fn name_of(item: &ast::Stmt) -> Option<&ast::Name> {
    match &item.kind {
        StmtKind::Function(function) => function.declarator.name.as_ref(),
        StmtKind::Declaration(specifiers, declared) => match (declared.first(), &specifiers.base) {
            (Some((declarator, _)), _) => declarator.name.as_ref(),
            (None, Base::Struct(definition)) => definition.tag.as_ref(),
            (None, _) => None,
        },
        _ => None,
    }
}

impl Checker<'_> {
    /// What the program means by `name`, if it has not declared that itself.
    pub(super) fn public_symbol(&mut self, name: &str) -> Option<Symbol> {
        match name.strip_prefix("__builtin_") {
            Some(plain) => self.library_symbol(name).or_else(|| self.library_symbol(plain)),
            None if name == "__classify" => self.library_symbol(name),
            None if name.starts_with("__")
                || self.options.imports.iter().any(|import| import == name) =>
            {
                None
            }
            None if name == "exit" && self.has_exit_handlers => {
                self.library_symbol("__exit_by_handlers")
            }
            None => {
                let posix =
                    self.file.has_posix.then(|| self.library_symbol(&format!("__posix_{name}")));
                posix.flatten().or_else(|| self.library_symbol(name))
            }
        }
    }

    pub(super) fn library_symbol(&mut self, name: &str) -> Option<Symbol> {
        if let Some(known) = self.library.symbols.get(name) {
            return Some(known.clone());
        }
        let symbol = match library::entry(name) {
            Some(Entry { kind: Kind::Tag, .. }) => return None,
            Some(entry) => {
                let item = self.library_item(name, entry)?;
                self.inside_library(|checker| checker.declare_item(name, entry, item))?
            }
            None => Symbol::Function(self.math_function(name)?),
        };
        self.library.symbols.insert(name.into(), symbol.clone());
        Some(symbol)
    }

    pub(super) fn library_function(&mut self, name: &str) -> Option<Rc<Prototype>> {
        if let Symbol::Function(function) = self.library_symbol(name)? {
            Some(function)
        } else {
            None
        }
    }

    pub(super) fn library_tag(&mut self, tag: &Rc<str>) -> Option<Ty> {
        if !self.library.tags.contains_key(tag) {
            let item = self
                .library_item(tag, library::entry(tag).filter(|entry| entry.kind == Kind::Tag)?)?;
            let ty = self.inside_library(|checker| {
                checker.stmt(&item, &mut Vec::new());
                checker.innermost().tags.remove(tag)
            });
            self.library.tags.insert(tag.clone(), ty?);
        }
        self.library.tags.get(tag).cloned()
    }

    /// Checks the bodies of the functions that are used, and of those that they use.
    pub(super) fn finish_library(&mut self) {
        while let Some(id) = self.library.wanted.pop() {
            if let Some((prototype, item)) = self.library.unchecked.remove(&id)
                && let StmtKind::Function(definition) = &item.kind
            {
                self.inside_library(|checker| checker.define_function(&prototype, definition)).ok();
            }
        }
    }

    fn library_item(&mut self, name: &str, entry: Entry) -> Option<Rc<ast::Stmt>> {
        if !self.library.files.contains_key(&entry.file) {
            let tokens =
                Preprocessor::library_file(library::SOURCES[entry.file].text, self.report).ok()?;
            let program = Parser::new(tokens, Span::default(), Dialect::default(), self.report)
                .program()
                .ok()?;
            let items = program
                .items
                .into_iter()
                .filter_map(|item| Some((name_of(&item)?.text.clone(), item.into())));
            self.library.files.insert(entry.file, items.collect());
        }
        self.library.files[&entry.file].get(name).cloned()
    }

    /// The library sees none of the program's names, and follows C's rules.
    fn inside_library<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let file = std::mem::replace(&mut self.file, FileScope::for_library());
        let body = std::mem::take(&mut self.body);
        let result = check(self);
        (self.file, self.body) = (file, body);
        result
    }

    fn declare_item(&mut self, name: &str, entry: Entry, item: Rc<ast::Stmt>) -> Option<Symbol> {
        let ty = match &item.kind {
            StmtKind::Function(function) => {
                self.function_type(&function.specifiers, &function.declarator)
            }
            StmtKind::Declaration(specifiers, declared) if entry.kind == Kind::Function => {
                self.function_type(specifiers, &declared[0].0)
            }
            _ => {
                self.stmt(&item, &mut Vec::new());
                return self.lookup(name).cloned();
            }
        };
        let origin = if entry.is_in("refused.c") { Origin::Missing } else { Origin::Builtin };
        let mut prototype =
            Prototype { name: name.into(), ty: ty.ok()?, origin, span: name_of(&item)?.span };
        if !matches!(item.kind, StmtKind::Function(_)) {
            return Some(Symbol::Function(prototype.into()));
        }
        let id = self.new_function(&prototype, Linkage::Library);
        prototype.origin = Origin::Defined(id);
        let prototype = Rc::new(prototype);
        self.library.unchecked.insert(id, (prototype.clone(), item));
        Some(Symbol::Function(prototype))
    }

    /// A function of math.h that is an operator, or the `f` or `l` form of any.
    fn math_function(&mut self, name: &str) -> Option<Rc<Prototype>> {
        let (ty, origin) = if let Some(op) = library::math(name) {
            let params = vec![Scalar::F64.into(); op.operands().len()];
            (
                FunctionType { params, result: Scalar::F64.into(), arity: Arity::Fixed },
                Origin::Builtin,
            )
        } else {
            let plain = name
                .strip_suffix(['f', 'l'])
                .filter(|plain| library::has_other_precisions(plain))?;
            let wide = self.library_function(plain)?;
            if name.ends_with('l') {
                return Some(wide);
            }
            let narrow = |ty: &Ty| {
                if ty.scalar() == Some(Scalar::F64) { Scalar::F32.into() } else { ty.clone() }
            };
            let params = wide.ty.params.iter().map(narrow).collect();
            (
                FunctionType { params, result: narrow(&wide.ty.result), arity: Arity::Fixed },
                Origin::Single(wide),
            )
        };
        Some(Rc::new(Prototype { name: name.into(), ty: ty.into(), origin, span: Span::default() }))
    }
}
