//! The code for each Stack instruction.

use super::function::{Fault, footprint, words};
use super::operands::{Place, RAX, Width};
use super::{Generator, asm};
use cminus_runtime::{FuncId, Home, Instr, Label, Op, Primitive, Scalar, Shape, Type, Var};

impl Generator<'_> {
    pub(super) fn instr(&mut self, instr: Instr, at: Label) {
        let code = self.program.code();
        let top = self.program.stack_before(at).and_then(|mut types| types.next());
        let is_pointer = self.listing.pointers().before(at).next().flatten().is_some();
        let top_words = if is_pointer { 2 } else { 1 };
        match instr {
            Instr::Push(n) => self.push(Place::Number(n)),
            Instr::PushLong(n) => {
                let register = self.take_register();
                asm!(self, "mov {register}, {n}");
                self.push(register);
            }
            Instr::Load(var) => self.load(var),
            Instr::Store(var) => {
                for word in (0..top_words).rev() {
                    let (value, variable) = (self.pop_storable(), self.variable(var, word));
                    self.detach(&variable);
                    asm!(self, "mov {variable}, {value}");
                }
            }
            Instr::Clear(var) => {
                let array = self.array(var);
                asm!(self, "mov rdx, {array}");
                asm!(self, "mov ecx, {}", footprint(code.variables[var.index()].shape));
                asm!(self, "call rt.clear");
            }
            Instr::Dup => self.duplicate(top_words),
            Instr::Pop => (0..top_words).for_each(|_| _ = self.pop()),
            Instr::Op(op) => self.operator(op, at),

            Instr::Index(stride) => {
                let count = self.listing.pointers().count(at, stride).unwrap_or(stride);
                self.index(count, top == Some(Type::Int), at);
            }
            Instr::Get(scalar) => {
                let (element, value) = (self.element(scalar, at), self.take_register());
                let mov = if scalar == Scalar::Bool { "movzx" } else { "mov" };
                asm!(self, "{mov} {}, {element}", value.part(Width::Int));
                self.push(value);
            }
            Instr::Put(scalar) => {
                let (value, element) = (self.pop_register(), self.element(scalar, at));
                asm!(self, "mov {element}, {}", value.part(width(scalar)));
            }

            Instr::Jump(to) => {
                self.settle();
                asm!(self, "jmp {}", self.target(to));
            }
            Instr::JumpIf(to) => self.branch("jnz", to),
            Instr::JumpUnless(to) => self.branch("jz", to),
            Instr::Call(id) => self.call_function(id, at),
            Instr::Return => {
                match self.definition().result.map(|_| self.pop()) {
                    Some(result) if result != RAX.into() => asm!(self, "mov rax, {result}"),
                    _ => {}
                }
                self.epilogue();
            }
            Instr::Primitive(primitive) => self.primitive(primitive, at),
            _ => unreachable!("`{}` is beyond level 1, and was refused", instr.mnemonic()),
        }
    }

    pub(super) fn copy_array(&mut self, to: Var, from: Var, bytes: u32) {
        self.settle();
        for (register, var) in [("rdi", to), ("rsi", from)] {
            let array = self.array(var);
            asm!(self, "mov {register}, {array}");
            asm!(self, "add {register}, 8");
        }
        asm!(self, "mov ecx, {bytes}");
        asm!(self, "rep movsb");
    }

    fn load(&mut self, var: Var) {
        match self.program.code().variables[var.index()].shape {
            Shape::Array(..) => {
                let array = self.array(var);
                self.push(array);
                self.push(Place::Number(0));
            }
            shape => (0..words(shape)).for_each(|word| self.push(self.variable(var, word))),
        }
    }

    /// The address of an array.
    fn array(&mut self, var: Var) -> Place {
        if let Home::Slot(_) = self.program.code().variables[var.index()].home {
            return self.variable(var, 0);
        }
        let register = self.take_register();
        asm!(self, "lea {register}, [{}]", self.address(var, 0));
        register.into()
    }

    fn duplicate(&mut self, words: usize) {
        let originals = Vec::from_iter((0..words).map(|_| self.pop()));
        let copies = Vec::from_iter(originals.iter().map(|place| match place {
            Place::Register(_) => self.copy(place).into(),
            _ => place.clone(),
        }));
        copies.into_iter().chain(originals).rev().for_each(|place| self.push(place));
    }

    /// Adds the top of the stack, times `stride`, to the index under it.
    fn index(&mut self, stride: u32, is_int: bool, at: Label) {
        if is_int {
            let step = self.pop_register();
            asm!(self, "movsxd {step}, {}", step.part(Width::Int));
            self.push(step);
        }
        if stride != 1 {
            self.push(Place::Number(stride as i32));
            self.operator(if is_int { Op::LTimes } else { Op::Scale }, at);
        }
        match self.operands.pending.len().checked_sub(2) {
            Some(index) if self.operands.pending[index] == Place::Number(0) => {
                self.operands.pending.remove(index);
            }
            _ => self.operator(Op::LAdd, at),
        }
    }

    /// Pops a pointer, checks it, and gives the operand for its element.
    fn element(&mut self, scalar: Scalar, at: Label) -> String {
        let (index, array) = (self.pop_register(), self.pop_register());
        asm!(self, "cmp {index}, [{array}]");
        asm!(self, "jae .Lfault{}", at.0);
        self.faults.push(Fault { at, array, index, element: scalar });
        Place::Memory(format!("{array} + {index} * {} + 8", scalar.size())).part(width(scalar))
    }

    fn branch(&mut self, jump: &str, to: Label) {
        let condition = self.pop_register().part(Width::Int);
        self.settle();
        asm!(self, "test {condition}, {condition}");
        asm!(self, "{jump} {}", self.target(to));
    }

    fn call_function(&mut self, id: FuncId, at: Label) {
        let (code, callee) = (self.program.code(), &self.program.code().functions[id.index()]);
        self.settle();
        self.call(&self.function_symbol(id), at);
        if let words @ 1.. = code.params(callee).iter().map(|it| words(it.shape)).sum::<usize>() {
            asm!(self, "add rsp, {}", 8 * words);
        }
        callee.result.inspect(|_| self.push(RAX));
    }

    fn primitive(&mut self, primitive: Primitive, at: Label) {
        let argument = primitive.params().first().map(|_| self.pop());
        self.settle();
        argument.inspect(|it| asm!(self, "mov edi, {}", it.part(Width::Int)));
        self.call(&format!("rt.{}", primitive.name()), at);
        primitive.result().inspect(|_| self.push(RAX));
    }
}

fn width(element: Scalar) -> Width {
    if element == Scalar::Bool { Width::Byte } else { Width::Int }
}
