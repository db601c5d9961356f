//! Constant expressions.

use super::{Checker, VarInfo};
use crate::diagnostic::Outcome;
use crate::tree::{Effect, Expr, Home, Scalar, State, Unit, Var, evaluate};
use crate::{Span, ast};
use cminus_runtime::{TrapKind, Value};

/// Why an expression has no value at compile time.
pub enum NotConstant {
    Runs(Span),
    Extern(Span),
    Traps(TrapKind, Span),
}

/// The constants, as all the state there is.
struct Constants<'a> {
    unit: &'a Unit,
    vars: &'a [VarInfo],
    /// The arrays and structs that were read, each with the address that it was given.
    placed: Vec<(u32, Var)>,
    end: u32,
}

impl State for Constants<'_> {
    type Stop = NotConstant;

    fn trap(&mut self, kind: TrapKind, span: Span) -> NotConstant {
        NotConstant::Traps(kind, span)
    }

    fn read(&mut self, var: Var, span: Span) -> Result<Value, NotConstant> {
        let variable = &self.unit[var];
        let is_known = variable.read_only && self.vars[var.index()].ty.is_aggregate();
        match (&variable.object, variable.home) {
            (_, Home::Extern) => Err(NotConstant::Extern(span)),
            (Some(layout), Home::Global) if is_known => {
                let known =
                    self.placed.iter().find(|placed| placed.1 == var).map(|placed| placed.0);
                let base = known.unwrap_or_else(|| {
                    self.placed.push((self.end, var));
                    let end = self.end + self.unit.size_of(layout);
                    std::mem::replace(&mut self.end, end)
                });
                Ok(Value::pointer(base, layout.len()))
            }
            _ => Err(NotConstant::Runs(span)),
        }
    }

    fn load(&mut self, address: usize, scalar: Scalar) -> u64 {
        let holder = self.placed.iter().rfind(|placed| placed.0 as usize <= address);
        holder.map_or(0, |&(base, var)| self.unit[var].image.read(address as u32 - base, scalar))
    }

    fn perform(&mut self, _: Effect, expr: &Expr) -> Result<Value, NotConstant> {
        Err(NotConstant::Runs(expr.span))
    }
}

impl Checker<'_> {
    /// The word of a number, if it is known now.
    pub(super) fn fold(&self, expr: &Expr) -> Result<u64, NotConstant> {
        let mut constants =
            Constants { unit: &self.unit, vars: &self.vars, placed: vec![], end: 8 };
        evaluate(expr, &self.unit, &mut constants).map(|value| value.word)
    }

    /// The word of a number that must be known now, with `message` for when it is not.
    pub(super) fn constant(&mut self, expr: &Expr, message: &str) -> Outcome<u64> {
        self.fold(expr).map_err(|reason| match reason {
            NotConstant::Runs(span) => self.error(span, message),
            NotConstant::Extern(span) => {
                self.error(span, "this comes from Rust, too late for a constant; use a `#define`")
            }
            NotConstant::Traps(kind, span) => self.error(span, format!("{kind}, in a constant")),
        })
    }

    pub(super) fn integer_constant(&mut self, expr: &ast::Expr) -> Outcome<i128> {
        self.integer_constant_or(expr, "this must be a constant")
    }

    pub(super) fn integer_constant_or(&mut self, expr: &ast::Expr, message: &str) -> Outcome<i128> {
        let value = self.value(expr)?;
        let integer = self.integer(value)?;
        let word = self.constant(&integer, message)?;
        Ok(match integer.ty.scalar() {
            Scalar::U32 => (word as u32).into(),
            Scalar::U64 => word.into(),
            _ => (word as i64).into(),
        })
    }
}
