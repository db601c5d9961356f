//! From the typed tree to Stack code: the literal translation, with nothing folded.
//!
//! An expression leaves its value on top of the stack. A statement leaves the stack as it was.

mod assembler;
mod expand;
mod expr;
mod prototype;
mod stmt;
mod writes;

pub use expand::expand;

use crate::check::LITERAL;
use crate::names::Names;
use crate::tree::{self, ExprKind, Linkage, Passing, Stmt, Target, Unit};
use assembler::Assembler;
use cminus_runtime::{Access, Code, Data, Home, Import, Link, Shape, Var, Variable};
use prototype::{global_type, prototype};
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
    let written = writes::written_through(unit);
    for &global in &globals {
        vars[global.index()] =
            declaration(unit, global, written[global.index()], &mut names, &mut code);
    }
    for &global in &globals {
        code.links.to_mut().extend(unit[global].image.links.iter().map(|link| {
            let target = if let Target::Global(var) = link.target {
                Target::Global(vars[var.index()])
            } else {
                link.target
            };
            Link { var: vars[global.index()], offset: link.offset, target, addend: link.addend }
        }));
    }
    let name_in_code =
        |global: tree::Var| code.variables[vars[global.index()].index()].name.clone();
    code.computed = computed(unit).into_iter().map(name_in_code).collect();

    let mut callees = Names::default();
    for import in &unit.imports {
        let mut params = Vec::from_iter(import.signature.params.iter().map(|it| passing(unit, it)));
        let result = match import.signature.result {
            Some(Passing::Struct(id)) => {
                params.insert(0, Shape::Pointer(unit.element(tree::Item::Struct(id)), Access::Mut));
                None
            }
            ref result => result.as_ref().map(|it| passing(unit, it)),
        };
        code.import_prototypes.to_mut().push(prototype(unit, &import.signature));
        code.imports.to_mut().push(Import {
            name: callees.claim(&import.name).into(),
            params: params.into(),
            result,
        });
    }
    // Rust calls functions by name, so the public ones choose first, and the library's last.
    let mut chosen = vec![String::new(); unit.functions.len()];
    for linkage in [Linkage::Public, Linkage::Static, Linkage::Library] {
        for (function, name) in unit
            .functions
            .iter()
            .zip(&mut chosen)
            .filter(|(function, _)| function.linkage == linkage)
        {
            *name = callees.claim(&function.name);
        }
    }
    for (function, name) in unit.functions.iter().zip(chosen) {
        let is_own = function.linkage != Linkage::Library && !name.is_empty();
        code.prototypes.to_mut().push(is_own.then(|| prototype(unit, &function.signature)));
        Assembler::new(unit, &written, &mut code, &mut vars, Names::inside(&names))
            .function(function, name);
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
    let mut pending = Vec::from_iter((0..wanted.len()).filter(|&index| wanted[index]));
    while let Some(index) = pending.pop() {
        for link in &unit.variables[index].image.links {
            if let Target::Global(var) = link.target
                && !std::mem::replace(&mut wanted[var.index()], true)
            {
                pending.push(var.index());
            }
        }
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

fn declaration(
    unit: &Unit,
    global: tree::Var,
    is_written: bool,
    names: &mut Names,
    code: &mut Code,
) -> Var {
    let (variable, var) = (&unit[global], Var(code.variables.len() as u32));
    let name = names.claim(if &*variable.name == LITERAL { "text" } else { &variable.name });
    let home = match variable.home {
        tree::Home::Extern => Home::Extern,
        // A constant that nothing can write to needs no guard, and lists as any other global.
        _ if variable.read_only && variable.object.is_some() && is_written => Home::Constant,
        _ => Home::Global,
    };
    code.global_types.to_mut().push(variable.is_top_level.then(|| global_type(unit, variable)));
    code.variables.to_mut().push(Variable {
        name: name.into(),
        shape: shape(unit, variable, is_written),
        home,
    });
    let runs = variable.image.runs().iter();
    code.data.to_mut().extend(runs.map(|run| Data {
        var,
        offset: run.0,
        bytes: run.1.clone().into(),
    }));
    var
}

fn shape(unit: &Unit, variable: &tree::Variable, is_written: bool) -> Shape {
    let access = if is_written { Access::Mut } else { Access::Const };
    match (&variable.object, variable.items()) {
        (Some(layout), _) => Shape::Array(unit.element(layout.item), layout.len()),
        (None, Some(item)) => Shape::Pointer(unit.element(item), access),
        (None, None) => Shape::Scalar(variable.ty.scalar()),
    }
}

fn passing(unit: &Unit, passing: &Passing) -> Shape {
    match passing {
        Passing::Scalar(_) | Passing::Address(_) | Passing::Callback(_) => {
            Shape::Scalar(passing.scalar())
        }
        Passing::Pointer(layout, access) => Shape::Pointer(unit.element(layout.item), *access),
        Passing::Struct(id) => Shape::Pointer(unit.element(tree::Item::Struct(*id)), Access::Const),
    }
}
