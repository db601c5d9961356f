//! Makes the destination of each operator its first operand too.
//!
//! ```text
//! c = sub a, b    →    c = a; c = sub c, b
//! b = add a, b    →    b = add b, a
//! b = sub a, b    →    t = a; t = sub t, b; b = t
//! ```

use super::frame::Frame;
use cminus_engine::ir::{Function, Inst, Kind, Operand, Reg};
use cminus_engine::mirror;

/// Whether `inst` would name more than two addresses.
pub fn is_restricted(inst: &Inst) -> bool {
    matches!(inst.kind, Kind::Op(_) | Kind::Select | Kind::Index(_)) && inst.args.len() > 1
}

pub fn run(function: &mut Function, frame: &mut Frame) {
    for block in 0..function.blocks.len() {
        let mut out = Vec::new();
        for mut inst in std::mem::take(&mut function.blocks[block].insts) {
            let Some(dst) = inst.dst.filter(|_| is_restricted(&inst)) else {
                out.push(inst);
                continue;
            };
            // A temporary can be worked on where it is, and so can the destination.
            if let [first, Operand::Reg(second)] = inst.args[..]
                && first.reg().is_none_or(|reg| frame.is_variable(reg) && reg != dst)
                && !frame.is_variable(second)
            {
                prefer_first(&mut inst, second);
            }
            prefer_first(&mut inst, dst);
            let first = inst.args[0];
            let clobbers = first != dst.into() && inst.args.contains(&dst.into());
            let work = if clobbers { frame.fresh(function, frame.holds(dst)) } else { dst };
            let copy = |to: Reg, from: Operand| {
                (from != to.into()).then(|| Inst::new(Kind::Move, Some(to), &[from], inst.site))
            };
            let (before, after) = (copy(work, first), copy(dst, work.into()));
            (inst.dst, inst.args[0]) = (Some(work), work.into());
            out.extend([before, Some(inst), after].into_iter().flatten());
        }
        function.blocks[block].insts = out;
    }
}

/// Swaps the operands of `inst` if that puts `reg` first, and an operator does the same that way.
pub fn prefer_first(inst: &mut Inst, reg: Reg) {
    if let (Kind::Op(op) | Kind::Branch(op), [a, b]) = (&mut inst.kind, &mut inst.args[..])
        && *b == reg.into()
        && let Some(mirror) = mirror(*op)
    {
        *op = mirror;
        std::mem::swap(a, b);
    }
}
