//! The micro-operations that jump, call and return.
//!
//! Fuel is paid in lumps: by a backward jump for the longest way round its loop, and by a call and
//! its return for the longest way through the function.

use super::cpu::{self, Cpu, Flow, Ip, Micro, POINTER_WORDS, native_stack};
use super::frames::{CALLER, Callee, DEEPER, FIRST_PARAM, RESUME, ROOM};
use super::key::{Key, MANY, Mode};
use cminus_runtime::memory::address;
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

/// `function`, and the fields of [`enter`].
///
/// It is always alone, so that it can be run again once there is a frame.
pub struct Call<const ARGS: usize>;

impl<const ARGS: usize> Micro for Call<ARGS> {
    const CODE: u64 = Key::Call { args: ARGS }.code();

    #[inline(always)]
    fn run(cpu: &mut Cpu) -> Flow {
        let (start, function) = (cpu.here(), cpu.field());
        enter(cpu, start, function, ARGS)
    }
}

/// `pointer type`, and the fields of [`enter`]. It is alone too.
pub struct CallPointer;

impl Micro for CallPointer {
    const CODE: u64 = Key::CallPointer.code();

    #[inline(always)]
    fn run(cpu: &mut Cpu) -> Flow {
        let (start, pointer, expected) = (cpu.here(), cpu.operand(), cpu.field());
        let function = address::function_at(pointer).unwrap_or(u32::MAX);
        if cpu.pointer_type(function) != Some(expected) {
            cpu.acc = function.into();
            return cpu.trap(start, cpu::wrong_callee);
        }
        enter(cpu, start, function, MANY)
    }
}

/// `depth count`, each argument, `→ d`: goes to `function`, in a frame of its own. The depth is
/// 1, and one more for each call that was inlined. The return reads the last field.
#[inline(always)]
fn enter(cpu: &mut Cpu, start: Ip, function: u32, known_count: usize) -> Flow {
    let (callee, depth, count) = (cpu.callee(function), cpu.field(), cpu.field());
    let Some(room) = cpu.slot(ROOM).checked_sub(depth.into()) else {
        return cpu.trap(start, cpu::too_deep);
    };
    let frame: u64 = cpu.read(callee + Callee::FRAME);
    if frame == 0 {
        cpu.acc = function.into();
        return cpu.trap(start.wrapping_sub(POINTER_WORDS), cpu::no_frame);
    }
    let slot = |slot: u32| frame + u64::from(slot);
    cpu.write(callee + Callee::FRAME, cpu.read::<u64>(slot(DEEPER)));
    for number in 0..if known_count == MANY { count.into() } else { known_count as u64 } {
        let word = cpu.operand();
        cpu.write(slot(FIRST_PARAM) + 8 * number, word);
    }
    cpu.write(slot(CALLER), cpu.frame);
    cpu.write(slot(RESUME), cpu.here().expose_provenance() as u64);
    cpu.write(slot(ROOM), room);
    cpu.frame = frame;
    cpu.jump_for(cpu.read(callee + Callee::START), cpu.read::<u32>(callee + Callee::COST).into())
}

/// `result function cost`
pub struct Return<const MODE: Mode>;

impl<const MODE: Mode> Micro for Return<MODE> {
    const CODE: u64 = Key::Return(MODE).code();

    #[inline(always)]
    fn run(cpu: &mut Cpu) -> Flow {
        cpu.acc = cpu.integer(MODE);
        let (function, cost, resume) = (cpu.field(), cpu.field(), cpu.slot(RESUME));
        cpu.write(cpu.callee(function) + Callee::FRAME, cpu.frame);
        cpu.frame = cpu.slot(CALLER);
        if cpu.frame == 0 {
            cpu.budget -= i64::from(cost);
            return Err(cpu::halt);
        }
        cpu.set(cpu.read(resume), cpu.acc);
        cpu.jump_for(resume + 4, cost.into())
    }
}

/// The address of a [`Service`](cpu::Service), its fields, `→ d`.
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
