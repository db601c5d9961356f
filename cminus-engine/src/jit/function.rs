//! Compiles functions: their registers, their control flow and their calls.
//!
//! Each takes the context, the fuel, its place in the trail, and its own words. It gives back the
//! fuel and its result.

use super::context::{self, field};
use super::types::{Declarations, fits};
use crate::flow;
use crate::ir::{self, Inst, Kind, Operand, Outside, Program, Site};
use cminus_runtime::{FuncId, Verified};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F32, F64, I32, I64};
use cranelift_codegen::ir::{
    AbiParam, Block, FuncRef, InstBuilder, MemFlagsData, Signature, Type, Value,
};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Switch, Variable};
use cranelift_jit::JITModule;
use cranelift_module::{FuncId as CompiledId, Module, ModuleError};
use rustc_hash::FxHashMap;

pub const MEMORY: MemFlagsData = MemFlagsData::new().with_notrap();

pub fn signature(convention: CallConv, params: usize, results: usize) -> Signature {
    let words = |count| vec![AbiParam::new(I64); count];
    Signature { params: words(params), returns: words(results), call_conv: convention }
}

/// Each call out of the engine, with the number of values that it is passed.
type Outsides = Vec<(Outside, usize)>;

/// Compiles every function, and gives the entry that leads to them.
pub fn compile_all(
    program: &Program,
    source: &Verified,
    module: &mut JITModule,
) -> Result<(Outsides, CompiledId), Box<ModuleError>> {
    let own = |it: &ir::Function| {
        signature(
            CallConv::Tail,
            3 + it.params.len(),
            2 + usize::from(it.returned_object.is_some()),
        )
    };
    #[expect(clippy::result_large_err, reason = "the error is Cranelift's")]
    let declare = |function| module.declare_anonymous_function(&own(function));
    let functions = program.functions.iter().map(declare).collect::<Result<Vec<_>, _>>()?;
    let native = module.isa().default_call_conv();
    // A call that keeps every register costs the loop round it nothing until it is made.
    let suspend = module.declare_anonymous_function(&signature(CallConv::PreserveAll, 1, 0))?;
    let entry = module.declare_anonymous_function(&signature(native, 2, 0))?;

    let (mut context, mut scratch) = (module.make_context(), FunctionBuilderContext::new());
    let mut define = |id, build: &mut dyn FnMut(&mut FunctionBuilder, &mut JITModule, &[Value])| {
        context.func.signature = module.declarations().get_function_decl(id).signature.clone();
        let mut builder = FunctionBuilder::new(&mut context.func, &mut scratch);
        let start = builder.create_block();
        builder.append_block_params_for_function_params(start);
        builder.switch_to_block(start);
        let params = builder.block_params(start).to_vec();
        build(&mut builder, module, &params);
        builder.seal_all_blocks();
        builder.finalize(module.target_config());
        module
            .define_function(id, &mut context)
            .map(|()| module.clear_context(&mut context))
            .map_err(Box::new)
    };

    define(suspend, &mut |builder, _, params| {
        call_rust(builder, native, super::driver::suspend as *const (), params, 0);
        builder.ins().return_(&[]);
    })?;
    define(entry, &mut |builder, module, params| {
        build_entry(builder, module, program, &functions, params)
    })?;
    let (declarations, mut outsides) = (Declarations::new(source), Vec::new());
    let moves_memory = |it: &ir::Function| {
        it.insts().any(|inst| matches!(inst.kind, Kind::Outside(Outside::Allocate(..))))
    };
    let memory_moves = program.functions.iter().any(moves_memory);
    for (function, index) in program.functions.iter().zip(0..) {
        define(functions[index as usize], &mut |builder, module, params| {
            let types = declarations.infer(function, FuncId(index));
            let regs = types.into_iter().map(|ty| (builder.declare_var(ty), ty)).collect();
            let (fuel, memory) = (builder.declare_var(I64), builder.declare_var(I64));
            let suspend = module.declare_func_in_func(suspend, builder.func);
            let mut body = Body {
                builder,
                module,
                program,
                functions: &functions,
                outsides: &mut outsides,
                callees: FxHashMap::default(),
                params,
                suspend,
                memory_moves,
                regs,
                fuel,
                memory,
                site: Site(0),
                returned: None,
            };
            body.function(function);
        })?;
    }
    module.finalize_definitions()?;
    Ok((outsides, entry))
}

