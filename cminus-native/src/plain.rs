//! Rust's types for C's data, and how each is laid out in C's memory.

#![allow(unsafe_code)]

use crate::number::Number;
use core::{any::TypeId, slice};

/// A C-- number, pointer, struct or array, in Rust.
///
/// # Safety
///
/// All-zero bytes are a value. If `RAW`, it has no padding and any bytes are a value.
pub unsafe trait Plain: Copy + 'static {
    /// An array's innermost element, or else the type itself.
    type Item: Plain;
    /// C--'s `sizeof`, which is the same on every target.
    const SIZE: usize;
    /// Whether its bytes in Rust are its bytes in C--.
    const RAW: bool;
    /// The value of a variable without an initialiser.
    // SAFETY: all-zero bytes are a value.
    const ZERO: Self = unsafe { core::mem::zeroed() };

    /// Takes its value from the start of `bytes`.
    fn decode(&mut self, bytes: &[u8]);
    /// Puts its value at the start of `bytes`, and leaves any padding as it is.
    fn encode(&self, bytes: &mut [u8]);
    /// Whether the two have the same bytes in C--.
    fn is_same(&self, other: &Self) -> bool;

    /// The innermost elements of `all`.
    fn flat(all: &[Self]) -> &[Self::Item];
    /// The same, to write to.
    fn flat_mut(all: &mut [Self]) -> &mut [Self::Item];

    /// What [`rest`] gives for the member of a struct that is at `offset`.
    fn member<U: Plain>(&self, _offset: usize) -> Option<&[U]> {
        None
    }

    /// The same, to write to.
    fn member_mut<U: Plain>(&mut self, _offset: usize) -> Option<&mut [U]> {
        None
    }
}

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
    ($($number:ty),*) => {$(
        // SAFETY: a number has no padding, zero is one, and only `bool` refuses some bytes.
        unsafe impl Plain for $number {
            __cminus_item!();
            const SIZE: usize = <Self as Number>::SIZE as usize;
            const RAW: bool = (cfg!(target_endian = "little") || size_of::<Self>() == 1)
                && size_of::<Self>() == <Self as Plain>::SIZE
                && !matches!(stringify!($number).as_bytes(), b"bool");

            #[inline]
            fn decode(&mut self, bytes: &[u8]) {
                let bytes = *bytes.first_chunk().expect("the bytes hold a number");
                *self = Self::from_memory(<Self as Number>::Bits::from_ne_bytes(bytes));
            }

            #[inline]
            fn encode(&self, bytes: &mut [u8]) {
                bytes[..<Self as Plain>::SIZE].copy_from_slice(&self.to_memory().to_ne_bytes());
            }

            #[inline]
            fn is_same(&self, other: &Self) -> bool {
                self.to_memory() == other.to_memory()
            }
        }
    )*};
}

numbers!(bool, i8, u8, i16, u16, i32, u32, i64, u64, usize, f32, f64);

// SAFETY: it is a `u64`.
unsafe impl<T: 'static> Plain for crate::Ptr<T> {
    __cminus_item!();
    const SIZE: usize = 8;
    const RAW: bool = u64::RAW;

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
}

// SAFETY: an array is its elements end to end.
unsafe impl<T: Plain, const N: usize> Plain for [T; N] {
    type Item = T::Item;
    const SIZE: usize = N * T::SIZE;
    const RAW: bool = T::RAW;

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

    #[inline]
    fn flat(all: &[Self]) -> &[T::Item] {
        T::flat(all.as_flattened())
    }

    #[inline]
    fn flat_mut(all: &mut [Self]) -> &mut [T::Item] {
        T::flat_mut(all.as_flattened_mut())
    }
}

/// Defines a struct, from its size and its fields' offsets in C--.
#[doc(hidden)]
#[macro_export]
macro_rules! __cminus_struct {
    (#[doc = $doc:literal] $name:ident: $size:literal {
        $(#[doc = $field_doc:literal] $field:ident: $ty:ty = $offset:literal,)*
    }) => {
        #[doc = $doc]
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[repr(C)]
        pub struct $name {
            $(#[doc = $field_doc] pub $field: $ty,)*
        }

        impl ::core::default::Default for $name {
            fn default() -> Self {
                <Self as $crate::Plain>::ZERO
            }
        }

        // SAFETY: these methods compile only if every field is `Plain`, and `RAW` holds only if
        // the fields are raw themselves and leave no byte over.
        unsafe impl $crate::Plain for $name {
            $crate::__cminus_item!();
            const SIZE: ::core::primitive::usize = $size;
            const RAW: ::core::primitive::bool = $crate::plain::is_raw::<Self>(&[$(
                $crate::plain::Field::of(
                    |all: &Self| &all.$field,
                    ::core::mem::offset_of!(Self, $field) == $offset,
                ),
            )*]);

            #[inline]
            fn decode(&mut self, bytes: &[u8]) {
                $($crate::Plain::decode(&mut self.$field, &bytes[$offset..]);)*
            }

            #[inline]
            fn encode(&self, bytes: &mut [u8]) {
                $($crate::Plain::encode(&self.$field, &mut bytes[$offset..]);)*
            }

            fn is_same(&self, other: &Self) -> bool {
                ![$($crate::Plain::is_same(&self.$field, &other.$field)),*].contains(&false)
            }

            fn member<__U: $crate::Plain>(&self, offset: usize) -> ::core::option::Option<&[__U]> {
                $(if offset.wrapping_sub($offset) < <$ty as $crate::Plain>::SIZE {
                    let field = ::core::slice::from_ref(&self.$field);
                    return $crate::plain::rest(field, offset - $offset);
                })*
                ::core::option::Option::None
            }

            fn member_mut<__U: $crate::Plain>(
                &mut self,
                offset: usize,
            ) -> ::core::option::Option<&mut [__U]> {
                $(if offset.wrapping_sub($offset) < <$ty as $crate::Plain>::SIZE {
                    let field = ::core::slice::from_mut(&mut self.$field);
                    return $crate::plain::rest_mut(field, offset - $offset);
                })*
                ::core::option::Option::None
            }
        }
    };
}

/// What [`is_raw`] needs to know of one field.
pub struct Field {
    size: usize,
    is_raw: bool,
}

impl Field {
    /// The field that `_reach` gives, which is in place if Rust puts it where C does.
    pub const fn of<S, F: Plain>(_reach: fn(&S) -> &F, is_in_place: bool) -> Self {
        Self { size: size_of::<F>(), is_raw: F::RAW && is_in_place }
    }
}

/// Whether the struct `S`, with these fields, has the same bytes in Rust as in C--.
pub const fn is_raw<S: Plain>(mut fields: &[Field]) -> bool {
    let mut size = 0;
    while let [Field { is_raw: true, size: more }, others @ ..] = fields {
        size += *more;
        fields = others;
    }
    fields.is_empty() && size == size_of::<S>() && size == S::SIZE
}

#[inline]
pub(crate) fn decode_all<T: Plain>(items: &mut [T], bytes: &[u8]) {
    for (item, bytes) in items.iter_mut().zip(bytes.chunks_exact(T::SIZE.max(1))) {
        item.decode(bytes);
    }
}

#[inline]
pub(crate) fn encode_all<T: Plain>(items: &[T], bytes: &mut [u8]) {
    for (item, bytes) in items.iter().zip(bytes.chunks_exact_mut(T::SIZE.max(1))) {
        item.encode(bytes);
    }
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
