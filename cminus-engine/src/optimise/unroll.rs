//! Writes out a short loop whose number of turns is known.
//!
//! ```text
//! i = 0; l: x = add x, i; i = add i, 1; if i < 2, l    →    i = 0; x = add x, i; i = add i, 1;
//!                                                           x = add x, i; i = add i, 1
//! ```
//!
//! Safe for a loop of one block with one way in, when running it on the constants that are set
//! just before it decides every test.

use super::budget::Room;
use super::tidy;
use crate::flow;
use crate::ir::{Function, Inst, Kind, Operand, Reg};

/// The most instructions that one loop may become.
const MAX_SIZE: usize = 128;
/// How far before the loop its constants are looked for.
const LOOKBACK: usize = 64;

/// Says whether it changed anything.
pub fn run(function: &mut Function, room: &mut Room) -> bool {
    let (entries, mut changed) = (flow::entries(function), false);
    for index in (1..function.blocks.len()).filter(|&index| entries[index] == 2) {
        let (before, block) = (&function.blocks[index - 1], &function.blocks[index]);
        let (Kind::Branch(_), &[then, otherwise]) = (block.exit().kind, &block.targets[..]) else {
            continue;
        };
        if !before.targets.contains(&index)
            || !block.targets.contains(&index)
            || !block.insts.iter().all(Inst::can_repeat)
        {
            continue;
        }
        let setup = &before.insts[before.insts.len().saturating_sub(LOOKBACK)..];
        if let Some(turns) = turns(setup, &block.insts, then == index)
            && room.take((turns - 1) * block.body().len())
        {
            let (block, body) = (block.clone(), &mut function.blocks[index]);
            body.insts.splice(0..0, block.body().repeat(turns - 1));
            body.end_with_jump(if then == index { otherwise } else { then });
            changed = true;
        }
    }
    if changed {
        tidy::run(function);
    }
    changed
}

/// How often `body` runs after `setup`, if its test being `repeats` starts it again.
fn turns(setup: &[Inst], body: &[Inst], repeats: bool) -> Option<usize> {
    let mut known = Vec::new();
    setup.iter().for_each(|inst| _ = evaluate(inst, &mut known));
    for turn in 1..=MAX_SIZE / body.len() {
        let test = body.iter().fold(None, |_, inst| evaluate(inst, &mut known))?;
        if (test != 0) != repeats {
            return Some(turn);
        }
    }
    None
}

/// Runs `inst` on the registers whose words are `known`.
fn evaluate(inst: &Inst, known: &mut Vec<(Reg, u64)>) -> Option<u64> {
    let word = |index: usize| match inst.args.get(index) {
        Some(&Operand::Reg(reg)) => {
            known.iter().find_map(|&(known, word)| (known == reg).then_some(word))
        }
        Some(&Operand::Const(word)) => Some(word),
        None => Some(0),
    };
    let result = match inst.kind {
        Kind::Move => word(0),
        Kind::Op(op) | Kind::Branch(op) => word(0).zip(word(1)).and_then(|(a, b)| op.apply(a, b)),
        _ => None,
    };
    known.retain(|&(reg, _)| Some(reg) != inst.dst);
    known.extend(inst.dst.zip(result));
    result
}
