//! Decides which objects have entries in the table, and how each pointer is spelt.
//!
//! An object needs an entry only if a thin pointer to it may be looked up. A pointer is resolved
//! unless it may have come from the table and its function may free, since a resolved one would
//! then outlast its block. rustc holds us to that: such a pointer borrows the heap.

use super::graph::reach;
use super::needs::Usage;
use super::origins::{Holdings, Origin, Origins, Uses};
use super::program::Program;
use super::strides::Strides;
use crate::tree::{Access, Expr, FuncId, Home, Item, Layout, Passing, Signature, Stmt, Type, Var};
use std::collections::BTreeSet;

/// A constant that is mostly zeros would still be that large in the binary, and in rustc's memory.
const MAX_PADDING: u32 = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    /// The address alone. A number is spelt so too.
    Thin,
    Resolved,
}

pub struct Flow<'a> {
    pub holdings: Holdings<'a>,
    /// The program has a `Memory`. If not, only constants have entries, in a static table.
    pub has_heap: bool,
    /// The objects with entries, and the parameters that are given only such.
    entries: Origins,
    /// The objects that may be written, and the parameters that may be written through.
    written: Origins,
    /// The table, and the parameters that may be given what was found in it.
    found: Origins,
    /// The local objects that a variable may point to, even outside their blocks.
    lasting: Origins,
    /// The program reads or writes through a pointer that it found in memory.
    follows_stored: bool,
    thin_results: BTreeSet<FuncId>,
    /// Parameters that arrive thin, and are looked up at once.
    thin_arrivals: BTreeSet<Var>,
}

impl<'a> Flow<'a> {
    pub fn of(program: &'a Program<'a>, usage: &Usage) -> Self {
        let has_deep_callback = |&id: &FuncId| program.callbacks(id).any(Signature::is_deep);
        let wants_heap = usage.all.allocates
            || program.unit.options.memory.is_some()
            || usage.all.callbacks && program.roots.iter().any(has_deep_callback);
        let without_heap = (!wants_heap).then(|| Self::assuming(program, usage, false));
        let without_heap = without_heap.filter(|flow| !flow.needs_heap());
        without_heap.unwrap_or_else(|| Self::assuming(program, usage, true))
    }

    fn assuming(program: &'a Program<'a>, usage: &Usage, has_heap: bool) -> Self {
        let frees = |id: FuncId| usage.needs[id.index()].frees;
        let (holdings, mut uses) =
            Holdings::find(program, has_heap.then(|| Strides::of(program)), frees);
        uses.stored.extend(usage.linked.iter().map(|&var| Origin::Variable(var)));
        let is_module = program.unit.closure.is_none();
        let mut found = vec![Origin::Table];
        for &id in &program.roots {
            let result = holdings.results.get(&id).into_iter().flatten();
            match program[id].signature.result {
                Some(Passing::Pointer(_, Access::Mut)) if !has_heap => uses.written.extend(result),
                Some(Passing::Pointer(..)) if !has_heap => {}
                _ => uses.stored.extend(result),
            }
            for (var, passing) in program.passings(id) {
                let is_address = passing.layout().is_none()
                    || matches!(passing, Passing::Pointer(..)) && is_module && has_heap;
                found.extend(is_address.then_some(Origin::Variable(var)));
            }
        }
        let loaded = reach([Origin::Table], uses.passed.iter().copied());
        let mut flow = Self {
            follows_stored: !uses.followed.is_disjoint(&loaded),
            found: reach(found, uses.passed.iter().copied()),
            thin_results: uses.dangling.clone(),
            holdings,
            has_heap,
            entries: Origins::new(),
            written: Origins::new(),
            lasting: Origins::new(),
            thin_arrivals: BTreeSet::new(),
        };
        flow.find_entries(&mut uses, usage);
        let written = uses.written.union(&flow.entries).copied();
        flow.written = reach(written, uses.passed.iter().map(|&(from, to)| (to, from)));
        flow.find_thin_arrivals(&uses);
        flow.find_lasting();
        flow
    }

    fn find_entries(&mut self, uses: &mut Uses, usage: &Usage) {
        let program = self.holdings.program;
        let frees = |id: FuncId| usage.needs[id.index()].frees;
        let params = program.reached().filter(|&id| frees(id)).flat_map(|id| &program[id].params);
        let kept = params.filter_map(|param| self.holdings.variables.get(param)).chain(&uses.kept);
        uses.stored.extend(kept.filter(|origins| self.is_found(origins)).flatten());
        // A result from the table may be a pointer to one of its own function's locals.
        loop {
            self.entries = reach(
                uses.stored.iter().copied(),
                uses.passed.iter().map(|&(from, to)| (to, from)),
            );
            let before = uses.stored.len();
            for (&id, origins) in &self.holdings.results {
                let has_frame = || usage.objects[id.index()].iter().any(|&var| self.has_entry(var));
                if origins.contains(&Origin::Table)
                    && (origins.len() == 1 || frees(id) || has_frame())
                {
                    self.thin_results.insert(id);
                    uses.stored.extend(origins);
                }
            }
            if uses.stored.len() == before {
                return;
            }
        }
    }

