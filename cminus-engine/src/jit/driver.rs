//! Runs machine code, and deals with whatever makes it suspend. All the JIT's `unsafe` is here.

#![allow(unsafe_code)]

use super::Compiled;
use super::context;
use crate::ir::{self, Outside, Site};
use cminus_runtime::native::plain::zeroed;
use cminus_runtime::{FuncId, Label, Memory, Op, TrapKind, Value, World};
use corosensei::{Coroutine, CoroutineResult, Yielder, stack::DefaultStack, stack::Stack};
use cranelift_jit::JITModule;
use std::ptr::null;
use std::sync::Arc;

/// The stack of a program that recurses, unless the limit on memory is lower. Only the pages that
/// are touched cost anything.
const DEEP_STACK: usize = 256 << 20;
/// For [`suspend`] and [`apply`].
const RUST_STACK: usize = 64 << 10;

/// Calls the function of this number with the words in the exchange, and leaves its result there.
type Entry = unsafe extern "C" fn(*mut u8, u64);

/// Executable memory, which is never writable at the same time, and is freed with this.
pub struct Code {
    module: Option<Box<JITModule>>,
    entry: *const u8,
}

// SAFETY: the code is finished and has no state, and the module is touched again only by `drop`.
unsafe impl Send for Code {}
// SAFETY: as above.
unsafe impl Sync for Code {}

impl Code {
    pub fn new(module: JITModule, entry: Option<cranelift_module::FuncId>) -> Self {
        Self {
            entry: entry.map_or(null(), |id| module.get_finalized_function(id)),
            module: Some(module.into()),
        }
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        // SAFETY: each machine holds the program while it has a call in progress.
        self.module.take().into_iter().for_each(|module| unsafe { module.free_memory() });
    }
}

/// Generated code calls this to hand over to the driver. Gives the address of memory afterwards.
pub extern "C" fn suspend(yielder: &Yielder<*mut u8, ()>) -> *mut u8 {
    yielder.suspend(())
}

/// Generated code calls this for the operators that are functions of the library anyway.
pub extern "C" fn apply(op: u64, a: u64, b: u64) -> u64 {
    Op::ALL.get(op as usize).and_then(|op| op.apply(a, b)).unwrap_or_default()
}

/// The calls in progress of one machine.
pub struct Jit {
    program: Arc<Compiled>,
    trail: Vec<u32>,
    /// Where the code last suspended, and how many places of the trail were in use.
    stopped: Option<(Site, usize)>,
    /// The address of memory that the code holds.
    memory: usize,
    /// One of these two has the stack, once there is one.
    call: Option<Coroutine<*mut u8, (), ()>>,
    idle: Option<DefaultStack>,
    is_paused: bool,
    args: Vec<Value>,
}

impl Jit {
    /// Puts the fixed arrays and the context in `memory`, which must hold only the globals.
    pub fn new(program: Arc<Compiled>, memory: &mut Memory) -> Result<Self, TrapKind> {
        crate::layout::lay_out(
            memory,
            &program.arrays,
            context::exchange(program.widest_exchange).into(),
        )?;
        Ok(Self {
            program,
            trail: Vec::new(),
            stopped: None,
            memory: 0,
            call: None,
            idle: None,
            is_paused: false,
            args: Vec::new(),
        })
    }

    /// Begins `call`, or without one, goes on from where the fuel ran out. Gives the result's word.
    pub fn run(
        &mut self,
        call: Option<(FuncId, &[Value])>,
        world: &mut World,
    ) -> Result<u64, TrapKind> {
        match call {
            Some((function, args)) => self.begin(function, args, world)?,
            None => assert!(self.is_paused, "only a call that ran out of fuel can go on"),
        }
        let context = self.program.arrays.end;
        loop {
            self.is_paused = world.fuel <= 0;
            let Some(call) = self.call.as_mut().filter(|_| !self.is_paused) else {
                return Err(TrapKind::OutOfFuel);
            };
            world.memory.set_word(context + context::FUEL, world.fuel as u64);
            let memory = world.memory.as_mut_ptr();
            assert_eq!(memory.addr(), self.memory, "memory moved under the code");
            let outcome = call.resume(memory);
            world.fuel = self.read(context::FUEL, world) as i64;
            if let CoroutineResult::Return(()) = outcome {
                return Ok(self.read(context::exchange(0), world));
            }
            self.serve(world)?;
        }
    }

    fn read(&self, field: u32, world: &World) -> u64 {
        world.memory.word(self.program.arrays.end + field)
    }

    fn write(&self, field: u32, word: u64, world: &mut World) {
        world.memory.set_word(self.program.arrays.end + field, word);
    }

