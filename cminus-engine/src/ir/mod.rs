//! Register code: three-address instructions in basic blocks.
//!
//! A register holds one word, and may be assigned many times. A pointer is a word like any other.

mod access;
mod inst;
mod named;
mod sites;

pub use access::{Access, Bulk, Step, Via};
pub use inst::{Args, Inst, Kind, Operand, Outside, Reg};
pub use named::{Named, Object};
pub use sites::{Site, Sites};

use cminus_runtime::Var;
use cminus_runtime::memory::Extent;

/// A whole program. Its functions have the numbers that they have in the Stack code.
#[derive(Clone, Default)]
pub struct Program {
    /// The functions.
    pub functions: Vec<Function>,
    /// The values of each `switch`, in rising order.
    pub tables: Vec<Vec<i64>>,
    /// Where the instructions came from.
    pub sites: Sites,
}

/// One function.
#[derive(Clone, Default)]
pub struct Function {
    /// The first is where it starts. Every other comes after one of its predecessors.
    pub blocks: Vec<Block>,
    /// How many registers it has.
    pub regs: u32,
    /// Its arrays and structs, and those of the functions that were inlined in it.
    pub locals: Vec<Local>,
}

/// A place in [`Function::locals`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LocalId(pub u32);

impl LocalId {
    /// Its number.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A variable that lies in memory for the length of a call.
#[derive(Clone, Copy, Debug)]
pub struct Local {
    /// The variable of the Stack code.
    pub var: Var,
    pub(crate) extent: Extent,
    /// Whether it lies in its call's frame, with no entry and no address.
    pub(crate) is_in_frame: bool,
    /// The first of the locals that begin and end with it, in one call that may be inlined.
    pub(crate) call: LocalId,
}

/// Instructions that run one after another. Only the last goes elsewhere.
#[derive(Clone, Default)]
pub struct Block {
    /// The instructions.
    pub insts: Vec<Inst>,
    /// The places of the blocks that the last may go to.
    pub targets: Vec<usize>,
    /// Blocks are laid out by this, and then by place. So a new one can follow the one it is from.
    pub(crate) rank: usize,
}

impl Function {
    /// A register that nothing uses yet.
    pub fn fresh(&mut self) -> Reg {
        self.regs += 1;
        Reg(self.regs - 1)
    }

    pub(crate) fn add_local(&mut self, local: Local) -> LocalId {
        self.locals.push(local);
        LocalId(self.locals.len() as u32 - 1)
    }

    /// Every instruction.
    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.blocks.iter().flat_map(|block| &block.insts)
    }

    pub(crate) fn size(&self) -> usize {
        self.blocks.iter().map(|block| block.insts.len()).sum()
    }

    /// For each local, whether its address is kept.
    pub(crate) fn locals_with_addresses(&self) -> Vec<bool> {
        let mut has_address = vec![false; self.locals.len()];
        for inst in self.insts() {
            if let Kind::Begin(id) = inst.kind {
                has_address[id.index()] |= inst.dst.is_some();
            }
        }
        has_address
    }

    /// For each register, how many instructions assign it.
    pub(crate) fn definitions(&self) -> Vec<u32> {
        let mut counts = vec![0; self.regs as usize];
        self.insts().filter_map(|inst| inst.dst).for_each(|dst| counts[dst.index()] += 1);
        counts
    }

    /// For each register, how many operands read it.
    pub(crate) fn uses(&self) -> Vec<u32> {
        let mut counts = vec![0; self.regs as usize];
        self.insts().for_each(|inst| inst.reads().for_each(|reg| counts[reg.index()] += 1));
        counts
    }
}

impl Block {
    /// The last instruction.
    pub fn exit(&self) -> &Inst {
        &self.insts[self.insts.len() - 1]
    }

    /// All but the last instruction.
    pub(crate) fn body(&self) -> &[Inst] {
        &self.insts[..self.insts.len() - 1]
    }

    /// Where it goes, if it ends with a plain jump.
    pub(crate) fn jump(&self) -> Option<usize> {
        (self.exit().kind == Kind::Jump).then(|| self.targets[0])
    }

    /// Replaces its last instruction with a jump.
    pub(crate) fn end_with_jump(&mut self, to: usize) {
        let last = self.insts.len() - 1;
        self.insts[last] = Inst::new(Kind::Jump, None, &[], self.insts[last].site);
        self.targets = vec![to];
    }
}
