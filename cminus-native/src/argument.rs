//! What Rust may pass for a pointer, and what an import may return.

use crate::plain::{self, Single};
use crate::{Failure, Plain, Ptr};
#[cfg(feature = "alloc")]
use alloc::{boxed::Box, ffi::CString, string::String, vec::Vec};
use core::slice;

/// What Rust passed for a pointer.
pub enum Source<'a, T> {
    /// Values to read.
    Shared(&'a [T]),
    /// Values to read and write.
    Unique(&'a mut [T]),
    /// A [`Ptr`], or null.
    Address(u64),
}

impl<'a, T: Plain> Source<'a, T> {
    /// The values, if it is more than an address.
    #[inline]
    pub fn items(&self) -> &[T] {
        match self {
            Self::Shared(items) => items,
            Self::Unique(items) => items,
            Self::Address(_) => &[],
        }
    }

    /// What a pointer result leads to, which is `offset` bytes from the first value.
    #[inline]
    pub fn rest<U: Plain>(self, offset: u64) -> Option<&'a [U]> {
        match self {
            Self::Shared(items) => plain::rest(items, offset.try_into().ok()?),
            Self::Unique(items) => plain::rest(items, offset.try_into().ok()?),
            Self::Address(_) => None,
        }
    }

    /// The same, to write to.
    #[inline]
    pub fn rest_mut<U: Plain>(self, offset: u64) -> Option<&'a mut [U]> {
        let Self::Unique(items) = self else { return None };
        plain::rest_mut(items, offset.try_into().ok()?)
    }
}

/// What a module's function takes for `const T *`: a reference to a slice, an array, a `Vec` or
/// one `T`, a [`Ptr`], or `None` for null. Text will do for bytes, but has no `'\0'` unless it is
/// a `CStr`.
#[diagnostic::on_unimplemented(
    message = "C-- needs `&[{T}]` here, not `{Self}`",
    note = "a reference to an array or to one `{T}` will do too, and so will `None` for null"
)]
pub trait Array<'a, T: Plain> {
    /// Its length, if it is text with no final zero.
    #[doc(hidden)]
    fn unended(&self) -> Option<usize> {
        None
    }

    #[doc(hidden)]
    fn source(self) -> Source<'a, T>;
}

/// What a module's function takes for `T *`: a mutable reference to a slice, an array, a `Vec` or
/// one `T`, a [`Ptr`], or `None` for null.
#[diagnostic::on_unimplemented(
    message = "C-- needs `&mut [{T}]` here, not `{Self}`",
    note = "a `&mut` to an array or to one `{T}` will do too, and so will `None` for null"
)]
pub trait ArrayMut<'a, T: Plain> {
    #[doc(hidden)]
    fn source(self) -> Source<'a, T>;
}

/// What [`Ptr::lend`] takes: a reference to a slice, an array, a `Vec`, one value, or text.
pub trait Lendable<'a> {
    /// The type of one value.
    type Item: Plain;
    #[doc(hidden)]
    fn lent(self) -> Source<'a, Self::Item>;
}

