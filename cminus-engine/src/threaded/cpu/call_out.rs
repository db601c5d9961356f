//! Leaves the handlers for work that ordinary Rust does, and comes back.

use super::handlers::{failed, rest};
use super::{Cpu, Flow, Ip, POINTER_WORDS, Tables, Unaligned};
use crate::threaded::key::M;
use crate::threaded::services::Work;
use crate::threaded::vm::Stop;
use cminus_runtime::Scalar;

impl Cpu {
    /// Runs the service whose address is in the next fields.
    #[inline(always)]
    pub fn call_out(&mut self) -> Flow {
        let start = self.at;
        // SAFETY: the lowering wrote a service here.
        let service = unsafe { (*(self.at as *const Unaligned<Service>)).0 };
        self.skip(POINTER_WORDS);
        self.at = service(self.at, self.frame, self.tables, self.budget);
        (self.acc, self.budget) = (self.control().acc, self.control().budget);
        // Nothing reads these next, so they need not be saved.
        (self.single, self.double) = (0.0, 0.0);
        if self.at.is_null() {
            return self.trap(start, failed);
        }
        self.give(self.acc, Scalar::U64, M)?;
        Err(if self.budget < 0 { rest } else { self.next() })
    }
}

/// Gives the field after its own, or null for a trap. The [`Control`] has the rest. It takes no
/// `Cpu`, since a handler that lends its locals cannot end with a jump.
pub type Service = fn(Ip, u64, *mut Tables, i64) -> Ip;

pub fn serve<W: Work>(at: Ip, frame: u64, tables: *mut Tables, budget: i64) -> Ip {
    let mut cpu = Cpu::new(at, frame, tables);
    let control = cpu.control();
    // An import may panic, and the world must then have just the fuel that is left.
    control.world.fuel += budget;
    match W::run(&mut cpu, control.world, control.args) {
        Ok(result) => control.acc = result,
        Err(kind) => (control.stop, cpu.at) = (Stop::Trap(kind), std::ptr::null()),
    }
    // Bulk work may have used more than all the fuel that the driver held back.
    control.budget = budget.min(control.world.fuel);
    control.world.fuel = control.world.fuel.saturating_sub(control.budget);
    let entries = control.world.memory.table();
    (control.tables.entries, control.tables.mask) = (entries.as_ptr(), Tables::mask(entries));
    cpu.at
}
