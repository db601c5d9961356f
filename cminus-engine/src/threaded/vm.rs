//! The driver: it starts the handlers, and deals with whatever makes them stop.

use super::cpu::{self, Control, Tables};
use super::encode::Mark;
use super::frames::Frames;
use super::{SPRINT, Threaded};
use cminus_runtime::{FuncId, Label, Memory, TrapKind, World};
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
    /// The function whose number is in the accumulator has no free frame.
    NoFrame,
    /// An access failed, at the address in the accumulator.
    Fault,
    Trap(TrapKind),
}

/// The calls in progress of one machine.
pub struct Vm {
    program: Arc<Threaded>,
    frames: Frames,
    /// The address of the innermost frame; 0 if no call is in progress.
    frame: u64,
    /// The place in the code to go on at, or that trapped, and the accumulator there.
    at: usize,
    acc: u64,
    is_paused: bool,
    args: Vec<u64>,
}

impl Vm {
    /// A machine that runs `program` in `memory`, which must have its globals.
    pub fn new(program: Arc<Threaded>, memory: &mut Memory) -> Result<Self, TrapKind> {
        program.needs.check(memory)?;
        let frames = Frames::new(program.callees.len(), memory.globals_pointer());
        Ok(Self { program, frames, frame: 0, at: 0, acc: 0, is_paused: false, args: Vec::new() })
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
            Some((function, args)) => cost = self.begin(function.index(), args, world)?,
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
                Stop::NoFrame => self.grow(self.acc as usize, world)?,
                Stop::Fault => {
                    let guard = self.program.guards[self.mark(self.at).guard as usize];
                    return Err(guard.fault(self.acc, world.memory));
                }
                Stop::Trap(kind) => return Err(kind),
            }
            stop = self.sprint(std::mem::take(&mut cost), world);
        }
    }

    /// Sets up the first call, and gives its cost.
    #[inline]
    fn begin(&mut self, function: usize, args: &[u64], world: &mut World) -> Result<i64, TrapKind> {
        if std::mem::take(&mut self.frame) != 0 {
            self.frames.abandon();
        }
        if self.frames.bytes > self.program.frame_bytes + KEPT_FRAME_BYTES {
            self.frames.trim(self.program.layouts.iter());
        }
        let callee = self.program.callees[function];
        assert_eq!(args.len(), callee.params as usize, "these are not the function's arguments");
        (self.at, self.is_paused) = (callee.start as usize, false);
        let room = world.max_depth.checked_sub(1).ok_or(TrapKind::StackOverflow)?;
        if self.frames.heads[function] == 0 {
            self.grow(function, world)?;
        }
        self.frame = cpu::first_frame(&mut self.frames.heads[function], args, room);
        Ok(callee.cost.into())
    }

    /// Runs the handlers until they stop, with `cost` paid first.
    #[inline]
    fn sprint(&mut self, cost: i64, world: &mut World) -> Stop {
        let code = self.program.code.as_ptr();
        let budget = world.fuel.min(SPRINT.into());
        world.fuel -= budget;
        let mut control = Control {
            tables: Tables::new(world.memory.table(), &mut self.frames.heads),
            world,
            callees: &self.program.callees,
            code,
            args: &mut self.args,
            at: code.wrapping_add(self.at),
            frame: self.frame,
            acc: self.acc,
            budget: budget.saturating_sub(cost),
            stop: Stop::Done,
        };
        cpu::enter(&mut control);
        (self.at, self.acc) = ((control.at.addr() - code.addr()) / 4, control.acc);
        self.frame = control.frame;
        control.world.fuel = control.world.fuel.saturating_add(control.budget);
        control.stop
    }

    /// Gives a function more frames. The limit on memory is for what recursion adds.
    #[cold]
    fn grow(&mut self, function: usize, world: &mut World) -> Result<(), TrapKind> {
        let (layouts, frames) = (&self.program.layouts, &mut self.frames);
        let limit = (world.memory.limit as usize).saturating_add(self.program.frame_bytes);
        frames.grow(function, &layouts[function], limit).or_else(|_| {
            world.charge(frames.trim(layouts.iter()) as u64);
            frames.grow(function, &layouts[function], limit)
        })
    }

    /// The micro-operation that starts at `place`, or whose handler does.
    fn mark(&self, place: usize) -> &Mark {
        let marks = &self.program.marks;
        &marks[marks.partition_point(|mark| (mark.place as usize) < place).min(marks.len() - 1)]
    }

    /// The Stack instruction that each call has come to, innermost first.
    pub fn trail(&self) -> impl Iterator<Item = Label> {
        let (marks, code) = (&self.program.marks, self.program.code.as_ptr().addr());
        // A caller goes on from the last field of its call.
        let calls = cpu::resumptions(self.frame).map(move |address| {
            &marks[marks
                .partition_point(|mark| mark.place as usize <= (address as usize - code) / 4)
                - 1]
        });
        let marks = [self.mark(self.at)].into_iter().chain(calls);
        marks.flat_map(|mark| self.program.sites.trail(mark.site))
    }
}
