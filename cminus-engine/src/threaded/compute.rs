//! The micro-operations that compute.
//!
//! Each lists its fields. An operand that is in the accumulator has none, and `→ d` is the slot
//! that takes the result.

use super::cpu::{self, Cpu, Flow, Micro};
use super::divisor;
use super::key::{A, B, I, Key, M, Mode, has};
use cminus_runtime::operator::Row;
use cminus_runtime::{Scalar::U64, Word};
use std::marker::PhantomData;

/// `a b → d`: one row of the table of operators.
pub struct Alu<R, const MODE: Mode>(PhantomData<R>);

impl<R: Row, const MODE: Mode> Micro for Alu<R, MODE> {
    const CODE: u64 = Key::Alu(R::OP, MODE).code();

    #[inline(always)]
    fn run(cpu: &mut Cpu) -> Flow {
        let (start, a) = (cpu.here(), cpu.value(has(MODE, A), const { R::OP.operands()[0] }));
        let b = match const { R::OP.operands().len() } {
            1 => 0,
            _ if has(MODE, I) => cpu.field().into(),
            _ => cpu.value(has(MODE, B), const { R::OP.operands()[0] }),
        };
        match R::apply(a, b) {
            Some(result) => cpu.give(result, const { R::OP.result() }, MODE),
            None => cpu.trap(start, cpu::division_by_zero),
        }
    }
}

/// `d n`: adds a small constant to a slot.
pub struct Bump<R>(PhantomData<R>);

impl<R: Row> Micro for Bump<R> {
    const CODE: u64 = Key::Bump(R::OP).code();

    #[inline(always)]
    fn run(cpu: &mut Cpu) -> Flow {
        let (slot, step) = (cpu.field(), cpu.field().to_word());
        cpu.acc = R::apply(cpu.slot(slot), step).unwrap_or_default();
        cpu.set(slot, cpu.acc);
        Ok(())
    }
}

/// `a → d`
pub struct Move<const MODE: Mode>;

impl<const MODE: Mode> Micro for Move<MODE> {
    const CODE: u64 = Key::Move(MODE).code();

    #[inline(always)]
    fn run(cpu: &mut Cpu) -> Flow {
        let word = cpu.integer(MODE);
        cpu.give(word, U64, M)
    }
}

/// `test a b → d`
pub struct Select<const MODE: Mode>;

impl<const MODE: Mode> Micro for Select<MODE> {
    const CODE: u64 = Key::Select(MODE).code();

    #[inline(always)]
    fn run(cpu: &mut Cpu) -> Flow {
        let (test, a, b) = (cpu.integer(MODE), cpu.operand(), cpu.operand());
        cpu.give(std::hint::select_unpredictable(test != 0, a, b), U64, M)
    }
}

/// `a magic shift divisor → d`: a long divided by a [`divisor`]. Only the remainder has the last.
pub struct Divide<const REMAINDER: bool, const MODE: Mode>;

impl<const REMAINDER: bool, const MODE: Mode> Micro for Divide<REMAINDER, MODE> {
    const CODE: u64 = Key::Divide { remainder: REMAINDER, mode: MODE }.code();

    #[inline(always)]
    fn run(cpu: &mut Cpu) -> Flow {
        let a = cpu.integer(MODE);
        let quotient = divisor::quotient(a, cpu.wide_field(), cpu.field());
        let result =
            if REMAINDER { divisor::remainder(a, quotient, cpu.wide_field()) } else { quotient };
        cpu.give(result, U64, MODE)
    }
}