macro_rules! lendables {
    ($($(#[$cfg:meta])* $ty:ty, $trait:ident, [$($generics:tt)*];)*) => {$(
        $(#[$cfg])*
        impl<'a, $($generics)*> Lendable<'a> for $ty {
            type Item = T;
            fn lent(self) -> Source<'a, T> {
                $trait::source(self)
            }
        }
    )*};
}

lendables! {
    &'a T, Array, [T: Single];
    &'a mut T, ArrayMut, [T: Single];
    &'a [T], Array, [T: Plain];
    &'a &[T], Array, [T: Plain];
    &'a mut [T], ArrayMut, [T: Plain];
    &'a mut &mut [T], ArrayMut, [T: Plain];
    &'a [T; N], Array, [T: Plain, const N: usize];
    &'a mut [T; N], ArrayMut, [T: Plain, const N: usize];
    #[cfg(feature = "alloc")] &'a Vec<T>, Array, [T: Plain];
    #[cfg(feature = "alloc")] &'a mut Vec<T>, ArrayMut, [T: Plain];
    #[cfg(feature = "alloc")] &'a Box<[T]>, Array, [T: Plain];
    #[cfg(feature = "alloc")] &'a mut Box<[T]>, ArrayMut, [T: Plain];
}

macro_rules! arrays {
    ($(
        $(#[$cfg:meta])* $array:ty $(where $n:ident)?, |$all:ident| $shared:expr $(, $unique:expr)?;
    )*) => {$(
        arrays!(@impl $(#[$cfg])* Array Shared [$($n)?] &'a $array, $all, $shared);
        arrays!(@impl $(#[$cfg])* Array Shared [$($n)?] &'a mut $array, $all, $shared);
        arrays!(@impl $(#[$cfg])* ArrayMut Unique [$($n)?] &'a mut $array, $all, $($unique)?);
    )*};
    (@impl $(#[$cfg:meta])* $trait:ident $kind:ident $n:tt $ty:ty, $all:ident,) => {};
    (
        @impl $(#[$cfg:meta])* $trait:ident $kind:ident [$($n:ident)?] $ty:ty,
        $all:ident, $slice:expr
    ) => {
        $(#[$cfg])*
        impl<'a, T: Plain $(, const $n: usize)?> $trait<'a, T> for $ty {
            #[inline]
            fn source(self) -> Source<'a, T> {
                let $all = self;
                Source::$kind($slice)
            }
        }
    };
}

arrays! {
    T, |one| slice::from_ref(one), slice::from_mut(one);
    [T], |all| all, all;
    [T; N] where N, |all| all, all;
    &[T], |all| all;
    &[T; N] where N, |all| *all;
    &mut [T], |all| all, all;
    #[cfg(feature = "alloc")] Vec<T>, |all| all, all;
    #[cfg(feature = "alloc")] Box<[T]>, |all| all, all;
}

macro_rules! texts {
    ($($(#[$cfg:meta])* $text:ty, $bytes:ident;)*) => {$(
        $(#[$cfg])*
        impl<'a> Array<'a, u8> for &'a $text {
            #[inline]
            fn unended(&self) -> Option<usize> {
                (self.$bytes().last() != Some(&0)).then_some(self.$bytes().len())
            }

            #[inline]
            fn source(self) -> Source<'a, u8> {
                Source::Shared(self.$bytes())
            }
        }

        $(#[$cfg])*
        impl<'a> Lendable<'a> for &'a $text {
            type Item = u8;
            fn lent(self) -> Source<'a, u8> {
                Array::source(self)
            }
        }
    )*};
}

texts! {
    str, as_bytes;
    core::ffi::CStr, to_bytes_with_nul;
    #[cfg(feature = "alloc")] String, as_bytes;
    #[cfg(feature = "alloc")] CString, as_bytes_with_nul;
}

impl<'a, T: Plain> Array<'a, T> for Option<&'a [T]> {
    fn source(self) -> Source<'a, T> {
        self.map_or(Source::Address(0), Source::Shared)
    }
}

impl<'a, T: Plain> ArrayMut<'a, T> for Option<&'a mut [T]> {
    fn source(self) -> Source<'a, T> {
        self.map_or(Source::Address(0), Source::Unique)
    }
}

impl<'a, T: Plain> Array<'a, T> for Ptr<T> {
    fn source(self) -> Source<'a, T> {
        Source::Address(self.address)
    }
}

impl<'a, T: Plain> ArrayMut<'a, T> for Ptr<T> {
    fn source(self) -> Source<'a, T> {
        Source::Address(self.address)
    }
}

/// What an import that is declared to return `T` may return: a `T`, or a `Result` of one.
#[cfg_attr(
    feature = "alloc",
    diagnostic::on_unimplemented(
        message = "C-- declares this import to return `{T}`, but in Rust it returns `{Self}`",
        note = "it may return `{T}`, or a `Result` of `{T}` and an error"
    )
)]
#[cfg_attr(
    not(feature = "alloc"),
    diagnostic::on_unimplemented(
        message = "this function returns `{Self}`, but C-- needs `{T}` or `Result<{T}, &'static str>`",
        note = "without the feature `alloc` of cminus, an error is a `&'static str`; \
                use `map_err`, or implement `From<YourError>` for `&'static str`"
    )
)]
pub trait Outcome<T> {
    #[doc(hidden)]
    fn outcome(self) -> Result<T, Failure>;
}

#[diagnostic::do_not_recommend]
impl<T> Outcome<T> for T {
    #[inline]
    fn outcome(self) -> Result<T, Failure> {
        Ok(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T, E: Into<Failure>> Outcome<T> for Result<T, E> {
    #[inline]
    fn outcome(self) -> Result<T, Failure> {
        self.map_err(Into::into)
    }
}
