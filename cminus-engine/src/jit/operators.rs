//! The operators in Cranelift's terms. This is their meaning written a second time, so a test holds
//! each against the runtime's table.

use super::function::Body;
use super::module::call_rust;
use super::{context::Reason, driver, types};
use crate::ir::{Kind, Operand};
use crate::optimise::comparison;
use cminus_runtime::Op::{self, *};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, I8, I16, I32, I64};
use cranelift_codegen::ir::{InstBuilder, Type, Value};
use cranelift_module::Module;

impl Body<'_, '_> {
    /// The flag for a comparison of longs.
    pub fn comparison(&mut self, test: Op, args: &[Operand]) -> Value {
        let condition = match test {
            LEq => IntCC::Equal,
            LNe => IntCC::NotEqual,
            LLt => IntCC::SignedLessThan,
            LLe => IntCC::SignedLessThanOrEqual,
            LGt => IntCC::SignedGreaterThan,
            LGe => IntCC::SignedGreaterThanOrEqual,
            LULt => IntCC::UnsignedLessThan,
            LULe => IntCC::UnsignedLessThanOrEqual,
            LUGt => IntCC::UnsignedGreaterThan,
            _ => IntCC::UnsignedGreaterThanOrEqual,
        };
        let ty = self.integer_type(args);
        let (a, b) = (self.get(args[0], ty), self.get(args[1], ty));
        self.builder.ins().icmp(condition, a, b)
    }

    pub fn operator(&mut self, op: Op, args: &[Operand]) -> Value {
        if let Some(test) = comparison(Kind::Op(op)) {
            let holds = self.comparison(test, args);
            return self.builder.ins().uextend(I32, holds);
        }
        let ty = |place: usize| types::of(op.operands()[place.min(args.len() - 1)].on_stack());
        let types = if matches!(op, LAnd | LOr | LXor) {
            [self.integer_type(args); 2]
        } else {
            [ty(0), ty(1)]
        };
        let (a, b) = (self.get(args[0], types[0]), self.get(args[args.len() - 1], types[1]));
        let ins = self.builder.ins();
        match op {
            Add | LAdd => ins.iadd(a, b),
            Sub | LSub => ins.isub(a, b),
            Times | LTimes => ins.imul(a, b),
            _ if op.divides() => self.divide(op, a, b, args[1], types[0]),
            Neg | LNeg => ins.ineg(a),
            And | LAnd => ins.band(a, b),
            Or | LOr => ins.bor(a, b),
            Xor | LXor => ins.bxor(a, b),
            Flip | LFlip => ins.bnot(a),
            Shl | LShl => ins.ishl(a, b),
            Shr | LShr => ins.sshr(a, b),
            UShr | LUShr => ins.ushr(a, b),
            Rotl | LRotl => ins.rotl(a, b),
            Scale => self.scale(a, b),

            FAdd | DAdd => ins.fadd(a, b),
            FSub | DSub => ins.fsub(a, b),
            FTimes | DTimes => ins.fmul(a, b),
            FDiv | DDiv => ins.fdiv(a, b),
            FNeg | DNeg => ins.fneg(a),
            FEq | DEq => self.float_test(FloatCC::Equal, a, b),
            FNe | DNe => self.float_test(FloatCC::NotEqual, a, b),
            FLt | DLt => self.float_test(FloatCC::LessThan, a, b),
            FLe | DLe => self.float_test(FloatCC::LessThanOrEqual, a, b),
            FGt | DGt => self.float_test(FloatCC::GreaterThan, a, b),
            FGe | DGe => self.float_test(FloatCC::GreaterThanOrEqual, a, b),
            Sqrt => ins.sqrt(a),
            Fabs => ins.fabs(a),

            I2B | I2S => {
                let narrow = ins.ireduce(if op == I2B { I8 } else { I16 }, a);
                self.builder.ins().sextend(I32, narrow)
            }
            L2I => ins.ireduce(I32, a),
            L2F | L2D => ins.fcvt_from_sint(if op == L2F { F32 } else { F64 }, a),
            UL2F | UL2D => ins.fcvt_from_uint(if op == UL2F { F32 } else { F64 }, a),
            F2D => ins.fpromote(F64, a),
            D2F => ins.fdemote(F32, a),
            D2I | D2L => ins.fcvt_to_sint_sat(if op == D2I { I32 } else { I64 }, a),
            D2U | D2UL => ins.fcvt_to_uint_sat(if op == D2U { I32 } else { I64 }, a),

            // The rest are calls in C too, or the optimiser has rewritten them.
            _ => {
                let words = [Operand::Const(op as u64), args[0], args[args.len() - 1]]
                    .map(|word| self.get(word, I64));
                call_rust(self.builder, self.module.isa(), driver::apply as *const (), &words)
            }
        }
    }

    fn float_test(&mut self, condition: FloatCC, a: Value, b: Value) -> Value {
        let holds = self.builder.ins().fcmp(condition, a, b);
        self.builder.ins().uextend(I32, holds)
    }

    fn divide(&mut self, op: Op, mut a: Value, mut b: Value, divisor: Operand, ty: Type) -> Value {
        let [zero, one, minus_one] =
            [0, 1, u64::MAX].map(|word| self.get(Operand::Const(word), ty));
        if !matches!(divisor, Operand::Const(1..)) {
            let is_zero = self.builder.ins().icmp(IntCC::Equal, b, zero);
            self.trap_if(is_zero, Reason::DivisionByZero, &[]);
        }
        // The processor faults on MIN / -1, so that is done as -MIN / 1.
        if op.result().is_signed()
            && (divisor.reg().is_some() || divisor == Operand::Const(u64::MAX))
        {
            let (is_minus_one, negated) =
                (self.builder.ins().icmp(IntCC::Equal, b, minus_one), self.builder.ins().ineg(a));
            b = self.builder.ins().select(is_minus_one, one, b);
            if matches!(op, Div | LDiv) {
                a = self.builder.ins().select(is_minus_one, negated, a);
            }
        }
        match op {
            Div | LDiv => self.builder.ins().sdiv(a, b),
            Rem | LRem => self.builder.ins().srem(a, b),
            UDiv | LUDiv => self.builder.ins().udiv(a, b),
            _ => self.builder.ins().urem(a, b),
        }
    }

    pub fn scale(&mut self, a: Value, b: Value) -> Value {
        let (product, overflows) = self.builder.ins().smul_overflow(a, b);
        let [most, top_bit] = [i64::MAX as u64, 63].map(|word| self.get(Operand::Const(word), I64));
        let signs = self.builder.ins().bxor(a, b);
        let sign = self.builder.ins().sshr(signs, top_bit);
        let limit = self.builder.ins().bxor(sign, most);
        self.builder.ins().select(overflows, limit, product)
    }
}
