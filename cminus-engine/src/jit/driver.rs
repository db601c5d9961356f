//! Runs machine code, and deals with whatever makes it suspend. All the JIT's `unsafe` is here.

#![allow(unsafe_code)]

use super::Compiled;
use super::context::{self, Context};
use crate::ir::{self, Site};
use cminus_runtime::native::plain::zeroed;
use cminus_runtime::{FuncId, Label, Memory, Op, TrapKind, Value, World};
use corosensei::{Coroutine, CoroutineResult, stack::DefaultStack, stack::Stack};
use cranelift_jit::JITModule;
use std::cell::UnsafeCell;
use std::ptr::{null, null_mut};
use std::sync::Arc;

/// The stack of a program that recurses, unless the limit on memory is lower. Only the pages that
/// are touched cost anything.
const DEEP_STACK: usize = 256 << 20;
/// For [`suspend`] and [`apply`].
const RUST_STACK: usize = 64 << 10;

/// Calls the function of this number with the words in the exchange, and leaves its result there.
type Entry = unsafe extern "C" fn(*mut Context, u64);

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

/// Generated code calls this to hand over to the driver.
pub unsafe extern "C" fn suspend(context: *mut Context) {
    // SAFETY: the coroutine put its own yielder there before it called the code.
    unsafe { (*(*context).yielder).suspend(()) }
}

/// Generated code calls this for the operators that are functions of the library anyway.
pub extern "C" fn apply(op: u64, a: u64, b: u64) -> u64 {
    Op::ALL.get(op as usize).and_then(|op| op.apply(a, b)).unwrap_or_default()
}

/// The calls in progress of one machine.
pub struct Jit {
    program: Arc<Compiled>,
    /// The code and the driver take turns with it.
    context: Box<UnsafeCell<Context>>,
    exchange: Vec<u64>,
    trail: Vec<u32>,
    /// One of these two has the stack, once there is one.
    call: Option<Coroutine<(), (), ()>>,
    idle: Option<DefaultStack>,
    is_paused: bool,
    args: Vec<Value>,
}

impl Jit {
    /// Puts the program's fixed arrays in `memory`, which must hold its globals and nothing else.
    pub fn new(program: Arc<Compiled>, memory: &mut Memory) -> Result<Self, TrapKind> {
        assert_eq!(memory.top, program.arrays.start, "this is not the program's memory");
        memory.allocate(program.arrays.len() as u64)?;
        let (memory, exchange, trail, trail_end, yielder) =
            (null_mut(), null_mut(), null_mut(), null_mut(), null());
        let context = Context {
            memory,
            fuel: 0,
            exchange,
            trail,
            trail_end,
            stack_floor: 0,
            reason: 0,
            site: 0,
            yielder,
        };
        let (context, exchange) = (Box::new(context.into()), vec![0; program.widest_exchange]);
        Ok(Self {
            program,
            context,
            exchange,
            trail: Vec::new(),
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
        loop {
            self.is_paused = world.fuel <= 0;
            let Some(call) = self.call.as_mut().filter(|_| !self.is_paused) else {
                return Err(TrapKind::OutOfFuel);
            };
            // SAFETY: the code is suspended, so nothing else uses the context.
            let context = unsafe { &mut *self.context.get() };
            (context.memory, context.fuel, context.exchange) =
                (world.memory.as_mut_ptr(), world.fuel, self.exchange.as_mut_ptr());
            let outcome = call.resume(());
            world.fuel = self.context().fuel;
            if let CoroutineResult::Return(()) = outcome {
                return Ok(self.exchange[0]);
            }
            self.serve(world)?;
        }
    }

    fn context(&self) -> &Context {
        // SAFETY: the code runs only within `run`, which holds no such reference meanwhile.
        unsafe { &*self.context.get() }
    }

    fn serve(&mut self, world: &mut World) -> Result<(), TrapKind> {
        match self.context().reason {
            context::OUT_OF_FUEL => Ok(()),
            context::OUT_OF_BOUNDS => Err(ir::pointer(0, self.exchange[0]).fault(self.exchange[1])),
            context::DIVISION_BY_ZERO => Err(TrapKind::DivisionByZero),
            context::UNRELATED => Err(TrapKind::UnrelatedPointers),
            context::TOO_DEEP => Err(TrapKind::StackOverflow),
            reason => {
                let (outside, count) =
                    self.program.outsides[(reason - context::FIRST_OUTSIDE) as usize];
                self.args.clear();
                self.args.extend(
                    self.exchange.chunks_exact(2).take(count).map(|it| ir::pointer(it[0], it[1])),
                );
                outside.run(&self.args, world).map(|result| self.exchange[0] = result)
            }
        }
    }

    fn begin(&mut self, function: FuncId, args: &[Value], world: &World) -> Result<(), TrapKind> {
        self.abandon();
        let program = &*self.program;
        let pointers = &program.pointers[function.index()];
        assert_eq!(args.len(), pointers.len(), "these are not the function's arguments");
        let words = args
            .iter()
            .zip(pointers)
            .flat_map(|(&arg, &it)| [Some(arg.word), it.then(|| ir::object_of(arg))]);
        self.exchange.iter_mut().zip(words.flatten()).for_each(|(place, word)| *place = word);

        // No frame is smaller than two words, though it may stand for several inlined calls.
        let deep = program.deepest.map_or(DEEP_STACK.min(world.memory.limit as usize), |_| 0);
        let depth = program.deepest.unwrap_or(deep / 4).min(world.max_depth as usize);
        if self.trail.len() < depth {
            self.trail = zeroed(depth).ok_or(TrapKind::OutOfMemory)?;
        }
        let reserve = program.stack_bytes + RUST_STACK;
        let stack = self.idle.take().map_or_else(|| DefaultStack::new(deep + reserve), Ok);
        let stack = stack.ok().filter(|_| depth > 0).ok_or(TrapKind::StackOverflow)?;

        let context = self.context.get_mut();
        (context.trail, context.site) = (self.trail.as_mut_ptr(), u64::MAX);
        context.trail_end = context.trail.wrapping_add(depth);
        context.stack_floor = stack.limit().get() + reserve;
        // SAFETY: it was compiled with this signature.
        let (entry, context) = (
            unsafe { std::mem::transmute::<*const u8, Entry>(program.code.entry) },
            self.context.get(),
        );
        self.call = Some(Coroutine::with_stack(stack, move |yielder, ()| {
            // SAFETY: the context outlives the call, and `check` passed the code that this runs.
            unsafe {
                (*context).yielder = yielder;
                entry(context, function.0.into());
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
        self.is_paused = false;
    }

    /// The Stack instruction that each call has come to, innermost first.
    pub fn trail(&self) -> impl Iterator<Item = Label> {
        let (context, sites) = (self.context(), &self.program.sites);
        let mut height = context.trail.addr().saturating_sub(self.trail.as_ptr().addr()) / 4;
        let callers = std::iter::from_fn(move || {
            let call = Site(*self.trail.get(height.checked_sub(1)?)?);
            height = height.saturating_sub(sites.depth(call) as usize);
            Some(call)
        });
        let innermost = u32::try_from(context.site).ok().map(Site);
        innermost.into_iter().chain(callers).flat_map(|site| sites.trail(site))
    }
}

impl Drop for Jit {
    fn drop(&mut self) {
        self.abandon();
    }
}
