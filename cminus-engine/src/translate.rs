//! From Stack code to register code.
//!
//! The operand stack is run at translation time, with registers and constants in place of values.
//! So `load a; load b; add; store c` is one instruction, `c = add a, b`.

use crate::flow::Dominators;
use crate::ir::Operand::Const;
use crate::ir::{
    self, Block, Element, Function, Inst, Kind, Operand, Outside, Program, Reg, Site, Sites,
};
use crate::optimise::tidy;
use cminus_runtime::{
    self as stack, FuncId, Home, Instr, Label, Op, Scalar, Shape, Type, Value, Var, Verified,
};

/// A function that does not recurse keeps its arrays in one place, while they all fit in this.
const FIXED_ARRAY_BYTES: u64 = 256 << 10;

/// Stores look this far up the stack for reads of their variable. Above it, a read is a copy.
const WATCHED_DEPTH: usize = 32;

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

/// What stands for one value of the operand stack.
#[derive(Clone, Copy)]
struct Entry {
    word: Operand,
    object: Option<Operand>,
}

impl From<Operand> for Entry {
    fn from(word: Operand) -> Self {
        Self { word, object: None }
    }
}

impl Entry {
    fn words(self) -> Vec<Operand> {
        [self.word].into_iter().chain(self.object).collect()
    }
}

/// A local array, and where its memory is first cleared and then used.
#[derive(Default)]
struct Array {
    cleared_in: Option<usize>,
    used_in: Vec<usize>,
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
        self.prologue(program);
        let range = self.definition().instrs.clone();
        let mut is_open = true;
        for at in (range.start..=range.end).map(Label) {
            let depth = self.source.depth_before(at).filter(|_| at.0 < range.end);
            if let Some(block) = self.starts[(at.0 - range.start) as usize] {
                if is_open {
                    self.exit(Kind::Jump, &[], vec![block]);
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
                    .is_none_or(|it| !is_exit(it.kind));
            }
        }
        // Only a program's own statements can reach their end, and their result is 0.
        self.leave(Some(Const(0).into()));
        self.clear_what_may_be_read();
        self.function
    }

    fn prologue(&mut self, Program { arrays: fixed, fixed_arrays, .. }: &mut Program) {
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
        for &var in &self.source.frame(self.id).arrays {
            let (Some(slot), shape @ Shape::Array(element, len)) = self.variable(var) else {
                continue;
            };
            let (object, end) = (Reg(2 * slot + 1), u64::from(fixed.end) + shape.footprint());
            if self.function.cycle.is_none() && end - u64::from(fixed.start) <= FIXED_ARRAY_BYTES {
                self.emit(
                    Kind::Move,
                    Some(object),
                    &[Const(ir::object_of(Value::pointer(fixed.end, len)))],
                );
                fixed_arrays.push(std::mem::replace(&mut fixed.end, end as u32));
            } else {
                self.emit(Kind::Outside(Outside::Allocate(element.size(), len)), Some(object), &[]);
                self.allocated.get_or_insert(object);
            }
        }
    }

    /// A local array starts as zeros. That is work only if it may be read before it is cleared.
    fn clear_what_may_be_read(&mut self) {
        let arrays = &self.source.frame(self.id).arrays;
        let places = tidy::drop_unreachable(&mut self.function);
        let Some(dominators) = (!arrays.is_empty()).then(|| Dominators::of(&self.function)) else {
            return;
        };
        let jump = self.function.blocks[0].insts.pop();
        (self.block, self.at) = (0, Label(self.definition().instrs.start));
        for &var in arrays {
            let Array { cleared_in, used_in } =
                &self.arrays[self.variable(var).0.unwrap_or(0) as usize];
            let is_cleared = |&block: &usize| {
                cleared_in.is_some_and(|it| dominators.dominates(places[it], places[block]))
            };
            if !used_in.iter().all(is_cleared) {
                self.clear(var);
            }
        }
        self.function.blocks[0].insts.extend(jump);
    }

