//! A machine's state, saved to go back to.

use crate::program::Loaded;
use crate::{Console, Error, Imports, Machine};
use alloc::{sync::Arc, vec::Vec};
use cminus_runtime::{Memory, Name};
use core::fmt;

/// A copy of the globals and the heap of a [`Machine`], but not of its console, imports or limits.
///
/// ```
/// static TICKETS: cminus::Program = cminus::cminus! { int n; int take(void) { return ++n; } };
/// let mut machine = cminus::Machine::new(&TICKETS);
/// let start = machine.snapshot()?;
/// assert_eq!(machine.call("take", ()), Ok(1));
/// machine.restore(&start)?;
/// assert_eq!(machine.call("take", ()), Ok(1));
/// # Ok::<(), cminus::Error>(())
/// ```
#[derive(Clone)]
pub struct Snapshot {
    program: Arc<Loaded>,
    memory: Memory,
    unset: Vec<bool>,
    uninitialised: Vec<Name>,
}

impl<C: Console, I: Imports> Machine<'_, C, I> {
    /// Copies the globals and the heap. While a call waits for fuel, this is [`Error::Paused`].
    pub fn snapshot(&self) -> Result<Snapshot, Error> {
        if self.is_paused() {
            return Err(Error::Paused);
        }
        let mut memory = self.instance.memory()?.clone();
        memory.unwind();
        Ok(Snapshot {
            program: self.instance.program()?.clone(),
            memory,
            unset: self.instance.unset.clone(),
            uninitialised: self.instance.uninitialised.clone(),
        })
    }

    /// Takes the globals and the heap of a snapshot, which any machine of this program may have
    /// made. A [`Ptr`](crate::Ptr) means again what it meant then, and a paused call is abandoned.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        let (own, other) = (self.instance.program()?, &snapshot.program);
        // Clones of a program may be loaded apart, and without `std`, each machine loads its own.
        if own.identity != other.identity && own.verified.code() != other.verified.code() {
            return Err(Error::OtherProgram);
        }
        self.instance.replace_memory(snapshot.memory.clone());
        self.instance.unset.clone_from(&snapshot.unset);
        self.instance.uninitialised.clone_from(&snapshot.uninitialised);
        Ok(())
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Snapshot").finish_non_exhaustive()
    }
}
