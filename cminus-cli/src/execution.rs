//! Running code under observation, which a `Machine` does not allow.

use cminus::{Buffer, Console, Error, Stdio};
use cminus_runtime::{
    Code, ConsoleError, FuncId, Home, Host, ImportId, Interpreter, Label, MAX_DEPTH, Memory,
    Position, Trap, TrapKind, Verified, World,
};

/// How a run ends: with the program's result, or not.
pub type Outcome = Result<i32, Error>;

/// The function that runs as the program, if it can run without Rust's help.
pub fn entry(code: &Code) -> Result<FuncId, Error> {
    let entry = code.entry().ok_or(Error::Library)?;
    let externs = code.globals().iter().filter(|it| it.home == Home::Extern).map(|it| &it.name);
    let mut missing = code.imports.iter().map(|import| &import.name).chain(externs);
    missing.next().map_or(Ok(entry), |name| Err(Error::MissingImport(name.to_string())))
}

pub fn signed_fuel(limit: Option<u64>) -> i64 {
    limit.and_then(|fuel| fuel.try_into().ok()).unwrap_or(i64::MAX)
}

/// The place of a trap that no instruction is to blame for.
pub fn beginning(code: &Code) -> Position {
    Position { file: code.files.first().cloned().unwrap_or_default(), line: 1, column: 1 }
}

/// A trap at the instructions of `trail`, innermost first.
pub fn trap(code: &Code, kind: TrapKind, trail: impl IntoIterator<Item = Label>) -> Error {
    match code.backtrace(trail.into_iter()) {
        calls if calls.is_empty() => Trap::new(kind, beginning(code), None).into(),
        calls => Trap::with_backtrace(kind, calls, None).into(),
    }
}

/// What it means that an engine gave `end`.
pub fn outcome(
    code: &Code,
    end: Result<u64, TrapKind>,
    trail: impl Iterator<Item = Label>,
) -> Outcome {
    match end {
        Ok(word) => Ok(word as i32),
        Err(TrapKind::Exit(result)) => Ok(result),
        Err(kind) => Err(trap(code, kind, trail)),
    }
}

/// A host whose one import is `probe`.
pub struct Observer<'a, P> {
    pub console: &'a mut dyn Console,
    pub probe: P,
}

impl<P: FnMut(&[u64]) -> Result<(), TrapKind>> Host for Observer<'_, P> {
    fn console(&mut self) -> &mut dyn Console {
        self.console
    }

    fn call(&mut self, _: ImportId, args: &[u64], _: &mut Memory) -> Result<u64, TrapKind> {
        (self.probe)(args).map(|()| 0)
    }
}

/// The Stack machine, one instruction at a time.
pub struct Stepper<'a> {
    program: &'a Verified,
    pub interpreter: Interpreter,
    pub memory: Memory,
    pub console: Recording,
}

impl<'a> Stepper<'a> {
    pub fn new(program: &'a Verified) -> Result<Self, Error> {
        let (code, (interpreter, console)) = (program.code(), Default::default());
        let entry = entry(code)?;
        let memory = program.load().map_err(|kind| trap(code, kind, []))?;
        let mut stepper = Self { program, interpreter, memory, console };
        let started = stepper.drive(|it, world| it.start(program, entry, &[], world));
        started.map(|()| stepper).map_err(|kind| trap(code, kind, []))
    }

    /// `None` if the run is over, or the program has no instructions.
    pub fn next_instruction(&self) -> Option<Label> {
        let frame = self.interpreter.frames().last()?;
        let function = &self.program.code().functions[frame.function.index()];
        function.instrs.contains(&frame.at.0).then_some(frame.at)
    }

    /// Runs one instruction, and gives the outcome if it was the last.
    #[inline]
    pub fn step(&mut self) -> Option<Outcome> {
        let program = self.program;
        let end = self.drive(|it, world| it.step(program, world)).transpose()?;
        Some(outcome(program.code(), end, self.interpreter.trail()))
    }

    #[inline]
    fn drive<T>(&mut self, work: impl FnOnce(&mut Interpreter, &mut World) -> T) -> T {
        let host = &mut Observer { console: &mut self.console, probe: |_: &[u64]| Ok(()) };
        let mut world = World { memory: &mut self.memory, host, fuel: 0, max_depth: MAX_DEPTH };
        work(&mut self.interpreter, &mut world)
    }
}

/// A console that keeps the output, and what it took from standard input for other runs to read.
#[derive(Default)]
pub struct Recording {
    stdin: Stdio,
    input: Vec<u8>,
    /// The byte after `input`, if the program has looked at it.
    peeked: Option<u8>,
    pub output: Buffer,
}

impl Recording {
    /// A console with the same input.
    pub fn replay(&self) -> Buffer {
        Buffer::new([&self.input, self.peeked.as_slice()].concat())
    }
}

impl Console for Recording {
    fn write(&mut self, bytes: &[u8]) -> Result<(), ConsoleError> {
        self.output.write(bytes)
    }

    fn peek(&mut self) -> Option<u8> {
        self.peeked = self.stdin.peek();
        self.peeked
    }

    fn read(&mut self) -> Option<u8> {
        self.peeked = None;
        self.stdin.read().inspect(|&byte| self.input.push(byte))
    }
}
