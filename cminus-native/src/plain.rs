//! Rust's types for C's data, and how each is laid out in C's memory.

#![allow(unsafe_code)]

use crate::number::Number;
use crate::{TrapKind, size};
use core::{any::TypeId, slice};

/// How a type's bytes in Rust compare with its bytes in C--, from most alike to least.
#[derive(Clone, Copy, PartialEq)]
pub enum Likeness {
    /// They are the same, and any bytes are a value.
    Raw,
    /// They are the same, but it has `bool`s.
    Guarded,
    /// Its parts are in the same places, with padding between. It may have `bool`s.
    Padded,
    /// They differ.
    Unlike,
}

/// What some bytes must pass.
#[derive(Clone, Copy, PartialEq)]
pub enum Test {
    /// Each `bool` is 0 or 1.
    Bools,
    /// Each `size_t` fits in a `usize`.
    Sizes,
}

/// A type that both Rust and C-- have: a number, a [`Ptr`](crate::Ptr), a module's struct, or an
/// array of those.
///
/// # Safety
///
/// All-zero bytes are a value, and `LIKENESS` is true. Unless that is `Unlike`, all bytes that pass
/// `Test::Bools` are a value.
pub unsafe trait Plain: Copy + 'static {
    /// An array's innermost element, or else the type itself.
    #[doc(hidden)]
    type Item: Plain;
    /// C--'s `sizeof`, which is the same on every target.
    #[doc(hidden)]
    const SIZE: usize;
    /// It is a struct or an array, which C-- passes by its address.
    #[doc(hidden)]
    const IS_AGGREGATE: bool = true;
    /// How its bytes in Rust compare with those in C--.
    #[doc(hidden)]
    const LIKENESS: Likeness;
    /// Whether its bytes in Rust are its bytes in C--, whatever they are.
    #[doc(hidden)]
    const RAW: bool = matches!(Self::LIKENESS, Likeness::Raw);
    /// The value of a variable without an initialiser.
    #[doc(hidden)]
    // SAFETY: all-zero bytes are a value.
    const ZERO: Self = unsafe { core::mem::zeroed() };

    /// Takes its value from the start of `bytes`.
    #[doc(hidden)]
    fn decode(&mut self, bytes: &[u8]);
    /// Puts its value at the start of `bytes`, and leaves any padding as it is.
    #[doc(hidden)]
    fn encode(&self, bytes: &mut [u8]);
    /// Whether the two have the same bytes in C--.
    #[doc(hidden)]
    fn is_same(&self, other: &Self) -> bool;
    /// Whether the value at the start of `bytes` passes `test`.
    #[doc(hidden)]
    fn passes(bytes: &[u8], test: Test) -> bool;

    /// The innermost elements of `all`.
    #[doc(hidden)]
    fn flat(all: &[Self]) -> &[Self::Item];
    /// The same, to write to.
    #[doc(hidden)]
    fn flat_mut(all: &mut [Self]) -> &mut [Self::Item];

    /// What [`rest`] gives for the member of a struct that is at `offset`.
    #[doc(hidden)]
    fn member<U: Plain>(&self, _offset: usize) -> Option<&[U]> {
        None
    }

    /// The same, to write to.
    #[doc(hidden)]
    fn member_mut<U: Plain>(&mut self, _offset: usize) -> Option<&mut [U]> {
        None
    }
}

/// All that is [`Plain`] and no array.
pub trait Single: Plain {}

impl<T: 'static> Single for crate::Ptr<T> {}

/// The part of [`Plain`] that is the same for all that is no array.
#[doc(hidden)]
#[macro_export]
macro_rules! __cminus_item {
    () => {
        type Item = Self;

        #[inline]
        fn flat(all: &[Self]) -> &[Self] {
            all
        }

        #[inline]
        fn flat_mut(all: &mut [Self]) -> &mut [Self] {
            all
        }
    };
}

