//! Answers generated code, through the words of the [`context`].

use super::context::{self, Context, Reason, Stop, exchange};
use super::Compiled;
use crate::ir::{Outside, Site};
use crate::{fault, outside};
use cminus_runtime::memory::{Entry, address};
use cminus_runtime::{FuncId, Label, Primitive, TrapKind, World};
use std::sync::Arc;

pub struct Server {
    pub compiled: Arc<Compiled>,
    pub context: Context,
    pub trail: Vec<u32>,
    /// Whether the code has come to a stop since Rust called it.
    pub has_stopped: bool,
    args: Vec<u64>,
}

/// What the code calls out for. It takes the exchange, and gives the word that replaces that.
pub trait Work {
    /// Whether it needs more stack than the code's own keeps for Rust, or may panic.
    const IS_HEAVY: bool = false;
    fn run(server: &mut Server, world: &mut World) -> Result<u64, TrapKind>;
}

/// Whatever the [`Stop`] says.
pub struct Any;

impl Work for Any {
    const IS_HEAVY: bool = true;

    #[inline]
    fn run(server: &mut Server, world: &mut World) -> Result<u64, TrapKind> {
        let word = |number| server.context.read(exchange(number));
        let Some(stop) = server.stop() else {
            return Ok(server.compiled.routine(server.function())?.address as u64);
        };
        match stop.reason {
            Reason::OutOfFuel | Reason::Lifetime => Ok(0),
            Reason::DivisionByZero => Err(TrapKind::DivisionByZero),
            Reason::TooDeep => Err(TrapKind::StackOverflow),
            Reason::OutOfBounds(length) => {
                Err(TrapKind::OutOfBounds { index: word(0) as i64, length: length.into() })
            }
            Reason::WrongCallee => {
                let source = &server.compiled.supply.source;
                Err(fault::wrong_callee(
                    address::function_at(word(0)).and_then(|id| source.function_type(FuncId(id))),
                ))
            }
            Reason::Access { access, guard, pointer, has_target, goes_on } => {
                let address = access.address(pointer.unwrap_or(word(1)), word(0));
                let target = has_target.then(|| word(2));
                match goes_on {
                    true => Ok(guard.locate(address, target, world.memory)?.expose_provenance() as u64),
                    false => Err(guard.fault(address, target, world.memory)),
                }
            }
            Reason::Outside(outside, count) => {
                server.args.clear();
                server.args.extend((0..count).map(word));
                outside.run(&server.args, world)
            }
        }
    }
}

/// The primitive with this number, compiled on its own. One that reaches the console is heavy.
pub struct Only<const NUMBER: usize, const IS_HEAVY: bool = false>;

impl<const NUMBER: usize, const IS_HEAVY: bool> Work for Only<NUMBER, IS_HEAVY> {
    const IS_HEAVY: bool = IS_HEAVY;

    #[inline(always)]
    fn run(server: &mut Server, world: &mut World) -> Result<u64, TrapKind> {
        let args: [u64; outside::MAX_PRIMITIVE_PARAMS] =
            std::array::from_fn(|number| server.context.read(exchange(number)));
        Outside::Primitive(Primitive::ALL[NUMBER]).run(&args, world)
    }
}

pub struct ReadAndPeek;

impl Work for ReadAndPeek {
    const IS_HEAVY: bool = true;

    #[inline(always)]
    fn run(_: &mut Server, world: &mut World) -> Result<u64, TrapKind> {
        Outside::ReadAndPeek.run(&[], world)
    }
}

/// Takes a local's size and element. Gives its address, and after that where its bytes are.
pub struct Begin;

impl Work for Begin {
    #[inline(always)]
    fn run(server: &mut Server, world: &mut World) -> Result<u64, TrapKind> {
        let [size, element] = [0, 1].map(|number| server.context.read(exchange(number)) as u32);
        let local = outside::begin_local(size, element, world)?;
        server.context.write(exchange(1), local.bytes.expose_provenance() as u64);
        Ok(local.address)
    }
}

/// Ends the latest local.
pub struct End;

impl Work for End {
    #[inline(always)]
    fn run(_: &mut Server, world: &mut World) -> Result<u64, TrapKind> {
        outside::end_local(world);
        Ok(0)
    }
}

impl Server {
    pub fn new(compiled: Arc<Compiled>) -> Self {
        let context = Context::new(compiled.widest_exchange);
        Self {
            compiled,
            context,
            trail: Vec::new(),
            has_stopped: false,
            args: Vec::new(),
        }
    }

    /// Does what the code asks for.
    #[inline(always)]
    pub fn serve<W: Work>(&mut self, world: &mut World) -> Result<(), TrapKind> {
        (world.fuel, self.has_stopped) = (self.context.read(context::FUEL) as i64, true);
        let result = W::run(self, world)?;
        self.context.write(exchange(0), result);
        Ok(())
    }

    /// Hands the fuel and the table to the code.
    #[inline(always)]
    pub fn hand_back(&self, world: &World) {
        let entries = world.memory.table();
        self.context.write(context::FUEL, world.fuel as u64);
        self.context.write(context::ENTRIES, entries.as_ptr().expose_provenance() as u64);
        self.context.write(context::MASK, (size_of_val(entries) - size_of::<Entry>()) as u64);
    }

    fn function(&self) -> FuncId {
        FuncId(self.context.read(context::FUNCTION) as u32)
    }

    /// `None` in a stand-in.
    #[inline]
    fn stop(&self) -> Option<&Stop> {
        let routine = self.compiled.routines[self.function().index()].get()?;
        routine.stops.get(self.context.read(context::STOP) as usize)
    }

    /// Whether the code may wait for fuel where it is. It cannot in the middle of an access, and
    /// does not in a stand-in, which only the first machine meets.
    pub fn can_pause(&self) -> bool {
        !self.has_stopped
            || self.stop().is_some_and(|stop| !matches!(stop.reason, Reason::Access { .. }))
    }

    /// The Stack instruction that each call has come to, innermost first.
    pub fn trail(&self) -> impl Iterator<Item = Label> {
        let supply = &self.compiled.supply;
        let height =
            || (self.context.read(context::TRAIL) as usize - self.trail.as_ptr().addr()) / 4;
        let mut height = if self.has_stopped { height() } else { 0 };
        let callers = std::iter::from_fn(move || {
            let calls = supply.trail(Site(*self.trail.get(height.checked_sub(1)?)?));
            height = height.saturating_sub(calls.len());
            Some(calls)
        });
        let innermost = self.has_stopped.then(|| self.stop()).flatten();
        innermost.map(|stop| supply.trail(stop.site)).into_iter().chain(callers).flatten()
    }
}
