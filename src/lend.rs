//! Lends an import the memory that its arguments point to.

#![allow(unsafe_code)]

use crate::signature::Given;
use crate::text::c_str;
use cminus_runtime::memory::Attempt;
use cminus_runtime::{Memory, TrapKind};
use core::slice;

/// The memory that one argument points to.
pub enum Bytes<'m> {
    None,
    Shared(&'m [u8]),
    Unique(&'m mut [u8]),
}

impl<'m> Bytes<'m> {
    pub fn shared(self) -> &'m [u8] {
        if let Self::Shared(bytes) = self { bytes } else { &[] }
    }

    pub fn unique(self) -> &'m mut [u8] {
        if let Self::Unique(bytes) = self { bytes } else { &mut [] }
    }
}

/// How much a parameter takes of the memory that its argument points to.
#[derive(Clone, Copy)]
pub enum Reach {
    Nothing,
    /// So many bytes.
    One(usize),
    /// The whole elements of this size up to the end of the object.
    Rest(usize),
    /// A string, with its final zero.
    Text,
}

/// What one parameter asks for.
pub struct Want {
    pub given: Given,
    pub reach: Reach,
}

/// Some bytes of one live object.
#[derive(Clone, Copy)]
struct Loan {
    first: *mut u8,
    size: usize,
    writes: bool,
}

impl Loan {
    /// The bytes at `address` that are wanted, if there are any.
    #[inline]
    fn of(address: u64, want: Want, memory: &Memory) -> Result<Option<Self>, TrapKind> {
        let size = match want.reach {
            Reach::Nothing => return Ok(None),
            Reach::One(size) => size as u64,
            Reach::Rest(element) => {
                let rest = memory.rest(address)?;
                rest - rest.checked_rem(element as u64).unwrap_or(rest)
            }
            Reach::Text => c_str(memory, address)?.count_bytes() as u64 + 1,
        };
        let writes = want.given.is_mutable();
        let first = memory.locate(Attempt { address, size, writes, is_bulk: true })?;
        Ok((size > 0).then_some(Self { first, size: size as usize, writes }))
    }

    fn clashes_with(self, other: Self) -> bool {
        let starts_in = |a: Self, b: Self| a.first.addr().wrapping_sub(b.first.addr()) < b.size;
        (self.writes || other.writes) && (starts_in(self, other) || starts_in(other, self))
    }
}

/// Shares out `memory` among the arguments.
#[inline]
pub fn lend<'m, const N: usize>(
    args: &[u64],
    wants: [Want; N],
    memory: &'m mut Memory,
) -> Result<[Bytes<'m>; N], TrapKind> {
    let mut loans = [None::<Loan>; N];
    for (index, want) in wants.into_iter().enumerate() {
        loans[index] = Loan::of(args[index], want, memory)?;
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
