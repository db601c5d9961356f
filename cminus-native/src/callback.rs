//! The closures that Rust lends for function pointers.

use crate::parameter::{Give, Pass};
use crate::{At, Caller, Heap, Outcome, Plain, Pointer, Ptr, Step, TrapKind, check};
use cminus_core::memory::address;
use core::ops::Range;

/// What a module's function takes for a pointer to a function: a closure, `None`, or a [`Ptr`]
/// that C gave out.
///
/// The closure is lent until the call returns. Write out the types of its pointer parameters:
///
/// | C-- | the closure may take |
/// | --- | --- |
/// | a number or a struct | that |
/// | `const T *` | `&T`, `&[T]` to the end of the object, or `Ptr<T>` |
/// | `T *` | those, `&mut T` or `&mut [T]` |
/// | `char *` that ends in a zero | `&CStr` and `&str` too |
/// | `void *` | any of these, for any `T` |
///
/// An `Option` of any of them is `None` for null. A closure that takes only numbers, structs and
/// `Ptr`s may have a `&mut Caller` before them, through which it uses the `Ptr`s.
///
/// It returns C's result, or a `Result` of it, whose error stops the program.
#[diagnostic::on_unimplemented(
    message = "C-- needs a closure like `{Signature}` here, or `None`",
    note = "its numbers and its result must be of just those types, or the result a `Result` of it",
    note = "write out the type for each pointer: for `*const T` take `&T`, `&[T]` or `Ptr<T>`, for \
            `*mut T` also `&mut T` or `&mut [T]`, and for text that ends in a zero `&CStr` or `&str`",
    note = "after a `&mut Caller`, it takes a `Ptr` for every pointer"
)]
pub trait Callback<Signature, Chosen> {
    /// Its address, unless it is a closure.
    #[doc(hidden)]
    fn address(&self) -> Option<u64> {
        None
    }

    /// Each number among `args` is an address that leads nowhere.
    #[doc(hidden)]
    fn invoke<'r>(
        &mut self,
        _args: &[Pointer<'_, 'r>],
        _heap: Option<&Heap<'r>>,
        at: At<'_, 'r>,
    ) -> Step<u64> {
        Err(at.trap(TrapKind::NotAFunction))
    }
}

/// What is chosen by a [`Callback`] that is no closure.
pub struct NoClosure;

impl<Signature> Callback<Signature, NoClosure> for Ptr<()> {
    fn address(&self) -> Option<u64> {
        Some(self.address)
    }
}

impl<Signature> Callback<Signature, NoClosure> for Option<Ptr<()>> {
    fn address(&self) -> Option<u64> {
        Some(self.unwrap_or_default().address)
    }
}

type Invoke<'c> =
    dyn for<'r> FnMut(&[Pointer<'_, 'r>], Option<&Heap<'r>>, At<'_, 'r>) -> Step<u64> + 'c;

/// One closure, during the call that it is lent for.
pub struct LentCallback<'c> {
    /// What C has for it.
    pub address: u64,
    /// The number of the dispatcher for its signature.
    pub dispatcher: u32,
    /// The closure.
    pub invoke: &'c mut Invoke<'c>,
}

impl LentCallback<'_> {
    /// The address for `callback`, when it is given for this parameter in the call with this number.
    #[inline]
    pub fn address_of<S, C>(callback: &impl Callback<S, C>, parameter: u32, call: u32) -> u64 {
        callback.address().unwrap_or(address::of_callback(parameter, call))
    }

    /// The addresses for the parameters from `first` to `last`, in that call.
    #[inline]
    pub fn addresses(first: u32, last: u32, call: u32) -> Range<u64> {
        address::of_callback(first, call)..address::of_callback(last, call) + 1
    }
}

/// The closures of one call from Rust.
pub struct Callbacks<'l, 'c>(pub &'l mut [LentCallback<'c>]);

impl Callbacks<'_, '_> {
    /// Calls the one at `address`, from a dispatcher that knows so many other `functions`.
    #[inline]
    pub fn call<'r>(
        &mut self,
        address: u64,
        dispatcher: u32,
        functions: u32,
        args: &[Pointer<'_, 'r>],
        heap: Option<&Heap<'r>>,
        at: At<'_, 'r>,
    ) -> Step<u64> {
        match self
            .0
            .iter_mut()
            .find(|lent| (lent.address, lent.dispatcher) == (address, dispatcher))
        {
            Some(lent) => (lent.invoke)(args, heap, at),
            None => check::bad_call(address, functions, at),
        }
    }
}

