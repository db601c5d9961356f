//! Joins two tests of one register against constants into one.
//!
//! ```text
//! if c >= 48, then if c <= 57 …    →    t = ladd c, -48; if t <= 9, unsigned …
//! ```
//!
//! Safe where the second test is alone in a block that only the first leads to, and both go to the
//! same place if they fail.

use super::{inverse, tidy};
use crate::flow;
use crate::ir::Operand::{self, Const};
use crate::ir::{Block, Function, Inst, Kind};
use cminus_runtime::Op;
use std::ops::RangeInclusive;

pub fn run(function: &mut Function) {
    let (entries, mut changed) = (flow::entries(function), false);
    for index in 0..function.blocks.len() {
        let first = &function.blocks[index];
        let joined = [[0, 1], [1, 0]].into_iter().find_map(|[on, off]| {
            let (next, outside) = (*first.targets.get(on)?, *first.targets.get(off)?);
            let second = Some(&function.blocks[next])
                .filter(|block| next > index && entries[next] == 1 && block.body().is_empty())?;
            let ((tested, a, _), (same, b, inside)) =
                (passing(first, outside)?, passing(second, outside)?);
            let (low, high) = (*a.start().max(b.start()), *a.end().min(b.end()));
            (tested == same && low <= high).then_some((tested, low, high, vec![inside, outside]))
        });
        let Some((mut tested, low, high, targets)) = joined else { continue };
        let (site, offset) = (first.exit().site, function.fresh());
        let block = &mut function.blocks[index];
        block.insts.pop();
        if low != 0 {
            let args = [tested, Const(low.wrapping_neg() as u64)];
            block.insts.push(Inst::new(Kind::Op(Op::LAdd), Some(offset), &args, site));
            tested = offset.into();
        }
        let args = [tested, Const(high.wrapping_sub(low) as u64)];
        block.insts.push(Inst::new(Kind::Branch(Op::LULe), None, &args, site));
        (block.targets, changed) = (targets, true);
    }
    if changed {
        tidy::drop_unreachable(function);
    }
}

/// What `block` tests, the values for which it does not go to `outside`, and where it goes then.
fn passing(block: &Block, outside: usize) -> Option<(Operand, RangeInclusive<i64>, usize)> {
    let (Kind::Branch(op), &[tested, Const(limit)]) = (block.exit().kind, &block.exit().args[..])
    else {
        return None;
    };
    let (test, inside) = match block.targets[..] {
        [inside, other] if other == outside => (op, inside),
        [other, inside] if other == outside => (inverse(op), inside),
        _ => return None,
    };
    let values = match (test, limit as i64) {
        (Op::LGe, limit) => limit..=i64::MAX,
        (Op::LGt, limit) => limit.checked_add(1)?..=i64::MAX,
        (Op::LLe, limit) => i64::MIN..=limit,
        (Op::LLt, limit) => i64::MIN..=limit.checked_sub(1)?,
        _ => return None,
    };
    Some((tested, values, inside))
}
