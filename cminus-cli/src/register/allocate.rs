//! Numbers the registers without gaps, and lets temporaries share one where their lives do not
//! overlap. This is the linear scan of Poletto and Sarkar, with as many registers as it takes.

use super::frame::Frame;
use cminus_engine::ir::{Function, Kind, Operand, Reg};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

/// Where each register ends up: the variables first, and the accumulator last.
#[derive(Default)]
pub struct Homes {
    homes: Vec<Reg>,
    pub variables: u32,
    /// How many there are, without the accumulator.
    pub slots: u32,
}

impl Homes {
    pub fn of(&self, reg: Reg) -> Reg {
        self.homes[reg.index()]
    }

    pub fn apply(&self, function: &mut Function) {
        for inst in function.blocks.iter_mut().flat_map(|block| &mut block.insts) {
            inst.dst = inst.dst.map(|dst| self.of(dst));
            for arg in inst.args.iter_mut() {
                *arg = arg.reg().map_or(*arg, |reg| Operand::Reg(self.of(reg)));
            }
        }
        function.regs = self.slots + 1;
    }
}

pub fn run(function: &Function, frame: &Frame) -> Homes {
    let used = lives(function).into_iter().zip((0..).map(Reg));
    let used = used.filter_map(|(life, reg)| Some((life?, reg)));
    let (variables, mut temporaries): (Vec<_>, Vec<_>) =
        used.filter(|it| Some(it.1) != frame.accumulator).partition(|it| frame.is_variable(it.1));
    let (mut homes, mut slots) = (vec![Reg(0); function.regs as usize], 0);
    let mut fresh = || {
        slots += 1;
        Reg(slots - 1)
    };
    variables.iter().for_each(|(_, reg)| homes[reg.index()] = fresh());

    temporaries.sort_by_key(|(life, _)| life.start);
    let (mut busy, mut free) = (BinaryHeap::new(), Vec::new());
    for (life, reg) in temporaries {
        while busy.peek().is_some_and(|&Reverse((end, _))| end <= life.start) {
            free.extend(busy.pop().map(|Reverse((_, home))| home));
        }
        // The last to be freed comes first, so a move from a dying register vanishes.
        homes[reg.index()] = free.pop().unwrap_or_else(&mut fresh);
        busy.push(Reverse((life.end, homes[reg.index()])));
    }
    frame.accumulator.inspect(|acc| homes[acc.index()] = Reg(slots));
    Homes { homes, variables: variables.len() as u32, slots }
}

/// For each register that is used, the times from its first use to its last. An instruction reads
/// at one time, and assigns at the next.
fn lives(function: &Function) -> Vec<Option<Range<usize>>> {
    let mut lives = vec![None::<Range<usize>>; function.regs as usize];
    let mut touch = |reg: Reg, time: usize| {
        let life = lives[reg.index()].get_or_insert(time..time);
        *life = life.start.min(time)..life.end.max(time + 1);
    };
    let (live_in, mut time) = (cminus_engine::live_in(function), 0);
    let live_at = |block: usize| live_in.iter().flat_map(move |live| &live[block]);
    for (index, block) in function.blocks.iter().enumerate() {
        live_at(index).for_each(|&reg| touch(reg, time));
        for inst in &block.insts {
            inst.reads().for_each(|reg| touch(reg, time));
            inst.dst.inspect(|&dst| touch(dst, time + 1));
            // The parameters all arrive at once.
            time += if matches!(inst.kind, Kind::Param(_)) { 0 } else { 2 };
        }
        block.targets.iter().flat_map(|&to| live_at(to)).for_each(|&reg| touch(reg, time - 1));
    }
    if live_in.is_none() {
        lives.iter_mut().flatten().for_each(|life| *life = 0..time);
    }
    lives
}
