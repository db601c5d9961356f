//! Which parts of a program are used, and what each function needs from its caller.

use crate::lower::callees;
use crate::tree::{Callee, ExprKind, FuncId, Home, ImportId, Linkage, Stmt, Unit, Var, Variable};
use cminus_runtime::{Primitive, call_groups};
use std::collections::BTreeSet;

/// What a function, or anything that it calls, touches.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    /// A global that changes.
    pub state: bool,
    pub console: bool,
    pub math: bool,
    /// An import, or an `extern` variable.
    rust: bool,
    /// The console, or what a closure captured.
    pub host: bool,
}

impl Needs {
    fn or(self, other: Self) -> Self {
        Self {
            state: self.state || other.state,
            console: self.console || other.console,
            math: self.math || other.math,
            rust: self.rust || other.rust,
            host: false,
        }
    }
}

pub struct Usage {
    /// What can be reached from the functions that Rust calls.
    pub functions: Vec<FuncId>,
    pub globals: Vec<Var>,
    pub imports: Vec<ImportId>,
    /// For each of the unit's functions, and for all that can be reached.
    pub needs: Vec<Needs>,
    pub all: Needs,
}

/// A constant that is mostly zeros would still be that large in the binary, and in rustc's memory.
const MAX_PADDING: u32 = 1 << 20;

/// Whether a global is made when the program starts, instead of being a Rust constant.
pub fn is_state(unit: &Unit, variable: &Variable) -> bool {
    let filled: usize = variable.image.runs().iter().map(|run| run.1.len()).sum();
    let is_sparse =
        variable.object.as_ref().is_some_and(|it| unit.size_of(it) > filled as u32 + MAX_PADDING);
    variable.home == Home::Global && (variable.written || is_sparse)
}

impl Usage {
    pub fn of(unit: &Unit) -> Self {
        let graph: Vec<_> = unit.functions.iter().map(callees).collect();
        let groups = call_groups(&graph);
        let aliased: BTreeSet<_> = unit.aliases.iter().map(|alias| alias.1).collect();
        let is_root = |id: FuncId| match unit.closure {
            Some(_) => unit.entry == Some(id),
            None => unit[id].linkage == Linkage::Public || aliased.contains(&id),
        };
        let mut reached = vec![false; graph.len()];
        for group in groups.iter().rev() {
            if group.iter().any(|&id| reached[id.index()] || is_root(id)) {
                let callees = group.iter().flat_map(|id| &graph[id.index()]);
                group.iter().chain(callees).for_each(|id| reached[id.index()] = true);
            }
        }

        let is_state: Vec<_> =
            unit.variables.iter().map(|variable| is_state(unit, variable)).collect();
        let (mut globals, mut imports) = (BTreeSet::new(), BTreeSet::new());
        let mut needs = vec![Needs::default(); graph.len()];
        for group in groups.iter().filter(|group| reached[group[0].index()]) {
            let mut sum = Needs::default();
            for &id in group {
                Stmt::each_expr(&unit[id].body, &mut |expr| match expr.kind {
                    ExprKind::Read(var) | ExprKind::Assign(var, _)
                        if unit[var].home != Home::Local =>
                    {
                        globals.insert(var);
                        sum.state |= is_state[var.index()];
                        sum.rust |= unit[var].home == Home::Extern;
                    }
                    ExprKind::Unary(op, _) | ExprKind::Binary(op, ..) => sum.math |= op.is_math(),
                    ExprKind::Call(Callee::Function(callee), _) => {
                        sum = sum.or(needs[callee.index()])
                    }
                    ExprKind::Call(Callee::Import(import), _) => {
                        imports.insert(import);
                        sum.rust = true;
                    }
                    ExprKind::Call(Callee::Primitive(primitive), _) => {
                        sum.console |= uses_console(primitive)
                    }
                    _ => {}
                });
            }
            group.iter().for_each(|id| needs[id.index()] = sum);
        }

        let all = needs.iter().copied().fold(Needs::default(), Needs::or);
        for it in &mut needs {
            // Output is flushed before an import runs, in case that prints too.
            it.host = it.console || it.rust && (unit.closure.is_some() || all.console);
        }
        let functions =
            (0..graph.len() as u32).map(FuncId).filter(|id| reached[id.index()]).collect();
        Self {
            functions,
            globals: Vec::from_iter(globals),
            imports: Vec::from_iter(imports),
            needs,
            all,
        }
    }
}

fn uses_console(primitive: Primitive) -> bool {
    use Primitive::*;
    matches!(primitive, PrintI | PrintB | PutInt | PutChar | Print | GetChar | PeekChar)
}
