//! Turns functions that are built for Cranelift into executable code.
//!
//! A function takes the address of the context, the fuel and its own words. It gives back the fuel
//! and its result. Functions are made at different times and may lie far apart, so one calls
//! another by its whole address.

use super::driver::Code;
use super::homes::Effort;
use super::unwind::{self, Described, Table};
use cranelift_codegen::Context;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, InstBuilder, MemFlagsData, Signature, Value};
use cranelift_codegen::isa::{self, CallConv, OwnedTargetIsa, TargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId as CompiledId, Module, ModuleReloc};

pub const MEMORY: MemFlagsData = MemFlagsData::new().with_notrap();

pub fn signature(convention: CallConv, params: usize, results: usize) -> Signature {
    let words = |count| vec![AbiParam::new(I64); count];
    Signature { params: words(params), returns: words(results), call_conv: convention }
}

pub fn function_signature(params: usize) -> Signature {
    signature(CallConv::Tail, 2 + params, 2)
}

/// Its methods give `None` if the system refuses memory, or unwind information.
pub struct Assembler {
    pub code: Code,
    /// One processor, with the settings for each [`Effort`].
    full: OwnedTargetIsa,
    linear: OwnedTargetIsa,
    /// It keeps its buffers from one function to the next.
    context: Context,
    /// The functions that are not finished yet.
    described: Vec<Described>,
}

impl Assembler {
    pub fn new(processor: &isa::Builder) -> Result<Self, String> {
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
        let (full, linear) = (target("speed")?, target("none")?);
        let libcalls = cranelift_module::default_libcall_names();
        let code = Code::new(JITModule::new(JITBuilder::with_isa(full.clone(), libcalls)));
        Ok(Self { code, full, linear, context: Context::new(), described: Vec::new() })
    }

    /// Compiles the function that `build` makes, which is given its name and its parameters.
    pub fn define(
        &mut self,
        signature: Signature,
        effort: Effort,
        build: impl FnOnce(&mut FunctionBuilder, &mut JITModule, CompiledId, &[Value]),
    ) -> Option<CompiledId> {
        let (module, context) = (self.code.module_mut(), &mut self.context);
        let id = module.declare_anonymous_function(&signature).ok()?;
        context.clear();
        context.func.signature = signature;
        let mut scratch = FunctionBuilderContext::new();
        let mut builder = FunctionBuilder::new(&mut context.func, &mut scratch);
        let start = builder.create_block();
        builder.append_block_params_for_function_params(start);
        builder.switch_to_block(start);
        let params = builder.block_params(start).to_vec();
        build(&mut builder, module, id, &params);
        builder.seal_all_blocks();
        builder.finalize(module.target_config());

        let target = if effort == Effort::Full { &*self.full } else { &*self.linear };
        context.compile(target, &mut Default::default()).ok()?;
        let code = context.compiled_code()?;
        let mut bytes = code.code_buffer().to_vec();
        let described = unwind::describe(id, code, target, &mut bytes).ok()?;
        let relocate = |relocation| ModuleReloc::from_mach_reloc(relocation, &context.func, id);
        let relocations = Vec::from_iter(code.buffer.relocs().iter().map(relocate));
        let alignment = code.buffer.alignment.max(4).into();
        module.define_function_bytes(id, alignment, &bytes, &relocations).ok()?;
        self.described.extend(described);
        Some(id)
    }

    /// The bytes of the frame of the function that was defined last.
    pub fn frame_bytes(&self) -> Option<u32> {
        Some(self.context.compiled_code()?.buffer.frame_layout()?.frame_to_fp_offset)
    }

    /// Each function has pages of its own. If all began where a page does, they would compete for
    /// the same few places in the processor's caches, so some bytes go before each.
    pub fn stagger(&mut self) -> Option<()> {
        let module = self.code.module_mut();
        let filler = module.declare_anonymous_function(&function_signature(0)).ok()?;
        let size = 64 + filler.as_u32() as usize * 352 % 2560;
        module.define_function_bytes(filler, 16, &vec![0; size], &[]).ok()
    }

    /// Makes what has been defined executable.
    pub fn finish(&mut self) -> Option<()> {
        let described = std::mem::take(&mut self.described);
        self.code.module_mut().finalize_definitions().ok()?;
        if !described.is_empty() {
            self.code.add_unwind_table(Table::new(self.code.module(), &described)?)?;
        }
        Some(())
    }

    /// The address of a function that is finished.
    pub fn address(&self, id: CompiledId) -> usize {
        self.code.module().get_finalized_function(id).expose_provenance()
    }
}

/// Calls the code at `address`, and gives its results.
pub fn call_at(
    builder: &mut FunctionBuilder,
    signature: Signature,
    address: Value,
    args: &[Value],
) -> Vec<Value> {
    let signature = builder.import_signature(signature);
    let call = builder.ins().call_indirect(signature, address, args);
    builder.inst_results(call).to_vec()
}

/// Calls a function that takes words and gives one.
pub fn call_rust(
    builder: &mut FunctionBuilder,
    isa: &dyn TargetIsa,
    function: *const (),
    args: &[Value],
) -> Value {
    let address = builder.ins().iconst(I64, function.expose_provenance() as i64);
    call_at(builder, signature(isa.default_call_conv(), args.len(), 1), address, args)[0]
}
