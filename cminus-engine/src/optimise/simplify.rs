//! Rewrites one instruction to a cheaper one with the same result, for [`values`](super::values).

use crate::ir::Operand::{self, Const};
use crate::ir::{Access, Inst, Kind, LocalId, Reg, Step, Via};
use cminus_runtime::Op::{self, *};
use cminus_runtime::Scalar;
use cminus_runtime::memory::address;

/// What is known of the registers just before the instruction.
pub trait Facts {
    /// The instruction that made `operand`, if running it again would give the same.
    fn definition(&self, operand: Operand) -> Option<&Inst>;
    /// The most that a register holds, as an unsigned word.
    fn bound(&self, reg: Reg) -> u64;
    /// The local whose address `operand` is, unless that has ended.
    fn local_at(&self, operand: Operand) -> Option<LocalId>;
    /// The bytes of a local.
    fn size_of(&self, local: LocalId) -> u32;
}

/// For each comparison of longs: its twin for ints, its opposite, and itself with `a` and `b`
/// swapped.
const COMPARISONS: [[Op; 4]; 10] = [
    [LEq, Eq, LNe, LEq],
    [LNe, Ne, LEq, LNe],
    [LLt, Lt, LGe, LGt],
    [LLe, Le, LGt, LGe],
    [LGt, Gt, LLe, LLt],
    [LGe, Ge, LLt, LLe],
    [LULt, ULt, LUGe, LUGt],
    [LULe, ULe, LUGt, LUGe],
    [LUGt, UGt, LULe, LULt],
    [LUGe, UGe, LULt, LULe],
];

fn comparison_row(op: Op) -> Option<&'static [Op; 4]> {
    COMPARISONS.iter().find(|row| row[0] == op || row[1] == op)
}

/// The comparison of longs that does what `kind` does. An int's word is a long of the same order.
pub fn comparison(kind: Kind) -> Option<Op> {
    if let Kind::Op(op) = kind { comparison_row(op).map(|row| row[0]) } else { None }
}

/// The comparison that holds just when this one does not.
pub fn inverse(comparison: Op) -> Op {
    comparison_row(comparison).map_or(comparison, |row| row[2])
}

/// The operator that gives the same with its operands swapped.
pub fn mirror(op: Op) -> Option<Op> {
    match op {
        Add | Times | And | Or | Xor | LAdd | LTimes | LAnd | LOr | LXor => Some(op),
        FAdd | FTimes | DAdd | DTimes => Some(op),
        _ if op.result() == Scalar::Bool => comparison_row(op).map(|row| row[3]),
        _ => None,
    }
}

pub fn most(operand: Operand, facts: &impl Facts) -> u64 {
    match operand {
        Const(word) => word,
        Operand::Reg(reg) => facts.bound(reg),
    }
}

const INT_MAX: u64 = i32::MAX as u64;

/// The most that `inst` can give, as an unsigned word.
pub fn bound(inst: &Inst, facts: &impl Facts) -> u64 {
    let arg = |index: usize| most(inst.args[index], facts);
    let if_int = |bound: Option<u64>| bound.filter(|&most| most <= INT_MAX).unwrap_or(u64::MAX);
    let shift = |width: u64| if let Const(count) = inst.args[1] { count % width } else { 0 };
    match inst.kind {
        Kind::Move => arg(0),
        Kind::Select => arg(1).max(arg(2)),
        Kind::Load(Access { scalar: Scalar::U8, .. }) => 0xff,
        Kind::Load(Access { scalar: Scalar::U16, .. }) => 0xffff,
        Kind::Op(op) if op.result() == Scalar::Bool => 1,
        Kind::Op(LAnd) => arg(0).min(arg(1)),
        Kind::Op(LOr | LXor) => u64::MAX.unbounded_shr((arg(0) | arg(1)).leading_zeros()),
        Kind::Op(Add | LAdd) => if_int(arg(0).checked_add(arg(1))),
        Kind::Op(Times | LTimes) => if_int(arg(0).checked_mul(arg(1))),
        Kind::Op(UShr) => if_int(Some(arg(0).min(u32::MAX.into()) >> shift(32))),
        Kind::Op(Shr) if arg(0) <= INT_MAX => arg(0) >> shift(32),
        Kind::Op(LUShr) => arg(0) >> shift(64),
        Kind::Op(URem | LURem) => if_int(arg(1).checked_sub(1)),
        Kind::Op(Rem | LRem) if arg(0) <= INT_MAX => arg(0),
        _ => u64::MAX,
    }
}

