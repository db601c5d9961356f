//! From register code to micro-operations.

mod access;
mod call;
mod compute;
mod jump;

use super::cpu::native_stack;
use super::encode::{Label, MicroOp, Micros, encode};
use super::frames::DISCARD;
use super::key::{self, A, B, Key, M, Mode};
use super::slots::Slots;
use super::{Guarded, Routine, SPRINT};
use crate::flow;
use crate::ir::{Function, Kind, Operand, Program, Reg, Site};
use cminus_runtime::{FuncId, Scalar, Verified};

/// The most instructions between two looks at the native stack, if handlers keep their frames.
const WATCHED_RUN: u32 = 8;

/// The lowering of one function.
struct Lowering<'a> {
    program: &'a Program,
    source: &'a Verified,
    out: Micros,
    guards: Vec<Guarded>,

    id: FuncId,
    /// The fuel for entering it, and again for leaving it.
    entry_cost: u32,
    function: &'a Function,
    block: usize,
    site: Site,
    slots: Slots,
    /// The most instructions that can run from its start to that of each block, going forwards.
    distances: Vec<u32>,
    /// For each register, whether it is assigned once and read once.
    is_temporary: Vec<bool>,
    /// For integers, `float` and `double`.
    accumulators: [Option<Held>; 3],
    is_target: bool,
}

/// The slot whose value an accumulator has, and the micro-operation that gave it.
#[derive(Clone, Copy)]
struct Held {
    slot: u32,
    maker: usize,
}

pub fn lower(function: &Function, id: FuncId, program: &Program, source: &Verified) -> Routine {
    let (distances, blocks) = (flow::distances(function), function.blocks.len());
    let counts = function.definitions().into_iter().zip(function.uses());
    let mut lowering = Lowering {
        program,
        source,
        out: Micros { labels: vec![0; blocks], ..Micros::default() },
        guards: Vec::new(),
        id,
        entry_cost: distances[blocks].div_ceil(2),
        function,
        block: 0,
        site: Site(0),
        slots: Slots::new(function, source.code().functions[id.index()].params),
        distances,
        is_temporary: counts.map(|counts| counts == (1, 1)).collect(),
        accumulators: [None; 3],
        is_target: true,
    };
    lowering.blocks();
    let Lowering { out, guards, slots, entry_cost, .. } = lowering;
    let (code, marks) = encode(out);
    Routine { code, layout: slots.layout, cost: entry_cost, marks, guards }
}

fn class(scalar: Scalar) -> usize {
    match scalar {
        Scalar::F32 => 1,
        Scalar::F64 => 2,
        _ => 0,
    }
}

impl Lowering<'_> {
    fn blocks(&mut self) {
        let function = self.function;
        let mut is_target = vec![false; function.blocks.len()];
        for (index, block) in function.blocks.iter().enumerate() {
            let is_switch = matches!(block.exit().kind, Kind::Switch(_));
            block.targets.iter().for_each(|&to| is_target[to] |= to != index + 1 || is_switch);
        }
        is_target[0] = true;
        let is_watched = *native_stack::GROWS;
        let longest_run = if is_watched { WATCHED_RUN } else { SPRINT };
        // For each block, the most instructions since the last look at the native stack.
        let mut runs = vec![0; function.blocks.len()];
        for (index, block) in function.blocks.iter().enumerate() {
            self.block = index;
            if is_target[index] {
                self.place(index);
            }
            let (mut run, mut passes) = (runs[index], 0);
            for (at, inst) in block.insts.iter().enumerate() {
                (self.site, run) = (inst.site, run + 1);
                // Any amount may have run before a jump or a return comes here.
                let is_arrival = match at.checked_sub(1) {
                    Some(previous) => block.insts[previous].is_call(),
                    None => is_target[index],
                };
                if run > longest_run || is_watched && is_arrival {
                    self.emit(Key::Tick, &[]);
                    self.start_afresh();
                    run = 0;
                }
                match inst.kind {
                    Kind::Pass => {}
                    _ if inst.is_call() => self.call(inst, &block.insts[at - passes..at]),
                    _ if at + 1 == block.insts.len() => self.exit(inst, &block.targets),
                    _ => self.inst(inst),
                }
                passes = if inst.kind == Kind::Pass { passes + 1 } else { 0 };
            }
            block
                .targets
                .iter()
                .filter(|&&to| to > index)
                .for_each(|&to| runs[to] = runs[to].max(run));
        }
    }

    fn slot(&mut self, operand: Operand) -> u32 {
        self.slots.of(operand)
    }

    fn destination(&mut self, dst: Option<Reg>) -> u32 {
        dst.map_or(DISCARD, |dst| self.slot(dst.into()))
    }

    /// `A` if the accumulator for `scalar` has `operand`.
    fn mode(&mut self, operand: Operand, scalar: Scalar) -> Mode {
        let slot = operand.reg().map(|_| self.slot(operand));
        if self.accumulators[class(scalar)].is_some_and(|held| Some(held.slot) == slot) {
            A
        } else {
            M
        }
    }

    fn emit(&mut self, key: Key, fields: &[u32]) {
        let (start, is_target) =
            (self.out.fields.len() as u32, std::mem::take(&mut self.is_target));
        self.out.ops.push(MicroOp {
            key,
            fields: start,
            site: self.site,
            guard: self.guards.len().saturating_sub(1) as u32,
            is_target,
            is_temporary: false,
        });
        self.out.fields.extend(fields);
    }

    /// Emits `key` with the slots of `operands`, but for the one that `mode` has in the
    /// accumulator.
    fn emit_with(&mut self, key: Key, operands: &[Operand], mode: Mode) {
        self.emit(key, &[]);
        for (&operand, place) in operands.iter().zip([A, B, M]) {
            self.operand(operand, key::has(mode, place));
        }
    }

    /// Adds the field for an operand, unless it is in an accumulator.
    fn operand(&mut self, operand: Operand, is_acc: bool) {
        let slot = self.slot(operand);
        if !is_acc {
            self.out.fields.push(slot);
        } else if let Some(held) = self.accumulators.iter().flatten().find(|held| held.slot == slot)
        {
            self.out.ops[held.maker].is_temporary =
                operand.reg().is_some_and(|reg| self.is_temporary[reg.index()]);
        }
    }

    fn wide(&mut self, word: u64) {
        self.out.fields.extend([word as u32, (word >> 32) as u32]);
    }

    /// Adds the field for a result.
    fn give(&mut self, dst: Option<Reg>, scalar: Scalar) {
        let slot = self.destination(dst);
        self.give_to(slot, scalar);
    }

    fn give_to(&mut self, slot: u32, scalar: Scalar) {
        self.out.fields.push(slot);
        self.note_result(slot, scalar);
    }

    fn note_result(&mut self, slot: u32, scalar: Scalar) {
        self.accumulators = self.accumulators.map(|held| held.filter(|held| held.slot != slot));
        self.accumulators[class(scalar)] = Some(Held { slot, maker: self.out.ops.len() - 1 });
    }

    fn place(&mut self, label: Label) {
        self.out.labels[label] = self.out.ops.len() as u32;
        self.start_afresh();
    }

    /// Lets control come to the next micro-operation from elsewhere.
    fn start_afresh(&mut self) {
        (self.is_target, self.accumulators) = (true, [None; 3]);
    }
}
