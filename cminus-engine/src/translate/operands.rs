//! The operand stack and the variables, with registers and constants in place of values.

use super::Translator;
use crate::ir::Operand::{self, Const};
use crate::ir::{Kind, Reg};
use cminus_runtime::{Label, Shape, Type, Var};
use std::mem::take;

/// Stores look this far up the stack for reads of their variable. Above it, a read is a copy.
const WATCHED_DEPTH: usize = 32;

/// What stands for one value of the operand stack.
#[derive(Clone, Copy)]
pub struct Entry {
    word: Operand,
    object: Option<Operand>,
}

impl From<Operand> for Entry {
    fn from(word: Operand) -> Self {
        Self { word, object: None }
    }
}

impl Entry {
    pub fn words(self) -> Vec<Operand> {
        [self.word].into_iter().chain(self.object).collect()
    }
}

impl Translator<'_> {
    pub(super) fn load(&mut self, var: Var) {
        match self.variable(var) {
            (_, Shape::Array(_, len)) => self.load_array(var, len),
            (None, _) => self.compute(Kind::Read(self.source.address(var)), &[]),
            (Some(slot), shape) => self.push_watched(registers(slot, shape.on_stack())),
        }
    }

    /// Pushes what may be a variable's own registers.
    pub(super) fn push_watched(&mut self, entry: Entry) {
        let entry = if self.stack.len() < WATCHED_DEPTH { entry } else { self.copy(entry) };
        self.stack.push(entry);
    }

    pub(super) fn store(&mut self, var: Var) {
        let (slot, shape) = self.variable(var);
        let value = self.pop();
        let Some(slot) = slot else {
            return self.emit(Kind::Write(self.source.address(var)), None, &[value.word]);
        };
        let to = registers(slot, shape.on_stack());
        for index in 0..self.stack.len().min(WATCHED_DEPTH) {
            let entry = self.stack[index];
            if entry.word == to.word || entry.object.is_some() && entry.object == to.object {
                self.stack[index] = self.copy(entry);
            }
        }
        let is_fresh = value.object.is_none()
            && self.last_result.take().is_some_and(|reg| value.word == reg.into());
        match self.function.blocks[self.block].insts.last_mut() {
            Some(last) if is_fresh => last.dst = to.word.reg(),
            _ => self.assign(to, value),
        }
    }

    /// Moves the stack into the registers in which the code at `target` expects it.
    pub(super) fn settle(&mut self, target: Label) {
        let types = self.source.stack_before(target).into_iter().flatten().take(self.stack.len());
        let types = Vec::from_iter(types).into_iter().rev();
        for ((entry, ty), depth) in take(&mut self.stack).into_iter().zip(types).zip(self.settled..)
        {
            let to = self.stack_registers(depth, ty);
            self.assign(to, entry);
        }
    }

    /// They are numbered after the slots. An object's register is for one size of element, as the
    /// check of register code demands.
    fn stack_registers(&mut self, depth: u32, ty: Type) -> Entry {
        let word = Operand::from(Reg(2 * (self.source.frame(self.id).slots + depth)));
        let Type::Pointer(size) = ty else { return Entry::from(word) };
        let object = self.settled_objects.entry((depth, size));
        Entry { word, object: Some((*object.or_insert_with(|| self.function.fresh())).into()) }
    }

    fn copy(&mut self, entry: Entry) -> Entry {
        let mut copy = |from| self.value(Kind::Move, &[from]);
        Entry { word: copy(entry.word), object: entry.object.map(copy) }
    }

    fn assign(&mut self, to: Entry, from: Entry) {
        for (to, from) in [(to.word, from.word)].into_iter().chain(to.object.zip(from.object)) {
            if to != from {
                self.emit(Kind::Move, to.reg(), &[from]);
            }
        }
    }

    pub(super) fn is_stack_reg(&self, reg: Reg) -> bool {
        let frame = self.source.frame(self.id);
        (2 * frame.slots..2 * (frame.slots + frame.stack)).contains(&reg.0)
    }

    pub(super) fn top_type(&self) -> Type {
        self.source.stack_before(self.at).and_then(|mut types| types.next()).unwrap_or(Type::Int)
    }

    pub(super) fn push(&mut self, word: Operand) {
        self.stack.push(word.into());
    }

    pub(super) fn push_pointer(&mut self, index: Operand, object: Operand) {
        self.stack.push(Entry { word: index, object: Some(object) });
    }

    pub(super) fn pop(&mut self) -> Entry {
        self.stack.pop().unwrap_or_else(|| {
            self.settled -= 1;
            let ty = self.settled_types.as_mut().and_then(Iterator::next);
            self.stack_registers(self.settled, ty.unwrap_or(Type::Int))
        })
    }

    pub(super) fn pop_number(&mut self) -> Operand {
        self.pop().word
    }

    /// The index and the object.
    pub(super) fn pop_pointer(&mut self) -> (Operand, Operand) {
        let entry = self.pop();
        (entry.word, entry.object.unwrap_or(Const(0)))
    }
}

fn registers(slot: u32, ty: Type) -> Entry {
    let object = matches!(ty, Type::Pointer(_)).then_some(Reg(2 * slot + 1).into());
    Entry { word: Reg(2 * slot).into(), object }
}
