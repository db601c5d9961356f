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
mod module;
mod operators;
mod server;
mod types;
mod words;

pub use driver::Jit;

use crate::check::check;
use crate::ir::{Kind, Program, Sites};
use cminus_runtime::Verified;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_jit::{JITBuilder, JITModule};
use driver::Code;
use std::ops::Range;

/// A program as machine code. Any number of machines, on any threads, can run one.
pub struct Compiled {
    code: Code,
    sites: Sites,
    outsides: module::Outsides,
    /// For each function, whether each of its parameters is a pointer.
    pointers: Vec<Vec<bool>>,
    /// The addresses of the arrays with fixed places.
    arrays: Range<u32>,
    /// The most words that pass between the code and the driver at once.
    widest_exchange: usize,
    /// More bytes of stack than one call of each function needs.
    stack_bytes: usize,
    /// The most calls that can be in progress, unless some function recurses.
    deepest: Option<usize>,
}

/// The most instructions in a function, and the most that those times its variables may come to.
const MAX_SIZE: usize = 20_000;
const MAX_AREA: usize = 1 << 25;

impl Compiled {
    /// Whether Cranelift, whose time and memory grow faster than a function does, can take it on.
    pub fn suits(program: &Program) -> bool {
        program.functions.iter().all(|function| {
            let variables = function.definitions().into_iter().filter(|&count| count > 1).count();
            function.size() <= MAX_SIZE && function.size() * variables <= MAX_AREA
        })
    }

    /// Takes register code that was made from `source`. The error says why this processor will not
    /// do.
    pub fn new(program: Program, source: &Verified) -> Result<Self, String> {
        check(&program, source);
        let mut module = new_module()
            .map_err(|reason| format!("the JIT cannot run on this processor: {reason}"))?;
        let compiled = module::compile_all(&program, source, &mut module);
        let (outsides, code) = match compiled {
            Ok((outsides, entry)) => (outsides, Code::new(module, Some(entry))),
            Err(error) => {
                drop(Code::new(module, None));
                return Err(format!("the JIT could not compile this program: {error}"));
            }
        };
        let (definitions, functions) = (source.code(), &program.functions);
        let is_pointer = |param: &cminus_runtime::Variable| {
            matches!(param.shape, cminus_runtime::Shape::Pointer(..))
        };
        let pointers = definitions
            .functions
            .iter()
            .map(|it| definitions.params(it).iter().map(is_pointer).collect());
        let exchanged =
            functions.iter().map(|it| it.params.len()).chain(outsides.iter().map(|it| 2 * it.1));
        let calls = functions
            .iter()
            .flat_map(|it| it.insts())
            .filter(|inst| matches!(inst.kind, Kind::Call(_)));
        let recurses = functions.iter().any(|function| function.cycle.is_some());
        Ok(Self {
            code,
            pointers: pointers.collect(),
            arrays: program.arrays.clone(),
            widest_exchange: exchanged.max().unwrap_or(0).max(3),
            stack_bytes: functions.iter().map(|function| 1024 + 64 * function.size()).sum(),
            deepest: (!recurses).then(|| {
                1 + calls.map(|call| program.sites.depth(call.site) as usize).sum::<usize>()
            }),
            outsides,
            sites: program.sites,
        })
    }
}

fn new_module() -> Result<JITModule, String> {
    let mut flags = settings::builder();
    let verifies = if cfg!(optimised) { "false" } else { "true" };
    for (name, value) in
        [("opt_level", "speed"), ("enable_verifier", verifies), ("unwind_info", "false")]
    {
        flags.set(name, value).map_err(|error| error.to_string())?;
    }
    let isa = cranelift_native::builder()?
        .finish(settings::Flags::new(flags))
        .map_err(|error| error.to_string())?;
    Ok(JITModule::new(JITBuilder::with_isa(isa, cranelift_module::default_libcall_names())))
}
