//! Chooses where a function's registers live, and so how long Cranelift takes over it.

use crate::ir::Function;
use crate::liveness;
use cranelift_codegen::ir::{StackSlot, StackSlotData, StackSlotKind, Type, Value};
use cranelift_frontend::{FunctionBuilder, Variable};

/// A function of this many instructions is quick to compile, whatever its shape.
const SMALL: usize = 256;
/// The most instructions in a function, and the most that those times its variables may come to.
const MAX_SIZE: usize = 20_000;
const MAX_AREA: usize = 1 << 25;
/// For each instruction, how many live registers the function's jumps may carry between them.
const MAX_CARRIED: usize = 48;

#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    /// Optimised, in time and memory that grow faster than the function does.
    Full,
    /// Not optimised, with whatever outlives a block in the frame.
    Linear,
}

impl Effort {
    pub fn of(function: &Function) -> Self {
        let size = function.size();
        let variables = || function.definitions().into_iter().filter(|&count| count > 1).count();
        let carried = || {
            let live = liveness::live_in(function)?;
            let targets = function.blocks.iter().flat_map(|block| &block.targets);
            Some(targets.map(|&to| live[to].len()).sum::<usize>())
        };
        let is_affordable = size <= SMALL
            || size <= MAX_SIZE
                && size * variables() <= MAX_AREA
                && carried().is_some_and(|carried| carried <= MAX_CARRIED * size);
        if is_affordable { Self::Full } else { Self::Linear }
    }
}

/// Where a register's value is.
#[derive(Clone, Copy)]
pub enum Home {
    /// It is assigned once, before any read.
    Once(Option<Value>),
    /// This costs Cranelift memory for each block.
    Variable(Variable),
    Frame(StackSlot),
}

/// The home and the type of each register.
pub fn choose(
    function: &Function,
    types: &[Type],
    effort: Effort,
    builder: &mut FunctionBuilder,
) -> Vec<(Home, Type)> {
    let definitions = function.definitions();
    let outlives_block =
        if effort == Effort::Linear { liveness::outlive_blocks(function) } else { vec![] };
    let home = |(reg, &ty): (usize, &Type)| {
        let home = match (effort, definitions[reg]) {
            (Effort::Full, 1) => Home::Once(None),
            (Effort::Full, _) => Home::Variable(builder.declare_var(ty)),
            (Effort::Linear, 0 | 1) if !outlives_block[reg] => Home::Once(None),
            (Effort::Linear, _) => {
                let word = StackSlotData::new(StackSlotKind::ExplicitSlot, 8, 3);
                Home::Frame(builder.create_sized_stack_slot(word))
            }
        };
        (home, ty)
    };
    types.iter().enumerate().map(home).collect()
}
