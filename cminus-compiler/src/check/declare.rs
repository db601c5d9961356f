//! Declarations of variables and types.

use super::link::Gives;
use super::scope::{Linked, Symbol};
use super::types::Kind;
use super::{Checker, Ty};
use crate::ast::{Declarator, Initializer, Name, Specifiers, Storage};
use crate::diagnostic::{Outcome, Reported};
use crate::tree::{Expr, ExprKind, Home, Image, Stmt, Var};
use crate::{Form, Span};
use std::rc::Rc;

/// One variable of a declaration.
struct Declared<'a> {
    name: &'a Name,
    ty: Ty,
    storage: Option<Storage>,
    initializer: Option<&'a Initializer>,
}

impl Checker<'_> {
    pub(super) fn declaration(
        &mut self,
        specifiers: &Specifiers,
        declarators: &[(Declarator, Option<Initializer>)],
        out: &mut Vec<Stmt>,
    ) {
        let base = self.base(specifiers);
        for (declarator, initializer) in declarators {
            let declare =
                |base| self.declare(specifiers, &base, declarator, initializer.as_ref(), out);
            if base.clone().and_then(declare).is_err() {
                self.excuse(declarator.name.as_ref());
            }
        }
    }

    fn declare(
        &mut self,
        specifiers: &Specifiers,
        base: &Ty,
        declarator: &Declarator,
        initializer: Option<&Initializer>,
        out: &mut Vec<Stmt>,
    ) -> Outcome {
        let Some(name) = &declarator.name else { return Ok(()) };
        let (storage, ty) = (specifiers.storage, self.declared(specifiers, base, declarator)?);
        out.extend(self.body.sizes.drain(..).map(Stmt::Expr));
        let is_typedef = storage == Some(Storage::Typedef);
        if let Some(initializer) = initializer.filter(|_| is_typedef || ty.function().is_some()) {
            return Err(self.error(initializer.span(), "only a variable can have an initialiser"));
        }
        if let Some(function) = ty.function().filter(|_| !is_typedef) {
            if let Some(crate::ast::Layer::Function(params)) = declarator.layers.first() {
                let names = params.list.iter().map(|param| param.declarator.name.clone());
                self.parameter_names.insert(name.text.clone(), names.collect());
            }
            return self.prototype(storage, function, name, Gives::Type).map(drop);
        }
        if is_typedef {
            if let Kind::Struct(id) = ty.kind {
                self.unit[id].names.push(name.text.clone());
            }
            return self.bind_name(name, Symbol::Typedef(ty), false);
        }
        if ty.size.is_some() {
            return self.variable_length(Declared { name, ty, storage, initializer }, out);
        }
        let is_open = matches!(ty.kind, Kind::Array(_, None));
        let may_come_later =
            storage == Some(Storage::Extern) || self.is_top_level() && !self.file.has_statements;
        let is_elsewhere = may_come_later && initializer.is_none() && ty.is_aggregate();
        if !(is_open && initializer.is_some() || is_elsewhere) {
            self.size_of(&ty, name.span)?;
        }
        let variable = Declared { name, ty, storage, initializer };
        match storage {
            None if self.is_local(&variable) => self.local(variable, out),
            Some(Storage::Static) if !self.is_top_level() => self.static_local(variable),
            _ => self.global(variable, out),
        }
    }

    /// Among a program's own statements, a pointer that no function uses is local, so that it is not
    /// stored. So is everything in a closure that has no functions to share it with.
    fn is_local(&self, Declared { name, ty, .. }: &Declared) -> bool {
        let is_private_pointer = ty.is_pointer()
            && !self.used_by_functions.contains(&name.text)
            && !self.externals.contains_key(&name.text);
        let is_private =
            self.form == Form::Closure && self.file.defined.is_empty() && self.file.number == 0;
        !self.is_top_level() || self.file.has_statements && (is_private_pointer || is_private)
    }

    /// An array of variable length is held as a pointer to its start.
    fn variable_length(
        &mut self,
        Declared { name, ty, storage, initializer }: Declared,
        out: &mut Vec<Stmt>,
    ) -> Outcome {
        if storage.is_some()
            || initializer.is_some_and(
                |given| !matches!(given, Initializer::List(list, _) if list.is_empty()),
            )
        {
            return Err(self.error(
                name.span,
                "an array of variable length cannot be `static`, `extern` or initialised",
            ));
        }
        let array = self.allocate_array(&ty, name.span)?;
        let var = self.new_variable(name.text.clone(), ty, Home::Local, name.span);
        self.bind_name(name, Symbol::Variable(var), false)?;
        self.body.jumps.declare(var);
        out.push(Stmt::Declare(var, Some(array)));
        Ok(())
    }

    /// At the end of a file, what it has defined with no initialiser must have a size.
    pub(super) fn complete_tentative_definitions(&mut self) {
        let defined = self.file.linked.values().filter(|linked| linked.definition.is_some());
        let mut variables = Vec::from_iter(defined.filter_map(|linked| {
            if let Symbol::Variable(var) = linked.symbol { Some(var) } else { None }
        }));
        variables.sort();
        for var in variables {
            let ty = match self.vars[var.index()].ty.clone() {
                Ty { kind: Kind::Array(element, None), .. } => Ty::clone(&element).array(Some(1)),
                ty => ty,
            };
            if self.size_of(&ty, self.unit[var].span).is_ok() {
                self.set_type(var, ty);
                self.reserve_variable(var).ok();
            }
        }
    }

    fn local(
        &mut self,
        Declared { name, ty, initializer, .. }: Declared,
        out: &mut Vec<Stmt>,
    ) -> Outcome {
        let var = self.new_variable(name.text.clone(), ty.clone(), Home::Local, name.span);
        self.bind_name(name, Symbol::Variable(var), false)?;
        let mut effects = Vec::new();
        let value = match initializer {
            None => None,
            Some(initializer) if ty.is_aggregate() => {
                let (ty, entries) = self.initializer(&ty, initializer)?;
                self.set_type(var, ty.clone());
                // A constant table is built once, not on every call.
                if let Some(image) = ty.never_changes().then(|| self.image(&entries).ok()).flatten()
                {
                    self.reserve_global(self.unit.size_of(&ty.layout()), name.span)?;
                    self.vars[var.index()].owner = None;
                    let table = &mut self.unit[var];
                    (table.home, table.image, table.read_only) = (Home::Global, image, true);
                    return Ok(());
                }
                effects = self.fill(var, entries, name.span)?;
                None
            }
            Some(initializer) => {
                let value = match self.scalar_initializer(&ty, initializer) {
                    Ok(value) => value,
                    Err(mistake) => return spoils(&ty, mistake),
                };
                if ty.never_changes() && !ty.is_pointer() {
                    self.vars[var.index()].constant = self.fold(&value).ok();
                }
                if !mentions(&value, var) && !self.moved.contains_key(&var) {
                    Some(value)
                } else {
                    effects.push(value.assign_to(var, name.span));
                    None
                }
            }
        };
        self.body.jumps.declare(var);
        out.push(Stmt::Declare(var, value));
        out.extend(effects.into_iter().map(Stmt::Expr));
        Ok(())
    }

    fn scalar_initializer(&mut self, ty: &Ty, initializer: &Initializer) -> Outcome<Expr> {
        match initializer {
            Initializer::Expr(expr) => self.value_as(expr, ty),
            Initializer::List(list, span) => match &list[..] {
                [] => Ok(Expr::zero(ty.tree(), *span)),
                [(designators, only)] if designators.is_empty() => {
                    self.scalar_initializer(ty, only)
                }
                _ => Err(self.error(*span, "a number takes one value")),
            },
        }
    }

    fn static_local(&mut self, Declared { name, ty, initializer, .. }: Declared) -> Outcome {
        let var = self.new_variable(name.text.clone(), ty, Home::Global, name.span);
        self.bind_name(name, Symbol::Variable(var), false)?;
        initializer.map_or(Ok(()), |initializer| self.initialise(var, initializer, None))?;
        self.reserve_variable(var)
    }

    fn global(
        &mut self,
        Declared { name, ty, storage, initializer }: Declared,
        out: &mut Vec<Stmt>,
    ) -> Outcome {
        if let Some(initializer) = initializer.filter(|_| !self.is_top_level()) {
            return Err(self
                .error(initializer.span(), "an `extern` inside a function cannot be initialised"));
        }
        let is_extern = storage == Some(Storage::Extern);
        let defines = !is_extern || initializer.is_some();
        let is_shared = storage != Some(Storage::Static)
            && !self.file.statics.contains(&name.text)
            && !self.file.is_library;
        let is_first = !self.file.linked.contains_key(&name.text);
        let earlier =
            match is_shared.then(|| self.earlier_external(name, &ty)).transpose()?.flatten() {
                None if !defines && &*name.text == "errno" => self.public_symbol("errno"),
                earlier => earlier.filter(|symbol| matches!(symbol, Symbol::Variable(_))),
            };
        let new = Linked {
            symbol: earlier.unwrap_or(Symbol::Variable(Var(self.vars.len() as u32))),
            is_static: storage == Some(Storage::Static),
            definition: defines.then_some(name.span),
            is_final: initializer.is_some() || defines && self.file.has_statements,
        };
        let Symbol::Variable(var) = self.link(name, new, is_extern)?.symbol else { return Ok(()) };
        match self.vars.get(var.index()).map(|info| info.ty.clone()) {
            None => _ = self.new_variable(name.text.clone(), ty.clone(), Home::Extern, name.span),
            // This file has structs of its own. The layout stays that of the definition.
            Some(_) if is_first && defines => self.set_type(var, ty.clone()),
            Some(_) if is_first => self.vars[var.index()].ty = ty.clone(),
            Some(old) if !old.matches(&ty) || old.is_const() != ty.is_const() => {
                let message =
                    format!("`{}` was declared before as `{}`", name.text, self.spell(&old));
                return Err(self.error(name.span, message));
            }
            Some(Ty { kind: Kind::Array(element, None), .. })
                if let Kind::Array(_, len) = ty.kind =>
            {
                self.vars[var.index()].ty = Ty::clone(&element).array(len);
                if self.unit[var].home == Home::Extern || defines {
                    self.set_type(var, self.vars[var.index()].ty.clone());
                }
            }
            Some(_) => {}
        }
        if is_shared {
            self.share(
                name,
                Symbol::Variable(var),
                ty.clone(),
                if defines { Gives::Definition } else { Gives::Type },
            )?;
        }
        self.unit[var].is_top_level = !self.file.is_library;
        let is_new = defines && self.unit[var].home == Home::Extern;
        if is_new {
            self.unit[var].home = Home::Global;
        }
        let in_place = self.file.has_statements && storage.is_none();
        match initializer {
            Some(initializer) => {
                let outcome = self.initialise(var, initializer, in_place.then_some(out));
                outcome.or_else(|mistake| spoils(&ty, mistake))?;
            }
            None if self.unit[var].home == Home::Extern => self.unit[var].read_only = ty.is_const(),
            // A later declaration may yet give it a value, so its zeros are no constant.
            None if is_new => self.unit[var].read_only = false,
            None => {}
        }
        Ok(())
    }

    /// Gives a global its first value, or if it has a place among statements, sets it there.
    fn initialise(
        &mut self,
        var: Var,
        initializer: &Initializer,
        place: Option<&mut Vec<Stmt>>,
    ) -> Outcome {
        let (declared, span) = (self.vars[var.index()].ty.clone(), self.unit[var].span);
        let (ty, entries) = self.initializer(&declared, initializer)?;
        self.set_type(var, ty.clone());
        let is_number = ty.scalar().is_some();
        let image = self.image(&entries);
        let place = place.filter(|_| is_number && !ty.is_const() || image.is_err());
        self.unit[var].read_only = false;
        // Rust may call a program's functions before its statements have run.
        if place.is_some() && self.form == Form::Program && !self.file.defined.is_empty() {
            match &image {
                Ok(image) => self.unit[var].image = image.clone(),
                Err(_) => self.unit[var].is_computed = true,
            }
        }
        match (image, place) {
            (_, Some(out)) if ty.is_aggregate() => {
                out.extend(self.fill(var, entries, span)?.into_iter().map(Stmt::Expr));
            }
            (_, Some(out)) => {
                out.extend(entries.into_values().map(|it| Stmt::Expr(it.assign_to(var, span))))
            }
            (Ok(image), None) => {
                self.vars[var.index()].constant =
                    (is_number && ty.never_changes() && image.links.is_empty())
                        .then(|| image.read(0, ty.stored()));
                (self.unit[var].image, self.unit[var].read_only) = (image, ty.is_const());
            }
            (Err(entry), None) => {
                let message = "a global or a `static` must be initialised with constants";
                return self
                    .constant(entry, message)
                    .and_then(|_| Err(self.error(entry.span, message)));
            }
        }
        Ok(())
    }

    /// A global of the checker's own, which never changes.
    pub(super) fn new_constant(
        &mut self,
        name: Rc<str>,
        ty: Ty,
        image: Image,
        span: Span,
    ) -> Outcome<Var> {
        let var = self.new_variable(name, ty, Home::Global, span);
        (self.unit[var].image, self.unit[var].read_only) = (image, true);
        self.reserve_variable(var).map(|()| var)
    }

    fn reserve_variable(&mut self, var: Var) -> Outcome {
        self.reserve_global(
            self.unit.size_of(&self.vars[var.index()].ty.layout()),
            self.unit[var].span,
        )
    }

    pub(super) fn reserve_global(&mut self, size: u32, span: Span) -> Outcome {
        let total = self.global_bytes + u64::from(size).next_multiple_of(8);
        self.check_extent(total, 0, span).map(|()| self.global_bytes = total)
    }
}

/// A wrong initialiser leaves a variable's uses to be checked, unless they may depend on it.
fn spoils(ty: &Ty, mistake: Reported) -> Outcome {
    if ty.is_const() || matches!(ty.kind, Kind::Array(_, None)) { Err(mistake) } else { Ok(()) }
}

fn mentions(expr: &Expr, var: Var) -> bool {
    matches!(expr.kind, ExprKind::Read(it) | ExprKind::Assign(it, _) if it == var)
        || expr.operands().any(|operand| mentions(operand, var))
}
