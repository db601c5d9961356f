//! The types that a closure may choose for what C passes it.
//!
//! C's type is spelt in Rust, with raw pointers. Each argument arrives as a [`Pointer`], and a
//! number is one that leads nowhere.

use crate::bulk::Loan;
use crate::loan::View;
use crate::{Access, At, Plain, Pointer, Ptr, Step, TrapKind, plain};
use core::ffi::{CStr, c_void};

/// The bytes that one argument needs lent.
type Request<'a, 'r> = (Pointer<'a, 'r>, Access);

/// A C type whose values a closure can take as `Chosen`, which borrows nothing.
pub trait Pass<Chosen> {
    fn pass<'r>(argument: Pointer<'_, 'r>, at: At<'_, 'r>) -> Step<Chosen>;
}

impl<T: Plain> Pass<T> for T {
    #[inline]
    fn pass<'r>(argument: Pointer<'_, 'r>, at: At<'_, 'r>) -> Step<T> {
        match T::IS_AGGREGATE {
            true => argument.load(at),
            false => at.expect(plain::decoded(&argument.address().to_le_bytes())),
        }
    }
}

/// A C type whose values a closure can take as `Chosen`.
pub trait Give<Chosen> {
    /// What is known of the argument before any bytes are lent.
    type Known;
    /// What lasts for the call.
    type Held<'l>;
    /// `Chosen`, borrowed from that.
    type Lent<'h>;

    fn request<'a, 'r>(
        argument: Pointer<'a, 'r>,
        at: At<'_, 'r>,
    ) -> Step<(Self::Known, Request<'a, 'r>)>;
    fn hold(known: Self::Known, loan: Loan<'_>) -> Result<Self::Held<'_>, TrapKind>;
    fn lend<'h>(held: &'h mut Self::Held<'_>) -> Self::Lent<'h>;
}

/// The part of [`Give`] for what is [`Pass`] too.
macro_rules! by_value {
    ($chosen:ty) => {
        type Known = $chosen;
        type Held<'l> = $chosen;
        type Lent<'h> = $chosen;

        #[inline]
        fn request<'a, 'r>(
            argument: Pointer<'a, 'r>,
            at: At<'_, 'r>,
        ) -> Step<($chosen, Request<'a, 'r>)> {
            Ok((<Self as Pass<$chosen>>::pass(argument, at)?, (Pointer::NULL, Access::Const)))
        }

        #[inline]
        fn hold(known: $chosen, _: Loan<'_>) -> Result<$chosen, TrapKind> {
            Ok(known)
        }

        #[inline]
        fn lend(held: &mut $chosen) -> $chosen {
            *held
        }
    };
}

impl<T: Plain> Give<T> for T {
    by_value!(T);
}

/// What a pointer is declared to point to, if a closure may see that as `T`.
pub trait Shows<T> {}

impl<T: Plain> Shows<T> for T {}

impl<T: Plain> Shows<T> for c_void {}

/// How many values of a slice can be copied without a heap.
const ROOM: usize = if cfg!(feature = "alloc") { 1 } else { 16 };

/// A closure may take a reference for a pointer.
macro_rules! reference {
    (
        *$kind:tt, $chosen:ty, $lent:ty, $access:ident, $room:tt,
        |$argument:ident, $at:ident| $reach:expr, |$view:ident| $lend:expr
    ) => {
        impl<T: Plain, Declared: Shows<T>> Give<$chosen> for *$kind Declared {
            type Known = ();
            type Held<'l> = View<'l, T, $room>;
            type Lent<'h> = $lent;

            #[inline]
            fn request<'a, 'r>(
                $argument: Pointer<'a, 'r>,
                $at: At<'_, 'r>,
            ) -> Step<((), Request<'a, 'r>)> {
                Ok(((), ($reach, Access::$access)))
            }

            #[inline]
            fn hold((): (), loan: Loan<'_>) -> Result<Self::Held<'_>, TrapKind> {
                loan.view().ok_or(TrapKind::OutOfMemory)
            }

            #[inline]
            fn lend<'h>($view: &'h mut Self::Held<'_>) -> $lent {
                $lend
            }
        }
    };
}

/// The same for text.
macro_rules! text {
    (*$kind:tt, $text:ty, |$c_str:ident| $convert:expr) => {
        impl<Declared: Shows<u8>> Give<&$text> for *$kind Declared {
            type Known = ();
            type Held<'l> = &'l $text;
            type Lent<'h> = &'h $text;

            #[inline]
            fn request<'a, 'r>(
                argument: Pointer<'a, 'r>,
                at: At<'_, 'r>,
            ) -> Step<((), Request<'a, 'r>)> {
                Ok(((), (text(argument, at)?, Access::Const)))
            }

            #[inline]
            fn hold((): (), loan: Loan<'_>) -> Result<&$text, TrapKind> {
                let Loan::Shared(bytes) = loan else { return Err(TrapKind::NotASlice) };
                let $c_str = CStr::from_bytes_until_nul(bytes).map_err(|_| TrapKind::NotASlice)?;
                $convert
            }

            #[inline]
            fn lend<'h>(held: &'h mut &$text) -> &'h $text {
                held
            }
        }
    };
}

