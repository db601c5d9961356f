//! The execution core: the processor's registers, and the only code that touches raw memory.
//!
//! A handler runs some micro-operations, and ends by calling the next handler with the same
//! arguments, which an optimised build turns into a jump.
//!
//! # Safety
//!
//! A [`Cpu`] is made only by [`enter`], by handlers, by [`serve`] and in [`native_stack`], and its methods rely
//! on these facts:
//!
//! - `at` is in encoded code, where each micro-operation has the fields that it reads, each target
//!   is a handler, and the last operation of a function does not go on. `lower` and `encode` see
//!   to that.
//! - `frame` is one that [`Frames`](super::frames::Frames) made for the function that is running,
//!   so it has every slot that the function names.
//! - A function that has a frame has its `start` in its [`Callee`].
//! - What is read or written in the host is a frame's, or has passed the check against an entry or a
//!   view. A view is of a global, of a local that has begun, or of an entry that was found since
//!   anything was freed, as `check` proves.
//! - [`Tables`] is read again after anything that may move the table.

#![allow(unsafe_code)]

mod call_out;
mod handlers;
pub mod native_stack;

pub use call_out::{Service, serve};
pub use handlers::*;

use super::frames::{CALLER, Callee, DEEPER, FIRST_PARAM, RESUME, ROOM};
use super::key::{A, Mode, T, has};
use super::vm::Stop;
use cminus_runtime::memory::{Entry, address::WINDOW_BITS};
use cminus_runtime::{Scalar, Word, World};
use std::ptr::{with_exposed_provenance, with_exposed_provenance_mut};

pub type Ip = *const u32;

/// Go on with the next micro-operation, or with this handler.
pub type Flow = Result<(), Handler>;

/// The six integer registers that x86-64 passes arguments in, and two floating-point ones.
#[derive(Clone, Copy)]
pub struct Cpu {
    /// The next field.
    at: Ip,
    pub frame: u64,
    /// The last result that was an integer.
    pub acc: u64,
    /// The fuel until the driver is asked.
    pub budget: i64,
    /// The target of the last backward jump.
    top: Ip,
    /// The start of the [`Control`].
    tables: *mut Tables,
    single: f32,
    double: f64,
}

/// Where the handlers find entries and frames.
pub struct Tables {
    entries: *const Entry,
    /// The offset of the last entry, in bytes.
    mask: usize,
    callees: *mut Callee,
    functions: usize,
    /// For [`Cpu::spill`].
    budget: i64,
    top: Ip,
}

impl Tables {
    /// The number of `entries` is a power of two.
    #[inline(always)]
    pub fn new(entries: &[Entry], callees: &mut [Callee]) -> Self {
        Self {
            entries: entries.as_ptr(),
            mask: Self::mask(entries),
            callees: callees.as_mut_ptr(),
            functions: callees.len(),
            budget: 0,
            top: std::ptr::null(),
        }
    }

    #[inline(always)]
    fn mask(entries: &[Entry]) -> usize {
        size_of_val(entries) - size_of::<Entry>()
    }
}