    fn instr(&mut self, instr: Instr) {
        use cminus_runtime::Word;
        let code = self.source.code();
        match instr {
            Instr::Push(n) => self.push(Const(n.to_word())),
            Instr::PushLong(n) => self.push(Const(n.to_word())),
            Instr::PushFloat(x) => self.push(Const(x.to_word())),
            Instr::PushDouble(x) => self.push(Const(x.to_word())),
            Instr::PushNull(_) => self.push_pointer(Const(0), Const(0)),
            Instr::Load(var) => self.load(var),
            Instr::Store(var) => self.store(var),
            Instr::Clear(var) => self.clear(var),
            Instr::Dup => {
                let entry = self.pop(self.top_type());
                self.stack.push(entry);
                self.push_watched(entry);
                self.last_result = None;
            }
            Instr::Pop => _ = self.pop(Type::Int),
            Instr::Op(Op::I2L) => {}
            Instr::Op(op) => {
                let b = (op.operands().len() == 2).then(|| self.pop_number());
                let (a, count) = (self.pop_number(), op.operands().len());
                self.compute(Kind::Op(op), &[a, b.unwrap_or(a)][..count]);
            }

            Instr::Index(stride) => {
                let scale = if self.top_type() == Type::Int { Op::LTimes } else { Op::Scale };
                let (mut step, (index, object)) = (self.pop_number(), self.pop_pointer());
                if stride != 1 {
                    step = self.value(Kind::Op(scale), &[step, Const(stride.into())]);
                }
                // The register of a higher place on the stack may be needed for that place again.
                let is_lasting = step.reg().is_none_or(|reg| !self.is_stack_reg(reg));
                let sum = if index == Const(0) && is_lasting {
                    step
                } else {
                    self.value(Kind::Op(Op::LAdd), &[index, step])
                };
                self.push_pointer(sum, object);
            }
            Instr::Get(scalar) => {
                let (index, object) = self.pop_pointer();
                self.compute(Kind::Load(whole(scalar)), &[object, index]);
            }
            Instr::Put(scalar) => {
                let (value, (index, object)) = (self.pop_number(), self.pop_pointer());
                self.emit(Kind::Store(whole(scalar)), None, &[object, index, value]);
            }
            Instr::Member(member) => {
                let (index, object) = self.pop_pointer();
                self.emit(Kind::Check, None, &[object, index]);
                let field = self.value(Kind::Field(member), &[object, index]);
                self.push_pointer(Const(0), field);
            }
            Instr::Narrow => {
                self.pass([Type::Pointer(1), Type::Int].into_iter());
                let object = self.value(Kind::Outside(Outside::Narrow), &[]);
                self.push_pointer(Const(0), object);
            }
            Instr::Bytes(size) => {
                let (index, object) = self.pop_pointer();
                let index = self.value(Kind::Op(Op::Scale), &[index, Const(size.into())]);
                let object = self.value(Kind::Bytes(size), &[object]);
                self.push_pointer(index, object);
            }
            Instr::Same => {
                let (q, p) = (self.pop_pointer(), self.pop_pointer());
                let indices = self.value(Kind::Op(Op::LEq), &[p.0, q.0]);
                let objects = self.value(Kind::Op(Op::LEq), &[p.1, q.1]);
                self.compute(Kind::Op(Op::Times), &[indices, objects]);
            }
            Instr::Distance => {
                let (q, p) = (self.pop_pointer(), self.pop_pointer());
                self.emit(Kind::Related, None, &[p.1, q.1]);
                self.compute(Kind::Op(Op::LSub), &[p.0, q.0]);
            }

            Instr::Jump(to) => self.exit(Kind::Jump, &[], vec![self.block_at(to)]),
            Instr::JumpIf(to) => self.branch(self.block_at(to), self.next_block()),
            Instr::JumpUnless(to) => self.branch(self.next_block(), self.block_at(to)),
            Instr::Switch(table) => {
                let cases = code.targets(instr).map(|to| self.block_at(to));
                let (targets, value) =
                    ([self.next_block()].into_iter().chain(cases).collect(), self.pop_number());
                self.exit(Kind::Switch(table.0), &[value], targets);
            }
            Instr::Call(id) => {
                let callee = &code.functions[id.index()];
                self.pass(code.params(callee).iter().map(|param| param.shape.on_stack()));
                self.call(Kind::Call(id), callee.result.map(Shape::on_stack));
            }
            Instr::CallImport(id) => {
                let import = &code.imports[id.index()];
                self.pass(import.params.iter().map(|param| param.on_stack()));
                self.call(Kind::Outside(Outside::Import(id)), import.result.map(Shape::on_stack));
            }
            Instr::Return => {
                let result = self.definition().result.map(|shape| self.pop(shape.on_stack()));
                self.leave(result);
            }
            Instr::Primitive(primitive) => {
                self.pass(primitive.params().iter().copied());
                self.call(Kind::Outside(Outside::Primitive(primitive)), primitive.result());
            }
        }
    }

