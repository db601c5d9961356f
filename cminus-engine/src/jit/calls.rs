//! Compiles calls and returns, and whatever suspends: calls out, spent fuel and traps.

use super::function::Body;
use super::module::{MEMORY, call_rust};
use super::{context, driver};
use crate::ir::{Inst, Operand, Outside};
use cminus_runtime::{BYTES_PER_FUEL, FuncId};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, TrapCode, Value};
use cranelift_module::Module;

const MAX_CLEARED: u32 = 256;

impl Body<'_, '_> {
    pub fn call(&mut self, id: FuncId, passes: &[Inst]) -> Value {
        let places = 4 * i64::from(self.shared.plan.program.sites.depth(self.site));
        let (own, end) = (self.load(context::TRAIL), self.load(context::TRAIL_END));
        let trail = self.plus(own, places);
        let is_full = self.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, trail, end);
        self.trap_if(is_full, context::TOO_DEEP, None);
        let site = self.builder.ins().iconst(I32, i64::from(self.site.0));
        self.builder.ins().store(MEMORY, site, trail, -4);
        self.store(context::TRAIL, trail);

        let mut args = vec![self.builder.use_var(self.memory), self.builder.use_var(self.fuel)];
        args.extend(passes.iter().flat_map(|it| it.args.iter()).map(|&word| self.get(word, I64)));
        let compiled = self.shared.functions[id.index()];
        let declare = || self.module.declare_func_in_func(compiled, self.builder.func);
        let callee = *self.callees.entry(id).or_insert_with(declare);
        let call = self.builder.ins().call(callee, &args);
        let mut results = self.builder.inst_results(call).to_vec();
        if let Some(memory) = results.pop_if(|_| self.shared.memory_moves) {
            self.builder.def_var(self.memory, memory);
        }
        self.store(context::TRAIL, own);
        self.builder.def_var(self.fuel, results[0]);
        self.returned = results.get(2).copied();
        results[1]
    }

    pub fn leave(&mut self, words: &[Operand]) {
        let words = if words.is_empty() { &[Operand::Const(0)] } else { words };
        let mut results = vec![self.builder.use_var(self.fuel)];
        results.extend(words.iter().map(|&word| self.get(word, I64)));
        results.extend(self.shared.memory_moves.then(|| self.builder.use_var(self.memory)));
        self.builder.ins().return_(&results);
    }

    pub fn check_stack(&mut self) {
        let here = self.builder.ins().get_stack_pointer(I64);
        let floor = self.load(context::STACK_FLOOR);
        let is_low = self.builder.ins().icmp(IntCC::UnsignedLessThan, here, floor);
        self.trap_if(is_low, context::TOO_DEEP, None);
    }

    pub fn call_out(&mut self, outside: Outside, passes: &[Inst]) -> Value {
        if let (Outside::Clear(size), [array]) = (outside, passes)
            && let Some(done) = self.clear(array.args[1], size)
        {
            return done;
        }
        let words = passes.iter().flat_map(Inst::passed_pair);
        for (index, word) in words.enumerate() {
            let word = self.get(word, I64);
            self.store(context::exchange(index), word);
        }
        self.report(context::FIRST_OUTSIDE + self.shared.plan.numbers[&outside]);
        let args = [context::YIELDER, context::VISIT].map(|field| self.load(field));
        let memory = call_rust(self.builder, self.module, driver::call_out as *const (), &args);
        if let Outside::Allocate(..) = outside {
            self.builder.def_var(self.memory, memory);
        }
        self.reload_fuel();
        self.load(context::exchange(0))
    }

    /// A short array in a fixed place is cleared sooner than the driver could be asked.
    fn clear(&mut self, array: Operand, size: u32) -> Option<Value> {
        let Operand::Const(object) = array else { return None };
        let (start, bytes) = (object as u32, (object >> 32) as u32 * size);
        if bytes > MAX_CLEARED || !start.is_multiple_of(8) {
            return None;
        }
        let (memory, zero) = (self.builder.use_var(self.memory), self.builder.ins().iconst(I64, 0));
        // An array takes whole words.
        for address in (start..start + bytes).step_by(8) {
            self.builder.ins().store(MEMORY, zero, memory, address as i32);
        }
        self.charge(bytes / BYTES_PER_FUEL as u32);
        Some(zero)
    }

    pub fn charge(&mut self, cost: u32) {
        if cost > 0 {
            let fuel = self.builder.use_var(self.fuel);
            let fuel = self.plus(fuel, -i64::from(cost));
            self.builder.def_var(self.fuel, fuel);
        }
    }

    /// Suspends if the fuel is spent.
    pub fn wait_for_fuel(&mut self) {
        let (fuel, zero) = (self.builder.use_var(self.fuel), self.builder.ins().iconst(I64, 0));
        let is_spent = self.builder.ins().icmp(IntCC::SignedLessThan, fuel, zero);
        let next = self.rarely(is_spent);
        self.report(context::OUT_OF_FUEL);
        self.suspend();
        self.reload_fuel();
        self.builder.ins().jump(next, &[]);
        self.builder.seal_block(next);
        self.builder.switch_to_block(next);
    }

    /// Starts a block for when `condition` holds, and gives the one for when it does not.
    fn rarely(&mut self, condition: Value) -> Block {
        let (rare, next) = (self.builder.create_block(), self.builder.create_block());
        self.builder.ins().brif(condition, rare, &[], next, &[]);
        self.builder.set_cold_block(rare);
        self.builder.seal_block(rare);
        self.builder.switch_to_block(rare);
        next
    }

    /// The `details` are those of a failed bounds check.
    pub fn trap_if(&mut self, condition: Value, reason: u32, details: Option<[Value; 3]>) {
        let trap = *self.trap.get_or_insert_with(|| self.builder.create_block());
        let next = self.rarely(condition);
        for (index, word) in details.into_iter().flatten().enumerate() {
            self.store(context::exchange(index), word);
        }
        self.report(reason);
        self.builder.ins().jump(trap, &[]);
        self.builder.seal_block(next);
        self.builder.switch_to_block(next);
    }

    pub fn build_trap(&mut self) {
        let Some(trap) = self.trap else { return };
        self.builder.set_cold_block(trap);
        self.builder.switch_to_block(trap);
        self.suspend();
        // The driver never resumes after a trap.
        self.builder.ins().trap(TrapCode::unwrap_user(1));
    }

    /// Tells the driver what is wanted, and where, and how much fuel is left.
    fn report(&mut self, reason: u32) {
        let word = self.builder.ins().iconst(I64, i64::from(self.site.0) << 32 | i64::from(reason));
        let fuel = self.builder.use_var(self.fuel);
        self.store(context::REASON, word);
        self.store(context::FUEL, fuel);
    }

    fn suspend(&mut self) {
        let memory = self.builder.use_var(self.memory);
        self.builder.ins().call(self.suspend, &[memory]);
    }

    fn reload_fuel(&mut self) {
        let fuel = self.load(context::FUEL);
        self.builder.def_var(self.fuel, fuel);
    }

    fn load(&mut self, field: u32) -> Value {
        let memory = self.builder.use_var(self.memory);
        self.builder.ins().load(I64, MEMORY, memory, self.shared.field(field))
    }

    fn store(&mut self, field: u32, word: Value) {
        let memory = self.builder.use_var(self.memory);
        self.builder.ins().store(MEMORY, word, memory, self.shared.field(field));
    }
}
