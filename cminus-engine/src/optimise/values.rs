//! Follows values forwards: propagates copies and constants, simplifies, and reuses what is
//! computed, loaded, checked or tested already.
//!
//! ```text
//! n = 4; a = times i, n; b = times i, 4; x = add a, b    →    a = times i, 4; x = add a, a
//! ```
//!
//! An earlier instruction still holds if its block dominates this one, and none of its registers
//! was assigned since, in the layout or anywhere in a loop that has begun since.

use super::aliases::Aliases;
use super::simplify::{Facts, inverse, most, simplify};
use super::tidy;
use crate::flow::{self, Dominators};
use crate::ir::{Access, Args, Block, Function, Inst, Kind, LocalId, Operand, Reg};
use cminus_runtime::{Op, Verified};
use rustc_hash::FxHashMap;

/// How many loads and stores are remembered at once.
const REMEMBERED: usize = 16;
/// Inside this many loops, nothing is known at the start of one more, which keeps the work linear.
const MAX_LEVELS: i32 = 12;

/// An instruction that has run.
#[derive(Clone, Copy)]
struct Fact {
    inst: Inst,
    block: usize,
    time: u32,
}

struct Values<'a> {
    aliases: Aliases<'a>,
    /// For each local, whether its end has been passed, and its bytes.
    has_ended: Vec<bool>,
    sizes: Vec<u32>,
    dominators: Dominators,
    block: usize,
    time: u32,
    /// No fact from before this time holds.
    horizon: u32,
    facts: Vec<Fact>,
    /// For each register: when it was last assigned, by which fact, and the most that made it.
    assigned: Vec<(u32, usize, u64)>,
    computed: FxHashMap<(Kind, Args), usize>,
    /// The loads, stores, reads and writes whose values memory still holds.
    in_memory: Vec<usize>,
}

const NO_FACT: usize = usize::MAX;

pub fn run(function: &mut Function, tables: &[Vec<i64>], source: &Verified) {
    let (mut loops, depths, size) =
        (flow::loops(function), flow::loop_depths(function), function.size());
    let mut values = Values {
        aliases: Aliases::of(function, source),
        has_ended: vec![false; function.locals.len()],
        sizes: function.locals.iter().map(|local| local.extent.size).collect(),
        dominators: Dominators::of(function),
        block: 0,
        time: 1,
        horizon: 0,
        facts: Vec::with_capacity(size),
        assigned: vec![(0, NO_FACT, 0); function.regs as usize],
        computed: FxHashMap::with_capacity_and_hasher(size, Default::default()),
        in_memory: Vec::new(),
    };
    let (predecessors, mut has_folded) = (flow::predecessors(function), false);
    let mut exit_times = Vec::new();
    for (index, &depth) in depths[..function.blocks.len()].iter().enumerate() {
        values.block = index;
        if let Some(range) = loops.pop_if(|range| range.start == index) {
            let range = if depth > MAX_LEVELS { None } else { Some(range) };
            values.enter_loop(
                range.map(|blocks| function.blocks[blocks].iter().flat_map(|block| &block.insts)),
            );
        }
        if let [from] = predecessors[index][..] {
            values.follow(&function.blocks[from], exit_times[from], index);
        }
        let block = &mut function.blocks[index];
        block.insts.retain_mut(|inst| values.visit(inst));
        exit_times.push(values.time);
        let way = match (block.exit().kind, &block.exit().args[..]) {
            (Kind::Branch(op), &[Operand::Const(a), Operand::Const(b)]) => {
                usize::from(op.apply(a, b) == Some(0))
            }
            (Kind::Branch(op), _) if values.is_known(op, block.exit().args) => 0,
            (Kind::Branch(op), _) if values.is_known(inverse(op), block.exit().args) => 1,
            (Kind::Switch(table), &[Operand::Const(n)]) => {
                tables[table as usize].binary_search(&(n as i64)).map_or(0, |case| case + 1)
            }
            _ => continue,
        };
        block.end_with_jump(block.targets[way]);
        has_folded = true;
    }
    if has_folded {
        tidy::drop_unreachable(function);
    }
}

