//! Lends an import the memory that its arguments point to.

#![allow(unsafe_code)]

use cminus_runtime::memory::Attempt;
use cminus_runtime::{Access, Memory, Shape, TrapKind};
use core::slice;

/// The memory that one argument points to.
pub enum Bytes<'m> {
    None,
    Shared(&'m [u8]),
    Unique(&'m mut [u8]),
}

/// Some bytes of one live object.
#[derive(Clone, Copy)]
struct Loan {
    first: *mut u8,
    size: usize,
    writes: bool,
}

impl Loan {
    /// The whole elements from `address` to the end of its object, if there are any.
    fn of(address: u64, shape: Shape, memory: &Memory) -> Result<Option<Self>, TrapKind> {
        let Shape::Pointer(element, access) = shape else { return Ok(None) };
        let rest = memory.rest(address)?;
        let size = rest - rest.checked_rem(element.size().into()).unwrap_or(rest);
        let writes = access == Access::Mut;
        let first = memory.locate(Attempt { address, size, writes, is_bulk: true })?;
        Ok((size > 0).then_some(Self { first, size: size as usize, writes }))
    }

    fn clashes_with(self, other: Self) -> bool {
        let starts_in = |a: Self, b: Self| a.first.addr().wrapping_sub(b.first.addr()) < b.size;
        (self.writes || other.writes) && (starts_in(self, other) || starts_in(other, self))
    }
}

/// Shares out `memory` among the arguments, whose types are `shapes`.
#[inline]
pub fn lend<'m, const N: usize>(
    args: &[u64],
    shapes: [Shape; N],
    memory: &'m mut Memory,
) -> Result<[Bytes<'m>; N], TrapKind> {
    let mut loans = [None::<Loan>; N];
    for (index, shape) in shapes.into_iter().enumerate() {
        loans[index] = Loan::of(args[index], shape, memory)?;
        if let Some(loan) = loans[index]
            && loans[..index].iter().flatten().any(|&earlier| loan.clashes_with(earlier))
        {
            return Err(TrapKind::Overlap);
        }
    }
    Ok(loans.map(|loan| match loan {
        None => Bytes::None,
        Some(Loan { first, size, writes: false }) => {
            // SAFETY: the bytes are in `memory`, which is borrowed, and no loan writes to them.
            Bytes::Shared(unsafe { slice::from_raw_parts(first, size) })
        }
        Some(Loan { first, size, writes: true }) => {
            // SAFETY: the bytes are in `memory`, which is borrowed, and no other loan has any.
            Bytes::Unique(unsafe { slice::from_raw_parts_mut(first, size) })
        }
    }))
}
