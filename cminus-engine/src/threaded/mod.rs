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
use crate::prepare::Keeping;
use crate::supply::Supply;
use cminus_runtime::FuncId;
use std::sync::OnceLock;

/// How much may run before the handlers return to the driver.
const SPRINT: u32 = 4096;

/// A program as handlers. Any number of machines, on any threads, can run one.
pub struct Threaded {
    supply: Supply,
    /// Each function, once a machine has called it.
    routines: Box<[OnceLock<Routine>]>,
}

/// One function as handlers.
struct Routine {
    /// Each operation is its handler and then its fields. Jumps hold addresses, so this never
    /// moves.
    code: Box<[u32]>,
    layout: frames::Layout,
    /// The fuel for entering it.
    cost: u32,
    marks: Vec<encode::Mark>,
    guards: Vec<Guarded>,
}

/// What explains the failure of an access.
struct Guarded {
    guard: Guard,
    /// The slot of its [`copy_target`](crate::ir::Inst::copy_target).
    target: Option<u32>,
}

impl Routine {
    /// The micro-operation that starts at `place`, or whose handler does.
    fn mark_from(&self, place: usize) -> &encode::Mark {
        let next = self.marks.partition_point(|mark| (mark.place as usize) < place);
        &self.marks[next.min(self.marks.len() - 1)]
    }

    /// The micro-operation that has a field at `place`.
    fn mark_over(&self, place: usize) -> &encode::Mark {
        &self.marks[self.marks.partition_point(|mark| mark.place as usize <= place) - 1]
    }
}

impl Threaded {
    /// A program whose functions are taken from `supply` as they are called.
    pub fn new(supply: Supply) -> Self {
        let routines = supply.source.code().functions.iter().map(|_| OnceLock::new()).collect();
        Self { supply, routines }
    }

    /// Whether a machine has called `function`, other than where it is inlined.
    pub fn has_loaded(&self, function: FuncId) -> bool {
        self.routines[function.index()].get().is_some()
    }

    /// Panics if the function's register code is not safe to run.
    fn routine(&self, id: FuncId) -> &Routine {
        self.routines[id.index()].get_or_init(|| {
            self.supply.function(id, Keeping::Arrays, |function, program| {
                lower::lower(function, id, program, &self.supply.source)
            })
        })
    }
}
