//! Answers generated code, through the words of the [`context`].

use super::{Compiled, context};
use crate::ir::{self, Outside, Site};
use cminus_runtime::{Label, TrapKind, Value, World};
use std::sync::Arc;

pub struct Server {
    pub compiled: Arc<Compiled>,
    pub trail: Vec<u32>,
    /// Where the code last asked for something, and how many places of the trail were in use.
    pub stopped: Option<(Site, usize)>,
    /// The address of memory that the code holds.
    pub memory: usize,
    args: Vec<Value>,
}

impl Server {
    pub fn new(compiled: Arc<Compiled>) -> Self {
        Self { compiled, trail: Vec::new(), stopped: None, memory: 0, args: Vec::new() }
    }

    /// Hands the fuel to the code, and gives the address of memory for it to go on with.
    #[inline]
    pub fn hand_back(&self, world: &mut World) -> *mut u8 {
        self.write(context::FUEL, world.fuel as u64, world);
        let memory = world.memory.as_mut_ptr();
        assert_eq!(memory.addr(), self.memory, "memory moved under the code");
        memory
    }

    pub fn read(&self, field: u32, world: &World) -> u64 {
        world.memory.word(self.compiled.plan.program.arrays.end + field)
    }

    pub fn write(&self, field: u32, word: u64, world: &mut World) {
        world.memory.set_word(self.compiled.plan.program.arrays.end + field, word);
    }

    /// Does what the code asks for.
    #[inline]
    pub fn serve(&mut self, world: &mut World) -> Result<(), TrapKind> {
        world.fuel = self.read(context::FUEL, world) as i64;
        let (reason, trail) = (self.read(context::REASON, world), self.read(context::TRAIL, world));
        let height = (trail as usize - self.trail.as_ptr().addr()) / 4;
        self.stopped = Some((Site((reason >> 32) as u32), height));
        let context = self.compiled.plan.program.arrays.end;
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
                    self.compiled.plan.outsides[(reason - context::FIRST_OUTSIDE) as usize];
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

    /// The Stack instruction that each call has come to, innermost first.
    pub fn trail(&self) -> impl Iterator<Item = Label> {
        let (sites, mut height) =
            (&self.compiled.plan.program.sites, self.stopped.map_or(0, |it| it.1));
        let callers = std::iter::from_fn(move || {
            let call = Site(*self.trail.get(height.checked_sub(1)?)?);
            height = height.saturating_sub(sites.depth(call) as usize);
            Some(call)
        });
        let innermost = self.stopped.map(|it| it.0);
        innermost.into_iter().chain(callers).flat_map(|site| sites.trail(site))
    }
}