pub fn call_rust(
    builder: &mut FunctionBuilder,
    convention: CallConv,
    function: *const (),
    args: &[Value],
    results: usize,
) -> Vec<Value> {
    let signature = builder.import_signature(signature(convention, args.len(), results));
    let address = builder.ins().iconst(I64, function.expose_provenance() as i64);
    let call = builder.ins().call_indirect(signature, address, args);
    builder.inst_results(call).to_vec()
}

fn build_entry(
    builder: &mut FunctionBuilder,
    module: &mut JITModule,
    program: &Program,
    functions: &[CompiledId],
    params: &[Value],
) {
    let context = params[0];
    let [fuel, trail, exchange] = [field!(fuel), field!(trail), field!(exchange)]
        .map(|at| builder.ins().load(I64, MEMORY, context, at));
    let (mut switch, blocks) =
        (Switch::new(), Vec::from_iter(functions.iter().map(|_| builder.create_block())));
    blocks.iter().zip(0..).for_each(|(&block, index)| switch.set_entry(index, block));
    let end = builder.create_block();
    switch.emit(builder, params[1], end);
    for ((block, &id), function) in blocks.into_iter().zip(functions).zip(&program.functions) {
        builder.switch_to_block(block);
        let words = (0..function.params.len() as i32)
            .map(|word| builder.ins().load(I64, MEMORY, exchange, 8 * word));
        let args = Vec::from_iter([context, fuel, trail].into_iter().chain(words));
        let callee = module.declare_func_in_func(id, builder.func);
        let call = builder.ins().call(callee, &args);
        let results = builder.inst_results(call).to_vec();
        builder.ins().store(MEMORY, results[0], context, field!(fuel));
        builder.ins().store(MEMORY, results[1], exchange, 0);
        builder.ins().jump(end, &[]);
    }
    builder.switch_to_block(end);
    builder.ins().return_(&[]);
}

pub struct Body<'a, 'b> {
    pub builder: &'a mut FunctionBuilder<'b>,
    pub module: &'a mut JITModule,
    program: &'a Program,
    functions: &'a [CompiledId],
    outsides: &'a mut Outsides,
    callees: FxHashMap<FuncId, FuncRef>,
    params: &'a [Value],
    suspend: FuncRef,
    /// The program allocates, so the address of memory must be read again after a call.
    memory_moves: bool,
    regs: Vec<(Variable, Type)>,
    fuel: Variable,
    pub memory: Variable,
    site: Site,
    /// The object of the pointer that the last call returned.
    returned: Option<Value>,
}

impl Body<'_, '_> {
    fn function(&mut self, function: &ir::Function) {
        let (distances, count) = (flow::distances(function), function.blocks.len());
        let blocks = Vec::from_iter((0..count).map(|_| self.builder.create_block()));
        self.site = function.blocks[0].insts[0].site;
        self.builder.def_var(self.fuel, self.params[1]);
        self.reload_memory();
        if function.cycle.is_some() {
            let (here, floor) =
                (self.builder.ins().get_stack_pointer(I64), self.load(field!(stack_floor)));
            let is_low = self.builder.ins().icmp(IntCC::UnsignedLessThan, here, floor);
            self.trap_if(is_low, context::TOO_DEEP, &[]);
        }
        // A function that calls none is paid for, and its caller's next test sees that.
        let calls = function.insts().any(|inst| matches!(inst.kind, Kind::Call(_)));
        self.charge(distances[count], calls);
        self.builder.ins().jump(blocks[0], &[]);

        for (index, block) in function.blocks.iter().enumerate() {
            self.builder.switch_to_block(blocks[index]);
            let mut passes = 0;
            for (at, inst) in block.body().iter().enumerate() {
                self.site = inst.site;
                self.inst(inst, &block.insts[at - passes..at]);
                passes = if inst.kind == Kind::Pass { passes + 1 } else { 0 };
            }
            self.site = block.exit().site;
            let cost = block
                .targets
                .iter()
                .map(|&to| flow::jump_cost(function, &distances, index, to))
                .max();
            if let Some(cost @ 1..) = cost {
                self.charge(cost, true);
            }
            self.exit(block.exit(), &Vec::from_iter(block.targets.iter().map(|&to| blocks[to])));
        }
    }

