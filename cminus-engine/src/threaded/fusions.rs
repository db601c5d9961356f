//! Which handlers there are: one for each micro-operation, and one for each pair of common ones.
//!
//! A dispatch costs more than most operations do, so pairs save a sixth of the time. But each
//! handler costs build time and size, so pairs are made only within families of code.

use super::access::{Bound, Find, Index, Load, Store};
use super::compute::{Alu, Bump, Divide, Move, Select};
use super::control::{Branch, Call, CallPointer, Jump, Outside, Return, Switch, Tick};
use super::cpu::{Handler, Micro, handler};
use super::key::{A, B, ELEMENT, FIXED, I, M, MEMBER, POINTER};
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

/// The operators that take a constant second operand in a field.
pub const SHIFTS: [Op; 8] =
    [Op::Shl, Op::Shr, Op::UShr, Op::Rotl, Op::LShl, Op::LShr, Op::LUShr, Op::LRotl];

const AI: u8 = A | I;

macro_rules! each {
    ($($micro:ty),* $(,)?) => { &[$(entry::<$micro>()),*] };
}

macro_rules! loads {
    ($($ty:ty),*) => {
        each![$(
            Load<$ty, ELEMENT, M>, Load<$ty, ELEMENT, A>, Load<$ty, MEMBER, M>, Load<$ty, MEMBER, A>,
            Load<$ty, POINTER, M>, Load<$ty, POINTER, A>, Load<$ty, FIXED, M>
        ),*]
    };
}

macro_rules! stores {
    ($($ty:ty),*) => {
        each![$(
            Store<$ty, ELEMENT, M>, Store<$ty, ELEMENT, A>, Store<$ty, ELEMENT, B>,
            Store<$ty, MEMBER, M>, Store<$ty, MEMBER, A>, Store<$ty, MEMBER, B>,
            Store<$ty, POINTER, M>, Store<$ty, POINTER, A>, Store<$ty, POINTER, B>,
            Store<$ty, FIXED, M>, Store<$ty, FIXED, B>
        ),*]
    };
}

macro_rules! shifts {
    ($($shift:ty),*) => { each![$(Alu<$shift, I>, Alu<$shift, AI>),*] };
}

macro_rules! branches {
    ($($test:ty),*) => {
        each![$(
            Branch<$test, false, M>, Branch<$test, false, A>,
            Branch<$test, true, M>, Branch<$test, true, A>
        ),*]
    };
}

const SINGLES: &[&[Entry]] = &[
    each![Alu<Sub, B>, Alu<LSub, B>, Alu<FSub, B>, Alu<FDiv, B>, Alu<DSub, B>, Alu<DDiv, B>],
    shifts![Shl, Shr, UShr, Rotl, LShl, LShr, LUShr, LRotl],
    each![Bump<Add>, Bump<LAdd>, Move<M>, Move<A>, Select<M>, Select<A>],
    each![Index<M>, Index<A>, Index<B>, Bound<M>, Bound<A>, Find],
    each![Divide<false, M>, Divide<false, A>, Divide<true, M>, Divide<true, A>],
    loads![i8, u8, i16, u16, i32, i64, f32, f64],
    stores![u8, u16, i32, i64, f32, f64],
    branches![LEq, LNe, LLt, LLe, LGt, LGe, LULt, LULe, LUGt, LUGe],
    each![Jump<false>, Jump<true>, Switch<M>, Switch<A>, Return<M>, Return<A>, Outside, Tick],
    each![Call<0>, Call<1>, Call<2>, Call<3>, Call<4>, Call<5>, Call<6>, CallPointer],
];

#[cfg(optimised)]
#[rustfmt::skip]
mod pairs {
    use super::{super::key::T, *};

    /// Each of the first list followed by each of the second.
    macro_rules! pairs {
        ([$($first:ty),* $(,)?] $seconds:tt) => { &[$(pairs!(@row $first, $seconds)),*] };
        (@row $first:ty, [$($second:ty),* $(,)?]) => { each![$(($first, $second)),*] };
    }

    /// Each producer alone, and followed by each consumer. A producer is a micro-operation and its
    /// mode; a consumer that is written so can be one in turn.
    macro_rules! chains {
        (
            producers [$($maker:ident<$($of:ty),*; $($mode:ident),*>),* $(,)?]
            links $links:tt
            consumers $ends:tt
        ) => {
            &[$(chains!(@modes $maker [$($of),*] [$($mode),*] $links $ends)),*]
        };
        (@modes $maker:ident $of:tt [$($mode:ident),*] $links:tt $ends:tt) => {
            &[$(chains!(@row $maker $of $mode, $links $ends)),*]
        };
        (@row $maker:ident [$($of:ty),*] $mode:ident, $links:tt $ends:tt) => {
            chains!(@pairs $maker<$($of,)* { $mode | T }>, $links $ends)
        };
        (
            @pairs $first:ty,
            [$($link:ident<$($of:ty),*; $mode:ident>),* $(,)?] [$($end:ty),* $(,)?]
        ) => {
            each![
                $first,
                $(($first, $link<$($of,)* $mode>), ($first, $link<$($of,)* { $mode | T }>),)*
                $(($first, $end),)*
            ]
        };
    }

