//! Operators and conversions, with their operands guarded so that any values will do.

use super::Generator;
use super::expressions::Expr;
use super::types::Scalar::{self, *};

pub const ARITHMETIC: [&str; 10] = ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"];
pub const COMPARISONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];

/// The operators of `ARITHMETIC` that accept these operands.
pub fn arithmetic_for(left: Scalar, right: Scalar) -> &'static [&'static str] {
    if left.common(right).is_float() { &ARITHMETIC[..4] } else { &ARITHMETIC }
}

/// Whether the conversion is undefined for some values.
pub fn may_overflow(from: Scalar, to: Scalar) -> bool {
    from.is_float() && to.is_plain_integer()
}

/// `value`, confined if need be to the range that converts to `ty`.
pub fn convertible(value: Expr, ty: Scalar) -> Expr {
    if !may_overflow(value.ty, ty) {
        return value;
    }
    let confined = Expr::new(Double, format!("confine({value}, {})", open_range(ty)));
    confined.cast(value.ty)
}

pub fn converted(value: Expr, ty: Scalar) -> Expr {
    convertible(value, ty).cast(ty)
}

/// The two bounds between which a float converts to `ty`.
fn open_range(ty: Scalar) -> String {
    let bits = ty.bits();
    if ty.is_unsigned() {
        format!("-1, 0x1p{bits}")
    } else {
        format!("-0x1p{0} - 1, 0x1p{0}", bits - 1)
    }
}

impl Generator {
    /// `left op right`, for an operator of `ARITHMETIC`.
    pub fn apply(&mut self, left: &Expr, op: &str, right: Expr) -> Expr {
        let right = self.guard_right_operand(left.ty, op, right);
        let ty = match op {
            "<<" | ">>" => left.ty.promoted(),
            _ => left.ty.common(right.ty),
        };
        Expr::new(ty, format!("({left} {op} {right})"))
    }

    /// `target op= value`. Where the result `may_overflow` the target, both are written twice.
    pub fn update(&mut self, target: &Expr, op: &str, value: Expr) -> Expr {
        let value = self.guard_right_operand(target.ty, op, value);
        let update = format!("({target} {op}= {value})");
        if may_overflow(value.ty, target.ty) {
            let fits = format!("within({target} {op} {value}, {})", open_range(target.ty));
            Expr::new(target.ty.promoted(), format!("({fits} ? {update} : 0)"))
        } else {
            Expr::new(target.ty, update)
        }
    }

    /// Makes a divisor or a shift count safe, and keeps its type.
    fn guard_right_operand(&mut self, left: Scalar, op: &str, right: Expr) -> Expr {
        let promoted = right.ty.promoted();
        let guarded = match op {
            "/" if right.ty.is_float() => Expr::new(Double, format!("not_zero({right})")),
            // With one low bit set and the other clear, a divisor is neither 0 nor -1.
            "/" | "%" => {
                let (clear, set) = self.random.pick(&[(1, 2), (2, 1)]);
                Expr::new(promoted, format!("(({right} & ~{clear}) | {set})"))
            }
            "<<" | ">>" => {
                let mask = left.promoted().bits() - 1;
                Expr::new(promoted, format!("({right} & {mask})"))
            }
            _ => return right,
        };
        guarded.cast(right.ty)
    }

    /// Defines `operators`, which applies each operator to the pair of types that `seed` names.
    pub fn define_operator_table(&mut self, seed: u64) {
        let (left, right) = operand_types(seed);
        let (a, b) = (Expr::new(left, "a"), Expr::new(right, "b"));
        let copy = Expr::new(left, "c");
        let mut results = Vec::new();
        for op in arithmetic_for(left, right) {
            results.push(self.apply(&a, op, b.clone()));
            let update = self.update(&copy, op, b.clone());
            results.push(Expr::new(update.ty, format!("(c = a, {update})")));
        }
        for op in COMPARISONS.iter().chain(&["&&", "||"]) {
            results.push(Expr::new(Int, format!("a {op} b")));
        }
        results.push(Expr::new(left.common(right), "hash & 1 ? a : b"));
        results.push(Expr::new(left, format!("c = {}", convertible(b, left))));

        let (left, right) = (left.name(), right.name());
        self.open(format!("uint64_t operators(uint64_t hash, {left} a, {right} b)"));
        self.line(format!("{left} c;"));
        for row in results.chunks(8) {
            self.line(row.iter().map(Expr::mixed).collect::<Vec<_>>().join(" "));
        }
        self.line("return hash;");
        self.close();
    }

    pub fn call_operator_table(&mut self, seed: u64) {
        let (left, right) = operand_types(seed);
        let (a, b) = (self.constant_for(left), self.constant_for(right));
        self.line(format!("hash = operators(hash, {a}, {b});"));

        let [a, b] = [(left, 0), (right, 24)].map(|(ty, shift)| match ty {
            Bool => format!("hash >> {shift} & 1"),
            Float | Double => format!("(int16_t)(hash >> {shift}) / 100.0"),
            _ => format!("(int64_t)(hash * {}) >> i * {}", shift + 1, 4 + shift / 8),
        });
        self.line(format!("for (int i = 0; i < 9; i++) hash = operators(hash, {a}, {b});"));
    }
}

fn operand_types(seed: u64) -> (Scalar, Scalar) {
    let count = Scalar::ALL.len() as u64;
    let nth = |index: u64| Scalar::ALL[(index % count) as usize];
    (nth(seed / count), nth(seed))
}
