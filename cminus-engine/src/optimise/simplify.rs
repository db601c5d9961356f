//! Rewrites one instruction to a cheaper one with the same result, for [`values`](super::values).

use crate::ir::Operand::{self, Const};
use crate::ir::{self, Element, Inst, Kind, Reg};
use cminus_runtime::Op::{self, *};
use cminus_runtime::Scalar;

/// What is known of the registers just before the instruction.
pub trait Facts {
    /// The instruction that made `operand`, if running it again would give the same.
    fn definition(&self, operand: Operand) -> Option<&Inst>;
    /// The most that a register holds, as an unsigned word.
    fn bound(&self, reg: Reg) -> u64;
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

fn most(operand: Operand, facts: &impl Facts) -> u64 {
    match operand {
        Const(word) => word,
        Operand::Reg(reg) => facts.bound(reg),
    }
}

const INT_MAX: u64 = i32::MAX as u64;

/// The most that `inst` can give, as an unsigned word.
pub fn bound(inst: &Inst, facts: &impl Facts) -> u64 {
    let arg = |index: usize| most(inst.args[index], facts);
    let if_int = |bound: Option<u64>| bound.filter(|&it| it <= INT_MAX).unwrap_or(u64::MAX);
    let shift = |width: u64| if let Const(count) = inst.args[1] { count % width } else { 0 };
    match inst.kind {
        Kind::Move => arg(0),
        Kind::Select => arg(1).max(arg(2)),
        Kind::Load(Element { scalar: Scalar::Bool | Scalar::U8, .. }) => 0xff,
        Kind::Load(Element { scalar: Scalar::U16, .. }) => 0xffff,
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
    let made_by = |operand| facts.definition(operand).map(|it| (it.kind, it.args));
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
        (Kind::Bytes(size), &[Const(object)]) => {
            constant(ir::object_of(ir::pointer(0, object).bytes(size)))
        }
        (Kind::Field(member), &[Const(object), Const(index)]) => {
            constant(ir::pointer(index, object).member(member).map_or(0, ir::object_of))
        }
        (Kind::Load(element) | Kind::Store(element), &[object, index, ..]) => {
            access(inst, element, object, index, facts)
        }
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
    let inner = facts.definition(a).map(|it| (it.kind, &it.args[..]));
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

/// Reaches a member of a struct without making an object of it, and stores a narrow value unmasked.
fn access(
    inst: &Inst,
    element: Element,
    object: Operand,
    index: Operand,
    facts: &impl Facts,
) -> Option<Inst> {
    let mut simpler = *inst;
    if let (Some(Inst { kind: Kind::Field(member), args, .. }), Const(index)) =
        (facts.definition(object), index)
        && index < member.len.into()
    {
        let offset = member.offset + index as u32 * element.stride + element.offset;
        let element = Element { scalar: element.scalar, stride: member.of, offset };
        simpler.kind = if inst.dst.is_some() { Kind::Load(element) } else { Kind::Store(element) };
        simpler.args[..2].copy_from_slice(args);
        return Some(simpler);
    }
    let (value, kept) =
        (facts.definition(*inst.args.get(2)?)?, u64::MAX >> (64 - 8 * element.scalar.size()));
    let is_needless = match (value.kind, &value.args[..]) {
        (Kind::Op(LAnd), &[_, Const(mask)]) => mask & kept == kept,
        (Kind::Op(I2B), _) => kept <= 0xff,
        (Kind::Op(I2S), _) => kept <= 0xffff,
        _ => false,
    };
    simpler.args[2] = *value.args.first().filter(|_| is_needless && element.scalar.size() < 4)?;
    Some(simpler)
}
