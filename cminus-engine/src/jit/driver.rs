//! Runs machine code, on a stack of its own. All the JIT's `unsafe` is here.

#![allow(unsafe_code)]

use super::Compiled;
use super::context;
use super::server::{Any, Server, Work};
use super::unwind::Table;
use cminus_runtime::{FuncId, Label, Memory, Op, TrapKind, World};
use corosensei::{Coroutine, CoroutineResult, Yielder, stack::DefaultStack, stack::Stack};
use cranelift_jit::JITModule;
use std::alloc::{Layout, alloc_zeroed};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

/// For [`suspend`], [`call_out`] and [`apply`], and so for the allocator.
const RUST_STACK: usize = 256 << 10;

/// Calls the function at this address with the words in the exchange, and leaves its result there.
type Entry = unsafe extern "C" fn(usize, usize);

/// Executable memory, which is never writable at the same time, and is freed with this.
pub struct Code {
    module: Option<Box<JITModule>>,
    /// The tables that Windows has been given, and reads until they are taken back.
    pub unwind_tables: Vec<Table>,
}

// SAFETY: the code has no state, and nothing in the module belongs to a thread.
unsafe impl Send for Code {}

#[cfg(windows)]
#[link(name = "kernel32")]
unsafe extern "system" {
    fn RtlAddFunctionTable(rows: *const super::unwind::Row, count: u32, base: usize) -> u8;
    fn RtlDeleteFunctionTable(rows: *const super::unwind::Row) -> u8;
}

impl Code {
    pub fn new(module: JITModule) -> Self {
        Self { module: Some(module.into()), unwind_tables: Vec::new() }
    }

    pub fn module(&self) -> &JITModule {
        self.module.as_ref().expect("only `drop` takes it")
    }

    pub fn module_mut(&mut self) -> &mut JITModule {
        self.module.as_mut().expect("only `drop` takes it")
    }

    /// `None` if the system refuses the table.
    pub fn add_unwind_table(&mut self, table: Table) -> Option<()> {
        #[cfg(windows)]
        // SAFETY: the rows stay where they are until `drop` has taken them back.
        if unsafe { RtlAddFunctionTable(table.rows.as_ptr(), table.rows.len() as u32, table.base) } == 0 {
            return None;
        }
        self.unwind_tables.push(table);
        Some(())
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        #[cfg(windows)]
        for table in &self.unwind_tables {
            // SAFETY: `add_unwind_table` added it.
            unsafe { RtlDeleteFunctionTable(table.rows.as_ptr()) };
        }
        // SAFETY: each machine holds the program while it has a call in progress.
        self.module.take().into_iter().for_each(|module| unsafe { module.free_memory() });
    }
}

type Suspender = Yielder<(), ()>;

/// What the driver lends to [`call_out`] while the code runs.
struct Visit<'a, 'w> {
    server: &'a mut Server,
    world: &'a mut World<'w>,
    /// How a call out ended, if the code then suspended.
    served: Option<std::thread::Result<Result<(), TrapKind>>>,
}

/// Generated code calls this to hand over to the driver.
pub extern "C" fn suspend(yielder: &Suspender) {
    yielder.suspend(());
}

pub type CallOut = unsafe extern "C" fn(&Suspender, usize);

/// The same for a call out. That is served without suspending, which upsets the processor's
/// prediction of returns. Heavy work runs on the driver's stack, since imports may need much of it.
///
/// # Safety
///
/// `visit` is the word that `run` put in the context.
pub unsafe extern "C" fn call_out<W: Work>(yielder: &Suspender, visit: usize) {
    let serve = move || {
        // SAFETY: `run` leaves it alone until the code suspends.
        let visit = unsafe { &mut *std::ptr::with_exposed_provenance_mut::<Visit>(visit) };
        // A panic cannot pass generated frames, so the driver resumes it.
        let served = catch_unwind(AssertUnwindSafe(|| visit.server.serve::<W>(visit.world)));
        let goes_on = matches!(served, Ok(Ok(()))) && visit.world.fuel > 0;
        if goes_on {
            visit.server.hand_back(visit.world);
        } else {
            visit.served = Some(served);
        }
        goes_on
    };
    if !if W::IS_HEAVY { yielder.on_parent_stack(serve) } else { serve() } {
        suspend(yielder);
    }
}

/// Generated code calls this for a large local.
///
/// # Safety
///
/// There are `size` bytes to write to.
pub unsafe extern "C" fn clear(bytes: *mut u8, size: usize) {
    // SAFETY: the caller promises it.
    unsafe { bytes.write_bytes(0, size) }
}

/// Zeros whose pages cost nothing until they are touched, if the system has room.
fn zeros(count: usize) -> Option<Vec<u32>> {
    let layout = Layout::array::<u32>(count).ok().filter(|_| count > 0)?;
    // SAFETY: the layout is not empty, and is that of the vector, whose elements are then zeros.
    unsafe {
        let first = std::ptr::NonNull::new(alloc_zeroed(layout))?;
        Some(Vec::from_raw_parts(first.as_ptr().cast(), count, count))
    }
}

/// Generated code calls this for the operators that are functions of the library anyway.
pub extern "C" fn apply(op: u64, a: u64, b: u64) -> u64 {
    Op::ALL.get(op as usize).and_then(|op| op.apply(a, b)).unwrap_or_default()
}

