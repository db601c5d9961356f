//! The code between functions and the driver: the way in, the way out, and the stand-ins for
//! functions that are not compiled yet.

use super::homes::Effort;
use super::module::{Assembler, MEMORY, call_at, call_rust, function_signature, signature};
use super::{context, driver, unwind};
use cminus_runtime::Function;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Signature, Value};
use cranelift_codegen::isa::{CallConv, TargetIsa};
use cranelift_frontend::FunctionBuilder;
use cranelift_module::{FuncId as CompiledId, Module};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;

/// Those that a program starts with.
pub struct Thunks {
    /// Hands over to the driver.
    pub suspend: CompiledId,
    /// Their addresses, by their numbers of parameters.
    pub stand_ins: FxHashMap<u32, usize>,
}

/// Where it can, the way out keeps every register, and so costs the loop round it nothing.
fn suspend_signature(isa: &dyn TargetIsa) -> Signature {
    // Windows cannot describe a frame that saves every register.
    signature(if unwind::is_needed(isa) { CallConv::Tail } else { CallConv::PreserveAll }, 1, 0)
}

impl Thunks {
    pub fn new(assembler: &mut Assembler, functions: &[Function]) -> Option<Self> {
        let way_out = suspend_signature(assembler.code.module().isa());
        let suspend = assembler.define(way_out, Effort::Linear, |builder, module, _, params| {
            suspend(builder, module.isa(), params[0]);
            builder.ins().return_(&[]);
        })?;
        let mut stand_ins = FxHashMap::default();
        for function in functions {
            if let Entry::Vacant(place) = stand_ins.entry(function.params) {
                let own = function_signature(function.params as usize);
                let id = assembler.define(own, Effort::Linear, |builder, module, _, params| {
                    stand_in(builder, module.isa(), params)
                })?;
                place.insert(id);
            }
        }
        assembler.finish()?;
        let stand_ins = stand_ins.into_iter().map(|(params, id)| (params, assembler.address(id)));
        Some(Self { suspend, stand_ins: stand_ins.collect() })
    }
}

fn suspend(builder: &mut FunctionBuilder, isa: &dyn TargetIsa, context: Value) {
    let yielder = builder.ins().load(I64, MEMORY, context, context::YIELDER);
    call_rust(builder, isa, driver::suspend as *const (), &[yielder]);
}

/// Asks the driver for the code of the function that the caller has named, and calls that.
fn stand_in(builder: &mut FunctionBuilder, isa: &dyn TargetIsa, params: &[Value]) {
    let (context, fuel) = (params[0], params[1]);
    let stop = builder.ins().iconst(I64, context::UNCOMPILED as i64);
    builder.ins().store(MEMORY, stop, context, context::STOP);
    builder.ins().store(MEMORY, fuel, context, context::FUEL);
    suspend(builder, isa, context);
    let code = builder.ins().load(I64, MEMORY, context, context::exchange(0));
    let results = call_at(builder, builder.func.signature.clone(), code, params);
    builder.ins().return_(&results);
}

/// Makes the way in to functions of so many parameters. It takes the addresses of the context and
/// of the function.
pub fn entry(assembler: &mut Assembler, count: u32) -> Option<usize> {
    let own = signature(assembler.code.module().isa().default_call_conv(), 2, 0);
    let id = assembler.define(own, Effort::Linear, |builder, _, _, params| {
        let (context, code) = (params[0], params[1]);
        let fields = [context::FUEL].into_iter().chain((0..count as usize).map(context::exchange));
        let loaded = fields.map(|field| builder.ins().load(I64, MEMORY, context, field));
        let args = Vec::from_iter([context].into_iter().chain(loaded));
        let results = call_at(builder, function_signature(count as usize), code, &args);
        builder.ins().store(MEMORY, results[0], context, context::FUEL);
        builder.ins().store(MEMORY, results[1], context, context::exchange(0));
        builder.ins().return_(&[]);
    })?;
    assembler.finish()?;
    Some(assembler.address(id))
}
