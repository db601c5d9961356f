//! The unary, binary and conditional operators.

use super::convert::{How, common, discard, to_scalar};
use super::types::{Kind, Nuance};
use super::{Checker, Temporaries, Ty, Value, Want};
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

/// That of the operand whose type the other is converted to.
fn common_nuance(a: &Ty, b: &Ty) -> Nuance {
    let rank = |ty: &Ty| (ty.stored().is_float(), ty.stored().size(), ty.nuance);
    rank(a).max(rank(b)).2
}

fn with_nuance(expr: Expr, nuance: Nuance, span: Span) -> Value {
    let ty = Ty { nuance, ..expr.ty.scalar().into() };
    match nuance {
        Nuance::Width(width) => Value::new(
            super::bit_field::truncated(expr, &ty, crate::tree::Bits { shift: 0, width }),
            ty,
            span,
        ),
        _ => Value::new(expr, ty, span),
    }
}

/// `pointer`, `count` steps of `stride` bytes on.
fn stepped(pointer: Expr, count: Expr, stride: Expr) -> Expr {
    let span = pointer.span;
    match stride.kind {
        ExprKind::Const(size) => pointer.offset(count, size as u32),
        _ => pointer.offset(to_scalar(count, Scalar::I64).binary(Scale, stride, span), 1),
    }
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
        let operand = self.value(operand)?;
        let nuance = operand.ty.nuance;
        let operand = self.promoted(symbol, operand)?;
        let ty = operand.ty.scalar();
        let expr = match (symbol, &operand.kind) {
            ("+", _) => operand,
            // A negative number is a literal to its reader.
            ("negate", &ExprKind::Const(word)) => {
                Expr::number(ty, select(symbol, ty).apply(word, 0).unwrap_or_default(), span)
            }
            _ => operand.unary(select(symbol, ty)),
        };
        Ok(with_nuance(expr, nuance, span))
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
        let nuance = if matches!(symbol, "<<" | ">>") {
            left.ty.nuance
        } else {
            common_nuance(&left.ty, &right.ty)
        };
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
            with_nuance(expr, nuance, span)
        })
    }

    /// How many bytes one step of `pointer` covers.
    fn stride(&mut self, pointer: &Value) -> Outcome<Expr> {
        match pointer.ty.pointee() {
            Some(pointee) if pointee.function().is_some() => {
                Err(self.error(pointer.span, "a pointer to a function has no arithmetic"))
            }
            Some(pointee) => {
                self.bytes_of(pointee, pointer.span).map(|size| to_scalar(size, Scalar::I64))
            }
            None => Ok(Expr::number(Scalar::I64, 1, pointer.span)),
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
        Ok(Value::new(first.around(stepped(pointer.expr, count, stride)), pointer.ty, span))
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
            return Ok(Value::new(stepped(left.expr, back, stride), left.ty, span));
        }
        let right = self.convert(right, &left.ty, How::Implicitly)?;
        let bytes = Expr::new(
            ExprKind::Binary(LSub, left.expr.into(), right.into()),
            Type::Scalar(Scalar::I64),
            at,
        );
        let count = match stride.kind {
            ExprKind::Const(1) => bytes,
            ExprKind::Const(size) if size.is_power_of_two() => {
                bytes.binary(LShr, Expr::number(Scalar::U32, size.ilog2().into(), at), at)
            }
            _ => bytes.binary(LDiv, stride, at),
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
            _ => Ty::default().pointer(),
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

    /// `a ?: b`
    pub(super) fn otherwise(&mut self, [a, b]: &[ast::Expr; 2], span: Span) -> Outcome<Value> {
        let (a, b, mut first) = (self.value(a), self.value(b), Temporaries::default());
        let mut a = a?;
        self.truth(a.clone())?;
        a.expr = self.bind(a.expr, &mut first);
        let test = self.truth(a.clone())?;
        let chosen = self.choose(test, a, b?, span)?;
        Ok(Value { expr: first.around(chosen.expr), ..chosen })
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
            let is_bool = (a.ty.is_bool() || b.ty.is_bool()) && !self.file.loose_bool;
            (if is_bool { Scalar::Bool.into() } else { Kind::Truth.into() }, a.expr, b.expr)
        } else {
            let nuance = common_nuance(&a.ty, &b.ty);
            let (a, b) = (self.number(a)?, self.number(b)?);
            let ty = common(a.ty.scalar(), b.ty.scalar());
            (Ty { nuance, ..ty.into() }, to_scalar(a, ty), to_scalar(b, ty))
        };
        Ok(Value { expr: test.select(a, b), ty, span })
    }
}
