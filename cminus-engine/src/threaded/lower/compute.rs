//! The instructions that compute.

use super::Lowering;
use crate::ir::Operand::{self, Const};
use crate::ir::{Inst, Kind, Reg};
use crate::optimise::mirror;
use crate::threaded::divisor::Divisor;
use crate::threaded::frames::FIRST_PARAM;
use crate::threaded::fusions::{REVERSIBLE, SHIFTS};
use crate::threaded::key::{A, B, I, Key, M};
use cminus_runtime::{Op, Scalar};

impl Lowering<'_> {
    pub(super) fn inst(&mut self, inst: &Inst) {
        let args = &inst.args;
        match inst.kind {
            Kind::Move => {
                let from = self.slot(args[0]);
                self.copy(from, inst.dst);
            }
            Kind::Param(number) => self.copy(FIRST_PARAM + 8 * number, inst.dst),
            Kind::Read(var) | Kind::Write(var) => self.global(inst, var),
            Kind::Op(op) => self.operator(op, inst),
            Kind::Select => {
                let mode = self.mode(args[0], Scalar::I64);
                self.emit_with(Key::Select(mode), args, mode);
                self.give(inst.dst, Scalar::I64);
            }
            Kind::Load(access) | Kind::Store(access) => self.access(inst, access),
            Kind::Index(step) => self.index(inst, step.stride),
            Kind::Bound(length) => {
                let mode = self.mode(args[0], Scalar::I64);
                self.emit(Key::Bound(mode), &[length]);
                self.operand(args[0], mode == A);
            }
            Kind::Find(entry) => {
                let fields = [self.slot(args[0]), self.slots.found(entry)];
                self.emit(Key::Find, &fields);
            }
            Kind::Begin(id) | Kind::Clear(id) | Kind::End(id) => self.lifetime(inst, id),
            kind => unreachable!("{kind:?} is a call or ends a block"),
        }
    }

    fn copy(&mut self, from: u32, dst: Option<Reg>) {
        let to = self.destination(dst);
        if from != to {
            let is_acc = self.accumulators[0].is_some_and(|held| held.slot == from);
            self.emit(Key::Move(if is_acc { A } else { M }), &[from][usize::from(is_acc)..]);
            self.give_to(to, Scalar::I64);
        }
    }

    pub(super) fn operator(&mut self, mut op: Op, inst: &Inst) {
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
}
