//! What an engine does about an access or a call that has failed its quick check.

use crate::ir::{Access, Bulk, Function, Inst, Via};
use cminus_runtime::memory::{Attempt, Bounds, Extent, address};
use cminus_runtime::{Memory, TrapKind};

/// Stands for the address of a local that has none. No object is near it.
pub const NOWHERE: u64 = address::of_function(0) + 4 * address::MARGIN;

/// What must be kept of an access to explain its failure.
#[derive(Clone, Copy)]
pub struct Guard {
    size: u32,
    writes: bool,
    /// Its object, if that lies in the frame.
    local: Option<Extent>,
    bulk: Option<Bulk>,
}

impl Guard {
    pub fn new(inst: &Inst, access: Access, function: &Function) -> Self {
        let local = match access.via {
            Via::Local(id) => Some(function.locals[id.index()]).filter(|local| local.is_in_frame),
            _ => None,
        };
        Self {
            size: access.scalar.size(),
            writes: inst.is_store(),
            local: local.map(|local| local.extent),
            bulk: access.bulk,
        }
    }

    /// Looks `address` up afresh, since arithmetic may have led from one object to another.
    /// `target` is the word of the access's [`copy_target`](Inst::copy_target).
    #[cold]
    pub fn locate(
        self,
        address: u64,
        target: Option<u64>,
        memory: &Memory,
    ) -> Result<*mut u8, TrapKind> {
        let Some(Bulk { size, before, writes, target_offset }) = self.bulk else {
            let (size, writes) = (self.size.into(), self.writes);
            return self.attempt(Attempt { address, size, writes, is_bulk: false }, memory);
        };
        let block = |address, writes| Attempt { address, size: size.into(), writes, is_bulk: true };
        if let Some(target) = target {
            memory.locate(block(target.wrapping_add_signed(target_offset.into()), true))?;
        }
        let first = self.attempt(block(address.wrapping_sub(before.into()), writes), memory)?;
        Ok(first.wrapping_add(before.into()))
    }

    fn attempt(self, attempt: Attempt, memory: &Memory) -> Result<*mut u8, TrapKind> {
        match self.local {
            Some(Extent { size, element, .. }) => {
                Err(Bounds { start: NOWHERE, length: size.into(), element }.fault(attempt))
            }
            None => memory.locate(attempt),
        }
    }

    /// The trap, where the access cannot go on.
    pub fn fault(self, address: u64, target: Option<u64>, memory: &Memory) -> TrapKind {
        self.locate(address, target, memory).err().unwrap_or(TrapKind::WildPointer)
    }
}

/// The trap for a call through a pointer, to a function of `found` type or to none.
pub fn wrong_callee(found: Option<u32>) -> TrapKind {
    found.map_or(TrapKind::NotAFunction, |_| TrapKind::WrongFunctionType)
}
