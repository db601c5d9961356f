//! Rust functions that a program calls.

use crate::lend::{Bytes, lend};
use crate::values::{self, Number, Output, Sealed, for_each_tuple, pointer};
use crate::{Console, Error, Failure};
use alloc::string::String;
use alloc::{boxed::Box, vec::Vec};
use bytemuck::Pod;
use cminus_runtime::{
    Access, Code, Function, Host, ImportId, Instr, Label, Memory, Shape, TrapKind,
};

/// A Rust function or closure that C-- can call.
///
/// It takes up to 12 numbers and slices of numbers. A slice runs from where C-- points to the end
/// of that object, and is empty for null. It returns a number or `()`, or a `Result` of either,
/// whose error stops the program and comes back as the trap's `cause`.
#[diagnostic::on_unimplemented(
    message = "C-- cannot call this",
    note = "an import takes numbers and slices of numbers, with their types written out, and \
            returns a number, `()`, or a `Result` of either"
)]
pub trait Import<Signature>: Sealed<Signature> {
    #[doc(hidden)]
    const PARAMS: &[Shape];
    #[doc(hidden)]
    const RESULT: Option<Shape>;
    #[doc(hidden)]
    fn invoke(
        &mut self,
        args: &[u64],
        memory: &mut Memory,
        cause: &mut Option<Failure>,
    ) -> Result<u64, TrapKind>;
}

pub trait Parameter {
    const SHAPE: Shape;
    /// The same type, borrowed from the machine's memory.
    type Lent<'m>;
    fn borrow(arg: u64, bytes: Bytes<'_>) -> Option<Self::Lent<'_>>;
}

impl<T: Number + Pod> Parameter for &[T] {
    const SHAPE: Shape = pointer::<T>(Access::Const);
    type Lent<'m> = &'m [T];
    fn borrow(_: u64, bytes: Bytes<'_>) -> Option<&[T]> {
        const {
            assert!(
                size_of::<T>() == T::SCALAR.size() as usize,
                "C-- cannot lend an array of this type"
            )
        };
        if let Bytes::Shared(bytes) = bytes {
            bytemuck::try_cast_slice(bytes).ok()
        } else {
            Some(&[])
        }
    }
}

impl<T: Number + Pod> Parameter for &mut [T] {
    const SHAPE: Shape = pointer::<T>(Access::Mut);
    type Lent<'m> = &'m mut [T];
    fn borrow(_: u64, bytes: Bytes<'_>) -> Option<&mut [T]> {
        const {
            assert!(
                size_of::<T>() == T::SCALAR.size() as usize,
                "C-- cannot lend an array of this type"
            )
        };
        if let Bytes::Unique(bytes) = bytes {
            bytemuck::try_cast_slice_mut(bytes).ok()
        } else {
            Some(&mut [])
        }
    }
}

pub trait Returned {
    type Output: Output;
    fn outcome(self) -> Result<Self::Output, Failure>;
}

impl<T: Output> Returned for T {
    type Output = T;
    fn outcome(self) -> Result<T, Failure> {
        Ok(self)
    }
}

impl<T: Output, E: Into<Failure>> Returned for Result<T, E> {
    type Output = T;
    fn outcome(self) -> Result<T, Failure> {
        self.map_err(Into::into)
    }
}

macro_rules! import {
    ($($name:ident $index:tt)*) => {
        impl<Func: FnMut($($name),*) -> R, R, $($name),*> Sealed<fn($($name),*) -> R> for Func {}

        impl<Func, R: Returned, $($name: Parameter),*> Import<fn($($name),*) -> R> for Func
        where
            // The first bound infers the types, and the second lets them be lent for any time.
            Func: FnMut($($name),*) -> R + for<'m> FnMut($($name::Lent<'m>),*) -> R,
        {
            const PARAMS: &[Shape] = &[$($name::SHAPE),*];
            const RESULT: Option<Shape> = R::Output::SHAPE;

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
                let [$($name),*] = lend(args, [$($name::SHAPE),*], memory)?;
                $(let Some($name) = $name::borrow(args[$index], $name) else {
                    *cause = Some("a pointer is not aligned for the numbers of its slice".into());
                    return Err(TrapKind::ImportFailed);
                };)*
                call(self, $($name),*).outcome().map(Output::into_word).map_err(|failure| {
                    *cause = Some(failure);
                    TrapKind::ImportFailed
                })
            }
        }
    };
}

for_each_tuple!(import);

type Invoke<'a> =
    dyn FnMut(&[u64], &mut Memory, &mut Option<Failure>) -> Result<u64, TrapKind> + 'a;

/// A machine's console and imports.
pub(crate) struct Surroundings<'a, C> {
    pub console: C,
    /// For each of the program's imports, what was given for it.
    pub imports: Vec<Option<Result<Box<Invoke<'a>>, Error>>>,
    /// An import that was given in vain, since the library's function of that name is called.
    pub unused: Option<String>,
    /// The error of the import that failed last.
    pub cause: Option<Failure>,
}

impl<'a, C> Surroundings<'a, C> {
    pub fn give<S, F: Import<S> + 'a>(&mut self, code: &Code, name: &str, mut function: F) {
        let Some(index) = code.imports.iter().position(|import| import.name == name) else {
            if takes_from_library(code, name) {
                self.unused = Some(name.into());
            }
            return;
        };
        let import = &code.imports[index];
        let suits = |(&declared, &given)| {
            values::agrees(Some(declared), Some(given))
                && (values::is_mutable(declared) || !values::is_mutable(given))
        };
        let agrees = import.params.len() == F::PARAMS.len()
            && import.params.iter().zip(F::PARAMS).all(suits)
            && values::agrees(import.result, F::RESULT);
        self.imports[index] = Some(match agrees {
            true => Ok(Box::new(move |args, memory, cause| function.invoke(args, memory, cause))),
            false => Err(values::mismatch(
                code,
                name,
                (&import.params, import.result),
                (F::PARAMS, F::RESULT),
            )),
        });
    }

    pub fn check(&self, code: &Code) -> Result<(), Error> {
        if let Some(name) = &self.unused {
            return Err(Error::UnusedImport(name.clone()));
        }
        self.imports.iter().zip(code.imports.iter()).try_for_each(|(given, import)| match given {
            None => Err(Error::MissingImport((*import.name).into())),
            Some(given) => given.as_ref().map(drop).map_err(Error::clone),
        })
    }
}

fn takes_from_library(code: &Code, name: &str) -> bool {
    let is_that = |function: &Function| {
        function.name == name && code.position(Label(function.instrs.start)).is_none()
    };
    let is_its_instruction =
        |instr: &Instr| matches!(instr, Instr::Op(op) if op.is_math() && op.name() == name);
    code.functions.iter().any(is_that) || code.instrs.iter().any(is_its_instruction)
}

impl<C: Console> Host for Surroundings<'_, C> {
    fn console(&mut self) -> &mut dyn Console {
        &mut self.console
    }

    fn call(
        &mut self,
        import: ImportId,
        args: &[u64],
        memory: &mut Memory,
    ) -> Result<u64, TrapKind> {
        self.console.flush()?;
        match &mut self.imports[import.index()] {
            Some(Ok(invoke)) => invoke(args, memory, &mut self.cause),
            _ => Err(TrapKind::ImportFailed),
        }
    }
}
