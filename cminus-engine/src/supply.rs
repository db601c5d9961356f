//! Hands an engine the register code of one function at a time, checked and ready.

use crate::ir::{Function, Program, Site};
use crate::optimise::Optimiser;
use crate::prepare::{Effects, Keeping, prepare};
use cminus_runtime::{FuncId, Label, Memory, Verified};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Where an engine gets its register code. What a function becomes does not depend on which were
/// asked for before it, so neither does a machine's use of fuel.
pub struct Supply {
    pub(crate) source: Arc<Verified>,
    pub(crate) effects: Effects,
    optimiser: Mutex<Optimiser>,
}

impl Supply {
    /// Translates and optimises each function of `source` when it is first needed.
    pub fn on_demand(source: Arc<Verified>) -> Self {
        let effects = Effects::of_source(&source);
        Self { effects, optimiser: Optimiser::new(&source).into(), source }
    }

    /// Takes register code that was made from `source`.
    pub fn given(program: Program, source: &Verified) -> Self {
        let count = source.code().functions.len();
        assert_eq!(program.functions.len(), count, "this is another program's code");
        Self {
            effects: Effects::of_program(&program, source),
            optimiser: Optimiser::finished(program).into(),
            source: source.clone().into(),
        }
    }

    /// Gives `take` a function that is safe to run, and the program that has its sites and tables.
    pub(crate) fn function<T>(
        &self,
        id: FuncId,
        keeping: Keeping,
        take: impl FnOnce(&Function, &Program) -> T,
    ) -> T {
        let mut optimiser = self.optimiser();
        let mut function = optimiser.function(id, &self.source).clone();
        prepare(&mut function, id, &optimiser.program, &self.source, &self.effects, keeping);
        take(&function, &optimiser.program)
    }

    /// The instruction at `site`, and then each inlined call that led to it.
    pub(crate) fn trail(&self, site: Site) -> Vec<Label> {
        self.optimiser().program.sites.trail(site).collect()
    }

    /// Panics unless `memory` has room for the program's globals.
    pub(crate) fn check(&self, memory: &Memory) {
        let size = self.source.globals_size() as usize;
        assert!(memory.globals().len() >= size, "this is not the program's memory");
    }

    /// A panic leaves no function half made, since each is stored only when it is finished.
    fn optimiser(&self) -> MutexGuard<'_, Optimiser> {
        self.optimiser.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
