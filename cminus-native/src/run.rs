//! One call from Rust into generated code, and how it traps.

use crate::stack::Stack;
use cminus_core::memory::{Attempt, Bounds, Entry};
use cminus_core::{Failure, Position, Trap, TrapKind};
use core::cell::Cell;
use core::marker::PhantomData;
use core::ops::Range;

/// The program stopped. Why is kept in the [`Run`], so that a result stays in registers.
pub struct Stop(());

/// What anything that can trap gives.
pub type Step<T> = Result<T, Stop>;

/// Makes `'r` invariant, so that it names one run and no other.
pub(crate) type Brand<'r> = fn(&'r ()) -> &'r ();

/// The names of a program's source files.
pub(crate) type Files = &'static [&'static str];

/// The state of one call from Rust. There is one with each brand `'r`.
pub struct Run<'r> {
    stopped: Option<Stopped>,
    pub(crate) stack: Stack,
    /// What is left, in a module that counts it. Below zero, it is owed.
    pub fuel: i64,
    /// The addresses of the closures that are lent for it, so that a trap can tell them from old ones.
    pub callbacks: Range<u64>,
    /// The bytes of variables that are too large for the stack.
    #[cfg_attr(not(feature = "std"), expect(dead_code))]
    pub(crate) large: &'r Cell<u64>,
    brand: PhantomData<Brand<'r>>,
}

/// File, line and column, in one register.
#[derive(Clone, Copy)]
pub struct Place(u64);

/// A run, at a position in the source where it may trap.
pub struct At<'a, 'r> {
    /// The run.
    pub run: &'a mut Run<'r>,
    /// The position.
    pub place: Place,
}

pub(crate) struct Stopped {
    reason: Reason,
    place: Place,
}

enum Reason {
    Trap(TrapKind),
    Import(Failure),
    /// An access that only the table can say more about. That stays as it is until the run ends.
    Refused(Attempt),
}

impl Run<'_> {
    /// Makes one call into code from these source files.
    #[inline]
    pub fn scope<T>(
        files: Files,
        call: impl for<'r> FnOnce(&mut Run<'r>) -> Step<T>,
    ) -> Result<T, Trap> {
        Self::attempt(call).map_err(|stopped| stopped.into_trap(files, &[]))
    }

    #[inline]
    pub(crate) fn attempt<T>(
        call: impl for<'r> FnOnce(&mut Run<'r>) -> Step<T>,
    ) -> Result<T, Stopped> {
        let large = &Cell::new(0);
        let mut run = Run {
            stopped: None,
            stack: Stack::new(),
            fuel: 0,
            callbacks: 0..0,
            large,
            brand: PhantomData,
        };
        call(&mut run).map_err(|Stop(())| run.stopped.take().expect("the `Stop` is this run's"))
    }

    /// The outcome of a whole program, for which `exit` is a result.
    pub fn exited(outcome: Result<i32, Trap>) -> Result<i32, Trap> {
        outcome.or_else(|trap| match trap.kind() {
            TrapKind::Exit(result) => Ok(result),
            _ => Err(trap),
        })
    }
}

impl<'r> Run<'r> {
    /// A position in the first file.
    #[inline(always)]
    pub fn at(&mut self, line: u64, column: u64) -> At<'_, 'r> {
        At { run: self, place: Place(line << 26 | column) }
    }

    /// A position in another file.
    #[inline(always)]
    pub fn at_in(&mut self, file: u64, line: u64, column: u64) -> At<'_, 'r> {
        At { run: self, place: Place(file << 52 | line << 26 | column) }
    }

    /// The position from which the library was called.
    #[inline(always)]
    pub fn at_caller(&mut self, place: Place) -> At<'_, 'r> {
        At { run: self, place }
    }
}

impl Stopped {
    #[cold]
    pub(crate) fn into_trap(self, files: Files, table: &[Entry]) -> Trap {
        let part = |shift: u32| (self.place.0 >> shift) as u32 & ((1 << 26) - 1);
        #[allow(clippy::useless_conversion, reason = "a `Name` is a `Cow` only with `alloc`")]
        let file = files.get(part(52) as usize).copied().unwrap_or_default().into();
        let position = Position { file, line: part(26), column: part(0) };
        match self.reason {
            Reason::Trap(kind) => Trap::new(kind, position, None),
            Reason::Import(cause) => Trap::new(TrapKind::ImportFailed, position, Some(cause)),
            Reason::Refused(attempt) => Trap::new(attempt.fault_in(table), position, None),
        }
    }
}

impl<'r> At<'_, 'r> {
    #[inline(always)]
    pub(crate) fn again(&mut self) -> At<'_, 'r> {
        At { run: self.run, place: self.place }
    }

    /// The first reason stands, so that a failure to flush does not hide a trap.
    #[cold]
    #[inline(never)]
    fn stop(self, reason: Reason) -> Stop {
        self.run.stopped.get_or_insert(Stopped { reason, place: self.place });
        Stop(())
    }

    /// Stops the program.
    #[cold]
    #[inline(never)]
    pub fn trap(self, kind: TrapKind) -> Stop {
        self.stop(Reason::Trap(kind))
    }

    #[cold]
    pub(crate) fn fail(self, cause: Failure) -> Stop {
        self.stop(Reason::Import(cause))
    }

    #[cold]
    pub(crate) fn refuse(self, attempt: Attempt, bounds: Bounds) -> Stop {
        match bounds.element {
            0 => self.stop(Reason::Refused(attempt)),
            _ => self.trap(bounds.fault(attempt)),
        }
    }

    #[inline]
    pub(crate) fn expect<T>(self, outcome: Result<T, TrapKind>) -> Step<T> {
        outcome.map_err(|kind| self.trap(kind))
    }
}
