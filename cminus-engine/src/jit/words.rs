//! Operands, as Cranelift's values of the type that is wanted.

use super::function::Body;
use super::homes::Home;
use super::types::fits;
use crate::ir::Operand;
use cranelift_codegen::ir::types::{F32, F64, I32, I64};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Type, Value};

impl Body<'_, '_> {
    pub fn plus(&mut self, word: Value, constant: i64) -> Value {
        let constant = self.builder.ins().iconst(I64, constant);
        self.builder.ins().iadd(word, constant)
    }

    /// `I32` if that holds all of `operands`, or else `I64`.
    pub fn integer_type(&self, operands: &[Operand]) -> Type {
        let is_narrow = |operand: &Operand| match *operand {
            Operand::Reg(reg) => self.regs[reg.index()].1 == I32,
            Operand::Const(word) => fits(word, I32),
        };
        if operands.iter().all(is_narrow) { I32 } else { I64 }
    }

    pub fn get(&mut self, operand: Operand, ty: Type) -> Value {
        match (operand, ty) {
            (Operand::Const(word), I32) => self.builder.ins().iconst(I32, i64::from(word as u32)),
            (Operand::Const(word), F32) => self.builder.ins().f32const(f32::from_bits(word as u32)),
            (Operand::Const(word), F64) => self.builder.ins().f64const(f64::from_bits(word)),
            (Operand::Const(word), _) => self.builder.ins().iconst(I64, word as i64),
            (Operand::Reg(reg), _) => {
                let (home, own_type) = self.regs[reg.index()];
                let value = match home {
                    Home::Once(value) => value.expect("it is assigned before it is read"),
                    Home::Variable(variable) => self.builder.use_var(variable),
                    Home::Frame(slot) => self.builder.ins().stack_load(I64, own_type, slot, 0),
                };
                self.convert(value, ty)
            }
        }
    }

    /// The value of type `to` that has the same word.
    pub fn convert(&mut self, value: Value, to: Type) -> Value {
        let (from, bits) = (self.builder.func.dfg.value_type(value), MemFlagsData::new());
        match (from, to) {
            _ if from == to => value,
            (I32, I64) => self.builder.ins().sextend(I64, value),
            (I64, I32) => self.builder.ins().ireduce(I32, value),
            (F64, I64) | (I64, F64) => self.builder.ins().bitcast(to, bits, value),
            (F32, I64) => {
                let narrow = self.builder.ins().bitcast(I32, bits, value);
                self.builder.ins().uextend(I64, narrow)
            }
            (I64, F32) => {
                let narrow = self.builder.ins().ireduce(I32, value);
                self.builder.ins().bitcast(F32, bits, narrow)
            }
            _ => {
                let word = self.convert(value, I64);
                self.convert(word, to)
            }
        }
    }
}
