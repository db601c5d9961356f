//! From Stack code to register code.
//!
//! The operand stack is run at translation time, with registers and constants in place of values.
//! So `load a; load b; add; store c` is one instruction, `c = add a, b`.

mod arrays;
mod instr;
mod operands;

use crate::ir::Operand::Const;
use crate::ir::{Block, Function, Inst, Kind, Operand, Outside, Program, Reg, Site, Sites};
use arrays::Array;
use cminus_runtime::{
    self as stack, FuncId, Home, Instr, Label, Op, Shape, Type, Types, Var, Verified,
};
use operands::Entry;
use rustc_hash::FxHashMap;

/// The plain translation, in which slot `n` is register `2n`, and its object `2n + 1`.
pub fn translate(source: &Verified) -> Program {
    let code = source.code();
    let (sites, start) = (Sites::new(code.instrs.len()), source.globals_end());
    let tables =
        code.tables.iter().map(|cases| cases.iter().map(|case| case.0).collect()).collect();
    let mut program =
        Program { functions: vec![], tables, sites, arrays: start..start, fixed_arrays: vec![] };

    let callees = |function: &stack::Function| {
        let reached =
            function.instrs.clone().filter(|&at| source.depth_before(Label(at)).is_some());
        reached
            .filter_map(|at| {
                if let Instr::Call(id) = code.instrs[at as usize] { Some(id) } else { None }
            })
            .collect()
    };
    let graph: Vec<Vec<FuncId>> = code.functions.iter().map(callees).collect();
    for (cycle, id) in stack::call_cycles(&graph).into_iter().zip((0..).map(FuncId)) {
        let function = Translator::new(source, id, cycle).run(&mut program);
        program.functions.push(function);
    }
    program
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
    /// The types of the settled values, topmost first.
    settled_types: Option<Types<'a>>,
    /// By depth and size of element, the register for the object of a settled pointer.
    settled_objects: FxHashMap<(u32, u32), Reg>,
    /// The result of the last instruction, if only the top of the stack has it.
    last_result: Option<Reg>,
    /// By slot.
    arrays: Vec<Array>,
    /// The first array that is allocated for each call.
    allocated: Option<Reg>,
}

impl<'a> Translator<'a> {
    fn new(source: &'a Verified, id: FuncId, cycle: Option<u32>) -> Self {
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
        let starts: Vec<_> = is_start.into_iter().map(|it| it.then(|| numbers.next())?).collect();
        let blocks = (0..numbers.start).map(|rank| Block { rank, ..Block::default() }).collect();
        let regs = 2 * (frame.slots + frame.stack);
        Self {
            source,
            id,
            function: Function { blocks, regs, cycle, ..Function::default() },
            starts,
            block: 0,
            at: Label(range.start),
            settled: 0,
            stack: Vec::new(),
            settled_types: None,
            settled_objects: FxHashMap::default(),
            last_result: None,
            arrays: (0..if frame.arrays.is_empty() { 0 } else { frame.slots })
                .map(|_| Array::default())
                .collect(),
            allocated: None,
        }
    }

    fn definition(&self) -> &'a stack::Function {
        &self.source.code().functions[self.id.index()]
    }

    fn run(mut self, program: &mut Program) -> Function {
        self.take_params();
        self.allocate_arrays(program);
        let range = self.definition().instrs.clone();
        let mut is_open = true;
        for at in (range.start..=range.end).map(Label) {
            let depth = self.source.depth_before(at).filter(|_| at.0 < range.end);
            if let Some(block) = self.starts[(at.0 - range.start) as usize] {
                if is_open {
                    self.exit(Kind::Jump, &[], &[at]);
                }
                (self.block, self.settled, self.last_result) = (block, depth.unwrap_or(0), None);
                self.settled_types = self.source.stack_before(at);
                self.stack.clear();
            }
            is_open = depth.is_some();
            if is_open {
                self.at = at;
                self.instr(self.source.code().instrs[at.index()]);
                is_open = self.function.blocks[self.block]
                    .insts
                    .last()
                    .is_none_or(|it| !is_exit(it.kind));
            }
        }
        // Only a program's own statements can reach their end, and their result is 0.
        self.leave(Some(Const(0).into()));
        self.clear_what_may_be_read();
        self.function
    }

    fn take_params(&mut self) {
        let (code, definition) = (self.source.code(), self.definition());
        let size = |shape: Shape| {
            if let Type::Pointer(size) = shape.on_stack() { Some(size) } else { None }
        };
        self.function.returned_object = definition.result.and_then(size);
        for (param, slot) in code.params(definition).iter().zip(0..) {
            let words = [(2 * slot, None)]
                .into_iter()
                .chain(size(param.shape).map(|it| (2 * slot + 1, Some(it))));
            for (reg, size) in words {
                self.emit(Kind::Param(self.function.params.len() as u32), Some(Reg(reg)), &[]);
                self.function.params.push(size);
            }
        }
    }

    /// A variable's slot, unless it is global, and its type.
    fn variable(&self, var: Var) -> (Option<u32>, Shape) {
        let variable = &self.source.code().variables[var.index()];
        (if let Home::Slot(slot) = variable.home { Some(slot) } else { None }, variable.shape)
    }

    fn leave(&mut self, result: Option<Entry>) {
        if let Some(object) = self.allocated {
            self.emit(Kind::Pass, None, &[Const(0), object.into()]);
            self.emit(Kind::Outside(Outside::Release), None, &[]);
        }
        self.emit(Kind::Return, None, &result.map(Entry::words).unwrap_or_default());
    }

    fn branch(&mut self, then: Label, otherwise: Label) {
        let condition = self.pop_number();
        let last = self.function.blocks[self.block].insts.last().copied();
        let last = last.filter(|_| self.last_result.is_some_and(|reg| condition == reg.into()));
        // Settling the stack could change the operands of the comparison.
        match last
            .filter(|_| self.stack.is_empty())
            .and_then(|it| Some((crate::optimise::comparison(it.kind)?, it)))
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
        if let Some(&target) = targets.iter().find(|it| it.0 < self.definition().instrs.end) {
            self.settle(target);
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
