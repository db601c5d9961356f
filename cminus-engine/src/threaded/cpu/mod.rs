//! The execution core: the processor's registers, and the only code that touches raw memory.
//!
//! A handler runs some micro-operations, and ends by calling the next handler with the same
//! arguments, which an optimised build turns into a jump.
//!
//! # Safety
//!
//! A [`Cpu`] is made only by [`enter`], by handlers and in [`native_stack`], and its methods rely
//! on these facts:
//!
//! - `at` is in encoded code, where each micro-operation has the fields that it reads, each target
//!   is a handler, and the last operation of a function does not go on. `lower` and `encode` see
//!   to that.
//! - `memory` is the machine's, which holds every slot, and every object that `check` lets code
//!   use. It never shrinks, and is read again after anything that may move it.
//! - The call stack has room for each call that `ROOM` allows, and a return takes off what its call
//!   put on.

#![allow(unsafe_code)]

pub mod native_stack;

use super::key::{A, M, Mode, T, has};
use super::vm::Stop;
use super::{Job, batch::Columns};
use crate::ir;
use cminus_runtime::{Scalar, TrapKind, Value, Word, World};
use std::ptr::with_exposed_provenance;

/// The slots below the globals. The first holds the address of the [`Control`].
const CONTROL: u32 = 0;
/// How many more calls may begin before the driver is asked.
pub const ROOM: u32 = 8;
/// Holds the object of a pointer that is being returned, or a value while moves are untangled.
pub const SCRATCH: u32 = 16;
/// Takes results that nothing reads.
pub const DISCARD: u32 = 24;

pub type Ip = *const u32;

/// Go on with the next micro-operation, or with this handler.
pub type Flow = Result<(), Handler>;

/// The six integer registers that x86-64 passes arguments in, and two floating-point ones.
#[derive(Clone, Copy)]
pub struct Cpu {
    /// The next field.
    at: Ip,
    memory: *mut u8,
    /// The last result that was an integer.
    pub acc: u64,
    /// The fuel until the driver is asked.
    pub budget: i64,
    /// The target of the last backward jump.
    top: Ip,
    stack: *mut u64,
    single: f32,
    double: f64,
}

/// What the driver and the handlers share.
pub struct Control<'a, 'w> {
    pub world: &'a mut World<'w>,
    pub(super) outsides: &'a [Job],
    pub columns: &'a mut Columns,
    pub args: &'a mut Vec<Value>,
    /// Where to go on, or where it trapped; and the registers that last across a stop.
    pub at: Ip,
    pub acc: u64,
    pub budget: i64,
    pub stack: *mut u64,
    pub stop: Stop,
}

pub trait Micro {
    /// The codes of its keys, the last in the lowest bits, and how many they are.
    const CODE: u64;
    const LEN: u32 = 1;
    fn run(cpu: &mut Cpu) -> Flow;
}

impl<First: Micro, Second: Micro> Micro for (First, Second) {
    const CODE: u64 = First::CODE << (16 * Second::LEN) | Second::CODE;
    const LEN: u32 = First::LEN + Second::LEN;

    #[inline(always)]
    fn run(cpu: &mut Cpu) -> Flow {
        First::run(cpu)?;
        Second::run(cpu)
    }
}

/// The words that a handler or a target takes in the code.
pub const POINTER_WORDS: usize = 2;

/// Win64 passes only four arguments in registers, and then makes no tail calls.
macro_rules! handlers {
    ($($definitions:tt)*) => {
        #[cfg(all(windows, target_arch = "x86_64"))]
        handlers_with_convention! { "sysv64-unwind" $($definitions)* }
        #[cfg(not(all(windows, target_arch = "x86_64")))]
        handlers_with_convention! { "Rust" $($definitions)* }
    };
}

