//! Calls.

use super::key::{MANY, RANGE};
use super::{A, Job, Key, Label, Lowering, SCRATCH, Saves, batch::Batch};
use crate::ir::{Inst, Kind};
use cminus_runtime::{Op, Scalar};
use rustc_hash::FxHashMap;

impl Lowering<'_> {
    pub(super) fn call(&mut self, inst: &Inst, passes: &[Inst]) {
        // The fuel may run out during it, so the next operation is a place to resume at.
        self.start_afresh();
        match inst.kind {
            Kind::Call(id) => self.call_function(id.index(), inst, passes),
            Kind::Outside(outside) => {
                self.emit(Key::Outside, &[self.outsides.len() as u32, passes.len() as u32]);
                self.outsides.push(Job::Outside(outside));
                for word in passes.iter().flat_map(Inst::passed_pair) {
                    self.operand(word, false);
                }
                self.start_afresh();
            }
            _ => {}
        }
        self.give(inst.dst, Scalar::I64);
    }

    /// On the way into the loop that starts here, runs `batch`, unless that lately came to nothing.
    pub(super) fn try_batch(&mut self, batch: Batch) {
        let (wait, zero) = (self.slots.starting_as(1), self.slots.constant(0));
        self.emit(Key::Bump(Op::LAdd), &[wait, -1_i32 as u32]);
        self.emit(Key::Branch { test: Op::LNe, back: false, mode: A }, &[zero]);
        self.target(self.label(self.block), 0);
        self.start_afresh();
        self.emit(Key::Outside, &[self.outsides.len() as u32, 0, wait]);
        self.outsides.push(Job::Batch(batch));
    }

    fn call_function(&mut self, id: usize, inst: &Inst, passes: &[Inst]) {
        let (program, params) = (self.program, Vec::from_iter(self.param_slots(id)));
        let recurses = program.functions[id]
            .cycle
            .is_some_and(|it| program.functions[self.id].cycle == Some(it));
        // How many slots to save, how the handlers are told which, and the fields that tell them.
        let (count, saves, saved) = match &mut self.saves {
            _ if !recurses => (0, 0, Vec::new()),
            Saves::All(slots) => (slots.len() / 8, RANGE, vec![slots.start]),
            Saves::Live(lists) => {
                let regs = lists.pop().into_iter().flatten();
                let mut saved = Vec::from_iter(regs.map(|reg| self.slot(reg.into())));
                // A register that lives in a global is dead here, and the callee may change that.
                saved.retain(|&slot| slot >= program.arrays.end);
                (saved.len(), saved.len().min(MANY), saved)
            }
        };
        let args = passes.iter().flat_map(|pass| pass.args.iter()).map(|&arg| self.slot(arg));
        let moves = untangle(args.zip(params).collect());
        self.widest_frame = self.widest_frame.max(count + 1);

        let (depth, count) = (program.sites.depth(inst.site), count as u32);
        self.emit(Key::Call { saves, moves: moves.len().min(MANY) }, &[depth]);
        self.target(self.entries[id].start as Label, self.entries[id].cost + count / 2);
        self.out.fields.extend([count].iter().chain(&saved));
        self.out.fields.push(moves.len() as u32);
        self.out.fields.extend(moves.into_iter().flat_map(<[u32; 2]>::from));
        self.start_afresh();
        self.emit(Key::Land { saves }, &[depth, count]);
        self.out.fields.extend(saved.into_iter().rev());
    }
}

/// Orders moves `(from, to)` that are meant to happen at once, so that they can happen in turn.
fn untangle(mut moves: Vec<(u32, u32)>) -> Vec<(u32, u32)> {
    moves.retain(|(from, to)| from != to);
    let mut readers = FxHashMap::<u32, usize>::default();
    moves.iter().for_each(|&(from, _)| *readers.entry(from).or_default() += 1);
    let mut ordered = Vec::with_capacity(moves.len());
    while let Some(&(_, blocked)) = moves.first() {
        let before = moves.len();
        moves.retain(|&(from, to)| {
            let is_free = readers.get(&to).is_none_or(|&count| count == 0);
            if is_free {
                ordered.push((from, to));
                readers.entry(from).and_modify(|count| *count -= 1);
            }
            !is_free
        });
        // Only cycles are left, so one value steps aside.
        if moves.len() == before {
            ordered.push((blocked, SCRATCH));
            moves.iter_mut().filter(|it| it.0 == blocked).for_each(|it| it.0 = SCRATCH);
            readers.remove(&blocked);
        }
    }
    ordered
}