    const MT: u8 = M | T;
    const AT: u8 = A | T;
    type Get<Of, const MODE: u8> = Load<Of, ELEMENT, MODE>;
    type Put<Of, const MODE: u8> = Store<Of, ELEMENT, MODE>;
    type GetMember<Of, const MODE: u8> = Load<Of, MEMBER, MODE>;
    type Peek<Of, const MODE: u8> = Load<Of, POINTER, MODE>;
    type Poke<Of, const MODE: u8> = Store<Of, POINTER, MODE>;
    type GetFixed<Of, const MODE: u8> = Load<Of, FIXED, MODE>;
    /// An element whose index is a sum.
    type GetSum<Add, Of, const MODE: u8> = (Alu<Add, MT>, Load<Of, ELEMENT, MODE>);
    /// What a pointer leads to, with an index, with an offset in bytes, or through another.
    type PeekAt<Of, const MODE: u8> = (Index<MT>, Peek<Of, MODE>);
    type PeekSum<Of, const MODE: u8> = (Alu<LAdd, MT>, Peek<Of, MODE>);
    type PeekThrough<Of, const MODE: u8> = (Peek<i64, MT>, Peek<Of, MODE>);
    /// Some bits of an int.
    type Field<const MODE: u8> = (Alu<UShr, { I | T }>, Alu<LAnd, MODE>);
    type Modulo<const MODE: u8> = Divide<true, MODE>;
    type Quotient<const MODE: u8> = Divide<false, MODE>;
    type If<Test, const MODE: u8> = Branch<Test, false, MODE>;
    type While<Test, const MODE: u8> = Branch<Test, true, MODE>;
    /// The end of a counted loop.
    type Step<Add, Test> = (Bump<Add>, While<Test, A>);

