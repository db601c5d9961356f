//! Rust functions that a program calls.

use crate::Failure;
use crate::arguments::{Sealed, for_each_tuple};
use crate::item::{self, Crossing, Value};
use crate::lend::{Want, lend};
use crate::output::Output;
use crate::parameter::Parameter;
use crate::signature::Signature;
use cminus_native::plain::overwrite;
use cminus_runtime::{Memory, TrapKind};

/// A Rust function or closure that C-- can call. It has up to 12 parameters.
///
/// | parameter | what it is given |
/// | --- | --- |
/// | a [`Value`] | a number, an address or a struct |
/// | `&[T]`, `&mut [T]` | all from where C-- points to the end of that object; nothing for null |
/// | `&T`, `&mut T` | the one [`Item`](crate::Item) that C-- points to; null is a trap |
/// | `&CStr`, `&str` | the string up to its final zero; null is a trap |
///
/// It returns a `Value` or `()`, or a `Result` of either, whose error stops the program and comes
/// back as the trap's `cause`.
#[diagnostic::on_unimplemented(
    message = "C-- cannot call this",
    note = "an import takes numbers, `Ptr`s, structs, references and slices of those, `&CStr` and \
            `&str`, with their types written out",
    note = "it returns a number, a `Ptr`, a struct or `()`, or a `Result` of one"
)]
pub trait Import<Types>: Sealed<Types> {
    #[doc(hidden)]
    const SIGNATURE: Signature;
    #[doc(hidden)]
    fn invoke(
        &mut self,
        args: &[u64],
        memory: &mut Memory,
        cause: &mut Option<Failure>,
    ) -> Result<u64, TrapKind>;
}

/// What an import gives C--.
pub trait Answer: Output {
    /// Gives its word. A struct is written to where the first of `args` points.
    fn give(self, args: &[u64], memory: &mut Memory) -> Result<u64, TrapKind>;
}

impl Answer for () {
    #[inline]
    fn give(self, _: &[u64], _: &mut Memory) -> Result<u64, TrapKind> {
        Ok(0)
    }
}

impl<T: Value> Answer for T {
    #[inline]
    fn give(self, args: &[u64], memory: &mut Memory) -> Result<u64, TrapKind> {
        if let Some(word) = item::word_of(self) {
            return Ok(word);
        }
        overwrite(memory.bytes_mut(args[0], T::SIZE as u64)?, &self);
        Ok(0)
    }
}

pub trait Returned {
    type Answer: Answer;
    fn outcome(self) -> Result<Self::Answer, Failure>;
}

impl<T: Answer> Returned for T {
    type Answer = T;
    fn outcome(self) -> Result<T, Failure> {
        Ok(self)
    }
}

impl<T: Answer, E: Into<Failure>> Returned for Result<T, E> {
    type Answer = T;
    fn outcome(self) -> Result<T, Failure> {
        self.map_err(Into::into)
    }
}

macro_rules! import {
    ($($name:ident $index:tt)*) => {
        impl<Func: FnMut($($name),*) -> R, R, $($name),*> Sealed<fn($($name),*) -> R> for Func {}

        impl<Func, R: Returned, $($name),*> Import<fn($($name),*) -> R> for Func
        where
            $($name: Crossing + Parameter<$name::Way>,)*
            // The first bound infers the types, and the second lets them be lent for any time.
            Func: FnMut($($name),*) -> R + for<'h> FnMut($($name::Lent<'h>),*) -> R,
        {
            const SIGNATURE: Signature =
                Signature { params: &[$($name::GIVEN),*], result: R::Answer::GIVEN };

            #[allow(unused, non_snake_case, clippy::too_many_arguments)]
            fn invoke(
                &mut self,
                args: &[u64],
                memory: &mut Memory,
                cause: &mut Option<Failure>,
            ) -> Result<u64, TrapKind> {
                fn call<R, $($name),*>(
                    mut function: impl FnMut($($name),*) -> R,
                    $($name: $name),*
                ) -> R {
                    function($($name),*)
                }
                let own = &args[usize::from(Self::SIGNATURE.result_size().is_some())..];
                let returned = {
                    let wants = [$(Want { given: $name::GIVEN, reach: $name::REACH }),*];
                    let [$($name),*] = lend(own, wants, memory)?;
                    $(let mut $name = $name::hold(own[$index], $name)?;)*
                    call(self, $($name::lend(&mut $name)),*)
                };
                let answer = returned.outcome().map_err(|failure| {
                    *cause = Some(failure);
                    TrapKind::ImportFailed
                })?;
                answer.give(args, memory)
            }
        }
    };
}

for_each_tuple!(import);
