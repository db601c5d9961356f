//! The unary, binary and conditional operators.

use super::convert::{How, common, discard, to_scalar};
use super::types::Kind;
use super::{Checker, Temporaries, Value, Want};
use crate::Span;
use crate::ast::{self, Operator};
use crate::diagnostic::Outcome;
use crate::tree::{Expr, ExprKind, Scalar, Type};
use cminus_runtime::Op::{self, *};

/// Each operator on `int`, `unsigned`, `long`, `unsigned long`, `float` and `double`, as far as
/// it goes.
const OPERATORS: [(&str, &[Op]); 18] = [
    ("+", &[Add, Add, LAdd, LAdd, FAdd, DAdd]),
    ("-", &[Sub, Sub, LSub, LSub, FSub, DSub]),
    ("*", &[Times, Times, LTimes, LTimes, FTimes, DTimes]),
    ("/", &[Div, UDiv, LDiv, LUDiv, FDiv, DDiv]),
    ("%", &[Rem, URem, LRem, LURem]),
    ("&", &[And, And, LAnd, LAnd]),
    ("|", &[Or, Or, LOr, LOr]),
    ("^", &[Xor, Xor, LXor, LXor]),
    ("<<", &[Shl, Shl, LShl, LShl]),
    (">>", &[Shr, UShr, LShr, LUShr]),
    ("==", &[Eq, Eq, LEq, LEq, FEq, DEq]),
    ("!=", &[Ne, Ne, LNe, LNe, FNe, DNe]),
    ("<", &[Lt, ULt, LLt, LULt, FLt, DLt]),
    ("<=", &[Le, ULe, LLe, LULe, FLe, DLe]),
    (">", &[Gt, UGt, LGt, LUGt, FGt, DGt]),
    (">=", &[Ge, UGe, LGe, LUGe, FGe, DGe]),
    ("negate", &[Neg, Neg, LNeg, LNeg, FNeg, DNeg]),
    ("~", &[Flip, Flip, LFlip, LFlip]),
];

fn row(symbol: &str) -> &'static [Op] {
    OPERATORS.iter().find(|row| row.0 == symbol).map_or(&[], |row| row.1)
}

/// The operator for a promoted type, which must be one that it takes.
fn select(symbol: &str, ty: Scalar) -> Op {
    let columns = [Scalar::I32, Scalar::U32, Scalar::I64, Scalar::U64, Scalar::F32, Scalar::F64];
    row(symbol)[columns.iter().position(|&column| column == ty).unwrap_or(0)]
}

fn compares(symbol: &str) -> bool {
    row(symbol).first().is_some_and(|op| op.result() == Scalar::Bool)
}

fn is_boolean(value: &Value) -> bool {
    value.ty.scalar() == Some(Scalar::Bool)
}

