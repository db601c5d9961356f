//! A pointer as Rust holds it.

use crate::{Lendable, Owner, Plain, Source, Space, Trap, TrapKind, plain};
use cminus_core::Position;
use cminus_core::memory::{Extent, Origin, address};
use core::marker::PhantomData;
use core::{ffi::CStr, fmt, hash, panic::Location};

/// An address in the memory of a module's `State` or of a `Machine`. It is null by default.
///
/// It is the type of a pointer in a struct, and of a pointer result in a module that has a heap.
/// A pointer parameter takes one.
///
/// It is only a number, and each use is checked as C's own are. So one that is stale, foreign or
/// out of bounds gives an error, or at worst reaches another object of the memory that it is used
/// with. The error's position is that of the Rust call.
#[repr(transparent)]
pub struct Ptr<T> {
    pub(crate) address: u64,
    target: PhantomData<fn() -> T>,
}

/// The outcome, with any trap placed at the user's call.
#[track_caller]
#[inline]
fn placed<T>(outcome: Result<T, TrapKind>) -> Result<T, Trap> {
    #[cold]
    fn trap(kind: TrapKind, call: &'static Location) -> Trap {
        #[allow(clippy::useless_conversion, reason = "a `Name` is a `Cow` only with `alloc`")]
        let file = call.file().into();
        Trap::new(kind, Position { file, line: call.line(), column: call.column() }, None)
    }
    let call = Location::caller();
    outcome.map_err(|kind| trap(kind, call))
}

#[inline]
fn size_of_many<T: Plain>(count: usize) -> u64 {
    (count as u64).saturating_mul(T::SIZE as u64)
}

/// A new object that starts with `items`, and has `spare` zeros after them.
#[inline]
fn copy_in<T: Plain>(
    space: &mut dyn Space,
    origin: Origin,
    items: &[T],
    spare: u64,
) -> Result<u64, TrapKind> {
    let size = size_of_many::<T>(items.len());
    let whole = size.saturating_add(spare).try_into().map_err(|_| TrapKind::OutOfMemory)?;
    let extent = Extent { size: whole, element: T::SIZE as u32, is_writable: true };
    let start = space.begin(origin, extent)?;
    plain::encode_all(items, space.bytes_mut(start, size)?);
    Ok(start)
}

impl<T: Plain> Ptr<T> {
    /// Puts `value` in a new heap block, which Rust or C may free.
    #[track_caller]
    #[inline]
    pub fn alloc(owner: &mut impl Owner, value: T) -> Result<Self, Trap> {
        Self::alloc_slice(owner, &[value])
    }

    /// Copies `items` to a new heap block, which Rust or C may free.
    #[track_caller]
    #[inline]
    pub fn alloc_slice(owner: &mut impl Owner, items: &[T]) -> Result<Self, Trap> {
        placed(copy_in(owner.space_mut(), Origin::Heap, items, 0).map(Self::from_address))
    }

    /// `*p`
    #[track_caller]
    #[inline]
    pub fn read(self, owner: &impl Owner) -> Result<T, Trap> {
        placed(owner.space().bytes(self.address, T::SIZE as u64).and_then(plain::decoded))
    }

    /// `*p = value`
    #[track_caller]
    #[inline]
    pub fn write(self, owner: &mut impl Owner, value: T) -> Result<(), Trap> {
        let bytes = placed(owner.space_mut().bytes_mut(self.address, T::SIZE as u64))?;
        plain::overwrite(bytes, &value);
        Ok(())
    }

    /// Reads the value, lets `change` change it, and writes it back.
    #[track_caller]
    #[inline]
    pub fn update<R>(
        self,
        owner: &mut impl Owner,
        change: impl FnOnce(&mut T) -> R,
    ) -> Result<R, Trap> {
        let mut value = self.read(owner)?;
        let result = change(&mut value);
        self.write(owner, value).map(|()| result)
    }

    /// The `len` values that start here, with no copy.
    ///
    /// It is [`TrapKind::NotASlice`] if they are misaligned, if one has a `bool` that is neither 0
    /// nor 1, or if Rust lays `T` out otherwise than C. [`Self::to_vec`] has no such limits.
    #[track_caller]
    #[inline]
    pub fn slice(self, owner: &impl Owner, len: usize) -> Result<&[T], Trap> {
        let bytes = placed(owner.space().bytes(self.address, size_of_many::<T>(len)))?;
        placed(plain::view(bytes).ok_or(TrapKind::NotASlice))
    }

    /// As [`Self::slice`], to write to. It is `NotASlice` too if `T` has padding.
    #[track_caller]
    #[inline]
    pub fn slice_mut(self, owner: &mut impl Owner, len: usize) -> Result<&mut [T], Trap> {
        let bytes = placed(owner.space_mut().bytes_mut(self.address, size_of_many::<T>(len)))?;
        placed(plain::view_mut(bytes).ok_or(TrapKind::NotASlice))
    }

