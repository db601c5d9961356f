//! Runs machine code, on a stack of its own. All the JIT's `unsafe` is here.

#![allow(unsafe_code)]

use super::Compiled;
use super::context;
use super::server::Server;
use super::unwind::Table;
use crate::ir;
use cminus_runtime::native::plain::zeroed;
use cminus_runtime::{FuncId, Label, Memory, Op, TrapKind, Value, World};
use corosensei::{Coroutine, CoroutineResult, Yielder, stack::DefaultStack, stack::Stack};
use cranelift_jit::JITModule;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::null;
use std::sync::Arc;

/// The stack of a program that recurses, unless the limit on memory is lower. Only the pages that
/// are touched cost anything.
const DEEP_STACK: usize = 256 << 20;
/// For [`suspend`], [`call_out`] and [`apply`].
const RUST_STACK: usize = 64 << 10;

/// Calls the function of this number with the words in the exchange, and leaves its result there.
type Entry = unsafe extern "C" fn(*mut u8, u64);

/// Executable memory, which is never writable at the same time, and is freed with this.
pub struct Code {
    module: Option<Box<JITModule>>,
    entry: *const u8,
    /// The table that Windows has been given, and reads until it is taken back.
    #[cfg(windows)]
    unwind_table: Option<Table>,
}

// SAFETY: the code is finished and has no state, and the module is touched again only by `drop`.
unsafe impl Send for Code {}
// SAFETY: as above.
unsafe impl Sync for Code {}

#[cfg(windows)]
#[link(name = "kernel32")]
unsafe extern "system" {
    fn RtlAddFunctionTable(rows: *const super::unwind::Row, count: u32, base: usize) -> u8;
    fn RtlDeleteFunctionTable(rows: *const super::unwind::Row) -> u8;
}

impl Code {
    pub fn new(module: JITModule, entry: Option<cranelift_module::FuncId>) -> Self {
        Self {
            entry: entry.map_or(null(), |id| module.get_finalized_function(id)),
            module: Some(module.into()),
            #[cfg(windows)]
            unwind_table: None,
        }
    }

    /// `None` if the system refuses the table.
    #[cfg(windows)]
    pub fn with_unwind_table(mut self, table: Table) -> Option<Self> {
        let count = table.rows.len() as u32;
        // SAFETY: the rows stay where they are until `drop` has taken them back.
        if unsafe { RtlAddFunctionTable(table.rows.as_ptr(), count, table.base) } == 0 {
            return None;
        }
        self.unwind_table = Some(table);
        Some(self)
    }

    #[cfg(not(windows))]
    pub fn with_unwind_table(self, _: Table) -> Option<Self> {
        Some(self)
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        #[cfg(windows)]
        if let Some(table) = &self.unwind_table {
            // SAFETY: `with_unwind_table` added it.
            unsafe { RtlDeleteFunctionTable(table.rows.as_ptr()) };
        }
        // SAFETY: each machine holds the program while it has a call in progress.
        self.module.take().into_iter().for_each(|module| unsafe { module.free_memory() });
    }
}

type Suspender = Yielder<*mut u8, ()>;

/// What the driver lends to [`call_out`] while the code runs.
struct Visit<'a, 'w> {
    server: &'a mut Server,
    world: &'a mut World<'w>,
    /// How a call out ended, if the code then suspended.
    served: Option<std::thread::Result<Result<(), TrapKind>>>,
}

/// Generated code calls this to hand over to the driver. Gives the address of memory afterwards.
pub extern "C" fn suspend(yielder: &Suspender) -> *mut u8 {
    yielder.suspend(())
}

/// The same for a call out. That is served without suspending, which upsets the processor's
/// prediction of returns, but on the driver's stack, since imports may need much of it.
pub unsafe extern "C" fn call_out(yielder: &Suspender, visit: usize) -> *mut u8 {
    let memory = yielder.on_parent_stack(move || {
        // SAFETY: `run` put it in the context, and leaves it alone until the code suspends.
        let visit = unsafe { &mut *std::ptr::with_exposed_provenance_mut::<Visit>(visit) };
        // A panic cannot pass generated frames, so the driver resumes it.
        match catch_unwind(AssertUnwindSafe(|| visit.server.serve(visit.world))) {
            Ok(Ok(())) if visit.world.fuel > 0 => return Some(visit.server.hand_back(visit.world)),
            served => visit.served = Some(served),
        }
        None
    });
    memory.unwrap_or_else(|| suspend(yielder))
}

