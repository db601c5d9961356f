//! The threaded VM.
//!
//! ```text
//! register code ─ lower ─ micro-operations ─ fuse ─ encode ─ handlers and their fields
//! ```
//!
//! Every register, constant and global number is a *slot*: a word at a fixed place in the machine's
//! memory. So an operand is always one offset, and a function that recurses saves its live slots.
//! Every result also stays in a processor register, the accumulator, for the next operation.

mod batch;
mod compute;
mod control;
mod cpu;
mod divisor;
mod encode;
mod fusions;
mod key;
mod lower;
mod slots;
mod vm;

pub use vm::Vm;

use crate::check::check;
use crate::ir::{Outside, Program, Sites};
use cminus_runtime::Verified;

/// How much may run before the handlers return to the driver.
const SPRINT: u32 = 4096;

/// A program as handlers. Any number of machines, on any threads, can run one.
pub struct Threaded {
    /// Each operation is its handler and then its fields. Jumps hold addresses, so this never
    /// moves.
    code: Box<[u32]>,
    entries: Vec<Entry>,
    marks: Vec<encode::Mark>,
    sites: Sites,
    outsides: Vec<Job>,
    /// The addresses of the arrays with fixed places. The slots follow them.
    arrays: std::ops::Range<u32>,
    /// What the slots hold at first.
    slots: Vec<u64>,
    /// The most words that one call puts on the stack.
    widest_frame: usize,
}

/// What the handlers leave to ordinary Rust.
enum Job {
    Outside(Outside),
    Batch(batch::Batch),
}

/// How Rust calls a function.
struct Entry {
    /// The place of its first operation.
    start: u32,
    /// For each parameter, its slot, and a pointer's second one.
    params: Vec<(u32, Option<u32>)>,
    /// The fuel for entering it.
    cost: u32,
}

impl Threaded {
    /// Takes register code that was made from `source`.
    pub fn new(program: Program, source: &Verified) -> Self {
        check(&program, source);
        let lower::Lowered { micros, mut entries, outsides, slots, widest_frame } =
            lower::lower(&program);
        let (code, marks) = encode::encode(micros, &mut entries);
        Self {
            code,
            entries,
            marks,
            sites: program.sites,
            outsides,
            arrays: program.arrays,
            slots,
            widest_frame,
        }
    }
}