    /// A copy of the `len` values that start here.
    #[cfg(feature = "alloc")]
    #[track_caller]
    pub fn to_vec(self, owner: &impl Owner, len: usize) -> Result<alloc::vec::Vec<T>, Trap> {
        let bytes = placed(owner.space().bytes(self.address, size_of_many::<T>(len)))?;
        placed(plain::check_sizes::<T>(bytes))?;
        let mut items = placed(plain::zeroed(len).ok_or(TrapKind::OutOfMemory))?;
        plain::decode_all(&mut items, bytes);
        Ok(items)
    }

    /// Lends `items` for as long as `calls` runs, so that C may keep the pointer between calls.
    /// After that an access through it traps.
    ///
    /// C works on a copy, since `calls` could move the whole `State` elsewhere. If `items` is
    /// `&mut`, the copy comes back at the end; if not, C cannot write to it. If there is no room for
    /// the copy, an access through the pointer is [`TrapKind::OutOfMemory`].
    pub fn lend<'a, O: Owner, R>(
        owner: &mut O,
        items: impl Lendable<'a, Item = T>,
        calls: impl FnOnce(&mut O, Self) -> R,
    ) -> R {
        let (source, space) = (items.lent(), owner.space_mut());
        let address = copy_in(space, Origin::Lent, source.items(), 0).unwrap_or(address::NO_ROOM);
        if !matches!(source, Source::Unique(_)) {
            space.seal(address);
        }
        let loan = Loan { owner, source, address };
        calls(loan.owner, Self::from_address(address))
    }

    /// `p + count`
    #[must_use]
    #[allow(clippy::should_implement_trait, reason = "a raw pointer's has this name")]
    pub const fn add(self, count: usize) -> Self {
        let count = if count as u64 > i64::MAX as u64 { i64::MAX } else { count as i64 };
        Self::from_address(address::indexed(self.address, count, T::SIZE as u32))
    }

    /// `p + count`, which may be negative.
    #[must_use]
    pub const fn offset(self, count: isize) -> Self {
        Self::from_address(address::indexed(self.address, count as i64, T::SIZE as u32))
    }

    /// `p - origin`, which means something only if the two point into one object.
    pub const fn offset_from(self, origin: Self) -> i64 {
        let size = if T::SIZE == 0 { 1 } else { T::SIZE as i64 };
        self.address.wrapping_sub(origin.address) as i64 / size
    }
}

/// Copies a loan back and ends it, even in a panic.
struct Loan<'o, 'a, O: Owner, T: Plain> {
    owner: &'o mut O,
    source: Source<'a, T>,
    address: u64,
}

impl<O: Owner, T: Plain> Drop for Loan<'_, '_, O, T> {
    fn drop(&mut self) {
        let space = self.owner.space_mut();
        // If the owner was replaced meanwhile, the loan went with it.
        if let Source::Unique(items) = &mut self.source
            && let Ok(bytes) = space.bytes(self.address, size_of_many::<T>(items.len()))
        {
            plain::decode_all(items, bytes);
        }
        space.end(Origin::Lent, self.address).ok();
    }
}

impl Ptr<u8> {
    /// Copies `text`, and a final zero, to a new heap block, which Rust or C may free.
    #[track_caller]
    pub fn alloc_str(owner: &mut impl Owner, text: &str) -> Result<Self, Trap> {
        placed(copy_in(owner.space_mut(), Origin::Heap, text.as_bytes(), 1).map(Self::from_address))
    }

    /// The text that starts here, as far as its final zero.
    #[track_caller]
    #[inline]
    pub fn c_str(self, owner: &impl Owner) -> Result<&CStr, Trap> {
        let space = owner.space();
        let size = placed(space.rest(self.address))?;
        let text = CStr::from_bytes_until_nul(placed(space.bytes(self.address, size))?);
        // With no zero, C would read one byte more.
        let overrun = |_| space.bytes(self.address, size + 1).err().unwrap_or(TrapKind::NotASlice);
        placed(text.map_err(overrun))
    }

    /// The same, if it is UTF-8.
    #[track_caller]
    #[inline]
    pub fn to_str(self, owner: &impl Owner) -> Result<&str, Trap> {
        placed(self.c_str(owner)?.to_str().map_err(|_| TrapKind::NotUtf8))
    }
}

impl<T> Ptr<T> {
    /// The null pointer.
    pub const fn null() -> Self {
        Self::from_address(0)
    }

    /// Whether it is null.
    pub const fn is_null(self) -> bool {
        self.address == 0
    }

    /// The same address, as a pointer to another type. `void *` is `Ptr<u8>`.
    #[must_use]
    pub const fn cast<U>(self) -> Ptr<U> {
        Ptr::from_address(self.address)
    }

    /// `free(p)`
    #[track_caller]
    #[inline]
    pub fn free(self, owner: &mut impl Owner) -> Result<(), Trap> {
        placed(owner.space_mut().end(Origin::Heap, self.address))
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
        Self::null()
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
