//! Compiles one function: its registers and its control flow.

use super::homes::{self, Home};
use super::module::Shared;
use crate::flow;
use crate::ir::{self, Inst, Kind, Operand, Site};
use cminus_runtime::FuncId;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, FuncRef, InstBuilder, Type, Value};
use cranelift_frontend::{FunctionBuilder, Switch, Variable};
use cranelift_jit::JITModule;
use cranelift_module::Module;
use rustc_hash::FxHashMap;

pub struct Body<'a, 'b> {
    pub builder: &'a mut FunctionBuilder<'b>,
    pub module: &'a mut JITModule,
    pub shared: &'a Shared<'a>,
    pub callees: FxHashMap<FuncId, FuncRef>,
    pub suspend: FuncRef,
    params: &'a [Value],
    pub regs: Vec<(Home, Type)>,
    pub fuel: Variable,
    pub memory: Variable,
    pub site: Site,
    /// Some objects and indices that have passed their check, and have not changed since.
    pub checked: Vec<[Operand; 2]>,
    /// Where every failed check goes, once there is one.
    pub trap: Option<Block>,
    /// The object of the pointer that the last call returned.
    pub returned: Option<Value>,
}

pub fn compile(
    id: FuncId,
    shared: &Shared,
    builder: &mut FunctionBuilder,
    module: &mut JITModule,
    params: &[Value],
) {
    let function = &shared.plan.program.functions[id.index()];
    let (types, effort) = (&shared.plan.types[id.index()], shared.plan.efforts[id.index()]);
    let mut body = Body {
        regs: homes::choose(function, types, effort, builder),
        fuel: builder.declare_var(I64),
        memory: builder.declare_var(I64),
        suspend: module.declare_func_in_func(shared.suspend, builder.func),
        callees: FxHashMap::default(),
        site: Site(0),
        checked: Vec::new(),
        trap: None,
        returned: None,
        builder,
        module,
        shared,
        params,
    };
    body.function(function);
}

impl Body<'_, '_> {
    fn function(&mut self, function: &ir::Function) {
        let (distances, count) = (flow::distances(function), function.blocks.len());
        let blocks = Vec::from_iter((0..count).map(|_| self.builder.create_block()));
        self.site = function.blocks[0].insts[0].site;
        self.builder.def_var(self.memory, self.params[0]);
        self.builder.def_var(self.fuel, self.params[1]);
        if function.cycle.is_some() {
            self.check_stack();
        }
        self.charge(distances[count]);
        // A function that calls none is paid for, and its caller's next test sees that.
        if function.insts().any(|inst| matches!(inst.kind, Kind::Call(_))) {
            self.wait_for_fuel();
        }
        self.builder.ins().jump(blocks[0], &[]);

        let (entries, mut loops) = (flow::entries(function), flow::loops(function));
        for (index, block) in function.blocks.iter().enumerate() {
            self.builder.switch_to_block(blocks[index]);
            if index == 0
                || entries[index] > 1
                || !function.blocks[index - 1].targets.contains(&index)
            {
                self.checked.clear();
            }
            if loops.pop_if(|range| range.start == index).is_some() {
                self.site = block.insts[0].site;
                self.wait_for_fuel();
            }
            let cost = |&to: &usize| flow::jump_cost(function, &distances, index, to);
            let targets = Vec::from_iter(block.targets.iter().map(|&to| blocks[to]));
            self.block(block, block.targets.iter().map(cost).max().unwrap_or(0), &targets);
        }
        self.build_trap();
    }

    fn block(&mut self, block: &ir::Block, cost: u32, targets: &[Block]) {
        let mut passes = 0;
        for (at, inst) in block.body().iter().enumerate() {
            self.site = inst.site;
            self.inst(inst, &block.insts[at - passes..at]);
            passes = if inst.kind == Kind::Pass { passes + 1 } else { 0 };
        }
        self.charge(cost);
        self.exit(block.exit(), targets);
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
            Kind::Param(word) => Some(self.params[2 + word as usize]),
            Kind::Pass => None,
            Kind::Call(id) => Some(self.call(id, passes)),
            Kind::Returned => self.returned,
            Kind::Outside(outside) => Some(self.call_out(outside, passes)),
            _ => self.access(inst),
        };
        if let Some((dst, result)) = inst.dst.zip(result) {
            let result = self.convert(result, self.regs[dst.index()].1);
            match &mut self.regs[dst.index()].0 {
                Home::Once(value) => *value = Some(result),
                Home::Variable(variable) => self.builder.def_var(*variable, result),
                Home::Frame(slot) => _ = self.builder.ins().stack_store(I64, result, *slot, 0),
            }
            self.checked.retain(|access| !access.contains(&dst.into()));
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
                let cases =
                    self.shared.plan.program.tables[table as usize].iter().zip(&targets[1..]);
                cases.for_each(|(&word, &to)| switch.set_entry((word as u64).into(), to));
                switch.emit(self.builder, value, targets[0]);
            }
            Kind::Return => self.leave(&inst.args),
            _ => _ = self.builder.ins().jump(targets[0], &[]),
        }
    }
}
