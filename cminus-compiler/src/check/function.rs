//! Prototypes and function definitions.

use super::jumps::Jumps;
use super::scope::{Linked, Symbol};
use super::types::{Arity, FunctionType};
use super::{Checker, Ty, VarInfo};
use crate::Span;
use crate::ast::{self, Layer, Name, Param, Storage};
use crate::diagnostic::Outcome;
use crate::tree::{self, FuncId, Home, ImportId, Linkage, Stmt, Var};
use std::{cell::Cell, rc::Rc};

pub struct Prototype {
    pub name: Rc<str>,
    pub ty: Rc<FunctionType>,
    pub origin: Origin,
    pub span: Span,
}

/// Where a function's code comes from.
pub enum Origin {
    Defined(FuncId),
    /// The checker lowers calls to it.
    Builtin,
    /// Rust, which is asked for it only once it is called.
    Import(Cell<Option<ImportId>>),
    /// Nowhere: it is `static`, and has no body.
    Missing,
}

/// The function being checked.
#[derive(Default)]
pub struct Body {
    pub id: Option<FuncId>,
    pub result: Ty,
    /// The pointer through which a struct is returned.
    pub result_var: Option<Var>,
    /// Variables that are declared at its start, wherever they stand.
    pub hoisted: Vec<Var>,
    pub jumps: Jumps,
}

