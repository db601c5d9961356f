//! Puts the bodies of small functions in place of calls to them.
//!
//! ```text
//! pass a; x = call twice     →     n = a; t = add n, n; x = t
//! ```
//!
//! Sites remember the call, so backtraces and the limit on depth are as they were.

use super::budget::{Room, weight};
use super::tidy;
use super::webs::rename_reads;
use crate::flow;
use crate::ir::{Block, Function, Inst, Kind, Local, LocalId, Operand, Program, Reg, Sites};
use cminus_runtime::{FuncId, Verified};

/// The most instructions in a callee: anywhere, and where the call runs many times.
const SMALL: usize = 24;
const HOT: usize = 160;
/// A recursive function is inlined into itself while it stays this small.
const UNROLLED: usize = 150;

/// A recursive function of up to so many Stack instructions counts as a loop.
const TIGHT_RECURSION: usize = 600;
/// A callee is not looked at if it has more Stack instructions than this for each that it may keep.
const MOST_SHRINKING: usize = 6;

/// Which callees one function may inline, as far as the Stack code tells.
pub struct Policy<'a> {
    caller: FuncId,
    recurses: &'a [bool],
    source: &'a Verified,
}

impl<'a> Policy<'a> {
    pub fn new(caller: FuncId, recurses: &'a [bool], source: &'a Verified) -> Self {
        Self { caller, recurses, source }
    }

    /// The callees that must be optimised before `function` is. None of them leads back to it.
    pub fn candidates(&self, function: &Function) -> Vec<FuncId> {
        let mut candidates = Vec::new();
        for (block, in_loop) in function.blocks.iter().zip(flow::in_tight_loops(function)) {
            let callees = block.insts.iter().filter_map(|inst| inst.kind.callee());
            candidates.extend(callees.filter(|&id| self.limit(id, in_loop).is_some()));
        }
        candidates
    }

    /// The most instructions that `callee` may have, if it may be inlined at all.
    fn limit(&self, callee: FuncId, in_loop: bool) -> Option<usize> {
        let length = |id: FuncId| self.source.code().functions[id.index()].instrs.len();
        let is_hot =
            in_loop || self.recurses[self.caller.index()] && length(self.caller) <= TIGHT_RECURSION;
        let limit = if is_hot { HOT } else { SMALL };
        (!self.recurses[callee.index()] && length(callee) <= MOST_SHRINKING * limit)
            .then_some(limit)
    }
}

pub fn callees(function: &mut Function, program: &mut Program, policy: &Policy, room: &mut Room) {
    let mut most_growth = 2 * function.size() + 1000;
    let choose = |id: FuncId, in_loop: bool| {
        let (limit, callee) = (policy.limit(id, in_loop)?, &program.functions[id.index()]);
        let size = (callee.blocks.len() <= limit).then(|| callee.size())?;
        (size <= limit).then_some(())?;
        let growth_left = most_growth.checked_sub(size)?;
        room.take(weight(callee)).then_some(())?;
        most_growth = growth_left;
        Some(callee)
    };
    inline(function, &mut program.sites, choose);
}

/// Says whether it did so.
pub fn itself(function: &mut Function, id: FuncId, sites: &mut Sites, room: &mut Room) -> bool {
    let grows = |function: &Function, size: usize| {
        let calls = function.insts().filter(|inst| inst.kind == Kind::Call(id)).count();
        calls > 0 && function.size() + calls * size <= UNROLLED
    };
    if !grows(function, function.size()) {
        return false;
    }
    let original = function.clone();
    for _ in 0..3 {
        if grows(function, original.size()) {
            inline(function, sites, |callee, _| {
                (callee == id && room.take(weight(&original))).then_some(&original)
            });
        }
    }
    true
}

fn inline<'a>(
    function: &mut Function,
    sites: &mut Sites,
    mut choose: impl FnMut(FuncId, bool) -> Option<&'a Function>,
) {
    let (in_loops, count) = (flow::in_tight_loops(function), function.blocks.len());
    for (index, in_loop) in in_loops.into_iter().enumerate().take(count) {
        if !function.blocks[index].insts.iter().any(|inst| matches!(inst.kind, Kind::Call(_))) {
            continue;
        }
        let Block { insts, targets, rank } = std::mem::take(&mut function.blocks[index]);
        let mut current = index;
        function.blocks[index].rank = rank;
        for inst in insts {
            match inst.kind {
                Kind::Call(id) if let Some(callee) = choose(id, in_loop) => {
                    current = splice(function, current, callee, inst, sites);
                }
                _ => function.blocks[current].insts.push(inst),
            }
        }
        function.blocks[current].targets = targets;
    }
    if function.blocks.len() > count {
        tidy::drop_unreachable(function);
    }
}

/// Ends block `from` with the body of `callee`, and gives the empty block that follows it.
fn splice(
    function: &mut Function,
    from: usize,
    callee: &Function,
    call: Inst,
    sites: &mut Sites,
) -> usize {
    let (first_reg, first_block) = (function.regs, function.blocks.len());
    let (after, caller) = (first_block + callee.blocks.len(), &mut function.blocks[from]);
    let passes = caller.insts.iter().rev().take_while(|inst| inst.kind == Kind::Pass).count();
    let passes = caller.insts.split_off(caller.insts.len() - passes);
    let args: Vec<Operand> = passes.iter().map(|pass| pass.args[0]).collect();
    let (jump, rank) = (Inst::new(Kind::Jump, None, &[], call.site), caller.rank);
    caller.insts.push(jump);
    caller.targets = vec![first_block];

    let rename = |reg: Reg| Reg(first_reg + reg.0);
    for block in &callee.blocks {
        let targets = block.targets.iter().map(|to| first_block + to).collect();
        let mut copy = Block { insts: Vec::with_capacity(block.insts.len() + 1), targets, rank };
        for inst in &block.insts {
            let mut inst = Inst {
                dst: inst.dst.map(rename),
                site: sites.inline(inst.site, call.site),
                ..*inst
            };
            rename_reads(&mut inst, rename);
            if let Some(local) = inst.local_mut() {
                local.0 += function.locals.len() as u32;
            }
            match inst.kind {
                Kind::Param(index) => {
                    copy.insts.push(inst.with(Kind::Move, &[args[index as usize]]))
                }
                Kind::Return => {
                    copy.insts.extend(call.dst.map(|_| call.with(Kind::Move, &inst.args)));
                    copy.insts.push(jump);
                    copy.targets.push(after);
                }
                _ => copy.insts.push(inst),
            }
        }
        function.blocks.push(copy);
    }
    function.blocks.push(Block { rank, ..Block::default() });
    function.regs += callee.regs;
    let first_local = function.locals.len() as u32;
    let moved = |&local: &Local| Local { call: LocalId(first_local + local.call.0), ..local };
    function.locals.extend(callee.locals.iter().map(moved));
    after
}
