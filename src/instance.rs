//! The state of one [`Machine`](crate::Machine), and how a call runs on it.

use crate::arguments::{Arguments, Passed, make_room};
use crate::engine::Runner;
use crate::output::Output;
use crate::program::Loaded;
use crate::signature::{Declared, Given, Signature};
use crate::surroundings::{Imports, Surroundings};
use crate::{Console, Engine, Error, Trap, TrapKind};
use alloc::{sync::Arc, vec::Vec};
use cminus_runtime::{Element, FuncId, Home, MAX_DEPTH, MAX_MEMORY, Memory, Name, World};
use core::cell::OnceCell;

/// All of a machine that does not depend on its console's type.
pub(crate) struct Instance {
    pub program: Result<Arc<Loaded>, Error>,
    /// Made when it is first needed, so that a limit can come before it.
    memory: OnceCell<Memory>,
    /// Made once every import is known to be there.
    runner: Option<Runner>,
    /// For each global, whether it is an `extern` that Rust has yet to set.
    pub unset: Vec<bool>,
    /// The globals that wait for the statements to compute their first values.
    pub uninitialised: Vec<Name>,
    pub engine: Engine,
    /// `None` is no limit. Below zero, it is owed.
    pub fuel: Option<i64>,
    pub max_depth: u32,
    max_memory: u32,
    /// The call that ran out of fuel.
    pub paused: Option<FuncId>,
    /// The arguments of the last call.
    passed: Passed,
    /// Some of them were `&mut`, or the result is a struct, and so there is something to copy out.
    pub owes_copies: bool,
}

/// Writes back the fuel that a call leaves, even if an import or the console panics.
struct Meter<'a> {
    world: World<'a>,
    fuel: &'a mut Option<i64>,
}

impl Drop for Meter<'_> {
    #[inline]
    fn drop(&mut self) {
        *self.fuel = self.fuel.and(Some(self.world.fuel));
    }
}

impl Instance {
    pub fn new(mut program: Result<Arc<Loaded>, Error>) -> Self {
        if cfg!(target_endian = "big") {
            program = Err(Error::Unsupported("a `Machine` needs a little-endian target".into()));
        }
        Self {
            unset: externs(&program),
            uninitialised: computed(&program),
            program,
            memory: OnceCell::new(),
            runner: None,
            engine: Engine::default(),
            fuel: None,
            max_depth: MAX_DEPTH,
            max_memory: MAX_MEMORY,
            paused: None,
            passed: Passed::default(),
            owes_copies: false,
        }
    }

    pub fn reset(&mut self) {
        self.drop_runner();
        (self.memory, self.unset) = (OnceCell::new(), externs(&self.program));
        self.uninitialised = computed(&self.program);
    }

    #[inline]
    pub fn is_ready(&self) -> bool {
        self.runner.is_some()
    }

    /// Copies the arrays of the last call back out, and then takes its result.
    #[inline]
    pub fn finish<R: Output>(
        &self,
        id: FuncId,
        outcome: Result<u64, Error>,
        args: &mut impl Arguments,
    ) -> Result<R, Error> {
        let (Ok(program), Some(memory)) = (&self.program, self.memory.get()) else {
            return Err(Error::NotPaused);
        };
        let taken_back = args.take_back(&self.passed, memory);
        let word = outcome?;
        let word =
            if R::GIVEN.and_then(Given::struct_size).is_some() { self.passed[0] } else { word };
        taken_back.and_then(|()| R::take(word, memory)).map_err(|kind| program.after_call(id, kind))
    }

    #[inline]
    pub fn program(&self) -> Result<&Arc<Loaded>, Error> {
        self.program.as_ref().map_err(Error::clone)
    }

    #[inline]
    pub fn memory(&self) -> Result<&Memory, Error> {
        self.memory.get().map_or_else(|| self.load_memory(), Ok)
    }

    #[cold]
    fn load_memory(&self) -> Result<&Memory, Error> {
        let program = self.program()?;
        let memory = match program.verified.globals_size() <= self.max_memory {
            true => program.verified.load(),
            false => Err(TrapKind::OutOfMemory),
        };
        let memory = memory.map_err(|kind| program.before_start(kind))?;
        Ok(self.memory.get_or_init(|| memory))
    }

    /// Whoever has this keeps the engines' contract: see [`Self::execute`].
    pub fn memory_mut(&mut self) -> Result<&mut Memory, Error> {
        self.memory()?;
        let memory = self.memory.get_mut().expect("it was just loaded");
        memory.limit = self.max_memory.into();
        Ok(memory)
    }

