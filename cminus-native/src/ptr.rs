//! A pointer as Rust holds it.

use core::marker::PhantomData;
use core::{fmt, hash};

/// An address in a module's memory, which is null by default.
///
/// It is the type of a pointer in a struct, and of a pointer result in a module that has a heap or
/// stores pointers. A pointer parameter takes one. It is only a number, so a stale or foreign one
/// makes the C trap, and harms nothing in Rust.
#[repr(transparent)]
pub struct Ptr<T> {
    pub(crate) address: u64,
    target: PhantomData<fn() -> T>,
}

impl<T> Ptr<T> {
    /// Whether it is null.
    pub const fn is_null(self) -> bool {
        self.address == 0
    }

    #[doc(hidden)]
    pub const fn from_address(address: u64) -> Self {
        Self { address, target: PhantomData }
    }

    #[doc(hidden)]
    pub const fn address(self) -> u64 {
        self.address
    }
}

impl<T> Default for Ptr<T> {
    fn default() -> Self {
        Self::from_address(0)
    }
}

impl<T> Copy for Ptr<T> {}

impl<T> Clone for Ptr<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Eq for Ptr<T> {}

impl<T> PartialEq for Ptr<T> {
    fn eq(&self, other: &Self) -> bool {
        self.address == other.address
    }
}

impl<T> hash::Hash for Ptr<T> {
    fn hash<H: hash::Hasher>(&self, state: &mut H) {
        self.address.hash(state);
    }
}

impl<T> fmt::Debug for Ptr<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Ptr({:#x})", self.address)
    }
}
