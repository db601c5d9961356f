//! How much native stack a program needs. That must be known before its functions are compiled.

use crate::optimise::budget::POOL;
use crate::prepare::{REPEATED_FRAME_BYTES, SINGLE_FRAME_BYTES};
use crate::supply::Supply;
use cminus_runtime::{FuncId, MAX_DEPTH, Shape};

/// The stack of a program that recurses, apart from its locals. Only the pages that are touched
/// cost anything.
const DEEP_STACK: usize = 256 << 20;
/// More than a frame takes beyond what Cranelift reports, with its stand-in's: in any case, and for
/// each parameter.
const FRAME_BYTES: usize = 1024;
const PARAM_BYTES: usize = 32;
/// More than a frame takes for each register instruction.
const INSTRUCTION_BYTES: usize = 16;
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
        let cases = code.tables.iter().map(|cases| cases.len()).sum::<usize>();
        let instructions = GROWTH * (code.instrs.len() + code.variables.len() + cases) + 2 * POOL;
        let ids = (0..code.functions.len() as u32).map(FuncId);
        let recurses = ids.into_iter().any(|id| supply.effects.recurses(id));
        let shapes = code.variables[code.globals().len()..].iter().map(|local| local.shape);
        let arrays = shapes.filter(|shape| matches!(shape, Shape::Array(..)));
        let arrays = arrays.map(|array| array.size().next_multiple_of(16));
        let locals = arrays.fold(0, |sum, size| (sum + size).min(REPEATED_FRAME_BYTES.into()));
        let deep = DEEP_STACK + MAX_DEPTH as usize * locals as usize;
        Self {
            once: frames + INSTRUCTION_BYTES * instructions,
            repeated: if recurses { deep } else { 0 },
        }
    }
}

/// More bytes than one call takes, of a function whose own frame has `reported` bytes.
pub fn call_bytes(reported: u32, params: u32) -> usize {
    FRAME_BYTES + PARAM_BYTES * params as usize + reported as usize
}
