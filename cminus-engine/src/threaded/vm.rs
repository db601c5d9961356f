//! The driver: it starts the handlers, and deals with whatever makes them stop.

use super::cpu::{self, Control, Tables};
use super::frames::Frames;
use super::{Guarded, Routine, SPRINT, Threaded};
use cminus_runtime::{FuncId, Label, Memory, TrapKind, World};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Between calls from Rust, frames beyond so many bytes are given back.
const KEPT_FRAME_BYTES: usize = 1 << 20;

/// Why the handlers returned.
#[derive(Clone, Copy)]
pub enum Stop {
    /// The first call has returned.
    Done,
    /// The budget is spent. This is a place where Rust may take over.
    Rest,
    /// The native stack is deep. This is no such place.
    Unwind,
    /// The function whose number is in the accumulator has no free frame, and may have no code.
    NoFrame,
    /// An access failed, at the address in the accumulator.
    Fault,
    Trap(TrapKind),
}

/// The calls in progress of one machine.
pub struct Vm {
    program: Arc<Threaded>,
    frames: Frames,
    /// The functions that this machine has called, by the addresses of their code.
    loaded: BTreeMap<usize, FuncId>,
    /// The bytes of one frame of each of those.
    frame_bytes: usize,
    /// The address of the innermost frame; 0 if no call is in progress.
    frame: u64,
    /// The address in the code to go on at, or that trapped, and the accumulator there.
    at: usize,
    acc: u64,
    is_paused: bool,
    args: Vec<u64>,
}

impl Vm {
    /// A machine that runs `program` in `memory`, which must have its globals.
    pub fn new(program: Arc<Threaded>, memory: &mut Memory) -> Self {
        program.supply.check(memory);
        Self {
            frames: Frames::new(&program.supply.source, memory.globals_pointer()),
            program,
            loaded: BTreeMap::new(),
            frame_bytes: 0,
            frame: 0,
            at: 0,
            acc: 0,
            is_paused: false,
            args: Vec::new(),
        }
    }

    /// Begins `call`, or without one, goes on from where the fuel ran out. Gives the result's word.
    ///
    /// # Safety
    ///
    /// The caller keeps [the engines' contract](crate#safety).
    #[inline]
    #[expect(unsafe_code, reason = "the frames remember where the memory's bytes are")]
    pub unsafe fn run(
        &mut self,
        call: Option<(FuncId, &[u64])>,
        world: &mut World,
    ) -> Result<u64, TrapKind> {
        let mut cost = 0;
        match call {
            Some((function, args)) => cost = self.begin(function, args, world)?,
            None => assert!(self.is_paused, "only a call that ran out of fuel can go on"),
        }
        let mut stop = Stop::Rest;
        loop {
            self.is_paused = false;
            match stop {
                Stop::Done => return Ok(self.acc),
                Stop::Rest if world.fuel <= 0 => {
                    (self.is_paused, world.fuel) = (true, world.fuel.saturating_sub(cost));
                    return Err(TrapKind::OutOfFuel);
                }
                Stop::Rest | Stop::Unwind => {}
                Stop::NoFrame => self.grow(FuncId(self.acc as u32), world)?,
                Stop::Fault => return Err(self.fault(world.memory)),
                Stop::Trap(kind) => return Err(kind),
            }
            stop = self.sprint(std::mem::take(&mut cost), world);
        }
    }

    /// Sets up the first call, and gives its cost.
    #[inline]
    fn begin(
        &mut self,
        function: FuncId,
        args: &[u64],
        world: &mut World,
    ) -> Result<i64, TrapKind> {
        if std::mem::take(&mut self.frame) != 0 {
            self.frames.abandon();
        }
        if self.frames.bytes > self.frame_bytes + KEPT_FRAME_BYTES {
            self.frames.trim(|id| &self.program.routine(id).layout);
        }
        self.is_paused = false;
        if self.frames.callees[function.index()].frame == 0 {
            self.at = self.program.routine(function).code.as_ptr().addr();
            self.grow(function, world)?;
        }
        let callee = &mut self.frames.callees[function.index()];
        assert_eq!(args.len(), callee.params as usize, "these are not the function's arguments");
        self.at = callee.start as usize;
        let room = world.max_depth.checked_sub(1).ok_or(TrapKind::StackOverflow)?;
        self.frame = cpu::first_frame(&mut callee.frame, args, room);
        Ok(callee.cost.into())
    }

    /// Runs the handlers until they stop, with `cost` paid first.
    #[inline]
    fn sprint(&mut self, cost: i64, world: &mut World) -> Stop {
        let budget = world.fuel.min(SPRINT.into());
        world.fuel -= budget;
        let mut control = Control {
            tables: Tables::new(world.memory.table(), &mut self.frames.callees),
            world,
            args: &mut self.args,
            at: std::ptr::with_exposed_provenance(self.at),
            frame: self.frame,
            acc: self.acc,
            budget: budget.saturating_sub(cost),
            stop: Stop::Done,
        };
        cpu::enter(&mut control);
        (self.at, self.acc) = (control.at.addr(), control.acc);
        self.frame = control.frame;
        control.world.fuel = control.world.fuel.saturating_add(control.budget);
        control.stop
    }

    /// Gives a function more frames, and the first time, its code. The limit on memory is for what
    /// recursion adds.
    #[cold]
    fn grow(&mut self, function: FuncId, world: &mut World) -> Result<(), TrapKind> {
        let (Routine { code, layout, cost, .. }, frames) =
            (self.program.routine(function), &mut self.frames);
        let callee = &mut frames.callees[function.index()];
        if callee.start == 0 {
            (callee.start, callee.cost) = (code.as_ptr().expose_provenance() as u64, *cost);
            self.loaded.insert(code.as_ptr().addr(), function);
            self.frame_bytes += layout.bytes();
        }
        let limit = (world.memory.limit as usize).saturating_add(self.frame_bytes);
        frames.grow(function.index(), layout, limit).or_else(|_| {
            world.charge(frames.trim(|id| &self.program.routine(id).layout) as u64);
            frames.grow(function.index(), layout, limit)
        })
    }

    /// The function whose code has `address`, and the place in that.
    fn locate(&self, address: usize) -> Option<(&Routine, usize)> {
        let (start, &function) = self.loaded.range(..=address).next_back()?;
        Some((self.program.routine(function), (address - start) / 4))
    }

    /// The trap of the access that has failed.
    #[cold]
    fn fault(&self, memory: &Memory) -> TrapKind {
        let (routine, place) = self.locate(self.at).expect("it was running");
        let Guarded { guard, target } = routine.guards[routine.mark_from(place).guard as usize];
        guard.fault(self.acc, target.map(|slot| cpu::slot_of(self.frame, slot)), memory)
    }

    /// The Stack instruction that each call has come to, innermost first.
    pub fn trail(&self) -> impl Iterator<Item = Label> {
        let innermost = self.locate(self.at).map(|(routine, place)| routine.mark_from(place));
        // A caller goes on from the last field of its call.
        let calls = cpu::resumptions(self.frame).filter_map(|address| {
            self.locate(address as usize).map(|(routine, place)| routine.mark_over(place))
        });
        innermost.into_iter().chain(calls).flat_map(|mark| self.program.supply.trail(mark.site))
    }
}
