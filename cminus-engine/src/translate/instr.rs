//! What each Stack instruction becomes.

use super::Translator;
use crate::ir::Operand::Const;
use crate::ir::{Kind, Outside};
use cminus_runtime::memory::address;
use cminus_runtime::{Instr, Label, Op, Primitive, Word};

impl Translator<'_> {
    pub(super) fn instr(&mut self, instr: Instr) {
        let (code, next) = (self.source.code(), Label(self.at.0 + 1));
        match instr {
            Instr::Push(n) => self.push(Const(n.to_word())),
            Instr::PushLong(n) => self.push(Const(n.to_word())),
            Instr::PushFloat(x) => self.push(Const(x.to_word())),
            Instr::PushDouble(x) => self.push(Const(x.to_word())),
            Instr::PushFunction(id) => self.push(Const(address::of_function(id.0))),
            Instr::Load(var) => self.load(var),
            Instr::Store(var) => self.store(var),
            Instr::Clear(var) => self.clear(var),
            Instr::Dup => self.duplicate(),
            Instr::Pop => _ = self.pop_entry(),
            Instr::Op(Op::I2L) => {}
            Instr::Op(op) => {
                let b = (op.operands().len() == 2).then(|| self.pop());
                let (a, count) = (self.pop(), op.operands().len());
                self.compute(Kind::Op(op), &[a, b.unwrap_or(a)][..count]);
            }

            Instr::Index(stride) => self.index(stride),
            Instr::Member(offset) => self.offset(offset.into()),
            Instr::Bound(length) => {
                let index = self.pop();
                self.emit(Kind::Bound(length), None, &[index]);
                self.push(index);
            }
            Instr::Get(scalar) => self.get(scalar),
            Instr::Put(scalar) => self.put(scalar),

            Instr::Jump(to) => self.exit(Kind::Jump, &[], &[to]),
            Instr::JumpIf(to) => self.branch(to, next),
            Instr::JumpUnless(to) => self.branch(next, to),
            Instr::Switch(table) => {
                let targets = Vec::from_iter([next].into_iter().chain(code.targets(instr)));
                let value = self.pop();
                self.exit(Kind::Switch(table.0), &[value], &targets);
            }
            Instr::Call(id) => {
                let callee = &code.functions[id.index()];
                self.call(Kind::Call(id), callee.params as usize, callee.result.is_some());
            }
            Instr::CallPointer(id) => {
                let signature = &code.signatures[id.index()];
                self.call(
                    Kind::CallPointer(id),
                    signature.params.len(),
                    signature.result.is_some(),
                );
            }
            Instr::CallImport(id) => {
                let (import, kind) =
                    (&code.imports[id.index()], Kind::Outside(Outside::Import(id)));
                self.call(kind, import.params.len(), import.result.is_some());
            }
            Instr::Return => {
                let result = self.definition().result.map(|_| self.pop());
                self.leave(result);
            }
            Instr::Primitive(primitive) => self.primitive(primitive),
        }
    }

    pub(super) fn primitive(&mut self, primitive: Primitive) {
        let kind = Kind::Outside(Outside::Primitive(primitive));
        self.call(kind, primitive.params().len(), primitive.result().is_some());
    }

    fn call(&mut self, kind: Kind, params: usize, has_result: bool) {
        let args: Vec<_> = (0..params).map(|_| self.pop()).collect();
        let pointer = matches!(kind, Kind::CallPointer(_)).then(|| self.pop());
        for &arg in args.iter().rev() {
            self.emit(Kind::Pass, None, &[arg]);
        }
        if has_result {
            self.compute(kind, pointer.as_slice());
        } else {
            self.emit(kind, None, pointer.as_slice());
        }
    }
}