/// Generated code calls this for the operators that are functions of the library anyway.
pub extern "C" fn apply(op: u64, a: u64, b: u64) -> u64 {
    Op::ALL.get(op as usize).and_then(|op| op.apply(a, b)).unwrap_or_default()
}

/// The calls in progress of one machine.
pub struct Jit {
    server: Server,
    /// One of these two has the stack, once there is one.
    call: Option<Coroutine<*mut u8, (), ()>>,
    idle: Option<DefaultStack>,
    is_paused: bool,
}

impl Jit {
    /// Puts the fixed arrays and the context in `memory`, which must hold only the globals.
    pub fn new(compiled: Arc<Compiled>, memory: &mut Memory) -> Result<Self, TrapKind> {
        crate::layout::lay_out(
            memory,
            &compiled.plan.program.arrays,
            context::exchange(compiled.widest_exchange).into(),
        )?;
        Ok(Self { server: Server::new(compiled), call: None, idle: None, is_paused: false })
    }

    /// Begins `call`, or without one, goes on from where the fuel ran out. Gives the result's word.
    ///
    /// # Safety
    ///
    /// The caller keeps [the engines' contract](crate#safety).
    pub unsafe fn run(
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
            let mut visit = Visit { server: &mut self.server, world, served: None };
            let address = (&raw mut visit).expose_provenance();
            visit.server.write(context::VISIT, address as u64, visit.world);
            let outcome = call.resume(visit.server.hand_back(visit.world));
            match (outcome, visit.served) {
                (CoroutineResult::Return(()), _) => {
                    world.fuel = self.server.read(context::FUEL, world) as i64;
                    return Ok(self.server.read(context::exchange(0), world));
                }
                (_, Some(served)) => served.unwrap_or_else(|panic| resume_unwind(panic))?,
                (_, None) => self.server.serve(world)?,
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
        let server = &mut self.server;
        let compiled = &*server.compiled;
        let code = compiled.code(function).ok_or(TrapKind::OutOfMemory)?;
        // A pointer is two words, and its object is the second.
        let params = &compiled.plan.program.functions[function.index()].params;
        let mut args = args.iter();
        let mut arg = Value::default();
        for (index, object) in params.iter().enumerate() {
            if object.is_none() {
                arg = *args.next().expect("these are the function's arguments");
            }
            let word = object.map_or(arg.word, |_| ir::object_of(arg));
            server.write(context::exchange(index), word, world);
        }

        // No frame is smaller than two words, though it may stand for several inlined calls.
        let deep = compiled.deepest.map_or(DEEP_STACK.min(world.memory.limit as usize), |_| 0);
        let depth = compiled.deepest.unwrap_or(deep / 4).min(world.max_depth as usize);
        if server.trail.len() < depth {
            server.trail = zeroed(depth).ok_or(TrapKind::OutOfMemory)?;
        }
        let reserve = compiled.stack_bytes + RUST_STACK;
        let stack = self.idle.take().map_or_else(|| DefaultStack::new(deep + reserve), Ok);
        let stack = stack.ok().filter(|_| depth > 0).ok_or(TrapKind::StackOverflow)?;

        let trail = server.trail.as_mut_ptr().expose_provenance() as u64;
        server.write(context::TRAIL, trail, world);
        server.write(context::TRAIL_END, trail + 4 * depth as u64, world);
        server.write(context::STACK_FLOOR, (stack.limit().get() + reserve) as u64, world);
        server.memory = world.memory.as_mut_ptr().addr();
        // SAFETY: it was compiled with this signature.
        let entry = unsafe { std::mem::transmute::<*const u8, Entry>(code.entry) };
        let place = (compiled.plan.program.arrays.end + context::YIELDER) as usize;
        self.call = Some(Coroutine::with_stack(stack, move |yielder, memory: *mut u8| {
            // SAFETY: `new` put the context in this memory, the yielder outlives the call, and
            // `check` passed the code that this runs.
            unsafe {
                memory.add(place).cast::<&Suspender>().write(yielder);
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
        (self.is_paused, self.server.stopped) = (false, None);
    }

    /// The Stack instruction that each call has come to, innermost first.
    pub fn trail(&self) -> impl Iterator<Item = Label> {
        self.server.trail()
    }
}

impl Drop for Jit {
    fn drop(&mut self) {
        self.abandon();
    }
}
