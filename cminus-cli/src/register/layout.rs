//! Makes every branch fall through to the next block when its test fails, as a machine's does.
//!
//! ```text
//! a: if x < y then c else d    →    a: if x < y then c else a'
//! b: …                              a': jump d
//! ```
//!
//! Afterwards a block runs all its instructions, so counting blocks counts instructions.

use cminus_engine::inverse;
use cminus_engine::ir::{Block, Function, Inst, Kind};

pub fn run(function: &mut Function) {
    let (mut places, mut blocks, mut falling) = (Vec::new(), Vec::new(), Vec::new());
    for (mut block, next) in std::mem::take(&mut function.blocks).into_iter().zip(1..) {
        places.push(blocks.len());
        let mut detour = None;
        if let Some(exit) = block.insts.last_mut()
            && let Kind::Branch(test) = exit.kind
        {
            if block.targets[0] == next {
                exit.kind = Kind::Branch(inverse(test));
                block.targets.reverse();
            }
            if block.targets[1] != next {
                let jump = detour.insert(Block::default());
                jump.insts.push(Inst::new(Kind::Jump, None, &[], exit.site));
                jump.targets.push(block.targets[1]);
            }
            block.targets.pop();
            falling.push(blocks.len());
        }
        blocks.push(block);
        blocks.extend(detour);
    }
    blocks.iter_mut().flat_map(|block| &mut block.targets).for_each(|to| *to = places[*to]);
    falling.into_iter().for_each(|place| blocks[place].targets.push(place + 1));
    function.blocks = blocks;
}
