//! Removes moves within a block, in four ways.
//!
//! ```text
//! t = add a, b; …; x = t                →    x = add a, b; …
//! t = add x, 1; f(x); x = t             →    f(x); x = add x, 1
//! t = i; i = add i, 1; x = load p, t    →    x = load p, i; i = add i, 1
//! t = n; n = add n, -1; if t != 0       →    n = add n, -1; if n != -1
//! ```
//!
//! Safe where every read of `t` is near, and nothing in between touches the other register.

use super::webs::rename_reads;
use crate::ir::{Function, Inst, Kind, Operand, Reg};
use cminus_runtime::Op;

/// How many instructions apart the two ends may be.
const WINDOW: usize = 12;

pub fn run(function: &mut Function) {
    let (definitions, mut uses) = (function.definitions(), function.uses());
    for block in &mut function.blocks {
        for at in 0..block.insts.len() {
            let inst = block.insts[at];
            let (Kind::Move, Some(to), Some(from)) = (inst.kind, inst.dst, inst.reads().next())
            else {
                continue;
            };
            let end = block.insts.len().min(at + WINDOW);
            let (reads_from, reads_to) = (uses[from.index()] as usize, uses[to.index()] as usize);
            if to == from {
                continue;
            } else if definitions[from.index()] == 1
                && compute_in_place(&mut block.insts[..end], at, (to, from), reads_from)
            {
                uses[to.index()] += reads_from as u32 - 1;
            } else if definitions[from.index()] == 1
                && reads_from == 1
                && compute_late(&mut block.insts[..=at], to, from)
            {
                continue;
            } else if definitions[to.index()] == 1
                && delay_update(&mut block.insts[at..end], (to, from), reads_to)
            {
                uses[from.index()] += reads_to as u32;
            }
        }
        block.insts.retain(|inst| inst.kind != Kind::Move || inst.dst != inst.args[0].reg());
    }
}

/// How many of `insts` it takes to hold all `count` reads of `reg`.
fn reach(insts: &[Inst], reg: Reg, mut count: usize) -> Option<usize> {
    let last = insts.iter().position(|inst| {
        count -= inst.reads().filter(|&read| read == reg).count().min(count);
        count == 0
    });
    last.map(|last| last + 1)
}

fn rename(insts: &mut [Inst], old: Reg, new: Reg) {
    insts.iter_mut().for_each(|inst| rename_reads(inst, |reg| if reg == old { new } else { reg }));
}

/// The move at `at` is `to = from`. Makes the instruction that assigns `from` assign `to`.
fn compute_in_place(insts: &mut [Inst], at: usize, (to, from): (Reg, Reg), reads: usize) -> bool {
    let Some(start) =
        (at.saturating_sub(WINDOW)..at).rfind(|&place| insts[place].dst == Some(from))
    else {
        return false;
    };
    let Some(end) =
        reach(&insts[start + 1..], from, reads).map(|len| start + 1 + len).filter(|&end| end > at)
    else {
        return false;
    };
    let is_safe = !insts[start + 1..at].iter().any(|inst| inst.touches(to))
        && !insts[at + 1..end.max(at + 2) - 1].iter().any(|inst| inst.dst == Some(to))
        && !matches!(insts[start].kind, Kind::Param(_));
    if is_safe {
        insts[start].dst = Some(to);
        rename(&mut insts[start + 1..end], from, to);
    }
    is_safe
}

/// `insts` ends with `to = from`. Puts the instruction that assigns `from` there instead.
fn compute_late(insts: &mut [Inst], to: Reg, from: Reg) -> bool {
    let at = insts.len() - 1;
    let Some(start) =
        (at.saturating_sub(WINDOW)..at).rfind(|&place| insts[place].dst == Some(from))
    else {
        return false;
    };
    let maker = insts[start];
    // A float that is parted from its operands must wait for their slots, which a move need not.
    let is_safe = maker.is_pure()
        && !matches!(maker.kind, Kind::Op(op) if op.result().is_float())
        && !insts[start + 1..at].iter().filter_map(|inst| inst.dst).any(|dst| maker.touches(dst));
    if is_safe {
        insts[at] = Inst { dst: Some(to), ..maker };
        insts[start] = maker.with(Kind::Move, &[from.into()]);
    }
    is_safe
}

/// `insts` starts with `copy = original`. Moves the next update of `original` below the copy's
/// reads.
fn delay_update(insts: &mut [Inst], (copy, original): (Reg, Reg), reads: usize) -> bool {
    let Some(end) = reach(insts, copy, reads) else { return false };
    let Some(at) = insts[..end].iter().position(|inst| inst.dst == Some(original)) else {
        return false;
    };
    let update = insts[at];
    let interferes =
        |inst: &Inst| inst.touches(original) || inst.dst.is_some_and(|dst| update.touches(dst));
    if let (Kind::Op(add @ (Op::Add | Op::LAdd)), &[source, Operand::Const(step)]) =
        (update.kind, &update.args[..])
        && (source == original.into() || source == copy.into())
        && reads == 1 + usize::from(source == copy.into())
        && !insts[at + 1..end].iter().any(|inst| inst.dst == Some(original))
        && let test @ Inst { kind: Kind::Branch(Op::LEq | Op::LNe), .. } = &mut insts[end - 1]
        && let Operand::Const(limit) = test.args[1]
        && (add == Op::LAdd || i32::try_from(limit as i64).is_ok())
    {
        *test = test.with(
            test.kind,
            &[original.into(), Operand::Const(add.apply(limit, step).unwrap_or(0))],
        );
        (insts[at].args[0], insts[0].dst) = (original.into(), Some(original));
        return true;
    }
    let is_safe = update.is_pure()
        && end < insts.len()
        && !matches!(insts[end - 1].kind, Kind::Pass)
        && !insts[at + 1..end].iter().any(interferes);
    if is_safe {
        insts[at..end].rotate_left(1);
        rename(&mut insts[1..end], copy, original);
        insts[0].dst = Some(original);
    }
    is_safe
}
