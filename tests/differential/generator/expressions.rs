//! Expressions of arithmetic type. `depth` bounds how many operators may nest in one.

use std::fmt;

use super::Generator;
use super::operators::{COMPARISONS, arithmetic_for, converted, convertible, may_overflow};
use super::places::{Kind, Variable};
use super::types::Scalar::{self, *};
use super::types::Type;

/// Its text can be the operand of any operator.
#[derive(Clone)]
pub struct Expr {
    pub ty: Scalar,
    text: String,
}

impl Expr {
    pub fn new(ty: Scalar, text: impl Into<String>) -> Self {
        let text = text.into();
        Self { ty, text }
    }

    pub fn cast(self, ty: Scalar) -> Self {
        if self.ty == ty {
            return self;
        }
        Self::new(ty, format!("({}){self}", ty.name()))
    }

    pub fn negated(self) -> Self {
        Self::new(self.ty.promoted(), format!("(-{self})"))
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

/// A kind of expression, which gives `None` where the scope or the effects so far rule it out.
type Form = fn(&mut Generator, usize) -> Option<Expr>;

const FORMS: [(usize, Form); 16] = [
    (14, Generator::read),
    (30, |g, depth| Some(g.arithmetic(depth))),
    (7, |g, depth| Some(g.arithmetic_with_constant(depth))),
    (2, |g, depth| Some(g.tested_division(depth))),
    (5, |g, depth| Some(g.unary(depth))),
    (7, |g, depth| Some(g.any_cast(depth))),
    (4, |g, depth| Some(g.condition(depth + 1))),
    (5, |g, depth| Some(g.choice(depth))),
    (2, Generator::comma),
    (6, |g, depth| Some(g.repeatable(depth))),
    (4, Generator::assignment),
    (4, Generator::increment),
    (10, Generator::call_expression),
    (2, Generator::tested_element),
    (2, Generator::pointer_relation),
    (3, Generator::library_expression),
];

impl Generator {
    pub fn expr(&mut self, depth: usize) -> Expr {
        let Some(depth) = depth.checked_sub(1) else {
            return self.leaf();
        };
        let form = self.random.weighted(&FORMS);
        form(self, depth).unwrap_or_else(|| self.arithmetic(depth))
    }

    pub fn integer(&mut self, depth: usize) -> Expr {
        let value = self.expr(depth);
        if value.ty.is_float() {
            converted(value, self.random.pick(&[Short, Int, UInt, Long, ULong]))
        } else {
            value
        }
    }

    /// A value that converts safely to `ty`.
    pub fn expr_for(&mut self, ty: Scalar, depth: usize) -> Expr {
        convertible(self.expr(depth), ty)
    }

    /// An `int` that has a fair chance of being false.
    pub fn condition(&mut self, depth: usize) -> Expr {
        let inner = depth.saturating_sub(1);
        let text = match self.random.below(10) {
            0 | 1 if inner > 0 => {
                let (left, right) = self.sequenced(|g| g.condition(inner), |g| g.expr(inner));
                format!("({left} {} {right})", self.random.pick(&["&&", "||"]))
            }
            2 if inner > 0 => {
                let (left, right) = self.sequenced(|g| g.condition(inner), |g| g.condition(inner));
                format!("({left} {} !{right})", self.random.pick(&["&&", "||"]))
            }
            3 | 4 => format!("!({} & {})", self.integer(inner), 1 << self.random.below(3)),
            _ => {
                let (left, right) = (self.expr(inner), self.expr(inner));
                format!("({left} {} {right})", self.random.pick(&COMPARISONS))
            }
        };
        Expr::new(Int, text)
    }

    pub fn assignment(&mut self, depth: usize) -> Option<Expr> {
        let place = self.writable_place(|ty| ty.scalar().is_some())?;
        let ty = place.ty.scalar()?;
        Some(self.storing(place.regions, |g| {
            if g.random.percent(40) {
                let (target, value) = (g.lvalue(&place, depth), g.expr_for(ty, depth));
                return Expr::new(ty, format!("({target} = {value})"));
            }
            let (target, value) = if !may_overflow(Double, ty) {
                (g.lvalue(&place, depth), g.expr(depth))
            } else if g.random.percent(80) {
                (g.lvalue(&place, depth), g.integer(depth))
            } else {
                g.purely(|g| (g.lvalue(&place, 0), g.expr(depth.min(1))))
            };
            let op = g.random.pick(arithmetic_for(ty, value.ty));
            g.update(&Expr::new(ty, target), op, value)
        }))
    }

    pub fn increment(&mut self, depth: usize) -> Option<Expr> {
        let place = self.writable_place(|ty| ty.scalar().is_some())?;
        let target = self.storing(place.regions, |g| g.lvalue(&place, depth));
        let (prefix, suffix) = self.random.pick(&[("++", ""), ("--", ""), ("", "++"), ("", "--")]);
        Some(Expr::new(place.ty.scalar()?, format!("({prefix}{target}{suffix})")))
    }

    fn leaf(&mut self) -> Expr {
        let variable = self.random.percent(80).then(|| self.read(0)).flatten();
        variable.unwrap_or_else(|| {
            let ty = self.any_scalar();
            self.constant_for(ty)
        })
    }

    fn read(&mut self, depth: usize) -> Option<Expr> {
        let place = self.readable_place(|ty| ty.scalar().is_some())?;
        Some(Expr::new(place.ty.scalar()?, self.lvalue(&place, depth)))
    }

    fn arithmetic(&mut self, depth: usize) -> Expr {
        let (left, right) = (self.expr(depth), self.expr(depth));
        // Sums and differences lose the least of their operands, so they come most often.
        let op = if self.random.percent(35) {
            self.random.pick(&["+", "-"])
        } else {
            self.random.pick(arithmetic_for(left.ty, right.ty))
        };
        self.apply(&left, op, right)
    }

    /// The operations that an optimiser replaces with cheaper ones.
    fn arithmetic_with_constant(&mut self, depth: usize) -> Expr {
        let left = self.integer(depth);
        let op = self.random.pick(&["/", "/", "%", "%", "*", "<<", ">>"]);
        let right = match op {
            "<<" | ">>" => Expr::new(Int, self.random.below(left.ty.promoted().bits()).to_string()),
            _ => self.constant_divisor(),
        };
        Expr::new(left.ty.common(right.ty), format!("({left} {op} {right})"))
    }

    /// A division that may trap if it is moved above its test.
    fn tested_division(&mut self, depth: usize) -> Expr {
        let divisor = self.purely(|g| g.integer(0));
        let (dividend, op) = (self.integer(depth), self.random.pick(&["/", "%"]));
        Expr::new(
            dividend.ty.common(divisor.ty),
            format!("({divisor} && {divisor} != -1 ? {dividend} {op} {divisor} : 5)"),
        )
    }

    fn unary(&mut self, depth: usize) -> Expr {
        let operand = self.expr(depth);
        match self.random.below(8) {
            0 => Expr::new(Int, format!("!{operand}")),
            1 => Expr::new(operand.ty.promoted(), format!("(+{operand})")),
            2 => Expr::new(ULong, format!("sizeof({operand})")),
            3..=5 if !operand.ty.is_float() => {
                Expr::new(operand.ty.promoted(), format!("~{operand}"))
            }
            _ => operand.negated(),
        }
    }

    fn any_cast(&mut self, depth: usize) -> Expr {
        converted(self.expr(depth), self.random.pick(&Scalar::ALL))
    }

    fn choice(&mut self, depth: usize) -> Expr {
        if self.random.percent(20) {
            let (a, b) = self.purely(|g| (g.expr(depth), g.expr(depth)));
            return Expr::new(a.ty.common(b.ty), format!("LEAST({a}, {b})"));
        }
        let (test, (yes, no)) = self.sequenced(
            |g| g.condition(depth),
            |g| g.sequenced(|g| g.expr(depth), |g| g.expr(depth)),
        );
        Expr::new(yes.ty.common(no.ty), format!("({test} ? {yes} : {no})"))
    }

    fn comma(&mut self, depth: usize) -> Option<Expr> {
        let (effect, value) = self.sequenced(|g| g.assignment(depth), |g| g.expr(depth));
        Some(Expr::new(value.ty, format!("({}, {value})", effect?)))
    }

    /// An expression that joins the scope, to turn up again after stores and inside loops.
    fn repeatable(&mut self, depth: usize) -> Expr {
        let cost_before = self.frame.cost;
        let value = self.purely(|g| g.arithmetic(depth.min(1)));
        if self.frame.cost == cost_before && value.text.len() < 60 {
            let ty = Type::Scalar(value.ty);
            let reads = self.effects.reads;
            self.declare(Variable::new(&value.text, ty, Kind::Expression { reads }));
        }
        value
    }
}
