//! Runs batches.

use super::access::{Access, Indices};
use super::line::Line;
use super::vectors::with_vectors;
use super::{Batch, Carried, Id, Place, Step, WIDTH, lanes};
use crate::ir;
use cminus_runtime::{Memory, Value, World};

/// Fewer turns are quicker one at a time.
const NARROWEST: usize = 24;
/// After a batch has come to nothing, its loop begins this many times before it is tried again.
const PATIENCE: u64 = 64;

/// A machine's room for batches.
#[derive(Default)]
pub struct Columns {
    columns: Vec<Column>,
    /// Each load of this batch with the number of stores before it, and then each store.
    accesses: Vec<(Access, usize)>,
}

#[derive(Clone)]
struct Column {
    line: Option<Line>,
    /// How many of the words are that line's, written out.
    written: usize,
    words: [u64; WIDTH],
}

impl Batch {
    /// Runs as many turns as it can, within the fuel. Gives how often the loop should begin before
    /// the next try.
    pub fn run(&self, room: &mut Columns, world: &mut World) -> u64 {
        if room.columns.len() < self.steps.len() {
            let blank = Column { line: None, written: 0, words: [0; _] };
            room.columns.resize(self.steps.len(), blank);
        }
        let (mut width, mut wait) = (WIDTH, PATIENCE);
        while world.fuel >= width as i64 * i64::from(self.cost)
            && let Some((turns, left)) = self.once(width, room, world.memory)
        {
            world.fuel -= turns as i64 * i64::from(self.cost);
            (width, wait) = (turns, 1);
            if left < NARROWEST {
                break;
            }
        }
        wait
    }

    /// Runs up to `turns`, or changes nothing. Gives how many ran, and how many are left.
    fn once(
        &self,
        mut turns: usize,
        room: &mut Columns,
        memory: &mut Memory,
    ) -> Option<(usize, usize)> {
        let (Columns { columns, accesses }, mut count) = (room, 0);
        accesses.clear();
        for (id, &step) in self.steps.iter().enumerate() {
            let (inputs, [out, ..]) = columns.split_at_mut(id) else { return None };
            let line = |id: Id| inputs[id].line;
            match step {
                Step::Const(word) => out.set(Line::flat(word)),
                Step::Slot(slot) => out.set(Line::flat(memory.word(slot))),
                Step::Running(Carried { slot, op, change }) => {
                    let first = memory.word(slot);
                    match line(change).and_then(|it| Line::carried(op, first, it, turns)) {
                        Some(line) => out.set(line),
                        None => {
                            _ = lanes::total(
                                op,
                                first,
                                inputs[change].spell(turns),
                                out.fresh(turns),
                            )
                        }
                    }
                }
                Step::Op(op, a, b) => {
                    match line(a).zip(line(b)).and_then(|(a, b)| Line::apply(op, a, b, turns)) {
                        Some(line) => out.set(line),
                        None => {
                            let constant = line(b).and_then(Line::constant);
                            lanes::apply(
                                op,
                                spell(inputs, [a, b], turns),
                                constant,
                                out.fresh(turns),
                            )?;
                        }
                    }
                }
                Step::Select(test, a, b) => {
                    lanes::select(spell(inputs, [test, a, b], turns), out.fresh(turns))
                }
                Step::Load(place, stores) => {
                    let (access, indices) = access(inputs, place, turns)?;
                    if line(place.index).is_some_and(|index| index.step == 0) {
                        access.load(memory.bytes(), indices, out.fresh(1));
                        out.set(Line::flat(out.words[0]));
                    } else {
                        access.load(memory.bytes(), indices, out.fresh(turns));
                    }
                    accesses.push((access, stores));
                }
                Step::Check(object, index) => {
                    _ = inputs[index].indices(turns).within(inputs[object].object()?)?
                }
                Step::While(test, counter, limit) => {
                    count = line(counter)?.turns_while(test, line(limit)?.constant()?)?;
                    turns = Some(turns.min(count)).filter(|&turns| turns >= NARROWEST)?;
                }
            }
        }

        let loads = accesses.len();
        for (number, &(place, _)) in self.stores.iter().enumerate() {
            let (store, _) = access(columns, place, turns)?;
            let limits =
                accesses.iter().map(|(it, stores)| it.turns_before(&store, number < *stores));
            turns = Some(limits.fold(turns, usize::min)).filter(|&turns| turns >= NARROWEST)?;
            accesses.push((store, number));
        }
        for (&(place, value), (store, _)) in self.stores.iter().zip(&accesses[loads..]) {
            columns[value].spell(turns);
            let (indices, words) =
                (columns[place.index].indices(turns), &columns[value].words[..turns]);
            store.store(memory.bytes_mut(), indices, words);
        }
        for &Carried { slot, op, change } in &self.carried {
            let first = memory.word(slot);
            let counter = columns[change].line.and_then(|it| Line::carried(op, first, it, turns));
            let total = || lanes::total(op, first, columns[change].spell(turns), &mut []);
            memory.set_word(slot, counter.map_or_else(total, |line| line.at(turns)));
        }
        Some((turns, count - turns))
    }
}

impl Column {
    fn set(&mut self, line: Line) {
        if self.line.replace(line) != Some(line) {
            self.written = 0;
        }
    }

    /// Its words, to be filled.
    fn fresh(&mut self, turns: usize) -> &mut [u64] {
        self.line = None;
        &mut self.words[..turns]
    }

    /// Its words, even if it is a line.
    fn spell(&mut self, turns: usize) -> &[u64] {
        if let Some(line) = self.line.filter(|_| self.written < turns) {
            let words = self.words[..turns].iter_mut().enumerate();
            with_vectors(|| words.for_each(|(turn, word)| *word = line.at(turn)));
            self.written = turns;
        }
        &self.words[..turns]
    }

    fn indices(&self, turns: usize) -> Indices<'_> {
        Indices { line: self.line, words: &self.words[..turns] }
    }

    fn object(&self) -> Option<Value> {
        Some(ir::pointer(0, self.line?.constant()?))
    }
}

fn spell<const N: usize>(columns: &mut [Column], ids: [Id; N], turns: usize) -> [&[u64]; N] {
    ids.iter().for_each(|&id| _ = columns[id].spell(turns));
    ids.map(|id| &columns[id].words[..turns])
}

#[inline(always)]
fn access(columns: &[Column], place: Place, turns: usize) -> Option<(Access, Indices<'_>)> {
    let indices = columns[place.index].indices(turns);
    Some((Access::new(place.element, columns[place.object].object()?, indices)?, indices))
}
