//! Which registers hold a value that may still be read.

use crate::flow;
use crate::ir::{Function, Reg};

/// For each block, the registers that are live at its start, in rising order. `None` if there are
/// so many that finding them would take more than linear time.
pub fn live_in(function: &Function) -> Option<Vec<Vec<Reg>>> {
    const NONE: usize = usize::MAX;
    let (blocks, regs) = (function.blocks.len(), function.regs as usize);
    // Each block that reads a register before assigning it, and each that assigns one.
    let (mut exposed, mut assigned) = (Vec::new(), Vec::new());
    let (mut last_touched, mut is_exposed) = (vec![NONE; regs], vec![false; regs]);
    for (index, block) in function.blocks.iter().enumerate() {
        for inst in &block.insts {
            for reg in inst.reads() {
                if std::mem::replace(&mut last_touched[reg.index()], index) != index {
                    exposed.push((reg, index));
                    is_exposed[reg.index()] = true;
                }
            }
            if let Some(dst) = inst.dst {
                last_touched[dst.index()] = index;
                assigned.push((dst, index));
            }
        }
    }
    assigned.retain(|(reg, _)| is_exposed[reg.index()]);
    exposed.sort_unstable();
    assigned.sort_unstable();

    let predecessors = flow::predecessors(function);
    let (mut live, mut assigns) = (vec![Vec::<Reg>::new(); blocks], vec![None; blocks]);
    let (mut budget, mut assigned) =
        (200 * function.size() + 100_000, assigned.into_iter().peekable());
    let mut pending = Vec::new();
    for uses in exposed.chunk_by(|a, b| a.0 == b.0) {
        let reg = uses[0].0;
        while let Some((_, block)) = assigned.next_if(|&(assigned, _)| assigned == reg) {
            assigns[block] = Some(reg);
        }
        pending.extend(uses.iter().map(|&(_, block)| block));
        while let Some(block) = pending.pop() {
            if live[block].last() != Some(&reg) {
                live[block].push(reg);
                budget = budget.checked_sub(1 + predecessors[block].len())?;
                pending.extend(
                    predecessors[block].iter().filter(|&&before| assigns[before] != Some(reg)),
                );
            }
        }
    }
    Some(live)
}

/// For each register, whether some block reads it without having assigned it.
pub fn outlive_blocks(function: &Function) -> Vec<bool> {
    let mut assigned_in = vec![None; function.regs as usize];
    let mut outlives = vec![false; function.regs as usize];
    for (index, block) in function.blocks.iter().enumerate() {
        for inst in &block.insts {
            for reg in inst.reads() {
                outlives[reg.index()] |= assigned_in[reg.index()] != Some(index);
            }
            if let Some(dst) = inst.dst {
                assigned_in[dst.index()] = Some(index);
            }
        }
    }
    outlives
}
