//! Prototypes and function definitions.

use super::finish::Refusal;
use super::jumps::Jumps;
use super::link::Gives;
use super::scope::{Linked, Symbol};
use super::types::{Arity, FunctionType, Kind};
use super::{Checker, Ty, VarInfo};
use crate::Span;
use crate::ast::{self, Layer, Name, Param, Storage};
use crate::diagnostic::Outcome;
use crate::lower::reach::Thing;
use crate::tree::{self, Expr, FuncId, Home, Linkage, Scalar, Stmt, Var};
use std::rc::Rc;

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
    Import,
    /// It is this function of math.h, on `float`s.
    Single(Rc<Prototype>),
    /// Nowhere: it is `static` and has no body, or the library lacks it.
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
    /// The parameter for what `...` stands for.
    pub further_arguments: Option<Var>,
    /// The effects that work out the sizes of arrays of variable length, still to be placed.
    pub sizes: Vec<Expr>,
    pub marks: Option<super::frame::Marks>,
    pub landing: Option<super::long_jump::Landing>,
    /// An expression has statements in it.
    pub has_blocks: bool,
}

impl Checker<'_> {
    /// Declares a function. Gives this declaration's own types, with the function's origin,
    /// unless it has a body and another file's counts instead.
    pub(super) fn prototype(
        &mut self,
        storage: Option<Storage>,
        ty: &FunctionType,
        name: &Name,
        gives: Gives,
    ) -> Outcome<Option<Rc<Prototype>>> {
        let is_static = storage == Some(Storage::Static);
        if is_static && !self.is_top_level() {
            return Err(
                self.error(name.span, "a function declared inside another cannot be `static`")
            );
        }
        let is_own = self.file.statics.contains(&name.text) || is_static;
        let is_defined =
            self.file.defined.contains(&name.text) || !is_own && self.defined.contains(&name.text);
        let whole = Ty::from(Kind::Function(ty.clone().into()));
        let shared = if is_own { None } else { self.earlier_external(name, &whole)? };
        let known = match self.file.linked.get(&name.text).map(|linked| &linked.symbol) {
            Some(Symbol::Function(old))
                if !old.ty.matches(ty) && old.span.file != Span::LIBRARY =>
            {
                let message = format!("`{}` was declared before with other types", name.text);
                return Err(self.error(name.span, message));
            }
            Some(Symbol::Function(old)) => Some(old.clone()),
            _ if is_defined || is_own => None,
            _ => match self.public_symbol(&name.text) {
                Some(Symbol::Function(standard)) if self.stands_for(&standard.ty, ty) => {
                    Some(standard)
                }
                _ => None,
            },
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
        let shared = if let Some(Symbol::Function(shared)) = shared { Some(shared) } else { None };
        new.origin = match known.as_ref().or(shared.as_ref()).map(|known| &known.origin) {
            Some(Origin::Defined(id)) => Origin::Defined(*id),
            _ if is_defined => Origin::Defined(
                self.new_function(&new, if is_own { Linkage::Static } else { Linkage::Public }),
            ),
            _ if is_own => Origin::Missing,
            _ => Origin::Import,
        };
        let new = Rc::new(new);
        let says_more =
            |old: &Rc<Prototype>| old.ty.arity == Arity::Unknown && new.ty.arity != Arity::Unknown;
        let symbol = Symbol::Function(known.filter(|old| !says_more(old)).unwrap_or(new.clone()));
        if let Some(linked @ Linked { symbol: Symbol::Function(_), .. }) =
            self.file.linked.get_mut(&name.text)
        {
            linked.symbol = symbol.clone();
        }
        let has_body = gives != Gives::Type;
        let linked = Linked {
            symbol: symbol.clone(),
            is_static,
            definition: has_body.then_some(name.span),
            is_final: has_body,
        };
        self.link(name, linked, !is_static)?;
        let counts = is_own || !is_defined || self.share(name, symbol, whole, gives)?;
        Ok(counts.then_some(new))
    }

    /// Whether a program's own declaration of a function is of the library's, though it may have
    /// pointers to structs of its own, or numbers of the other sign.
    fn stands_for(&self, standard: &FunctionType, own: &FunctionType) -> bool {
        let is_alike = |a: &Ty, b: &Ty| {
            a.matches(b)
                || a.is_pointer()
                    && b.is_pointer()
                    && [a, b].iter().any(|ty| {
                        ty.pointed_item().is_some_and(|item| matches!(item, tree::Item::Struct(_)))
                    })
        };
        let has_same_params = standard.arity == own.arity
            && standard.params.len() == own.params.len()
            && standard.params.iter().zip(&own.params).all(|(a, b)| is_alike(a, b));
        standard.matches(own) || is_alike(&standard.result, &own.result) && has_same_params
    }

    pub(super) fn new_function(&mut self, prototype: &Prototype, linkage: Linkage) -> FuncId {
        self.unit.functions.push(tree::Function {
            name: prototype.name.clone(),
            params: Vec::new(),
            result: prototype.ty.call_type(),
            signature: prototype.ty.signature(),
            body: Vec::new(),
            linkage,
            is_inline: false,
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
        let Some(name) = &declarator.name else { return Ok(()) };
        if let (false, Some(outer)) = (self.is_top_level(), self.body.id) {
            let message =
                "C-- has no nested functions; define this outside, and pass it what it uses".into();
            self.refusals.push(Refusal {
                holder: Thing::Function(outer),
                span: name.span,
                message,
            });
            let ty = self.function_type(specifiers, declarator)?;
            let stand_in =
                Prototype { name: name.text.clone(), ty, origin: Origin::Import, span: name.span };
            return self.bind_name(name, Symbol::Function(stand_in.into()), true);
        }
        if specifiers.storage == Some(Storage::Typedef) {
            return Err(self.error(name.span, "a `typedef` has no body"));
        }
        let gives = if specifiers.is_inline { Gives::InlineBody } else { Gives::Definition };
        let prototype = self.function_type(specifiers, declarator).and_then(|mut ty| {
            if ty.arity == Arity::Unknown {
                Rc::make_mut(&mut ty).arity = Arity::Fixed;
            }
            self.prototype(specifiers.storage, &ty, name, gives)
        });
        let prototype = prototype.inspect_err(|_| self.excuse(Some(name)))?;
        prototype.map_or(Ok(()), |prototype| self.define_function(&prototype, function))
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
        self.unit[*id].is_inline = function.specifiers.is_inline;
        if let Some((span, why)) = function.refusal {
            self.refusals.push(Refusal { holder: Thing::Function(*id), span, message: why.into() });
        }
        self.scoped(|checker| {
            checker.body(*id, prototype, Some(params), |checker| checker.stmts(&function.body))
        })
    }

    /// Declares the parameters of function `id`, and gives it the statements that `check` makes.
    pub(super) fn body(
        &mut self,
        id: FuncId,
        prototype: &Prototype,
        params: Option<&ast::Params>,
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
            let var = match params {
                Some(params) => {
                    self.written_parameter(&params.list[index], ty, params.is_old_style, &mut stmts)
                }
                None => self.parameter(None, ty, span),
            };
            self.unit[id].params.push(var);
        }
        if prototype.ty.arity == Arity::Variadic {
            let further = self.new_variable(
                "further".into(),
                Ty::from(Scalar::I64).pointer(),
                Home::Local,
                span,
            );
            self.body.further_arguments = Some(further);
            self.unit[id].params.push(further);
            self.variadic.insert(id);
        }
        stmts.extend(check(self));
        self.finish_jumps(&mut stmts);
        self.unit[id].body = stmts;
        self.bodies.push(std::mem::replace(&mut self.body, outer));
        Ok(())
    }

    /// Declares a parameter whose argument has the type `passed`, and adds what its declaration does.
    fn written_parameter(
        &mut self,
        param: &Param,
        passed: &Ty,
        is_old_style: bool,
        stmts: &mut Vec<Stmt>,
    ) -> Var {
        let (name, span) = (param.declarator.name.as_ref(), param.declarator.span);
        // The first length of an array says nothing here, but its effects happen.
        if let [Layer::Array(Some(len)), ..] = &param.declarator.layers[..] {
            stmts.extend(self.effect(len).ok().filter(|len| len.has_effect).map(Stmt::Expr));
        }
        let is_promoted = is_old_style && passed.scalar().is_some();
        let ty = if passed.is_variable() || is_promoted {
            self.param(param).unwrap_or(passed.clone())
        } else {
            passed.clone()
        };
        stmts.extend(self.body.sizes.drain(..).map(Stmt::Expr));
        if ty.tree() == passed.tree() {
            return self.parameter(name, &ty, span);
        }
        let (incoming, own) = (self.parameter(None, passed, span), self.parameter(name, &ty, span));
        stmts.push(Stmt::Declare(
            own,
            Some(super::convert::to_scalar(self.read_var(incoming, span), ty.stored())),
        ));
        incoming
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