impl Values<'_> {
    /// Forgets what the loop's instructions assign, or if they are not given, everything.
    fn enter_loop<'a>(&mut self, insts: Option<impl Iterator<Item = &'a Inst>>) {
        self.time += 1;
        // The fuel may run out here, and Rust may then change any global.
        self.in_memory.clear();
        let Some(insts) = insts else { return self.horizon = self.time };
        for inst in insts {
            if let Some(dst) = inst.dst {
                self.assigned[dst.index()] = (self.time, NO_FACT, 0);
            } else if let Kind::End(local) = inst.kind {
                self.has_ended[local.index()] = true;
            }
        }
    }

    /// Notes the test that held at `time`, on the only way to block `to`.
    fn follow(&mut self, from: &Block, time: u32, to: usize) {
        let (Kind::Branch(op), &[then, otherwise]) = (from.exit().kind, &from.targets[..]) else {
            return;
        };
        if then != otherwise {
            let inst = Inst {
                kind: Kind::Branch(if to == then { op } else { inverse(op) }),
                ..*from.exit()
            };
            self.computed.insert((inst.kind, inst.args), self.facts.len());
            self.facts.push(Fact { inst, block: to, time });
        }
    }

    fn is_known(&self, test: Op, args: Args) -> bool {
        self.earlier((Kind::Branch(test), args)).is_some()
    }

    /// Improves `inst`, and says whether it is still needed.
    fn visit(&mut self, inst: &mut Inst) -> bool {
        for arg in inst.args.iter_mut() {
            if let Some(Inst { kind: Kind::Move, args, .. }) = self.definition(*arg) {
                *arg = args[0];
            }
        }
        for _ in 0..8 {
            let Some(simpler) = simplify(inst, self) else { break };
            *inst = simpler;
        }
        let key = (inst.kind, inst.args);
        let known = match inst.kind {
            Kind::Move => None,
            Kind::Bound(length)
                if most(inst.args[0], self) < length.into() || self.earlier(key).is_some() =>
            {
                return false;
            }
            Kind::Load(_) | Kind::Read(_) => self.remembered(inst),
            Kind::Op(_) | Kind::Select | Kind::Index(_) => self
                .earlier(key)
                .and_then(|earlier| earlier.dst)
                .map(|dst| (Kind::Move, dst.into())),
            _ => None,
        };
        if let Some((kind, value)) = known {
            if inst.dst.is_none() {
                return false;
            }
            *inst = inst.with(kind, &[value]);
            *inst = simplify(inst, self).unwrap_or(*inst);
        }
        if inst.kind == Kind::Move && inst.dst == inst.args[0].reg() {
            return false;
        }
        self.record(*inst);
        true
    }

    fn record(&mut self, inst: Inst) {
        self.time += 1;
        let (fact, bound) = (self.facts.len(), super::simplify::bound(&inst, self));
        self.facts.push(Fact { inst, block: self.block, time: self.time });
        inst.dst.into_iter().for_each(|dst| self.assigned[dst.index()] = (self.time, fact, bound));
        let facts = &self.facts;
        match inst.kind {
            Kind::Op(_) | Kind::Select | Kind::Index(_) | Kind::Bound(_) => {
                self.computed.insert((inst.kind, inst.args), fact);
            }
            Kind::Store(_) | Kind::Write(_) => {
                self.in_memory
                    .retain(|&earlier| !self.aliases.may_overlap(&facts[earlier].inst, &inst));
            }
            // The fuel may run out at each of these.
            Kind::Begin(local) | Kind::Clear(local) | Kind::End(local) => {
                self.has_ended[local.index()] |= inst.kind == Kind::End(local);
                self.in_memory.clear();
            }
            _ if inst.is_call() => self.in_memory.clear(),
            _ => {}
        }
        if let Kind::Load(_) | Kind::Store(_) | Kind::Read(_) | Kind::Write(_) = inst.kind {
            self.in_memory.drain(..self.in_memory.len().saturating_sub(REMEMBERED));
            self.in_memory.push(fact);
        }
    }

    /// The fact, if it has run on every path to here, and its destination is as it left it.
    fn reaching(&self, fact: usize) -> Option<&Fact> {
        let fact = self.facts.get(fact).filter(|fact| fact.time > self.horizon)?;
        let is_intact = fact.inst.dst.is_none_or(|dst| self.assigned[dst.index()].0 == fact.time);
        (is_intact && self.dominators.dominates(fact.block, self.block)).then_some(fact)
    }

    /// Its instruction, if its operands are as they were too.
    fn holding(&self, fact: usize) -> Option<&Inst> {
        let fact = self.reaching(fact)?;
        fact.inst.reads().all(|reg| self.assigned[reg.index()].0 < fact.time).then_some(&fact.inst)
    }

    fn earlier(&self, key: (Kind, Args)) -> Option<&Inst> {
        self.holding(*self.computed.get(&key)?)
    }

    /// How to get what `load` would, from a value that was loaded from or stored to the same place.
    fn remembered(&self, load: &Inst) -> Option<(Kind, Operand)> {
        self.in_memory.iter().rev().find_map(|&fact| {
            let earlier = &self.facts[fact].inst;
            let is_same = |a: Access, b| earlier.args[..2] == load.args[..2] && a.is_like(b);
            let found = match (earlier.kind, load.kind) {
                (Kind::Read(a), Kind::Read(b)) if a == b => (Kind::Move, earlier.dst?.into()),
                (Kind::Load(a), Kind::Load(b)) if is_same(a, b) => {
                    (Kind::Move, earlier.dst?.into())
                }
                (Kind::Write(a), Kind::Read(b)) if a == b => (Kind::Move, earlier.args[0]),
                (Kind::Store(a), Kind::Load(b)) if is_same(a, b) => {
                    (a.narrowing(), earlier.args[2])
                }
                _ => return None,
            };
            self.holding(fact).map(|_| found)
        })
    }
}

impl Facts for Values<'_> {
    fn definition(&self, operand: Operand) -> Option<&Inst> {
        self.holding(self.assigned[operand.reg()?.index()].1)
    }

    fn bound(&self, reg: Reg) -> u64 {
        let (_, fact, bound) = self.assigned[reg.index()];
        self.reaching(fact).map_or(u64::MAX, |_| bound)
    }

    fn size_of(&self, local: LocalId) -> u32 {
        self.sizes[local.index()]
    }

    fn local_at(&self, operand: Operand) -> Option<LocalId> {
        let Kind::Begin(local) = self.definition(operand)?.kind else { return None };
        (!self.has_ended[local.index()]).then_some(local)
    }
}
