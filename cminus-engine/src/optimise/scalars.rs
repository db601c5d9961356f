//! Keeps a local struct or array in registers.
//!
//! ```text
//! clear v; store v.x, a; t = load v.x    →    x = 0; x = a; t = x
//! ```
//!
//! Safe where the function only clears it and reaches it at constant places, each always with the
//! same type. After inlining, that is often so even if its address was passed on.

use crate::ir::{self, Function, Inst, Kind, Operand, Outside, Program, Reg};
use cminus_runtime::Scalar;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

/// The most registers for one array.
const MAX_PARTS: usize = 32;

/// Says whether it changed anything.
pub fn run(
    function: &mut Function,
    Program { arrays, fixed_arrays: starts, .. }: &Program,
) -> bool {
    if arrays.is_empty() {
        return false;
    }
    // The array that a constant would point into, if it were an object.
    let array_of = |operand: Operand| match operand {
        Operand::Const(word) if word >> 32 != 0 && arrays.contains(&(word as u32)) => {
            Some(starts.partition_point(|&it| it <= word as u32) - 1)
        }
        _ => None,
    };
    // By array and address, the type that is there.
    let (mut parts, mut escaped) =
        (BTreeMap::<(usize, usize), Scalar>::new(), FxHashSet::default());
    let mut cleared = FxHashSet::default();
    for block in &function.blocks {
        for (at, inst) in block.insts.iter().enumerate() {
            let place = fixed_place(inst).zip(inst.args.first().and_then(|&it| array_of(it)));
            if let Some(((address, scalar), array)) = place
                && *parts.entry((array, address)).or_insert(scalar) != scalar
            {
                escaped.insert(array);
            }
            let others = inst
                .args
                .iter()
                .skip(if place.is_some() { 2 } else { 0 })
                .filter_map(|&it| array_of(it));
            if clears(&block.insts[at..]) { cleared.extend(others) } else { escaped.extend(others) }
        }
    }
    let parts = Vec::from_iter(parts);
    for own in parts.chunk_by(|a, b| a.0.0 == b.0.0) {
        let overlaps =
            own.windows(2).any(|pair| pair[0].0.1 + pair[0].1.size() as usize > pair[1].0.1);
        escaped.extend((overlaps || own.len() > MAX_PARTS).then_some(own[0].0.0));
    }
    if parts.iter().map(|part| &part.0.0).chain(&cleared).all(|array| escaped.contains(array)) {
        return false;
    }

    let first_reg = function.regs;
    function.regs += parts.len() as u32;
    let reg = |place: usize| Reg(first_reg + place as u32);
    let free = |operand: Operand| array_of(operand).filter(|array| !escaped.contains(array));
    for block in &mut function.blocks {
        let (old, mut at) = (std::mem::take(&mut block.insts), 0);
        while let Some(&inst) = old.get(at) {
            let part = fixed_place(&inst).and_then(|(address, _)| {
                parts.binary_search_by_key(&(free(inst.args[0])?, address), |part| part.0).ok()
            });
            match (inst.kind, part) {
                (Kind::Load(_), Some(part)) => {
                    block.insts.push(inst.with(Kind::Move, &[reg(part).into()]))
                }
                (Kind::Store(element), Some(part)) => {
                    block.insts.push(Inst::new(
                        element.narrowing(),
                        Some(reg(part)),
                        &inst.args[2..],
                        inst.site,
                    ));
                }
                _ if clears(&old[at..])
                    && let Some(array) = free(inst.args[1]) =>
                {
                    let own = parts.partition_point(|it| it.0.0 < array)
                        ..parts.partition_point(|it| it.0.0 <= array);
                    block.insts.extend(own.map(|part| {
                        Inst::new(Kind::Move, Some(reg(part)), &[Operand::Const(0)], inst.site)
                    }));
                    at += 1;
                }
                _ => block.insts.push(inst),
            }
            at += 1;
        }
    }
    true
}

/// The address and type of a load or store that cannot trap.
fn fixed_place(inst: &Inst) -> Option<(usize, Scalar)> {
    match (inst.kind, &inst.args[..]) {
        (
            Kind::Load(it) | Kind::Store(it),
            &[Operand::Const(object), Operand::Const(index), ..],
        ) => Some((
            ir::pointer(index, object).address(it.stride).ok()? + it.offset as usize,
            it.scalar,
        )),
        _ => None,
    }
}

/// Whether `insts` starts by passing an array to be cleared.
fn clears(insts: &[Inst]) -> bool {
    matches!(insts, [_, Inst { kind: Kind::Outside(Outside::Clear(_)), .. }, ..])
}
