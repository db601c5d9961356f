//! The JIT: from optimised register code to machine code, with Cranelift.
//!
//! The code runs on a stack of its own, as a coroutine. To trap, or when its fuel is spent, it
//! suspends, and the driver takes over. So every check is an ordinary branch, no call is followed
//! by a test for failure, and nothing unwinds through generated frames.

mod access;
mod calls;
mod context;
mod driver;
mod function;
mod homes;
mod locals;
mod module;
mod operators;
mod server;
mod stops;
mod types;
mod unwind;
mod words;

pub use driver::Jit;

use crate::ir::{Function, Inst, Kind, Program};
use crate::outside::MAX_PRIMITIVE_PARAMS;
use crate::prepare::{Keeping, Needs, prepare};
use cminus_runtime::{FuncId, Instr, Verified};
use cranelift_codegen::ir::Type;
use driver::Code;
use homes::Effort;
use std::sync::OnceLock;

/// A program as machine code. Any number of machines, on any threads, can run one.
pub struct Compiled {
    plan: Plan,
    /// The functions that are [`needed`], and their code.
    needed: (Vec<bool>, Code),
    /// The code of all of them, once Rust has called another.
    whole: OnceLock<Option<Code>>,
    /// The most words that pass between the code and the driver at once.
    widest_exchange: usize,
    /// More bytes of stack than one call of each function needs.
    stack_bytes: usize,
    /// The most calls that can be in progress, unless some function recurses.
    deepest: Option<usize>,
    /// The most bytes of locals in a frame that can repeat.
    repeated_local_bytes: usize,
}

/// What code is compiled from.
struct Plan {
    program: Program,
    source: Verified,
    needs: Needs,
    /// For each function, the types of its registers.
    types: Vec<Vec<Type>>,
    efforts: Vec<Effort>,
}

impl Compiled {
    /// Whether this target has a JIT.
    pub const IS_AVAILABLE: bool = true;

    /// Takes register code that was made from `source`. The error says why this processor will not
    /// do.
    pub fn new(program: Program, source: &Verified) -> Result<Self, String> {
        let (needed, plan) = (needed(&program, source), Plan::new(program, source));
        let (code, functions) = (module::compile(&plan, &needed)?, &plan.program.functions);
        let insts = || functions.iter().flat_map(Function::insts);
        let blocks = functions.iter().flat_map(|function| &function.blocks);
        let calls =
            blocks.flat_map(|block| block.insts.split_inclusive(|inst| inst.kind != Kind::Pass));
        let params = source.code().functions.iter().map(|function| function.params as usize);
        let depths = insts()
            .filter(|inst| inst.is_call())
            .map(|call| plan.program.sites.depth(call.site) as usize);
        let recursive =
            functions.iter().zip(&plan.needs.recurses).filter(|(_, recurses)| **recurses);
        let repeated_local_bytes = recursive.map(|(function, _)| local_bytes(function)).max();
        Ok(Self {
            needed: (needed, code),
            whole: OnceLock::new(),
            widest_exchange: calls
                .map(<[Inst]>::len)
                .chain(params)
                .fold(MAX_PRIMITIVE_PARAMS, usize::max),
            stack_bytes: functions
                .iter()
                .map(|function| 1024 + 96 * function.size() + local_bytes(function))
                .sum(),
            deepest: repeated_local_bytes.is_none().then(|| 1 + depths.sum::<usize>()),
            repeated_local_bytes: repeated_local_bytes.unwrap_or(0),
            plan,
        })
    }

    /// Whether `function` gets Cranelift's full effort, as all but the very large do.
    pub fn optimises(&self, function: FuncId) -> bool {
        self.plan.efforts[function.index()] == Effort::Full
    }

    /// Code that has `function`; `None` if the system has no memory for it.
    fn code(&self, function: FuncId) -> Option<&Code> {
        let (needed, code) = &self.needed;
        let whole = || module::compile(&self.plan, &vec![true; needed.len()]).ok();
        if needed[function.index()] { Some(code) } else { self.whole.get_or_init(whole).as_ref() }
    }
}

impl Plan {
    fn new(mut program: Program, source: &Verified) -> Self {
        let needs = prepare(&mut program, source, Keeping::All);
        let declarations = types::Declarations(source);
        let functions = program.functions.iter().zip((0..).map(FuncId));
        let types = functions.map(|(function, id)| declarations.infer(function, id)).collect();
        let efforts = program.functions.iter().map(Effort::of).collect();
        Self { program, source: source.clone(), needs, types, efforts }
    }
}

/// The bytes that the locals of `function` take on the stack.
fn local_bytes(function: &Function) -> usize {
    let locals = function.locals.iter().filter(|local| local.is_in_frame);
    locals.map(|local| local.extent.size.next_multiple_of(16) as usize).sum()
}

/// For each function, whether to compile it at once: whether it is still called, or never was. The
/// rest were inlined wherever they were called, and are often half of a program.
fn needed(program: &Program, source: &Verified) -> Vec<bool> {
    let mut needed = vec![true; program.functions.len()];
    for instr in source.code().instrs.iter() {
        if let Instr::Call(id) = instr
            && let Some(is_needed) = needed.get_mut(id.index())
        {
            *is_needed = source.function_type(*id).is_some();
        }
    }
    for inst in program.functions.iter().flat_map(Function::insts) {
        if let Kind::Call(id) = inst.kind {
            needed[id.index()] = true;
        }
    }
    needed
}
