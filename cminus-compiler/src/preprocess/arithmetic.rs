//! The arithmetic of `#if`, in which every value has 64 bits.

use crate::ast::{Expr, ExprKind};
use crate::diagnostic::{Outcome, Report};
use cminus_runtime::Scalar;

#[derive(Clone, Copy)]
struct Number {
    bits: u64,
    is_unsigned: bool,
}

impl Number {
    fn truth(holds: bool) -> Self {
        Self { bits: holds.into(), is_unsigned: false }
    }

    fn value(self) -> i128 {
        if self.is_unsigned { self.bits.into() } else { (self.bits as i64).into() }
    }

    /// As in gcc, a negative count shifts the other way, and a large one shifts every bit out.
    fn shifted_left(self, count: i128) -> Self {
        let distance = count.unsigned_abs().min(64);
        let value = if count < 0 { self.value() >> distance } else { self.value() << distance };
        Self { bits: value as u64, ..self }
    }
}

pub fn holds(condition: &Expr, report: &mut Report) -> Outcome<bool> {
    evaluate(condition, true, report).map(|number| number.bits != 0)
}

/// An operand that is not `reached` still has a type, but may divide by zero.
fn evaluate(expr: &Expr, reached: bool, report: &mut Report) -> Outcome<Number> {
    Ok(match &expr.kind {
        &(ExprKind::Number(ty, word) | ExprKind::Longer(ty, word)) if !ty.is_float() => {
            Number { bits: word, is_unsigned: matches!(ty, Scalar::U8 | Scalar::U64) }
        }
        ExprKind::Unary(op @ ("+" | "-" | "~" | "!"), operand) => {
            let operand = evaluate(operand, reached, report)?;
            match *op {
                "-" => Number { bits: operand.bits.wrapping_neg(), ..operand },
                "~" => Number { bits: !operand.bits, ..operand },
                "!" => Number::truth(operand.bits == 0),
                _ => operand,
            }
        }
        &ExprKind::Binary((op, span), ref left, ref right) => {
            let left = evaluate(left, reached, report)?;
            let is_settled = op == "&&" && left.bits == 0 || op == "||" && left.bits != 0;
            let right = evaluate(right, reached && !is_settled, report)?;
            if reached && matches!(op, "/" | "%") && right.bits == 0 {
                return Err(report.error(span, "division by zero, in `#if`"));
            }
            binary(op, left, right)
        }
        ExprKind::Conditional(operands) => {
            let holds = evaluate(&operands[0], reached, report)?.bits != 0;
            let then = evaluate(&operands[1], reached && holds, report)?;
            let otherwise = evaluate(&operands[2], reached && !holds, report)?;
            let bits = if holds { then.bits } else { otherwise.bits };
            Number { bits, is_unsigned: then.is_unsigned || otherwise.is_unsigned }
        }
        _ => return Err(report.error(expr.span, "`#if` takes only arithmetic on integers")),
    })
}

fn binary(op: &str, left: Number, right: Number) -> Number {
    let is_unsigned = left.is_unsigned || right.is_unsigned;
    let [a, b] = [left, right].map(|operand| Number { is_unsigned, ..operand }.value());
    let wrapped = |value: i128| Number { bits: value as u64, is_unsigned };
    match op {
        "+" => wrapped(a + b),
        "-" => wrapped(a - b),
        "*" => wrapped(a.wrapping_mul(b)),
        "/" => wrapped(a.checked_div(b).unwrap_or(0)),
        "%" => wrapped(a.checked_rem(b).unwrap_or(0)),
        "&" => wrapped(a & b),
        "|" => wrapped(a | b),
        "^" => wrapped(a ^ b),
        "<<" => left.shifted_left(right.value()),
        ">>" => left.shifted_left(-right.value()),
        "==" => Number::truth(a == b),
        "!=" => Number::truth(a != b),
        "<" => Number::truth(a < b),
        "<=" => Number::truth(a <= b),
        ">" => Number::truth(a > b),
        ">=" => Number::truth(a >= b),
        "&&" => Number::truth(a != 0 && b != 0),
        "||" => Number::truth(a != 0 || b != 0),
        // The comma.
        _ => right,
    }
}