    /// A resolved pointer is passed through memory. Where a call will not be inlined, one word and
    /// a lookup cost less.
    fn find_thin_arrivals(&mut self, uses: &Uses) {
        let program = self.holdings.program;
        let objects =
            uses.passed.iter().map(|&(from, _)| from).filter(|from| from.object(program).is_some());
        let from_rust = program
            .roots
            .iter()
            .flat_map(|&id| &program[id].params)
            .map(|&var| Origin::Variable(var));
        let unlisted = objects.chain(from_rust).filter(|origin| !self.entries.contains(origin));
        let unlisted = reach(unlisted, uses.passed.iter().copied());
        for id in
            program.reached().filter(|&id| program.is_recursive(id) || program.is_dispatcher(id))
        {
            for &param in program[id].params.iter().filter(|_| self.has_heap) {
                let origin = Origin::Variable(param);
                if self.found.contains(&origin)
                    && !unlisted.contains(&origin)
                    && !self.is_returned(id, param)
                {
                    self.thin_arrivals.insert(param);
                }
            }
        }
    }

    fn find_lasting(&mut self) {
        let program = self.holdings.program;
        for id in program.reached() {
            let mut variables = program[id].params.clone();
            Stmt::each(&program[id].body, &mut |stmt| {
                if let Stmt::Declare(var, _) = stmt {
                    variables.push(*var);
                }
            });
            self.lasting.extend(
                variables.iter().filter_map(|var| self.holdings.variables.get(var)).flatten(),
            );
        }
    }

    /// Whether anything but a constant has an entry, or Rust needs one for a pointer in a struct.
    fn needs_heap(&self) -> bool {
        let program = self.holdings.program;
        let is_lent = |&id: &FuncId| {
            let is_number = |var| {
                program.passings(id).any(|(own, passing)| own == var && passing.layout().is_none())
            };
            program[id].params.iter().any(|&var| self.has_entry(var) && !is_number(var))
        };
        let is_given_pointers = |&id: &FuncId| {
            let mut layouts = program[id].signature.params.iter().filter_map(Passing::layout);
            program.unit.closure.is_none() && layouts.any(|layout| holds_pointer(program, &layout))
        };
        self.objects_with_entries().any(|var| !self.is_constant(var))
            || self.follows_stored && program.roots.iter().any(is_given_pointers)
            || program.roots.iter().any(is_lent)
    }

    pub fn objects_with_entries(&self) -> impl Iterator<Item = Var> {
        self.entries.iter().filter_map(|origin| origin.object(self.holdings.program))
    }

    pub fn has_entry(&self, var: Var) -> bool {
        self.entries.contains(&Origin::Variable(var))
    }

    /// Whether a local object must be made when its function begins, and not in its block.
    pub fn outlives_block(&self, var: Var) -> bool {
        self.has_entry(var) || self.lasting.contains(&Origin::Variable(var))
    }

    /// Whether an object is a Rust constant.
    pub fn is_constant(&self, var: Var) -> bool {
        let program = self.holdings.program;
        let variable = &program[var];
        let filled: usize = variable.image.runs().iter().map(|(_, bytes)| bytes.len()).sum();
        variable.home == Home::Global
            && (variable.read_only || !self.written.contains(&Origin::Variable(var)))
            && program.size(var) <= filled as u32 + MAX_PADDING
    }

    /// Whether a pointer with these origins may have been found in the table.
    fn is_found(&self, origins: &Origins) -> bool {
        origins.iter().any(|origin| self.found.contains(origin))
    }

    /// Whether the function's resolved result may come from this parameter.
    pub fn is_returned(&self, id: FuncId, param: Var) -> bool {
        self.result_borrows(id, Origin::Variable(param))
    }

    pub fn result_borrows(&self, id: FuncId, origin: Origin) -> bool {
        self.result(id) == Spelling::Resolved
            && self.holdings.results.get(&id).is_some_and(|origins| origins.contains(&origin))
    }

    pub fn result(&self, id: FuncId) -> Spelling {
        let is_pointer = self.holdings.program[id].result == Type::POINTER;
        resolved_if(is_pointer && !self.thin_results.contains(&id))
    }

    /// The spelling of a local, in a function that `frees` or does not.
    pub fn local(&self, var: Var, frees: bool) -> Spelling {
        let is_found =
            self.holdings.variables.get(&var).is_some_and(|origins| self.is_found(origins));
        resolved_if(self.holdings.program[var].ty == Type::POINTER && !(frees && is_found))
    }

    /// The spelling of the argument for a parameter.
    pub fn argument(&self, param: Var, frees: bool) -> Spelling {
        if self.thin_arrivals.contains(&param) { Spelling::Thin } else { self.local(param, frees) }
    }

    /// Whether the value of `expr` must be thin in a function that may free.
    pub fn may_be_found(&self, expr: &Expr) -> bool {
        expr.ty == Type::POINTER && self.is_found(&self.holdings.origins(expr))
    }
}

/// Whether there is a pointer to data in it.
fn holds_pointer(program: &Program, layout: &Layout) -> bool {
    match layout.item {
        Item::Scalar(_) => layout.pointee.is_some(),
        Item::Struct(id) => {
            program.unit[id].fields.iter().any(|field| holds_pointer(program, &field.layout))
        }
    }
}

fn resolved_if(condition: bool) -> Spelling {
    if condition { Spelling::Resolved } else { Spelling::Thin }
}
