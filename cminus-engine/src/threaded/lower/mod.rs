//! From register code to micro-operations.

mod call;
mod compute;
mod jump;

use super::cpu::{DISCARD, SCRATCH, native_stack};
use super::encode::{Label, MicroOp, Micros};
use super::key::{self, A, B, Key, M, Mode};
use super::slots::{self, Saves, Slots};
use super::{Entry, Job, SPRINT, batch};
use crate::ir::Operand::Const;
use crate::ir::{Function, Kind, Operand, Program, Reg, Site};
use cminus_runtime::Scalar;
use std::cell::OnceCell;

/// The most instructions between two looks at the native stack, if handlers keep their frames.
const WATCHED_RUN: u32 = 8;

pub struct Lowered {
    pub micros: Micros,
    /// Their starts are labels.
    pub entries: Vec<Entry>,
    pub outsides: Vec<Job>,
    pub slots: Vec<u64>,
    pub widest_frame: usize,
}

struct Lowering<'a> {
    program: &'a Program,
    out: Micros,
    entries: Vec<Entry>,
    outsides: Vec<Job>,
    slots: Slots,
    widest_frame: usize,

    // Of the current function:
    id: usize,
    block: usize,
    site: Site,
    homes: Vec<Option<u32>>,
    saves: Saves,
    /// The most instructions that can run from its start to that of each block, going forwards.
    distances: Vec<u32>,
    /// For each register, whether it is assigned once and read once.
    is_temporary: Vec<bool>,
    /// For integers, `float` and `double`: the slot whose value the accumulator has, and the
    /// micro-operation that gave it.
    accumulators: [Option<(u32, usize)>; 3],
    is_target: bool,
}

pub fn lower(program: &Program) -> Lowered {
    let mut lowering = Lowering {
        program,
        out: Micros::default(),
        entries: Vec::new(),
        outsides: Vec::new(),
        slots: Slots::new(program.arrays.end),
        widest_frame: 1,
        id: 0,
        block: 0,
        site: Site(0),
        homes: Vec::new(),
        is_temporary: Vec::new(),
        saves: Saves::Live(Vec::new()),
        distances: Vec::new(),
        accumulators: [None; 3],
        is_target: true,
    };
    lowering.emit(Key::Halt, &[]);
    let distances: Vec<_> =
        program.functions.iter().map(|function| lowering.declare(function)).collect();
    for (id, (function, distances)) in program.functions.iter().zip(distances).enumerate() {
        (lowering.id, lowering.distances) = (id, distances);
        lowering.function(function);
    }
    let Lowering { out, entries, outsides, slots, widest_frame, .. } = lowering;
    Lowered { micros: out, entries, outsides, slots: slots.words, widest_frame }
}

fn class(scalar: Scalar) -> usize {
    match scalar {
        Scalar::F32 => 1,
        Scalar::F64 => 2,
        _ => 0,
    }
}

impl Lowering<'_> {
    /// Gives a function its labels and the slots of its parameters. Gives its distances.
    fn declare(&mut self, function: &Function) -> Vec<u32> {
        let distances = crate::flow::distances(function);
        let mut params = Vec::<(u32, Option<u32>)>::new();
        for size in &function.params {
            match (params.last_mut(), self.slots.fresh()) {
                (Some(pointer), slot) if size.is_some() => pointer.1 = Some(slot),
                (_, slot) => params.push((slot, None)),
            }
        }
        let (start, cost) =
            (self.out.labels.len() as u32, distances[function.blocks.len()].div_ceil(2));
        self.entries.push(Entry { start, params, cost });
        self.out.labels.resize(start as usize + function.blocks.len(), 0);
        distances
    }

    fn param_slots(&self, id: usize) -> impl Iterator<Item = u32> {
        self.entries[id].params.iter().flat_map(|&(word, object)| [word].into_iter().chain(object))
    }

    fn function(&mut self, function: &Function) {
        self.homes = slots::global_homes(function);
        let counts = function.definitions().into_iter().zip(function.uses()).zip(&self.homes);
        self.is_temporary =
            counts.map(|(counts, global)| counts == (1, 1) && global.is_none()).collect();
        self.saves = slots::live_across_calls(function, self.program).map_or_else(
            || {
                let first = self.slots.end();
                (0..function.regs).for_each(|reg| _ = self.slot(Reg(reg).into()));
                Saves::All(first..self.slots.end())
            },
            Saves::Live,
        );
        let params: Vec<_> = self.param_slots(self.id).collect();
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
        let (mut loops, live_in) = (crate::flow::loops(function), OnceCell::new());
        for (index, block) in function.blocks.iter().enumerate() {
            self.block = index;
            if let Some(blocks) = loops.pop_if(|blocks| blocks.start == index) {
                let live_in = || live_in.get_or_init(|| crate::live_in(function)).as_deref();
                let plan = batch::plan(function, blocks, live_in, &mut |reg| self.slot(reg.into()));
                plan.into_iter().for_each(|batch| self.try_batch(batch));
            }
            if is_target[index] {
                self.place(self.label(index));
            }
            let (mut run, mut passes) = (runs[index], 0);
            for (at, inst) in block.insts.iter().enumerate() {
                (self.site, run) = (inst.site, run + 1);
                // Any amount may have run before a jump or a return comes here.
                let is_arrival = match at.checked_sub(1) {
                    Some(previous) => matches!(block.insts[previous].kind, Kind::Call(_)),
                    None => is_target[index],
                };
                if run > longest_run || is_watched && is_arrival {
                    self.emit(Key::Tick, &[]);
                    self.start_afresh();
                    run = 0;
                }
                match inst.kind {
                    Kind::Param(word) => self.param(params[word as usize], inst.dst),
                    Kind::Pass => {}
                    Kind::Call(_) | Kind::Outside(_) => {
                        self.call(inst, &block.insts[at - passes..at])
                    }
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

    /// A parameter stays in the slot that it is passed in, unless it has been given another.
    fn param(&mut self, passed: u32, dst: Option<Reg>) {
        let home = dst.map_or(passed, |dst| *self.homes[dst.index()].get_or_insert(passed));
        self.copy(passed, home);
    }

    fn slot(&mut self, operand: Operand) -> u32 {
        match operand {
            Const(word) => self.slots.constant(word),
            Operand::Reg(reg) => *self.homes[reg.index()].get_or_insert_with(|| self.slots.fresh()),
        }
    }

    fn destination(&mut self, dst: Option<Reg>) -> u32 {
        dst.map_or(DISCARD, |dst| self.slot(dst.into()))
    }

    /// `A` if the accumulator for `scalar` has `operand`.
    fn mode(&self, operand: Operand, scalar: Scalar) -> Mode {
        let slot = operand.reg().and_then(|reg| self.homes[reg.index()]);
        if self.accumulators[class(scalar)].is_some_and(|it| Some(it.0) == slot) { A } else { M }
    }

    fn emit(&mut self, key: Key, fields: &[u32]) {
        let (start, is_target) =
            (self.out.fields.len() as u32, std::mem::take(&mut self.is_target));
        self.out.ops.push(MicroOp {
            key,
            fields: start,
            site: self.site,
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
        } else if let Some(&(_, maker)) = self.accumulators.iter().flatten().find(|it| it.0 == slot)
        {
            self.out.ops[maker].is_temporary =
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
        self.accumulators.iter_mut().for_each(|it| _ = it.take_if(|it| it.0 == slot));
        self.accumulators[class(scalar)] = Some((slot, self.out.ops.len() - 1));
    }

    fn label(&self, block: usize) -> Label {
        self.entries[self.id].start as Label + block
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