macro_rules! handlers_with_convention {
    ($convention:literal $(
        $(#[$attribute:meta])*
        $vis:vis fn $name:ident $(<$generic:ident: $bound:ident>)? ($cpu:ident) $body:block
    )*) => {
        pub type Handler = unsafe extern $convention fn(
            Ip, *mut u8, u64, i64, Ip, *mut u64, f32, f64,
        );
        $(
            $(#[$attribute])*
            #[allow(clippy::too_many_arguments, reason = "they are the machine's registers")]
            $vis unsafe extern $convention fn $name $(<$generic: $bound>)? (
                at: Ip, memory: *mut u8, acc: u64, budget: i64, top: Ip, stack: *mut u64,
                single: f32, double: f64,
            ) {
                #[allow(unused_mut)]
                let mut $cpu = Cpu { at, memory, acc, budget, top, stack, single, double };
                $body
            }
        )*
    };
}

handlers! {
    pub fn handler<M: Micro>(cpu) {
        cpu.skip(POINTER_WORDS);
        match M::run(&mut cpu) {
            Ok(()) => cpu.call(cpu.next()),
            Err(handler) => cpu.call(handler),
        }
    }

    /// A backward jump to another loop than the last.
    #[inline(never)]
    fn change_loop(cpu) {
        cpu.at = with_exposed_provenance(cpu.wide_field() as usize);
        cpu.top = cpu.at;
        cpu.call(cpu.next());
    }

    #[cold]
    #[inline(never)]
    fn rest_at_target(cpu) {
        cpu.at = with_exposed_provenance(cpu.wide_field() as usize);
        cpu.stop(Stop::Rest);
    }

    /// The fields of the access start with its object, and the accumulator has its index.
    #[cold]
    #[inline(never)]
    fn out_of_bounds(cpu) {
        let object = { cpu }.operand();
        cpu.stop(Stop::Trap(ir::pointer(0, object).fault(cpu.acc)));
    }

    #[cold]
    #[inline(never)]
    pub fn division_by_zero(cpu) {
        cpu.stop(Stop::Trap(TrapKind::DivisionByZero));
    }

    #[cold]
    #[inline(never)]
    pub fn unrelated(cpu) {
        cpu.stop(Stop::Trap(TrapKind::UnrelatedPointers));
    }

    #[cold]
    #[inline(never)]
    pub fn rest(cpu) {
        cpu.stop(Stop::Rest);
    }

    #[cold]
    #[inline(never)]
    pub fn no_room(cpu) {
        cpu.stop(Stop::NoRoom);
    }

    pub fn unwind(cpu) {
        cpu.stop(Stop::Unwind);
    }

    pub fn halt(cpu) {
        cpu.stop(Stop::Done);
    }

    /// Ends a trial, with the address of the native stack in a slot.
    #[inline(never)]
    fn note_stack(cpu) {
        cpu.set(SCRATCH, native_stack::address() as u64);
    }

    /// The reason is in the `Control` already.
    #[cold]
    #[inline(never)]
    fn failed(cpu) {
        cpu.stop(cpu.control().stop);
    }
}

/// Runs the code at `control.at` until it stops. The module's facts must hold.
#[inline]
pub fn enter(control: &mut Control) {
    let Control { at, acc, budget, stack, .. } = *control;
    let memory = control.world.memory.as_mut_ptr();
    let mut cpu =
        Cpu { at, memory, acc, budget, top: std::ptr::null(), stack, single: 0.0, double: 0.0 };
    cpu.set(CONTROL, std::ptr::from_mut(control).expose_provenance() as u64);
    cpu.call(cpu.next());
}

impl Cpu {
    #[inline(always)]
    fn call(self, handler: Handler) {
        let Self { at, memory, acc, budget, top, stack, single, double } = self;
        // SAFETY: these are the registers that every handler expects.
        unsafe { handler(at, memory, acc, budget, top, stack, single, double) }
    }

    /// The handler at `at`.
    #[inline(always)]
    fn next(self) -> Handler {
        // SAFETY: an operation starts here, and the encoder wrote its handler first.
        unsafe { self.at.cast::<Handler>().read_unaligned() }
    }

    #[inline(always)]
    fn control<'a>(self) -> &'a mut Control<'a, 'a> {
        // SAFETY: `enter` put it there, and does not touch it until the handlers return. Each
        // reference is dropped before the next is made.
        unsafe { &mut *std::ptr::with_exposed_provenance_mut(self.slot(CONTROL) as usize) }
    }

    #[inline(always)]
    fn stop(self, stop: Stop) {
        let control = self.control();
        (control.at, control.acc, control.budget, control.stack) =
            (self.at, self.acc, self.budget, self.stack);
        control.stop = stop;
    }

    /// The bytes of native stack between here and the driver, whose frame has the `Control`.
    #[inline(always)]
    pub fn native_depth(&self) -> usize {
        native_stack::address().abs_diff(self.slot(CONTROL) as usize)
    }

    // Fields.

    #[inline(always)]
    pub fn here(&self) -> Ip {
        self.at
    }

    #[inline(always)]
    pub fn skip(&mut self, words: usize) {
        self.at = self.at.wrapping_add(words);
    }

    #[inline(always)]
    pub fn field(&mut self) -> u32 {
        // SAFETY: the micro-operation has this field.
        let field = unsafe { *self.at };
        self.skip(1);
        field
    }

    #[inline(always)]
    pub fn wide_field(&mut self) -> u64 {
        // SAFETY: the micro-operation has these two fields.
        let field = unsafe { self.at.cast::<u64>().read_unaligned() };
        self.skip(2);
        field
    }

    // Slots and accumulators.

    #[inline(always)]
    pub fn slot(&self, slot: u32) -> u64 {
        self.read(slot as usize)
    }

    #[inline(always)]
    pub fn set(&mut self, slot: u32, word: u64) {
        self.write(slot as usize, word);
    }

    /// The slot that the next field names.
    #[inline(always)]
    pub fn operand(&mut self) -> u64 {
        let slot = self.field();
        self.slot(slot)
    }

    /// The accumulator for `scalar` if `is_acc`, or else the next operand.
    #[inline(always)]
    pub fn value(&mut self, is_acc: bool, scalar: Scalar) -> u64 {
        match scalar {
            _ if !is_acc => self.operand(),
            Scalar::F32 => self.single.to_word(),
            Scalar::F64 => self.double.to_word(),
            _ => self.acc,
        }
    }

    #[inline(always)]
    pub fn integer(&mut self, mode: Mode) -> u64 {
        if has(mode, A) { self.acc } else { self.operand() }
    }

    /// Puts a result in the slot that the next field names, and in the accumulator for `scalar`.
    #[inline(always)]
    pub fn give(&mut self, word: u64, scalar: Scalar, mode: Mode) -> Flow {
        if has(mode, T) {
            self.skip(1);
        } else {
            let slot = self.field();
            self.set(slot, word);
        }
        match scalar {
            Scalar::F32 => self.single = f32::from_word(word),
            Scalar::F64 => self.double = f64::from_word(word),
            _ => self.acc = word,
        }
        Ok(())
    }

    // Memory.

    #[inline(always)]
    pub fn read<T: Copy>(&self, address: usize) -> T {
        // SAFETY: it is a slot, or lies in an object; and `T` is a number.
        unsafe { self.memory.add(address).cast::<T>().read_unaligned() }
    }

    #[inline(always)]
    pub fn write<T: Copy>(&mut self, address: usize, value: T) {
        // SAFETY: as for `read`.
        unsafe { self.memory.add(address).cast::<T>().write_unaligned(value) }
    }

    /// Reads an object and an index, and gives the object's address and the index if it is in
    /// bounds.
    #[inline(always)]
    pub fn checked(&mut self, mode: Mode) -> Result<(usize, usize), Handler> {
        let (start, object, index) = (self.at, self.field() as usize, self.integer(mode));
        if index >= self.read::<u32>(object + 4).into() {
            std::hint::cold_path();
            self.acc = index;
            return self.trap(start, out_of_bounds);
        }
        Ok((self.read::<u32>(object) as usize, index as usize))
    }

    /// Leaves for `handler`, from the micro-operation whose fields are at `start`.
    #[inline(always)]
    pub fn trap<T>(&mut self, start: Ip, handler: Handler) -> Result<T, Handler> {
        self.at = start;
        Err(handler)
    }

    // Control.

    /// Goes to the target in the next fields.
    #[inline(always)]
    pub fn jump(&mut self) -> Flow {
        self.at = with_exposed_provenance(self.wide_field() as usize);
        Err(self.next())
    }

    /// Goes to `target`, for `cost` fuel.
    #[inline(always)]
    pub fn jump_for(&mut self, target: u64, cost: u64) -> Flow {
        (self.at, self.budget) =
            (with_exposed_provenance(target as usize), self.budget - cost as i64);
        if self.budget < 0 {
            std::hint::cold_path();
            return Err(rest);
        }
        Err(self.next())
    }

    /// Goes to the target in the next fields, for the fuel in the two after.
    ///
    /// Everything that follows waits for the target, which is slow to load. But it is nearly always
    /// the last one, so the processor can go on with that while it checks.
    #[inline(always)]
    pub fn jump_back(&mut self) -> Flow {
        let (start, target) = (self.at, self.wide_field());
        self.budget -= self.wide_field() as i64;
        if self.budget < 0 {
            std::hint::cold_path();
            return self.trap(start, rest_at_target);
        }
        if target != self.top.addr() as u64 {
            std::hint::cold_path();
            return self.trap(start, change_loop);
        }
        self.at = self.top;
        Err(self.next())
    }

    #[inline(always)]
    pub fn push(&mut self, word: u64) {
        // SAFETY: the stack has room for this call.
        unsafe { self.stack.write(word) };
        self.stack = self.stack.wrapping_add(1);
    }

    #[inline(always)]
    pub fn pop(&mut self) -> u64 {
        self.stack = self.stack.wrapping_sub(1);
        // SAFETY: the call that is ending pushed this.
        unsafe { self.stack.read() }
    }

    /// Fields: which call out, how many arguments, two slots for each, and the result's slot.
    #[inline(always)]
    pub fn call_out(&mut self) -> Flow {
        let (start, (rest_of_fields, control)) =
            (self.at, call_out(self.at, self.memory, self.budget));
        // SAFETY: as in `control`, which cannot be used until `memory` is right again.
        let control = unsafe { &mut *control.cast::<Control>() };
        (self.memory, self.acc, self.budget) =
            (control.world.memory.as_mut_ptr(), control.acc, control.budget);
        if rest_of_fields.is_null() {
            return self.trap(start, failed);
        }
        self.at = rest_of_fields;
        self.give(self.acc, Scalar::U64, M)?;
        Err(if self.budget < 0 { rest } else { self.next() })
    }
}

/// Gives the field after the arguments, or null for a trap; and the `Control`, which has the rest.
/// It takes no `Cpu`, since a handler that lends its locals cannot end with a jump.
#[inline(never)]
fn call_out(at: Ip, memory: *mut u8, budget: i64) -> (Ip, *mut ()) {
    let mut cpu = Cpu {
        at,
        memory,
        acc: 0,
        budget,
        top: at,
        stack: std::ptr::null_mut(),
        single: 0.0,
        double: 0.0,
    };
    let (control, outside, count) = (cpu.control(), cpu.field(), cpu.field());
    control.args.clear();
    control.args.extend((0..count).map(|_| ir::pointer(cpu.operand(), cpu.operand())));
    let result = match &control.outsides[outside as usize] {
        Job::Outside(outside) => {
            // An import may panic, and the world must then have just the fuel that is left.
            control.world.fuel += budget;
            let result = outside.run(control.args, control.world);
            control.world.fuel = control.world.fuel.saturating_sub(budget);
            result
        }
        Job::Batch(batch) => Ok(batch.run(control.columns, control.world)),
    };
    match result {
        Ok(result) => control.acc = result,
        Err(kind) => (control.stop, cpu.at) = (Stop::Trap(kind), std::ptr::null()),
    }
    // Bulk work may have used more than all the fuel that the driver held back.
    control.budget = budget.saturating_add(control.world.fuel.min(0));
    control.world.fuel = control.world.fuel.max(0);
    (cpu.at, std::ptr::from_mut(control).cast())
}
