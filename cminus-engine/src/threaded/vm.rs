//! The driver: it starts the handlers, and deals with whatever makes them stop.

use super::batch::Columns;
use super::cpu::{self, Control, ROOM};
use super::{SPRINT, Threaded};
use crate::ir;
use cminus_runtime::{FuncId, Label, Memory, TrapKind, Value, World};
use std::sync::Arc;

/// Why the handlers returned.
#[derive(Clone, Copy)]
pub enum Stop {
    Done,
    /// The budget is spent. This is a place where Rust may take over.
    Rest,
    /// The native stack is deep. This is no such place.
    Unwind,
    /// A call needs more of the call stack.
    NoRoom,
    Trap(TrapKind),
}

/// The calls in progress of one machine.
pub struct Vm {
    program: Arc<Threaded>,
    /// For each call, the slots that it saved and then the address to return to.
    stack: Vec<u64>,
    /// How many words of it are in use.
    height: usize,
    /// How many calls it has room for.
    granted: u32,
    /// The place in the code to go on at, or that trapped, and the accumulator there.
    at: usize,
    acc: u64,
    is_paused: bool,
    args: Vec<Value>,
    columns: Columns,
}

impl Vm {
    /// Puts the program's slots in `memory`, which must hold its globals and nothing else.
    pub fn new(program: Arc<Threaded>, memory: &mut Memory) -> Result<Self, TrapKind> {
        let first =
            crate::layout::lay_out(memory, &program.arrays, 8 * program.slots.len() as u64)?;
        program
            .slots
            .iter()
            .zip((first..).step_by(8))
            .for_each(|(&word, slot)| memory.set_word(slot, word));
        Ok(Self {
            program,
            stack: Vec::new(),
            height: 0,
            granted: 0,
            at: 0,
            acc: 0,
            is_paused: false,
            args: Vec::new(),
            columns: Columns::default(),
        })
    }

    /// Begins `call`, or without one, goes on from where the fuel ran out. Gives the result's word.
    ///
    /// # Safety
    ///
    /// The caller keeps [the engines' contract](crate#safety).
    #[inline]
    #[expect(unsafe_code, reason = "the handlers trust the memory and the arguments")]
    pub unsafe fn run(
        &mut self,
        call: Option<(FuncId, &[Value])>,
        world: &mut World,
    ) -> Result<u64, TrapKind> {
        let mut cost = 0;
        match call {
            Some((function, args)) => cost = self.begin(function, args, world)?,
            None => assert!(self.is_paused, "only a call that ran out of fuel can go on"),
        }
        let mut stop = Stop::Rest;
        loop {
            match stop {
                // The first call has returned, so there is nothing left to pay for.
                Stop::Done | Stop::Rest if self.height == 0 => {
                    self.is_paused = false;
                    return Ok(self.acc);
                }
                Stop::Rest if world.fuel <= 0 => {
                    (self.is_paused, world.fuel) = (true, world.fuel.saturating_sub(cost));
                    return Err(TrapKind::OutOfFuel);
                }
                Stop::NoRoom => self.grow(world)?,
                Stop::Trap(kind) => return Err(kind),
                _ => self.is_paused = false,
            }
            stop = self.sprint(std::mem::take(&mut cost), world);
        }
    }

    /// Sets up the first call, and gives its cost.
    #[inline]
    fn begin(
        &mut self,
        function: FuncId,
        args: &[Value],
        world: &mut World,
    ) -> Result<i64, TrapKind> {
        let start = self.program.entries[function.index()].start;
        (self.at, self.height, self.is_paused) = (start as usize, 0, false);
        if self.granted == 0 || self.granted > world.max_depth {
            self.granted = 0;
            self.grow(world)?;
        }
        let entry = &self.program.entries[function.index()];
        assert_eq!(args.len(), entry.params.len(), "these are not the function's arguments");
        for (&arg, &(word, object)) in args.iter().zip(&entry.params) {
            world.memory.set_word(word, arg.word);
            object.into_iter().for_each(|slot| world.memory.set_word(slot, ir::object_of(arg)));
        }
        world.memory.set_word(ROOM, u64::from(self.granted) - 1);
        // The code starts with the halt.
        (self.stack[0], self.height) = (self.program.code.as_ptr().expose_provenance() as u64, 1);
        Ok(entry.cost.into())
    }

    /// Runs the handlers until they stop, with `cost` paid first.
    #[inline]
    fn sprint(&mut self, cost: i64, world: &mut World) -> Stop {
        let (code, stack) = (self.program.code.as_ptr(), self.stack.as_mut_ptr());
        let budget = world.fuel.min(SPRINT.into());
        world.fuel -= budget;
        let mut control = Control {
            world,
            outsides: &self.program.outsides,
            args: &mut self.args,
            columns: &mut self.columns,
            at: code.wrapping_add(self.at),
            acc: self.acc,
            budget: budget.saturating_sub(cost),
            stack: stack.wrapping_add(self.height),
            stop: Stop::Done,
        };
        cpu::enter(&mut control);
        (self.at, self.acc) = ((control.at.addr() - code.addr()) / 4, control.acc);
        self.height = (control.stack.addr() - stack.addr()) / 8;
        control.world.fuel = control.world.fuel.saturating_add(control.budget);
        control.stop
    }

    /// Makes room for more calls, if the limits allow any.
    #[cold]
    fn grow(&mut self, world: &mut World) -> Result<(), TrapKind> {
        // The calls in progress take what they take. Only those to come are assumed to be widest.
        let (widest, room) =
            (self.program.widest_frame, if self.height == 0 { 0 } else { world.memory.word(ROOM) });
        let affordable = (world.memory.limit as usize / 8).saturating_sub(self.height) / widest;
        let more = (self.granted.max(64) as usize)
            .min((1 << 20) / widest + 1)
            .min(affordable.saturating_sub(room as usize));
        let more = (more as u32).min(world.max_depth.saturating_sub(self.granted));
        let words = self.height + (room as usize + more as usize) * widest;
        if more == 0 || self.stack.try_reserve(words.saturating_sub(self.stack.len())).is_err() {
            return Err(TrapKind::StackOverflow);
        }
        self.stack.resize(words.max(self.stack.len()), 0);
        self.granted += more;
        world.memory.set_word(ROOM, room + u64::from(more));
        Ok(())
    }

    /// The Stack instruction that each call has come to, innermost first.
    pub fn trail(&self) -> impl Iterator<Item = Label> {
        let (program, mut height) = (&*self.program, self.height);
        let mut next = Some(self.at);
        let marks = std::iter::from_fn(move || {
            let at = next.take()?;
            let mark = program
                .marks
                .get(program.marks.partition_point(|mark| (mark.place as usize) < at))?;
            // The address at the bottom is that of the halt.
            height = height.saturating_sub(mark.saves as usize + 1);
            next = (height > 0)
                .then(|| (self.stack[height] as usize - program.code.as_ptr().addr()) / 4);
            Some(mark)
        });
        marks.flat_map(|mark| program.sites.trail(mark.site))
    }
}