/// What a closure can return to C.
pub trait Returned {
    /// How many arguments come before the function's own: a struct's place is one.
    const HIDDEN: usize;
    fn deliver<'r>(self, args: &[Pointer<'_, 'r>], at: At<'_, 'r>) -> Step<u64>;
}

impl Returned for () {
    const HIDDEN: usize = 0;

    #[inline]
    fn deliver<'r>(self, _: &[Pointer<'_, 'r>], _: At<'_, 'r>) -> Step<u64> {
        Ok(0)
    }
}

impl<T: Plain> Returned for T {
    const HIDDEN: usize = T::IS_AGGREGATE as usize;

    #[inline]
    fn deliver<'r>(self, args: &[Pointer<'_, 'r>], at: At<'_, 'r>) -> Step<u64> {
        if T::IS_AGGREGATE {
            return args[0].store(self, at).map(|()| 0);
        }
        let mut word = [0; 8];
        self.encode(&mut word);
        Ok(u64::from_le_bytes(word))
    }
}

/// What is chosen by a closure that takes a [`Caller`] first.
pub struct WithCaller<Chosen>(Chosen);

macro_rules! closures {
    ($($declared:ident $chosen:ident $arg:ident $loan:ident),*) => {
        impl<F, R: Returned, O: Outcome<R>, $($declared: Give<$chosen>, $chosen),*>
            Callback<fn($($declared),*) -> R, fn($($chosen),*) -> O> for F
        where
            // The first bound infers the types, and the second lets them be lent for any time.
            F: FnMut($($chosen),*) -> O + for<'h> FnMut($($declared::Lent<'h>),*) -> O,
        {
            #[inline]
            fn invoke<'r>(
                &mut self,
                args: &[Pointer<'_, 'r>],
                _: Option<&Heap<'r>>,
                mut at: At<'_, 'r>,
            ) -> Step<u64> {
                #[allow(clippy::too_many_arguments)]
                fn call<O, $($chosen),*>(
                    mut closure: impl FnMut($($chosen),*) -> O,
                    $($arg: $chosen),*
                ) -> O {
                    closure($($arg),*)
                }
                let Some(&[$($arg),*]) = args.get(R::HIDDEN..) else {
                    return Err(at.trap(TrapKind::WrongFunctionType));
                };
                $(let ($arg, $loan) = $declared::request($arg, at.again())?;)*
                let outcome = at.with_loans([$($loan),*], |[$($loan),*]| {
                    $(let mut $arg = $declared::hold($arg, $loan)?;)*
                    Ok(call(self, $($declared::lend(&mut $arg)),*).outcome())
                })?;
                check::import(at.again().expect(outcome)?, at.again())?.deliver(args, at)
            }
        }

        impl<F, R: Returned, O: Outcome<R>, $($declared: Pass<$chosen>, $chosen),*>
            Callback<fn($($declared),*) -> R, WithCaller<fn($($chosen),*) -> O>> for F
        where
            F: FnMut(&mut Caller, $($chosen),*) -> O,
        {
            #[inline]
            fn invoke<'r>(
                &mut self,
                args: &[Pointer<'_, 'r>],
                heap: Option<&Heap<'r>>,
                mut at: At<'_, 'r>,
            ) -> Step<u64> {
                let Some(&[$($arg),*]) = args.get(R::HIDDEN..) else {
                    return Err(at.trap(TrapKind::WrongFunctionType));
                };
                $(let $arg = $declared::pass($arg, at.again())?;)*
                at.again().visit(heap, |caller| self(caller, $($arg),*).outcome())?.deliver(args, at)
            }
        }

        closures!(@shorter $($declared $chosen $arg $loan),*);
    };
    (@shorter) => {};
    (@shorter $d:ident $c:ident $a:ident $l:ident $(, $($rest:ident)*)*) => {
        closures!($($($rest)*),*);
    };
}

closures!(
    D0 C0 arg0 loan0, D1 C1 arg1 loan1, D2 C2 arg2 loan2, D3 C3 arg3 loan3, D4 C4 arg4 loan4,
    D5 C5 arg5 loan5, D6 C6 arg6 loan6, D7 C7 arg7 loan7, D8 C8 arg8 loan8, D9 C9 arg9 loan9,
    D10 C10 arg10 loan10, D11 C11 arg11 loan11
);
