//! Which handlers there are: one for each micro-operation, and one for each pair of common ones.
//!
//! A dispatch costs more than most operations do, so pairs nearly halve the time. But each handler
//! costs build time and size, so pairs are made only within families of code.

use super::compute::{Alu, Bytes, Check, Divide, Field, Load, Move, Related, Select, Store};
use super::control::{Branch, Call, Halt, Jump, Land, Outside, Return, Switch, Tick};
use super::cpu::{Handler, Micro, handler};
use super::key::{A, B, ELEMENT, FIXED, M, MEMBER};
use cminus_runtime::Op;
use cminus_runtime::operator::{FromRow, Row, row::*};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

type Entry = (u64, Handler);

const fn entry<T: Micro>() -> Entry {
    (T::CODE, handler::<T>)
}

/// The handlers of one operator.
struct Operator([Entry; 2]);

impl FromRow for Operator {
    fn from_row<R: Row>() -> Self {
        Self([entry::<Alu<R, M>>(), entry::<Alu<R, A>>()])
    }
}

/// The operators that can take their second operand from the accumulator.
pub const REVERSIBLE: [Op; 6] = [Op::Sub, Op::LSub, Op::FSub, Op::FDiv, Op::DSub, Op::DDiv];

macro_rules! each {
    ($($micro:ty),* $(,)?) => { &[$(entry::<$micro>()),*] };
}

macro_rules! accesses {
    ($($ty:ty),*) => {
        each![$(
            Load<$ty, ELEMENT, M>, Load<$ty, ELEMENT, A>, Load<$ty, MEMBER, M>, Load<$ty, FIXED, M>,
            Store<$ty, ELEMENT, M>, Store<$ty, ELEMENT, A>, Store<$ty, ELEMENT, B>,
            Store<$ty, MEMBER, M>, Store<$ty, MEMBER, B>, Store<$ty, FIXED, M>, Store<$ty, FIXED, B>
        ),*]
    };
}

macro_rules! branches {
    ($($test:ty),*) => {
        each![$(Branch<$test, false, M>, Branch<$test, false, A>, Branch<$test, true, M>, Branch<$test, true, A>),*]
    };
}

macro_rules! calls {
    ($($n:literal)*) => {
        each![$(Land<$n>, Call<$n, 0>, Call<$n, 1>, Call<$n, 2>, Call<$n, 3>, Call<$n, 4>, Call<$n, 5>),*]
    };
}

const SINGLES: &[&[Entry]] = &[
    each![Alu<Sub, B>, Alu<LSub, B>, Alu<FSub, B>, Alu<FDiv, B>, Alu<DSub, B>, Alu<DDiv, B>],
    each![Move<M>, Move<A>, Select<M>, Select<A>, Check, Field, Bytes, Related],
    each![Divide<false, M>, Divide<false, A>, Divide<true, M>, Divide<true, A>],
    accesses![i8, u8, i16, u16, i32, i64, f32, f64],
    branches![LEq, LNe, LLt, LLe, LGt, LGe, LULt, LULe, LUGt, LUGe],
    each![Jump<false>, Jump<true>, Switch<M>, Switch<A>, Return<M>, Return<A>, Outside, Tick, Halt],
    calls![0 1 2 3 4 5],
];

#[cfg(optimised)]
#[rustfmt::skip]
mod pairs {
    use super::*;

    /// Each of the first list followed by each of the second.
    macro_rules! pairs {
        ([$($first:ty),* $(,)?] $seconds:tt) => { &[$(pairs!(@row $first, $seconds)),*] };
        (@row $first:ty, [$($second:ty),* $(,)?]) => { each![$(($first, $second)),*] };
    }

    /// Each of a family and what may lead it, followed by each of the family and what may end it.
    macro_rules! family {
        ([$($member:ty),* $(,)?] leads [$($lead:ty),* $(,)?] ends [$($end:ty),* $(,)?]) => {
            pairs!([$($member,)* $($lead,)*] [$($member,)* $($end,)*])
        };
    }

    type Get<T, const MODE: u8> = Load<T, ELEMENT, MODE>;
    type Put<T, const MODE: u8> = Store<T, ELEMENT, MODE>;
    type If<R, const MODE: u8> = Branch<R, false, MODE>;
    /// The end of a counted loop.
    type Step<Add, R> = (Alu<Add, M>, Branch<R, true, A>);
    /// An element whose index is a sum.
    type GetSum<Add, T> = (Alu<Add, M>, Get<T, A>);

    pub const ALL: &[&[&[Entry]]] = &[
        family!(
            [
                Alu<Add, M>, Alu<Add, A>, Alu<Sub, M>, Alu<Sub, A>, Alu<Sub, B>, Alu<Times, M>, Alu<Times, A>,
                Alu<LAnd, M>, Alu<LAnd, A>, Alu<LOr, A>, Alu<LXor, M>, Alu<LXor, A>,
                Alu<Shl, M>, Alu<Shl, A>, Alu<Shr, M>, Alu<UShr, M>, Alu<LAdd, M>, Alu<LAdd, A>, Move<M>,
                Get<i32, M>, Get<i32, A>, Get<u8, M>, Get<u8, A>, GetSum<Add, i32>, GetSum<LAdd, i32>,
                Put<i32, M>, Put<i32, A>, Put<i32, B>,
                If<LEq, A>, If<LNe, A>, If<LLt, A>, If<LLe, A>, If<LGt, A>, If<LGe, A>,
                If<LEq, M>, If<LNe, M>, If<LGe, M>, If<LGt, M>,
            ]
            leads []
            ends [Step<Add, LLt>, Step<Add, LLe>, Jump<false>, Jump<true>, Return<A>]
        ),
        family!(
            [
                Alu<DAdd, M>, Alu<DAdd, A>, Alu<DSub, M>, Alu<DSub, A>, Alu<DSub, B>, Alu<DTimes, M>, Alu<DTimes, A>,
                Get<f64, M>, Get<f64, A>, Load<f64, MEMBER, M>, Put<f64, B>, Store<f64, MEMBER, B>,
            ]
            leads [Alu<Add, M>, Alu<LAdd, M>]
            ends [Step<Add, LLt>]
        ),
    ];
}

/// By the codes of their micro-operations.
pub static HANDLERS: LazyLock<FxHashMap<u64, Handler>> = LazyLock::new(|| {
    let operators = Op::ALL.iter().flat_map(|op| op.with_row::<Operator>().0);
    let tables = SINGLES.iter();
    #[cfg(optimised)]
    let tables = tables.chain(pairs::ALL.iter().copied().flatten());
    operators.chain(tables.copied().flatten().copied()).collect()
});