    fn serve(&mut self, world: &mut World) -> Result<(), TrapKind> {
        let (reason, trail) = (self.read(context::REASON, world), self.read(context::TRAIL, world));
        let height = (trail as usize - self.trail.as_ptr().addr()) / 4;
        self.stopped = Some((Site((reason >> 32) as u32), height));
        let context = self.program.arrays.end;
        let exchanged = |word| world.memory.word(context + context::exchange(word));
        match reason as u32 {
            context::OUT_OF_FUEL => Ok(()),
            context::OUT_OF_BOUNDS => {
                let base = (exchanged(1) != self.memory as u64).into();
                Err(Value::pointer(base, exchanged(2) as u32).fault(exchanged(0)))
            }
            context::DIVISION_BY_ZERO => Err(TrapKind::DivisionByZero),
            context::UNRELATED => Err(TrapKind::UnrelatedPointers),
            context::TOO_DEEP => Err(TrapKind::StackOverflow),
            reason => {
                let (outside, count) =
                    self.program.outsides[(reason - context::FIRST_OUTSIDE) as usize];
                let arg = |index| ir::pointer(exchanged(2 * index), exchanged(2 * index + 1));
                self.args.clear();
                self.args.extend((0..count).map(arg));
                let result = outside.run(&self.args, world)?;
                self.write(context::exchange(0), result, world);
                if let Outside::Allocate(..) = outside {
                    self.memory = world.memory.as_mut_ptr().addr();
                }
                Ok(())
            }
        }
    }

    fn begin(
        &mut self,
        function: FuncId,
        args: &[Value],
        world: &mut World,
    ) -> Result<(), TrapKind> {
        self.abandon();
        let program = &*self.program;
        let pointers = &program.pointers[function.index()];
        assert_eq!(args.len(), pointers.len(), "these are not the function's arguments");
        let words = args
            .iter()
            .zip(pointers)
            .flat_map(|(&arg, &it)| [Some(arg.word), it.then(|| ir::object_of(arg))]);
        for (index, word) in words.flatten().enumerate() {
            self.write(context::exchange(index), word, world);
        }

        // No frame is smaller than two words, though it may stand for several inlined calls.
        let deep = program.deepest.map_or(DEEP_STACK.min(world.memory.limit as usize), |_| 0);
        let depth = program.deepest.unwrap_or(deep / 4).min(world.max_depth as usize);
        if self.trail.len() < depth {
            self.trail = zeroed(depth).ok_or(TrapKind::OutOfMemory)?;
        }
        let reserve = program.stack_bytes + RUST_STACK;
        let stack = self.idle.take().map_or_else(|| DefaultStack::new(deep + reserve), Ok);
        let stack = stack.ok().filter(|_| depth > 0).ok_or(TrapKind::StackOverflow)?;

        let trail = self.trail.as_mut_ptr().expose_provenance() as u64;
        self.write(context::TRAIL, trail, world);
        self.write(context::TRAIL_END, trail + 4 * depth as u64, world);
        self.write(context::STACK_FLOOR, (stack.limit().get() + reserve) as u64, world);
        self.memory = world.memory.as_mut_ptr().addr();
        // SAFETY: it was compiled with this signature.
        let entry = unsafe { std::mem::transmute::<*const u8, Entry>(program.code.entry) };
        let place = (program.arrays.end + context::YIELDER) as usize;
        self.call = Some(Coroutine::with_stack(stack, move |yielder, memory: *mut u8| {
            // SAFETY: `new` put the context in this memory, the yielder outlives the call, and
            // `check` passed the code that this runs.
            unsafe {
                memory.add(place).cast::<&Yielder<_, _>>().write(yielder);
                entry(memory, function.0.into());
            }
        }));
        Ok(())
    }

    /// Drops any call in progress, and keeps its stack.
    fn abandon(&mut self) {
        if let Some(mut call) = self.call.take() {
            // SAFETY: its stack holds only generated frames, and `suspend`, with nothing to drop.
            unsafe { call.force_reset() };
            self.idle = Some(call.into_stack());
        }
        (self.is_paused, self.stopped) = (false, None);
    }

    /// The Stack instruction that each call has come to, innermost first.
    pub fn trail(&self) -> impl Iterator<Item = Label> {
        let (sites, mut height) = (&self.program.sites, self.stopped.map_or(0, |it| it.1));
        let callers = std::iter::from_fn(move || {
            let call = Site(*self.trail.get(height.checked_sub(1)?)?);
            height = height.saturating_sub(sites.depth(call) as usize);
            Some(call)
        });
        let innermost = self.stopped.map(|it| it.0);
        innermost.into_iter().chain(callers).flat_map(|site| sites.trail(site))
    }
}

impl Drop for Jit {
    fn drop(&mut self) {
        self.abandon();
    }
}
