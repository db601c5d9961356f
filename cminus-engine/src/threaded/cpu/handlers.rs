//! The functions that code is threaded through: one for any micro-operations, and the ways to stop.

use super::{Cpu, Ip, Micro, POINTER_WORDS, Tables, native_stack};
use crate::fault;
use crate::threaded::frames::DISCARD;
use crate::threaded::vm::Stop;
use cminus_runtime::TrapKind;
use std::ptr::with_exposed_provenance;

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
            Ip, u64, u64, i64, Ip, *mut Tables, f32, f64,
        );
        $(
            $(#[$attribute])*
            #[allow(clippy::too_many_arguments, reason = "they are the machine's registers")]
            $vis unsafe extern $convention fn $name $(<$generic: $bound>)? (
                at: Ip, frame: u64, acc: u64, budget: i64, top: Ip, tables: *mut Tables,
                single: f32, double: f64,
            ) {
                #[allow(unused_mut)]
                let mut $cpu = Cpu { at, frame, acc, budget, top, tables, single, double };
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
    pub(super) fn change_loop(cpu) {
        cpu.at = with_exposed_provenance(cpu.wide_field() as usize);
        cpu.top = cpu.at;
        cpu.call(cpu.next());
    }

    #[cold]
    #[inline(never)]
    pub(super) fn rest_at_target(cpu) {
        cpu.at = with_exposed_provenance(cpu.wide_field() as usize);
        cpu.stop(Stop::Rest);
    }

    /// The accumulator has the address.
    #[cold]
    #[inline(never)]
    pub fn fault(cpu) {
        cpu.stop(Stop::Fault);
    }

    /// The accumulator has the index, and the next field the length.
    #[cold]
    #[inline(never)]
    pub fn out_of_bounds(cpu) {
        let length = { cpu }.field().into();
        cpu.stop(Stop::Trap(TrapKind::OutOfBounds { index: cpu.acc as i64, length }));
    }

    /// The accumulator has the number of the function.
    #[cold]
    #[inline(never)]
    pub fn wrong_callee(cpu) {
        let found = cpu.pointer_type(cpu.acc as u32);
        cpu.stop(Stop::Trap(fault::wrong_callee(found)));
    }

    #[cold]
    #[inline(never)]
    pub fn division_by_zero(cpu) {
        cpu.stop(Stop::Trap(TrapKind::DivisionByZero));
    }

    #[cold]
    #[inline(never)]
    pub fn too_deep(cpu) {
        cpu.stop(Stop::Trap(TrapKind::StackOverflow));
    }

    #[cold]
    #[inline(never)]
    pub fn rest(cpu) {
        cpu.stop(Stop::Rest);
    }

    #[cold]
    #[inline(never)]
    pub fn no_frame(cpu) {
        cpu.stop(Stop::NoFrame);
    }

    pub fn unwind(cpu) {
        cpu.stop(Stop::Unwind);
    }

    #[inline(never)]
    pub fn halt(cpu) {
        cpu.stop(Stop::Done);
    }

    /// Ends a trial, with the address of the native stack in a slot.
    #[inline(never)]
    pub(super) fn note_stack(cpu) {
        cpu.set(DISCARD, native_stack::address() as u64);
    }

    /// The reason is in the `Control` already.
    #[cold]
    #[inline(never)]
    pub(super) fn failed(cpu) {
        cpu.stop(cpu.control().stop);
    }
}
