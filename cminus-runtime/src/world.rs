//! What an engine works on and does not own, so that engines are interchangeable.

use crate::{BYTES_PER_FUEL, Console, ImportId, Memory, TrapKind};

/// The Rust around a program.
pub trait Host {
    /// Its input and output.
    fn console(&mut self) -> &mut dyn Console;

    /// Calls an import, and gives the word of its result.
    fn call(
        &mut self,
        import: ImportId,
        args: &[u64],
        memory: &mut Memory,
    ) -> Result<u64, TrapKind>;
}

/// A machine's state, apart from its calls in progress.
pub struct World<'a> {
    /// The variables and the heap.
    pub memory: &'a mut Memory,
    /// The console and the imports.
    pub host: &'a mut dyn Host,
    /// The program runs while this is above zero. Work that was begun is finished, on credit.
    pub fuel: i64,
    /// How many calls may be in progress at once.
    pub max_depth: u32,
}

impl World<'_> {
    /// Charges for touching `bytes` of memory, so that fuel bounds time.
    #[inline]
    pub fn charge(&mut self, bytes: u64) {
        self.fuel = self.fuel.saturating_sub_unsigned(bytes / BYTES_PER_FUEL);
    }

    /// Sets the `size` bytes at `address` to zero.
    #[inline]
    pub fn clear(&mut self, address: u64, size: u64) -> Result<(), TrapKind> {
        self.memory.bytes_mut(address, size)?.fill(0);
        self.charge(size);
        Ok(())
    }
}
