//! A machine's console and imports.

use crate::signature::{Declared, Given};
use crate::{Console, Error, Failure, Import};
use alloc::{boxed::Box, string::String, vec::Vec};
use cminus_runtime::{
    Access, Code, Function, Host, ImportId, Instr, Label, Memory, Shape, TrapKind,
};

/// An import, whatever its type. It leaves its error in the last argument.
pub trait Invoke:
    FnMut(&[u64], &mut Memory, &mut Option<Failure>) -> Result<u64, TrapKind>
{
}

impl<F> Invoke for F where
    F: FnMut(&[u64], &mut Memory, &mut Option<Failure>) -> Result<u64, TrapKind>
{
}

/// The [`Imports`] of a machine that is `Send`, if its console is.
pub struct Sendable<'a>(Box<dyn Invoke + Send + 'a>);

/// The [`Imports`] of a machine that stays on its thread, since
/// [`with_local_import`](crate::Machine::with_local_import) gave it one that may not be `Send`.
pub struct Local<'a>(Box<dyn Invoke + 'a>);

/// How a machine holds its imports: as [`Sendable`], or as [`Local`].
pub trait Imports: crate::arguments::Sealed {
    #[doc(hidden)]
    fn function(&mut self) -> &mut dyn Invoke;
}

macro_rules! imports {
    ($($holder:ident $(+ $send:ident)?),*) => {$(
        impl<'a> $holder<'a> {
            pub(crate) fn new<S>(mut import: impl Import<S> $(+ $send)? + 'a) -> Self {
                Self(Box::new(move |args: &[u64], memory: &mut Memory, cause: &mut Option<_>| {
                    import.invoke(args, memory, cause)
                }))
            }
        }

        impl crate::arguments::Sealed for $holder<'_> {}

        impl Imports for $holder<'_> {
            #[inline]
            fn function(&mut self) -> &mut dyn Invoke {
                &mut *self.0
            }
        }
    )*};
}

imports!(Sendable + Send, Local);

impl<'a> From<Sendable<'a>> for Local<'a> {
    fn from(import: Sendable<'a>) -> Self {
        Self(import.0)
    }
}

pub(crate) struct Surroundings<C, I> {
    pub console: C,
    /// For each of the program's imports, what was given for it.
    imports: Vec<Option<Result<I, Error>>>,
    /// An import that was given in vain, since the library's function of that name is called.
    unused: Option<String>,
    /// The error of the import that failed last.
    pub cause: Option<Failure>,
}

impl<C, I> Surroundings<C, I> {
    pub fn new(console: C, imports: usize) -> Self {
        Self { console, imports: (0..imports).map(|_| None).collect(), unused: None, cause: None }
    }

    pub fn with_console<D>(self, console: D) -> Surroundings<D, I> {
        Surroundings { console, imports: self.imports, unused: self.unused, cause: self.cause }
    }

    pub fn into_local<'a>(self) -> Surroundings<C, Local<'a>>
    where
        I: Into<Local<'a>>,
    {
        let Self { console, imports, unused, cause } = self;
        let imports = imports.into_iter().map(|given| Some(given?.map(I::into))).collect();
        Surroundings { console, imports, unused, cause }
    }

    pub fn give<S, F: Import<S>>(
        &mut self,
        code: &Code,
        name: &str,
        function: F,
        hold: impl FnOnce(F) -> I,
    ) {
        let Some(index) = code.imports.iter().position(|import| import.name == name) else {
            if takes_from_library(code, name) {
                self.unused = Some(name.into());
            }
            return;
        };
        let declared = || Declared::import(code, index);
        let breaks_const = |(given, declared): (&Given, Shape)| {
            given.is_mutable() && matches!(declared, Shape::Pointer(_, Access::Const))
        };
        let mut params = F::SIGNATURE.params.iter().rev().zip(declared().params.rev());
        self.imports[index] =
            Some(match F::SIGNATURE.suits(declared()) && !params.any(breaks_const) {
                true => Ok(hold(function)),
                false => Err(F::SIGNATURE.mismatch(name, declared())),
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

impl<C: Console, I: Imports> Host for Surroundings<C, I> {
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
            Some(Ok(import)) => import.function()(args, memory, &mut self.cause),
            _ => Err(TrapKind::ImportFailed),
        }
    }
}