impl Checker<'_> {
    /// An operand of `symbol`, promoted.
    fn promoted(&mut self, symbol: &str, value: Value) -> Outcome<Expr> {
        if row(symbol).len() == 4 { self.integer(value) } else { self.number(value) }
    }

    pub(super) fn unary(
        &mut self,
        symbol: &str,
        operand: &ast::Expr,
        span: Span,
    ) -> Outcome<Value> {
        if symbol == "!" {
            return Ok(Value::new(self.condition(operand)?.unary(Not), Kind::Truth, span));
        }
        let symbol = if symbol == "-" { "negate" } else { symbol };
        let operand = self.value(operand).and_then(|value| self.promoted(symbol, value))?;
        let ty = operand.ty.scalar();
        let expr = match (symbol, &operand.kind) {
            ("+", _) => operand,
            // A negative number is a literal to its reader.
            ("negate", &ExprKind::Const(word)) => {
                Expr::number(ty, select(symbol, ty).apply(word, 0).unwrap_or_default(), span)
            }
            _ => operand.unary(select(symbol, ty)),
        };
        Ok(Value::number(expr, span))
    }

    pub(super) fn binary(
        &mut self,
        op: Operator,
        left: &ast::Expr,
        right: &ast::Expr,
        want: Want,
        span: Span,
    ) -> Outcome<Value> {
        let left = self.wanted(left, if op.0 == "," { Want::Effect } else { Want::Value });
        let right = self.wanted(right, if op.0 == "," { want } else { Want::Value });
        self.combine(op, left?, right?, span)
    }

    pub(super) fn combine(
        &mut self,
        op: Operator,
        left: Value,
        right: Value,
        span: Span,
    ) -> Outcome<Value> {
        let (symbol, at) = op;
        let has_pointer = left.ty.is_pointer() || right.ty.is_pointer();
        let expr = match symbol {
            "," => return Ok(Value::new(left.expr.then(right.expr), right.ty, span)),
            "&&" => self.truth(left)?.and(self.truth(right)?),
            "||" => self.truth(left)?.or(self.truth(right)?),
            "+" if has_pointer => return self.pointer_sum(left, right, span),
            "-" if left.ty.is_pointer() => return self.pointer_difference(left, right, at, span),
            _ if has_pointer && compares(symbol) => self.pointer_comparison(op, left, right)?,
            "&" | "|" | "^" | "==" | "!=" if is_boolean(&left) && is_boolean(&right) => {
                left.expr.binary(select(symbol, Scalar::I32), right.expr, at)
            }
            _ => {
                let (left, right) = (self.promoted(symbol, left), self.promoted(symbol, right));
                let (left, right) = (left?, right?);
                let (ty, right_ty) = match (symbol, left.ty.scalar(), right.ty.scalar()) {
                    ("<<" | ">>", ty, _) => (ty, Scalar::U32),
                    (_, a, b) => (common(a, b), common(a, b)),
                };
                to_scalar(left, ty).binary(select(symbol, ty), to_scalar(right, right_ty), at)
            }
        };
        Ok(if expr.ty == Type::BOOL {
            Value::new(expr, Kind::Truth, span)
        } else {
            Value::number(expr, span)
        })
    }

    /// How many bytes one step of `pointer` covers.
    fn stride(&mut self, pointer: &Value) -> Outcome<u32> {
        match pointer.ty.pointee() {
            Some(pointee) if pointee.is_void() => Ok(1),
            Some(pointee) => self.size_of(pointee, pointer.span),
            None => Err(self.error(pointer.span, "there is no arithmetic on a null pointer")),
        }
    }

    /// An index, as an `int` or a `long`.
    pub(super) fn subscript(&mut self, index: Value) -> Outcome<Expr> {
        let index = self.integer(index)?;
        Ok(if index.ty == Type::INT { index } else { to_scalar(index, Scalar::I64) })
    }

    pub(super) fn pointer_sum(
        &mut self,
        mut pointer: Value,
        mut count: Value,
        span: Span,
    ) -> Outcome<Value> {
        let mut first = Temporaries::default();
        if !pointer.ty.is_pointer() {
            pointer.expr = self.bind(pointer.expr, &mut first);
            std::mem::swap(&mut pointer, &mut count);
        }
        let (stride, count) = (self.stride(&pointer)?, self.subscript(count)?);
        Ok(Value::new(first.around(pointer.expr.offset(count, stride)), pointer.ty, span))
    }

    fn pointer_difference(
        &mut self,
        left: Value,
        right: Value,
        at: Span,
        span: Span,
    ) -> Outcome<Value> {
        let stride = self.stride(&left)?;
        if !right.ty.is_pointer() {
            let back = to_scalar(self.integer(right)?, Scalar::I64).unary(LNeg);
            return Ok(Value::new(left.expr.offset(back, stride), left.ty, span));
        }
        let right = self.convert(right, &left.ty, How::Implicitly)?;
        let bytes = Expr::new(
            ExprKind::Binary(LSub, left.expr.into(), right.into()),
            Type::Scalar(Scalar::I64),
            at,
        );
        let count = match stride {
            1 => bytes,
            _ if stride.is_power_of_two() => {
                bytes.binary(LShr, Expr::number(Scalar::U32, stride.ilog2().into(), at), at)
            }
            _ => bytes.binary(LDiv, Expr::number(Scalar::I64, stride.into(), at), at),
        };
        Ok(Value::number(count, span))
    }

    /// Two pointers, or a pointer and null, as one type.
    fn pointer_pair(&mut self, left: Value, right: Value) -> Outcome<(Value, Expr)> {
        let ty = match (left.ty.pointee(), right.ty.pointee()) {
            (Some(a), Some(b)) => {
                let pointee = if b.is_void() { b } else { a };
                pointee.clone().qualified(a.qualifiers | b.qualifiers).pointer()
            }
            (Some(pointee), _) | (_, Some(pointee)) => pointee.clone().pointer(),
            _ => super::Ty::default().pointer(),
        };
        let span = left.span;
        let left = self.convert(left, &ty, How::Implicitly)?;
        let right = self.convert(right, &ty, How::Implicitly)?;
        Ok((Value::new(left, ty, span), right))
    }

    fn pointer_comparison(
        &mut self,
        (symbol, at): Operator,
        left: Value,
        right: Value,
    ) -> Outcome<Expr> {
        let (left, right) = match left.ty.is_pointer() && right.ty.is_pointer() {
            true => (left.expr, right.expr),
            false => self.pointer_pair(left, right).map(|(left, right)| (left.expr, right))?,
        };
        Ok(left.binary(select(symbol, Scalar::U64), right, at))
    }

    pub(super) fn conditional(
        &mut self,
        [test, a, b]: &[ast::Expr; 3],
        span: Span,
    ) -> Outcome<Value> {
        let (test, a, b) = (self.condition(test), self.value(a), self.value(b));
        self.choose(test?, a?, b?, span)
    }

    fn choose(&mut self, test: Expr, a: Value, b: Value, span: Span) -> Outcome<Value> {
        let (ty, a, b) = if a.ty.is_void() || b.ty.is_void() {
            (Kind::Void.into(), discard(a.expr), discard(b.expr))
        } else if a.ty.is_pointer() || b.ty.is_pointer() {
            let is_null = a.ty.pointee().or(b.ty.pointee()).is_none();
            let (a, b) = self.pointer_pair(a, b)?;
            (if is_null { Kind::Null.into() } else { a.ty }, a.expr, b)
        } else if let Kind::Struct(_) = a.ty.kind {
            let b = self.convert(b, &a.ty, How::Implicitly)?;
            (a.ty, a.expr, b)
        } else if is_boolean(&a) && is_boolean(&b) {
            let is_bool = (a.ty.is_bool() || b.ty.is_bool()) && !self.loose_bool;
            (if is_bool { Scalar::Bool.into() } else { Kind::Truth.into() }, a.expr, b.expr)
        } else {
            let (a, b) = (self.number(a)?, self.number(b)?);
            let ty = common(a.ty.scalar(), b.ty.scalar());
            (ty.into(), to_scalar(a, ty), to_scalar(b, ty))
        };
        Ok(Value { expr: test.select(a, b), ty, span })
    }
}
