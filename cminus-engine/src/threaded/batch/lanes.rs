//! Operators over whole columns.

use super::vectors::with_vectors;
use crate::threaded::divisor::{self, Divisor};
use cminus_runtime::Op;
use cminus_runtime::operator::{FromRow, Row, row};

/// `None` if a turn divides by zero. `constant` is `b`, if that is the same in every turn.
pub fn apply(op: Op, [a, b]: [&[u64]; 2], constant: Option<u64>, out: &mut [u64]) -> Option<()> {
    match constant.and_then(|word| Some((Divisor::new(op, word)?, word))) {
        Some((divisor, word)) => divide(a, divisor, word, out),
        None if op.divides() && b.contains(&0) => return None,
        None => op.with_row::<Apply>().0(a, b, out),
    }
    Some(())
}

struct Apply(fn(&[u64], &[u64], &mut [u64]));

impl FromRow for Apply {
    fn from_row<R: Row>() -> Self {
        Self(|a, b, out| {
            with_vectors(|| {
                for ((word, &a), &b) in out.iter_mut().zip(a).zip(b) {
                    *word = R::apply(a, b).unwrap_or_default();
                }
            });
        })
    }
}

fn divide(dividends: &[u64], divisor: Divisor, word: u64, out: &mut [u64]) {
    let mask = if divisor.is_unsigned { u32::MAX.into() } else { u64::MAX };
    for (result, a) in out.iter_mut().zip(dividends.iter().map(|a| a & mask)) {
        let quotient = divisor::quotient(a, divisor.magic, divisor.shift);
        *result =
            if divisor.wants_remainder { divisor::remainder(a, quotient, word) } else { quotient };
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