    /// The parts of an expression, whose first result goes straight to the second.
    pub const CHAINS: &[&[&[&[Entry]]]] = &[
        chains!(
            producers [
                Alu<Add; M, A>, Alu<Sub; M, A>, Alu<Times; M, A>, Alu<LAnd; M, A>, Alu<LOr; M, A>,
                Alu<LXor; M, A>, Alu<LAdd; M, A>, Alu<LTimes; M, A>,
                Alu<Shl; I, AI>, Alu<Shr; I, AI>, Alu<UShr; I, AI>, Alu<LUShr; I, AI>, Alu<Rotl; I>,
                Get<i32; M, A>, Get<u8; M, A>, Get<i8; M>, GetMember<i32; M>,
                GetSum<Add, i32; A>, GetSum<LAdd, i32; A>, GetSum<LAdd, u8; A>, Modulo<; M, A>,
                Peek<i32; M>, Peek<i64; M>, Peek<i8; M>, Peek<u8; M>, GetFixed<i32; M>,
                GetFixed<i64; M>,
            ]
            links [
                Alu<Add; A>, Alu<Sub; A>, Alu<Times; A>, Alu<LAnd; A>, Alu<LOr; A>, Alu<LXor; A>,
                Alu<LAdd; A>, Alu<Shl; AI>, Get<i32; A>,
            ]
            consumers [
                Alu<Sub, B>, Alu<Shr, AI>, Alu<LUShr, AI>, Get<u8, A>, Modulo<A>, Put<i32, A>,
                Put<i32, B>, Put<u8, B>, Store<i32, MEMBER, B>, If<LEq, A>, If<LNe, A>, If<LLt, A>,
                If<LLe, A>, If<LGt, A>, If<LGe, A>, While<LNe, A>, Poke<u8, B>, Poke<i32, B>,
                Poke<i64, B>, Store<i32, FIXED, B>, Store<i64, FIXED, B>, Return<A>,
            ]
        ),
        chains!(
            producers [Index<; M, A, B>, Alu<LAdd; M, A>, Peek<i64; M, A>, GetFixed<i64; M>]
            links [Peek<i8; A>, Peek<u8; A>, Peek<i32; A>, Peek<i64; A>]
            consumers [
                Peek<i16, A>, Peek<u16, A>, Peek<f64, A>, Poke<u8, A>, Poke<u16, A>, Poke<i32, A>,
                Poke<i64, A>, If<LULe, A>, If<LUGt, A>, While<LULt, A>, While<LUGt, A>,
            ]
        ),
        chains!(
            producers [
                Alu<LTimes; M, A>, Alu<LSub; M, A>, Alu<LShl; I, AI>, Alu<Times; M, A>,
                Alu<Rem; M, A>, Quotient<; M, A>,
            ]
            links [Alu<LAdd; A>, Alu<LOr; A>]
            consumers [If<LEq, A>, If<LNe, A>, While<LLe, A>, While<LGt, A>]
        ),
        chains!(
            producers [
                Alu<LEq; M, A>, Alu<LNe; M, A>, Alu<LLt; M, A>, Alu<LGt; M, A>, Alu<LLe; M, A>,
                Alu<LGe; M, A>, Alu<LULt; M, A>, Alu<LUGe; M, A>,
            ]
            links []
            consumers [Select<A>, Alu<Add, A>]
        ),
        chains!(
            producers [Alu<LAdd; M, A>]
            links []
            consumers [If<LULe, A>, If<LUGt, A>, While<LULe, A>]
        ),
        chains!(
            producers [
                Alu<DAdd; M, A>, Alu<DSub; M, A>, Alu<DTimes; M, A>, Get<f64; M, A>,
                GetMember<f64; M>, GetSum<LAdd, f64; A>, Peek<f64; M>,
            ]
            links [Alu<DAdd; A>, Alu<DSub; A>, Alu<DSub; B>, Alu<DTimes; A>]
            consumers [Alu<DDiv, A>, Put<f64, B>, Store<f64, MEMBER, B>, Poke<f64, B>]
        ),
        chains!(
            producers [
                Alu<FAdd; M, A>, Alu<FSub; M, A>, Alu<FTimes; M, A>, Get<f32; M, A>,
                GetSum<LAdd, f32; A>,
            ]
            links [Alu<FAdd; A>, Alu<FTimes; A>]
            consumers [Alu<FSub, A>, Alu<FSub, B>, Put<f32, B>]
        ),
        chains!(
            producers [
                Alu<DLt; M, A>, Alu<DLe; M, A>, Alu<DGt; M, A>, Alu<DGe; M, A>, Alu<FLt; M, A>,
                Alu<FGt; M, A>,
            ]
            links []
            consumers [If<LEq, A>, If<LNe, A>, While<LNe, A>]
        ),
    ];

    /// The members of structs: taken apart, tested, and copied.
    pub const MEMBERS: &[&[&[&[Entry]]]] = &[
        chains!(
            producers [
                Peek<u8; A>, Peek<u16; M, A>, Peek<i16; M>, Peek<i32; A>, Peek<i64; A>,
                PeekAt<u8; A>, PeekAt<u16; A>, PeekAt<i32; A>, PeekAt<i64; A>, PeekSum<u8; A>,
                PeekThrough<u8; A>, PeekThrough<i32; A>, PeekThrough<i64; A>,
            ]
            links [Alu<LAnd; A>, Alu<Add; A>, Alu<LAdd; A>, Alu<Shl; AI>, Index<; B>]
            consumers [If<LEq, A>, If<LNe, A>, If<LGe, A>, If<LLe, A>, Poke<u8, B>, Poke<i32, B>, Poke<i64, B>]
        ),
        chains!(
            producers [Peek<u8; M>, Peek<i32; M>, Peek<i64; M>, Alu<LAnd; M, A>, Alu<Add; M, A>]
            links [Index<; A>, Index<; B>, Alu<LSub; A>, Alu<LOr; A>, Alu<UShr; AI>]
            consumers [
                If<LULt, A>, If<LULe, A>, If<LUGt, A>, If<LUGe, A>, Poke<u16, B>, Switch<A>,
                (Alu<LAnd, AT>, If<LEq, A>), (Alu<LAnd, AT>, If<LNe, A>),
            ]
        ),
        chains!(
            producers [Field<; A>]
            links [Index<; B>, Alu<Add; A>]
            consumers [If<LEq, A>, If<LNe, A>]
        ),
    ];

