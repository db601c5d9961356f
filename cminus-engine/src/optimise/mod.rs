//! The optimiser: small passes over register code, one to a file, each close to linear in time.
//!
//! None changes a result, the output before a trap, or a trap's kind or position.

mod coalesce;
mod conjunctions;
mod dead;
mod duplicate;
mod hoist;
mod inline;
mod select;
mod simplify;
pub(crate) mod tidy;
mod values;
mod webs;

pub(crate) use simplify::{comparison, inverse, mirror};

use crate::flow;
use crate::ir::{Function, Kind, Program};
use crate::translate::translate;
use cminus_runtime::{FuncId, Verified, call_groups};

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
            .filter_map(|it| if let Kind::Call(id) = it.kind { Some(id) } else { None })
            .collect()
    };
    let graph: Vec<Vec<FuncId>> = program.functions.iter().map(callees).collect();
    for id in call_groups(&graph).into_iter().flatten() {
        let mut function = std::mem::take(&mut program.functions[id.index()]);
        inline::callees(&mut function, &mut program);
        improve(&mut function, &program.tables);
        if inline::itself(&mut function, id, &mut program.sites) {
            improve(&mut function, &program.tables);
        }
        program.functions[id.index()] = function;
    }
    program
}

fn improve(function: &mut Function, tables: &[Vec<i64>]) {
    tidy::run(function);
    // Without webs, no pass knows which registers are assigned once.
    if !webs::run(function) {
        return;
    }
    conjunctions::run(function);
    values::run(function, tables);
    dead::run(function);
    if function.blocks.len() > 1 {
        tidy::run(function);
        select::run(function);
        duplicate::run(function);
        if !webs::run(function) {
            return;
        }
        if !flow::loops(function).is_empty() {
            hoist::run(function);
        }
        values::run(function, tables);
        dead::run(function);
    }
    coalesce::run(function);
    tidy::run(function);
}
