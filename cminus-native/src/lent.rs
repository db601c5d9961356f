//! What Rust lends to C: an argument, a field of a `State`, or an `extern` array.

use crate::{At, Plain, Pointer, Source, Step, TrapKind, plain, storage};

/// Room for a copy: on the stack up to `ROOM` items, and beyond that on the heap if there is one.
#[derive(Clone)]
pub(crate) enum Buffer<T, const ROOM: usize> {
    Inline([T; ROOM], usize),
    #[cfg(feature = "alloc")]
    Boxed(alloc::vec::Vec<T>),
}

impl<T: Plain, const ROOM: usize> Buffer<T, ROOM> {
    #[inline]
    pub fn new(count: usize) -> Option<Self> {
        #[cfg(feature = "alloc")]
        if count > ROOM {
            return plain::zeroed(count).map(Self::Boxed);
        }
        (count <= ROOM).then_some(Self::Inline([T::ZERO; ROOM], count))
    }

    #[inline]
    pub fn items(&mut self) -> &mut [T] {
        match self {
            Self::Inline(items, count) => &mut items[..*count],
            #[cfg(feature = "alloc")]
            Self::Boxed(items) => items,
        }
    }
}

/// C's bytes of a variable that has `size_t`s, between calls. It is empty unless `usize` is narrower.
#[derive(Clone)]
pub struct Kept<const ROOM: usize>([Option<Buffer<u8, ROOM>>; (usize::BITS < 64) as usize]);

impl<const ROOM: usize> Default for Kept<ROOM> {
    fn default() -> Self {
        Self(core::array::from_fn(|_| None))
    }
}

/// Rust's values as C's bytes. If the two differ, it has a copy, which goes back when it ends.
pub struct Lent<'a, T: Plain, const ROOM: usize> {
    source: Source<'a, T>,
    copy: Option<Buffer<u8, ROOM>>,
}

impl<'a, T: Plain, const ROOM: usize> Lent<'a, T, ROOM> {
    /// Nothing is copied yet.
    #[inline]
    pub fn new(source: Source<'a, T>) -> Self {
        Self { source, copy: None }
    }

    /// Lends one variable.
    #[inline]
    pub fn one(variable: &'a mut T) -> Self {
        Self::new(Source::Unique(core::slice::from_mut(variable)))
    }

    /// The bytes of a variable, or none if they cannot be written or there is no room to copy them.
    #[inline]
    fn writable(&mut self) -> Option<&mut [u8]> {
        let Source::Unique(items) = &mut self.source else { return None };
        if T::RAW { plain::cast_mut(items) } else { Self::encoded(items, &mut self.copy) }
    }

    #[inline]
    fn encoded<'c>(items: &[T], copy: &'c mut Option<Buffer<u8, ROOM>>) -> Option<&'c mut [u8]> {
        if copy.is_none() {
            *copy = Buffer::new(items.len().checked_mul(T::SIZE)?);
        }
        let bytes = copy.as_mut()?.items();
        plain::encode_all(items, bytes);
        Some(bytes)
    }

    /// The bytes of a variable.
    #[inline]
    pub fn bytes(&mut self, at: At) -> Step<&mut [u8]> {
        self.writable().ok_or_else(|| at.trap(TrapKind::OutOfMemory))
    }

    /// Gives a variable its first value.
    pub fn init(&mut self, data: storage::Data) -> &mut Self {
        storage::init(self.writable().expect("there is memory for a variable"), data);
        self
    }

    /// A pointer to the first value, which has the address `start`.
    #[inline]
    pub fn pointer<'r>(&mut self, start: u64, at: At) -> Step<Pointer<'_, 'r>> {
        let element = <T::Item>::SIZE as u32;
        let bytes = match self.source {
            Source::Address(address) => return Ok(Pointer::wild(address)),
            Source::Unique(_) => return Ok(Pointer::to(self.bytes(at)?, start, element)),
            Source::Shared(items) if T::RAW => plain::cast(items),
            Source::Shared(items) => Self::encoded(items, &mut self.copy).map(|bytes| &*bytes),
        };
        let bytes = bytes.ok_or_else(|| at.trap(TrapKind::OutOfMemory))?;
        Ok(Pointer::to_constant(bytes, start, element))
    }

    /// Traps if C has left a `size_t` in the copy that Rust has no room for.
    #[inline]
    pub fn check_sizes(&mut self, at: At) -> Step<()> {
        at.expect(self.copy.as_mut().map_or(Ok(()), |copy| plain::check_sizes::<T>(copy.items())))
    }

    /// Goes on with the copy that [`Self::keep`] left.
    #[inline]
    #[must_use]
    pub fn with_kept(mut self, kept: &mut Kept<ROOM>) -> Self {
        self.copy = kept.0.first_mut().and_then(Option::take);
        self
    }

    /// Ends the loan of a variable, and keeps C's bytes if they may say more than Rust's value.
    #[inline]
    pub fn keep(&mut self, kept: &mut Kept<ROOM>) {
        if let Some(place) = kept.0.first_mut() {
            self.copy_back();
            *place = self.copy.take();
        }
    }

    /// Gives back what was lent, with any changes.
    #[inline]
    pub fn end(mut self) -> Source<'a, T> {
        self.copy_back();
        core::mem::replace(&mut self.source, Source::Address(0))
    }

    #[inline]
    fn copy_back(&mut self) {
        if !T::RAW
            && let (Some(copy), Source::Unique(items)) = (&mut self.copy, &mut self.source)
        {
            plain::decode_all(items, copy.items());
        }
    }
}

impl<T: Plain, const ROOM: usize> Drop for Lent<'_, T, ROOM> {
    #[inline]
    fn drop(&mut self) {
        self.copy_back();
    }
}
