//! What a module shows to Rust: its constants, and the types and names of its functions.

use super::Checker;
use super::function::Origin;
use super::scope::Symbol;
use super::types::Arity;
use crate::ast::{self, ExprKind, Name};
use crate::tree::{Constant, Item, Passing, Scalar, Signature, Unit, Value};
use std::collections::BTreeMap;

impl Checker<'_> {
    /// Finds the constants, and the second names that macros give to functions.
    pub(super) fn export_constants(&mut self, definitions: &[(Name, ast::Expr)]) {
        let mut constants = BTreeMap::new();
        let mut add = |name: &std::rc::Rc<str>, span, value: Option<Value>| {
            let constant = |value| (name.clone(), Constant { name: name.clone(), value, span });
            constants.extend(value.map(constant));
        };
        for (name, binding) in &self.file.scopes[0].names {
            let value = match binding.symbol {
                Symbol::Constant(ty, word) => Some(Value::Number(ty, word)),
                Symbol::Variable(var) => {
                    let scalar = self.unit[var].ty.scalar();
                    self.vars[var.index()].constant.map(|word| Value::Number(scalar, word))
                }
                _ => None,
            };
            add(name, binding.span, value);
        }
        // A macro that the program never uses cannot be a mistake in it.
        let report = std::mem::take(self.report);
        for (name, expr) in definitions {
            match &expr.kind {
                ExprKind::Str(text) => add(&name.text, name.span, text.bytes().map(Value::Text)),
                ExprKind::Name(other)
                    if let Some(Symbol::Function(function)) = self.lookup(other) =>
                {
                    if let Origin::Defined(id) = function.origin
                        && name.text != *other
                    {
                        self.unit.aliases.push((name.text.clone(), id));
                    }
                }
                _ => add(&name.text, name.span, self.defined_value(expr)),
            }
        }
        *self.report = report;
        self.unit.constants = constants.into_values().collect();
    }

    fn defined_value(&mut self, expr: &ast::Expr) -> Option<Value> {
        let value = self.value(expr).ok()?;
        let word = self.fold(&value.expr).ok()?;
        match value.ty.scalar() {
            Some(Scalar::Bool) if !value.ty.is_bool() => Some(Value::Number(Scalar::I32, word)),
            Some(scalar) => Some(Value::Number(scalar, word)),
            None => value.ty.pointee().map(|_| Value::Address(value.ty.pointed_layout(), word)),
        }
    }

    /// Gives what crosses to Rust the types that the first file declares. Another file has structs
    /// of its own, which may show more than Rust is to see.
    pub(super) fn apply_interface(&mut self) {
        let has_files = !self.options.files.is_empty();
        self.unit.variables.iter_mut().for_each(|variable| {
            variable.is_private =
                variable.span.file == crate::Span::LIBRARY || has_files && variable.span.file != 0;
        });
        for (name, linked) in &self.file.linked {
            let function = match &linked.symbol {
                Symbol::Function(function) if function.ty.arity == Arity::Fixed => function,
                Symbol::Variable(var) => {
                    self.unit[*self.moved.get(var).unwrap_or(var)].is_private = false;
                    continue;
                }
                _ => continue,
            };
            let signature = match (&function.origin, self.imports.get(name)) {
                (Origin::Defined(id), _) => &mut self.unit[*id].signature,
                (_, Some(&id)) => &mut self.unit[id].signature,
                _ => continue,
            };
            let declared = function.ty.signature();
            if has_files && declared.lowered() == signature.lowered() {
                *signature = declared;
            }
            signature.declared_at = Some(function.span);
        }
        let mut imports = std::mem::take(&mut self.unit.imports);
        for import in &mut imports {
            import.has_caller = import.signature.is_deep();
            give_addresses(&mut import.signature, import.has_caller, &self.unit);
        }
        self.unit.imports = imports;
    }
}

/// Makes `Ptr`s of `all` an import's pointers, or else of those that lead to nothing Rust can see.
fn give_addresses(signature: &mut Signature, all: bool, unit: &Unit) {
    let is_opaque = |item| matches!(item, Item::Struct(id) if unit[id].fields.is_empty());
    for passing in signature.params.iter_mut().chain(&mut signature.result) {
        match passing {
            Passing::Pointer(layout, _) if all || is_opaque(layout.item) => {
                *passing = Passing::Address(layout.clone());
            }
            Passing::Callback(_) => *passing = Passing::Scalar(Scalar::Pointer),
            _ => {}
        }
    }
}
