//! Gives registers and constants their slots, and finds those that a call must save.

use crate::flow;
use crate::ir::{Function, Inst, Kind, Program, Reg};
use crate::liveness;
use cminus_runtime::FuncId;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

/// The slots of a whole program, each known by its address.
pub struct Slots {
    first: u32,
    /// What each holds at the start.
    pub words: Vec<u64>,
    constants: FxHashMap<u64, u32>,
}

impl Slots {
    pub fn new(first: u32) -> Self {
        Self { first, words: Vec::new(), constants: FxHashMap::default() }
    }

    /// The address that the next new one will have.
    pub fn end(&self) -> u32 {
        self.first + 8 * self.words.len() as u32
    }

    pub fn starting_as(&mut self, word: u64) -> u32 {
        self.words.push(word);
        self.end() - 8
    }

    pub fn fresh(&mut self) -> u32 {
        self.starting_as(0)
    }

    pub fn constant(&mut self, word: u64) -> u32 {
        let slot = self.constants.get(&word).copied().unwrap_or_else(|| self.starting_as(word));
        self.constants.insert(word, slot);
        slot
    }
}

/// For each register, the global whose slot it can be, so that reading or writing that is free.
///
/// That is so where it is assigned once, by a read or just before a write, and all its reads come
/// before anything else can change the global.
pub fn global_homes(function: &Function) -> Vec<Option<u32>> {
    let mut homes = vec![None; function.regs as usize];
    if !function.insts().any(|inst| matches!(inst.kind, Kind::Read(_) | Kind::Write(_))) {
        return homes;
    }
    let (definitions, mut uses, mut loops) =
        (function.definitions(), function.uses(), flow::loops(function));
    let mut open = Vec::<(Reg, u32)>::new();
    for (index, block) in function.blocks.iter().enumerate() {
        if loops.pop_if(|range| range.start == index).is_some() {
            open.clear();
        }
        for (at, inst) in block.insts.iter().enumerate() {
            for reg in inst.reads() {
                uses[reg.index()] -= 1;
                if let Some(place) =
                    open.iter().position(|it| it.0 == reg && uses[reg.index()] == 0)
                {
                    homes[reg.index()] = Some(open.remove(place).1);
                }
            }
            match inst.kind {
                Kind::Write(global) => {
                    open.retain(|it| it.1 != global || inst.args[0] == it.0.into())
                }
                _ if inst.is_call() => open.clear(),
                _ => {}
            }
            let Some(dst) = inst.dst.filter(|dst| definitions[dst.index()] == 1 && open.len() < 32)
            else {
                continue;
            };
            match (inst.kind, &block.insts[at + 1]) {
                (Kind::Read(global), _) => open.push((dst, global)),
                (Kind::Param(_) | Kind::Outside(_), _) => {}
                (_, next)
                    if let Kind::Write(global) = next.kind
                        && next.args[0] == dst.into() =>
                {
                    open.push((dst, global))
                }
                _ => {}
            }
        }
    }
    homes
}

/// To list more for each call could take space that is quadratic in the size of the function.
const MAX_SAVES: usize = 128;

/// What the calls that may come back into a function save of it.
pub enum Saves {
    /// For each such call, last first, the registers that are live across it.
    Live(Vec<Vec<Reg>>),
    /// All these slots.
    All(Range<u32>),
}

/// The lists for [`Saves::Live`], unless one is too long.
pub fn live_across_calls(function: &Function, program: &Program) -> Option<Vec<Vec<Reg>>> {
    let cycle = |id: FuncId| program.functions[id.index()].cycle;
    let recurses = |inst: &Inst| matches!(inst.kind, Kind::Call(id) if cycle(id) == function.cycle);
    if function.cycle.is_none() {
        return Some(Vec::new());
    }
    let (live_in, mut saves) = (liveness::live_in(function)?, Vec::new());
    for block in function.blocks.iter().rev().filter(|block| block.insts.iter().any(recurses)) {
        let mut live: FxHashSet<Reg> =
            block.targets.iter().flat_map(|&to| &live_in[to]).copied().collect();
        for inst in block.insts.iter().rev() {
            inst.dst.map(|dst| live.remove(&dst));
            if recurses(inst) {
                saves.push((live.len() <= MAX_SAVES).then(|| live.iter().copied().collect())?);
            }
            live.extend(inst.reads());
        }
    }
    Some(saves)
}
