//! A program under control.

use crate::instance::Instance;
use crate::program::Identity;
use crate::signature::{Declared, Signature};
use crate::surroundings::{Imports, Local, Sendable, Surroundings};
use crate::{Arguments, Console, Engine, Error, Import, Item, Output, Program, Trap, TrapKind};
use cminus_runtime::{FuncId, Word};
use core::{fmt, marker::PhantomData};

#[cfg(feature = "std")]
type DefaultConsole = crate::Stdio;
#[cfg(not(feature = "std"))]
type DefaultConsole = crate::Buffer;

/// One instance of a [`Program`]: its variables, its console and imports, and its limits.
///
/// Variables keep their values from one call to the next, and after a trap. It is `Send` if its
/// console is, even while a call waits for fuel.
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
pub struct Machine<'a, C = DefaultConsole, I = Sendable<'a>> {
    pub(crate) instance: Instance,
    surroundings: Surroundings<C, I>,
    /// How long the imports may borrow for.
    borrows: PhantomData<&'a ()>,
}

/// Holds on every target and with every set of features, or the crate does not build.
const _: () = {
    const fn is_send<T: Send>() {}
    is_send::<Machine>();
};

/// A function that was looked up once, so that calling it needs no search by name.
#[derive(Clone, Copy, Debug)]
pub struct Function {
    id: FuncId,
    program: Identity,
}

/// What [`Machine::call`] can call: a name, or a [`Function`].
pub trait Callee {
    #[doc(hidden)]
    fn function<C: Console, I: Imports>(self, machine: &Machine<C, I>) -> Result<Function, Error>;
}

impl<S: AsRef<str> + ?Sized> Callee for &S {
    fn function<C: Console, I: Imports>(self, machine: &Machine<C, I>) -> Result<Function, Error> {
        machine.function(self.as_ref())
    }
}

impl Callee for Function {
    #[inline]
    fn function<C: Console, I: Imports>(self, _: &Machine<C, I>) -> Result<Function, Error> {
        Ok(self)
    }
}

impl Machine<'_> {
    /// A machine on standard input and output, or without `std`, on an empty [`Buffer`].
    ///
    /// [`Buffer`]: crate::Buffer
    pub fn new(program: &Program) -> Self {
        let instance = Instance::new(program.load());
        let imports = instance.program().map_or(0, |program| program.verified.code().imports.len());
        let surroundings = Surroundings::new(Default::default(), imports);
        Self { instance, surroundings, borrows: PhantomData }
    }
}