/// All that a closure may take for a pointer that it only reads through.
macro_rules! pointers {
    ($(*$kind:tt),*) => {$(
        reference!(
            *$kind, &T, &'h T, Const, 1,
            |argument, at| one::<T>(argument, at)?, |view| &view.shared()[0]
        );
        reference!(*$kind, &[T], &'h [T], Const, ROOM, |argument, _at| argument, |view| view.shared());
        text!(*$kind, CStr, |text| Ok(text));
        text!(*$kind, str, |text| text.to_str().map_err(|_| TrapKind::NotUtf8));

        impl<T, Declared: Shows<T>> Pass<Ptr<T>> for *$kind Declared {
            #[inline]
            fn pass<'r>(argument: Pointer<'_, 'r>, _: At<'_, 'r>) -> Step<Ptr<T>> {
                Ok(Ptr::from_address(argument.address()))
            }
        }

        impl<T, Declared: Shows<T>> Give<Ptr<T>> for *$kind Declared {
            by_value!(Ptr<T>);
        }

        impl<Chosen, Declared> Give<Option<Chosen>> for *$kind Declared
        where
            Self: Give<Chosen>,
        {
            type Known = Option<<Self as Give<Chosen>>::Known>;
            type Held<'l> = Option<<Self as Give<Chosen>>::Held<'l>>;
            type Lent<'h> = Option<<Self as Give<Chosen>>::Lent<'h>>;

            #[inline]
            fn request<'a, 'r>(
                argument: Pointer<'a, 'r>,
                at: At<'_, 'r>,
            ) -> Step<(Self::Known, Request<'a, 'r>)> {
                if argument.address() == 0 {
                    return Ok((None, (Pointer::NULL, Access::Const)));
                }
                let (known, request) = <Self as Give<Chosen>>::request(argument, at)?;
                Ok((Some(known), request))
            }

            #[inline]
            fn hold(known: Self::Known, loan: Loan<'_>) -> Result<Self::Held<'_>, TrapKind> {
                known.map(|known| <Self as Give<Chosen>>::hold(known, loan)).transpose()
            }

            #[inline]
            fn lend<'h>(held: &'h mut Self::Held<'_>) -> Self::Lent<'h> {
                held.as_mut().map(<Self as Give<Chosen>>::lend)
            }
        }
    )*};
}

pointers!(*const, *mut);
reference!(
    *mut, &mut T, &'h mut T, Mut, 1,
    |argument, at| one::<T>(argument, at)?, |view| &mut view.unique()[0]
);
reference!(*mut, &mut [T], &'h mut [T], Mut, ROOM, |argument, _at| argument, |view| view.unique());

/// `pointer`, reaching just one `T`. So two pointers into one array do not overlap.
#[inline]
fn one<'a, 'r, T: Plain>(pointer: Pointer<'a, 'r>, mut at: At<'_, 'r>) -> Step<Pointer<'a, 'r>> {
    const { assert!(T::SIZE > 0, "take a `Ptr` to a struct that has no members") };
    pointer.locate(T::SIZE as u64, false, &mut at).map(|_| pointer.reaching(T::SIZE as u64))
}

/// `pointer`, reaching just to the final zero.
#[inline]
fn text<'a, 'r>(pointer: Pointer<'a, 'r>, mut at: At<'_, 'r>) -> Step<Pointer<'a, 'r>> {
    let rest = pointer.rest(at.again())?;
    let text = CStr::from_bytes_until_nul(pointer.bytes(rest, &mut at)?);
    let size = text.map_or(rest, |text| text.count_bytes() as u64) + 1;
    pointer.locate(size, false, &mut at).map(|_| pointer.reaching(size))
}
