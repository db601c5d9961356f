//! What a [`Ptr`](crate::Ptr) points into.

use crate::TrapKind;
use cminus_core::Memory;
use cminus_core::memory::{Extent, Origin, address::BLOCK_ALIGNMENT};

/// What a [`Ptr`](crate::Ptr) points into: a module's `State`, a `Machine`, or a
/// [`Caller`](crate::Caller).
#[diagnostic::on_unimplemented(
    message = "a `Ptr` cannot point into `{Self}`",
    note = "it needs a `Machine`, or the `State` of a module that has a heap; \
            `#[c(memory = …)]` gives a module one"
)]
pub trait Owner {
    #[doc(hidden)]
    fn space(&self) -> &dyn Space;
    #[doc(hidden)]
    fn space_mut(&mut self) -> &mut dyn Space;
}

impl<O: Owner + ?Sized> Owner for &mut O {
    #[inline]
    fn space(&self) -> &dyn Space {
        O::space(self)
    }

    #[inline]
    fn space_mut(&mut self) -> &mut dyn Space {
        O::space_mut(self)
    }
}

/// All that Rust may do with a program's memory. A `&mut Memory` would let it swap that too.
pub trait Space {
    /// The `size` bytes at `address`.
    fn bytes(&self, address: u64, size: u64) -> Result<&[u8], TrapKind>;
    /// How many bytes there are from `address` to the end of its object. Null has none.
    fn rest(&self, address: u64) -> Result<u64, TrapKind>;
    /// The `size` bytes at `address`, to write to.
    fn bytes_mut(&mut self, address: u64, size: u64) -> Result<&mut [u8], TrapKind>;
    /// A heap block or a loan, all zeros.
    fn begin(&mut self, origin: Origin, extent: Extent) -> Result<u64, TrapKind>;
    /// Lets nothing more be written to a loan.
    fn seal(&mut self, _address: u64) {}
    /// Ends a heap block or a loan.
    fn end(&mut self, origin: Origin, address: u64) -> Result<(), TrapKind>;
}

impl Space for Memory {
    #[inline]
    fn bytes(&self, address: u64, size: u64) -> Result<&[u8], TrapKind> {
        self.bytes(address, size)
    }

    #[inline]
    fn rest(&self, address: u64) -> Result<u64, TrapKind> {
        self.rest(address)
    }

    #[inline]
    fn bytes_mut(&mut self, address: u64, size: u64) -> Result<&mut [u8], TrapKind> {
        self.bytes_mut(address, size)
    }

    #[inline]
    fn begin(&mut self, origin: Origin, extent: Extent) -> Result<u64, TrapKind> {
        if origin == Origin::Lent {
            return self.begin_loan(extent);
        }
        let address = self.allocate(extent.size.into(), BLOCK_ALIGNMENT);
        if address == 0 { Err(TrapKind::OutOfMemory) } else { Ok(address) }
    }

    fn seal(&mut self, address: u64) {
        if self.entry(address).origin == Origin::Lent {
            self.seal(address);
        }
    }

    #[inline]
    fn end(&mut self, origin: Origin, address: u64) -> Result<(), TrapKind> {
        if origin == Origin::Lent { self.end_loan(address) } else { self.free(address) }
    }
}

/// Where there is no memory, for this reason.
#[derive(Clone, Copy, Debug)]
pub struct Absent(pub TrapKind);

impl Space for Absent {
    fn bytes(&self, _: u64, _: u64) -> Result<&[u8], TrapKind> {
        Err(self.0)
    }

    fn rest(&self, _: u64) -> Result<u64, TrapKind> {
        Err(self.0)
    }

    fn bytes_mut(&mut self, _: u64, _: u64) -> Result<&mut [u8], TrapKind> {
        Err(self.0)
    }

    fn begin(&mut self, _: Origin, _: Extent) -> Result<u64, TrapKind> {
        Err(self.0)
    }

    fn end(&mut self, _: Origin, _: u64) -> Result<(), TrapKind> {
        Err(self.0)
    }
}
