//! Expressions, which leave their value on top of the stack.

use super::assembler::{Assembler, Target};
use crate::tree::{Callee, Expr, ExprKind, Type, Var, conversion};
use cminus_runtime::Instr::{self, *};
use cminus_runtime::{self as stack, Word};

impl Assembler<'_> {
    /// Leaves the value of `expr`, if it has one, on top of the stack.
    pub fn expr(&mut self, expr: &Expr) {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Const(_) if expr.ty == Type::Void => {}
            ExprKind::Const(word) => self.emit(push(expr.ty, *word), span),
            ExprKind::Function(id) => self.emit(PushFunction(*id), span),
            ExprKind::Read(var) => self.emit(Load(self.var(*var)), span),
            ExprKind::Assign(var, value) => {
                self.expr(value);
                self.emit(Dup, span);
                self.emit(Store(self.var(*var)), span);
            }
            ExprKind::Clear(var) => self.emit(Clear(self.var(*var)), span),
            ExprKind::Unary(op, _) | ExprKind::Binary(op, ..) => self.apply(Op(*op), expr),
            ExprKind::Convert(value) if expr.ty == Type::Void => self.effect(value),
            ExprKind::Convert(value) => {
                self.expr(value);
                if let (Type::Scalar(from), Type::Scalar(to)) = (value.ty, expr.ty) {
                    conversion(from, to).for_each(|op| self.emit(Op(op), span));
                }
            }

            ExprKind::Load(..) => self.apply(Get(expr.ty.scalar()), expr),
            ExprKind::Store(_, value, _) => self.apply(Put(value.ty.scalar()), expr),
            ExprKind::Offset(_, _, stride) => self.apply(Index(*stride), expr),
            ExprKind::Member(_, id, field) => {
                self.apply(Member(self.unit[*id].fields[*field].offset), expr)
            }
            ExprKind::Bound(_, length) => self.apply(Bound(*length), expr),

            // Both are 0 or 1, and no one can tell whether the second ran.
            ExprKind::And(_, right) if right.is_pure() => self.apply(Instr::Times, expr),
            ExprKind::And(..) | ExprKind::Or(..) => {
                self.choose(expr, &Expr::int(1, span), &Expr::int(0, span))
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                self.choose(condition, then, otherwise)
            }
            ExprKind::Sequence(first, second) => {
                self.effect(first);
                self.expr(second);
            }
            ExprKind::Keep(first, second) => {
                self.expr(first);
                self.effect(second);
            }
            ExprKind::Let(var, value, body) => self.with_temporary(*var, value, body, Self::expr),
            ExprKind::Block(_) => unreachable!("the checker has lifted it out"),
            ExprKind::Call(Callee::Function(id), _) => self.apply(Call(*id), expr),
            ExprKind::Call(Callee::Import(id), _) => self.apply(CallImport(*id), expr),
            ExprKind::Call(Callee::Primitive(primitive), _) => {
                self.apply(Primitive(*primitive), expr)
            }
            ExprKind::Call(Callee::Pointer, _) => {
                let signature = self.signature(expr.expected_signature());
                self.apply(CallPointer(signature), expr);
            }
        }
    }

    /// Runs `expr`, and leaves nothing.
    pub fn effect(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Assign(var, value) => {
                self.expr(value);
                self.emit(Store(self.var(*var)), expr.span);
            }
            ExprKind::Sequence(first, second) => {
                self.effect(first);
                self.effect(second);
            }
            ExprKind::Let(var, value, body) => self.with_temporary(*var, value, body, Self::effect),
            _ if expr.ty == Type::Void => self.expr(expr),
            _ => {
                self.expr(expr);
                self.emit(Pop, expr.span);
            }
        }
    }

    /// Jumps to `target` if `condition` is `when`, and leaves nothing.
    pub fn branch(&mut self, condition: &Expr, when: bool, target: Target) {
        let (left, right, settles) = match &condition.kind {
            ExprKind::Unary(stack::Op::Not, inner) => return self.branch(inner, !when, target),
            ExprKind::And(left, right) if !right.is_pure() => (left, right, false),
            ExprKind::Or(left, right) => (left, right, true),
            _ => {
                self.expr(condition);
                return self.jump(if when { JumpIf } else { JumpUnless }, target, condition.span);
            }
        };
        let past = self.target();
        self.branch(left, settles, if settles == when { target } else { past });
        self.branch(right, when, target);
        self.place(past);
    }

    /// Leaves the operands of `expr`, and then runs `instr` on them.
    fn apply(&mut self, instr: Instr, expr: &Expr) {
        expr.operands().for_each(|operand| self.expr(operand));
        self.emit(instr, expr.span);
    }

    fn choose(&mut self, condition: &Expr, then: &Expr, otherwise: &Expr) {
        let (second, end) = (self.target(), self.target());
        self.branch(condition, false, second);
        self.expr(then);
        self.jump(Jump, end, then.span);
        self.place(second);
        self.expr(otherwise);
        self.place(end);
    }

    fn with_temporary(&mut self, var: Var, value: &Expr, body: &Expr, run: fn(&mut Self, &Expr)) {
        self.expr(value);
        self.declare(var);
        self.emit(Store(self.var(var)), value.span);
        run(self, body);
        self.release(var);
    }
}

fn push(ty: Type, word: u64) -> Instr {
    match ty.scalar().on_stack() {
        stack::Type::Int => Push(i32::from_word(word)),
        stack::Type::Long => PushLong(i64::from_word(word)),
        stack::Type::Float => PushFloat(f32::from_word(word)),
        stack::Type::Double => PushDouble(f64::from_word(word)),
    }
}
