//! Keeps the handlers from overflowing their thread's stack.
//!
//! Rust does not promise that one handler's call of the next is a jump, and neither the profile nor
//! the target tells whether it is. So some handlers are tried. If they keep their frames, the code
//! is strewn with `Tick`s, which look at the stack and return to the driver when it is deep.

use super::{Cpu, Tables, handler, note_stack};
use crate::threaded::control::{Call, Return};
use crate::threaded::encode::handler_words;
use crate::threaded::frames::{Callee, DISCARD, FIRST_PARAM, ROOM};
use crate::threaded::key::{M, MANY};
use cminus_runtime::memory::Entry;
use std::sync::LazyLock;

/// The bytes of stack past which a `Tick` returns to the driver.
pub const MAX_DEPTH: usize = 8 << 10;

/// Whether handlers keep their frames when they go on.
pub static GROWS: LazyLock<bool> = LazyLock::new(|| address_after(0) != address_after(1));

/// Never inlined, since a handler that has taken a local's address cannot end with a jump.
#[inline(never)]
pub fn address() -> usize {
    let local = 0_u8;
    std::ptr::from_ref(std::hint::black_box(&local)).addr()
}

/// The address of the stack after this many calls of an empty function. The handlers of a call are
/// the largest, so they are the first to keep their frames.
#[inline(never)]
fn address_after(calls: usize) -> u64 {
    let (function, cost, depth, count) = (0, 0, 1, 0);
    let callee = [&handler_words(handler::<Return<M>>)[..], &[DISCARD, function, cost]].concat();
    let call = [&handler_words(handler::<Call<MANY>>)[..], &[function, depth, count, DISCARD]];
    let mut code = call.concat().repeat(std::hint::black_box(calls));
    code.extend(handler_words(note_stack));

    let [mut outer, mut inner] = [[0_u64; FIRST_PARAM as usize / 8]; 2];
    outer[ROOM as usize / 8] = 1;
    let mut callees = [Callee {
        frame: inner.as_mut_ptr().expose_provenance() as u64,
        start: callee.as_ptr().expose_provenance() as u64,
        ..Callee::default()
    }];
    let mut tables = Tables::new(&[Entry::UNUSED], &mut callees);
    let cpu =
        Cpu::new(code.as_ptr(), outer.as_mut_ptr().expose_provenance() as u64, &raw mut tables);
    cpu.call(cpu.next());
    cpu.slot(DISCARD)
}
