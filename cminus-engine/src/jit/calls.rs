//! Compiles calls and returns.

use super::context::{self, Callee, Reason};
use super::driver::call_out;
use super::function::Body;
use super::module::{MEMORY, function_signature};
use super::server::{Any, Only, ReadAndPeek};
use crate::ir::Operand::{self, Const};
use crate::ir::{Inst, Outside};
use cminus_runtime::memory::address::of_function;
use cminus_runtime::{FuncId, Primitive, SignatureId};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self, FuncRef, InstBuilder, Value};
use cranelift_module::{FuncId as CompiledId, Module};
use std::mem::offset_of;

impl Body<'_, '_> {
    pub fn call(&mut self, id: FuncId, passes: &[Inst]) -> Value {
        let known = self.compiled.routines[id.index()].get().map(|routine| routine.name);
        if let Some(name) = known.or((id == self.id).then_some(self.name)) {
            let callee = self.refer_to(name);
            return self.nested(passes, |body, args| body.builder.ins().call(callee, args));
        }
        let callee = self.address_of(&self.compiled.callees[id.index()]);
        let number = self.get(Const(id.0.into()), I64);
        let code = self.code_of(callee, number);
        self.call_code(code, passes)
    }

    /// How to call code that is finished, or this function's own.
    pub fn refer_to(&mut self, name: CompiledId) -> FuncRef {
        *self.references.entry(name).or_insert_with(|| {
            let reference = self.module.declare_func_in_func(name, self.builder.func);
            self.builder.func.dfg.ext_funcs[reference].colocated = name == self.name;
            reference
        })
    }

    fn address_of(&mut self, callees: *const Callee) -> Value {
        self.get(Const(callees.expose_provenance() as u64), I64)
    }

    /// Where to call the function with this [`Callee`]. That may be a stand-in, which needs its
    /// number.
    fn code_of(&mut self, callee: Value, number: Value) -> Value {
        self.store(context::FUNCTION, number);
        // Another thread may be replacing it, and either address will do.
        self.builder.ins().load(I64, MEMORY, callee, offset_of!(Callee, code) as i32)
    }

    fn call_code(&mut self, code: Value, passes: &[Inst]) -> Value {
        let signature = self.builder.import_signature(function_signature(passes.len()));
        self.nested(passes, |body, args| body.builder.ins().call_indirect(signature, code, args))
    }

    pub fn call_pointer(
        &mut self,
        pointer: Operand,
        signature: SignatureId,
        passes: &[Inst],
    ) -> Value {
        const SPACING: u64 = of_function(1) - of_function(0);
        const { assert!(SPACING.is_power_of_two()) };
        let expected = self.source.signature_type(signature).into();
        let words = [
            SPACING.ilog2().into(),
            self.compiled.callees.len() as u64,
            size_of::<Callee>() as u64,
            expected,
        ];
        let [bits, count, size, expected] = words.map(|word| self.get(Const(word), I64));
        let address = self.get(pointer, I64);
        let distance = self.plus(address, -(of_function(0) as i64));
        // An address between two functions becomes a huge number.
        let number = self.builder.ins().rotr(distance, bits);
        let is_none = self.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, number, count);
        self.trap_if(is_none, Reason::WrongCallee, &[pointer]);

        let (offset, callees) =
            (self.builder.ins().imul(number, size), self.address_of(self.compiled.callees.as_ptr()));
        let callee = self.builder.ins().iadd(callees, offset);
        let found = self.builder.ins().load(I64, MEMORY, callee, offset_of!(Callee, pointer_type) as i32);
        let differs = self.builder.ins().icmp(IntCC::NotEqual, found, expected);
        self.trap_if(differs, Reason::WrongCallee, &[pointer]);
        let code = self.code_of(callee, number);
        self.call_code(code, passes)
    }

    /// Makes `call`, with its site on the trail.
    fn nested(
        &mut self,
        passes: &[Inst],
        call: impl FnOnce(&mut Self, &[Value]) -> ir::Inst,
    ) -> Value {
        let places = 4 * i64::from(self.program.sites.depth(self.site));
        let (own, end) = (self.load(context::TRAIL), self.load(context::TRAIL_END));
        let trail = self.plus(own, places);
        let is_full = self.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, trail, end);
        self.trap_if(is_full, Reason::TooDeep, &[]);
        let site = self.builder.ins().iconst(I32, i64::from(self.site.0));
        self.builder.ins().store(MEMORY, site, trail, -4);
        self.store(context::TRAIL, trail);

        let mut args = vec![self.context, self.builder.use_var(self.fuel)];
        args.extend(passes.iter().map(|pass| self.get(pass.args[0], I64)));
        let call = call(self, &args);
        let &[fuel, result] = self.builder.inst_results(call) else {
            unreachable!("each function gives these two")
        };
        self.store(context::TRAIL, own);
        self.builder.def_var(self.fuel, fuel);
        result
    }

    pub fn leave(&mut self, result: Option<Operand>) {
        let results = [self.builder.use_var(self.fuel), self.get(result.unwrap_or(Const(0)), I64)];
        self.builder.ins().return_(&results);
    }

    pub fn check_stack(&mut self) {
        let here = self.builder.ins().get_stack_pointer(I64);
        let floor = self.load(context::STACK_FLOOR);
        let is_low = self.builder.ins().icmp(IntCC::UnsignedLessThan, here, floor);
        self.trap_if(is_low, Reason::TooDeep, &[]);
    }

    pub fn outside(&mut self, outside: Outside, passes: &[Inst]) -> Value {
        use Primitive::{Allocate, Compare, Fill, Free, GetChar, Move, PeekChar, PutChar};
        let function = match outside {
            Outside::Primitive(Allocate) => call_out::<Only<{ Allocate as usize }>>,
            Outside::Primitive(Free) => call_out::<Only<{ Free as usize }>>,
            Outside::Primitive(Move) => call_out::<Only<{ Move as usize }>>,
            Outside::Primitive(Fill) => call_out::<Only<{ Fill as usize }>>,
            Outside::Primitive(Compare) => call_out::<Only<{ Compare as usize }>>,
            Outside::Primitive(GetChar) => call_out::<Only<{ GetChar as usize }, true>>,
            Outside::Primitive(PeekChar) => call_out::<Only<{ PeekChar as usize }, true>>,
            Outside::Primitive(PutChar) => call_out::<Only<{ PutChar as usize }, true>>,
            Outside::ReadAndPeek => call_out::<ReadAndPeek>,
            _ => call_out::<Any>,
        };
        let args = Vec::from_iter(passes.iter().map(|pass| pass.args[0]));
        self.call_out(function, Reason::Outside(outside, args.len()), &args)
    }
}