    /// A variable's slot, unless it is global, and its type.
    fn variable(&self, var: Var) -> (Option<u32>, Shape) {
        let variable = &self.source.code().variables[var.index()];
        (if let Home::Slot(slot) = variable.home { Some(slot) } else { None }, variable.shape)
    }

    fn array(&self, var: Var, len: u32) -> Operand {
        let global = || Const(ir::object_of(Value::pointer(self.source.address(var), len)));
        self.variable(var).0.map_or_else(global, |slot| Reg(2 * slot + 1).into())
    }

    fn load(&mut self, var: Var) {
        match self.variable(var) {
            (slot, Shape::Array(_, len)) => {
                if let Some(array) = slot.map(|slot| &mut self.arrays[slot as usize]) {
                    // A use before the first clearing is as bad as one at the very start.
                    array.used_in.push(if array.cleared_in.is_some() { self.block } else { 0 });
                }
                self.push_pointer(Const(0), self.array(var, len));
            }
            (None, _) => self.compute(Kind::Read(self.source.address(var)), &[]),
            (Some(slot), shape) => self.push_watched(registers(slot, shape.on_stack())),
        }
    }

    /// Pushes what may be a variable's own registers.
    fn push_watched(&mut self, entry: Entry) {
        let entry = if self.stack.len() < WATCHED_DEPTH { entry } else { self.copy(entry) };
        self.stack.push(entry);
    }

    fn store(&mut self, var: Var) {
        let (slot, shape) = self.variable(var);
        let value = self.pop(shape.on_stack());
        let Some(slot) = slot else {
            return self.emit(Kind::Write(self.source.address(var)), None, &[value.word]);
        };
        let to = registers(slot, shape.on_stack());
        for index in 0..self.stack.len().min(WATCHED_DEPTH) {
            let entry = self.stack[index];
            if entry.word == to.word || entry.object.is_some() && entry.object == to.object {
                self.stack[index] = self.copy(entry);
            }
        }
        let is_fresh = value.object.is_none()
            && self.last_result.take().is_some_and(|reg| value.word == reg.into());
        match self.function.blocks[self.block].insts.last_mut() {
            Some(last) if is_fresh => last.dst = to.word.reg(),
            _ => self.assign(to, value),
        }
    }

    fn clear(&mut self, var: Var) {
        let (slot, shape @ Shape::Array(_, len)) = self.variable(var) else { return };
        slot.map(|slot| self.arrays[slot as usize].cleared_in.get_or_insert(self.block));
        self.emit(Kind::Pass, None, &[Const(0), self.array(var, len)]);
        self.emit(Kind::Outside(Outside::Clear(shape.footprint() as u32)), None, &[]);
    }

    fn pass(&mut self, types: impl DoubleEndedIterator<Item = Type>) {
        let args: Vec<_> = types.rev().map(|ty| self.pop(ty)).collect();
        args.into_iter().rev().for_each(|arg| self.emit(Kind::Pass, None, &arg.words()));
    }

