//! Prototypes and function definitions.

use super::jumps::Jumps;
use super::scope::{Linked, Symbol};
use super::types::Kind;
use super::{Checker, Ty, VarInfo};
use crate::Span;
use crate::ast::{self, Declarator, Layer, Name, Param, Storage};
use crate::diagnostic::Outcome;
use crate::tree::{self, Access, FuncId, Home, ImportId, Linkage, Passing};
use crate::tree::{Signature, Stmt, Type, Var};
use std::{cell::Cell, rc::Rc};

pub struct Prototype {
    pub name: Rc<str>,
    pub params: Vec<Ty>,
    pub result: Ty,
    pub is_variadic: bool,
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

impl Prototype {
    pub fn matches(&self, other: &Self) -> bool {
        self.result.matches(&other.result)
            && self.is_variadic == other.is_variadic
            && self.params.len() == other.params.len()
            && self.params.iter().zip(&other.params).all(|(a, b)| a.matches(b))
    }

    pub fn signature(&self) -> Signature {
        let passing = |ty: &Ty| match &ty.kind {
            Kind::Struct(id) => Passing::Struct(*id),
            Kind::Pointer(to) => {
                Passing::Pointer(to.layout(), if to.is_const { Access::Const } else { Access::Mut })
            }
            _ => Passing::Scalar(ty.stored()),
        };
        let result = (!self.result.is_void()).then(|| passing(&self.result));
        Signature { params: self.params.iter().map(passing).collect(), result }
    }

    /// The type of a call. A struct comes back through a pointer instead.
    pub fn call_type(&self) -> Type {
        if self.result.is_aggregate() { Type::Void } else { self.result.tree() }
    }
}

impl Checker<'_> {
    /// The type of a function, with no origin yet.
    pub(super) fn function_type(
        &mut self,
        base: &Ty,
        declarator: &Declarator,
        name: &Name,
    ) -> Outcome<Prototype> {
        let [Layer::Function(params, dots), rest @ ..] = &declarator.layers[..] else {
            return Err(self.report.earlier());
        };
        if let [Layer::Function(..) | Layer::Array(_), ..] = rest {
            return Err(
                self.error(declarator.span, "a function cannot return a function or an array")
            );
        }
        let (result, params) =
            (self.derive(base.clone(), rest, declarator.span), self.params(params));
        let (name, span, is_variadic) = (name.text.clone(), name.span, dots.is_some());
        let result = result?.unqualified();
        if let Kind::Array(..) = result.kind {
            return Err(self
                .error(declarator.span, "a function cannot return an array; wrap it in a struct"));
        }
        Ok(Prototype { name, params: params?, result, is_variadic, origin: Origin::Missing, span })
    }

    /// Declares a function. Gives this declaration's own types, with the function's origin.
    pub(super) fn prototype(
        &mut self,
        storage: Option<Storage>,
        base: &Ty,
        declarator: &Declarator,
        name: &Name,
        has_body: bool,
    ) -> Outcome<Rc<Prototype>> {
        let is_static = storage == Some(Storage::Static);
        if is_static && !self.is_top_level() {
            return Err(
                self.error(name.span, "a function declared inside another cannot be `static`")
            );
        }
        let mut new = self.function_type(base, declarator, name)?;
        let known = match self.linked.get(&name.text).map(|linked| &linked.symbol) {
            Some(Symbol::Function(old)) if !old.matches(&new) => {
                let is_old_style = old.params.is_empty() != new.params.is_empty();
                let hint = if is_old_style { "; in C23, `()` means no parameters" } else { "" };
                let message = format!("`{}` was declared before with other types{hint}", name.text);
                return Err(self.error(name.span, message));
            }
            Some(Symbol::Function(old)) => Some(old.clone()),
            _ if self.defined.contains(&name.text) || is_static => None,
            _ => self.public_library_function(&name.text).filter(|function| function.matches(&new)),
        };
        if let Some(old) = &known {
            // `size_t` is `unsigned long` to C but not to Rust, so the first spelling holds.
            let types =
                new.params.iter_mut().zip(&old.params).chain([(&mut new.result, &old.result)]);
            types
                .filter(|(new, old)| new.tree() != old.tree())
                .for_each(|(new, old)| *new = old.clone());
        }
        new.origin = match known.as_ref().map(|known| &known.origin) {
            Some(Origin::Defined(id)) => Origin::Defined(*id),
            _ if self.defined.contains(&name.text) => Origin::Defined(
                self.new_function(&new, if is_static { Linkage::Static } else { Linkage::Public }),
            ),
            _ if is_static => Origin::Missing,
            _ => Origin::Import(Cell::new(None)),
        };
        let new = Rc::new(new);
        let (symbol, definition) =
            (Symbol::Function(known.unwrap_or(new.clone())), has_body.then_some(name.span));
        self.link(name, Linked { symbol, is_static, definition, is_final: has_body }, !is_static)?;
        Ok(new)
    }

    pub(super) fn new_function(&mut self, prototype: &Prototype, linkage: Linkage) -> FuncId {
        self.unit.functions.push(tree::Function {
            name: prototype.name.clone(),
            params: Vec::new(),
            result: prototype.call_type(),
            signature: prototype.signature(),
            body: Vec::new(),
            linkage,
            cycle: None,
            returned_params: Vec::new(),
            result_written: false,
            span: prototype.span,
            end: prototype.span,
        });
        FuncId(self.unit.functions.len() as u32 - 1)
    }

    pub(super) fn function(&mut self, function: &ast::Function) -> Outcome {
        let ast::Function { specifiers, declarator, .. } = function;
        let (Some(name), Some(Layer::Function(_, dots))) =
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
                .base(specifiers)
                .and_then(|base| self.prototype(specifiers.storage, &base, declarator, name, true)),
        };
        let prototype = prototype.inspect_err(|_| self.excuse(Some(name)))?;
        let returns_int = prototype.result.is_void() || prototype.result.matches(&Ty::INT);
        if &*name.text == "main"
            && self.form != crate::Form::Module
            && !(prototype.params.is_empty() && returns_int)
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
        let (Origin::Defined(id), Some(Layer::Function(params, _))) =
            (&prototype.origin, function.declarator.layers.first())
        else {
            return Ok(());
        };
        (self.unit[*id].span, self.unit[*id].end) = (prototype.span, function.end);
        self.scoped(|checker| {
            checker.body(*id, prototype, params, |checker| checker.stmts(&function.body))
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
        for ty in prototype.params.iter().chain([&prototype.result]).filter(|ty| ty.is_aggregate())
        {
            self.size_of(ty, prototype.span)?;
        }
        let (result, span) = (prototype.result.clone(), prototype.span);
        let outer =
            std::mem::replace(&mut self.body, Body { id: Some(id), result, ..Body::default() });
        self.unit[id].signature = prototype.signature();
        if prototype.result.is_aggregate() {
            let var = self.new_variable(
                "result".into(),
                prototype.result.clone().pointer(),
                Home::Local,
                span,
            );
            self.body.result_var = Some(var);
            self.unit[id].params.push(var);
        }
        for (param, ty) in params.iter().zip(&prototype.params) {
            let var = self.parameter(param.declarator.name.as_ref(), ty, span);
            let is_const = ty.pointee().is_some_and(|pointee| pointee.is_const);
            self.unit[var].read_only = is_const && self.unit[id].linkage == Linkage::Public;
            self.unit[id].params.push(var);
        }
        let mut stmts = check(self);
        self.finish_jumps(&mut stmts, self.unit[id].end);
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
