//! Operators over whole columns.

use super::vectors::with_vectors;
use cminus_runtime::Op;
use cminus_runtime::operator::{FromRow, Row, row};

/// Whether `op` gains from a batch. None of these can trap.
pub const fn is_cheap(op: Op) -> bool {
    !op.divides() && !op.is_math()
}

pub fn apply(op: Op, [a, b]: [&[u64]; 2], out: &mut [u64]) {
    op.with_row::<Apply>().0(a, b, out);
}

struct Apply(fn(&[u64], &[u64], &mut [u64]));

impl FromRow for Apply {
    fn from_row<R: Row>() -> Self {
        Self(|a, b, out| {
            if const { is_cheap(R::OP) } {
                with_vectors(|| {
                    for ((word, &a), &b) in out.iter_mut().zip(a).zip(b) {
                        *word = R::apply(a, b).unwrap_or_default();
                    }
                });
            }
        })
    }
}

pub fn select([test, a, b]: [&[u64]; 3], out: &mut [u64]) {
    with_vectors(|| {
        for (((word, &test), &a), &b) in out.iter_mut().zip(test).zip(a).zip(b) {
            *word = std::hint::select_unpredictable(test != 0, a, b);
        }
    });
}

/// What `op` makes of `first` and all the `changes`. `before`, unless it is empty, takes the value
/// before each.
pub fn total(op: Option<Op>, first: u64, changes: &[u64], before: &mut [u64]) -> u64 {
    fn by<R: Row>(first: u64, changes: &[u64], before: &mut [u64]) -> u64 {
        let add = |total, change: &u64| R::apply(total, *change).unwrap_or_default();
        if before.is_empty() {
            // An int wraps the same whenever it does, and a sum of longs is quicker.
            let sum = || changes.iter().fold(0, |sum: u64, &it| sum.wrapping_add(it));
            let fold = || {
                if R::OP == Op::Add { add(first, &sum()) } else { changes.iter().fold(first, add) }
            };
            return with_vectors(fold);
        }
        changes.iter().zip(before).fold(first, |total, (change, word)| {
            *word = total;
            add(total, change)
        })
    }
    let Some(op) = op else {
        let values = [&first].into_iter().chain(changes);
        before.iter_mut().zip(values).for_each(|(word, &value)| *word = value);
        return changes[changes.len() - 1];
    };
    let total = match op {
        Op::Add => by::<row::Add>,
        Op::LAdd => by::<row::LAdd>,
        Op::LXor => by::<row::LXor>,
        Op::FAdd => by::<row::FAdd>,
        Op::DAdd => by::<row::DAdd>,
        _ => unreachable!("no loop is planned with a running {op:?}"),
    };
    total(first, changes, before)
}
