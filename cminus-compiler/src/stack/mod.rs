//! From the typed tree to Stack code: the literal translation, with nothing folded.
//!
//! An expression leaves its value on top of the stack. A statement leaves the stack as it was.

mod assembler;
mod expand;
mod expr;
mod stmt;

pub use expand::expand;

use crate::check::LITERAL;
use crate::names::Names;
use crate::tree::{self, ExprKind, Linkage, Passing, Stmt, Type, Unit};
use assembler::Assembler;
use cminus_runtime::{Access, Code, Data, Home, Import, Shape, Var, Variable};
use std::collections::BTreeSet;

/// The Stack code of a program.
pub fn generate(unit: &Unit) -> Code {
    program(unit).0
}

/// The code, and the tree's variable for each of its globals.
fn program(unit: &Unit) -> (Code, Vec<tree::Var>) {
    let files = unit.sources.iter().map(|source| source.name.clone().into()).collect();
    let mut code = Code { files, ..Code::default() };
    let (mut names, mut vars) = (Names::default(), vec![Var(0); unit.variables.len()]);
    let globals = globals(unit);
    for &global in &globals {
        vars[global.index()] = declaration(unit, global, &mut names, &mut code);
    }
    let name_in_code =
        |global: tree::Var| code.variables[vars[global.index()].index()].name.clone();
    code.computed = computed(unit).into_iter().map(name_in_code).collect();

    let mut callees = Names::default();
    for import in &unit.imports {
        let params = import.signature.params.iter().map(|it| passing(unit, it)).collect();
        let result = import.signature.result.as_ref().map(|it| passing(unit, it));
        code.imports.to_mut().push(Import {
            name: callees.claim(&import.name).into(),
            params,
            result,
        });
    }
    // The library gives way to the program, whose functions Rust may call by name.
    let own = unit.functions.iter().filter(|it| it.linkage != Linkage::Library);
    own.for_each(|function| _ = callees.claim(&function.name));
    for function in &unit.functions {
        let is_own = function.linkage != Linkage::Library;
        let name = if is_own { function.name.to_string() } else { callees.claim(&function.name) };
        Assembler::new(unit, &mut code, &mut vars, Names::inside(&names)).function(function, name);
    }
    (code, globals)
}

/// The globals that the code uses or Rust may ask for. Those with first claim to a name come first.
fn globals(unit: &Unit) -> Vec<tree::Var> {
    let is_asked_for = |it: &tree::Variable| it.is_top_level && it.home == tree::Home::Global;
    let mut wanted: Vec<_> =
        unit.variables.iter().map(|it| is_asked_for(it) && !it.read_only).collect();
    for function in &unit.functions {
        Stmt::each_expr(&function.body, &mut |expr| {
            if let ExprKind::Read(var) | ExprKind::Assign(var, _) = expr.kind {
                wanted[var.index()] = unit[var].home != tree::Home::Local;
            }
        });
    }
    let mut globals: Vec<_> =
        (0..wanted.len() as u32).map(Var).filter(|it| wanted[it.index()]).collect();
    globals.sort_by_key(|&var| !unit[var].is_top_level);
    globals
}

/// The globals that functions use, and whose initialisers run among the statements.
fn computed(unit: &Unit) -> BTreeSet<tree::Var> {
    let mut computed = BTreeSet::new();
    for function in unit.functions.iter().filter(|function| !function.name.is_empty()) {
        Stmt::each_expr(&function.body, &mut |expr| {
            if let ExprKind::Read(var) = expr.kind
                && unit[var].is_computed
            {
                computed.insert(var);
            }
        });
    }
    computed
}

fn declaration(unit: &Unit, global: tree::Var, names: &mut Names, code: &mut Code) -> Var {
    let (variable, var) = (&unit[global], Var(code.variables.len() as u32));
    let name = names.claim(if &*variable.name == LITERAL { "text" } else { &variable.name }).into();
    let home = if variable.home == tree::Home::Extern { Home::Extern } else { Home::Global };
    code.variables.to_mut().push(Variable { name, shape: shape(unit, variable), home });
    let runs = variable.image.runs().iter();
    code.data.to_mut().extend(runs.map(|run| Data {
        var,
        offset: run.0,
        bytes: run.1.clone().into(),
    }));
    var
}

fn shape(unit: &Unit, variable: &tree::Variable) -> Shape {
    match &variable.object {
        Some(layout) => Shape::Array(unit.element(layout.item), layout.len()),
        None => value_shape(unit, variable.ty, variable.written),
    }
}

fn value_shape(unit: &Unit, ty: Type, is_written: bool) -> Shape {
    match ty {
        Type::Pointer(item) => {
            Shape::Pointer(unit.element(item), if is_written { Access::Mut } else { Access::Const })
        }
        _ => Shape::Scalar(ty.scalar()),
    }
}

fn passing(unit: &Unit, passing: &Passing) -> Shape {
    match passing {
        Passing::Scalar(scalar) => Shape::Scalar(*scalar),
        Passing::Pointer(layout, access) => Shape::Pointer(unit.element(layout.item), *access),
        Passing::Struct(id) => Shape::Pointer(unit.element(tree::Item::Struct(*id)), Access::Const),
    }
}
