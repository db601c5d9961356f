//! The instructions that compute, load and store.

use super::{Lowering, SCRATCH};
use crate::ir::Operand::{self, Const};
use crate::ir::{self, Element, Inst, Kind, Reg};
use crate::optimise::mirror;
use crate::threaded::divisor::Divisor;
use crate::threaded::fusions::{REVERSIBLE, SHIFTS};
use crate::threaded::key::{self, A, B, I, Key, M};
use cminus_runtime::{Op, Scalar};

impl Lowering<'_> {
    pub(super) fn inst(&mut self, inst: &Inst) {
        let args = &inst.args;
        match inst.kind {
            Kind::Move => self.copy_operand(args[0], inst.dst),
            Kind::Read(global) => {
                let to = self.destination(inst.dst);
                self.copy(global, to);
            }
            Kind::Write(global) => {
                let from = self.slot(args[0]);
                self.copy(from, global);
            }
            Kind::Returned => {
                let to = self.destination(inst.dst);
                self.copy(SCRATCH, to);
            }
            Kind::Op(op) => self.operator(op, inst),
            Kind::Select => {
                let mode = self.mode(args[0], Scalar::I64);
                self.emit_with(Key::Select(mode), args, mode);
                self.give(inst.dst, Scalar::I64);
            }
            Kind::Load(element) | Kind::Store(element) => self.access(element, inst),
            Kind::Check => self.emit_with(Key::Check, args, M),
            Kind::Related => self.emit_with(Key::Related, args, M),
            Kind::Field(member) => {
                self.emit_with(Key::Field, args, M);
                self.out.fields.extend([member.of, member.offset, member.len]);
                self.give(inst.dst, Scalar::I64);
            }
            Kind::Bytes(size) => {
                self.emit_with(Key::Bytes, args, M);
                self.out.fields.push(size);
                self.give(inst.dst, Scalar::I64);
            }
            kind => unreachable!("{kind:?} is a call or ends a block"),
        }
    }

    fn copy_operand(&mut self, from: Operand, to: Option<Reg>) {
        let (from, to) = (self.slot(from), self.destination(to));
        self.copy(from, to);
    }

    pub(super) fn copy(&mut self, from: u32, to: u32) {
        if from != to {
            let is_acc = self.accumulators[0].is_some_and(|it| it.0 == from);
            self.emit(Key::Move(if is_acc { A } else { M }), &[from][usize::from(is_acc)..]);
            self.give_to(to, Scalar::I64);
        }
    }

    fn operator(&mut self, mut op: Op, inst: &Inst) {
        let (mut args, scalar) = (inst.args, op.operands()[0]);
        if let [dividend, Const(word)] = args[..]
            && let Some(divisor) = Divisor::new(op, word)
        {
            return self.divide(dividend, divisor, word, inst.dst);
        }
        let mut mode = self.mode(args[0], scalar);
        match (op, &args[..]) {
            (Op::Add | Op::LAdd, &[a, Const(step)])
                if i32::try_from(step as i64).is_ok()
                    && mode == M
                    && self.slot(a) == self.destination(inst.dst) =>
            {
                let slot = self.slot(a);
                self.emit(Key::Bump(op), &[slot, step as u32]);
                return self.note_result(slot, scalar);
            }
            (_, &[a, Const(count)]) if SHIFTS.contains(&op) => {
                self.emit_with(Key::Alu(op, mode | I), &[a], mode);
                self.out.fields.push(count as u32);
                return self.give(inst.dst, scalar);
            }
            _ => {}
        }
        if mode == M && args.len() == 2 && self.mode(args[1], scalar) == A {
            if let Some(mirror) = mirror(op) {
                args.swap(0, 1);
                (op, mode) = (mirror, A);
            } else if REVERSIBLE.contains(&op) {
                mode = B;
            }
        }
        self.emit_with(Key::Alu(op, mode), &args, mode);
        self.give(inst.dst, op.result());
    }

    fn divide(&mut self, dividend: Operand, divisor: Divisor, word: u64, dst: Option<Reg>) {
        let (remainder, mode) = (divisor.wants_remainder, self.mode(dividend, Scalar::I64));
        if divisor.is_unsigned {
            self.emit_with(Key::Alu(Op::LAnd, mode), &[dividend, Const(u32::MAX.into())], mode);
            self.give(None, Scalar::I64);
            self.emit(Key::Divide { remainder, mode: A }, &[]);
        } else {
            self.emit_with(Key::Divide { remainder, mode }, &[dividend], mode);
        }
        self.wide(divisor.magic);
        self.out.fields.push(divisor.shift);
        if remainder {
            self.wide(word);
        }
        self.give(dst, Scalar::I64);
    }

    fn access(&mut self, Element { scalar, stride, offset }: Element, inst: &Inst) {
        let scalar = match scalar {
            Scalar::Bool => Scalar::U8,
            Scalar::Char => Scalar::I8,
            Scalar::U32 => Scalar::I32,
            Scalar::U64 | Scalar::Size => Scalar::I64,
            _ => scalar,
        };
        let (object, index, value) = (inst.args[0], inst.args[1], inst.args.get(2).copied());
        let fixed = if let (Const(object), Const(index)) = (object, index) {
            ir::pointer(index, object).address(stride).ok()
        } else {
            None
        };
        let address = match fixed {
            Some(_) => key::FIXED,
            None if stride == scalar.size() => key::ELEMENT,
            None => key::MEMBER,
        };
        let mode = match value {
            Some(value) if self.mode(value, scalar) == A => B,
            _ if address == key::ELEMENT => self.mode(index, Scalar::I64),
            _ => M,
        };
        // A store needs no more than the size, so it shares its handlers.
        let stored = if scalar == Scalar::I8 { Scalar::U8 } else { scalar };
        let key = if value.is_some() {
            Key::Store(stored, address, mode)
        } else {
            Key::Load(scalar, address, mode)
        };
        match fixed {
            Some(fixed) => self.emit(key, &[fixed as u32 + offset]),
            None => self.emit_with(key, &inst.args[..2], if mode == A { B } else { M }),
        }
        if address == key::MEMBER {
            self.out.fields.extend([stride, offset]);
        }
        match value {
            None => self.give(inst.dst, scalar),
            Some(value) => self.operand(value, mode == B),
        }
    }
}
