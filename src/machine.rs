//! A program under control.

use crate::engine::Runner;
use crate::import::Surroundings;
use crate::program::{Loaded, Shared};
use crate::values::{self, Arguments, MAX_ARGUMENTS, Output};
use crate::{Console, Engine, Error, Import, Program, Trap, TrapKind};
use alloc::{vec, vec::Vec};
use cminus_runtime::{Access, FuncId, Home, MAX_DEPTH, MAX_MEMORY, Memory, Shape, Value, World};

#[cfg(feature = "std")]
type DefaultConsole = crate::Stdio;
#[cfg(not(feature = "std"))]
type DefaultConsole = crate::Buffer;

/// One instance of a [`Program`]: its variables, its console and imports, and its limits.
///
/// Variables keep their values from one call to the next, and after a trap.
///
/// ```
/// use cminus::{Buffer, Machine, Program, cminus};
///
/// static COUNT: Program = cminus! {
///     int n = getint();
///     for (int i = 1; i <= n; i++) printi(i);
/// };
/// let mut machine = Machine::new(&COUNT).with_console(Buffer::new("3")).with_fuel(10_000);
/// assert_eq!(machine.run(), Ok(0));
/// assert_eq!(machine.console().text(), "1\n2\n3\n");
/// assert_eq!(machine.get("n"), Ok(3));
/// ```
pub struct Machine<'a, C = DefaultConsole> {
    pub(crate) core: Core,
    surroundings: Surroundings<'a, C>,
}

/// All of a machine that does not depend on its console's type.
pub(crate) struct Core {
    pub program: Result<Shared<Loaded>, Error>,
    /// Made when it is first needed, so that a limit can come before it.
    memory: Option<Memory>,
    /// Made once every import is known to be there, with the top of memory between calls.
    runner: Option<(Runner, u32)>,
    /// For each global, whether it is an `extern` that Rust has yet to set.
    pub unset: Vec<bool>,
    engine: Engine,
    /// `None` is no limit. Below zero, it is owed.
    fuel: Option<i64>,
    max_depth: u32,
    max_memory: u32,
    /// The call that ran out of fuel.
    paused: Option<FuncId>,
    /// The arguments of the last call.
    passed: [Value; MAX_ARGUMENTS],
}

/// A function that was looked up once, so that calling it needs no search by name.
#[derive(Clone, Copy, Debug)]
pub struct Function {
    id: FuncId,
    program: usize,
}

/// What [`Machine::call`] can call: a name, or a [`Function`].
pub trait Callee {
    #[doc(hidden)]
    fn function<C: Console>(self, machine: &Machine<C>) -> Result<Function, Error>;
}

impl<S: AsRef<str> + ?Sized> Callee for &S {
    fn function<C: Console>(self, machine: &Machine<C>) -> Result<Function, Error> {
        machine.function(self.as_ref())
    }
}

impl Callee for Function {
    #[inline]
    fn function<C: Console>(self, machine: &Machine<C>) -> Result<Function, Error> {
        let is_ours = self.program == Shared::as_ptr(machine.core.program()?).addr();
        if is_ours {
            Ok(self)
        } else {
            Err(Error::NotFound("a function of another program".into()))
        }
    }
}

impl Machine<'_> {
    /// A machine on standard input and output, or without `std`, on an empty [`Buffer`].
    ///
    /// [`Buffer`]: crate::Buffer
    pub fn new(program: &Program) -> Self {
        let program = program.load();
        let code = program.as_ref().ok().filter(|it| it.needs_rust).map(|it| it.verified.code());
        let imports = code.map_or(vec![], |code| code.imports.iter().map(|_| None).collect());
        let unset = code.map_or(vec![], |code| {
            code.globals().iter().map(|it| it.home == Home::Extern).collect()
        });
        let core = Core {
            program,
            memory: None,
            runner: None,
            unset,
            engine: Engine::default(),
            fuel: None,
            max_depth: MAX_DEPTH,
            max_memory: MAX_MEMORY,
            paused: None,
            passed: Default::default(),
        };
        Self {
            core,
            surroundings: Surroundings { console: Default::default(), imports, cause: None },
        }
    }
}

