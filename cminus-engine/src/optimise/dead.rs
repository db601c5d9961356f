//! Removes what nothing reads.
//!
//! ```text
//! t = add a, 1; p = begin v; x = load q    →    begin v; load q
//! ```
//!
//! What can trap stays, and so does a local, but both lose their destinations.

use crate::ir::{Function, Kind, Named};
use cminus_runtime::Verified;

pub fn run(function: &mut Function, source: &Verified) {
    let mut uses = function.uses();
    for index in (0..function.blocks.len()).rev() {
        let mut insts = std::mem::take(&mut function.blocks[index].insts);
        insts.reverse();
        insts.retain_mut(|inst| {
            let is_unread = match inst.dst {
                Some(dst) => {
                    uses[dst.index()] as usize == inst.reads().filter(|&reg| reg == dst).count()
                }
                None => matches!(inst.kind, Kind::Load(_)),
            };
            let is_idle = inst.kind == Kind::Move && inst.dst == inst.args[0].reg();
            let is_harmless = || {
                let place =
                    Named::of(inst, function, source).and_then(|named| named.fixed_place(inst));
                inst.is_pure() || matches!(inst.kind, Kind::Read(_)) || place.is_some()
            };
            if is_idle || is_unread && is_harmless() {
                inst.reads().for_each(|reg| uses[reg.index()] -= 1);
                return false;
            }
            if is_unread && matches!(inst.kind, Kind::Load(_) | Kind::Begin(_)) {
                inst.dst = None;
            }
            true
        });
        insts.reverse();
        function.blocks[index].insts = insts;
    }
}
