//! From Stack code to register code.
//!
//! The operand stack is run at translation time, with registers and constants in place of values.
//! So `load a; load b; add; store c` is one instruction, `c = add a, b`.

mod instr;
mod locals;
mod operands;
mod pointers;

use crate::ir::Operand::Const;
use crate::ir::{Block, Function, Inst, Kind, Operand, Outside, Program, Reg, Site, Sites};
use cminus_runtime::{self as stack, FuncId, Home, Instr, Label, Op, Shape, Var, Verified};
use operands::Entry;

/// A program that has its tables, and an empty place for each function.
pub fn outline(source: &Verified) -> Program {
    let code = source.code();
    let tables =
        code.tables.iter().map(|cases| cases.iter().map(|case| case.0).collect()).collect();
    let functions = vec![Function::default(); code.functions.len()];
    Program { functions, tables, sites: Sites::new(code.instrs.len()) }
}

/// The plain translation, in which slot `n` is register `n`.
pub fn translate(source: &Verified, id: FuncId) -> Function {
    Translator::new(source, id).run()
}

/// The instructions of `function` that run other code or a primitive, if they can be reached.
pub fn calls(source: &Verified, function: &stack::Function) -> impl Iterator<Item = Kind> {
    let instrs = &source.code().instrs[function.instrs.start as usize..];
    function.instrs.clone().zip(instrs).filter_map(|(at, instr)| {
        let kind = match *instr {
            Instr::Call(id) => Kind::Call(id),
            Instr::CallPointer(id) => Kind::CallPointer(id),
            Instr::CallImport(id) => Kind::Outside(Outside::Import(id)),
            Instr::Primitive(primitive) => Kind::Outside(Outside::Primitive(primitive)),
            _ => return None,
        };
        source.depth_before(Label(at)).map(|_| kind)
    })
}

struct Translator<'a> {
    source: &'a Verified,
    id: FuncId,
    function: Function,
    /// For each instruction that starts a block, that block.
    starts: Vec<Option<usize>>,
    block: usize,
    at: Label,
    /// So many values at the bottom of the stack are in the registers for their depths, as they all
    /// are between blocks. The rest are in `stack`.
    settled: u32,
    stack: Vec<Entry>,
    /// The result of the last instruction, if only the top of the stack has it.
    last_result: Option<Reg>,
    /// Holds the result while the locals end, if there are any and it has one.
    result: Option<Reg>,
}

impl<'a> Translator<'a> {
    fn new(source: &'a Verified, id: FuncId) -> Self {
        let (code, frame) = (source.code(), source.frame(id));
        let range = &code.functions[id.index()].instrs;
        let mut is_start = vec![false; range.len() + 1];
        is_start[0] = true;
        for at in range.clone().filter(|&at| source.depth_before(Label(at)).is_some()) {
            let instr = code.instrs[at as usize];
            code.targets(instr).for_each(|to| is_start[(to.0 - range.start) as usize] = true);
            let ends_block = code.targets(instr).next().is_some()
                || matches!(instr, Instr::Return | Instr::Switch(_));
            is_start[(at + 1 - range.start) as usize] |= ends_block;
        }
        is_start[range.len()] = true;
        let mut numbers = 1..;
        let starts: Vec<_> =
            is_start.into_iter().map(|starts| starts.then(|| numbers.next())?).collect();
        let blocks = (0..numbers.start).map(|rank| Block { rank, ..Block::default() }).collect();
        let regs = frame.slots + frame.stack;
        Self {
            source,
            id,
            function: Function { blocks, regs, ..Function::default() },
            starts,
            block: 0,
            at: Label(range.start),
            settled: 0,
            stack: Vec::new(),
            last_result: None,
            result: None,
        }
    }

