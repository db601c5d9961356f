//! The operand stack and the variables, with registers and constants in place of values.

use super::Translator;
use crate::ir::Operand::{self, Const};
use crate::ir::{Kind, Reg, Step};
use cminus_runtime::memory::address;
use cminus_runtime::{Op, Shape, Var};

/// Stores look this far up the stack for reads of their variable. Above it, a read is a copy.
const WATCHED_DEPTH: usize = 32;

/// What stands for one value of the operand stack: `word + index × stride + offset`. The sum is
/// put off, since a load or a store can often take it as it is.
#[derive(Clone, Copy)]
pub struct Entry {
    pub word: Operand,
    pub index: Operand,
    pub step: Step,
    pub offset: i32,
}

impl From<Operand> for Entry {
    fn from(word: Operand) -> Self {
        Self { word, index: Const(0), step: Step::NONE, offset: 0 }
    }
}

impl Translator<'_> {
    pub(super) fn load(&mut self, var: Var) {
        match self.variable(var) {
            (Some(slot), _) => self.push(Reg(slot).into()),
            (None, Shape::Array(..)) => self.push(Const(address::of_global(var.0))),
            (None, _) => self.compute(Kind::Read(var), &[]),
        }
    }

    pub(super) fn store(&mut self, var: Var) {
        let Some(to) = self.variable(var).0.map(Reg) else {
            let value = self.pop();
            return self.emit(Kind::Write(var), None, &[value]);
        };
        for depth in 0..self.stack.len().saturating_sub(1).min(WATCHED_DEPTH) {
            let entry = self.stack[depth];
            if [entry.word, entry.index].contains(&to.into()) {
                self.stack[depth] = self.copy(entry).into();
            }
        }
        let value = self.pop();
        let is_fresh = self.last_result.take().is_some_and(|reg| value == reg.into());
        match self.function.blocks[self.block].insts.last_mut() {
            Some(last) if is_fresh => last.dst = Some(to),
            _ => self.assign(to, value),
        }
    }

    pub(super) fn duplicate(&mut self) {
        let entry = self.pop_entry();
        self.push_entry(entry);
        self.push_entry(entry);
        self.last_result = None;
    }

    /// Moves the stack into the registers in which the next block expects it.
    pub(super) fn settle(&mut self) {
        // A sum may read those registers, so all come before the first move.
        let entries = std::mem::take(&mut self.stack);
        let words = Vec::from_iter(entries.into_iter().map(|entry| self.sum(entry)));
        for (word, depth) in words.into_iter().zip(self.settled..) {
            self.assign(self.stack_register(depth), word);
        }
    }

    /// They are numbered after the slots.
    fn stack_register(&self, depth: u32) -> Reg {
        Reg(self.source.frame(self.id).slots + depth)
    }

    /// Computes what `entry` has put off.
    pub(super) fn sum(&mut self, entry: Entry) -> Operand {
        let mut word = entry.word;
        if entry.step != Step::NONE {
            word = self.value(Kind::Index(entry.step), &[word, entry.index]);
        }
        if entry.offset != 0 {
            word = self.value(Kind::Op(Op::LAdd), &[word, Const(i64::from(entry.offset) as u64)]);
        }
        word
    }

    /// Its value, in a register that no store can change.
    fn copy(&mut self, entry: Entry) -> Operand {
        let sum = self.sum(entry);
        if sum == entry.word { self.value(Kind::Move, &[sum]) } else { sum }
    }

    fn assign(&mut self, to: Reg, from: Operand) {
        if from != to.into() {
            self.emit(Kind::Move, Some(to), &[from]);
        }
    }

    pub(super) fn push(&mut self, word: Operand) {
        self.push_entry(word.into());
    }

    pub(super) fn push_entry(&mut self, entry: Entry) {
        let is_variable =
            |operand: Operand| operand.reg().is_some_and(|reg| reg < self.stack_register(0));
        let is_safe = self.stack.len() < WATCHED_DEPTH
            || !is_variable(entry.word) && !is_variable(entry.index);
        let entry = if is_safe { entry } else { self.copy(entry).into() };
        self.stack.push(entry);
    }

    pub(super) fn pop(&mut self) -> Operand {
        let entry = self.pop_entry();
        let word = self.sum(entry);
        if word != entry.word {
            self.last_result = word.reg();
        }
        word
    }

    pub(super) fn pop_entry(&mut self) -> Entry {
        self.stack.pop().unwrap_or_else(|| {
            self.settled -= 1;
            Operand::from(self.stack_register(self.settled)).into()
        })
    }
}
