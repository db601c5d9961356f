//! Decides whether a loop can run in batches, and puts its steps in order.

use super::turn::Turn;
use super::vectors::has_vectors;
use super::{Batch, Carried, Id, Place, Step};
use crate::ir::{Function, Kind, Reg};
use crate::optimise::mirror;
use cminus_runtime::Op;
use std::ops::Range;

/// The most instructions in such a loop, which bounds the time to plan it.
const MAX_SIZE: usize = 96;

/// `live_in` is asked only if the loop looks promising. `slot` says where a register lives.
pub fn plan<'a>(
    function: &Function,
    blocks: Range<usize>,
    live_in: impl FnOnce() -> Option<&'a [Vec<Reg>]>,
    slot: &mut dyn FnMut(Reg) -> u32,
) -> Option<Batch> {
    let cost = cost(function, blocks.clone()).filter(|_| has_vectors())?;
    let mut turn = Turn::of(function, blocks, live_in()?, slot)?;
    let (count, mut carried) = (turn.steps.len(), Vec::new());
    for (variable, next) in turn.carried.clone() {
        let Step::Slot(slot) = turn.steps[variable] else { return None };
        let sum = as_sum(&mut turn, variable, next, count);
        let own = Carried { slot, op: sum.map(|it| it.0), change: sum.map_or(next, |it| it.1) };
        turn.steps[variable] = Step::Running(own);
        carried.push(own);
    }

    let mut order = Order { steps: Vec::new(), places: vec![Placed::Not; turn.steps.len()] };
    // The test goes first, so that no other step runs past the loop's end.
    order.place(&turn, turn.test)?;
    // What can trap is needed even if nothing reads it.
    for (id, step) in turn.steps.iter().enumerate() {
        let divides = matches!(step, Step::Op(op, ..) if op.divides());
        if divides || matches!(step, Step::Load(..) | Step::Check(..)) {
            order.place(&turn, id)?;
        }
    }
    for Carried { change, .. } in &mut carried {
        *change = order.place(&turn, *change)?;
    }
    let mut stores = Vec::new();
    for &(place, value) in &turn.stores {
        let [object, index, value] =
            [place.object, place.index, value].map(|id| order.place(&turn, id));
        stores.push((Place { object: object?, index: index?, ..place }, value?));
    }
    Some(Batch { steps: order.steps.into_iter().map(|it| it.0).collect(), stores, carried, cost })
}

/// The fuel for a turn, unless the loop is plainly unfit. A batch runs every branch, so it pays
/// only if no way through the loop is much shorter than all of it.
fn cost(function: &Function, blocks: Range<usize>) -> Option<u32> {
    let (mut size, mut shortest) = (0, usize::MAX);
    let mut distances = vec![usize::MAX; Some(blocks.len()).filter(|&len| len <= MAX_SIZE)?];
    distances[0] = 0;
    for (index, block) in function.blocks[blocks.clone()].iter().enumerate() {
        size += block.insts.len();
        let is_slow = |kind| matches!(kind, Kind::Op(op) if op.is_math()) && blocks.len() > 1;
        if size > MAX_SIZE || block.insts.iter().any(|it| it.is_call() || is_slow(it.kind)) {
            return None;
        }
        let end = distances[index].saturating_add(block.insts.len());
        for to in block.targets.iter().filter(|to| blocks.contains(to)) {
            let distance =
                if *to == blocks.start { &mut shortest } else { &mut distances[to - blocks.start] };
            *distance = end.min(*distance);
        }
    }
    (size <= shortest.saturating_mul(2)).then_some(size as u32)
}

/// `next` as `variable` plus something: the kind of addition, and that something. Only the first
/// `count` steps are the turn's own.
fn as_sum(turn: &mut Turn, variable: Id, next: Id, count: usize) -> Option<(Op, Id)> {
    match turn.steps[next] {
        // Floats round, so their sums cannot be regrouped.
        Step::Op(op @ (Op::FAdd | Op::DAdd), a, b) if a == variable => return Some((op, b)),
        Step::Op(op @ (Op::FAdd | Op::DAdd), a, b) if b == variable => return Some((op, a)),
        _ => {}
    }
    let zero = turn.add(Step::Const(0));
    let groups = [(Op::Add, Op::Sub), (Op::LAdd, Op::LSub), (Op::LXor, Op::LXor)];
    groups.into_iter().find_map(|(add, subtract)| {
        // For each step that is `variable` plus something, that something.
        let mut added = vec![None; count];
        added[variable] = Some(zero);
        for id in variable + 1..=next {
            let of = |id: Id| added[id];
            added[id] = match turn.steps[id] {
                Step::Op(op, a, b) if op == add => {
                    let sum = of(a).map(|it| (it, b)).or(of(b).map(|it| (it, a)));
                    sum.map(|(x, y)| if x == zero { y } else { turn.add(Step::Op(op, x, y)) })
                }
                Step::Op(op, a, b) if op == subtract => {
                    of(a).map(|it| turn.add(Step::Op(op, it, b)))
                }
                Step::Select(test, a, b) => {
                    of(a).zip(of(b)).map(|(a, b)| turn.add(Step::Select(test, a, b)))
                }
                _ => None,
            };
        }
        Some((add, added[next]?))
    })
}

/// How a column changes from turn to turn.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Varies {
    Never,
    WithCounters,
    WithData,
}

#[derive(Clone, Copy)]
enum Placed {
    Not,
    Waiting,
    At(Id),
}

/// The steps that are needed, each after its inputs.
struct Order {
    steps: Vec<(Step, Varies)>,
    places: Vec<Placed>,
}

impl Order {
    /// `None` if the step needs its own result from an earlier turn, or is a test that does not
    /// count.
    fn place(&mut self, turn: &Turn, id: Id) -> Option<Id> {
        match self.places[id] {
            Placed::At(place) => return Some(place),
            Placed::Waiting => return None,
            Placed::Not => self.places[id] = Placed::Waiting,
        }
        let (mut step, mut varies) = (turn.steps[id], Varies::Never);
        for input in step.inputs() {
            *input = self.place(turn, *input)?;
            varies = varies.max(self.steps[*input].1);
        }
        match (step, varies) {
            (Step::Running(..), Varies::Never) => varies = Varies::WithCounters,
            (Step::Running(..) | Step::Load(..), Varies::WithCounters) => varies = Varies::WithData,
            (Step::While(op, a, b), _) => {
                step = match (self.steps[a].1, self.steps[b].1) {
                    (Varies::WithCounters, Varies::Never) => step,
                    (Varies::Never, Varies::WithCounters) => Step::While(mirror(op)?, b, a),
                    _ => return None,
                }
            }
            _ => {}
        }
        self.places[id] = Placed::At(self.steps.len());
        self.steps.push((step, varies));
        Some(self.steps.len() - 1)
    }
}
