//! Compiles loads, stores and their checks.

use super::context;
use super::function::{Body, MEMORY};
use super::types;
use crate::ir::{Element, Inst, Kind, Operand};
use cminus_runtime::Scalar;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};

/// An operand's object, in its two halves.
struct Object {
    word: Value,
    base: Value,
    len: Value,
}

impl Body<'_, '_> {
    pub fn access(&mut self, inst: &Inst) -> Option<Value> {
        let (args, memory) = (&inst.args, self.builder.use_var(self.memory));
        match inst.kind {
            Kind::Read(address) => {
                return Some(self.builder.ins().load(I64, MEMORY, memory, address as i32));
            }
            Kind::Write(address) => {
                let word = self.get(args[0], I64);
                self.builder.ins().store(MEMORY, word, memory, address as i32);
            }
            Kind::Load(element) => {
                let (address, offset) = (self.element(element, args), element.offset as i32);
                let ins = self.builder.ins();
                return Some(match (element.scalar.size(), element.scalar.is_signed()) {
                    (1, true) => ins.sload8(I32, MEMORY, address, offset),
                    (1, false) => ins.uload8(I32, MEMORY, address, offset),
                    (2, true) => ins.sload16(I32, MEMORY, address, offset),
                    (2, false) => ins.uload16(I32, MEMORY, address, offset),
                    _ => ins.load(types::of(element.scalar.on_stack()), MEMORY, address, offset),
                });
            }
            Kind::Store(element @ Element { scalar, offset, .. }) => {
                let (address, value) =
                    (self.element(element, args), self.get(args[2], types::of(scalar.on_stack())));
                match Scalar::size(scalar) {
                    1 => self.builder.ins().istore8(MEMORY, value, address, offset as i32),
                    2 => self.builder.ins().istore16(MEMORY, value, address, offset as i32),
                    _ => self.builder.ins().store(MEMORY, value, address, offset as i32),
                };
            }
            Kind::Check => _ = self.checked(args),
            Kind::Field(member) => {
                let (object, index) = (self.object(args[0]), self.get(args[1], I64));
                let start = self.times(index, member.of.into());
                let start = self.builder.ins().iadd(object.base, start);
                let field =
                    self.plus(start, i64::from(member.offset) + (i64::from(member.len) << 32));
                let is_inside = self.builder.ins().icmp(IntCC::UnsignedLessThan, index, object.len);
                let null = self.builder.ins().iconst(I64, 0);
                return Some(self.builder.ins().select(is_inside, field, null));
            }
            Kind::Bytes(size) => {
                let object = self.object(args[0]);
                let len = self.times(object.len, i64::from(size) << 32);
                return Some(self.builder.ins().bor(object.base, len));
            }
            Kind::Related => {
                let (a, b) = (self.get(args[0], I64), self.get(args[1], I64));
                let differ = self.builder.ins().icmp(IntCC::NotEqual, a, b);
                self.trap_if(differ, context::UNRELATED, &[]);
            }
            kind => unreachable!("{kind:?} is no access"),
        }
        None
    }

    fn object(&mut self, operand: Operand) -> Object {
        let [word, low, half] = [operand, Operand::Const(u32::MAX.into()), Operand::Const(32)]
            .map(|it| self.get(it, I64));
        Object {
            word,
            base: self.builder.ins().band(word, low),
            len: self.builder.ins().ushr(word, half),
        }
    }

    /// Traps unless the object `args[0]` has the element `args[1]`. Gives its address and the index.
    fn checked(&mut self, args: &[Operand]) -> (Value, Value) {
        let (object, index) = (self.object(args[0]), self.get(args[1], I64));
        if !matches!(args[..2], [Operand::Const(object), Operand::Const(index)] if index < object >> 32)
        {
            let is_outside =
                self.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, index, object.len);
            self.trap_if(is_outside, context::OUT_OF_BOUNDS, &[object.word, index]);
        }
        (object.base, index)
    }

    fn element(&mut self, element: Element, args: &[Operand]) -> Value {
        let ((base, index), memory) = (self.checked(args), self.builder.use_var(self.memory));
        let (start, offset) =
            (self.builder.ins().iadd(memory, base), self.times(index, element.stride.into()));
        self.builder.ins().iadd(start, offset)
    }

    fn times(&mut self, word: Value, constant: i64) -> Value {
        let constant = self.builder.ins().iconst(I64, constant);
        self.builder.ins().imul(word, constant)
    }
}