    fn call(&mut self, kind: Kind, result: Option<Type>) {
        match result {
            None => self.emit(kind, None, &[]),
            Some(Type::Pointer(_)) => {
                let (index, object) = (self.value(kind, &[]), self.value(Kind::Returned, &[]));
                self.push_pointer(index, object);
            }
            Some(_) => self.compute(kind, &[]),
        }
    }

    fn leave(&mut self, result: Option<Entry>) {
        if let Some(object) = self.allocated {
            self.emit(Kind::Pass, None, &[Const(0), object.into()]);
            self.emit(Kind::Outside(Outside::Release), None, &[]);
        }
        self.emit(Kind::Return, None, &result.map(Entry::words).unwrap_or_default());
    }

    fn branch(&mut self, then: usize, otherwise: usize) {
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
                self.exit(Kind::Branch(op), &comparison.args, vec![then, otherwise]);
            }
            None => self.exit(Kind::Branch(Op::LNe), &[condition, Const(0)], vec![then, otherwise]),
        }
    }

    /// Ends the block, with every value of the stack in the registers for its depth.
    fn exit(&mut self, kind: Kind, args: &[Operand], targets: Vec<usize>) {
        let first = self.source.frame(self.id).slots + self.settled;
        for (entry, place) in std::mem::take(&mut self.stack).into_iter().zip(first..) {
            self.assign(
                registers(place, entry.object.map_or(Type::Int, |_| Type::Pointer(1))),
                entry,
            );
        }
        self.emit(kind, None, args);
        self.function.blocks[self.block].targets = targets;
    }

    fn block_at(&self, at: Label) -> usize {
        self.starts[(at.0 - self.definition().instrs.start) as usize].unwrap_or(0)
    }

    fn next_block(&self) -> usize {
        self.block_at(Label(self.at.0 + 1))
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

    fn copy(&mut self, entry: Entry) -> Entry {
        let mut copy = |from| self.value(Kind::Move, &[from]);
        Entry { word: copy(entry.word), object: entry.object.map(copy) }
    }

    fn assign(&mut self, to: Entry, from: Entry) {
        for (to, from) in [(to.word, from.word)].into_iter().chain(to.object.zip(from.object)) {
            if to != from {
                self.emit(Kind::Move, to.reg(), &[from]);
            }
        }
    }

    fn is_stack_reg(&self, reg: Reg) -> bool {
        let frame = self.source.frame(self.id);
        (2 * frame.slots..2 * (frame.slots + frame.stack)).contains(&reg.0)
    }

    fn top_type(&self) -> Type {
        self.source.stack_before(self.at).and_then(|mut types| types.next()).unwrap_or(Type::Int)
    }

    fn push(&mut self, word: Operand) {
        self.stack.push(word.into());
    }

    fn push_pointer(&mut self, index: Operand, object: Operand) {
        self.stack.push(Entry { word: index, object: Some(object) });
    }

    fn pop(&mut self, ty: Type) -> Entry {
        self.stack.pop().unwrap_or_else(|| {
            self.settled -= 1;
            registers(self.source.frame(self.id).slots + self.settled, ty)
        })
    }

    fn pop_number(&mut self) -> Operand {
        self.pop(Type::Int).word
    }

    /// The index and the object.
    fn pop_pointer(&mut self) -> (Operand, Operand) {
        let entry = self.pop(Type::Pointer(1));
        (entry.word, entry.object.unwrap_or(Const(0)))
    }
}

/// The registers of a slot, or of a depth of the stack, which are numbered after the slots.
fn registers(place: u32, ty: Type) -> Entry {
    let object = matches!(ty, Type::Pointer(_)).then_some(Reg(2 * place + 1).into());
    Entry { word: Reg(2 * place).into(), object }
}

fn whole(scalar: Scalar) -> Element {
    Element { scalar, stride: scalar.size(), offset: 0 }
}

fn is_exit(kind: Kind) -> bool {
    matches!(kind, Kind::Jump | Kind::Branch(_) | Kind::Switch(_) | Kind::Return)
}
