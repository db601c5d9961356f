//! Compiles a whole program: its functions, the way in from Rust, and the way back out.
//!
//! A function takes the address of the context, the fuel and its own words. It gives back the fuel
//! and its result.

use super::context::{Callee, Stop};
use super::driver::{self, Code};
use super::homes::Effort;
use super::unwind::{self, Described, Table};
use super::{Plan, context, function};
use cminus_runtime::FuncId;
use cranelift_codegen::Context;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, InstBuilder, MemFlagsData, Signature, Value};
use cranelift_codegen::isa::{self, CallConv, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Switch};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId as CompiledId, Module, ModuleError, ModuleReloc};

pub const MEMORY: MemFlagsData = MemFlagsData::new().with_notrap();

/// What each function's compiler knows of the rest.
pub struct Shared<'a> {
    pub(super) plan: &'a Plan,
    pub functions: Vec<CompiledId>,
    /// Hands over to the driver. Where it can, it keeps every register, and so costs the loop round
    /// it nothing.
    pub suspend: CompiledId,
}

fn signature(convention: CallConv, params: usize, results: usize) -> Signature {
    let words = |count| vec![AbiParam::new(I64); count];
    Signature { params: words(params), returns: words(results), call_conv: convention }
}

pub fn function_signature(params: usize) -> Signature {
    signature(CallConv::Tail, 2 + params, 2)
}

/// Compiles the functions that are `wanted`, which must call no others.
pub(super) fn compile(plan: &Plan, wanted: &[bool]) -> Result<Code, String> {
    let targets = cranelift_native::builder()
        .map_err(String::from)
        .and_then(|processor| Targets::new(&processor))
        .map_err(|reason| format!("the JIT cannot run on this processor: {reason}"))?;
    let mut module = targets.new_module();
    let defined = define_all(plan, wanted, &targets, &mut module);
    let table = defined.as_ref().ok().and_then(|defined| Table::new(&module, &defined.described));
    let mut code = Code::new(module);
    let defined =
        defined.map_err(|error| format!("the JIT could not compile this program: {error}"))?;
    (code.entry, code.callees, code.stops) = (defined.entry, defined.callees, defined.stops);
    let registered = table.and_then(|table| code.with_unwind_table(table));
    registered.ok_or_else(|| "the system refused the JIT's unwind information".into())
}

/// One processor, with the settings for each [`Effort`].
struct Targets {
    full: OwnedTargetIsa,
    linear: OwnedTargetIsa,
}

impl Targets {
    fn new(processor: &isa::Builder) -> Result<Self, String> {
        let is_windows = CallConv::triple_default(processor.triple()) == CallConv::WindowsFastcall;
        let target = |opt_level| {
            let mut flags = settings::builder();
            for (name, value) in [
                ("opt_level", opt_level),
                ("enable_verifier", if cfg!(optimised) { "false" } else { "true" }),
                ("unwind_info", if is_windows { "true" } else { "false" }),
                // Windows grows a stack only if its pages are touched in order.
                ("enable_probestack", "true"),
                ("probestack_strategy", "inline"),
            ] {
                flags.set(name, value).map_err(|error| error.to_string())?;
            }
            processor.finish(settings::Flags::new(flags)).map_err(|error| error.to_string())
        };
        Ok(Self { full: target("speed")?, linear: target("none")? })
    }

    fn new_module(&self) -> JITModule {
        let libcalls = cranelift_module::default_libcall_names();
        JITModule::new(JITBuilder::with_isa(self.full.clone(), libcalls))
    }
}

struct Defined {
    /// It leads to the functions.
    entry: *const u8,
    callees: Vec<Callee>,
    stops: Vec<Stop>,
    described: Vec<Described>,
}

