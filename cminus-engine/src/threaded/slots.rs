//! Gives registers and constants their slots, and finds those that a call must save.

use crate::flow;
use crate::ir::{Function, Kind, Program, Reg};
use crate::liveness;
use rustc_hash::{FxHashMap, FxHashSet};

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

    pub fn starting_as(&mut self, word: u64) -> u32 {
        self.words.push(word);
        self.first + 8 * (self.words.len() as u32 - 1)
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

/// For each call that may come back into `function`, last first, the registers that are live across it.
pub fn saves(function: &Function, program: &Program) -> Vec<Vec<Reg>> {
    let recurses = |kind| matches!(kind, Kind::Call(id) if program.functions[id.index()].cycle == function.cycle);
    if function.cycle.is_none() {
        return Vec::new();
    }
    let (live_in, mut saves) = (liveness::live_in(function), Vec::new());
    let all = || (0..function.regs).map(Reg).collect();
    for block in function
        .blocks
        .iter()
        .rev()
        .filter(|block| block.insts.iter().any(|inst| recurses(inst.kind)))
    {
        let live_out = |live_in: &Vec<Vec<Reg>>| {
            block.targets.iter().flat_map(|&to| live_in[to].clone()).collect()
        };
        let mut live: FxHashSet<Reg> = live_in.as_ref().map_or_else(all, live_out);
        for inst in block.insts.iter().rev() {
            inst.dst.filter(|_| live_in.is_some()).map(|dst| live.remove(&dst));
            if recurses(inst.kind) {
                saves.push(live.iter().copied().collect());
            }
            live.extend(inst.reads());
        }
    }
    saves
}
