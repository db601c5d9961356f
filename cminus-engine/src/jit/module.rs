//! Compiles a whole program: its functions, the way in from Rust, and the way back out.
//!
//! A function takes the address of memory, the fuel and its own words. It gives back the fuel, its
//! result, and if memory can move, the new address.

use super::driver::{self, Code};
use super::{Plan, context, function};
use crate::ir::{Function, Kind, Outside};
use cminus_runtime::FuncId;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, InstBuilder, MemFlagsData, Signature, Value};
use cranelift_codegen::isa::CallConv;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Switch};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId as CompiledId, Module, ModuleError};

pub const MEMORY: MemFlagsData = MemFlagsData::new().with_notrap();

/// What each function's compiler knows of the rest.
pub struct Shared<'a> {
    pub(super) plan: &'a Plan,
    pub functions: Vec<CompiledId>,
    /// Hands over to the driver. It keeps every register, so it costs the loop round it nothing.
    pub suspend: CompiledId,
    pub memory_moves: bool,
}

impl Shared<'_> {
    /// Where a word of the [`context`] is in memory.
    pub fn field(&self, offset: u32) -> i32 {
        (self.plan.program.arrays.end + offset) as i32
    }
}

fn signature(convention: CallConv, params: usize, results: usize) -> Signature {
    let words = |count| vec![AbiParam::new(I64); count];
    Signature { params: words(params), returns: words(results), call_conv: convention }
}

/// Compiles the functions that are `wanted`, which must call no others.
pub(super) fn compile(plan: &Plan, wanted: &[bool]) -> Result<Code, String> {
    let mut module =
        new_module().map_err(|reason| format!("the JIT cannot run on this processor: {reason}"))?;
    let entry = define_all(plan, wanted, &mut module);
    let code = Code::new(module, entry.as_ref().ok().copied());
    entry.map(|_| code).map_err(|error| format!("the JIT could not compile this program: {error}"))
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

/// Gives the entry that leads to the functions.
fn define_all(
    plan: &Plan,
    wanted: &[bool],
    module: &mut JITModule,
) -> Result<CompiledId, Box<ModuleError>> {
    let program = &plan.program;
    let wanted = Vec::from_iter((0..).map(FuncId).zip(wanted).filter(|it| *it.1).map(|it| it.0));
    let mut insts = program.functions.iter().flat_map(Function::insts);
    let memory_moves = insts.any(|it| matches!(it.kind, Kind::Outside(Outside::Allocate(..))));
    let native = module.isa().default_call_conv();
    let mut declare = |convention, params, results| {
        module.declare_anonymous_function(&signature(convention, params, results)).map_err(Box::new)
    };
    let functions = program.functions.iter().map(|it| {
        let results = 2 + usize::from(it.returned_object.is_some()) + usize::from(memory_moves);
        declare(CallConv::Tail, 2 + it.params.len(), results)
    });
    let shared = Shared {
        functions: functions.collect::<Result<_, _>>()?,
        suspend: declare(CallConv::PreserveAll, 1, 0)?,
        plan,
        memory_moves,
    };
    let entry = declare(native, 2, 0)?;

    let (mut context, mut scratch) = (module.make_context(), FunctionBuilderContext::new());
    let mut define = |id, build: &dyn Fn(&mut FunctionBuilder, &mut JITModule, &[Value])| {
        context.func.signature = module.declarations().get_function_decl(id).signature.clone();
        let mut builder = FunctionBuilder::new(&mut context.func, &mut scratch);
        let start = builder.create_block();
        builder.append_block_params_for_function_params(start);
        builder.switch_to_block(start);
        let params = builder.block_params(start).to_vec();
        build(&mut builder, module, &params);
        builder.seal_all_blocks();
        builder.finalize(module.target_config());
        let defined = module.define_function(id, &mut context);
        module.clear_context(&mut context);
        defined.map_err(Box::new)
    };
    define(shared.suspend, &|builder, module, params| {
        let yielder = builder.ins().load(I64, MEMORY, params[0], shared.field(context::YIELDER));
        call_rust(builder, module, driver::suspend as *const (), &[yielder]);
        builder.ins().return_(&[]);
    })?;
    define(entry, &|builder, module, params| {
        build_entry(&shared, &wanted, builder, module, params)
    })?;
    for &id in &wanted {
        define(shared.functions[id.index()], &|builder, module, params| {
            function::compile(id, &shared, builder, module, params);
        })?;
    }
    module.finalize_definitions()?;
    Ok(entry)
}

/// Calls a function that takes words and gives one.
pub fn call_rust(
    builder: &mut FunctionBuilder,
    module: &JITModule,
    function: *const (),
    args: &[Value],
) -> Value {
    let convention = module.isa().default_call_conv();
    let signature = builder.import_signature(signature(convention, args.len(), 1));
    let address = builder.ins().iconst(I64, function.expose_provenance() as i64);
    let call = builder.ins().call_indirect(signature, address, args);
    builder.inst_results(call)[0]
}

/// Takes the address of memory, and the number of the function to call.
fn build_entry(
    shared: &Shared,
    wanted: &[FuncId],
    builder: &mut FunctionBuilder,
    module: &mut JITModule,
    params: &[Value],
) {
    let (mut switch, end) = (Switch::new(), builder.create_block());
    let blocks = Vec::from_iter(wanted.iter().map(|id| (id.index(), builder.create_block())));
    blocks.iter().for_each(|&(index, block)| switch.set_entry(index as u128, block));
    switch.emit(builder, params[1], end);
    for (index, block) in blocks {
        builder.switch_to_block(block);
        let words = (0..shared.plan.program.functions[index].params.len()).map(context::exchange);
        let fields = [context::FUEL].into_iter().chain(words);
        let loaded = fields.map(|it| builder.ins().load(I64, MEMORY, params[0], shared.field(it)));
        let args = Vec::from_iter([params[0]].into_iter().chain(loaded));
        let callee = module.declare_func_in_func(shared.functions[index], builder.func);
        let call = builder.ins().call(callee, &args);
        let results = builder.inst_results(call).to_vec();
        let memory = if shared.memory_moves { results[results.len() - 1] } else { params[0] };
        builder.ins().store(MEMORY, results[0], memory, shared.field(context::FUEL));
        builder.ins().store(MEMORY, results[1], memory, shared.field(context::exchange(0)));
        builder.ins().jump(end, &[]);
    }
    builder.switch_to_block(end);
    builder.ins().return_(&[]);
}
