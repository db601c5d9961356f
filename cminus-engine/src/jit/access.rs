//! Compiles loads, stores and their checks.

use super::context;
use super::function::Body;
use super::module::MEMORY;
use super::types;
use crate::ir::{Element, Inst, Kind, Operand, is_in_bounds};
use cminus_runtime::Scalar;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};

/// How many passed checks are kept in mind.
const REMEMBERED: usize = 16;

/// An operand's object, in its two halves.
struct Object {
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
                let (address, offset) = self.element(element, args);
                let ins = self.builder.ins();
                return Some(match (element.scalar.size(), element.scalar.is_signed()) {
                    (1, true) => ins.sload8(I32, MEMORY, address, offset),
                    (1, false) => ins.uload8(I32, MEMORY, address, offset),
                    (2, true) => ins.sload16(I32, MEMORY, address, offset),
                    (2, false) => ins.uload16(I32, MEMORY, address, offset),
                    _ => ins.load(types::of(element.scalar.on_stack()), MEMORY, address, offset),
                });
            }
            Kind::Store(element @ Element { scalar, .. }) => {
                let ((address, offset), value) =
                    (self.element(element, args), self.get(args[2], types::of(scalar.on_stack())));
                match Scalar::size(scalar) {
                    1 => self.builder.ins().istore8(MEMORY, value, address, offset),
                    2 => self.builder.ins().istore16(MEMORY, value, address, offset),
                    _ => self.builder.ins().store(MEMORY, value, address, offset),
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
                self.trap_if(differ, context::UNRELATED, None);
            }
            kind => unreachable!("{kind:?} is no access"),
        }
        None
    }

    fn object(&mut self, operand: Operand) -> Object {
        let [word, low, half] = [operand, Operand::Const(u32::MAX.into()), Operand::Const(32)]
            .map(|it| self.get(it, I64));
        Object {
            base: self.builder.ins().band(word, low),
            len: self.builder.ins().ushr(word, half),
        }
    }

    /// Traps unless the object `args[0]` has the element `args[1]`. Gives its start and the index.
    fn checked(&mut self, args: &[Operand]) -> (Value, Value) {
        let (object, memory) = (self.object(args[0]), self.builder.use_var(self.memory));
        let (start, signed) =
            (self.builder.ins().iadd(memory, object.base), self.get(args[1], I64));
        // No object is so long that a negative int, taken as unsigned, is inside it.
        let index = if self.integer_type(&args[1..2]) == I32 {
            let narrow = self.get(args[1], I32);
            self.builder.ins().uextend(I64, narrow)
        } else {
            signed
        };
        if !self.checked.iter().any(|passed| implies(*passed, args))
            && !is_in_bounds(args[0], args[1])
        {
            let is_outside =
                self.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, index, object.len);
            // The trap keeps alive no value that the access does not need.
            let is_known = matches!(args[0], Operand::Const(1..));
            let start = if is_known { self.get(Operand::Const(0), I64) } else { start };
            self.trap_if(is_outside, context::OUT_OF_BOUNDS, Some([signed, start, object.len]));
            self.checked.drain(..self.checked.len().saturating_sub(REMEMBERED));
            self.checked.push([args[0], args[1]]);
        }
        (start, index)
    }

    /// An address and an offset from it. An object that is known needs no register.
    fn element(&mut self, element: Element, args: &[Operand]) -> (Value, i32) {
        let (start, index) = self.checked(args);
        let (start, base) = match args[0] {
            Operand::Const(object) => (self.builder.use_var(self.memory), object as u32),
            Operand::Reg(_) => (start, 0),
        };
        let distance = self.times(index, element.stride.into());
        (self.builder.ins().iadd(start, distance), base.wrapping_add(element.offset) as i32)
    }

    fn times(&mut self, word: Value, constant: i64) -> Value {
        let constant = self.builder.ins().iconst(I64, constant);
        self.builder.ins().imul(word, constant)
    }
}

/// Whether `access` is in bounds if one that has `passed` was.
fn implies(passed: [Operand; 2], access: &[Operand]) -> bool {
    let is_no_shorter = match (passed[0], access[0]) {
        (Operand::Const(a), Operand::Const(b)) => a >> 32 <= b >> 32,
        (a, b) => a == b,
    };
    let is_no_further = match (passed[1], access[1]) {
        (Operand::Const(a), Operand::Const(b)) => a >= b,
        (a, b) => a == b,
    };
    is_no_shorter && is_no_further
}
