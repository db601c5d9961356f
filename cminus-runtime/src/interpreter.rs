//! The plain interpreter of Stack code. It is the reference for every other engine.

use crate::{FuncId, Home, Instr, Label, Memory, Shape, TrapKind, Value, Var, Verified, Word, World};
use alloc::vec::Vec;

/// One call in progress.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    /// The function.
    pub function: FuncId,
    /// The instruction that it runs next; or that it is running, if that is a call or trapped.
    pub at: Label,
    /// Where its slots start among the values. Its operands follow them.
    slots: usize,
    /// The top of memory before its arrays were put there.
    memory_top: u32,
}

/// The calls in progress of one machine. Every method must be given the same program.
#[derive(Clone, Debug, Default)]
pub struct Interpreter {
    frames: Vec<Frame>,
    /// For each frame, its slots and then its operand stack.
    values: Vec<Value>,
}

impl Interpreter {
    /// Drops any calls in progress, and prepares one to `function`, whose parameters `args` match.
    pub fn start(
        &mut self,
        program: &Verified,
        function: FuncId,
        args: &[Value],
        world: &mut World,
    ) -> Result<(), TrapKind> {
        self.frames.clear();
        self.values.clear();
        self.values.extend_from_slice(args);
        self.enter(program, function, world)
    }

    /// Runs until the first call returns, or a trap.
    pub fn run(&mut self, program: &Verified, world: &mut World) -> Result<Value, TrapKind> {
        loop {
            if let Some(result) = self.step(program, world)? {
                return Ok(result);
            }
        }
    }

    /// Runs one instruction for one unit of fuel. Gives the result once the first call returns.
    #[inline(always)]
    pub fn step(&mut self, program: &Verified, world: &mut World) -> Result<Option<Value>, TrapKind> {
        let code = program.code();
        let Some(&frame) = self.frames.last() else { return Ok(Some(Value::default())) };
        let function = &code.functions[frame.function.index()];
        if frame.at.0 == function.instrs.end {
            // Only a program's own statements can run off their end, and their result is 0.
            return Ok(self.leave(None, world));
        }
        if world.fuel <= 0 {
            return Err(TrapKind::OutOfFuel);
        }
        world.fuel -= 1;

        let mut next = Label(frame.at.0 + 1);
        match code.instrs[frame.at.index()] {
            Instr::Push(n) => self.push_number(n),
            Instr::PushLong(n) => self.push_number(n),
            Instr::PushFloat(x) => self.push_number(x),
            Instr::PushDouble(x) => self.push_number(x),
            Instr::PushNull(_) => self.push(Value::default()),
            Instr::Load(var) => self.push(self.variable(program, &frame, var, world.memory)),
            Instr::Store(var) => {
                let value = self.pop();
                match code.variables[var.index()].home {
                    Home::Slot(slot) => self.values[frame.slots + slot as usize] = value,
                    _ => world.memory.set_word(program.address(var), value.word),
                }
            }
            Instr::Clear(var) => {
                let array = self.variable(program, &frame, var, world.memory);
                world.clear(array.base, code.variables[var.index()].shape.footprint());
            }
            Instr::Dup => self.push(self.values[self.values.len() - 1]),
            Instr::Pop => _ = self.pop(),
            Instr::Op(op) => {
                let b = if op.operands().len() == 2 { self.pop().word } else { 0 };
                let a = self.pop().word;
                self.push_number(op.apply(a, b).ok_or(TrapKind::DivisionByZero)?);
            }

            Instr::Index(stride) => {
                let (index, pointer) = (self.pop(), self.pop());
                self.push(pointer.offset(index.word as i64, stride));
            }
            Instr::Get(scalar) => {
                let address = self.pop().address(scalar.size())?;
                self.push_number(scalar.read(&world.memory.bytes()[address..]));
            }
            Instr::Put(scalar) => {
                let (value, address) = (self.pop(), self.pop().address(scalar.size())?);
                scalar.write(&mut world.memory.bytes_mut()[address..], value.word);
            }
            Instr::Member(member) => {
                let pointer = self.pop();
                self.push(pointer.member(member)?);
            }
            Instr::Narrow => {
                let (count, pointer) = (self.pop(), self.pop());
                self.push(pointer.narrow(count.word as u32)?);
            }
            Instr::Bytes(size) => {
                let pointer = self.pop();
                self.push(pointer.bytes(size));
            }
            Instr::Same => {
                let (q, p) = (self.pop(), self.pop());
                self.push_number(p == q);
            }
            Instr::Distance => {
                let (q, p) = (self.pop(), self.pop());
                self.push_number(p.distance(q)?);
            }

            Instr::Jump(label) => next = label,
            Instr::JumpIf(label) => next = if self.pop().word != 0 { label } else { next },
            Instr::JumpUnless(label) => next = if self.pop().word == 0 { label } else { next },
            Instr::Switch(table) => {
                let (cases, n) = (&code.tables[table.index()], self.pop().word as i64);
                next = cases.binary_search_by_key(&n, |case| case.0).map_or(next, |i| cases[i].1);
            }
            Instr::Call(callee) => return self.enter(program, callee, world).map(|()| None),
            Instr::CallImport(id) => {
                let import = &code.imports[id.index()];
                let call = |args: &[Value]| world.host.call(id, args, world.memory);
                self.call_out(import.params.len(), import.result.is_some(), call)?;
            }
            Instr::Return => {
                let result = function.result.map(|_| self.pop());
                return Ok(self.leave(result, world));
            }
            Instr::Primitive(primitive) => {
                let call = |args: &[Value]| primitive.run(args, world);
                self.call_out(primitive.params().len(), primitive.result().is_some(), call)?;
            }
        }
        let top = self.frames.len() - 1;
        self.frames[top].at = next;
        Ok(None)
    }