impl<'a, C: Console, I: Imports> Machine<'a, C, I> {
    /// Uses another console. A `&mut` to one will do.
    pub fn with_console<D: Console>(self, console: D) -> Machine<'a, D, I> {
        let surroundings = self.surroundings.with_console(console);
        Machine { instance: self.instance, surroundings, borrows: PhantomData }
    }

    /// Uses another engine. A call that ran out of fuel can no longer be resumed.
    #[must_use]
    pub fn with_engine(mut self, engine: Engine) -> Self {
        self.instance.engine = engine;
        self.instance.drop_runner();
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
        self.instance.max_depth = calls;
        self
    }

    /// Limits the bytes of globals, arrays, arguments and heap, and apart from those, the bytes
    /// that calls in progress hold. Past it, `malloc` gives null. The default is 2 GiB, which is
    /// also the most.
    #[must_use]
    pub fn with_max_memory(mut self, bytes: usize) -> Self {
        self.instance.set_max_memory(bytes);
        self
    }

    /// Supplies the function that the program declares as `name`, if it calls one.
    /// A wrong type is an error before anything runs.
    #[must_use]
    pub fn with_import<S>(self, name: &str, function: impl Import<S> + Send + 'a) -> Self
    where
        I: From<Sendable<'a>>,
    {
        self.given(name, function, |function| Sendable::new(function).into())
    }

    /// The same for a function that is not `Send`, such as one that holds an `Rc` or borrows a
    /// `RefCell`. The machine is then not `Send` either:
    ///
    /// ```compile_fail,E0277
    /// let program = cminus::cminus! { int next(void); return next(); };
    /// let count = std::rc::Rc::new(1);
    /// let mut machine = cminus::Machine::new(&program).with_local_import("next", move || *count);
    /// std::thread::spawn(move || machine.run());
    /// ```
    #[must_use]
    pub fn with_local_import<S>(
        self,
        name: &str,
        function: impl Import<S> + 'a,
    ) -> Machine<'a, C, Local<'a>>
    where
        I: Into<Local<'a>>,
    {
        let surroundings = self.surroundings.into_local();
        let machine = Machine { instance: self.instance, surroundings, borrows: PhantomData };
        machine.given(name, function, Local::new)
    }

    fn given<S, F: Import<S>>(
        mut self,
        name: &str,
        function: F,
        hold: impl FnOnce(F) -> I,
    ) -> Self {
        if let Ok(program) = &self.instance.program {
            self.surroundings.give(program.verified.code(), name, function, hold);
        }
        self.instance.drop_runner();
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
        self.instance.fuel.map(|fuel| fuel.max(0) as u64)
    }

    /// Sets the fuel. A unit is about one instruction, or 16 bytes of bulk work.
    pub fn set_fuel(&mut self, fuel: u64) {
        self.instance.fuel = Some(0);
        self.add_fuel(fuel);
    }

    /// Adds fuel. Work that was begun is finished on credit, and that debt is paid first.
    pub fn add_fuel(&mut self, more: u64) {
        self.instance.fuel = self.instance.fuel.map(|fuel| fuel.saturating_add_unsigned(more));
    }

    /// Whether a call ran out of fuel, and can be resumed.
    pub fn is_paused(&self) -> bool {
        self.instance.paused.is_some()
    }

    /// Gives up the call that waits for fuel, if there is one. What it has done stays done.
    pub fn abandon(&mut self) {
        self.instance.paused = None;
    }

    /// Gives every variable its first value again. An `extern` must then be set again.
    pub fn reset(&mut self) {
        self.instance.reset();
    }

    /// Verifies the program and checks its imports, as the first call would.
    pub fn prepare(&mut self) -> Result<(), Error> {
        if !self.instance.is_ready() {
            self.surroundings.check(self.instance.program()?.verified.code())?;
            self.instance.make_runner()?;
        }
        Ok(())
    }

    /// Runs the program's statements or its `main`, and gives the result.
    pub fn run(&mut self) -> Result<i32, Error> {
        let entry = self.instance.program()?.verified.code().entry().ok_or(Error::Library)?;
        self.prepare()?;
        self.instance.uninitialised.clear();
        exit_is_result(self.instance.execute::<_, ()>(entry, Some(&()), &mut self.surroundings))
    }

    /// Looks up a function for [`call`](Self::call).
    pub fn function(&self, name: &str) -> Result<Function, Error> {
        let program = self.instance.program()?;
        let id = program.function(name).ok_or_else(|| Error::NotFound(name.into()))?;
        Ok(Function { id, program: program.identity })
    }

    /// Calls a function with a tuple of [`Arguments`]. What a reference leads to is copied in, and
    /// back out if it is `&mut`. A write to any other traps, and so does the use of a pointer to
    /// either in a later call.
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
        let function = function.function(self)?;
        if function.program != self.instance.program()?.identity {
            return Err(Error::NotFound("a function of another program".into()));
        }
        if let Some(name) = self.instance.uninitialised.first() {
            return Err(Error::Uninitialised((**name).into()));
        }
        self.typed(function.id, args, true)
    }

    /// Goes on with a [`run`](Self::run) that ran out of fuel, after more was added.
    ///
    /// It also goes on with a `call` that returns `i32` or nothing, and has no `&mut` argument.
    pub fn resume(&mut self) -> Result<i32, Error> {
        let id = self.instance.paused.ok_or(Error::NotPaused)?;
        let code = self.instance.program()?.verified.code();
        let result = code.functions[id.index()].result;
        let int = <i32 as Item>::ALONE;
        if self.instance.owes_copies || !result.is_none_or(|result| int.suits(result)) {
            return Err(self.instance.mismatch(id, Signature { params: &[], result: Some(int) }));
        }
        let is_entry = code.entry() == Some(id);
        let outcome = self.instance.execute::<(), ()>(id, None, &mut self.surroundings);
        if is_entry { exit_is_result(outcome) } else { outcome.map(i32::from_word) }
    }

    /// Goes on with a [`call`](Self::call) that ran out of fuel. Give the same arguments again:
    /// the machine has its copies, and needs these only to write the arrays back.
    pub fn resume_call<R: Output>(&mut self, args: impl Arguments) -> Result<R, Error> {
        self.typed(self.instance.paused.ok_or(Error::NotPaused)?, args, false)
    }

    #[inline]
    fn typed<A: Arguments, R: Output>(
        &mut self,
        id: FuncId,
        mut args: A,
        is_new: bool,
    ) -> Result<R, Error> {
        let signature = || Signature { params: A::GIVEN, result: R::GIVEN };
        if !signature().suits(Declared::function(self.instance.program()?.verified.code(), id)) {
            return Err(self.instance.mismatch(id, signature()));
        }
        self.prepare()?;
        let outcome =
            self.instance.execute::<A, R>(id, is_new.then_some(&args), &mut self.surroundings);
        self.instance.finish(id, outcome, &mut args)
    }
}

impl<C: Console, I: Imports> fmt::Debug for Machine<'_, C, I> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let code = self.instance.program().ok().map(|program| program.verified.code());
        let paused =
            code.zip(self.instance.paused).map(|(code, id)| &code.functions[id.index()].name);
        f.debug_struct("Machine")
            .field("engine", &self.instance.engine)
            .field("fuel", &self.fuel())
            .field("paused_in", &paused)
            .finish_non_exhaustive()
    }
}

fn exit_is_result(outcome: Result<u64, Error>) -> Result<i32, Error> {
    outcome.map(i32::from_word).or_else(|error| match error.trap().map(Trap::kind) {
        Some(TrapKind::Exit(result)) => Ok(result),
        _ => Err(error),
    })
}
