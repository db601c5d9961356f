//! What C lends to an import.

use crate::bulk::Loan;
use crate::lent::Buffer;
use crate::{Access, At, Failure, Plain, Pointer, Step, TrapKind, check, plain};

impl<'r> At<'_, 'r> {
    /// Calls an import with what `pointers` lead to. `call` gives `None` if a copy had no room.
    #[inline]
    pub fn lend<T, const COUNT: usize>(
        mut self,
        pointers: [(Pointer<'_, 'r>, Access); COUNT],
        call: impl FnOnce([Loan; COUNT]) -> Option<Result<T, Failure>>,
    ) -> Step<T> {
        match self.with_loans(pointers, call)? {
            Some(outcome) => check::import(outcome, self),
            None => Err(self.trap(TrapKind::OutOfMemory)),
        }
    }
}

/// Lent bytes as a slice of `T`. If they cannot be seen as one, it has a copy of them.
pub struct View<'l, T: Plain, const ROOM: usize> {
    loan: Loan<'l>,
    copy: Option<Buffer<T, ROOM>>,
}

impl<'l> Loan<'l> {
    #[inline]
    fn bytes(&self) -> &[u8] {
        match self {
            Self::Shared(bytes) => bytes,
            Self::Unique(bytes) => bytes,
        }
    }

    /// Without `alloc`, a copy has room for `ROOM` elements.
    #[inline]
    pub fn view<T: Plain, const ROOM: usize>(self) -> Option<View<'l, T, ROOM>> {
        let mut copy = None;
        if plain::cast::<u8, T>(self.bytes()).is_none() {
            plain::check_sizes::<T>(self.bytes()).ok()?;
            let count = self.bytes().len().checked_div(T::SIZE).unwrap_or(0);
            plain::decode_all(copy.insert(Buffer::new(count)?).items(), self.bytes());
        }
        Some(View { loan: self, copy })
    }
}

impl<T: Plain, const ROOM: usize> View<'_, T, ROOM> {
    /// For an import that only reads.
    #[inline]
    pub fn shared(&mut self) -> &[T] {
        match &mut self.copy {
            Some(copy) => copy.items(),
            None => plain::cast(self.loan.bytes()).unwrap_or_default(),
        }
    }

    /// For an import that may write.
    #[inline]
    pub fn unique(&mut self) -> &mut [T] {
        match (&mut self.copy, &mut self.loan) {
            (Some(copy), _) => copy.items(),
            (None, Loan::Unique(bytes)) => plain::cast_mut(bytes).unwrap_or_default(),
            (None, Loan::Shared(_)) => &mut [],
        }
    }
}

impl<T: Plain, const ROOM: usize> Drop for View<'_, T, ROOM> {
    #[inline]
    fn drop(&mut self) {
        if let (Some(copy), Loan::Unique(bytes)) = (&mut self.copy, &mut self.loan) {
            copy_back(copy.items(), bytes);
        }
    }
}

/// Only what changed goes back, since the rest of the object may not be `T`s at all.
fn copy_back<T: Plain>(items: &[T], bytes: &mut [u8]) {
    let mut before = T::ZERO;
    for (item, bytes) in items.iter().zip(bytes.chunks_mut(T::SIZE.max(1))) {
        before.decode(bytes);
        if !item.is_same(&before) {
            item.encode(bytes);
        }
    }
}