/// One call from Rust, on its own stack.
struct Call(Coroutine<(), (), ()>);

// SAFETY: a suspended stack holds the closure of `begin`, generated frames, `call_out` and
// `suspend`. These keep only numbers, and pointers to the code, the context, the memory and that
// stack, none of which belongs to a thread. Imports, consoles and the allocator have returned
// before `call_out` suspends, and their panics are in the `Visit`, so no value of the user's is
// left there. Once resumed, those frames reach a thread-local only through a fresh call. The
// `Visit` and the link to the parent's stack are written anew for each resumption.
unsafe impl Send for Call {}

/// The calls in progress of one machine.
pub struct Jit {
    server: Server,
    /// One of these two has the stack, once there is one.
    call: Option<Call>,
    idle: Option<DefaultStack>,
    is_paused: bool,
}

impl Jit {
    /// A machine that runs `compiled` in `memory`, which must have its globals.
    pub fn new(compiled: Arc<Compiled>, memory: &mut Memory) -> Self {
        compiled.supply.check(memory);
        let server = Server::new(compiled);
        server.context.write(context::GLOBALS, memory.globals_pointer().expose_provenance() as u64);
        Self { server, call: None, idle: None, is_paused: false }
    }

    /// Begins `call`, or without one, goes on from where the fuel ran out. Gives the result's word.
    ///
    /// # Safety
    ///
    /// The caller keeps [the engines' contract](crate#safety).
    pub unsafe fn run(
        &mut self,
        call: Option<(FuncId, &[u64])>,
        world: &mut World,
    ) -> Result<u64, TrapKind> {
        match call {
            Some((function, args)) => self.begin(function, args, world)?,
            None => assert!(self.is_paused, "only a call that ran out of fuel can go on"),
        }
        loop {
            self.is_paused = world.fuel <= 0 && self.server.can_pause();
            let Some(Call(call)) = self.call.as_mut().filter(|_| !self.is_paused) else {
                return Err(TrapKind::OutOfFuel);
            };
            let mut visit = Visit { server: &mut self.server, world, served: None };
            let address = (&raw mut visit).expose_provenance();
            visit.server.context.write(context::VISIT, address as u64);
            visit.server.hand_back(visit.world);
            let outcome = call.resume(());
            match (outcome, visit.served) {
                (CoroutineResult::Return(()), _) => {
                    world.fuel = self.server.context.read(context::FUEL) as i64;
                    return Ok(self.server.context.read(context::exchange(0)));
                }
                (_, Some(served)) => served.unwrap_or_else(|panic| resume_unwind(panic))?,
                (_, None) => self.server.serve::<Any>(world)?,
            }
        }
    }

    fn begin(&mut self, function: FuncId, args: &[u64], world: &mut World) -> Result<(), TrapKind> {
        self.abandon();
        let server = &mut self.server;
        let compiled = &*server.compiled;
        let (code, entry) = (compiled.routine(function)?.address, compiled.entry(function)?);
        let params = compiled.supply.source.code().functions[function.index()].params;
        assert_eq!(args.len(), params as usize, "these are not the function's arguments");
        let context = &server.context;
        args.iter()
            .enumerate()
            .for_each(|(number, &word)| context.write(context::exchange(number), word));

        // No frame is smaller than two words, though it may stand for several inlined calls.
        let deep = compiled.stack.repeated.min(world.memory.limit as usize);
        let depth = if compiled.stack.repeated == 0 { compiled.callees.len() } else { deep / 4 };
        let depth = depth.min(world.max_depth as usize);
        if server.trail.len() < depth {
            server.trail = zeros(depth).ok_or(TrapKind::OutOfMemory)?;
        }
        let reserve = compiled.stack.once + RUST_STACK;
        let stack = self.idle.take().map_or_else(|| DefaultStack::new(deep + reserve), Ok);
        let stack = stack.ok().filter(|_| depth > 0).ok_or(TrapKind::StackOverflow)?;

        let trail = server.trail.as_mut_ptr().expose_provenance() as u64;
        context.write(context::TRAIL, trail);
        context.write(context::TRAIL_END, trail + 4 * depth as u64);
        context.write(context::STACK_FLOOR, (stack.limit().get() + reserve) as u64);
        // SAFETY: it was compiled with this signature.
        let entry = unsafe { std::mem::transmute::<*const u8, Entry>(std::ptr::with_exposed_provenance(entry)) };
        let context = context.address();
        self.call = Some(Call(Coroutine::with_stack(stack, move |yielder, ()| {
            let place = std::ptr::with_exposed_provenance_mut::<&Suspender>(
                context + context::YIELDER as usize,
            );
            // SAFETY: the context and the yielder outlive the call, and `check` passed its code.
            unsafe {
                place.write(yielder);
                entry(context, code);
            }
        })));
        Ok(())
    }

    /// Drops any call in progress, and keeps its stack.
    fn abandon(&mut self) {
        if let Some(Call(mut call)) = self.call.take() {
            // SAFETY: its stack holds only generated frames, and `suspend`, with nothing to drop.
            unsafe { call.force_reset() };
            self.idle = Some(call.into_stack());
        }
        (self.is_paused, self.server.has_stopped) = (false, false);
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
