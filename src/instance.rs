//! The state of one [`Machine`](crate::Machine), and how a call runs on it.

use crate::engine::Runner;
use crate::import::Surroundings;
use crate::program::{Loaded, Shared};
use crate::values::{self, Arguments, Passed};
use crate::{Console, Engine, Error, Trap, TrapKind};
use alloc::vec::Vec;
use cminus_runtime::{FuncId, Home, MAX_DEPTH, MAX_MEMORY, Memory, Name, World};

/// All of a machine that does not depend on its console's type.
pub(crate) struct Instance {
    pub program: Result<Shared<Loaded>, Error>,
    /// Made when it is first needed, so that a limit can come before it.
    memory: Option<Memory>,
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
    pub max_memory: u32,
    /// The call that ran out of fuel.
    pub paused: Option<FuncId>,
    /// The arguments of the last call.
    passed: Passed,
    /// Some of them were `&mut`, and are to be copied back.
    pub owes_arrays: bool,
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
    pub fn new(mut program: Result<Shared<Loaded>, Error>) -> Self {
        if cfg!(target_endian = "big") {
            program = Err(Error::Unsupported("a `Machine` needs a little-endian target".into()));
        }
        Self {
            unset: externs(&program),
            uninitialised: computed(&program),
            program,
            memory: None,
            runner: None,
            engine: Engine::default(),
            fuel: None,
            max_depth: MAX_DEPTH,
            max_memory: MAX_MEMORY,
            paused: None,
            passed: Passed::default(),
            owes_arrays: false,
        }
    }

    pub fn reset(&mut self) {
        self.drop_runner();
        (self.memory, self.unset) = (None, externs(&self.program));
        self.uninitialised = computed(&self.program);
    }

    #[inline]
    pub fn is_ready(&self) -> bool {
        self.runner.is_some()
    }

    /// Copies the arrays of the last call back out.
    #[inline]
    pub fn write_back(&self, args: &mut impl Arguments) {
        self.memory.iter().for_each(|memory| args.take_back(&self.passed, memory));
    }

    #[inline]
    pub fn program(&self) -> Result<&Shared<Loaded>, Error> {
        self.program.as_ref().map_err(Error::clone)
    }

    pub fn memory(&mut self) -> Result<&mut Memory, Error> {
        let program = self.program.as_ref().map_err(Error::clone)?;
        let load = || match program.verified.globals_size() <= self.max_memory {
            true => program.verified.load(),
            false => Err(TrapKind::OutOfMemory),
        };
        let memory =
            self.memory.take().map_or_else(load, Ok).map_err(|kind| program.before_start(kind))?;
        Ok(self.memory.insert(memory))
    }

    pub fn drop_runner(&mut self) {
        (self.runner, self.paused) = (None, None);
    }

    pub fn make_runner(&mut self) -> Result<(), Error> {
        let (program, engine, limit) = (self.program()?.clone(), self.engine, self.max_memory);
        if let Some(index) = self.unset.iter().position(|&unset| unset) {
            return Err(Error::MissingImport(
                (*program.verified.code().variables[index].name).into(),
            ));
        }
        let memory = self.memory()?;
        memory.limit = limit.into();
        self.runner = Some(Runner::new(engine, &program, memory)?);
        Ok(())
    }

    /// Calls function `id` with `args`, or without them, goes on with it.
    #[inline]
    pub fn execute<A: Arguments>(
        &mut self,
        id: FuncId,
        args: Option<&A>,
        host: &mut Surroundings<impl Console>,
    ) -> Result<u64, Error> {
        let (Ok(program), Some(memory), Some(runner)) =
            (&self.program, &mut self.memory, &mut self.runner)
        else {
            return Err(Error::NotPaused);
        };
        self.paused = None;
        if let Some(args) = args {
            memory.unwind();
            self.owes_arrays = A::SHAPES.iter().copied().any(values::is_mutable);
            if let Err(kind) = args.pass(memory, &mut self.passed) {
                self.passed = Default::default();
                return Err(program.before_start(kind));
            }
        }
        let call = args.map(|_| (id, &self.passed[..A::SHAPES.len()]));
        let world =
            World { memory, host, fuel: self.fuel.unwrap_or(i64::MAX), max_depth: self.max_depth };
        let mut meter = Meter { world, fuel: &mut self.fuel };
        #[expect(unsafe_code, reason = "this type keeps the engines' contract")]
        // SAFETY: the runner was made with this memory, and is dropped before it. Only this crate
        // implements `Arguments` and `Import`, and neither frees or replaces anything. The memory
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
    pub fn mismatch(&self, id: FuncId, given: values::Signature) -> Error {
        self.program().map_or_else(core::convert::identity, |program| {
            let (code, function) =
                (program.verified.code(), &program.verified.code().functions[id.index()]);
            let params: Vec<_> = code.params(function).iter().map(|param| param.shape).collect();
            values::mismatch(code, &function.name, (&params, function.result), given)
        })
    }
}

/// For each global, whether it is an `extern`; or nothing, if the program needs nothing of Rust.
fn externs(program: &Result<Shared<Loaded>, Error>) -> Vec<bool> {
    let needy = program.iter().filter(|program| program.needs_rust);
    let globals = needy.flat_map(|program| program.verified.code().globals());
    globals.map(|global| global.home == Home::Extern).collect()
}

fn computed(program: &Result<Shared<Loaded>, Error>) -> Vec<Name> {
    program.as_ref().map_or(Vec::new(), |program| program.verified.code().computed.to_vec())
}
