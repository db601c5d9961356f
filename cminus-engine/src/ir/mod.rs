//! Register code: three-address instructions in basic blocks.
//!
//! A register holds one word, and may be assigned many times. A pointer is two: its index, and its
//! object, which has the address in its low half and the length in its high half.

mod inst;
mod sites;

pub use inst::{Args, Element, Inst, Kind, Operand, Outside, Reg};
pub use sites::{Site, Sites};

use cminus_runtime::Value;
use std::ops::Range;

/// A whole program. Its functions have the numbers that they have in the Stack code.
#[derive(Clone, Default)]
pub struct Program {
    /// The functions.
    pub functions: Vec<Function>,
    /// The values of each `switch`, in rising order.
    pub tables: Vec<Vec<i64>>,
    /// Where the instructions came from.
    pub sites: Sites,
    /// The addresses, just above the globals, of the arrays of functions that do not recurse.
    pub(crate) arrays: Range<u32>,
    /// Where each of those starts.
    pub(crate) fixed_arrays: Vec<u32>,
}

/// One function.
#[derive(Clone, Default)]
pub struct Function {
    /// The first is where it starts. Every other comes after one of its predecessors.
    pub blocks: Vec<Block>,
    /// How many registers it has.
    pub regs: u32,
    /// For each word that it takes: if that is an object, the size of its elements.
    pub(crate) params: Vec<Option<u32>>,
    /// If it returns a pointer, the size of the elements.
    pub(crate) returned_object: Option<u32>,
    /// Functions that can call one another, or themselves, share a number here.
    pub(crate) cycle: Option<u32>,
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

    /// Every instruction.
    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.blocks.iter().flat_map(|block| &block.insts)
    }

    pub(crate) fn size(&self) -> usize {
        self.blocks.iter().map(|block| block.insts.len()).sum()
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

/// The word for a pointer's object.
pub fn object_of(pointer: Value) -> u64 {
    u64::from(pointer.base) | u64::from(pointer.len) << 32
}

/// Whether an access is to a known object, at a known index inside it.
pub(crate) fn is_in_bounds(object: Operand, index: Operand) -> bool {
    let (Operand::Const(object), Operand::Const(index)) = (object, index) else { return false };
    pointer(index, object).address(1).is_ok()
}

/// The pointer that two words make.
pub fn pointer(index: u64, object: u64) -> Value {
    Value { word: index, base: object as u32, len: (object >> 32) as u32 }
}