    fn inst(&mut self, inst: &Inst, passes: &[Inst]) {
        let result = match inst.kind {
            Kind::Move => inst.dst.map(|dst| self.get(inst.args[0], self.regs[dst.index()].1)),
            Kind::Op(op) => Some(self.operator(op, &inst.args)),
            Kind::Select => inst.dst.map(|dst| {
                let (test, ty) = (
                    self.get(inst.args[0], self.integer_type(&inst.args[..1])),
                    self.regs[dst.index()].1,
                );
                let (a, b) = (self.get(inst.args[1], ty), self.get(inst.args[2], ty));
                self.builder.ins().select(test, a, b)
            }),
            Kind::Param(word) => Some(self.params[3 + word as usize]),
            Kind::Pass => None,
            Kind::Call(id) => Some(self.call(id, passes)),
            Kind::Returned => self.returned,
            Kind::Outside(outside) => Some(self.call_out(outside, passes)),
            _ => self.access(inst),
        };
        if let Some((dst, result)) = inst.dst.zip(result) {
            let (variable, ty) = self.regs[dst.index()];
            let result = self.convert(result, ty);
            self.builder.def_var(variable, result);
        }
    }

    fn exit(&mut self, inst: &Inst, targets: &[Block]) {
        match inst.kind {
            Kind::Branch(test) => {
                let holds = self.comparison(test, &inst.args);
                self.builder.ins().brif(holds, targets[0], &[], targets[1], &[]);
            }
            Kind::Switch(table) => {
                let (mut switch, value) = (Switch::new(), self.get(inst.args[0], I64));
                let cases = self.program.tables[table as usize].iter().zip(&targets[1..]);
                cases.for_each(|(&word, &to)| switch.set_entry((word as u64).into(), to));
                switch.emit(self.builder, value, targets[0]);
            }
            Kind::Return => {
                let (fuel, words) = (
                    self.builder.use_var(self.fuel),
                    if inst.args.is_empty() { &[Operand::Const(0)] } else { &*inst.args },
                );
                let results = Vec::from_iter(
                    [fuel].into_iter().chain(words.iter().map(|&word| self.get(word, I64))),
                );
                self.builder.ins().return_(&results);
            }
            _ => _ = self.builder.ins().jump(targets[0], &[]),
        }
    }

    fn call(&mut self, id: FuncId, passes: &[Inst]) -> Value {
        let places = 4 * i64::from(self.program.sites.depth(self.site));
        let (trail, end) = (self.plus(self.params[2], places), self.load(field!(trail_end)));
        let is_full = self.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, trail, end);
        self.trap_if(is_full, context::TOO_DEEP, &[]);
        let site = self.builder.ins().iconst(I32, i64::from(self.site.0));
        self.builder.ins().store(MEMORY, site, trail, -4);

