//! What Rust may pass for a pointer, and what an import may return.

use super::plain::Plain;
use super::{ConstPtr, Ptr};
use crate::Failure;
#[cfg(feature = "alloc")]
use alloc::{boxed::Box, string::String, vec::Vec};
use core::slice;

/// What a module's function takes for `const T *`: a reference to a slice, an array, a `Vec` or
/// one `T`, or `None` for null. Text will do for bytes, but has no `'\0'` unless it is a `CStr`.
#[diagnostic::on_unimplemented(
    message = "C-- needs `&[{T}]` here, not `{Self}`",
    note = "a reference to an array or to one `{T}` will do too, and so will `None` for null"
)]
pub trait Array<'a, T: Plain> {
    #[doc(hidden)]
    fn pointer(self) -> ConstPtr<'a, T::Item>;
}

/// What a module's function takes for `T *`: a mutable reference to a slice, an array, a `Vec` or
/// one `T`, or `None` for null.
#[diagnostic::on_unimplemented(
    message = "C-- needs `&mut [{T}]` here, not `{Self}`",
    note = "a `&mut` to an array or to one `{T}` will do too, and so will `None` for null"
)]
pub trait ArrayMut<'a, T: Plain> {
    #[doc(hidden)]
    fn pointer(self) -> Ptr<'a, T::Item>;
}

macro_rules! arrays {
    ($(
        $(#[$cfg:meta])* $array:ty $(where $n:ident)?, |$it:ident| $shared:expr $(, $unique:expr)?;
    )*) => {$(
        arrays!(@impl $(#[$cfg])* Array ConstPtr to_const [$($n)?] &'a $array, $it, $shared);
        arrays!(@impl $(#[$cfg])* Array ConstPtr to_const [$($n)?] &'a mut $array, $it, $shared);
        arrays!(@impl $(#[$cfg])* ArrayMut Ptr to_slice [$($n)?] &'a mut $array, $it, $($unique)?);
    )*};
    (@impl $(#[$cfg:meta])* $trait:ident $ptr:ident $to:ident $n:tt $ty:ty, $it:ident,) => {};
    (
        @impl $(#[$cfg:meta])* $trait:ident $ptr:ident $to:ident [$($n:ident)?] $ty:ty,
        $it:ident, $slice:expr
    ) => {
        $(#[$cfg])*
        impl<'a, T: Plain $(, const $n: usize)?> $trait<'a, T> for $ty {
            #[inline]
            fn pointer(self) -> $ptr<'a, T::Item> {
                let $it = self;
                $ptr::$to::<T>($slice)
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
            fn pointer(self) -> ConstPtr<'a, u8> {
                ConstPtr::to_const(self.$bytes())
            }
        }
    )*};
}

texts! {
    str, as_bytes;
    core::ffi::CStr, to_bytes_with_nul;
    #[cfg(feature = "alloc")] String, as_bytes;
}

impl<'a, T: Plain> Array<'a, T> for Option<&'a [T]> {
    fn pointer(self) -> ConstPtr<'a, T::Item> {
        self.map_or(ConstPtr::NULL, ConstPtr::to_const)
    }
}

impl<'a, T: Plain> ArrayMut<'a, T> for Option<&'a mut [T]> {
    fn pointer(self) -> Ptr<'a, T::Item> {
        self.map_or(Ptr::NULL, Ptr::to_slice)
    }
}

/// What an import that is declared to return `T` may return: a `T`, or a `Result` of one.
#[diagnostic::on_unimplemented(
    message = "C-- declares this import to return `{T}`, but in Rust it returns `{Self}`",
    note = "it may return `{T}`, or a `Result` of `{T}` and an error"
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