    pub fn replace_memory(&mut self, memory: Memory) {
        self.drop_runner();
        self.memory = memory.into();
    }

    pub fn set_max_memory(&mut self, bytes: usize) {
        self.max_memory = bytes.min(MAX_MEMORY as usize) as u32;
        self.drop_runner();
    }

    pub fn drop_runner(&mut self) {
        (self.runner, self.paused) = (None, None);
    }

    pub fn make_runner(&mut self) -> Result<(), Error> {
        let (program, engine) = (self.program()?.clone(), self.engine);
        if let Some(index) = self.unset.iter().position(|&unset| unset) {
            return Err(Error::MissingImport(
                (*program.verified.code().variables[index].name).into(),
            ));
        }
        self.runner = Some(Runner::new(engine, &program, self.memory_mut()?)?);
        Ok(())
    }

    /// Calls function `id` with `args`, or without them, goes on with it.
    #[inline]
    pub fn execute<A: Arguments, R: Output>(
        &mut self,
        id: FuncId,
        args: Option<&A>,
        host: &mut Surroundings<impl Console, impl Imports>,
    ) -> Result<u64, Error> {
        let (Ok(program), Some(memory), Some(runner)) =
            (&self.program, self.memory.get_mut(), &mut self.runner)
        else {
            return Err(Error::NotPaused);
        };
        self.paused = None;
        let result_size = R::GIVEN.and_then(Given::struct_size);
        if let Some(args) = args {
            memory.unwind();
            self.owes_copies =
                result_size.is_some() || A::GIVEN.iter().any(|given| given.is_mutable());
            let passed = args.pass(memory, &mut self.passed).and_then(|()| {
                if let Some(size) = result_size {
                    self.passed[0] = make_room(Element::Struct(size), size.into(), memory)?;
                }
                Ok(())
            });
            if let Err(kind) = passed {
                self.passed = Default::default();
                return Err(program.before_start(kind));
            }
        }
        let call = args
            .map(|_| (id, &self.passed[usize::from(result_size.is_none())..1 + A::GIVEN.len()]));
        let world =
            World { memory, host, fuel: self.fuel.unwrap_or(i64::MAX), max_depth: self.max_depth };
        let mut meter = Meter { world, fuel: &mut self.fuel };
        #[expect(unsafe_code, reason = "this type keeps the engines' contract")]
        // SAFETY: the runner was made with this memory, and is dropped before that is replaced or
        // dropped. Only this crate implements `Arguments`, `Setting` and `Import`, and none frees
        // or replaces anything. `Space` ends nothing under a call that can be resumed. The memory
        // is unwound only for a new call, which abandons the last.
        let outcome = unsafe { runner.run(program, call, &mut meter.world) };
        drop(meter);
        match (outcome, host.console.flush()) {
            (Ok(result), Ok(())) => Ok(result),
            (Ok(_) | Err(TrapKind::Exit(_)), Err(failure)) => {
                Err(program.before_start(failure.into()))
            }
            (Err(kind), _) => Err(self.stopped(id, kind, host.cause.take())),
        }
    }

    #[cold]
    fn stopped(&mut self, id: FuncId, kind: TrapKind, cause: Option<crate::Failure>) -> Error {
        self.paused = (kind == TrapKind::OutOfFuel).then_some(id);
        let (Ok(program), Some(runner)) = (&self.program, &self.runner) else {
            return Error::NotPaused;
        };
        match runner.backtrace(program) {
            backtrace if backtrace.is_empty() && cause.is_none() => program.before_start(kind),
            backtrace => Trap::with_backtrace(kind, backtrace, cause).into(),
        }
    }

    #[cold]
    pub fn mismatch(&self, id: FuncId, given: Signature) -> Error {
        self.program().map_or_else(core::convert::identity, |program| {
            let code = program.verified.code();
            given.mismatch(&code.functions[id.index()].name, Declared::function(code, id))
        })
    }
}

/// For each global, whether it is an `extern`; or nothing, if the program needs nothing of Rust.
fn externs(program: &Result<Arc<Loaded>, Error>) -> Vec<bool> {
    let needy = program.iter().filter(|program| program.needs_rust);
    let globals = needy.flat_map(|program| program.verified.code().globals());
    globals.map(|global| global.home == Home::Extern).collect()
}

fn computed(program: &Result<Arc<Loaded>, Error>) -> Vec<Name> {
    program.as_ref().map_or(Vec::new(), |program| program.verified.code().computed.to_vec())
}
