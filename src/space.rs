//! What a `Ptr` may do with a machine's memory.

use crate::instance::Instance;
use crate::{Console, Imports, Machine, Owner, TrapKind};
use cminus_native::Space;
use cminus_runtime::Memory;
use cminus_runtime::memory::{Extent, Origin};

/// While a call waits for fuel, [`Ptr::free`](crate::Ptr::free) is [`TrapKind::InUse`], and the end
/// of a [`Ptr::lend`](crate::Ptr::lend) abandons the call.
impl<C: Console, I: Imports> Owner for Machine<'_, C, I> {
    fn space(&self) -> &dyn Space {
        &self.instance
    }

    fn space_mut(&mut self) -> &mut dyn Space {
        &mut self.instance
    }
}

impl Instance {
    fn loaded(&self) -> Result<&Memory, TrapKind> {
        self.memory().map_err(|_| TrapKind::OutOfMemory)
    }

    fn loaded_mut(&mut self) -> Result<&mut Memory, TrapKind> {
        self.memory_mut().map_err(|_| TrapKind::OutOfMemory)
    }
}

/// A paused engine may remember where any live object is, so no object ends under a call that can
/// still be resumed. One may begin, as by `malloc`: that moves only the table, which the engines
/// look for afresh when they go on.
impl Space for Instance {
    fn bytes(&self, address: u64, size: u64) -> Result<&[u8], TrapKind> {
        self.loaded()?.bytes(address, size)
    }

    fn rest(&self, address: u64) -> Result<u64, TrapKind> {
        self.loaded()?.rest(address)
    }

    fn bytes_mut(&mut self, address: u64, size: u64) -> Result<&mut [u8], TrapKind> {
        self.loaded_mut()?.bytes_mut(address, size)
    }

    fn begin(&mut self, origin: Origin, extent: Extent) -> Result<u64, TrapKind> {
        Space::begin(self.loaded_mut()?, origin, extent)
    }

    fn seal(&mut self, address: u64) {
        if let Ok(memory) = self.loaded_mut() {
            Space::seal(memory, address);
        }
    }

    fn end(&mut self, origin: Origin, address: u64) -> Result<(), TrapKind> {
        match origin {
            // A loan cannot be kept, since its owner is about to have its bytes back.
            Origin::Lent => self.paused = None,
            _ if self.paused.is_some() => return Err(TrapKind::InUse),
            _ => {}
        }
        Space::end(self.loaded_mut()?, origin, address)
    }
}