macro_rules! numbers {
    ($($number:ident),*) => {$(
        impl Single for $number {}

        // SAFETY: a number has no padding, zero is one, and only `bool` refuses some bytes.
        unsafe impl Plain for $number {
            __cminus_item!();
            const SIZE: usize = <Self as Number>::SIZE as usize;
            const IS_AGGREGATE: bool = false;
            const LIKENESS: Likeness = match size_of::<Self>() {
                _ if numbers!(@is bool $number) => Likeness::Guarded,
                1 => Likeness::Raw,
                size if size == <Self as Plain>::SIZE && cfg!(target_endian = "little") => {
                    Likeness::Raw
                }
                _ => Likeness::Unlike,
            };

            #[inline]
            fn decode(&mut self, bytes: &[u8]) {
                let bytes = *bytes.first_chunk().expect("the bytes hold a number");
                *self = Self::from_memory(<Self as Number>::Bits::from_ne_bytes(bytes));
            }

            #[inline]
            fn encode(&self, bytes: &mut [u8]) {
                let mut before = Self::ZERO;
                before.decode(bytes);
                // A `size_t` that Rust has not changed keeps the bits that a `usize` lacks.
                if Self::RAW || !numbers!(@is usize $number) || !before.is_same(self) {
                    bytes[..<Self as Plain>::SIZE].copy_from_slice(&self.to_memory().to_ne_bytes());
                }
            }

            #[inline]
            fn is_same(&self, other: &Self) -> bool {
                self.to_memory() == other.to_memory()
            }

            #[inline]
            fn passes(bytes: &[u8], test: Test) -> bool {
                match test {
                    Test::Bools => !numbers!(@is bool $number) || bytes[0] <= 1,
                    Test::Sizes => !numbers!(@is usize $number) || size::fits(get(bytes)),
                }
            }
        }
    )*};
    (@is bool bool) => { true };
    (@is usize usize) => { true };
    (@is $kind:ident $number:ident) => { false };
}

numbers!(bool, i8, u8, i16, u16, i32, u32, i64, u64, usize, f32, f64);

// SAFETY: it is a `u64`.
unsafe impl<T: 'static> Plain for crate::Ptr<T> {
    __cminus_item!();
    const SIZE: usize = 8;
    const IS_AGGREGATE: bool = false;
    const LIKENESS: Likeness = u64::LIKENESS;

    #[inline]
    fn decode(&mut self, bytes: &[u8]) {
        self.address.decode(bytes);
    }

    #[inline]
    fn encode(&self, bytes: &mut [u8]) {
        self.address.encode(bytes);
    }

    #[inline]
    fn is_same(&self, other: &Self) -> bool {
        self == other
    }

    #[inline]
    fn passes(_: &[u8], _: Test) -> bool {
        true
    }
}

// SAFETY: an array is its elements end to end.
unsafe impl<T: Plain, const N: usize> Plain for [T; N] {
    type Item = T::Item;
    const SIZE: usize = N * T::SIZE;
    const LIKENESS: Likeness = T::LIKENESS;

    #[inline]
    fn decode(&mut self, bytes: &[u8]) {
        decode_all(self, bytes);
    }

    #[inline]
    fn encode(&self, bytes: &mut [u8]) {
        encode_all(self, bytes);
    }

    fn is_same(&self, other: &Self) -> bool {
        self.iter().zip(other).all(|(item, other)| item.is_same(other))
    }

    fn passes(bytes: &[u8], test: Test) -> bool {
        all_pass::<T>(&bytes[..Self::SIZE], test)
    }

    #[inline]
    fn flat(all: &[Self]) -> &[T::Item] {
        T::flat(all.as_flattened())
    }

    #[inline]
    fn flat_mut(all: &mut [Self]) -> &mut [T::Item] {
        T::flat_mut(all.as_flattened_mut())
    }
}

