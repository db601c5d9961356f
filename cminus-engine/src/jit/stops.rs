//! Compiles whatever asks for the driver: calls out, spent fuel and traps.

use super::context::{self, Reason, Stop};
use super::driver::CallOut;
use super::function::Body;
use super::module::{MEMORY, call_rust};
use crate::ir::Operand;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, TrapCode, Value};
use cranelift_module::Module;

impl Body<'_, '_> {
    pub fn call_out(&mut self, function: CallOut, reason: Reason, args: &[Operand]) -> Value {
        self.hand_over(args);
        self.report(reason);
        self.name_function();
        let args = [context::YIELDER, context::VISIT].map(|field| self.load(field));
        call_rust(self.builder, self.module.isa(), function as *const (), &args);
        self.reload_fuel();
        self.load(context::exchange(0))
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
        let next = self.rarely([is_spent]);
        self.suspend(Reason::OutOfFuel);
        self.reload_fuel();
        self.builder.ins().jump(next, &[]);
        self.go_on(next);
    }

    /// Starts a block for when one of `conditions` holds, and gives the one for when none does.
    pub fn rarely(&mut self, conditions: impl IntoIterator<Item = Value>) -> Block {
        let (rare, mut next) = (self.builder.create_block(), None);
        for condition in conditions {
            if let Some(block) = next {
                self.go_on(block);
            }
            let passed = *next.insert(self.builder.create_block());
            self.builder.ins().brif(condition, rare, &[], passed, &[]);
        }
        self.builder.set_cold_block(rare);
        self.go_on(rare);
        next.expect("there is a condition")
    }

    /// Goes on in `block`, which nothing else will lead to.
    pub fn go_on(&mut self, block: Block) {
        self.builder.seal_block(block);
        self.builder.switch_to_block(block);
    }

    pub fn trap_if(&mut self, condition: Value, reason: Reason, details: &[Operand]) {
        let next = self.rarely([condition]);
        self.hand_over(details);
        self.trap(reason, next);
    }

    /// Ends this block with a trap, and goes on in `next`.
    pub fn trap(&mut self, reason: Reason, next: Block) {
        let trap = *self.trap.get_or_insert_with(|| self.builder.create_block());
        self.report(reason);
        self.builder.ins().jump(trap, &[]);
        self.go_on(next);
    }

    pub fn build_trap(&mut self) {
        let Some(trap) = self.trap else { return };
        self.builder.set_cold_block(trap);
        self.builder.switch_to_block(trap);
        self.leave_for_driver();
        // The driver never resumes after a trap.
        self.builder.ins().trap(TrapCode::unwrap_user(1));
    }

    pub fn suspend(&mut self, reason: Reason) {
        self.report(reason);
        self.leave_for_driver();
    }

    fn leave_for_driver(&mut self) {
        self.name_function();
        let suspend = self.refer_to(self.compiled.suspend);
        self.builder.ins().call(suspend, &[self.context]);
    }

    fn name_function(&mut self) {
        let number = self.builder.ins().iconst(I64, i64::from(self.id.0));
        self.store(context::FUNCTION, number);
    }

    pub fn hand_over(&mut self, operands: &[Operand]) {
        assert!(operands.len() <= self.compiled.widest_exchange, "no call has so many arguments");
        for (number, &operand) in operands.iter().enumerate() {
            let word = self.get(operand, I64);
            self.store(context::exchange(number), word);
        }
    }

    /// Tells the driver what is wanted, and where, and how much fuel is left.
    fn report(&mut self, reason: Reason) {
        let number = self.builder.ins().iconst(I64, self.stops.len() as i64);
        let fuel = self.builder.use_var(self.fuel);
        self.stops.push(Stop { site: self.site, reason });
        self.store(context::STOP, number);
        self.store(context::FUEL, fuel);
    }

    fn reload_fuel(&mut self) {
        let fuel = self.load(context::FUEL);
        self.builder.def_var(self.fuel, fuel);
    }

    pub fn load(&mut self, field: i32) -> Value {
        self.builder.ins().load(I64, MEMORY, self.context, field)
    }

    pub fn store(&mut self, field: i32, word: Value) {
        self.builder.ins().store(MEMORY, word, self.context, field);
    }
}
