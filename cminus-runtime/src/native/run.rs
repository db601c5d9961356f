//! One call from Rust into generated code, and how it traps.

use super::plain::Plain;
use super::stack::Stack;
use crate::console::{print_bool, print_int};
use crate::{Console, ConsoleError, Failure, Position, Trap, TrapKind};
use core::cell::Cell;

/// The program stopped. Why is kept in the [`Run`], so that a result stays in registers.
pub struct Stop(());

/// What anything that can trap gives.
pub type Step<T> = Result<T, Stop>;

/// The state of one call from Rust.
pub struct Run {
    files: &'static [&'static str],
    trap: Cell<Option<Trap>>,
    pub(super) stack: Stack,
    /// The bytes of variables that are on the heap.
    #[cfg(feature = "alloc")]
    on_heap: Cell<u64>,
}

/// A position in the source, at which a trap can be raised.
#[derive(Clone, Copy)]
pub struct At<'r> {
    pub(super) run: &'r Run,
    /// File, line and column, in one register.
    place: u64,
}

impl Run {
    /// Begins a call into code from these source files.
    #[inline]
    pub fn new(files: &'static [&'static str]) -> Self {
        Self {
            files,
            trap: Cell::new(None),
            stack: Stack::new(),
            #[cfg(feature = "alloc")]
            on_heap: Cell::new(0),
        }
    }

    /// A position in the first file.
    #[inline]
    pub fn at(&self, line: u64, column: u64) -> At<'_> {
        At { run: self, place: line << 26 | column }
    }

    /// A position in another file.
    #[inline]
    pub fn at_in(&self, file: u64, line: u64, column: u64) -> At<'_> {
        At { run: self, place: file << 52 | line << 26 | column }
    }

    /// Ends a call to a function.
    #[inline]
    pub fn finish<T>(&self, result: Step<T>) -> Result<T, Trap> {
        result.map_err(|Stop(())| self.trap.take().expect("only `At::raise` makes a `Stop`"))
    }

    /// Ends a whole program, for which `exit` is a result.
    pub fn finish_program(&self, result: Step<i32>) -> Result<i32, Trap> {
        self.finish(result).or_else(|trap| match trap.kind() {
            TrapKind::Exit(result) => Ok(result),
            _ => Err(trap),
        })
    }
}

impl<'r> At<'r> {
    #[cold]
    #[inline(never)]
    fn raise(self, kind: TrapKind, cause: Option<Failure>) -> Stop {
        let part = |shift: u32| (self.place >> shift) as u32 & ((1 << 26) - 1);
        #[allow(clippy::useless_conversion, reason = "a `Name` is a `Cow` only with `alloc`")]
        let file = self.run.files.get(part(52) as usize).copied().unwrap_or_default().into();
        let position = Position { file, line: part(26), column: part(0) };
        self.run.trap.set(Some(Trap::new(kind, position, cause)));
        Stop(())
    }

    #[cold]
    pub(super) fn trap(self, kind: TrapKind) -> Stop {
        self.raise(kind, None)
    }

    /// Traps unless `holds`.
    #[inline]
    pub fn check(self, holds: bool, kind: TrapKind) -> Step<()> {
        if holds { Ok(()) } else { Err(self.trap(kind)) }
    }

    /// `b`, if it can be divided by.
    #[inline]
    pub fn divisor<T: Plain + PartialEq>(self, b: T) -> Step<T> {
        if b == T::ZERO { Err(self.trap(TrapKind::DivisionByZero)) } else { Ok(b) }
    }

    /// A `size_t` as memory holds it. Where `usize` is narrower, it may not fit.
    #[inline]
    pub fn size(self, size: u64) -> Step<usize> {
        size.try_into().map_err(|_| self.trap(TrapKind::OutOfMemory))
    }

    /// What an import returned.
    #[inline]
    pub fn import<T>(self, outcome: Result<T, Failure>) -> Step<T> {
        outcome.map_err(|cause| self.raise(TrapKind::ImportFailed, Some(cause)))
    }

    #[inline]
    pub(super) fn output(self, outcome: Result<(), ConsoleError>) -> Step<()> {
        self.check(outcome.is_ok(), TrapKind::OutputFailed)
    }

    /// The primitive `printi`.
    pub fn printi(self, n: i32, console: &mut dyn Console) -> Step<()> {
        self.output(print_int(console, n, true))
    }

    /// The primitive `printb`.
    pub fn printb(self, b: bool, console: &mut dyn Console) -> Step<()> {
        self.output(print_bool(console, b))
    }

    /// The primitive `putint`.
    pub fn putint(self, n: i32, console: &mut dyn Console) -> Step<()> {
        self.output(print_int(console, n, false))
    }

    /// The primitive `putchar`.
    #[inline]
    pub fn putchar(self, c: i32, console: &mut dyn Console) -> Step<()> {
        self.output(console.write(&[c as u8]))
    }

    /// Shows the output so far. An earlier trap in `result` outranks a failure to.
    #[inline]
    pub fn flush<T>(self, result: Step<T>, console: &mut dyn Console) -> Step<T> {
        let flushed = console.flush();
        result.and_then(|result| self.output(flushed).map(|()| result))
    }

    /// A zeroed variable that is too large for the stack.
    #[cfg(feature = "alloc")]
    pub fn heap<T: Plain>(self) -> Step<OnHeap<'r, T>> {
        let total = self.run.on_heap.get() + T::SIZE as u64;
        let value = (total <= crate::MAX_MEMORY.into()).then(super::plain::zeroed_box).flatten();
        let value = value.ok_or_else(|| self.trap(TrapKind::OutOfMemory))?;
        self.run.on_heap.set(total);
        Ok(OnHeap { value, run: self.run })
    }
}

/// A variable on the heap, which counts towards its call's limit while it lives.
#[cfg(feature = "alloc")]
pub struct OnHeap<'r, T: Plain> {
    value: alloc::boxed::Box<T>,
    run: &'r Run,
}

#[cfg(feature = "alloc")]
impl<T: Plain> OnHeap<'_, T> {
    /// The variable.
    #[inline]
    pub fn cell(&mut self) -> &Cell<T> {
        Cell::from_mut(&mut self.value)
    }
}

#[cfg(feature = "alloc")]
impl<T: Plain> Drop for OnHeap<'_, T> {
    fn drop(&mut self) {
        self.run.on_heap.update(|total| total - T::SIZE as u64);
    }
}

/// A zeroed field of a module's `State` that is too large for the stack.
#[cfg(feature = "alloc")]
pub fn boxed<T: Plain>() -> alloc::boxed::Box<T> {
    let out_of_memory = || alloc::alloc::handle_alloc_error(core::alloc::Layout::new::<T>());
    super::plain::zeroed_box().unwrap_or_else(out_of_memory)
}
