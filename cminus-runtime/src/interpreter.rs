//! The plain interpreter of Stack code. It is the reference for every other engine.

use crate::memory::{self, Origin, address};
use crate::{FuncId, Home, Instr, Label, Memory, Scalar, Shape, TrapKind};
use crate::{Var, Verified, Word, World};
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
    /// How many objects were pushed before its arrays.
    mark: usize,
}

/// The calls in progress of one machine. Every method must be given the same program.
#[derive(Clone, Debug, Default)]
pub struct Interpreter {
    frames: Vec<Frame>,
    /// For each frame, its slots and then its operand stack.
    values: Vec<u64>,
    /// How many of those are in use.
    height: usize,
}

/// Why the instructions of one frame stop running, if not for a trap.
enum Transfer {
    Call(FuncId),
    Return(Option<u64>),
}

/// The innermost frame's slots, and above them, its operand stack.
struct Stack<'a> {
    values: &'a mut [u64],
    height: usize,
}

impl Stack<'_> {
    fn push(&mut self, value: u64) {
        self.values[self.height] = value;
        self.height += 1;
    }

    fn push_number(&mut self, number: impl Word) {
        self.push(number.to_word());
    }

    fn pop(&mut self) -> u64 {
        self.height -= 1;
        self.values[self.height]
    }

    fn pop_many(&mut self, count: usize) -> &[u64] {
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
                Instr::PushFunction(id) => self.push(address::of_function(id.0)),
                Instr::Load(var) => self.push(variable(program, self.values, var, world.memory)),
                Instr::Store(var) => match code.variables[var.index()].home {
                    Home::Slot(slot) => self.values[slot as usize] = self.pop(),
                    _ => {
                        let place = program.global(var).offset as usize;
                        Scalar::U64.write(&mut world.memory.globals_mut()[place..], self.pop());
                    }
                },
                Instr::Clear(var) => {
                    let array = variable(program, self.values, var, world.memory);
                    world.clear(array, code.variables[var.index()].shape.size())?;
                }
                Instr::Dup => self.push(self.values[self.height - 1]),
                Instr::Pop => _ = self.pop(),
                Instr::Op(op) => {
                    let b = if op.operands().len() == 2 { self.pop() } else { 0 };
                    let a = self.pop();
                    self.push_number(op.apply(a, b).ok_or(TrapKind::DivisionByZero)?);
                }

                Instr::Index(stride) => {
                    let (index, pointer) = (self.pop(), self.pop());
                    self.push(address::indexed(pointer, index as i64, stride));
                }
                Instr::Member(offset) => {
                    let pointer = self.pop();
                    self.push(pointer.wrapping_add(offset.into()));
                }
                Instr::Bound(length) => memory::bound(self.values[self.height - 1] as i64, length)?,
                Instr::Get(scalar) => {
                    let pointer = self.pop();
                    self.push(world.memory.get(pointer, scalar)?);
                }
                Instr::Put(scalar) => {
                    let (value, pointer) = (self.pop(), self.pop());
                    world.memory.put(pointer, scalar, value)?;
                }

                Instr::Jump(label) => next = label,
                Instr::JumpIf(label) if self.pop() != 0 => next = jump(label),
                Instr::JumpUnless(label) if self.pop() == 0 => next = jump(label),
                Instr::JumpIf(_) | Instr::JumpUnless(_) => {}
                Instr::Switch(table) => {
                    let (cases, n) = (&code.tables[table.index()], self.pop() as i64);
                    next =
                        cases.binary_search_by_key(&n, |case| case.0).map_or(next, |i| cases[i].1);
                }
                Instr::Call(callee) => return Ok(Transfer::Call(callee)),
                Instr::CallPointer(signature) => {
                    let pointer = self.height - code.signatures[signature.index()].params.len() - 1;
                    let callee = program.callee(self.values[pointer], signature)?;
                    self.values.copy_within(pointer + 1..self.height, pointer);
                    self.height -= 1;
                    return Ok(Transfer::Call(callee));
                }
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
fn variable(program: &Verified, slots: &[u64], var: Var, memory: &Memory) -> u64 {
    let variable = &program.code().variables[var.index()];
    match (variable.home, variable.shape) {
        (Home::Slot(slot), _) => slots[slot as usize],
        (_, Shape::Array(..)) => address::of_global(var.0),
        _ => Scalar::U64.read(&memory.globals()[program.global(var).offset as usize..]),
    }
}

impl Interpreter {
    /// Drops any calls in progress, and prepares one to `function`, whose parameters `args` match.
    pub fn start(
        &mut self,
        program: &Verified,
        function: FuncId,
        args: &[u64],
        world: &mut World,
    ) -> Result<(), TrapKind> {
        self.frames.clear();
        self.values.clear();
        self.values.extend_from_slice(args);
        self.height = args.len();
        self.enter(program, function, world)
    }

    /// Runs until the first call returns, or a trap. After running out of fuel, it can go on.
    pub fn run(&mut self, program: &Verified, world: &mut World) -> Result<u64, TrapKind> {
        while let Some(frame) = self.frames.last_mut() {
            let (values, height) = (&mut self.values[frame.slots..], self.height - frame.slots);
            let (mut stack, mut at) = (Stack { values, height }, frame.at);
            let transfer = stack.run(program, frame.function, &mut at, world);
            (self.height, frame.at) = (frame.slots + stack.height, at);
            match transfer? {
                Transfer::Call(callee) => self.enter(program, callee, world)?,
                Transfer::Return(result) => {
                    self.height = frame.slots;
                    world.memory.release(frame.mark);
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
        Ok(0)
    }

    /// Runs one instruction, whatever the fuel. Gives the result once the first call returns.
    pub fn step(&mut self, program: &Verified, world: &mut World) -> Result<Option<u64>, TrapKind> {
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
    pub fn operands(&self, program: &Verified) -> &[u64] {
        let start = |frame: &Frame| frame.slots + program.frame(frame.function).slots as usize;
        self.frames.last().map_or(&[], |frame| &self.values[start(frame)..self.height])
    }

    /// The value of a global, or of a variable of `frame`.
    pub fn variable(&self, program: &Verified, frame: &Frame, var: Var, memory: &Memory) -> u64 {
        variable(program, &self.values[frame.slots..], var, memory)
    }

    /// Begins a call. The arguments on top of the stack become its first slots.
    fn enter(&mut self, program: &Verified, id: FuncId, world: &mut World) -> Result<(), TrapKind> {
        let (function, size) = (&program.code().functions[id.index()], program.frame(id));
        let slots = self.height - function.params as usize;
        let (operands, end) =
            (slots + size.slots as usize, slots + (size.slots + size.stack) as usize);
        let bytes = end * size_of::<u64>() + self.frames.len() * size_of::<Frame>();
        let is_allowed =
            self.frames.len() < world.max_depth as usize && bytes as u64 <= world.memory.limit;
        let more = end.saturating_sub(self.values.len());
        if !is_allowed || self.values.try_reserve(more).and(self.frames.try_reserve(1)).is_err() {
            return Err(TrapKind::StackOverflow);
        }
        self.values.resize(self.values.len() + more, 0);
        self.values[self.height..operands].fill(0);
        world.charge(u64::from(size.slots) * 8);
        let mark = world.memory.mark();
        for var in &size.arrays {
            let variable = &program.code().variables[var.index()];
            if let Home::Slot(slot) = variable.home {
                let array = world.memory.push(Origin::Local, variable.shape.extent(true))?;
                world.charge(variable.shape.size());
                self.values[slots + slot as usize] = array;
            }
        }
        self.height = operands;
        self.frames.push(Frame { function: id, at: Label(function.instrs.start), slots, mark });
        Ok(())
    }
}
