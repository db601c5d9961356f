//! Replaces a jump to a short block that decides where to go with a copy of that block.
//!
//! ```text
//! top: if i >= n, end          if i >= n, end
//!      …                  →    body: …
//!      jump top                if i < n, body
//! ```
//!
//! That tests a loop at its bottom, and lets a branch on what an inlined function returned be
//! folded. It is always safe.

use super::tidy;
use crate::ir::{Function, Inst, Kind};

/// The most instructions to copy, for a loop's test and for any other block.
const MAX_TEST: usize = 8;
const MAX_TAIL: usize = 3;

/// Says whether it changed anything.
pub fn run(function: &mut Function) -> bool {
    let (mut is_header, mut changed) = (vec![false; function.blocks.len()], false);
    crate::flow::loops(function).into_iter().for_each(|range| is_header[range.start] = true);
    for index in (0..function.blocks.len()).rev() {
        let Some(to) = function.blocks[index].jump().filter(|&to| to != index) else { continue };
        let target = &function.blocks[to];
        let is_worthwhile = match target.exit().kind {
            _ if !target.insts.iter().all(Inst::can_repeat) => false,
            // A test that does not leave the loop would split it into two.
            Kind::Branch(_) if to < index => {
                target.insts.len() <= MAX_TEST
                    && target.targets.iter().any(|&next| next > index || next < to)
            }
            Kind::Branch(_) if to == index + 1 => !is_header[to] && target.insts.len() == 1,
            Kind::Branch(_) | Kind::Return => !is_header[to] && target.insts.len() <= MAX_TAIL,
            _ => false,
        };
        if is_worthwhile {
            let (insts, targets) = (target.insts.clone(), target.targets.clone());
            let block = &mut function.blocks[index];
            block.insts.pop();
            block.insts.extend(insts);
            (block.targets, changed) = (targets, true);
        }
    }
    if changed {
        tidy::run(function);
    }
    changed
}
