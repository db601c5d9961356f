//! The plain interpreter of Stack code. It is the reference for every other engine.

use crate::{FuncId, Home, Instr, Label, Memory, Shape, TrapKind};
use crate::{Value, Var, Verified, Word, World};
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
    /// How many of those are in use.
    height: usize,
}

/// Why the instructions of one frame stop running, if not for a trap.
enum Transfer {
    Call(FuncId),
    Return(Option<Value>),
}

/// The innermost frame's slots, and above them, its operand stack.
struct Stack<'a> {
    values: &'a mut [Value],
    height: usize,
}

impl Stack<'_> {
    fn push(&mut self, value: Value) {
        self.values[self.height] = value;
        self.height += 1;
    }

    fn push_number(&mut self, number: impl Word) {
        self.push(Value::number(number.to_word()));
    }

    fn pop(&mut self) -> Value {
        self.height -= 1;
        self.values[self.height]
    }

    fn pop_many(&mut self, count: usize) -> &[Value] {
        self.height -= count;
        &self.values[self.height..][..count]
    }

    /// Runs instructions from `at`, for one unit of fuel each, and leaves `at` at the last.
    #[inline(always)]
    fn run(
        &mut self,
        program: &Verified,
        function: FuncId,
        at: &mut Label,
        world: &mut World,
    ) -> Result<Transfer, TrapKind> {
        let code = program.code();
        let function = &code.functions[function.index()];
        while let Some(&instr) = code.instrs[..function.instrs.end as usize].get(at.index()) {
            if world.fuel <= 0 {
                return Err(TrapKind::OutOfFuel);
            }
            world.fuel -= 1;
            let mut next = Label(at.0 + 1);
            match instr {
                Instr::Push(n) => self.push_number(n),
                Instr::PushLong(n) => self.push_number(n),
                Instr::PushFloat(x) => self.push_number(x),
                Instr::PushDouble(x) => self.push_number(x),
                Instr::PushNull(_) => self.push(Value::default()),
                Instr::Load(var) => self.push(variable(program, self.values, var, world.memory)),
                Instr::Store(var) => match code.variables[var.index()].home {
                    Home::Slot(slot) => self.values[slot as usize] = self.pop(),
                    _ => world.memory.set_word(program.address(var), self.pop().word),
                },
                Instr::Clear(var) => {
                    let array = variable(program, self.values, var, world.memory);
                    world.clear(array.base, code.variables[var.index()].shape.footprint());
                }
                Instr::Dup => self.push(self.values[self.height - 1]),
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
                Instr::JumpIf(label) if self.pop().word != 0 => next = jump(label),
                Instr::JumpUnless(label) if self.pop().word == 0 => next = jump(label),
                Instr::JumpIf(_) | Instr::JumpUnless(_) => {}
                Instr::Switch(table) => {
                    let (cases, n) = (&code.tables[table.index()], self.pop().word as i64);
                    next =
                        cases.binary_search_by_key(&n, |case| case.0).map_or(next, |i| cases[i].1);
                }
                Instr::Call(callee) => return Ok(Transfer::Call(callee)),
                Instr::CallImport(id) => {
                    let import = &code.imports[id.index()];
                    let result =
                        world.host.call(id, self.pop_many(import.params.len()), world.memory)?;
                    import.result.inspect(|_| self.push_number(result));
                }
                Instr::Return => return Ok(Transfer::Return(function.result.map(|_| self.pop()))),
                Instr::Primitive(primitive) => {
                    let result = primitive.run(self.pop_many(primitive.params().len()), world)?;
                    primitive.result().inspect(|_| self.push_number(result));
                }
            }
            *at = next;
        }
        // Only a program's own statements can run off their end, and their result is 0.
        Ok(Transfer::Return(None))
    }
}

/// Keeps a jump a branch, which the processor predicts, and not a choice that it must wait for.
#[inline(always)]
fn jump(label: Label) -> Label {
    core::hint::cold_path();
    label
}

#[inline(always)]
fn variable(program: &Verified, slots: &[Value], var: Var, memory: &Memory) -> Value {
    let variable = &program.code().variables[var.index()];
    match (variable.home, variable.shape) {
        (Home::Slot(slot), _) => slots[slot as usize],
        (_, Shape::Array(_, len)) => Value::pointer(program.address(var), len),
        _ => Value::number(memory.word(program.address(var))),
    }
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
        self.height = args.len();
        self.enter(program, function, world)
    }

    /// Runs until the first call returns, or a trap. After running out of fuel, it can go on.
    pub fn run(&mut self, program: &Verified, world: &mut World) -> Result<Value, TrapKind> {
        while let Some(frame) = self.frames.last_mut() {
            let (values, height) = (&mut self.values[frame.slots..], self.height - frame.slots);
            let (mut stack, mut at) = (Stack { values, height }, frame.at);
            let transfer = stack.run(program, frame.function, &mut at, world);
            (self.height, frame.at) = (frame.slots + stack.height, at);
            match transfer? {
                Transfer::Call(callee) => self.enter(program, callee, world)?,
                Transfer::Return(result) => {
                    (self.height, world.memory.top) = (frame.slots, frame.memory_top);
                    self.frames.pop();
                    let Some(caller) = self.frames.last_mut() else {
                        return Ok(result.unwrap_or_default());
                    };
                    caller.at.0 += 1;
                    if let Some(result) = result {
                        self.values[self.height] = result;
                        self.height += 1;
                    }
                }
            }
        }
        Ok(Value::default())
    }

    /// Runs one instruction, whatever the fuel. Gives the result once the first call returns.
    pub fn step(
        &mut self,
        program: &Verified,
        world: &mut World,
    ) -> Result<Option<Value>, TrapKind> {
        world.fuel = 1;
        match self.run(program, world) {
            Err(TrapKind::OutOfFuel) => Ok(None),
            outcome => outcome.map(Some),
        }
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
        self.frames.last().map_or(&[], |frame| &self.values[start(frame)..self.height])
    }

    /// The value of a global, or of a variable of `frame`.
    pub fn variable(&self, program: &Verified, frame: &Frame, var: Var, memory: &Memory) -> Value {
        variable(program, &self.values[frame.slots..], var, memory)
    }

    /// Begins a call. The arguments on top of the stack become its first slots.
    fn enter(&mut self, program: &Verified, id: FuncId, world: &mut World) -> Result<(), TrapKind> {
        let (function, size) = (&program.code().functions[id.index()], program.frame(id));
        let slots = self.height - function.params as usize;
        let (operands, end) =
            (slots + size.slots as usize, slots + (size.slots + size.stack) as usize);
        let bytes = end * size_of::<Value>() + self.frames.len() * size_of::<Frame>();
        let is_allowed =
            self.frames.len() < world.max_depth as usize && bytes <= world.memory.limit as usize;
        let more = end.saturating_sub(self.values.len());
        if !is_allowed || self.values.try_reserve(more).and(self.frames.try_reserve(1)).is_err() {
            return Err(TrapKind::StackOverflow);
        }
        self.values.resize(self.values.len() + more, Value::default());
        self.values[self.height..operands].fill(Value::default());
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
        self.height = operands;
        self.frames.push(Frame {
            function: id,
            at: Label(function.instrs.start),
            slots,
            memory_top,
        });
        Ok(())
    }
}
