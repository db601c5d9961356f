//! Finds a pointer's entry once, and keeps it until something may end its object.
//!
//! ```text
//! loop { x = load p; p = add p, 4 }    →    find 0, p; loop { x = load p via 0; p = add p, 4 }
//! ```
//!
//! An entry still holds if its `Find` dominates the access, and nothing that ends objects lies
//! between them, in the layout or in a loop that has begun since.

use super::Effects;
use crate::flow::{self, Dominators};
use crate::ir::Operand::Const;
use crate::ir::{Function, Inst, Kind, Local, Named, Reg, Via};
use crate::optimise::hoist::add_preheaders;
use cminus_runtime::{Op, Verified};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::ops::Range;

/// These bound the work here and in the check. A larger function looks up at each access.
const MAX_SIZE: usize = 20_000;
const MAX_LEVELS: i32 = 12;
/// How many blocks an entry is kept for, apart from those of a loop that it was found for.
const MAX_BLOCKS: usize = 64;
/// The most entries that are found before one loop.
const MAX_HOISTED: usize = 8;

/// Which entries pay their way on an engine.
#[derive(Clone, Copy, PartialEq)]
pub enum Keeping {
    /// Those of pointers that a loop indexes and leaves alone.
    Arrays,
    /// All, and through arithmetic.
    All,
}

/// That a register points into the object of an entry, from some block on.
#[derive(Clone, Copy)]
struct Known {
    entry: u32,
    block: usize,
    last_block: usize,
}

struct Entries<'a> {
    source: &'a Verified,
    effects: &'a Effects,
    keeping: Keeping,
    dominators: Dominators,
    definitions: Vec<u32>,
    known: Vec<Option<Known>>,
    count: u32,
    /// The entries with lower numbers are forgotten.
    oldest: u32,
}

pub fn keep(function: &mut Function, source: &Verified, effects: &Effects, keeping: Keeping) {
    if function.size() > MAX_SIZE
        || !function.insts().any(|inst| keeping.pointer_of(inst).is_some())
    {
        return;
    }
    function.blocks.iter_mut().enumerate().for_each(|(place, block)| block.rank = place);
    add_preheaders(function);
    let (dominators, known) = (Dominators::of(function), vec![None; function.regs as usize]);
    let definitions = function.definitions();
    let mut entries =
        Entries { source, effects, keeping, dominators, definitions, known, count: 0, oldest: 0 };
    let (mut loops, depths) = (flow::loops(function), flow::loop_depths(function));
    for index in 0..function.blocks.len() {
        if let Some(blocks) = loops.pop_if(|blocks| blocks.start == index) {
            entries.enter_loop(function, blocks, &depths);
        }
        for inst in std::mem::take(&mut function.blocks[index].insts) {
            entries.visit(inst, index, &function.locals, &mut function.blocks[index].insts);
        }
    }
}

impl Keeping {
    /// The pointer of an access that would use an entry.
    fn pointer_of(self, inst: &Inst) -> Option<Reg> {
        inst.access().filter(|access| self == Self::All || access.is_indexed())?;
        inst.args[0].reg()
    }

    /// Whether the entry of the first operand serves for the result too.
    fn stays_near(self, inst: &Inst) -> bool {
        let is_near = match (inst.kind, &inst.args[..]) {
            (Kind::Move, _) => true,
            (Kind::Index(step), _) => step.is_near,
            (Kind::Op(Op::LAdd), &[_, Const(bytes)]) => i32::try_from(bytes as i64).is_ok(),
            _ => false,
        };
        is_near && self == Self::All
    }

    fn parent_of(self, inst: &Inst) -> Option<Reg> {
        self.stays_near(inst).then(|| inst.args[0].reg())?
    }
}

