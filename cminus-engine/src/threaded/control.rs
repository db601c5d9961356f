//! The micro-operations that jump, call and return.
//!
//! Fuel is paid in lumps: by a backward jump for the longest way round its loop, and by a call and
//! its return for the longest way through the function.

use super::cpu::{self, Cpu, Flow, Micro, POINTER_WORDS, ROOM, native_stack};
use super::key::{Key, M, MANY, Mode, RANGE};
use cminus_runtime::Scalar;
use cminus_runtime::operator::Row;
use std::marker::PhantomData;

/// `a b target`, and if it goes back, `cost`.
pub struct Branch<R, const BACK: bool, const MODE: Mode>(PhantomData<R>);

impl<R: Row, const BACK: bool, const MODE: Mode> Micro for Branch<R, BACK, MODE> {
    const CODE: u64 = Key::Branch { test: R::OP, back: BACK, mode: MODE }.code();

    #[inline(always)]
    fn run(cpu: &mut Cpu) -> Flow {
        if R::apply(cpu.integer(MODE), cpu.operand()) == Some(1) {
            return Jump::<BACK>::run(cpu);
        }
        cpu.skip(if BACK { 2 * POINTER_WORDS } else { POINTER_WORDS });
        Ok(())
    }
}

/// `target`, and if it goes back, `cost`.
pub struct Jump<const BACK: bool>;

impl<const BACK: bool> Micro for Jump<BACK> {
    const CODE: u64 = Key::Jump { back: BACK }.code();

    #[inline(always)]
    fn run(cpu: &mut Cpu) -> Flow {
        if BACK { cpu.jump_back() } else { cpu.jump() }
    }
}

/// `value first count cost`, a target for each of `count` values from `first`, and one for the
/// rest.
pub struct Switch<const MODE: Mode>;

impl<const MODE: Mode> Micro for Switch<MODE> {
    const CODE: u64 = Key::Switch(MODE).code();

    #[inline(always)]
    fn run(cpu: &mut Cpu) -> Flow {
        let (case, count) = (cpu.integer(MODE).wrapping_sub(cpu.wide_field()), cpu.field());
        let cost = cpu.field().into();
        cpu.skip(case.min(count.into()) as usize * POINTER_WORDS);
        let target = cpu.wide_field();
        cpu.jump_for(target, cost)
    }
}

/// A count that is part of the handler, unless it is `MANY` or `RANGE`. Either way it has a field.
#[inline(always)]
fn count(cpu: &mut Cpu, known: usize) -> usize {
    let field = cpu.field();
    if known >= MANY { field as usize } else { known }
}

/// `depth target cost`, the count of slots to save and each, and the count of moves and each as
/// `from to`. A [`Land`] follows. The depth is 1, and one more for each call that was inlined.
///
/// It is always alone, so that it can be run again once there is room.
pub struct Call<const SAVES: usize, const MOVES: usize>;

impl<const SAVES: usize, const MOVES: usize> Micro for Call<SAVES, MOVES> {
    const CODE: u64 = Key::Call { saves: SAVES, moves: MOVES }.code();

    #[inline(always)]
    fn run(cpu: &mut Cpu) -> Flow {
        let start = cpu.here().wrapping_sub(POINTER_WORDS);
        let Some(room) = cpu.slot(ROOM).checked_sub(cpu.field().into()) else {
            return cpu.trap(start, cpu::no_room);
        };
        cpu.set(ROOM, room);
        let (target, cost) = (cpu.wide_field(), cpu.wide_field());
        let (saves, first) = (count(cpu, SAVES) as u32, (SAVES == RANGE).then(|| cpu.field()));
        for index in 0..saves {
            let slot = first.map_or_else(|| cpu.field(), |first| first + 8 * index);
            cpu.push(cpu.slot(slot));
        }
        for _ in 0..count(cpu, MOVES) {
            let (word, to) = (cpu.operand(), cpu.field());
            cpu.set(to, word);
        }
        cpu.push(cpu.here().expose_provenance() as u64);
        cpu.jump_for(target, cost)
    }
}

/// `depth`, the count of slots to restore and each, `→ d`. A return comes here.
pub struct Land<const SAVES: usize>;

impl<const SAVES: usize> Micro for Land<SAVES> {
    const CODE: u64 = Key::Land { saves: SAVES }.code();

    #[inline(always)]
    fn run(cpu: &mut Cpu) -> Flow {
        let room = cpu.slot(ROOM) + u64::from(cpu.field());
        cpu.set(ROOM, room);
        let (saves, first) = (count(cpu, SAVES) as u32, (SAVES == RANGE).then(|| cpu.field()));
        for index in (0..saves).rev() {
            let slot = first.map_or_else(|| cpu.field(), |first| first + 8 * index);
            let word = cpu.pop();
            cpu.set(slot, word);
        }
        cpu.give(cpu.acc, Scalar::U64, M)
    }
}

/// `result cost`
pub struct Return<const MODE: Mode>;

impl<const MODE: Mode> Micro for Return<MODE> {
    const CODE: u64 = Key::Return(MODE).code();

    #[inline(always)]
    fn run(cpu: &mut Cpu) -> Flow {
        cpu.acc = cpu.integer(MODE);
        let (target, cost) = (cpu.pop(), cpu.field().into());
        cpu.jump_for(target, cost)
    }
}

/// A call out of the engine. Its fields are those of [`Cpu::call_out`].
pub struct Outside;

impl Micro for Outside {
    const CODE: u64 = Key::Outside.code();

    #[inline(always)]
    fn run(cpu: &mut Cpu) -> Flow {
        cpu.call_out()
    }
}

/// Returns to the driver if the native stack is deep, to unwind it.
pub struct Tick;

impl Micro for Tick {
    const CODE: u64 = Key::Tick.code();

    #[inline(always)]
    fn run(cpu: &mut Cpu) -> Flow {
        if cpu.native_depth() > native_stack::MAX_DEPTH { Err(cpu::unwind) } else { Ok(()) }
    }
}

/// Where the first call returns to.
pub struct Halt;

impl Micro for Halt {
    const CODE: u64 = Key::Halt.code();

    #[inline(always)]
    fn run(_: &mut Cpu) -> Flow {
        Err(cpu::halt)
    }
}
