//! The micro-operations that compute, load and store.
//!
//! Each lists its fields. An operand that is in the accumulator has none, and `→ d` is the slot
//! that takes the result.

use super::cpu::{self, Cpu, Flow, Handler, Micro};
use super::divisor;
use super::key::{self, A, Address, B, I, Key, M, Mode, has};
use crate::ir;
use cminus_runtime::operator::Row;
use cminus_runtime::{Member, Scalar::U64, Word};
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

/// Reads the fields that [`Address`] describes, and checks the index.
#[inline(always)]
fn address<T>(cpu: &mut Cpu, address: Address, mode: Mode) -> Result<usize, Handler> {
    if address == key::FIXED {
        return Ok(cpu.field() as usize);
    }
    let (base, index) = cpu.checked(mode)?;
    Ok(match address {
        key::ELEMENT => base + index * size_of::<T>(),
        _ => base + index * cpu.field() as usize + cpu.field() as usize,
    })
}

/// `address → d`. The accumulator may have the index.
pub struct Load<T, const ADDRESS: Address, const MODE: Mode>(PhantomData<T>);

impl<T: Word, const ADDRESS: Address, const MODE: Mode> Micro for Load<T, ADDRESS, MODE> {
    const CODE: u64 = Key::Load(T::SCALAR, ADDRESS, MODE).code();

    #[inline(always)]
    fn run(cpu: &mut Cpu) -> Flow {
        let address = address::<T>(cpu, ADDRESS, MODE)?;
        cpu.give(cpu.read::<T>(address).to_word(), T::SCALAR, MODE)
    }
}

/// `address value`. The accumulator may have the index, or as `B`, the value.
pub struct Store<T, const ADDRESS: Address, const MODE: Mode>(PhantomData<T>);

impl<T: Word, const ADDRESS: Address, const MODE: Mode> Micro for Store<T, ADDRESS, MODE> {
    const CODE: u64 = Key::Store(T::SCALAR, ADDRESS, MODE).code();

    #[inline(always)]
    fn run(cpu: &mut Cpu) -> Flow {
        let (address, word) =
            (address::<T>(cpu, ADDRESS, MODE)?, cpu.value(has(MODE, B), T::SCALAR));
        cpu.write(address, T::from_word(word));
        Ok(())
    }
}

/// `object index`
pub struct Check;

impl Micro for Check {
    const CODE: u64 = Key::Check.code();

    #[inline(always)]
    fn run(cpu: &mut Cpu) -> Flow {
        cpu.checked(M).map(drop)
    }
}

/// `object index stride offset length → d`
pub struct Field;

impl Micro for Field {
    const CODE: u64 = Key::Field.code();

    #[inline(always)]
    fn run(cpu: &mut Cpu) -> Flow {
        let (object, index) = (cpu.operand(), cpu.operand());
        let member = Member { of: cpu.field(), offset: cpu.field(), size: 0, len: cpu.field() };
        let pointer = ir::pointer(index, object);
        let field = if index < pointer.len.into() { pointer.member(member).ok() } else { None };
        cpu.give(field.map_or(0, ir::object_of), U64, M)
    }
}

/// `object size → d`
pub struct Bytes;

impl Micro for Bytes {
    const CODE: u64 = Key::Bytes.code();

    #[inline(always)]
    fn run(cpu: &mut Cpu) -> Flow {
        let bytes = ir::pointer(0, cpu.operand()).bytes(cpu.field());
        cpu.give(ir::object_of(bytes), U64, M)
    }
}

/// `object object`
pub struct Related;

impl Micro for Related {
    const CODE: u64 = Key::Related.code();

    #[inline(always)]
    fn run(cpu: &mut Cpu) -> Flow {
        let (start, a, b) = (cpu.here(), cpu.operand(), cpu.operand());
        if a == b { Ok(()) } else { cpu.trap(start, cpu::unrelated) }
    }
}
