//! The shape of a function's control flow: predecessors, dominators and loops.
//!
//! A loop here is a range of blocks, from the target of a backward jump to the last block that can
//! jump back into the range. Any path from a block to one that it dominates stays between them in
//! the layout, or within a loop that starts between them. The passes rely on that.

use crate::ir::Function;
use std::ops::Range;

pub fn predecessors(function: &Function) -> Vec<Vec<usize>> {
    let mut predecessors = vec![Vec::new(); function.blocks.len()];
    for (from, block) in function.blocks.iter().enumerate() {
        block.targets.iter().for_each(|&to| predecessors[to].push(from));
    }
    predecessors
}

/// For each block, how many edges lead to it.
pub fn entries(function: &Function) -> Vec<u32> {
    let mut counts = vec![0; function.blocks.len()];
    function.blocks.iter().for_each(|block| block.targets.iter().for_each(|&to| counts[to] += 1));
    counts
}

/// The loops, by their first blocks from last to first, so inner ones before outer ones.
pub fn loops(function: &Function) -> Vec<Range<usize>> {
    let mut ends = vec![0; function.blocks.len()];
    for (from, block) in function.blocks.iter().enumerate() {
        block.targets.iter().filter(|&&to| to <= from).for_each(|&to| ends[to] = from + 1);
    }
    let (mut loops, mut outermost) = (Vec::new(), Vec::<Range<usize>>::new());
    for (start, mut end) in ends.into_iter().enumerate().rev().filter(|&(_, end)| end > 0) {
        while let Some(inner) = outermost.pop_if(|inner| inner.start < end) {
            end = end.max(inner.end);
        }
        outermost.push(start..end);
        loops.push(start..end);
    }
    loops
}

/// Whether a turn of the loop is likely to run much of it, unlike one of an interpreter's main loop.
pub fn is_tight(blocks: &Range<usize>) -> bool {
    blocks.len() <= 128
}

/// For each block, whether it is in a loop that [`is_tight`].
pub fn in_tight_loops(function: &Function) -> Vec<bool> {
    let depths = depths_in(function, loops(function).into_iter().filter(is_tight));
    depths.into_iter().map(|depth| depth > 0).collect()
}

/// For each block, how many loops it is in.
pub fn loop_depths(function: &Function) -> Vec<i32> {
    depths_in(function, loops(function))
}

fn depths_in(function: &Function, loops: impl IntoIterator<Item = Range<usize>>) -> Vec<i32> {
    let mut changes = vec![0; function.blocks.len() + 1];
    for range in loops {
        changes[range.start] += 1;
        changes[range.end] -= 1;
    }
    let depths = changes.into_iter().scan(0, |depth, change| {
        *depth += change;
        Some(*depth)
    });
    depths.collect()
}

/// The most instructions that can run, with no backward jump, before each block and then in all.
/// Fuel is charged by these.
pub fn distances(function: &Function) -> Vec<u32> {
    let count = function.blocks.len();
    let mut distances = vec![0; count + 1];
    for (index, block) in function.blocks.iter().enumerate() {
        let end = distances[index] + block.insts.len() as u32;
        let later = block.targets.iter().chain([&count]).filter(|&&to| to > index);
        later.for_each(|&to| distances[to] = distances[to].max(end));
    }
    distances
}

/// The fuel for going from the end of block `from` to block `to`: none, unless that is backwards.
pub fn jump_cost(function: &Function, distances: &[u32], from: usize, to: usize) -> u32 {
    let round =
        (distances[from] + function.blocks[from].insts.len() as u32).saturating_sub(distances[to]);
    if to > from { 0 } else { round.max(1) }
}

/// For each block, the numbers in a walk of the dominator tree of the blocks that it dominates.
pub struct Dominators(Vec<Range<u32>>);

impl Dominators {
    /// The algorithm of Cooper, Harvey and Kennedy.
    pub fn of(function: &Function) -> Self {
        let (predecessors, count) = (predecessors(function), function.blocks.len());
        let mut parents = vec![usize::MAX; count];
        parents[0] = 0;
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for block in 1..count {
                // Last first, so that a long chain of `else if`s is climbed only once.
                let known = predecessors[block]
                    .iter()
                    .rev()
                    .copied()
                    .filter(|&before| parents[before] != usize::MAX);
                let parent = known.reduce(|mut a, mut b| {
                    while a != b {
                        if a > b { a = parents[a] } else { b = parents[b] }
                    }
                    a
                });
                let parent = parent.unwrap_or(0);
                changed |= std::mem::replace(&mut parents[block], parent) != parent;
            }
        }
        let mut sizes = vec![1; count];
        (1..count).rev().for_each(|block| sizes[parents[block]] += sizes[block]);
        let (mut ranges, mut next) = (vec![0..sizes[0]; count], vec![1; count]);
        for block in 1..count {
            let start = next[parents[block]];
            next[parents[block]] += sizes[block];
            (ranges[block], next[block]) = (start..start + sizes[block], start + 1);
        }
        Self(ranges)
    }

    /// Whether every path to `block` passes `dominator`.
    pub fn dominates(&self, dominator: usize, block: usize) -> bool {
        self.0[dominator].contains(&self.0[block].start)
    }
}
