//! One turn of a loop as steps without branches, found by running it on symbols.

use super::{Id, Place, Step};
use crate::ir::{Block, Function, Inst, Kind, Operand, Reg};
use crate::optimise::inverse;
use cminus_runtime::Op;
use rustc_hash::FxHashMap;
use std::ops::Range;

#[derive(Default)]
pub struct Turn {
    pub steps: Vec<Step>,
    known: FxHashMap<Step, Id>,
    pub stores: Vec<(Place, Id)>,
    /// The step that says whether another turn follows.
    pub test: Id,
    /// Each register that one turn hands to the next, as it is before and after.
    pub carried: Vec<(Id, Id)>,
}

/// One way through the turn, as far as some block.
#[derive(Clone, Default)]
struct Path {
    /// Whether it is taken, unless it always is.
    mask: Option<Id>,
    /// The registers that it has assigned, the latest last.
    assigned: Vec<(Reg, Id)>,
}

struct Walk<'a> {
    turn: Turn,
    slot: &'a mut dyn FnMut(Reg) -> u32,
}

impl Turn {
    /// `None` unless `blocks` only compute, load and store, and leave only by their loop's test.
    pub fn of(
        function: &Function,
        blocks: Range<usize>,
        live_in: &[Vec<Reg>],
        slot: &mut dyn FnMut(Reg) -> u32,
    ) -> Option<Self> {
        let (mut walk, mut test) = (Walk { turn: Self::default(), slot }, None);
        // The paths that have been followed so far, each with the block that it leads to.
        let mut open = vec![(blocks.start, Path::default())];
        let mut finished = Vec::new();
        for index in blocks.clone() {
            let arriving = open.extract_if(.., |it| it.0 == index).map(|it| it.1).collect();
            let mut path = walk.join(arriving, &live_in[index])?;
            path.mask.take_if(|_| open.is_empty() && finished.is_empty());
            let block @ Block { targets, .. } = &function.blocks[index];
            block.body().iter().try_for_each(|inst| walk.inst(inst, &mut path))?;

            let is_ahead = |to: &usize| (index + 1..blocks.end).contains(to);
            match (block.exit().kind, &block.exit().args[..], &targets[..]) {
                (Kind::Jump, _, [to]) if is_ahead(to) => open.push((*to, path)),
                (Kind::Branch(op), &[a, b], &[then, otherwise]) => {
                    let (a, b) = (walk.value(a, &path), walk.value(b, &path));
                    let ways = [(op, then), (inverse(op), otherwise)];
                    if targets.iter().all(is_ahead) {
                        open.extend(ways.map(|(op, to)| (to, walk.only_if(op, a, b, &path))));
                    } else {
                        let (op, _) = ways.into_iter().find(|way| way.1 == blocks.start)?;
                        let own = walk.turn.add(Step::While(op, a, b));
                        (*test.get_or_insert(own) == own).then_some(())?;
                        finished.push(path);
                    }
                }
                _ => return None,
            }
        }
        let last = walk.join(finished, &live_in[blocks.start])?;
        for &reg in &live_in[blocks.start] {
            if last.assigned.iter().any(|it| it.0 == reg) {
                let change = [&Path::default(), &last].map(|path| walk.value(reg.into(), path));
                walk.turn.carried.push(change.into());
            }
        }
        Some(Self { test: test?, ..walk.turn })
    }

    /// Gives the step that is already there, if one is.
    pub fn add(&mut self, step: Step) -> Id {
        match step {
            Step::Select(_, a, b) if a == b => a,
            _ => *self.known.entry(step).or_insert_with(|| {
                self.steps.push(step);
                self.steps.len() - 1
            }),
        }
    }

    /// Where `mask` is zero, it stores what is there already.
    fn store(&mut self, place: Place, mut value: Id, mask: Option<Id>) {
        let replaced = self.stores.pop_if(|last| last.0 == place).map(|last| last.1);
        if let Some(mask) = mask {
            let old = replaced.unwrap_or_else(|| self.load(place));
            value = self.add(Step::Select(mask, value, old));
        }
        self.stores.push((place, value));
    }

    /// Two loads of one place are one step, which comes after all the stores that either does.
    fn load(&mut self, place: Place) -> Id {
        let id = self.add(Step::Load(place, 0));
        self.steps[id] = Step::Load(place, self.stores.len());
        id
    }
}

impl Walk<'_> {
    fn value(&mut self, operand: Operand, path: &Path) -> Id {
        match operand {
            Operand::Const(word) => self.turn.add(Step::Const(word)),
            Operand::Reg(reg) => match path.assigned.iter().rfind(|it| it.0 == reg) {
                Some(&(_, value)) => value,
                None => self.turn.add(Step::Slot((self.slot)(reg))),
            },
        }
    }

    fn inst(&mut self, inst: &Inst, path: &mut Path) -> Option<()> {
        // An operand that is not there stands for the last, so that it varies no more than they do.
        let [a, b, c] = [0, 1, 2].map(|index| {
            inst.args.get(index).or(inst.args.last()).map_or(0, |&arg| self.value(arg, path))
        });
        let place = |element| Place { element, object: a, index: b };
        let value = match inst.kind {
            Kind::Move => a,
            Kind::Op(op) => self.turn.add(Step::Op(op, a, b)),
            Kind::Select => self.turn.add(Step::Select(a, b, c)),
            Kind::Read(global) => self.turn.add(Step::Slot(global)),
            Kind::Load(element) => self.turn.load(place(element)),
            Kind::Check => self.turn.add(Step::Check(a, b)),
            Kind::Store(element) => {
                self.turn.store(place(element), c, path.mask);
                c
            }
            _ => return None,
        };
        path.assigned.extend(inst.dst.map(|dst| (dst, value)));
        Some(())
    }

    fn only_if(&mut self, test: Op, a: Id, b: Id, path: &Path) -> Path {
        let holds = self.turn.add(Step::Op(test, a, b));
        let mask = path.mask.map_or(holds, |mask| self.turn.add(Step::Op(Op::LAnd, mask, holds)));
        Path { mask: Some(mask), assigned: path.assigned.clone() }
    }

    /// The one path that is whichever of `paths` is taken, as far as the `live` registers go.
    fn join(&mut self, mut paths: Vec<Path>, live: &[Reg]) -> Option<Path> {
        let mut joined = paths.pop()?;
        for path in paths {
            let (mask, mut assigned) = (path.mask?, Vec::new());
            for &reg in live {
                if [&path, &joined].iter().any(|it| it.assigned.iter().any(|it| it.0 == reg)) {
                    let [a, b] = [&path, &joined].map(|path| self.value(reg.into(), path));
                    assigned.push((reg, self.turn.add(Step::Select(mask, a, b))));
                }
            }
            joined =
                Path { mask: Some(self.turn.add(Step::Op(Op::LOr, mask, joined.mask?))), assigned };
        }
        Some(joined)
    }
}