pub fn simplify(inst: &Inst, facts: &impl Facts) -> Option<Inst> {
    let made_by = |operand| facts.definition(operand).map(|made| (made.kind, made.args));
    let constant = |word| Some(inst.with(Kind::Move, &[Const(word)]));
    match (inst.kind, &inst.args[..]) {
        (Kind::Op(op), &[Const(a)]) => constant(op.apply(a, 0)?),
        (Kind::Op(op), &[Const(a), Const(b)]) => constant(op.apply(a, b)?),
        (Kind::Op(op), &[a]) => unary(inst, op, a, facts),
        (Kind::Op(op), &[a @ Const(_), b]) if let Some(mirror) = mirror(op) => {
            Some(inst.with(Kind::Op(mirror), &[b, a]))
        }
        (Kind::Op(op), &[a, b]) => binary(inst, op, a, b, facts),
        (Kind::Branch(op), &[a @ Const(_), b @ Operand::Reg(_)]) => {
            Some(inst.with(Kind::Branch(mirror(op)?), &[b, a]))
        }
        (Kind::Branch(op @ (LNe | LEq)), &[tested, Const(0)]) => {
            let (kind, args) = made_by(tested)?;
            let test = comparison(kind)?;
            Some(inst.with(Kind::Branch(if op == LNe { test } else { inverse(test) }), &args))
        }
        (Kind::Select, &[Const(test), a, b]) => {
            Some(inst.with(Kind::Move, &[if test != 0 { a } else { b }]))
        }
        (Kind::Index(step), &[pointer, Const(index)]) => {
            let distance = address::indexed(0, index as i64, step.stride);
            Some(inst.with(Kind::Op(LAdd), &[pointer, Const(distance)]))
        }
        (Kind::Index(step), &[_, index]) => {
            Some(inst.with(Kind::Index(nearer(step, index, facts)?), &inst.args))
        }
        (Kind::Load(_) | Kind::Store(_), _) => place(inst, facts)
            .or_else(|| unmasked(inst, facts))
            .or_else(|| copy_target(inst, facts)),
        _ => None,
    }
}

fn unary(inst: &Inst, op: Op, a: Operand, facts: &impl Facts) -> Option<Inst> {
    let with = |op, b: u64| Some(inst.with(Kind::Op(op), &[a, Const(b)]));
    let unchanged_up_to = match op {
        I2UB => return with(LAnd, 0xff),
        I2US => return with(LAnd, 0xffff),
        U2L => return with(LAnd, 0xffff_ffff),
        Flip | LFlip => return with(LXor, u64::MAX),
        Not => return with(LEq, 0),
        I2B => 0x7f,
        I2S => 0x7fff,
        L2I => INT_MAX,
        _ => return None,
    };
    (most(a, facts) <= unchanged_up_to).then(|| inst.with(Kind::Move, &[a]))
}

fn binary(inst: &Inst, op: Op, a: Operand, b: Operand, facts: &impl Facts) -> Option<Inst> {
    let with = |op, a, b| Some(inst.with(Kind::Op(op), &[a, b]));
    let same = || Some(inst.with(Kind::Move, &[a]));
    // These do not depend on the width, so one of each will do.
    let wide = match op {
        And => Some(LAnd),
        Or => Some(LOr),
        Xor => Some(LXor),
        _ if op.result() == Scalar::Bool => comparison(inst.kind).filter(|&wide| wide != op),
        _ => None,
    };
    if let Some(wide) = wide {
        return with(wide, a, b);
    }
    let Const(k) = b else { return rotation(inst, op, a, b, facts) };
    let inner = facts.definition(a).map(|made| (made.kind, &made.args[..]));
    let (bound, log) = (most(a, facts), Const(k.trailing_zeros().into()));
    match (op, k) {
        (Add | LAdd | LOr | LXor | Shl | Shr | UShr | LShl | LShr | LUShr, 0) => same(),
        (Times | LTimes | Scale | Div | UDiv | LDiv | LUDiv, 1) => same(),
        (Times | LTimes | LAnd, 0) => Some(inst.with(Kind::Move, &[b])),
        (LAnd, _) if bound <= k && k.wrapping_add(1) & k == 0 => same(),
        (LNe, 0) if bound <= 1 => same(),
        (LEq, 0)
            if let Some((kind, &[x, y])) = inner
                && let Some(test) = comparison(kind) =>
        {
            with(inverse(test), x, y)
        }
        (Sub, _) => with(Add, a, Const(Neg.apply(k, 0)?)),
        (LSub, _) => with(LAdd, a, Const(k.wrapping_neg())),
        (Scale, _) if bound <= u32::MAX.into() && k <= INT_MAX => with(LTimes, a, b),
        (Add | LAdd | Times | LTimes | LAnd | LXor, _)
            if let Some((kind, &[x, Const(j)])) = inner
                && kind == inst.kind =>
        {
            with(op, x, Const(op.apply(j, k)?))
        }
        _ if !k.is_power_of_two() => None,
        (UDiv, _) => with(UShr, a, log),
        (LUDiv, _) => with(LUShr, a, log),
        (URem | LURem, _) => with(LAnd, a, Const(k - 1)),
        (Div | LDiv, _) if bound <= INT_MAX => with(LUShr, a, log),
        (Rem | LRem, _) if bound <= INT_MAX => with(LAnd, a, Const(k - 1)),
        _ => None,
    }
}