impl<'a, C: Console> Machine<'a, C> {
    /// Uses another console. A `&mut` to one will do.
    pub fn with_console<D: Console>(self, console: D) -> Machine<'a, D> {
        let Surroundings { imports, cause, .. } = self.surroundings;
        Machine { core: self.core, surroundings: Surroundings { console, imports, cause } }
    }

    /// Uses another engine. A call that ran out of fuel can no longer be resumed.
    #[must_use]
    pub fn with_engine(mut self, engine: Engine) -> Self {
        self.core.engine = engine;
        self.core.drop_runner();
        self
    }

    /// Limits the fuel, as [`set_fuel`](Self::set_fuel) does. There is no limit by default.
    #[must_use]
    pub fn with_fuel(mut self, fuel: u64) -> Self {
        self.set_fuel(fuel);
        self
    }

    /// Limits the calls that may be in progress at once. The default is 1,000,000.
    #[must_use]
    pub fn with_max_depth(mut self, calls: u32) -> Self {
        self.core.max_depth = calls;
        self
    }

    /// Limits the bytes of globals, arrays and arguments, and apart from those, the bytes that
    /// calls in progress hold. The default is 2 GiB, which is also the most.
    #[must_use]
    pub fn with_max_memory(mut self, bytes: usize) -> Self {
        self.core.max_memory = bytes.min(MAX_MEMORY as usize) as u32;
        self.core.drop_runner();
        self
    }

    /// Supplies the function that the program declares as `name`, if it calls one.
    /// A wrong type is an error before anything runs.
    #[must_use]
    pub fn with_import<S>(mut self, name: &str, function: impl Import<S> + 'a) -> Self {
        if let Ok(program) = &self.core.program {
            self.surroundings.give(program.verified.code(), name, function);
        }
        self.core.drop_runner();
        self
    }

    /// The console.
    pub fn console(&self) -> &C {
        &self.surroundings.console
    }

    /// The console, to change it.
    pub fn console_mut(&mut self) -> &mut C {
        &mut self.surroundings.console
    }

    /// The fuel that is left, if it is limited.
    pub fn fuel(&self) -> Option<u64> {
        self.core.fuel.map(|fuel| fuel.max(0) as u64)
    }

    /// Sets the fuel. A unit is about one instruction, or 16 bytes of bulk work.
    pub fn set_fuel(&mut self, fuel: u64) {
        self.core.fuel = Some(0);
        self.add_fuel(fuel);
    }

    /// Adds fuel. Work that was begun is finished on credit, and that debt is paid first.
    pub fn add_fuel(&mut self, more: u64) {
        self.core.fuel = self.core.fuel.map(|fuel| fuel.saturating_add_unsigned(more));
    }

    /// Gives every variable its first value again. An `extern` must then be set again.
    pub fn reset(&mut self) {
        self.core.drop_runner();
        self.core.memory = None;
        let globals =
            self.core.program.iter().flat_map(|program| program.verified.code().globals());
        self.core
            .unset
            .iter_mut()
            .zip(globals)
            .for_each(|(unset, it)| *unset = it.home == Home::Extern);
    }

    /// Verifies and translates the program and checks its imports, as the first call would.
    pub fn prepare(&mut self) -> Result<(), Error> {
        if self.core.runner.is_none() {
            self.surroundings.check(self.core.program()?.verified.code())?;
            self.core.make_runner()?;
        }
        Ok(())
    }

    /// Runs the program's statements or its `main`, and gives the result.
    pub fn run(&mut self) -> Result<i32, Error> {
        let entry = self.core.program()?.verified.code().entry().ok_or(Error::Library)?;
        self.prepare()?;
        exit_is_result(self.core.execute(entry, Some(&()), &mut self.surroundings))
    }

    /// Looks up a function for [`call`](Self::call).
    pub fn function(&self, name: &str) -> Result<Function, Error> {
        let program = self.core.program()?;
        let id = program.function(name).ok_or_else(|| Error::NotFound(name.into()))?;
        Ok(Function { id, program: Shared::as_ptr(program).addr() })
    }

    /// Calls a function with a tuple of arguments. Arrays are copied in, and `&mut` ones back out.
    ///
    /// ```
    /// static SUMS: cminus::Program = cminus::cminus! {
    ///     int add_up(int a[], int n) {
    ///         for (int i = 1; i < n; i++) a[i] += a[i - 1];
    ///         return a[n - 1];
    ///     }
    /// };
    /// let mut numbers = [1, 2, 3];
    /// let total: i32 = cminus::Machine::new(&SUMS).call("add_up", (&mut numbers, 3))?;
    /// assert_eq!((total, numbers), (6, [1, 3, 6]));
    /// # Ok::<(), cminus::Error>(())
    /// ```
    #[inline]
    pub fn call<R: Output>(
        &mut self,
        function: impl Callee,
        args: impl Arguments,
    ) -> Result<R, Error> {
        let id = function.function(self)?.id;
        self.typed(id, args, true)
    }

    /// Goes on with a [`run`](Self::run) that ran out of fuel, after more was added.
    ///
    /// It also goes on with a `call` that returns `i32` or nothing, and has no `&mut` argument.
    pub fn resume(&mut self) -> Result<i32, Error> {
        let id = self.core.paused.ok_or(Error::NotPaused)?;
        let code = self.core.program()?.verified.code();
        let function = &code.functions[id.index()];
        let writes = code
            .params(function)
            .iter()
            .any(|it| matches!(it.shape, Shape::Pointer(_, Access::Mut)));
        if writes
            || function.result.is_some() && !values::agrees(function.result, <i32 as Output>::SHAPE)
        {
            return Err(self.core.mismatch(id, (&[], <i32 as Output>::SHAPE)));
        }
        let is_entry = code.entry() == Some(id);
        let outcome = self.core.execute::<()>(id, None, &mut self.surroundings);
        if is_entry { exit_is_result(outcome) } else { outcome.map(i32::of_word) }
    }

    /// Goes on with a [`call`](Self::call) that ran out of fuel. Give the same arguments again:
    /// the machine has its copies, and needs these only to write the arrays back.
    pub fn resume_call<R: Output>(&mut self, args: impl Arguments) -> Result<R, Error> {
        self.typed(self.core.paused.ok_or(Error::NotPaused)?, args, false)
    }

    #[inline]
    fn typed<A: Arguments, R: Output>(
        &mut self,
        id: FuncId,
        mut args: A,
        is_new: bool,
    ) -> Result<R, Error> {
        let code = self.core.program()?.verified.code();
        let function = &code.functions[id.index()];
        let suits = |(param, &given): (&cminus_runtime::Variable, &Shape)| {
            values::agrees(Some(param.shape), Some(given))
                && !values::breaks_const(given, param.shape)
        };
        let agrees = function.params as usize == A::SHAPES.len()
            && A::SHAPES
                .iter()
                .zip(code.params(function))
                .map(|(given, param)| (param, given))
                .all(suits)
            && values::agrees(function.result, R::SHAPE);
        if !agrees {
            return Err(self.core.mismatch(id, (A::SHAPES, R::SHAPE)));
        }
        self.prepare()?;
        let outcome = self.core.execute(id, is_new.then_some(&args), &mut self.surroundings);
        self.core.memory.iter().for_each(|memory| args.take_back(&self.core.passed, memory));
        outcome.map(R::of_word)
    }
}

