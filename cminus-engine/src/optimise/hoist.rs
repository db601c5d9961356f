//! Moves what a loop computes the same each time to just before it.
//!
//! ```text
//! loop { t = times i, 100; u = add t, j; … }    →    t = times i, 100; loop { u = add t, j; … }
//! ```
//!
//! Safe for a pure instruction whose register is assigned once and whose operands the loop leaves
//! alone, and for a check that the loop makes before it does anything else that can be seen.
//! Loads stay: Rust may change a global while a machine is out of fuel.

use super::tidy;
use crate::flow::{self, Dominators};
use crate::ir::{Block, Function, Inst, Kind};

/// The work is a loop's size for each loop round it, so it stops after this many.
const MAX_LEVELS: i32 = 8;

pub fn run(function: &mut Function) {
    if !add_preheaders(function) {
        return;
    }
    let (dominators, definitions) = (Dominators::of(function), function.definitions());
    let (predecessors, depths) = (flow::predecessors(function), flow::loop_depths(function));
    // For each register, the last loop that was seen to assign it.
    let mut assigned_in = vec![usize::MAX; function.regs as usize];
    for range in flow::loops(function).into_iter().filter(flow::is_tight) {
        let (header, before) = (range.start, range.start - 1);
        let is_only_way_in = predecessors[header]
            .iter()
            .all(|&from| from == before || dominators.dominates(header, from));
        let is_shallow =
            depths[range.clone()].iter().all(|depth| depth - depths[header] < MAX_LEVELS);
        if !is_only_way_in || !is_shallow || function.blocks[before].jump() != Some(header) {
            continue;
        }
        let assigned = function.blocks[range.clone()].iter().flat_map(|block| &block.insts);
        assigned.filter_map(|inst| inst.dst).for_each(|dst| assigned_in[dst.index()] = header);
        let mut hoisted = Vec::new();
        for index in range.filter(|&index| dominators.dominates(header, index)) {
            let mut is_first = index == header;
            function.blocks[index].insts.retain(|inst| {
                let can_move = match inst.dst {
                    Some(dst) => inst.is_pure() && definitions[dst.index()] == 1,
                    None => is_first && matches!(inst.kind, Kind::Bound(_)),
                };
                let moves = can_move && inst.reads().all(|reg| assigned_in[reg.index()] != header);
                is_first &= moves || inst.is_pure() || matches!(inst.kind, Kind::Read(_));
                if moves {
                    inst.dst.into_iter().for_each(|dst| assigned_in[dst.index()] = usize::MAX);
                    hoisted.push(*inst);
                }
                !moves
            });
        }
        let insts = &mut function.blocks[before].insts;
        insts.splice(insts.len() - 1..insts.len() - 1, hoisted);
    }
}

/// Puts an empty block before each loop, through which all that comes from above enters it.
/// Says whether there is any loop.
pub fn add_preheaders(function: &mut Function) -> bool {
    let loops = flow::loops(function);
    if loops.is_empty() {
        return false;
    }
    let predecessors = flow::predecessors(function);
    for header in loops.into_iter().map(|range| range.start) {
        let preheader = function.blocks.len();
        for &from in predecessors[header].iter().filter(|&&from| from < header) {
            function.blocks[from]
                .targets
                .iter_mut()
                .filter(|to| **to == header)
                .for_each(|to| *to = preheader);
        }
        let jump = Inst::new(Kind::Jump, None, &[], function.blocks[header].insts[0].site);
        function.blocks.push(Block { insts: vec![jump], targets: vec![header], rank: header - 1 });
    }
    tidy::drop_unreachable(function);
    true
}