/// What the driver and the handlers share.
#[repr(C)]
pub struct Control<'a, 'w> {
    pub tables: Tables,
    pub world: &'a mut World<'w>,
    pub args: &'a mut Vec<u64>,
    /// Where to go on, or where it trapped; and the registers that last across a stop.
    pub at: Ip,
    pub frame: u64,
    pub acc: u64,
    pub budget: i64,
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

/// Runs the code at `control.at` until it stops. The module's facts must hold.
#[inline]
pub fn enter(control: &mut Control) {
    let Control { at, frame, acc, budget, .. } = *control;
    let cpu = Cpu { acc, budget, ..Cpu::new(at, frame, std::ptr::from_mut(control).cast()) };
    cpu.call(cpu.next());
}

/// Takes the frame at `head`, which has a slot for each of `args`, for a call from Rust.
#[inline]
pub fn first_frame(head: &mut u64, args: &[u64], room: u32) -> u64 {
    let mut cpu = Cpu::new(std::ptr::null(), *head, std::ptr::null_mut());
    *head = cpu.slot(DEEPER);
    cpu.set(CALLER, 0);
    cpu.set(ROOM, room.into());
    args.iter().zip((FIRST_PARAM..).step_by(8)).for_each(|(&word, slot)| cpu.set(slot, word));
    cpu.frame
}

/// A slot that `frame` has. The frame is in use.
pub fn slot_of(frame: u64, slot: u32) -> u64 {
    Cpu::new(std::ptr::null(), frame, std::ptr::null_mut()).slot(slot)
}

/// Where each caller goes on, from that of `frame` outwards. The frame is in use, or is null.
pub fn resumptions(frame: u64) -> impl Iterator<Item = u64> {
    let mut cpu = Cpu::new(std::ptr::null(), frame, std::ptr::null_mut());
    std::iter::from_fn(move || {
        let resume = (cpu.frame != 0).then(|| cpu.slot(RESUME))?;
        cpu.frame = cpu.slot(CALLER);
        (cpu.frame != 0).then_some(resume)
    })
}

/// A value at any address. An unoptimised build reads this directly, but spends most of its time in
/// `read_unaligned` if that is used.
#[repr(C, packed)]
struct Unaligned<T>(T);

/// Hides where a reference came from, so that the compiler keeps none of its parts in a register.
#[inline(always)]
fn in_one_register<T>(reference: &T) -> &T {
    #[allow(unused_mut)]
    let mut pointer = std::ptr::from_ref(reference);
    #[cfg(all(target_arch = "x86_64", not(miri)))]
    #[expect(clippy::pointers_in_nomem_asm_block, reason = "it reads nothing through it")]
    // SAFETY: there is no instruction.
    unsafe {
        std::arch::asm!("/* {0} */", inout(reg) pointer, options(nomem, nostack, preserves_flags));
    }
    // SAFETY: it is the same reference.
    unsafe { &*pointer }
}

impl Cpu {
    #[inline(always)]
    fn new(at: Ip, frame: u64, tables: *mut Tables) -> Self {
        Self {
            at,
            frame,
            acc: 0,
            budget: 0,
            top: std::ptr::null(),
            tables,
            single: 0.0,
            double: 0.0,
        }
    }

    #[inline(always)]
    fn call(self, handler: Handler) {
        let Self { at, frame, acc, budget, top, tables, single, double } = self;
        // SAFETY: these are the registers that every handler expects.
        unsafe { handler(at, frame, acc, budget, top, tables, single, double) }
    }

    /// The handler at `at`.
    #[inline(always)]
    fn next(self) -> Handler {
        // SAFETY: an operation starts here, and the encoder wrote its handler first.
        unsafe { (*(self.at as *const Unaligned<Handler>)).0 }
    }

    #[inline(always)]
    fn control<'a>(self) -> &'a mut Control<'a, 'a> {
        // SAFETY: the tables are its first field, and `enter` does not touch it until the handlers
        // return. Each reference is dropped before the next is made.
        unsafe { &mut *self.tables.cast() }
    }

    #[inline(always)]
    fn stop(self, stop: Stop) {
        let control = self.control();
        (control.at, control.acc, control.budget, control.frame) =
            (self.at, self.acc, self.budget, self.frame);
        control.stop = stop;
    }