fn exit_is_result(outcome: Result<u64, Error>) -> Result<i32, Error> {
    outcome.map(i32::of_word).or_else(|error| match error.trap().map(Trap::kind) {
        Some(TrapKind::Exit(result)) => Ok(result),
        _ => Err(error),
    })
}

impl Core {
    #[inline]
    pub fn program(&self) -> Result<&Shared<Loaded>, Error> {
        self.program.as_ref().map_err(Error::clone)
    }

    pub fn memory(&mut self) -> Result<&mut Memory, Error> {
        let program = self.program.as_ref().map_err(Error::clone)?;
        let load = || match program.verified.globals_end() <= self.max_memory {
            true => program.verified.load(),
            false => Err(TrapKind::OutOfMemory),
        };
        let memory =
            self.memory.take().map_or_else(load, Ok).map_err(|kind| program.before_start(kind))?;
        Ok(self.memory.insert(memory))
    }

    fn drop_runner(&mut self) {
        (self.runner, self.paused) = (None, None);
    }

    fn make_runner(&mut self) -> Result<(), Error> {
        let (program, engine, limit) = (self.program()?.clone(), self.engine, self.max_memory);
        if let Some(index) = self.unset.iter().position(|&unset| unset) {
            return Err(Error::MissingImport(
                (*program.verified.code().variables[index].name).into(),
            ));
        }
        let memory = self.memory()?;
        (memory.top, memory.limit) = (program.verified.globals_end(), limit);
        let runner = Runner::new(engine, &program, memory)?;
        self.runner = Some((runner, memory.top));
        Ok(())
    }

    /// Calls function `id` with `args`, or without them, goes on with it.
    #[inline]
    fn execute<A: Arguments>(
        &mut self,
        id: FuncId,
        args: Option<&A>,
        host: &mut Surroundings<impl Console>,
    ) -> Result<u64, Error> {
        let (Ok(program), Some(memory), Some((runner, top))) =
            (&self.program, &mut self.memory, &mut self.runner)
        else {
            return Err(Error::NotPaused);
        };
        self.paused = None;
        if let Some(args) = args {
            memory.top = *top;
            if let Err(kind) = args.pass(memory, &mut self.passed) {
                self.passed = Default::default();
                return Err(program.before_start(kind));
            }
        }
        let call = args.map(|_| (id, &self.passed[..A::SHAPES.len()]));
        let mut world =
            World { memory, host, fuel: self.fuel.unwrap_or(i64::MAX), max_depth: self.max_depth };
        let outcome = runner.run(program, call, &mut world);
        self.fuel = self.fuel.and(Some(world.fuel));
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
        let (Ok(program), Some((runner, _))) = (&self.program, &self.runner) else {
            return Error::NotPaused;
        };
        match runner.backtrace(program) {
            backtrace if backtrace.is_empty() && cause.is_none() => program.before_start(kind),
            backtrace => Trap::with_backtrace(kind, backtrace, cause).into(),
        }
    }

    #[cold]
    fn mismatch(&self, id: FuncId, given: values::Signature) -> Error {
        self.program().map_or_else(core::convert::identity, |program| {
            let (code, function) =
                (program.verified.code(), &program.verified.code().functions[id.index()]);
            let params: Vec<_> = code.params(function).iter().map(|param| param.shape).collect();
            values::mismatch(&function.name, (&params, function.result), given)
        })
    }
}
