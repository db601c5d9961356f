//! The threaded VM.
//!
//! ```text
//! register code ─ lower ─ micro-operations ─ fuse ─ encode ─ handlers and their fields
//! ```
//!
//! Every register and constant is a *slot*: a word of the call's frame. So an operand is always one
//! offset.
//! Every result also stays in a processor register, the accumulator, for the next operation.

mod access;
mod compute;
mod control;
mod cpu;
mod divisor;
mod encode;
mod frames;
mod fusions;
mod key;
mod lower;
mod services;
mod slots;
mod vm;

pub use vm::Vm;

use crate::fault::Guard;
use crate::ir::{Program, Sites};
use crate::prepare::{Keeping, Needs, prepare};
use cminus_runtime::Verified;

/// How much may run before the handlers return to the driver.
const SPRINT: u32 = 4096;

/// A program as handlers. Any number of machines, on any threads, can run one.
pub struct Threaded {
    /// Each operation is its handler and then its fields. Jumps hold addresses, so this never
    /// moves.
    code: Box<[u32]>,
    callees: Vec<Callee>,
    layouts: Vec<frames::Layout>,
    /// The bytes of one frame of each function.
    frame_bytes: usize,
    marks: Vec<encode::Mark>,
    guards: Vec<Guard>,
    sites: Sites,
    needs: Needs,
}

/// How a function is called.
#[derive(Clone, Copy)]
struct Callee {
    /// The place of its first operation.
    start: u32,
    params: u32,
    /// The fuel for entering it.
    cost: u32,
    /// The number of its type, if it can be called through a pointer.
    pointer_type: Option<u32>,
}

impl Threaded {
    /// Takes register code that was made from `source`.
    pub fn new(mut program: Program, source: &Verified) -> Self {
        let needs = prepare(&mut program, source, Keeping::Arrays);
        let lower::Lowered { micros, mut callees, layouts, guards } =
            lower::lower(&program, source);
        let (code, marks) = encode::encode(micros, &mut callees);
        let frame_bytes = layouts.iter().map(frames::Layout::bytes).sum();
        Self { code, callees, layouts, frame_bytes, marks, guards, sites: program.sites, needs }
    }
}