    /// The calls in progress, outermost first.
    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }

    /// The instruction that each call has come to, innermost first.
    pub fn trail(&self) -> impl Iterator<Item = Label> {
        self.frames.iter().rev().map(|frame| frame.at)
    }

    /// The operand stack of the innermost call, deepest first.
    pub fn operands(&self, program: &Verified) -> &[Value] {
        let start = |frame: &Frame| frame.slots + program.frame(frame.function).slots as usize;
        self.frames.last().map_or(&[], |frame| &self.values[start(frame)..])
    }

    /// The value of a global, or of a variable of `frame`.
    #[inline]
    pub fn variable(&self, program: &Verified, frame: &Frame, var: Var, memory: &Memory) -> Value {
        let variable = &program.code().variables[var.index()];
        match (variable.home, variable.shape) {
            (Home::Slot(slot), _) => self.values[frame.slots + slot as usize],
            (_, Shape::Array(_, len)) => Value::pointer(program.address(var), len),
            _ => Value::number(memory.word(program.address(var))),
        }
    }

    /// Begins a call. The arguments on top of the stack become its first slots.
    fn enter(&mut self, program: &Verified, id: FuncId, world: &mut World) -> Result<(), TrapKind> {
        let (function, size) = (&program.code().functions[id.index()], program.frame(id));
        let slots = self.values.len() - function.params as usize;
        let room = (size.slots + size.stack) as usize;
        let too_deep = self.frames.len() >= world.max_depth as usize
            || (slots + room) * size_of::<u64>() > world.memory.limit as usize;
        if too_deep || self.values.try_reserve(room).is_err() || self.frames.try_reserve(1).is_err() {
            return Err(TrapKind::StackOverflow);
        }
        self.values.resize(slots + size.slots as usize, Value::default());
        world.charge(u64::from(size.slots) * 8);
        let memory_top = world.memory.top;
        for var in &size.arrays {
            let variable = &program.code().variables[var.index()];
            if let (Home::Slot(slot), Shape::Array(_, len)) = (variable.home, variable.shape) {
                let base = world.memory.allocate(variable.shape.footprint())?;
                world.clear(base, variable.shape.footprint());
                self.values[slots + slot as usize] = Value::pointer(base, len);
            }
        }
        self.frames.push(Frame { function: id, at: Label(function.instrs.start), slots, memory_top });
        Ok(())
    }

    /// Ends the innermost call. Gives its result if it was the first.
    fn leave(&mut self, result: Option<Value>, world: &mut World) -> Option<Value> {
        let frame = self.frames.pop()?;
        self.values.truncate(frame.slots);
        world.memory.top = frame.memory_top;
        let Some(caller) = self.frames.last_mut() else { return Some(result.unwrap_or_default()) };
        caller.at.0 += 1;
        self.values.extend(result);
        None
    }

    /// Replaces `count` arguments with what `call` makes of them.
    fn call_out(
        &mut self,
        count: usize,
        has_result: bool,
        call: impl FnOnce(&[Value]) -> Result<u64, TrapKind>,
    ) -> Result<(), TrapKind> {
        let first = self.values.len() - count;
        let result = call(&self.values[first..])?;
        self.values.truncate(first);
        self.values.extend(has_result.then_some(Value::number(result)));
        Ok(())
    }

    #[inline]
    fn push(&mut self, value: Value) {
        self.values.push(value);
    }

    #[inline]
    fn push_number(&mut self, number: impl Word) {
        self.push(Value::number(number.to_word()));
    }

    #[inline]
    fn pop(&mut self) -> Value {
        self.values.pop().expect("the verifier checked the depth of the stack")
    }
}
