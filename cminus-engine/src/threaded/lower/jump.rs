//! The instructions that end a block.

use super::{A, Key, Label, Lowering, M};
use crate::flow;
use crate::ir::{Inst, Kind, Operand};
use crate::optimise::{inverse, mirror};
use cminus_runtime::{Op, Scalar};

impl Lowering<'_> {
    pub(super) fn exit(&mut self, inst: &Inst, targets: &[usize]) {
        match (inst.kind, targets) {
            (Kind::Branch(test), &[then, otherwise]) => {
                let turns = then == self.block + 1 || otherwise <= self.block && then > self.block;
                let (test, taken, other) =
                    if turns { (inverse(test), otherwise, then) } else { (test, then, otherwise) };
                self.branch(test, [inst.args[0], inst.args[1]], taken, self.cost(taken));
                self.jump(other);
            }
            (Kind::Switch(table), _) => {
                let cases = self.program.tables[table as usize]
                    .iter()
                    .copied()
                    .zip(targets[1..].iter().copied());
                self.switch(inst.args[0], &cases.collect::<Vec<_>>(), targets[0]);
            }
            (_, &[to]) => self.jump(to),
            _ => {
                let result = inst.args.first().copied().unwrap_or(Operand::Const(0));
                let mode = self.mode(result, Scalar::I64);
                self.emit_with(Key::Return(mode), &[result], mode);
                self.out.fields.extend([self.id.0, self.entry_cost]);
            }
        }
    }

    fn cost(&self, to: usize) -> u32 {
        flow::jump_cost(self.function, &self.distances, self.block, to)
    }

    fn jump(&mut self, to: usize) {
        if to != self.block + 1 {
            self.emit(Key::Jump { back: to <= self.block }, &[]);
            self.target(to, self.cost(to));
        }
    }

    /// A branch that goes back just if it has a cost.
    fn branch(&mut self, mut test: Op, mut operands: [Operand; 2], to: Label, cost: u32) {
        let modes = operands.map(|operand| self.mode(operand, Scalar::I64));
        // Either order will do for two slots, so half of those tests need no handlers in pairs.
        if modes == [M, A]
            || modes == [M, M] && matches!(test, Op::LLt | Op::LLe | Op::LULt | Op::LULe)
        {
            operands.reverse();
            test = mirror(test).unwrap_or(test);
        }
        let mode = if modes == [M, M] { M } else { A };
        self.emit_with(Key::Branch { test, back: cost > 0, mode }, &operands, mode);
        self.target(to, cost);
    }

    /// Adds the fields for a target, and for a cost that is not zero.
    fn target(&mut self, label: Label, cost: u32) {
        self.out.targets.push((self.out.fields.len(), label));
        self.wide(0);
        if cost > 0 {
            self.wide(cost.into());
        }
    }

    /// A table if the cases are dense, or else a binary search down to ranges that are.
    fn switch(&mut self, value: Operand, cases: &[(i64, usize)], default: usize) {
        let (first, last) =
            cases.first().zip(cases.last()).map_or((0, -1), |(first, last)| (first.0, last.0));
        let count = i128::from(last) - i128::from(first) + 1;
        if count > 8 * cases.len() as i128 + 128 {
            let (low, high) = cases.split_at(cases.len() / 2);
            // The search reads the value again, from its slot.
            value.reg().into_iter().for_each(|reg| self.is_temporary[reg.index()] = false);
            let upper = self.out.labels.len();
            self.out.labels.push(0);
            self.branch(Op::LGe, [value, Operand::Const(high[0].0 as u64)], upper, 0);
            self.switch(value, low, default);
            self.place(upper);
            return self.switch(value, high, default);
        }
        let mode = self.mode(value, Scalar::I64);
        let cost = cases.iter().map(|case| case.1).chain([default]).map(|to| self.cost(to)).max();
        self.emit_with(Key::Switch(mode), &[value], mode);
        self.wide(first as u64);
        self.out.fields.extend([count as u32, cost.unwrap_or(0)]);
        let mut cases = cases.iter().peekable();
        for word in first..=last {
            let to = cases.next_if(|case| case.0 == word).map_or(default, |case| case.1);
            self.target(to, 0);
        }
        self.target(default, 0);
    }
}
