//! Pointer arithmetic, loads and stores. `a[i][j].x` becomes one access to `a`, with one index.

use super::Translator;
use super::operands::Entry;
use crate::ir::Operand::{self, Const};
use crate::ir::{Access, Kind, Step, Via};
use cminus_runtime::{Instr, Op, Scalar, Type};

impl Translator<'_> {
    pub(super) fn index(&mut self, stride: u32) {
        let (step, index) = (Step { stride, is_near: self.has_narrow_index() }, self.pop());
        match index {
            _ if stride == 0 => return,
            Const(count) => return self.offset((count as i64).saturating_mul(stride.into())),
            Operand::Reg(_) => {}
        }
        let pointer = self.pop_entry();
        // Two products that may both saturate do not add up to one.
        let entry = if pointer.step == Step::NONE {
            Entry { index, step, ..pointer }
        } else if pointer.step.is_near || step.is_near {
            let stride = common_divisor(pointer.step.stride, stride);
            let terms = [
                self.rescale(pointer.index, pointer.step, stride),
                self.rescale(index, step, stride),
            ];
            let step = Step { stride, is_near: pointer.step.is_near && step.is_near };
            Entry { index: self.value(Kind::Op(Op::LAdd), &terms), step, ..pointer }
        } else {
            Entry { index, step, ..self.sum(pointer).into() }
        };
        self.push_entry(entry);
    }

    /// Whether the top of the stack is an int, or has just been made from one.
    fn has_narrow_index(&self) -> bool {
        let top = self.source.stack_before(self.at).and_then(|mut types| types.next());
        let first = self.definition().instrs.start;
        let is_inside_block = |at: &u32| self.starts[(at + 1 - first) as usize].is_none();
        let earlier = (first..self.at.0).rev().take(2).take_while(is_inside_block);
        let maker = earlier
            .map(|at| self.source.code().instrs[at as usize])
            .find(|&instr| instr != Instr::LNeg);
        top == Some(Type::Int) || matches!(maker, Some(Instr::Op(Op::I2L | Op::U2L)))
    }

    /// `index`, counted in units of `stride` bytes.
    fn rescale(&mut self, index: Operand, step: Step, stride: u32) -> Operand {
        let op = if step.is_near { Op::LTimes } else { Op::Scale };
        match step.stride / stride {
            1 => index,
            factor => self.value(Kind::Op(op), &[index, Const(factor.into())]),
        }
    }

    pub(super) fn offset(&mut self, bytes: i64) {
        let pointer = self.pop_entry();
        let entry =
            match i32::try_from(bytes).ok().and_then(|bytes| bytes.checked_add(pointer.offset)) {
                Some(offset) => Entry { offset, ..pointer },
                None => {
                    let word = self.sum(pointer);
                    self.value(Kind::Op(Op::LAdd), &[word, Const(bytes as u64)]).into()
                }
            };
        self.push_entry(entry);
    }

    pub(super) fn get(&mut self, scalar: Scalar) {
        let pointer = self.pop_entry();
        self.compute(Kind::Load(access(scalar, pointer)), &[pointer.word, pointer.index]);
        // Any byte may have been written where a `bool` is.
        if scalar == Scalar::Bool {
            let byte = self.pop();
            self.compute(Kind::Op(Op::Ne), &[byte, Const(0)]);
        }
    }

    pub(super) fn put(&mut self, scalar: Scalar) {
        let (value, pointer) = (self.pop(), self.pop_entry());
        self.emit(
            Kind::Store(access(scalar, pointer)),
            None,
            &[pointer.word, pointer.index, value],
        );
    }
}

fn access(scalar: Scalar, Entry { step, offset, .. }: Entry) -> Access {
    let scalar = if scalar == Scalar::Bool { Scalar::U8 } else { scalar };
    Access { scalar, step, offset, via: Via::Address, bulk: None }
}

fn common_divisor(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { common_divisor(b, a % b) }
}
