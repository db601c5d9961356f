//! Local arrays and structs. Each begins with its call, and its slot's register has its address.

use super::Translator;
use crate::flow;
use crate::ir::Operand::Const;
use crate::ir::{Kind, Local, LocalId, Reg};
use cminus_runtime::{Primitive, Var};

impl Translator<'_> {
    pub(super) fn begin_locals(&mut self) {
        for (&var, id) in self.source.frame(self.id).arrays.iter().zip((0..).map(LocalId)) {
            let (slot, shape) = self.variable(var);
            self.function.locals.push(Local {
                var,
                extent: shape.extent(true),
                is_in_frame: false,
                call: LocalId(0),
            });
            self.emit(Kind::Begin(id), slot.map(Reg), &[]);
        }
        if !self.function.locals.is_empty() && self.definition().result.is_some() {
            self.result = Some(self.function.fresh());
        }
    }

    pub(super) fn end_locals(&mut self) {
        for id in (0..self.function.locals.len() as u32).rev() {
            self.emit(Kind::End(LocalId(id)), None, &[]);
        }
    }

    pub(super) fn clear(&mut self, var: Var) {
        if let Ok(id) = self.source.frame(self.id).arrays.binary_search(&var) {
            return self.emit(Kind::Clear(LocalId(id as u32)), None, &[]);
        }
        self.load(var);
        self.push(Const(0));
        self.push(Const(self.variable(var).1.size()));
        self.primitive(Primitive::Fill);
    }

    /// A local begins as zeros, so outside loops it needs no clearing before its first use.
    pub(super) fn drop_needless_clears(&mut self) {
        if self.function.locals.is_empty() {
            return;
        }
        let slots =
            Vec::from_iter(self.function.locals.iter().map(|local| self.variable(local.var).0));
        let mut is_read = vec![false; self.function.regs as usize];
        for (depth, block) in
            flow::loop_depths(&self.function).into_iter().zip(&mut self.function.blocks)
        {
            block.insts.retain(|inst| {
                inst.reads().for_each(|reg| is_read[reg.index()] = true);
                let Kind::Clear(id) = inst.kind else { return true };
                depth > 0 || slots[id.index()].is_some_and(|slot| is_read[slot as usize])
            });
        }
    }
}
