//! Skips blocks that only jump, joins blocks that always follow one another, drops those that
//! cannot be reached, and lays out the rest by rank.
//!
//! ```text
//! a: x = 1; jump b        →    a: x = 1; return x
//! b: jump c
//! c: return x
//! ```

use crate::flow;
use crate::ir::{Function, Kind};
use std::{cmp::Reverse, collections::BinaryHeap};

pub fn run(function: &mut Function) {
    skip_jumps(function);
    drop_unreachable(function);
    let entries = flow::entries(function);
    let mut joined = false;
    for index in 0..function.blocks.len() {
        while let Some(next) =
            function.blocks[index].insts.last().and_then(|_| function.blocks[index].jump())
            && entries[next] == 1
            && next > index
        {
            let next = std::mem::take(&mut function.blocks[next]);
            let block = &mut function.blocks[index];
            block.insts.pop();
            block.insts.extend(next.insts);
            (block.targets, joined) = (next.targets, true);
        }
    }
    if joined {
        drop_unreachable(function);
    }
}

fn skip_jumps(function: &mut Function) {
    let mut leads_to: Vec<usize> = (0..function.blocks.len()).collect();
    for (index, block) in function.blocks.iter().enumerate().skip(1).rev() {
        if let (Some(to), []) = (block.jump(), block.body()) {
            leads_to[index] = leads_to[to];
        }
    }
    for block in &mut function.blocks {
        block.targets.iter_mut().for_each(|to| *to = leads_to[*to]);
        if block.exit().kind != Kind::Return
            && block.targets.len() > 1
            && block.targets.iter().all(|&to| to == block.targets[0])
        {
            block.end_with_jump(block.targets[0]);
        }
    }
}

/// Gives the new place of each block that is left. Each has a predecessor before it.
pub fn drop_unreachable(function: &mut Function) -> Vec<usize> {
    const UNSEEN: usize = usize::MAX;
    let mut places = vec![UNSEEN; function.blocks.len()];
    let (mut blocks, mut ready) =
        (Vec::with_capacity(places.len()), BinaryHeap::from([Reverse((0, 0))]));
    while let Some(Reverse((_, index))) = ready.pop() {
        places[index] = blocks.len();
        let block = std::mem::take(&mut function.blocks[index]);
        for &to in &block.targets {
            if places[to] == UNSEEN {
                places[to] = 0;
                ready.push(Reverse((function.blocks[to].rank, to)));
            }
        }
        blocks.push(block);
    }
    for (rank, block) in blocks.iter_mut().enumerate() {
        block.rank = rank;
        block.targets.iter_mut().for_each(|to| *to = places[*to]);
    }
    function.blocks = blocks;
    places
}