/// Sets as many of `items` as there are values in `bytes`.
#[inline]
pub fn decode_all<T: Plain>(items: &mut [T], bytes: &[u8]) {
    if T::RAW
        && let Some(own) = cast_mut::<T, u8>(items)
        && let Some(bytes) = bytes.get(..own.len())
    {
        return own.copy_from_slice(bytes);
    }
    for (item, bytes) in items.iter_mut().zip(bytes.chunks_exact(T::SIZE.max(1))) {
        item.decode(bytes);
    }
}

/// Writes as many of `items` as fit.
#[inline]
pub fn encode_all<T: Plain>(items: &[T], bytes: &mut [u8]) {
    if T::RAW
        && let Some(own) = cast::<T, u8>(items)
        && let Some(bytes) = bytes.get_mut(..own.len())
    {
        return bytes.copy_from_slice(own);
    }
    for (item, bytes) in items.iter().zip(bytes.chunks_exact_mut(T::SIZE.max(1))) {
        item.encode(bytes);
    }
}

/// The value at the start of `bytes`.
#[inline]
pub fn get<T: Plain>(bytes: &[u8]) -> T {
    let mut value = T::ZERO;
    value.decode(bytes);
    value
}

/// The same, unless a `size_t` in it is too large for Rust.
#[inline]
pub fn decoded<T: Plain>(bytes: &[u8]) -> Result<T, TrapKind> {
    check_sizes::<T>(&bytes[..T::SIZE]).map(|()| get(bytes))
}

/// Puts `value` at the start of `bytes`, with zeros for its padding.
#[inline]
pub fn overwrite<T: Plain>(bytes: &mut [u8], value: &T) {
    if !T::RAW {
        bytes[..T::SIZE].fill(0);
    }
    value.encode(bytes);
}

fn all_pass<T: Plain>(bytes: &[u8], test: Test) -> bool {
    T::RAW || bytes.chunks_exact(T::SIZE.max(1)).all(|item| T::passes(item, test))
}

/// Fails if these values have a `size_t` that is too large for Rust.
#[inline]
pub fn check_sizes<T: Plain>(bytes: &[u8]) -> Result<(), TrapKind> {
    let fits = usize::BITS == 64 || all_pass::<T>(bytes, Test::Sizes);
    if fits { Ok(()) } else { Err(TrapKind::TooLarge) }
}

/// How many values `bytes` are as they stand, if `T` is no less alike than `least`.
#[inline]
fn view_len<T: Plain>(bytes: &[u8], least: Likeness) -> Option<usize> {
    let is_alike = T::LIKENESS as u8 <= least as u8 && bytes.as_ptr().cast::<T>().is_aligned();
    (is_alike && all_pass::<T>(bytes, Test::Bools)).then(|| bytes.len() / T::SIZE.max(1))
}

/// C's bytes as Rust's values, if they are such.
#[inline]
pub fn view<T: Plain>(bytes: &[u8]) -> Option<&[T]> {
    if bytes.is_empty() {
        return Some(&[]);
    }
    let len = view_len::<T>(bytes, Likeness::Padded)?;
    // SAFETY: the bytes are aligned, and are so many values.
    Some(unsafe { slice::from_raw_parts(bytes.as_ptr().cast(), len) })
}

/// The same, to write to. A type with padding will not do, since Rust would leave that undefined.
#[inline]
pub fn view_mut<T: Plain>(bytes: &mut [u8]) -> Option<&mut [T]> {
    if bytes.is_empty() {
        return Some(&mut []);
    }
    let len = view_len::<T>(bytes, Likeness::Guarded)?;
    // SAFETY: as in `view`, and whatever is written has all its bytes initialised.
    Some(unsafe { slice::from_raw_parts_mut(bytes.as_mut_ptr().cast(), len) })
}

/// How many `U` there are in `items`, if they can be seen as those.
#[inline(always)]
fn cast_len<T: Plain, U: Plain>(items: &[T]) -> Option<usize> {
    if TypeId::of::<T>() == TypeId::of::<U>() {
        return Some(items.len());
    }
    let fits = T::RAW && U::RAW && items.as_ptr().cast::<U>().is_aligned();
    fits.then(|| size_of_val(items).checked_div(size_of::<U>()).unwrap_or(0))
}

