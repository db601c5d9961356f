//! Removes what nothing reads, and checks that the next access makes anyway.
//!
//! ```text
//! t = add a, 1; check p, i; x = load p, i    →    x = load p, i
//! ```
//!
//! What can trap stays, so a load that nothing reads becomes a check.

use crate::ir::{Function, Inst, Kind};

pub fn run(function: &mut Function) {
    let mut uses = function.uses();
    for block in function.blocks.iter_mut().rev() {
        let mut kept = block.insts.len();
        for at in (0..block.insts.len()).rev() {
            let mut inst = block.insts[at];
            let is_unread = inst.dst.is_some_and(|dst| {
                uses[dst.index()] as usize == inst.reads().filter(|&reg| reg == dst).count()
            });
            if is_unread && matches!(inst.kind, Kind::Load(_)) {
                (inst.kind, inst.dst) = (Kind::Check, None);
            }
            let is_idle = inst.kind == Kind::Move && inst.dst == inst.args[0].reg();
            let is_harmless = inst.is_pure() || matches!(inst.kind, Kind::Read(_));
            if is_idle
                || is_unread && is_harmless
                || inst.kind == Kind::Check && absorb(&inst, &mut block.insts[kept..])
            {
                inst.reads().for_each(|reg| uses[reg.index()] -= 1);
            } else {
                kept -= 1;
                block.insts[kept] = inst;
            }
        }
        block.insts.drain(..kept);
    }
}

/// Lets the first thing in `rest` that can be seen make `check`, if it is the same access.
fn absorb(check: &Inst, rest: &mut [Inst]) -> bool {
    let is_unseen = |inst: &Inst| inst.is_pure() && inst.dst.is_none_or(|dst| !check.touches(dst));
    let next = rest.iter_mut().take(8).find(|inst| !is_unseen(inst));
    let same = next.filter(|it| {
        matches!(it.kind, Kind::Load(_) | Kind::Store(_)) && it.args[..2] == check.args[..]
    });
    same.map(|access| access.site = check.site).is_some()
}