impl Entries<'_> {
    fn ends_objects(&self, inst: &Inst, locals: &[Local]) -> bool {
        matches!(inst.kind, Kind::End(id) if !locals[id.index()].is_in_frame)
            || self.effects.may_free(inst.kind)
    }

    fn entry(&self, pointer: Reg, block: usize) -> Option<Known> {
        self.known[pointer.index()].filter(|known| {
            known.entry >= self.oldest
                && block <= known.last_block
                && self.dominators.dominates(known.block, block)
        })
    }

    /// A `Find` of `pointer`, which is to go in `block`.
    fn find(&mut self, pointer: Reg, user: &Inst, block: usize, last_block: usize) -> Inst {
        self.known[pointer.index()] = Some(Known { entry: self.count, block, last_block });
        self.count += 1;
        Inst::new(Kind::Find(self.count - 1), None, &[pointer.into()], user.site)
    }

    fn visit(&mut self, mut inst: Inst, block: usize, locals: &[Local], out: &mut Vec<Inst>) {
        if let Some(pointer) = self.keeping.pointer_of(&inst) {
            if self.keeping == Keeping::All && self.entry(pointer, block).is_none() {
                out.push(self.find(pointer, &inst, block, block + MAX_BLOCKS));
            }
            if let Some((known, access)) = self.entry(pointer, block).zip(inst.access_mut()) {
                access.via = Via::Found(known.entry);
            }
        }
        let parent = self.keeping.parent_of(&inst);
        if let Some(dst) = inst.dst.filter(|&dst| Some(dst) != parent) {
            let inherited = parent.and_then(|parent| self.entry(parent, block));
            let own = self
                .entry(dst, block)
                .filter(|own| inherited.is_some_and(|known| known.entry == own.entry));
            self.known[dst.index()] = own.or(inherited.map(|known| Known { block, ..known }));
        }
        // The entry of a global is known, so it costs nothing to have it at hand.
        if let (Some(dst), Some(&pointer @ Const(address))) = (inst.dst, inst.args.first())
            && self.keeping.stays_near(&inst)
            && Named::global(address, self.source).is_some()
        {
            out.push(
                self.find(dst, &inst, block, block + MAX_BLOCKS)
                    .with(Kind::Find(self.count - 1), &[pointer]),
            );
        }
        if self.ends_objects(&inst, locals) {
            self.oldest = self.count;
        }
        out.push(inst);
    }

    /// Forgets what the loop changes, and looks up what it does not in the block before it.
    fn enter_loop(&mut self, function: &mut Function, blocks: Range<usize>, depths: &[i32]) {
        let insts = || function.blocks[blocks.clone()].iter().flat_map(|block| &block.insts);
        if depths[blocks.start] > MAX_LEVELS
            || insts().any(|inst| self.ends_objects(inst, &function.locals))
        {
            return self.oldest = self.count;
        }
        // Each register that is given another object, with the pointer that it then comes from.
        let mut changed = FxHashMap::default();
        for (inst, dst) in insts().filter_map(|inst| Some((inst, inst.dst?))) {
            // In `t = p + 1; p = t`, the pointer comes from itself.
            let parent =
                self.keeping.parent_of(inst).and_then(|parent| match changed.get(&parent) {
                    Some(&earlier) if self.definitions[parent.index()] == 1 => earlier,
                    _ => Some(parent),
                });
            if parent != Some(dst) {
                changed.entry(dst).and_modify(|first| *first = None).or_insert(parent);
                self.known[dst.index()] = None;
            }
        }
        let (header, before) = (blocks.start, blocks.start.saturating_sub(1));
        if before == header || !self.dominators.dominates(before, header) {
            return;
        }
        let mut users = Vec::new();
        for index in blocks.clone().filter(|&index| self.dominators.dominates(header, index)) {
            for inst in &function.blocks[index].insts {
                let line = std::iter::successors(self.keeping.pointer_of(inst), |reg| {
                    *changed.get(reg)?
                });
                let root = line.take(4).find(|reg| !changed.contains_key(reg));
                users.extend(root.map(|root| (depths[index], root, *inst)));
            }
        }
        users.sort_by_key(|&(depth, ..)| Reverse(depth));
        let (last_block, mut finds) = (blocks.end + MAX_BLOCKS, Vec::new());
        for (_, root, user) in users {
            if finds.len() < MAX_HOISTED
                && self.entry(root, before).is_none_or(|known| known.last_block < blocks.end)
            {
                finds.push(self.find(root, &user, before, last_block));
            }
        }
        let insts = &mut function.blocks[before].insts;
        insts.splice(insts.len() - 1..insts.len() - 1, finds);
    }
}
