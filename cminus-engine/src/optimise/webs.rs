//! Gives each web of assignments and reads a register of its own, and makes the first zero of a
//! variable explicit.
//!
//! ```text
//! t = a + 1; f(t); t = b + 1; g(t)    →    t = a + 1; f(t); u = b + 1; g(u)
//! ```
//!
//! Afterwards, a register that is assigned once is assigned before every read, as in SSA form.

use crate::ir::{Function, Inst, Kind, Operand, Reg};
use crate::liveness;
use rustc_hash::FxHashSet;

/// Says whether the function was small enough for that.
pub fn run(function: &mut Function) -> bool {
    let Some(live) = initialise(function) else { return false };

    // Each assignment is a node, and so is each register that is live at the start of a block.
    let mut firsts = vec![0];
    live.iter().for_each(|regs| firsts.push(firsts[firsts.len() - 1] + regs.len() as u32));
    let mut webs = Webs((0..firsts[live.len()]).collect());
    let mut current = vec![0; function.regs as usize];
    for (index, block) in function.blocks.iter_mut().enumerate() {
        live[index].iter().zip(firsts[index]..).for_each(|(reg, node)| current[reg.index()] = node);
        for inst in &mut block.insts {
            rename_reads(inst, |reg| Reg(current[reg.index()]));
            if let Some(dst) = &mut inst.dst {
                current[dst.index()] = webs.0.len() as u32;
                dst.0 = webs.0.len() as u32;
                webs.0.push(dst.0);
            }
        }
        for &to in &block.targets {
            live[to]
                .iter()
                .zip(firsts[to]..)
                .for_each(|(reg, node)| webs.join(current[reg.index()], node));
        }
    }

    let (mut numbers, mut count) = (vec![None; webs.0.len()], 0..);
    let mut number = |node: Reg| {
        *numbers[webs.root(node.0) as usize].get_or_insert_with(|| Reg(count.next().unwrap_or(0)))
    };
    for inst in function.blocks.iter_mut().flat_map(|block| &mut block.insts) {
        rename_reads(inst, &mut number);
        inst.dst = inst.dst.map(&mut number);
    }
    function.regs = count.start;
    true
}

/// Sets to zero each register that may be read before it is assigned. Gives the live registers.
pub fn initialise(function: &mut Function) -> Option<Vec<Vec<Reg>>> {
    let live = liveness::live_in(function);
    let all = || (0..function.regs).map(Reg).collect();
    let mut regs: Vec<Reg> = live.as_ref().map_or_else(all, |live| live[0].clone());
    let insts = &mut function.blocks[0].insts;
    let at = insts.iter().take_while(|inst| matches!(inst.kind, Kind::Param(_))).count();
    let params = FxHashSet::from_iter(insts[..at].iter().filter_map(|param| param.dst));
    regs.retain(|reg| !params.contains(reg));
    let site = insts[at].site;
    insts.splice(
        at..at,
        regs.into_iter().map(|reg| Inst::new(Kind::Move, Some(reg), &[Operand::Const(0)], site)),
    );
    live
}

pub fn rename_reads(inst: &mut Inst, mut rename: impl FnMut(Reg) -> Reg) {
    for arg in inst.args.iter_mut() {
        if let Operand::Reg(reg) = arg {
            *reg = rename(*reg);
        }
    }
}

/// Union–find: each node's parent.
struct Webs(Vec<u32>);

impl Webs {
    fn root(&mut self, mut node: u32) -> u32 {
        while self.0[node as usize] != node {
            self.0[node as usize] = self.0[self.0[node as usize] as usize];
            node = self.0[node as usize];
        }
        node
    }

    fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b) as usize] = a.min(b);
    }
}
