//! The memory of the C that has called Rust.

use crate::heap::Visit;
use crate::{Absent, At, Failure, Heap, Owner, Space, Step, TrapKind, check};
use core::fmt;

/// The C that is waiting for an import or a callback, as the [`Owner`] of the `Ptr`s it passed.
///
/// Rust may read, write and allocate through it. It cannot free or lend, since the call may be
/// using any object.
pub struct Caller<'c>(&'c mut dyn Space);

impl Owner for Caller<'_> {
    #[inline]
    fn space(&self) -> &dyn Space {
        self.0
    }

    #[inline]
    fn space_mut(&mut self) -> &mut dyn Space {
        self.0
    }
}

impl fmt::Debug for Caller<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Caller").finish_non_exhaustive()
    }
}

impl<'r> At<'_, 'r> {
    /// Calls an import or a callback that takes a [`Caller`].
    #[inline]
    pub fn visit<T>(
        self,
        heap: Option<&Heap<'r>>,
        call: impl FnOnce(&mut Caller) -> Result<T, Failure>,
    ) -> Step<T> {
        let outcome = match heap {
            Some(heap) => call(&mut Caller(&mut Visit::new(heap, self.run))),
            None => call(&mut Caller(&mut Absent(TrapKind::NoHeap))),
        };
        check::import(outcome, self)
    }
}
