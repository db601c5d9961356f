//! What is left to do once every file is checked.

use super::Checker;
use super::function::Origin;
use super::scope::Symbol;
use crate::lower::reach::{self, Graph, Thing};
use crate::lower::{labels, memory};
use crate::tree::{Callee, ExprKind, FuncId, Home, ImportId, Linkage, Stmt};
use crate::{Form, Span};

/// Something that C-- does not have, which is a mistake only if it can be reached.
pub struct Refusal {
    pub holder: Thing,
    pub span: Span,
    pub message: String,
}

impl Checker<'_> {
    pub(super) fn finish(&mut self) {
        self.finish_library();
        if self.report.is_empty() && self.has_unchecked_calls {
            self.check_old_style_calls();
        }
        if !self.report.is_empty() {
            return;
        }
        self.finish_bodies();
        memory::move_to_memory(&mut self.unit, &self.moved);
        self.choose_exports();
        if self.form == Form::Module {
            self.apply_interface();
        }
        self.refuse_what_nobody_supplies();
        let graph = Graph::of(&self.unit);
        let reached = graph.reach(self.roots(&graph));
        for Refusal { holder, span, message } in std::mem::take(&mut self.refusals) {
            if reached.has(holder) {
                self.error(span, message);
            }
        }
        reach::prune(&mut self.unit, &reached);
        self.check_externs();
    }

    /// The steps that need to know the whole program, or that must follow those.
    fn finish_bodies(&mut self) {
        let jumping = self.jumping_functions();
        let picks = self.jumping_calls(&jumping);
        for state in std::mem::take(&mut self.bodies) {
            let Some(id) = state.id else { continue };
            self.body = state;
            let mut body = std::mem::take(&mut self.unit[id].body);
            self.follow_jumps(id, &mut body, &jumping, &picks).ok();
            if let Some(marks) = self.body.marks {
                self.release_on_return(&mut body, marks, self.unit[id].end);
            }
            labels::settle(&self.unit, &mut body, &mut self.body.hoisted);
            body.splice(0..0, self.body.hoisted.drain(..).map(|var| Stmt::Declare(var, None)));
            self.unit[id].body = body;
        }
    }

    /// The function that the first file means by `name`, if some file defines it.
    fn defined_function(&self, name: &str) -> Option<FuncId> {
        let own = self.file.linked.get(name).map(|linked| &linked.symbol);
        match own.or_else(|| self.externals.get(name).map(|external| &external.symbol))? {
            Symbol::Function(function) if let Origin::Defined(id) = function.origin => Some(id),
            _ => None,
        }
    }

    /// Leaves only those functions public that Rust is to see.
    fn choose_exports(&mut self) {
        let mut is_exported = vec![false; self.unit.functions.len()];
        if let Some(names) = &self.options.exports {
            for name in names {
                match self.defined_function(name) {
                    Some(id) => is_exported[id.index()] = true,
                    None => {
                        _ = self.report.error(
                            Span::default(),
                            format!("`{name}` is to be exported, but no file defines it"),
                        )
                    }
                }
            }
        } else {
            let declared = self.file.linked.iter().filter(|(_, linked)| !linked.is_static);
            declared
                .filter_map(|(name, _)| self.defined_function(name))
                .for_each(|id| is_exported[id.index()] = true);
        }
        for ((function, is_exported), id) in
            self.unit.functions.iter_mut().zip(is_exported).zip((0..).map(FuncId))
        {
            if function.linkage != Linkage::Library && self.unit.entry != Some(id) {
                let is_exported = is_exported && !self.variadic.contains(&id);
                function.linkage = if is_exported { Linkage::Public } else { Linkage::Static };
            }
        }
        if self.options.exports.is_some() {
            self.unit
                .aliases
                .retain(|&(_, id)| self.unit.functions[id.index()].linkage == Linkage::Public);
        }
    }

    fn refuse_what_nobody_supplies(&mut self) {
        if !self.options.stands_alone {
            return;
        }
        let unit = &self.unit;
        // What Rust cannot pass to an import does not matter here.
        self.refusals.retain(|refusal| match refusal.holder {
            Thing::Import(id) => crate::library::refusal(&unit[id].name).is_some(),
            _ => true,
        });
        let mut refuse = |holder, name: &str, span| {
            if crate::library::refusal(name).is_none() {
                let message = format!("`{name}` is declared but not defined in any file");
                self.refusals.push(Refusal { holder, span, message });
            }
        };
        for (function, id) in unit.functions.iter().zip((0..).map(FuncId)) {
            Stmt::each_expr(&function.body, &mut |expr| match expr.kind {
                ExprKind::Call(Callee::Import(import), _) => {
                    // An import whose address is taken is called from a function with no place.
                    let is_placed = expr.span.file != Span::LIBRARY;
                    let span = if is_placed { expr.span } else { unit[import].span };
                    refuse(Thing::Function(id), &unit[import].name, span);
                }
                ExprKind::Read(var) | ExprKind::Assign(var, _)
                    if unit[var].home == Home::Extern =>
                {
                    refuse(Thing::Function(id), &unit[var].name, expr.span);
                }
                _ => {}
            });
        }
    }

    /// What Rust may ask for.
    fn roots(&self, graph: &Graph) -> Vec<Thing> {
        let functions = (0..self.unit.functions.len() as u32).map(FuncId);
        let is_needed = |&id: &FuncId| match self.unit.entry {
            Some(entry) if self.form != Form::Module => id == entry,
            _ => {
                self.unit[id].linkage == Linkage::Public
                    || self.unit.aliases.iter().any(|alias| alias.1 == id)
            }
        };
        let mut roots = Vec::from_iter(functions.clone().filter(is_needed).map(Thing::Function));
        if self.form != Form::Program {
            return roots;
        }
        // A machine can be asked for anything of the first file's by name, so that stays too, unless
        // it would make a mistake or an import matter that otherwise does not.
        let backwards = graph.reversed();
        let refused = backwards.reach(self.refusals.iter().map(|refusal| refusal.holder));
        let importing = backwards
            .reach((0..self.unit.imports.len() as u32).map(|id| Thing::Import(ImportId(id))));
        let reached = graph.reach(roots.clone());
        for linked in self.file.linked.values() {
            let (thing, span) = match &linked.symbol {
                Symbol::Function(function) if let Origin::Defined(id) = function.origin => {
                    (Thing::Function(id), self.unit[id].span)
                }
                Symbol::Variable(var) => {
                    (Thing::Variable(*self.moved.get(var).unwrap_or(var)), self.unit[*var].span)
                }
                _ => continue,
            };
            let is_asked_for =
                span.file == 0 || !self.options.stands_alone && span.file != Span::LIBRARY;
            let adds_import = linked.is_static && importing.has(thing) && !reached.has(thing);
            roots.extend((is_asked_for && !refused.has(thing) && !adds_import).then_some(thing));
        }
        roots
    }
}
