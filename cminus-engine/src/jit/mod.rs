//! The JIT: from optimised register code to machine code, with Cranelift.
//!
//! The code runs on a stack of its own, as a coroutine. To trap, or when its fuel is spent, it
//! suspends, and the driver takes over. So every check is an ordinary branch, no call is followed
//! by a test for failure, and nothing unwinds through generated frames.

mod access;
mod calls;
mod context;
mod driver;
mod function;
mod homes;
mod locals;
mod module;
mod operators;
mod reaches;
mod server;
mod stack;
mod stops;
mod thunks;
mod types;
mod unwind;
mod words;

pub use driver::Jit;

use crate::outside::MAX_PRIMITIVE_PARAMS;
use crate::prepare::Keeping;
use crate::supply::Supply;
use cminus_runtime::{FuncId, TrapKind};
use context::{Callee, Stop};
use cranelift_module::FuncId as CompiledId;
use homes::Effort;
use module::Assembler;
use rustc_hash::FxHashMap;
use stack::StackNeeds;
use std::sync::atomic::Ordering::Release;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

/// A program as machine code. Any number of machines, on any threads, can run one.
pub struct Compiled {
    supply: Supply,
    /// Generated code holds the address of this.
    callees: Box<[Callee]>,
    /// Each function, once a machine has called it.
    routines: Box<[OnceLock<Routine>]>,
    /// For each function that Rust has called, the way in.
    entries: Box<[OnceLock<usize>]>,
    /// The way out.
    suspend: CompiledId,
    /// The most words that pass between the code and the driver at once.
    widest_exchange: usize,
    stack: StackNeeds,
    workshop: Mutex<Workshop>,
}

/// One function as machine code.
struct Routine {
    name: CompiledId,
    address: usize,
    stops: Vec<Stop>,
    effort: Effort,
    /// More than one call of it takes.
    stack_bytes: usize,
}

/// What changes as functions are compiled.
struct Workshop {
    assembler: Assembler,
    /// The ways in, by their numbers of parameters.
    entries: FxHashMap<u32, usize>,
    /// What the functions so far have left of [`StackNeeds::once`].
    stack_left: usize,
}

impl Compiled {
    /// Whether this target has a JIT.
    pub const IS_AVAILABLE: bool = true;

    /// A program whose functions are taken from `supply` as they are called. The error says why
    /// this processor or system will not do.
    pub fn new(supply: Supply) -> Result<Self, String> {
        let assembler = cranelift_native::builder()
            .map_err(String::from)
            .and_then(|processor| Assembler::new(&processor))
            .map_err(|reason| format!("the JIT cannot run on this processor: {reason}"))?;
        Self::with_assembler(supply, assembler)
            .ok_or_else(|| "the system refused the JIT memory for code".into())
    }

    fn with_assembler(supply: Supply, mut assembler: Assembler) -> Option<Self> {
        let code = supply.source.code();
        let thunks = thunks::Thunks::new(&mut assembler, &code.functions)?;
        let callees = code.functions.iter().zip((0..).map(FuncId)).map(|(function, id)| Callee {
            pointer_type: supply.source.function_type(id).map_or(u64::MAX, u64::from),
            code: thunks.stand_ins[&function.params].into(),
        });
        let params = code.functions.iter().map(|function| function.params as usize);
        let params = params.chain(code.imports.iter().map(|import| import.params.len()));
        let stack = StackNeeds::of(&supply);
        let workshop = Workshop { assembler, entries: Default::default(), stack_left: stack.once };
        Some(Self {
            callees: callees.collect(),
            routines: code.functions.iter().map(|_| OnceLock::new()).collect(),
            entries: code.functions.iter().map(|_| OnceLock::new()).collect(),
            suspend: thunks.suspend,
            widest_exchange: params.fold(MAX_PRIMITIVE_PARAMS, usize::max),
            stack,
            workshop: workshop.into(),
            supply,
        })
    }

    /// Whether `function` got Cranelift's full effort, as all but the very large do. `None` until
    /// a machine has called it, other than where it is inlined.
    pub fn has_optimised(&self, function: FuncId) -> Option<bool> {
        Some(self.routines[function.index()].get()?.effort == Effort::Full)
    }

    /// The code of a function, which is compiled if it has none.
    #[inline]
    fn routine(&self, id: FuncId) -> Result<&Routine, TrapKind> {
        self.routines[id.index()].get().map_or_else(|| self.compile(id), Ok)
    }

    #[cold]
    fn compile(&self, id: FuncId) -> Result<&Routine, TrapKind> {
        let (mut workshop, place) = (self.workshop(), &self.routines[id.index()]);
        // Another thread may have been first.
        if let Some(routine) = place.get() {
            return Ok(routine);
        }
        let routine = self.supply.function(id, Keeping::All, |function, program| {
            function::compile(function, id, program, self, &mut workshop.assembler)
        });
        let routine = routine.ok_or(TrapKind::OutOfMemory)?;
        let left = workshop.stack_left.checked_sub(routine.stack_bytes);
        workshop.stack_left = left.ok_or(TrapKind::StackOverflow)?;
        // Its stops are there before any machine can reach it.
        let routine = place.get_or_init(|| routine);
        self.callees[id.index()].code.store(routine.address, Release);
        Ok(routine)
    }

    /// The address of the code by which Rust calls a function.
    #[inline]
    fn entry(&self, id: FuncId) -> Result<usize, TrapKind> {
        self.entries[id.index()].get().copied().map_or_else(|| self.make_entry(id), Ok)
    }

    #[cold]
    fn make_entry(&self, id: FuncId) -> Result<usize, TrapKind> {
        let Workshop { assembler, entries, .. } = &mut *self.workshop();
        let params = self.supply.source.code().functions[id.index()].params;
        let entry = entries.get(&params).copied().or_else(|| thunks::entry(assembler, params));
        let entry = *entries.entry(params).or_insert(entry.ok_or(TrapKind::OutOfMemory)?);
        Ok(*self.entries[id.index()].get_or_init(|| entry))
    }

    /// After a panic, the assembler has at worst some code that nothing calls.
    fn workshop(&self) -> MutexGuard<'_, Workshop> {
        self.workshop.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use super::*;

    #[test]
    fn every_frame_is_described_for_windows() {
        // Its frame takes several pages.
        let listing = "getchar\n".repeat(2000) + &"add\n".repeat(1999) + "return";
        let source = cminus_listing::parse(&listing, "").unwrap();
        let windows = cranelift_codegen::isa::lookup_by_name("x86_64-pc-windows-msvc").unwrap();
        let supply = Supply::given(crate::plain(&source), &source);
        let compiled = Compiled::with_assembler(supply, Assembler::new(&windows).unwrap()).unwrap();
        compiled.routine(FuncId(0)).and(compiled.entry(FuncId(0))).unwrap();
        assert!(compiled.routine(FuncId(0)).unwrap().stack_bytes > 4096);
        let workshop = compiled.workshop();
        let rows = workshop.assembler.code.unwind_tables.iter().map(|table| table.rows.len());
        // The function, its stand-in, the way in and the way out.
        assert_eq!(rows.sum::<usize>(), 4);
    }
}