impl Checker<'_> {
    /// Declares a function. Gives this declaration's own types, with the function's origin.
    pub(super) fn prototype(
        &mut self,
        storage: Option<Storage>,
        ty: &FunctionType,
        name: &Name,
        has_body: bool,
    ) -> Outcome<Rc<Prototype>> {
        let is_static = storage == Some(Storage::Static);
        if is_static && !self.is_top_level() {
            return Err(
                self.error(name.span, "a function declared inside another cannot be `static`")
            );
        }
        let known = match self.linked.get(&name.text).map(|linked| &linked.symbol) {
            Some(Symbol::Function(old)) if !old.ty.matches(ty) => {
                let message = format!("`{}` was declared before with other types", name.text);
                return Err(self.error(name.span, message));
            }
            Some(Symbol::Function(old)) => Some(old.clone()),
            _ if self.defined.contains(&name.text) || is_static => None,
            _ => {
                self.public_library_function(&name.text).filter(|function| function.ty.matches(ty))
            }
        };
        let mut ty = ty.clone();
        if let Some(old) = &known {
            // `size_t` is `unsigned long` to C but not to Rust, so the first spelling holds.
            let types =
                ty.params.iter_mut().zip(&old.ty.params).chain([(&mut ty.result, &old.ty.result)]);
            let differs = |new: &Ty, old: &Ty| {
                new.tree() != old.tree() || new.pointed_item() != old.pointed_item()
            };
            types.filter(|(new, old)| differs(new, old)).for_each(|(new, old)| *new = old.clone());
        }
        let mut new = Prototype {
            name: name.text.clone(),
            ty: ty.into(),
            origin: Origin::Missing,
            span: name.span,
        };
        new.origin = match known.as_ref().map(|known| &known.origin) {
            Some(Origin::Defined(id)) => Origin::Defined(*id),
            _ if self.defined.contains(&name.text) => Origin::Defined(
                self.new_function(&new, if is_static { Linkage::Static } else { Linkage::Public }),
            ),
            _ if is_static => Origin::Missing,
            _ => Origin::Import(Cell::new(None)),
        };
        let new = Rc::new(new);
        let says_more =
            |old: &Rc<Prototype>| old.ty.arity == Arity::Unknown && new.ty.arity != Arity::Unknown;
        let symbol = Symbol::Function(known.filter(|old| !says_more(old)).unwrap_or(new.clone()));
        if let Some(linked @ Linked { symbol: Symbol::Function(_), .. }) =
            self.linked.get_mut(&name.text)
        {
            linked.symbol = symbol.clone();
        }
        let definition = has_body.then_some(name.span);
        self.link(name, Linked { symbol, is_static, definition, is_final: has_body }, !is_static)?;
        Ok(new)
    }

    pub(super) fn new_function(&mut self, prototype: &Prototype, linkage: Linkage) -> FuncId {
        self.unit.functions.push(tree::Function {
            name: prototype.name.clone(),
            params: Vec::new(),
            result: prototype.ty.call_type(),
            signature: prototype.ty.signature(),
            body: Vec::new(),
            linkage,
            span: prototype.span,
            end: prototype.span,
        });
        FuncId(self.unit.functions.len() as u32 - 1)
    }

    /// The type of a declarator that has a list of parameters.
    pub(super) fn function_type(
        &mut self,
        specifiers: &ast::Specifiers,
        declarator: &ast::Declarator,
    ) -> Outcome<Rc<FunctionType>> {
        let base = self.base(specifiers)?;
        let ty = self.declared(specifiers, &base, declarator)?;
        ty.function().cloned().ok_or_else(|| self.report.earlier())
    }

    pub(super) fn function(&mut self, function: &ast::Function) -> Outcome {
        let ast::Function { specifiers, declarator, .. } = function;
        let (Some(name), Some(Layer::Function(ast::Params { dots, .. }))) =
            (&declarator.name, declarator.layers.first())
        else {
            return Ok(());
        };
        let problem = match dots {
            _ if !self.is_top_level() => {
                Some((name.span, "a function cannot be defined inside another"))
            }
            _ if specifiers.storage == Some(Storage::Typedef) => {
                Some((name.span, "a `typedef` has no body"))
            }
            dots => dots
                .map(|dots| (dots, "C-- has no variadic functions; pass an array and its length")),
        };
        let prototype = match problem {
            Some((span, message)) => Err(self.error(span, message)),
            None => self
                .function_type(specifiers, declarator)
                .and_then(|ty| self.prototype(specifiers.storage, &ty, name, true)),
        };
        let prototype = prototype.inspect_err(|_| self.excuse(Some(name)))?;
        let returns_int = prototype.ty.result.is_void() || prototype.ty.result.matches(&Ty::INT);
        if &*name.text == "main"
            && self.form != crate::Form::Module
            && !(prototype.ty.params.is_empty() && returns_int)
        {
            self.error(name.span, "`main` must be `int main(void)` or `void main(void)`");
        }
        self.define_function(&prototype, function)
    }

    pub(super) fn define_function(
        &mut self,
        prototype: &Prototype,
        function: &ast::Function,
    ) -> Outcome {
        let (Origin::Defined(id), Some(Layer::Function(params))) =
            (&prototype.origin, function.declarator.layers.first())
        else {
            return Ok(());
        };
        (self.unit[*id].span, self.unit[*id].end) = (prototype.span, function.end);
        self.scoped(|checker| {
            checker.body(*id, prototype, &params.list, |checker| checker.stmts(&function.body))
        })
    }

    /// Declares the parameters of function `id`, and gives it the statements that `check` makes.
    pub(super) fn body(
        &mut self,
        id: FuncId,
        prototype: &Prototype,
        params: &[Param],
        check: impl FnOnce(&mut Self) -> Vec<Stmt>,
    ) -> Outcome {
        for ty in
            prototype.ty.params.iter().chain([&prototype.ty.result]).filter(|ty| ty.is_aggregate())
        {
            self.size_of(ty, prototype.span)?;
        }
        let (result, span) = (prototype.ty.result.clone(), prototype.span);
        let outer =
            std::mem::replace(&mut self.body, Body { id: Some(id), result, ..Body::default() });
        self.unit[id].signature = prototype.ty.signature();
        if prototype.ty.result.is_aggregate() {
            let var = self.new_variable(
                "result".into(),
                prototype.ty.result.clone().pointer(),
                Home::Local,
                span,
            );
            self.body.result_var = Some(var);
            self.unit[id].params.push(var);
        }
        let mut stmts = Vec::new();
        for (index, ty) in prototype.ty.params.iter().enumerate() {
            let declarator = params.get(index).map(|param| &param.declarator);
            // The length of an array says nothing here, but its effects happen.
            if let Some([Layer::Array(Some(len)), ..]) =
                declarator.map(|declarator| &declarator.layers[..])
            {
                stmts.extend(self.effect(len).ok().filter(|len| len.has_effect).map(Stmt::Expr));
            }
            let var = self.parameter(
                declarator.and_then(|declarator| declarator.name.as_ref()),
                ty,
                span,
            );
            self.unit[id].params.push(var);
        }
        stmts.extend(check(self));
        self.finish_jumps(&mut stmts);
        let hoisted = std::mem::replace(&mut self.body, outer).hoisted;
        stmts.splice(0..0, hoisted.into_iter().map(|var| Stmt::Declare(var, None)));
        self.unit[id].body = stmts;
        Ok(())
    }

    fn parameter(&mut self, name: Option<&Name>, ty: &Ty, function: Span) -> Var {
        let (text, span) =
            name.map_or(("unused".into(), function), |name| (name.text.clone(), name.span));
        // A struct arrives as a pointer to the caller's copy, and is read as any struct is.
        let passed = if ty.is_aggregate() { ty.clone().pointer() } else { ty.clone() };
        let var = self.new_variable(text, passed, Home::Local, span);
        self.vars[var.index()] = VarInfo { ty: ty.clone(), constant: None, owner: self.body.id };
        name.map(|name| self.bind_name(name, Symbol::Variable(var), false));
        var
    }
}
