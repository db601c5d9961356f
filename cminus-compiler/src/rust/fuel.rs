//! What a module with `fuel` pays, and where.
//!
//! Each round of a loop pays for its own body, and each call for what is outside its function's
//! loops. A choice costs the mean of its arms. So fuel bounds time, to within a factor that the
//! program's text fixes.

use super::program::Program;
use crate::tree::{Callee, Expr, ExprKind, FuncId, Stmt};
use cminus_runtime::{BYTES_PER_FUEL, Primitive};

/// A function that costs no more than this, and does not recurse, is paid for by its callers.
const MAX_PREPAID: u64 = 400;
/// About as many operations as take the time of a request to the console, or of formatting a float.
const SLOW_PRIMITIVE: u64 = 256;

pub(super) struct Prices<'a> {
    program: &'a Program<'a>,
    /// For each function, what its callers pay.
    prepaid: Vec<Option<u64>>,
}

impl<'a> Prices<'a> {
    pub fn of(program: &'a Program<'a>) -> Self {
        let mut prices = Self { program, prepaid: vec![None; program.functions.len()] };
        for id in program.reached().filter(|&id| !program.is_recursive(id)) {
            let price = 1 + prices.list(&program[id].body);
            prices.prepaid[id.index()] = (price <= MAX_PREPAID).then_some(price);
        }
        prices
    }

    /// What a caller pays for a call to `id`.
    pub fn call(&self, id: FuncId) -> u64 {
        self.prepaid[id.index()].unwrap_or(1)
    }

    /// What function `id` pays itself, as it begins.
    pub fn entry(&self, id: FuncId) -> Option<u64> {
        self.prepaid[id.index()].is_none().then(|| 1 + self.list(&self.program[id].body))
    }

    /// What one round of a loop costs.
    pub fn round(&self, condition: Option<&Expr>, body: &[Stmt]) -> u64 {
        1 + condition.map_or(0, |condition| self.expr(condition)) + self.list(body)
    }

    fn list(&self, stmts: &[Stmt]) -> u64 {
        stmts.iter().map(|stmt| self.stmt(stmt)).sum()
    }

    fn stmt(&self, stmt: &Stmt) -> u64 {
        let own: u64 = stmt.exprs().into_iter().map(|expr| self.expr(expr)).sum();
        own + match stmt {
            Stmt::Loop(..) => 0,
            Stmt::Declare(var, _) => u64::from(self.program.size(*var)) / BYTES_PER_FUEL,
            _ => {
                let bodies = stmt.bodies();
                let all: u64 = bodies.iter().map(|body| self.list(body)).sum();
                all.div_ceil(bodies.len().max(1) as u64)
            }
        }
    }

    fn expr(&self, expr: &Expr) -> u64 {
        let mut price = 0;
        expr.each(&mut |node| {
            price += match node.kind {
                ExprKind::Const(_) | ExprKind::Read(_) | ExprKind::Convert(_) => 0,
                ExprKind::Clear(var) => 1 + u64::from(self.program.size(var)) / BYTES_PER_FUEL,
                ExprKind::Call(Callee::Function(id), _) => self.call(id),
                ExprKind::Call(Callee::Primitive(primitive), _) => match primitive {
                    Primitive::Format | Primitive::Parse => SLOW_PRIMITIVE,
                    Primitive::Send | Primitive::Receive => SLOW_PRIMITIVE,
                    _ => 1,
                },
                _ => 1,
            }
        });
        price
    }
}

/// A primitive's argument that counts bytes.
pub(super) struct Bulk {
    pub argument: usize,
    /// How many bytes could be copied in the time that it takes for one.
    pub weight: u64,
}

pub(super) fn bulk(primitive: Primitive) -> Option<Bulk> {
    let (argument, weight) = match primitive {
        Primitive::Move | Primitive::Fill | Primitive::Compare => (2, 1),
        Primitive::Alloca => (0, 1),
        Primitive::Print => (1, 16),
        Primitive::Send => (4, 16),
        Primitive::Receive => (3, 1),
        _ => return None,
    };
    Some(Bulk { argument, weight })
}