    /// One access through a pointer, and the next.
    pub const ACCESSES: &[&[Entry]] = pairs!(
        [
            Peek<u8, M>, Peek<u16, M>, Peek<i32, M>, Peek<i64, M>, Peek<i64, A>, Poke<u8, M>,
            Poke<u8, B>, Poke<u16, M>, Poke<i32, M>, Poke<i32, B>, Poke<i64, M>, Poke<i64, B>,
            Move<M>, Alu<LAdd, M>, Bump<LAdd>, If<LEq, M>, If<LNe, M>, If<LEq, A>, If<LNe, A>,
            Store<i64, FIXED, M>,
        ]
        [
            Peek<u8, M>, Peek<u8, MT>, Peek<u16, M>, Peek<i32, M>, Peek<i32, MT>, Peek<i64, M>,
            Peek<i64, MT>, Poke<u8, M>, Poke<i32, M>, Poke<i64, M>, Alu<LAdd, M>, Alu<LAnd, MT>,
            Jump<false>, Jump<true>, Return<M>, Store<i64, FIXED, M>,
        ]
    );

    /// The next character, and a test of it.
    pub const SCANS: &[&[Entry]] = pairs!(
        [
            Get<i8, M>, Get<u8, M>, Load<i8, FIXED, M>, GetSum<LAdd, i8, A>, GetSum<LAdd, u8, A>,
            (Bump<LAdd>, Get<i8, A>), (Bump<LAdd>, Get<u8, A>),
            (Bump<Add>, Get<i8, A>), (Bump<Add>, Get<u8, A>),
            Peek<i8, M>, Peek<u8, M>, Peek<i32, M>, Peek<i64, M>, Peek<i64, A>,
            (Bump<LAdd>, Peek<i8, A>), (Bump<LAdd>, Peek<u8, A>),
        ]
        [If<LEq, A>, If<LNe, A>, While<LEq, A>, While<LNe, A>]
    );

    /// A result that is both kept and used at once.
    pub const KEPT: &[&[Entry]] = pairs!(
        [
            Bump<Add>, Bump<LAdd>, Alu<Add, M>, Alu<Add, A>, Alu<Sub, M>, Alu<LAdd, M>, Alu<LAnd, A>,
            Alu<LXor, A>, Get<i32, M>, Get<i32, A>, Peek<i64, M>, Bound<A>,
        ]
        [
            Get<i32, A>, Get<i32, AT>, Get<u8, A>, Put<i32, A>, Put<i32, B>, Peek<i64, A>,
            Alu<Add, A>, Alu<Times, AT>, Store<i32, FIXED, B>, Store<i64, FIXED, B>, While<LULt, A>,
        ]
    );

    /// The end of one statement, and the start of the next.
    pub const SEQUENCES: &[&[Entry]] = pairs!(
        [
            Move<M>, Move<A>, Bump<Add>, Bump<LAdd>, Alu<Add, M>, Alu<Add, A>, Alu<LAdd, M>,
            Alu<LXor, A>, Get<i32, M>, GetSum<Add, i32, A>, GetSum<LAdd, i32, A>, Select<A>,
            Put<i32, M>, Put<i32, B>, Put<u8, M>, Put<u8, B>, Alu<DAdd, A>, If<LEq, A>, If<LNe, A>,
            If<LEq, M>, If<LNe, M>, If<LGe, M>, If<LGt, M>, (Alu<Times, AT>, Alu<Add, A>),
            (Alu<Times, MT>, Alu<Add, A>), Peek<i64, M>, Peek<u8, M>, Poke<u8, M>, Poke<u8, B>,
            Poke<i64, B>, Bound<M>,
        ]
        [
            Move<M>, Bump<Add>, Bump<LAdd>, Alu<Add, M>, Alu<Add, MT>, Get<i32, M>, Get<i32, MT>,
            Put<i32, M>, If<LEq, M>, If<LNe, M>, If<LGe, M>, If<LGt, M>, If<LEq, A>, If<LNe, A>,
            While<LNe, M>, While<LNe, A>, While<LLt, A>, While<LLe, A>, While<LGt, A>,
            While<LGe, A>, Step<Add, LLt>, Step<Add, LLe>, Jump<false>, Jump<true>,
            Alu<LAdd, M>, Peek<i64, M>, Poke<u8, M>, Step<LAdd, LNe>, Step<LAdd, LULt>,
        ]
    );
}

/// By the codes of their micro-operations.
pub static HANDLERS: LazyLock<FxHashMap<u64, Handler>> = LazyLock::new(|| {
    let operators = Op::ALL.iter().flat_map(|op| op.with_row::<Operator>().0);
    let tables = SINGLES.iter();
    #[cfg(optimised)]
    let tables = tables
        .chain(pairs::CHAINS.iter().copied().flatten().copied().flatten())
        .chain(pairs::MEMBERS.iter().copied().flatten().copied().flatten())
        .chain(pairs::ACCESSES)
        .chain(pairs::SCANS)
        .chain(pairs::KEPT)
        .chain(pairs::SEQUENCES);
    operators.chain(tables.copied().flatten().copied()).collect()
});