/// Values as those of another type, if it is the same, or both are raw and they are aligned for it.
#[inline(always)]
pub fn cast<T: Plain, U: Plain>(items: &[T]) -> Option<&[U]> {
    let len = cast_len::<T, U>(items)?;
    // SAFETY: the bytes are aligned, initialised and values of `U`.
    Some(unsafe { slice::from_raw_parts(items.as_ptr().cast(), len) })
}

/// As [`cast`], to write to.
#[inline(always)]
pub fn cast_mut<T: Plain, U: Plain>(items: &mut [T]) -> Option<&mut [U]> {
    let len = cast_len::<T, U>(items)?;
    // SAFETY: as in `cast`, and whatever is written is values of `T`.
    Some(unsafe { slice::from_raw_parts_mut(items.as_mut_ptr().cast(), len) })
}

macro_rules! rest {
    (
        $(#[$doc:meta])*
        $rest:ident, $flat:ident, $get:ident, $member:ident, $cast:ident $(, $mut:tt)?
    ) => {
        $(#[$doc])*
        pub fn $rest<T: Plain, U: Plain>(
            items: &$($mut)? [T],
            offset: usize,
        ) -> Option<&$($mut)? [U]> {
            let items = T::$flat(items);
            let index = offset.checked_div(<T::Item>::SIZE).unwrap_or(0);
            let within = offset - index * <T::Item>::SIZE;
            if within == 0 && TypeId::of::<T::Item>() == TypeId::of::<U>() {
                $cast(items.$get(index..)?)
            } else if items.get(index).is_some_and(|item| item.member::<U>(within).is_some()) {
                items[index].$member(within)
            } else {
                $cast($cast::<T::Item, u8>(items)?.$get(offset..)?)
            }
        }
    };
}

rest! {
    /// What a pointer `offset` bytes into `items` leads to, as far as the end of its array.
    rest, flat, get, member, cast
}
rest! {
    /// The same, to write to.
    rest_mut, flat_mut, get_mut, member_mut, cast_mut, mut
}

/// An array that starts with `first`, and goes on with zeros.
pub const fn padded<T: Plain, const N: usize>(first: &[T]) -> [T; N] {
    let mut all = [T::ZERO; N];
    all.split_at_mut(first.len()).0.copy_from_slice(first);
    all
}

/// `len` zeros on the heap, whose pages cost nothing until touched; `None` if there is no room.
#[cfg(feature = "alloc")]
pub(crate) fn zeroed<T: Plain>(len: usize) -> Option<alloc::vec::Vec<T>> {
    let layout = core::alloc::Layout::array::<T>(len).ok()?;
    let start = match layout.size() {
        0 => core::ptr::NonNull::<T>::dangling().cast(),
        // SAFETY: the layout is not empty.
        _ => core::ptr::NonNull::new(unsafe { alloc::alloc::alloc_zeroed(layout) })?,
    };
    // SAFETY: it was allocated as `len` of `T`, unless those take no room, and zeros are values.
    Some(unsafe { alloc::vec::Vec::from_raw_parts(start.as_ptr().cast(), len, len) })
}

/// A zeroed field of a module's `State` that is too large for the stack, and was never on it.
#[cfg(feature = "alloc")]
pub fn boxed<T: Plain>() -> alloc::boxed::Box<T> {
    let out_of_memory = || alloc::alloc::handle_alloc_error(core::alloc::Layout::new::<T>());
    let one = zeroed::<T>(1).unwrap_or_else(out_of_memory).into_boxed_slice();
    // SAFETY: a boxed slice of one `T` is a boxed `T`.
    unsafe { alloc::boxed::Box::from_raw(alloc::boxed::Box::into_raw(one).cast()) }
}
