//! What a module with `fuel` pays, and where.
//!
//! Each round of a loop pays for its own body, and each call for what is outside its function's
//! loops. Each arm of a choice is taken to be as likely as the others. So fuel bounds time, to within a factor that the
//! program's text fixes.

use super::program::Program;
use crate::tree::{Callee, Expr, ExprKind, FuncId, Label, Stmt};
use cminus_runtime::{BYTES_PER_FUEL, Primitive};
use std::collections::HashMap;

/// A function that costs no more than this, and heads no cycle of calls, is paid for by its callers.
const MAX_PREPAID: u64 = 400;
/// About as many operations as take the time of a request to the console, or of formatting a float.
const SLOW_PRIMITIVE: u64 = 256;

pub(super) struct Prices<'a> {
    program: &'a Program<'a>,
    /// For each function, what its callers pay.
    prepaid: Vec<Option<u64>>,
}

#[derive(Default)]
struct Walk {
    price: f64,
    /// The chance of leaving each block by a jump.
    breaks: HashMap<Label, f64>,
}

impl<'a> Prices<'a> {
    pub fn of(program: &'a Program<'a>) -> Self {
        let mut prices = Self { program, prepaid: vec![None; program.functions.len()] };
        for id in program.reached().filter(|&id| !program.is_head(id)) {
            let price = 1 + prices.path(&program[id].body);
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
        self.prepaid[id.index()].is_none().then(|| 1 + self.path(&self.program[id].body))
    }

    /// What one round of a loop costs.
    pub fn round(&self, condition: Option<&Expr>, body: &[Stmt]) -> u64 {
        1 + condition.map_or(0, |condition| self.expr(condition)) + self.path(body)
    }

    /// What a way through `stmts` costs on average, without their loops.
    fn path(&self, stmts: &[Stmt]) -> u64 {
        let mut walk = Walk::default();
        self.walk(stmts, 1.0, &mut walk);
        walk.price.ceil() as u64
    }

    /// Goes through `stmts`, which are reached with this `chance`. Gives that of reaching their end.
    fn walk(&self, stmts: &[Stmt], mut chance: f64, walk: &mut Walk) -> f64 {
        for stmt in stmts {
            let own = match stmt {
                Stmt::Loop(..) => 0,
                Stmt::Declare(var, None) => u64::from(self.program.size(*var)) / BYTES_PER_FUEL,
                _ => stmt.exprs().into_iter().map(|expr| self.expr(expr)).sum(),
            };
            walk.price += chance * own as f64;
            chance = match stmt {
                Stmt::Block(label, body) => {
                    let end = self.walk(body, chance, walk);
                    end + label.and_then(|label| walk.breaks.remove(&label)).unwrap_or(0.0)
                }
                Stmt::If(..) | Stmt::Switch(..) => {
                    let share = chance / stmt.bodies().len() as f64;
                    stmt.bodies().into_iter().map(|body| self.walk(body, share, walk)).sum()
                }
                Stmt::Loop(_, _, body) => {
                    // It may also leave by any of its jumps, so what follows those is counted too.
                    Stmt::each(body, &mut |inner| {
                        if let Stmt::Break(label, _) = inner {
                            walk.breaks.entry(*label).or_insert(chance);
                        }
                    });
                    chance
                }
                Stmt::Break(label, _) => {
                    *walk.breaks.entry(*label).or_default() += chance;
                    0.0
                }
                Stmt::Continue(..) | Stmt::Return(..) => 0.0,
                _ => chance,
            }
            .min(1.0);
        }
        chance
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