fn define_all(
    plan: &Plan,
    wanted: &[bool],
    targets: &Targets,
    module: &mut JITModule,
) -> Result<Defined, Box<ModuleError>> {
    let wanted = Vec::from_iter(
        (0..).map(FuncId).zip(wanted).filter_map(|(id, wanted)| wanted.then_some(id)),
    );
    let native = module.isa().default_call_conv();
    // Windows cannot describe a frame that saves every register.
    let suspends =
        if unwind::is_needed(module.isa()) { CallConv::Tail } else { CallConv::PreserveAll };
    let mut declare = |signature| module.declare_anonymous_function(&signature).map_err(Box::new);
    let functions = plan.source.code().functions.iter();
    let functions = functions.map(|function| declare(function_signature(function.params as usize)));
    let functions = functions.collect::<Result<_, _>>()?;
    let shared = Shared { functions, suspend: declare(signature(suspends, 1, 0))?, plan };
    let entry = declare(signature(native, 2, 0))?;

    let (mut context, mut scratch) = (module.make_context(), FunctionBuilderContext::new());
    let mut described = Vec::new();
    let mut define =
        |id, effort, build: &mut dyn FnMut(&mut FunctionBuilder, &mut JITModule, &[Value])| {
            context.func.signature = module.declarations().get_function_decl(id).signature.clone();
            let mut builder = FunctionBuilder::new(&mut context.func, &mut scratch);
            let start = builder.create_block();
            builder.append_block_params_for_function_params(start);
            builder.switch_to_block(start);
            let params = builder.block_params(start).to_vec();
            build(&mut builder, module, &params);
            builder.seal_all_blocks();
            builder.finalize(module.target_config());
            let target = if effort == Effort::Full { &targets.full } else { &targets.linear };
            described.extend(emit(id, &mut context, target, module)?);
            module.clear_context(&mut context);
            Ok::<(), Box<ModuleError>>(())
        };
    define(shared.suspend, Effort::Full, &mut |builder, module, params| {
        let yielder = builder.ins().load(I64, MEMORY, params[0], context::YIELDER);
        call_rust(builder, module, driver::suspend as *const (), &[yielder]);
        builder.ins().return_(&[]);
    })?;
    define(entry, Effort::Linear, &mut |builder, module, params| {
        build_entry(&shared, &wanted, builder, module, params)
    })?;
    let mut stops = Vec::new();
    for &id in &wanted {
        define(
            shared.functions[id.index()],
            plan.efforts[id.index()],
            &mut |builder, module, params| {
                function::compile(id, &shared, builder, module, params, &mut stops);
            },
        )?;
    }
    module.finalize_definitions()?;
    let callee = |(&compiled, id)| match plan.source.function_type(FuncId(id)) {
        Some(ty) => Callee {
            pointer_type: ty.into(),
            code: module.get_finalized_function(compiled).addr() as u64,
        },
        None => Callee { pointer_type: u64::MAX, code: 0 },
    };
    let callees = shared.functions.iter().zip(0..).map(callee).collect();
    Ok(Defined { entry: module.get_finalized_function(entry), callees, stops, described })
}

/// Compiles the function in `context`, and puts it in `module`.
fn emit(
    id: CompiledId,
    context: &mut Context,
    target: &OwnedTargetIsa,
    module: &mut JITModule,
) -> Result<Option<Described>, Box<ModuleError>> {
    context.compile(&**target, &mut Default::default()).map_err(ModuleError::from)?;
    let code = context.compiled_code().expect("it has just been compiled");
    let mut bytes = code.code_buffer().to_vec();
    let described = unwind::describe(id, code, &**target, &mut bytes).map_err(ModuleError::from)?;
    let relocate = |relocation| ModuleReloc::from_mach_reloc(relocation, &context.func, id);
    let relocations = Vec::from_iter(code.buffer.relocs().iter().map(relocate));
    let alignment = code.buffer.alignment.max(4).into();
    module.define_function_bytes(id, alignment, &bytes, &relocations)?;
    Ok(described)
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

/// Takes the address of the context, and the number of the function to call.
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
        let words =
            (0..shared.plan.source.code().functions[index].params as usize).map(context::exchange);
        let fields = [context::FUEL].into_iter().chain(words);
        let loaded = fields.map(|field| builder.ins().load(I64, MEMORY, params[0], field));
        let args = Vec::from_iter([params[0]].into_iter().chain(loaded));
        let callee = module.declare_func_in_func(shared.functions[index], builder.func);
        let call = builder.ins().call(callee, &args);
        let results = builder.inst_results(call).to_vec();
        builder.ins().store(MEMORY, results[0], params[0], context::FUEL);
        builder.ins().store(MEMORY, results[1], params[0], context::exchange(0));
        builder.ins().jump(end, &[]);
    }
    builder.switch_to_block(end);
    builder.ins().return_(&[]);
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use super::*;

    #[test]
    fn every_frame_is_described_for_windows() {
        // Its frame takes several pages.
        let listing = "getchar\n".repeat(2000) + &"add\n".repeat(1999) + "return";
        let source = cminus_listing::parse(&listing, "").unwrap();
        let plan = Plan::new(crate::plain(&source), &source);
        let targets =
            Targets::new(&isa::lookup_by_name("x86_64-pc-windows-msvc").unwrap()).unwrap();
        let mut module = targets.new_module();
        let defined = define_all(&plan, &[true], &targets, &mut module).unwrap();
        // The function, the way in and the way out.
        assert_eq!(Table::new(&module, &defined.described).unwrap().rows.len(), 3);
    }
}