    /// The bytes of native stack between here and the driver, whose frame has the `Control`.
    #[inline(always)]
    pub fn native_depth(&self) -> usize {
        native_stack::address().abs_diff(self.tables.addr())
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
    pub fn signed_field(&mut self) -> u64 {
        self.field() as i32 as u64
    }

    #[inline(always)]
    pub fn wide_field(&mut self) -> u64 {
        // SAFETY: the micro-operation has these two fields.
        let field = unsafe { (*(self.at as *const Unaligned<u64>)).0 };
        self.skip(2);
        field
    }

    // Slots and accumulators.

    #[inline(always)]
    pub fn slot(&self, slot: u32) -> u64 {
        self.word(slot as usize)
    }

    /// The same for a sum, which is then free to be part of the address.
    #[inline(always)]
    pub fn word(&self, slot: usize) -> u64 {
        self.read(self.frame + slot as u64)
    }

    #[inline(always)]
    pub fn set(&mut self, slot: u32, word: u64) {
        self.write(self.frame + u64::from(slot), word);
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

    // The host's memory.

    #[inline(always)]
    pub fn read<T: Copy>(&self, place: u64) -> T {
        // SAFETY: it is in a frame, the code, a callee or an object; and `T` is a number.
        unsafe { (*(place as usize as *const Unaligned<T>)).0 }
    }

    #[inline(always)]
    pub fn write<T: Copy>(&mut self, place: u64, value: T) {
        // SAFETY: as for `read`, and it is not in the code.
        unsafe { (*(place as usize as *mut Unaligned<T>)).0 = value }
    }

    #[inline(always)]
    pub fn clear(&mut self, place: u64, size: u32) {
        // SAFETY: these are the bytes of a local that has begun.
        unsafe { with_exposed_provenance_mut::<u8>(place as usize).write_bytes(0, size as usize) }
    }

    /// The entry to check `address` against, as [`Memory::entry`](cminus_runtime::Memory::entry).
    #[inline(always)]
    pub fn entry(&self, address: u64) -> &Entry {
        // SAFETY: the tables are current, and the mask leaves the offset of an entry.
        unsafe {
            let Tables { entries, mask, .. } = *self.tables;
            if size_of::<Entry>().is_power_of_two() {
                let offset = (address >> (WINDOW_BITS - size_of::<Entry>().ilog2())) as usize;
                &*entries.byte_add(offset & mask)
            } else {
                &*entries.add((address >> WINDOW_BITS) as usize & (mask / size_of::<Entry>()))
            }
        }
    }

    /// Where the `size` bytes at `address` are in the host; or else that address.
    #[inline(always)]
    pub fn look_up(&self, address: u64, size: u64, writes: bool) -> Result<u64, u64> {
        let entry = in_one_register(self.entry(address));
        let distance = address.wrapping_sub(entry.start);
        let length = if writes { entry.writable } else { entry.readable };
        if distance < length.into() && distance + size <= length.into() {
            return Ok(entry.bytes.expose_provenance() as u64 + distance);
        }
        Err(distance.wrapping_add(in_one_register(entry).start))
    }

    /// Sets some registers aside for rare work. Otherwise a handler would save registers for that
    /// each time that it starts.
    #[inline(always)]
    pub fn spill(&mut self) {
        // SAFETY: the tables outlive the handlers.
        unsafe {
            (&raw mut (*self.tables).budget).write_volatile(self.budget);
            (&raw mut (*self.tables).top).write_volatile(self.top);
        }
    }

    #[inline(always)]
    pub fn unspill(&mut self) {
        // SAFETY: as above.
        unsafe {
            self.budget = (&raw const (*self.tables).budget).read_volatile();
            self.top = (&raw const (*self.tables).top).read_volatile();
        }
    }

    /// Where a function's [`Callee`] is.
    #[inline(always)]
    pub fn callee(&self, function: u32) -> u64 {
        // SAFETY: the tables outlive the handlers.
        let callees = unsafe { (*self.tables).callees };
        callees.wrapping_add(function as usize).expose_provenance() as u64
    }

    /// The number of a function's type, if there is such a function and a pointer may call it.
    #[inline(always)]
    pub fn pointer_type(&self, function: u32) -> Option<u32> {
        // SAFETY: the tables outlive the handlers, and have a callee for each function.
        unsafe {
            let Tables { callees, functions, .. } = *self.tables;
            let function = function as usize;
            if function < functions { (*callees.add(function)).pointer_type } else { None }
        }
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
}
