//! The optimiser: small passes over register code, one to a file, each close to linear in time.
//!
//! None changes a result, the output before a trap, or a trap's kind or position.

mod aliases;
pub(crate) mod budget;
mod coalesce;
mod conjunctions;
pub(crate) mod copies;
mod dead;
mod duplicate;
pub(crate) mod hoist;
mod inline;
mod ranges;
mod scalars;
mod select;
mod simplify;
pub(crate) mod tidy;
mod unroll;
mod values;
pub(crate) mod webs;

pub(crate) use simplify::comparison;
pub use simplify::{inverse, mirror};
pub use webs::run as split_webs;

use crate::ir::{Function, Program};
use crate::translate::{calls, outline, translate};
use budget::Room;
use cminus_runtime::{FuncId, Verified, call_cycles};

const MAX_ROUNDS: u32 = 4;

/// The register code of `source` as it is translated, with no optimisation.
pub fn plain(source: &Verified) -> Program {
    let mut program = outline(source);
    for (function, id) in program.functions.iter_mut().zip((0..).map(FuncId)) {
        *function = translate(source, id);
        tidy::run(function);
        webs::initialise(function);
    }
    program
}

/// The same, optimised.
pub fn optimised(source: &Verified) -> Program {
    let mut optimiser = Optimiser::new(source);
    for id in (0..source.code().functions.len() as u32).map(FuncId) {
        optimiser.function(id, source);
    }
    optimiser.program
}

/// Optimises a program's functions one by one.
pub(crate) struct Optimiser {
    /// A function that has not been asked for has no blocks.
    pub program: Program,
    /// For each function, whether it can call itself without going through a pointer.
    recurses: Vec<bool>,
}

/// A function that waits for the callees that it may inline.
struct Waiting {
    id: FuncId,
    function: Function,
    candidates: Vec<FuncId>,
}

impl Optimiser {
    pub fn new(source: &Verified) -> Self {
        let callees = |function| calls(source, function).filter_map(|kind| kind.callee()).collect();
        let graph: Vec<Vec<FuncId>> = source.code().functions.iter().map(callees).collect();
        let recurses = call_cycles(&graph).iter().map(Option::is_some).collect();
        Self { program: outline(source), recurses }
    }

    /// One that has nothing left to do.
    pub fn finished(program: Program) -> Self {
        Self { recurses: vec![false; program.functions.len()], program }
    }

    /// Callees come first, so that what is inlined is small already. A chain of them may be too
    /// long for recursion.
    pub fn function(&mut self, id: FuncId, source: &Verified) -> &Function {
        let mut path = Vec::from_iter(self.begin(id, source));
        while let Some(mut waiting) = path.pop() {
            match waiting.candidates.pop() {
                Some(callee) => {
                    path.extend([waiting].into_iter().chain(self.begin(callee, source)))
                }
                None => self.finish(waiting.id, waiting.function, source),
            }
        }
        &self.program.functions[id.index()]
    }

    /// Translates a function, unless that has been done.
    fn begin(&self, id: FuncId, source: &Verified) -> Option<Waiting> {
        self.program.functions[id.index()].blocks.is_empty().then(|| {
            let function = translate(source, id);
            let policy = inline::Policy::new(id, &self.recurses, source);
            Waiting { id, candidates: policy.candidates(&function), function }
        })
    }

    fn finish(&mut self, id: FuncId, mut function: Function, source: &Verified) {
        let (program, policy) =
            (&mut self.program, inline::Policy::new(id, &self.recurses, source));
        let room = &mut Room::new(&function, program.functions.len());
        inline::callees(&mut function, program, &policy, room);
        improve(&mut function, program, source, room);
        if self.recurses[id.index()] && inline::itself(&mut function, id, &mut program.sites, room)
        {
            improve(&mut function, program, source, room);
        }
        program.functions[id.index()] = function;
    }
}

fn improve(function: &mut Function, program: &Program, source: &Verified, room: &mut Room) {
    tidy::run(function);
    copies::run(function);
    // Without webs, no pass knows which registers are assigned once.
    if !webs::run(function) {
        return;
    }
    let propagate = |function: &mut Function| {
        values::run(function, &program.tables, source);
        dead::run(function, source);
        tidy::run(function);
    };
    conjunctions::run(function);
    coalesce::run(function);
    propagate(function);
    // What an inlined function returned is now tested directly.
    conjunctions::run(function);
    let mut has_changed = copies::run(function) | select::run(function) | duplicate::run(function);
    // Unrolling makes indices constant, which frees arrays, which may let an outer loop unroll.
    for round in 0..MAX_ROUNDS {
        has_changed |= unroll::run(function, room) | scalars::run(function, source);
        if !std::mem::take(&mut has_changed) && round > 0 {
            break;
        }
        if !webs::run(function) {
            return;
        }
        hoist::run(function);
        propagate(function);
    }
    ranges::run(function);
    coalesce::run(function);
    tidy::run(function);
}