/// `x << n | x >> (width - n)`
fn rotation(inst: &Inst, op: Op, a: Operand, b: Operand, facts: &impl Facts) -> Option<Inst> {
    let (a, b) = (facts.definition(a).filter(|_| matches!(op, LOr | LXor))?, facts.definition(b)?);
    let (left, right) = if matches!(a.kind, Kind::Op(Shl | LShl)) { (a, b) } else { (b, a) };
    let (rotate, width) = match (left.kind, right.kind) {
        (Kind::Op(Shl), Kind::Op(UShr)) => (Rotl, 32),
        (Kind::Op(LShl), Kind::Op(LUShr)) => (LRotl, 64),
        _ => return None,
    };
    match (&left.args[..], &right.args[..]) {
        (&[x, Const(n @ 1..64)], &[y, Const(m @ 1..64)]) if x == y && n + m == width => {
            Some(inst.with(Kind::Op(rotate), &left.args))
        }
        _ => None,
    }
}

/// `step` as a near one, if that is news.
fn nearer(step: Step, index: Operand, facts: &impl Facts) -> Option<Step> {
    let is_int = |made: &Inst| match made.kind {
        Kind::Op(op) => op.result().size() <= 4,
        Kind::Load(access) => access.scalar.size() <= 4,
        _ => false,
    };
    let is_near =
        || most(index, facts) <= u32::MAX.into() || facts.definition(index).is_some_and(is_int);
    (!step.is_near && is_near()).then_some(Step { is_near: true, ..step })
}

/// Lets an access do the arithmetic that made its pointer, so that it may come to name its object.
fn place(inst: &Inst, facts: &impl Facts) -> Option<Inst> {
    let mut simpler = *inst;
    let (mut access, mut pointer, mut index) = (inst.access()?, inst.args[0], inst.args[1]);
    let moved = |bytes: u64| i32::try_from(bytes as i64).ok()?.checked_add(access.offset);
    let made = facts.definition(pointer).map(|made| (made.kind, &made.args[..]));
    match (pointer, index, made) {
        (_, Const(count), _)
            if access.is_indexed()
                && let Some(offset) =
                    moved(address::indexed(0, count as i64, access.step.stride)) =>
        {
            (access.step, access.offset, index) = (Step::NONE, offset, Const(0));
        }
        (Const(start), ..) if access.offset != 0 => {
            (pointer, access.offset) = (Const(access.address(start, 0)), 0);
        }
        (.., Some((Kind::Op(LAdd), &[base, Const(bytes)]))) if let Some(offset) = moved(bytes) => {
            (pointer, access.offset) = (base, offset);
        }
        (.., Some((Kind::Index(step), &[base, count]))) if !access.is_indexed() => {
            (pointer, index, access.step) = (base, count, step);
        }
        _ if let Some(local) = facts.local_at(pointer) => {
            (pointer, access.via) = (Const(0), Via::Local(local));
        }
        _ => access.step = nearer(access.step, index, facts)?,
    }
    *simpler.access_mut()? = access;
    simpler.args[..2].copy_from_slice(&[pointer, index]);
    Some(simpler)
}

/// Lets a load of a copy do without the copy's target, or without the sum that made it.
fn copy_target(load: &Inst, facts: &impl Facts) -> Option<Inst> {
    let (target, mut access) = (load.copy_target()?, load.access()?);
    let bulk = access.bulk.as_mut()?;
    let fits = |local, start: i64, size: u32| {
        u32::try_from(start).is_ok_and(|start| start.saturating_add(size) <= facts.size_of(local))
    };
    let cannot_fail = match (access.via, load.args[0]) {
        (Via::Local(local), Const(start)) if access.step == Step::NONE && access.offset == 0 => {
            fits(local, start as i64, access.scalar.size())
        }
        _ => false,
    };
    let is_target_good = |local| fits(local, bulk.target_offset.into(), bulk.size.into());
    if cannot_fail || facts.local_at(target).is_some_and(is_target_good) {
        return Some(load.with(load.kind, &load.args[..2]));
    }
    let sum = facts.definition(target).filter(|made| made.kind == Kind::Op(LAdd))?;
    let Const(bytes) = sum.args[1] else { return None };
    bulk.target_offset = i16::try_from(bytes as i64).ok()?.checked_add(bulk.target_offset)?;
    Some(load.with(Kind::Load(access), &[load.args[0], load.args[1], sum.args[0]]))
}

/// Stores a narrow value without masking it first.
fn unmasked(store: &Inst, facts: &impl Facts) -> Option<Inst> {
    let size = Some(store.access()?.scalar.size()).filter(|&size| size < 4)?;
    let (value, kept) = (facts.definition(store.stored()?)?, (1 << (8 * size)) - 1);
    let is_needless = match (value.kind, &value.args[..]) {
        (Kind::Op(LAnd), &[_, Const(mask)]) => mask & kept == kept,
        (Kind::Op(I2B), _) => size == 1,
        (Kind::Op(I2S), _) => true,
        _ => false,
    };
    is_needless.then(|| store.with(store.kind, &[store.args[0], store.args[1], value.args[0]]))
}
