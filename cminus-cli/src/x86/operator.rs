//! The integer operators.

use super::operands::{Place, RCX, RDX, Width};
use super::{Generator, asm};
use cminus_runtime::{Label, Op, Type};

/// How the processor does an operator, named by its instruction or its condition.
enum Method {
    Unary(&'static str),
    Binary(&'static str),
    /// The count is in `cl`.
    Shift(&'static str),
    Compare(&'static str),
    /// From this part of a register to that.
    Extend(&'static str, &'static str, Width),
    /// A routine of the runtime, named as the operator is.
    Routine,
}

fn method(op: Op) -> Method {
    use Op::*;
    match op {
        Neg | LNeg => Method::Unary("neg"),
        Flip | LFlip => Method::Unary("not"),
        Add | LAdd => Method::Binary("add"),
        Sub | LSub => Method::Binary("sub"),
        Times | LTimes => Method::Binary("imul"),
        And | LAnd => Method::Binary("and"),
        Or | LOr => Method::Binary("or"),
        Xor | LXor => Method::Binary("xor"),
        Shl | LShl => Method::Shift("shl"),
        Shr | LShr => Method::Shift("sar"),
        UShr | LUShr => Method::Shift("shr"),
        Rotl | LRotl => Method::Shift("rol"),
        Eq | LEq | Not => Method::Compare("e"),
        Ne | LNe => Method::Compare("ne"),
        Lt | LLt => Method::Compare("l"),
        Le | LLe => Method::Compare("le"),
        Gt | LGt => Method::Compare("g"),
        Ge | LGe => Method::Compare("ge"),
        ULt | LULt => Method::Compare("b"),
        ULe | LULe => Method::Compare("be"),
        UGt | LUGt => Method::Compare("a"),
        UGe | LUGe => Method::Compare("ae"),
        I2B => Method::Extend("movsx", "cl", Width::Int),
        I2UB => Method::Extend("movzx", "cl", Width::Int),
        I2S => Method::Extend("movsx", "cx", Width::Int),
        I2US => Method::Extend("movzx", "cx", Width::Int),
        I2L => Method::Extend("movsxd", "ecx", Width::Long),
        U2L | L2I => Method::Extend("mov", "ecx", Width::Int),
        _ => Method::Routine,
    }
}

impl Generator<'_> {
    pub(super) fn operator(&mut self, op: Op, at: Label) {
        let width =
            if op.operands()[0].on_stack() == Type::Long { Width::Long } else { Width::Int };
        let second = (op.operands().len() == 2).then(|| self.pop());
        let (second, first) = (second.unwrap_or(Place::Number(0)), self.pop_register());
        let (a, b) = (first.part(width), second.part(width));
        match method(op) {
            Method::Unary(name) => asm!(self, "{name} {a}"),
            Method::Binary(name) => asm!(self, "{name} {a}, {b}"),
            Method::Shift(name) => {
                asm!(self, "mov ecx, {}", second.part(Width::Int));
                asm!(self, "{name} {a}, cl");
            }
            Method::Compare(condition) => {
                let (int, byte) = (first.part(Width::Int), first.part(Width::Byte));
                asm!(self, "cmp {a}, {b}");
                asm!(self, "set{condition} {byte}");
                asm!(self, "movzx {int}, {byte}");
            }
            Method::Extend(name, from, to) => {
                asm!(self, "mov rcx, {first}");
                asm!(self, "{name} {}, {from}", first.part(to));
            }
            Method::Routine => {
                asm!(self, "mov {}, {a}", RDX.part(width));
                asm!(self, "mov {}, {b}", RCX.part(width));
                self.call(&format!("rt.{}", op.name()), at);
                asm!(self, "mov {first}, rdx");
            }
        }
        self.push(first);
    }
}
