//! What each Stack instruction becomes.

use super::Translator;
use crate::ir::Operand::Const;
use crate::ir::{Element, Kind, Outside};
use cminus_runtime::{Instr, Label, Op, Scalar, Shape, Type, Word};

impl Translator<'_> {
    pub(super) fn instr(&mut self, instr: Instr) {
        let (code, next) = (self.source.code(), Label(self.at.0 + 1));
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
                let entry = self.pop();
                self.stack.push(entry);
                self.push_watched(entry);
                self.last_result = None;
            }
            Instr::Pop => _ = self.pop(),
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
                self.pass(2);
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

            Instr::Jump(to) => self.exit(Kind::Jump, &[], &[to]),
            Instr::JumpIf(to) => self.branch(to, next),
            Instr::JumpUnless(to) => self.branch(next, to),
            Instr::Switch(table) => {
                let targets = Vec::from_iter([next].into_iter().chain(code.targets(instr)));
                let value = self.pop_number();
                self.exit(Kind::Switch(table.0), &[value], &targets);
            }
            Instr::Call(id) => {
                let callee = &code.functions[id.index()];
                self.pass(callee.params as usize);
                self.call(Kind::Call(id), callee.result.map(Shape::on_stack));
            }
            Instr::CallImport(id) => {
                let import = &code.imports[id.index()];
                self.pass(import.params.len());
                self.call(Kind::Outside(Outside::Import(id)), import.result.map(Shape::on_stack));
            }
            Instr::Return => {
                let result = self.definition().result.map(|_| self.pop());
                self.leave(result);
            }
            Instr::Primitive(primitive) => {
                self.pass(primitive.params().len());
                self.call(Kind::Outside(Outside::Primitive(primitive)), primitive.result());
            }
        }
    }

    fn pass(&mut self, count: usize) {
        let args: Vec<_> = (0..count).map(|_| self.pop()).collect();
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
}

fn whole(scalar: Scalar) -> Element {
    Element { scalar, stride: scalar.size(), offset: 0 }
}
