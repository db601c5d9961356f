//! Local arrays: where they live, and when they must be cleared.

use super::Translator;
use crate::flow::Dominators;
use crate::ir::Operand::{self, Const};
use crate::ir::{self, Kind, Outside, Program, Reg};
use crate::optimise::tidy;
use cminus_runtime::{Label, Shape, Value, Var};

/// A function that does not recurse keeps its arrays in one place, while they all fit in this.
const FIXED_ARRAY_BYTES: u64 = 256 << 10;

/// A local array, and where its memory is first cleared and then used.
#[derive(Default)]
pub struct Array {
    cleared_in: Option<usize>,
    used_in: Vec<usize>,
}

impl Translator<'_> {
    pub(super) fn allocate_arrays(
        &mut self,
        Program { arrays: fixed, fixed_arrays, .. }: &mut Program,
    ) {
        for &var in &self.source.frame(self.id).arrays {
            let (Some(slot), shape @ Shape::Array(element, len)) = self.variable(var) else {
                continue;
            };
            let (object, end) = (Reg(2 * slot + 1), u64::from(fixed.end) + shape.footprint());
            if self.function.cycle.is_none() && end - u64::from(fixed.start) <= FIXED_ARRAY_BYTES {
                self.emit(
                    Kind::Move,
                    Some(object),
                    &[Const(ir::object_of(Value::pointer(fixed.end, len)))],
                );
                fixed_arrays.push(std::mem::replace(&mut fixed.end, end as u32));
            } else {
                self.emit(Kind::Outside(Outside::Allocate(element.size(), len)), Some(object), &[]);
                self.allocated.get_or_insert(object);
            }
        }
    }

    /// A local array starts as zeros. That is work only if it may be read before it is cleared.
    pub(super) fn clear_what_may_be_read(&mut self) {
        let arrays = &self.source.frame(self.id).arrays;
        let places = tidy::drop_unreachable(&mut self.function);
        let Some(dominators) = (!arrays.is_empty()).then(|| Dominators::of(&self.function)) else {
            return;
        };
        let jump = self.function.blocks[0].insts.pop();
        (self.block, self.at) = (0, Label(self.definition().instrs.start));
        for &var in arrays {
            let Array { cleared_in, used_in } =
                &self.arrays[self.variable(var).0.unwrap_or(0) as usize];
            let is_cleared = |&block: &usize| {
                cleared_in.is_some_and(|it| dominators.dominates(places[it], places[block]))
            };
            if !used_in.iter().all(is_cleared) {
                self.clear(var);
            }
        }
        self.function.blocks[0].insts.extend(jump);
    }

    fn array(&self, var: Var, len: u32) -> Operand {
        let global = || Const(ir::object_of(Value::pointer(self.source.address(var), len)));
        self.variable(var).0.map_or_else(global, |slot| Reg(2 * slot + 1).into())
    }

    pub(super) fn load_array(&mut self, var: Var, len: u32) {
        if let Some(array) = self.variable(var).0.map(|slot| &mut self.arrays[slot as usize]) {
            // A use before the first clearing is as bad as one at the very start.
            array.used_in.push(if array.cleared_in.is_some() { self.block } else { 0 });
        }
        self.push_pointer(Const(0), self.array(var, len));
    }

    pub(super) fn clear(&mut self, var: Var) {
        let (slot, Shape::Array(element, len)) = self.variable(var) else { return };
        slot.map(|slot| self.arrays[slot as usize].cleared_in.get_or_insert(self.block));
        self.emit(Kind::Pass, None, &[Const(0), self.array(var, len)]);
        self.emit(Kind::Outside(Outside::Clear(element.size())), None, &[]);
    }
}