    fn definition(&self) -> &'a stack::Function {
        &self.source.code().functions[self.id.index()]
    }

    fn run(mut self) -> Function {
        for slot in 0..self.definition().params {
            self.emit(Kind::Param(slot), Some(Reg(slot)), &[]);
        }
        self.begin_locals();
        let range = self.definition().instrs.clone();
        let mut is_open = true;
        for at in (range.start..=range.end).map(Label) {
            let depth = self.source.depth_before(at).filter(|_| at.0 < range.end);
            if let Some(block) = self.starts[(at.0 - range.start) as usize] {
                if is_open {
                    self.exit(Kind::Jump, &[], &[at]);
                }
                (self.block, self.settled, self.last_result) = (block, depth.unwrap_or(0), None);
                self.stack.clear();
            }
            is_open = depth.is_some();
            if is_open {
                self.at = at;
                self.instr(self.source.code().instrs[at.index()]);
                is_open = self.function.blocks[self.block]
                    .insts
                    .last()
                    .is_none_or(|last| !is_exit(last.kind));
            }
        }
        self.end_locals();
        // Only a program's own statements can reach their end, and their result is 0.
        self.emit(Kind::Return, None, &[self.result.map_or(Const(0), Operand::from)]);
        crate::optimise::tidy::drop_unreachable(&mut self.function);
        self.drop_needless_clears();
        self.function
    }

    /// A variable's slot, unless it is global, and its type.
    fn variable(&self, var: Var) -> (Option<u32>, Shape) {
        let variable = &self.source.code().variables[var.index()];
        (if let Home::Slot(slot) = variable.home { Some(slot) } else { None }, variable.shape)
    }

    /// A function that has locals leaves by its last block, where they end.
    fn leave(&mut self, result: Option<Operand>) {
        if self.function.locals.is_empty() {
            return self.emit(Kind::Return, None, result.as_slice());
        }
        if let Some(result) = result {
            self.emit(Kind::Move, self.result, &[result]);
        }
        self.exit(Kind::Jump, &[], &[Label(self.definition().instrs.end)]);
    }

    fn branch(&mut self, then: Label, otherwise: Label) {
        let condition = self.pop();
        let last = self.function.blocks[self.block].insts.last().copied();
        let last = last.filter(|_| self.last_result.is_some_and(|reg| condition == reg.into()));
        // Settling the stack could change the operands of the comparison.
        match last
            .filter(|_| self.stack.is_empty())
            .and_then(|last| Some((crate::optimise::comparison(last.kind)?, last)))
        {
            Some((op, comparison)) => {
                self.function.blocks[self.block].insts.pop();
                self.exit(Kind::Branch(op), &comparison.args, &[then, otherwise]);
            }
            None => self.exit(Kind::Branch(Op::LNe), &[condition, Const(0)], &[then, otherwise]),
        }
    }

    /// Ends the block, with every value of the stack in the registers for its depth.
    fn exit(&mut self, kind: Kind, args: &[Operand], targets: &[Label]) {
        // The end of the function needs no stack.
        if targets.iter().any(|target| target.0 < self.definition().instrs.end) {
            self.settle();
        }
        self.emit(kind, None, args);
        self.function.blocks[self.block].targets =
            targets.iter().map(|&to| self.block_at(to)).collect();
    }

    fn block_at(&self, at: Label) -> usize {
        self.starts[(at.0 - self.definition().instrs.start) as usize].unwrap_or(0)
    }

    fn emit(&mut self, kind: Kind, dst: Option<Reg>, args: &[Operand]) {
        self.function.blocks[self.block].insts.push(Inst::new(kind, dst, args, Site(self.at.0)));
        self.last_result = None;
    }

    fn value(&mut self, kind: Kind, args: &[Operand]) -> Operand {
        let dst = self.function.fresh();
        self.emit(kind, Some(dst), args);
        dst.into()
    }

    fn compute(&mut self, kind: Kind, args: &[Operand]) {
        let result = self.value(kind, args);
        self.push(result);
        self.last_result = result.reg();
    }
}

fn is_exit(kind: Kind) -> bool {
    matches!(kind, Kind::Jump | Kind::Branch(_) | Kind::Switch(_) | Kind::Return)
}
