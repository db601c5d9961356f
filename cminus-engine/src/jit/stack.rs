//! How much native stack a program needs. That must be known before its functions are compiled.

use crate::ir::Function;
use crate::optimise::budget::POOL;
use crate::prepare::{REPEATED_FRAME_BYTES, SINGLE_FRAME_BYTES};
use crate::supply::Supply;
use cminus_runtime::{FuncId, MAX_DEPTH, Shape};

/// The stack of a program that recurses, apart from its locals. Only the pages that are touched
/// cost anything.
const DEEP_STACK: usize = 256 << 20;
/// More than a frame takes: in any case, and for each instruction.
const FRAME_BYTES: usize = 1024;
const INSTRUCTION_BYTES: usize = 96;
/// More register instructions than one of the Stack code becomes, without the optimiser's pool.
const GROWTH: usize = 8;

pub struct StackNeeds {
    /// For one call of each function. A function that would pass this is not compiled.
    pub once: usize,
    /// For recursion, if there is any.
    pub repeated: usize,
}

impl StackNeeds {
    pub fn of(supply: &Supply) -> Self {
        let code = supply.source.code();
        // A local's slot is at most twice its size. That leaves room for tables of late locals.
        let frames = code.functions.len() * (FRAME_BYTES + 2 * SINGLE_FRAME_BYTES as usize);
        let instructions = GROWTH * (code.instrs.len() + code.variables.len()) + 2 * POOL;
        let ids = (0..code.functions.len() as u32).map(FuncId);
        let recurses = ids.into_iter().any(|id| supply.effects.recurses(id));
        let arrays = code.variables[code.globals().len()..].iter().filter_map(|local| {
            matches!(local.shape, Shape::Array(..)).then(|| local.shape.size().next_multiple_of(16))
        });
        let locals = arrays.fold(0, |sum, size| (sum + size).min(REPEATED_FRAME_BYTES.into()));
        let deep = DEEP_STACK + MAX_DEPTH as usize * locals as usize;
        Self {
            once: frames + INSTRUCTION_BYTES * instructions,
            repeated: if recurses { deep } else { 0 },
        }
    }
}

/// More bytes than one call of `function` takes, with that of its stand-in.
pub fn frame_bytes(function: &Function) -> usize {
    let locals = function.locals.iter().filter(|local| local.is_in_frame);
    let locals = locals.map(|local| local.extent.size.next_multiple_of(16) as usize);
    FRAME_BYTES + INSTRUCTION_BYTES * function.size() + locals.sum::<usize>()
}
