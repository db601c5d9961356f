//! Compiles one function: its registers and its control flow.

use super::access::{Found, Limit};
use super::context::Stop;
use super::homes::{self, Effort, Home};
use super::locals::Begun;
use super::module::{Assembler, MEMORY, function_signature};
use super::reaches::Reaches;
use super::{Compiled, Routine, stack, types};
use crate::flow;
use crate::ir::{self, Inst, Kind, Site, Via};
use cminus_runtime::{FuncId, Verified};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, FuncRef, InstBuilder, Type, Value};
use cranelift_frontend::{FunctionBuilder, Switch, Variable};
use cranelift_jit::JITModule;
use cranelift_module::FuncId as CompiledId;
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Body<'a, 'b> {
    pub builder: &'a mut FunctionBuilder<'b>,
    pub module: &'a mut JITModule,
    pub compiled: &'a Compiled,
    pub program: &'a ir::Program,
    pub source: &'a Verified,
    pub function: &'a ir::Function,
    pub id: FuncId,
    pub name: CompiledId,
    pub references: FxHashMap<CompiledId, FuncRef>,
    pub stops: &'a mut Vec<Stop>,
    params: &'a [Value],
    pub regs: Vec<(Home, Type)>,
    pub fuel: Variable,
    pub context: Value,
    pub site: Site,
    pub locals: Vec<Option<Begun>>,
    pub found: FxHashMap<u32, Found>,
    /// Each entry that is read through, with `false`, and each that is written through.
    entry_uses: FxHashSet<(u32, bool)>,
    /// Some checks that have passed, of indices that have not changed since.
    pub passed: Vec<Limit>,
    pub reaches: Reaches,
    /// Where every failed check goes, once there is one.
    pub trap: Option<Block>,
}

/// `None` if the system has no memory for it.
pub(super) fn compile(
    function: &ir::Function,
    id: FuncId,
    program: &ir::Program,
    compiled: &Compiled,
    assembler: &mut Assembler,
) -> Option<Routine> {
    let (source, effort) = (&*compiled.supply.source, Effort::of(function));
    let types = types::Declarations(source).infer(function, id);
    let entry_use = |inst: &Inst| match inst.access()?.via {
        Via::Found(entry) => Some((entry, inst.is_store())),
        _ => None,
    };
    let params = source.code().functions[id.index()].params;
    let signature = function_signature(params as usize);
    let mut stops = Vec::new();
    assembler.stagger()?;
    let name = assembler.define(signature, effort, |builder, module, name, params| {
        let mut body = Body {
            regs: homes::choose(function, &types, effort, builder),
            fuel: builder.declare_var(I64),
            context: params[0],
            references: FxHashMap::default(),
            name,
            module,
            site: Site(0),
            locals: vec![None; function.locals.len()],
            found: FxHashMap::default(),
            entry_uses: function.insts().filter_map(entry_use).collect(),
            passed: Vec::new(),
            reaches: Reaches::new(function),
            trap: None,
            stops: &mut stops,
            compiled,
            program,
            source,
            function,
            id,
            builder,
            params,
        };
        body.blocks(compiled.supply.effects.recurses(id));
    })?;
    let stack_bytes = stack::call_bytes(assembler.frame_bytes()?, params);
    assembler.finish()?;
    Some(Routine { name, address: assembler.address(name), stops, effort, stack_bytes })
}

impl Body<'_, '_> {
    fn blocks(&mut self, recurses: bool) {
        let function = self.function;
        let (distances, count) = (flow::distances(function), function.blocks.len());
        let blocks = Vec::from_iter((0..count).map(|_| self.builder.create_block()));
        self.site = function.blocks[0].insts[0].site;
        self.builder.def_var(self.fuel, self.params[1]);
        if recurses {
            self.check_stack();
        }
        self.charge(distances[count]);
        // A function that calls none is paid for, and its caller's next test sees that.
        if function.insts().any(|inst| matches!(inst.kind, Kind::Call(_) | Kind::CallPointer(_))) {
            self.wait_for_fuel();
        }
        self.builder.ins().jump(blocks[0], &[]);

        let (entries, mut loops) = (flow::entries(function), flow::loops(function));
        for (index, block) in function.blocks.iter().enumerate() {
            self.builder.switch_to_block(blocks[index]);
            let follows = index > 0
                && entries[index] == 1
                && function.blocks[index - 1].targets.contains(&index);
            self.reaches.enter(index, follows);
            if !follows {
                self.passed.clear();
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
            Kind::CallPointer(signature) => {
                Some(self.call_pointer(inst.args[0], signature, passes))
            }
            Kind::Outside(outside) => Some(self.outside(outside, passes)),
            Kind::Read(var) => {
                let (globals, offset) = self.global(var);
                Some(self.builder.ins().load(I64, MEMORY, globals, offset))
            }
            Kind::Index(step) => Some(self.index(&inst.args, step)),
            Kind::Load(access) | Kind::Store(access) => self.access(inst, access),
            Kind::Begin(id) => self.begin(id),
            _ => return self.statement(inst),
        };
        if let Some((dst, result)) = inst.dst.zip(result) {
            let result = self.convert(result, self.regs[dst.index()].1);
            match &mut self.regs[dst.index()].0 {
                Home::Once(value) => *value = Some(result),
                Home::Variable(variable) => self.builder.def_var(*variable, result),
                Home::Frame(slot) => _ = self.builder.ins().stack_store(I64, result, *slot, 0),
            }
            self.passed.retain(|limit| limit.index != dst.into());
            self.reaches.forget(dst);
        }
    }

    /// An instruction that has no result.
    fn statement(&mut self, inst: &Inst) {
        match inst.kind {
            Kind::Write(var) => {
                let ((globals, offset), word) = (self.global(var), self.get(inst.args[0], I64));
                self.builder.ins().store(MEMORY, word, globals, offset);
            }
            Kind::Bound(length) => self.bound(inst.args[0], length),
            Kind::Find(entry) => {
                let wanted = [false, true].map(|writes| self.entry_uses.contains(&(entry, writes)));
                let found = self.find(inst.args[0], wanted);
                self.found.insert(entry, found);
            }
            Kind::Clear(id) => self.clear(id),
            Kind::End(id) => self.end(id),
            kind => unreachable!("{kind:?} ends a block"),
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
                    self.program.tables[table as usize].iter().zip(&targets[1..]);
                cases.for_each(|(&word, &to)| switch.set_entry((word as u64).into(), to));
                switch.emit(self.builder, value, targets[0]);
            }
            Kind::Return => self.leave(inst.args.first().copied()),
            _ => _ = self.builder.ins().jump(targets[0], &[]),
        }
    }
}
