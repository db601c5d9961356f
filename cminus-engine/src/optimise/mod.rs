//! The optimiser: small passes over register code, one to a file, each close to linear in time.
//!
//! None changes a result, the output before a trap, or a trap's kind or position.

mod aliases;
mod budget;
mod coalesce;
mod conjunctions;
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
mod webs;

pub(crate) use simplify::comparison;
pub use simplify::{inverse, mirror};
pub use webs::run as split_webs;

use crate::ir::{Function, Kind, Program};
use crate::translate::translate;
use budget::{Budget, Room};
use cminus_runtime::{FuncId, Verified, call_groups};

const MAX_ROUNDS: u32 = 4;

/// The register code of `source` as it is translated, with no optimisation.
pub fn plain(source: &Verified) -> Program {
    let mut program = translate(source);
    for function in &mut program.functions {
        tidy::run(function);
        webs::initialise(function);
    }
    program
}

/// The same, optimised. Callees come first, so that what is inlined is small already.
pub fn optimised(source: &Verified) -> Program {
    let mut program = translate(source);
    let callees = |function: &Function| {
        function
            .insts()
            .filter_map(|inst| if let Kind::Call(id) = inst.kind { Some(id) } else { None })
            .collect()
    };
    let graph: Vec<Vec<FuncId>> = program.functions.iter().map(callees).collect();
    let mut budget = Budget::new(&program);
    for id in call_groups(&graph).into_iter().flatten() {
        let mut function = std::mem::take(&mut program.functions[id.index()]);
        budget.spend_on(&mut function, |function, room| {
            inline::callees(function, &mut program, room);
            improve(function, &program, source, room);
            if inline::itself(function, id, &mut program.sites, room) {
                improve(function, &program, source, room);
            }
        });
        program.functions[id.index()] = function;
    }
    program
}

fn improve(function: &mut Function, program: &Program, source: &Verified, room: &mut Room) {
    tidy::run(function);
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
    let mut has_changed = select::run(function) | duplicate::run(function);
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
