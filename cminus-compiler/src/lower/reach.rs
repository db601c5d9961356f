//! What can be reached, and leaving out the rest.

use crate::tree::{Callee, ExprKind, FuncId, Home, ImportId, Stmt, Target, Unit, Var};

/// Something that a function or a global may name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Thing {
    Function(FuncId),
    Variable(Var),
    Import(ImportId),
}

/// Who names whom.
pub struct Graph {
    first_variable: usize,
    first_import: usize,
    edges: Vec<Vec<usize>>,
}

/// Some of a graph's things.
pub struct Set<'a> {
    graph: &'a Graph,
    has: Vec<bool>,
}

impl Set<'_> {
    pub fn has(&self, thing: Thing) -> bool {
        self.has[self.graph.number(thing)]
    }
}

impl Graph {
    pub fn of(unit: &Unit) -> Self {
        let first_import = unit.functions.len() + unit.variables.len();
        let mut graph =
            Self { first_variable: unit.functions.len(), first_import, edges: Vec::new() };
        for function in &unit.functions {
            let mut named = Vec::new();
            Stmt::each_expr(&function.body, &mut |expr| {
                named.push(graph.number(match expr.kind {
                    ExprKind::Function(id) | ExprKind::Call(Callee::Function(id), _) => {
                        Thing::Function(id)
                    }
                    ExprKind::Call(Callee::Import(id), _) => Thing::Import(id),
                    ExprKind::Read(var) | ExprKind::Assign(var, _)
                        if unit[var].home != Home::Local =>
                    {
                        Thing::Variable(var)
                    }
                    _ => return,
                }));
            });
            graph.edges.push(named);
        }
        for variable in &unit.variables {
            let named = variable.image.links.iter().map(|link| {
                graph.number(match link.target {
                    Target::Function(id) => Thing::Function(id),
                    Target::Global(var) => Thing::Variable(var),
                })
            });
            graph.edges.push(named.collect());
        }
        graph.edges.resize(first_import + unit.imports.len(), Vec::new());
        graph
    }

    fn number(&self, thing: Thing) -> usize {
        match thing {
            Thing::Function(id) => id.index(),
            Thing::Variable(var) => self.first_variable + var.index(),
            Thing::Import(id) => self.first_import + id.index(),
        }
    }

    /// The same graph, with every edge turned round.
    pub fn reversed(&self) -> Self {
        let mut edges = vec![Vec::new(); self.edges.len()];
        for (from, named) in self.edges.iter().enumerate() {
            named.iter().for_each(|&to| edges[to].push(from));
        }
        Self { edges, ..*self }
    }

    /// The roots, and all that they lead to.
    pub fn reach(&self, roots: impl IntoIterator<Item = Thing>) -> Set<'_> {
        let mut has = vec![false; self.edges.len()];
        let mut pending = Vec::from_iter(roots.into_iter().map(|root| self.number(root)));
        while let Some(number) = pending.pop() {
            if !std::mem::replace(&mut has[number], true) {
                pending.extend(&self.edges[number]);
            }
        }
        Set { graph: self, has }
    }
}

/// Drops the items that `is_kept` refuses, and gives the new number of each of the others.
fn renumber<T>(items: &mut Vec<T>, is_kept: impl Fn(u32) -> bool) -> Vec<u32> {
    let mut numbers = Vec::new();
    for (item, number) in std::mem::take(items).into_iter().zip(0..) {
        numbers.push(items.len() as u32);
        items.extend(is_kept(number).then_some(item));
    }
    numbers
}

/// Leaves only what is `kept` in `unit`.
pub fn prune(unit: &mut Unit, kept: &Set) {
    let functions = renumber(&mut unit.functions, |id| kept.has(Thing::Function(FuncId(id))));
    let imports = renumber(&mut unit.imports, |id| kept.has(Thing::Import(ImportId(id))));
    let rename = |id: &mut FuncId| id.0 = functions[id.index()];
    for function in &mut unit.functions {
        Stmt::each_expr_mut(&mut function.body, &mut |expr| match &mut expr.kind {
            ExprKind::Function(id) | ExprKind::Call(Callee::Function(id), _) => rename(id),
            ExprKind::Call(Callee::Import(id), _) => id.0 = imports[id.index()],
            _ => {}
        });
    }
    for (variable, var) in unit.variables.iter_mut().zip((0..).map(Var)) {
        if !kept.has(Thing::Variable(var)) {
            // No function declares it, so it takes no room.
            (variable.home, variable.image, variable.is_top_level) =
                (Home::Local, Default::default(), false);
        }
        for link in &mut variable.image.links {
            if let Target::Function(id) = &mut link.target {
                rename(id);
            }
        }
    }
    unit.aliases.retain(|&(_, id)| kept.has(Thing::Function(id)));
    unit.entry.iter_mut().chain(unit.aliases.iter_mut().map(|(_, id)| id)).for_each(rename);
}
