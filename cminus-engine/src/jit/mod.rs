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
mod module;
mod operators;
mod server;
mod types;
mod unwind;
mod words;

pub use driver::Jit;

use crate::check::check;
use crate::ir::{Function, Kind, Outside, Program};
use cminus_runtime::{FuncId, Instr, Verified};
use cranelift_codegen::ir::Type;
use driver::Code;
use homes::Effort;
use rustc_hash::FxHashMap;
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
}

/// What code is compiled from.
struct Plan {
    program: Program,
    /// For each function, the types of its registers.
    types: Vec<Vec<Type>>,
    efforts: Vec<Effort>,
    /// Each kind of call out of the engine, with the number of values that it is passed.
    outsides: Vec<(Outside, usize)>,
    /// Their places in that list.
    numbers: FxHashMap<Outside, u32>,
}

impl Compiled {
    /// Whether this target has a JIT.
    pub const IS_AVAILABLE: bool = true;

    /// Takes register code that was made from `source`. The error says why this processor will not
    /// do.
    pub fn new(program: Program, source: &Verified) -> Result<Self, String> {
        check(&program, source);
        let (needed, plan) = (needed(&program, source), Plan::new(program, source));
        let (code, functions) = (module::compile(&plan, &needed)?, &plan.program.functions);
        let passed = plan.outsides.iter().map(|it| 2 * it.1);
        let calls = functions.iter().flat_map(Function::insts);
        let calls = calls.filter(|inst| matches!(inst.kind, Kind::Call(_)));
        let depths = calls.map(|call| plan.program.sites.depth(call.site) as usize);
        Ok(Self {
            needed: (needed, code),
            whole: OnceLock::new(),
            widest_exchange: functions
                .iter()
                .map(|it| it.params.len())
                .chain(passed)
                .fold(3, usize::max),
            stack_bytes: functions.iter().map(|function| 1024 + 64 * function.size()).sum(),
            deepest: functions
                .iter()
                .all(|it| it.cycle.is_none())
                .then(|| 1 + depths.sum::<usize>()),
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
    fn new(program: Program, source: &Verified) -> Self {
        let (mut outsides, mut numbers) = (Vec::new(), FxHashMap::default());
        for block in program.functions.iter().flat_map(|function| &function.blocks) {
            for call in block.insts.split_inclusive(|inst| inst.kind != Kind::Pass) {
                if let Kind::Outside(outside) = call[call.len() - 1].kind {
                    numbers.entry(outside).or_insert_with(|| {
                        outsides.push((outside, call.len() - 1));
                        outsides.len() as u32 - 1
                    });
                }
            }
        }
        let declarations = types::Declarations::new(source);
        let functions = program.functions.iter().zip((0..).map(FuncId));
        let types = functions.map(|(function, id)| declarations.infer(function, id)).collect();
        let efforts = program.functions.iter().map(Effort::of).collect();
        Self { program, types, efforts, outsides, numbers }
    }
}

/// For each function, whether to compile it at once: whether it is still called, or never was. The
/// rest were inlined wherever they were called, and are often half of a program.
fn needed(program: &Program, source: &Verified) -> Vec<bool> {
    let mut needed = vec![true; program.functions.len()];
    for instr in source.code().instrs.iter() {
        if let Instr::Call(id) = instr
            && let Some(it) = needed.get_mut(id.index())
        {
            *it = false;
        }
    }
    for inst in program.functions.iter().flat_map(Function::insts) {
        if let Kind::Call(id) = inst.kind {
            needed[id.index()] = true;
        }
    }
    needed
}