        let mut args = vec![self.params[0], self.builder.use_var(self.fuel), trail];
        args.extend(
            passes.iter().flat_map(|pass| pass.args.iter()).map(|&word| self.get(word, I64)),
        );
        let declare =
            || self.module.declare_func_in_func(self.functions[id.index()], self.builder.func);
        let callee = *self.callees.entry(id).or_insert_with(declare);
        let call = self.builder.ins().call(callee, &args);
        let results = self.builder.inst_results(call).to_vec();
        self.builder.def_var(self.fuel, results[0]);
        self.returned = results.get(2).copied();
        if self.memory_moves {
            self.reload_memory();
        }
        results[1]
    }

    fn call_out(&mut self, outside: Outside, passes: &[Inst]) -> Value {
        let words = passes.iter().flat_map(|pass| {
            [pass.args[0], pass.args.get(1).copied().unwrap_or(Operand::Const(0))]
        });
        let words = Vec::from_iter(words.map(|word| self.get(word, I64)));
        self.suspend(context::FIRST_OUTSIDE + self.outsides.len() as u64, &words);
        self.outsides.push((outside, passes.len()));
        if self.memory_moves {
            self.reload_memory();
        }
        let exchange = self.load(field!(exchange));
        self.builder.ins().load(I64, MEMORY, exchange, 0)
    }

    /// Takes `cost` from the fuel, and if `tests`, waits for more when there is none.
    fn charge(&mut self, cost: u32, tests: bool) {
        let fuel = self.builder.use_var(self.fuel);
        let fuel = self.plus(fuel, -i64::from(cost));
        self.builder.def_var(self.fuel, fuel);
        if tests {
            let zero = self.builder.ins().iconst(I64, 0);
            let is_spent = self.builder.ins().icmp(IntCC::SignedLessThan, fuel, zero);
            let next = self.rarely(is_spent);
            self.suspend(context::OUT_OF_FUEL, &[]);
            self.builder.ins().jump(next, &[]);
            self.builder.switch_to_block(next);
        }
    }

    pub fn trap_if(&mut self, condition: Value, reason: u64, words: &[Value]) {
        let next = self.rarely(condition);
        self.suspend(reason, words);
        // The driver never resumes after a trap.
        self.builder.ins().trap(cranelift_codegen::ir::TrapCode::unwrap_user(1));
        self.builder.switch_to_block(next);
    }

    /// Starts a block for when `condition` holds, and gives the one for when it does not.
    fn rarely(&mut self, condition: Value) -> Block {
        let (rare, next) = (self.builder.create_block(), self.builder.create_block());
        self.builder.set_cold_block(rare);
        self.builder.ins().brif(condition, rare, &[], next, &[]);
        self.builder.seal_block(rare);
        self.builder.switch_to_block(rare);
        next
    }

    fn suspend(&mut self, reason: u64, words: &[Value]) {
        let (context, exchange) = (self.params[0], self.load(field!(exchange)));
        words.iter().zip(0..).for_each(|(&word, place)| {
            _ = self.builder.ins().store(MEMORY, word, exchange, 8 * place)
        });
        let [reason, site] =
            [reason, self.site.0.into()].map(|word| self.builder.ins().iconst(I64, word as i64));
        let fuel = self.builder.use_var(self.fuel);
        for (value, at) in [
            (reason, field!(reason)),
            (site, field!(site)),
            (fuel, field!(fuel)),
            (self.params[2], field!(trail)),
        ] {
            self.builder.ins().store(MEMORY, value, context, at);
        }
        self.builder.ins().call(self.suspend, &[context]);
        let fuel = self.load(field!(fuel));
        self.builder.def_var(self.fuel, fuel);
    }

    fn load(&mut self, field: i32) -> Value {
        self.builder.ins().load(I64, MEMORY, self.params[0], field)
    }

    fn reload_memory(&mut self) {
        let memory = self.load(field!(memory));
        self.builder.def_var(self.memory, memory);
    }

    pub fn plus(&mut self, word: Value, constant: i64) -> Value {
        let constant = self.builder.ins().iconst(I64, constant);
        self.builder.ins().iadd(word, constant)
    }

    /// `I32` if that holds all of `operands`, or else `I64`.
    pub fn integer_type(&self, operands: &[Operand]) -> Type {
        let is_narrow = |operand: &Operand| match *operand {
            Operand::Reg(reg) => self.regs[reg.index()].1 == I32,
            Operand::Const(word) => fits(word, I32),
        };
        if operands.iter().all(is_narrow) { I32 } else { I64 }
    }

    pub fn get(&mut self, operand: Operand, ty: Type) -> Value {
        match (operand, ty) {
            (Operand::Const(word), I32) => self.builder.ins().iconst(I32, i64::from(word as u32)),
            (Operand::Const(word), F32) => self.builder.ins().f32const(f32::from_bits(word as u32)),
            (Operand::Const(word), F64) => self.builder.ins().f64const(f64::from_bits(word)),
            (Operand::Const(word), _) => self.builder.ins().iconst(I64, word as i64),
            (Operand::Reg(reg), _) => {
                let value = self.builder.use_var(self.regs[reg.index()].0);
                self.convert(value, ty)
            }
        }
    }

    /// The value of type `to` that has the same word.
    pub fn convert(&mut self, value: Value, to: Type) -> Value {
        let (from, bits) = (self.builder.func.dfg.value_type(value), MemFlagsData::new());
        match (from, to) {
            _ if from == to => value,
            (I32, I64) => self.builder.ins().sextend(I64, value),
            (I64, I32) => self.builder.ins().ireduce(I32, value),
            (F64, I64) | (I64, F64) => self.builder.ins().bitcast(to, bits, value),
            (F32, I64) => {
                let narrow = self.builder.ins().bitcast(I32, bits, value);
                self.builder.ins().uextend(I64, narrow)
            }
            (I64, F32) => {
                let narrow = self.builder.ins().ireduce(I32, value);
                self.builder.ins().bitcast(F32, bits, narrow)
            }
            _ => {
                let word = self.convert(value, I64);
                self.convert(word, to)
            }
        }
    }
}
