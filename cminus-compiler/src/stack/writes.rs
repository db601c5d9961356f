//! Finds the pointers and arrays that are only ever read through, which a listing shows.

use crate::tree::{Callee, Expr, ExprKind, Home, Stmt, Type, Unit, Var};
use cminus_runtime::Primitive;

/// What becomes of a pointer.
#[derive(Clone, Copy)]
enum Use {
    /// It is read through, compared or dropped.
    Read,
    /// It goes into this local.
    Held(Var),
    /// It is written through, or goes where it cannot be followed.
    Written,
}

struct Finder<'a> {
    unit: &'a Unit,
    /// For each variable, those that its value may come from.
    sources: Vec<Vec<Var>>,
    written: Vec<Var>,
}

/// For each variable, whether something may write to what it points to.
pub fn written_through(unit: &Unit) -> Vec<bool> {
    let mut finder =
        Finder { unit, sources: vec![Vec::new(); unit.variables.len()], written: Vec::new() };
    for link in unit.variables.iter().flat_map(|variable| &variable.image.links) {
        if let crate::tree::Target::Global(var) = link.target {
            finder.written.push(var);
        }
    }
    for function in &unit.functions {
        Stmt::each(&function.body, &mut |stmt| {
            let usage = match stmt {
                Stmt::Declare(var, _) => Use::Held(*var),
                Stmt::Return(..) => Use::Written,
                _ => Use::Read,
            };
            stmt.exprs().into_iter().for_each(|expr| finder.expr(expr, usage));
        });
    }
    let mut is_written = vec![false; unit.variables.len()];
    while let Some(var) = finder.written.pop() {
        is_written[var.index()] = true;
        finder.written.append(&mut finder.sources[var.index()]);
    }
    is_written
}

impl Finder<'_> {
    fn note(&mut self, var: Var, usage: Use) {
        match usage {
            Use::Read => {}
            Use::Held(holder) if self.unit[holder].home == Home::Local => {
                self.sources[holder.index()].push(var)
            }
            _ => self.written.push(var),
        }
    }

    fn expr(&mut self, expr: &Expr, usage: Use) {
        if let (ExprKind::Read(var) | ExprKind::Assign(var, _), Type::POINTER) =
            (&expr.kind, expr.ty)
        {
            self.note(*var, usage);
        }
        for (index, operand) in expr.operands().enumerate() {
            let usage = match (&expr.kind, index) {
                (ExprKind::Assign(var, _) | ExprKind::Let(var, ..), 0) => Use::Held(*var),
                (ExprKind::Call(Callee::Function(id), _), _) => {
                    Use::Held(self.unit[*id].params[index])
                }
                (
                    ExprKind::Call(
                        Callee::Primitive(
                            Primitive::Print
                            | Primitive::Send
                            | Primitive::Compare
                            | Primitive::Span
                            | Primitive::Parse,
                        ),
                        _,
                    ),
                    _,
                )
                | (ExprKind::Call(Callee::Primitive(Primitive::Move), _), 1)
                | (ExprKind::Load(..) | ExprKind::Sequence(..), 0)
                | (ExprKind::Keep(..), 1) => Use::Read,
                (ExprKind::Binary(op, ..), _) if op.result() == cminus_runtime::Scalar::Bool => {
                    Use::Read
                }
                (
                    ExprKind::Call(..)
                    | ExprKind::Store(..)
                    | ExprKind::Convert(_)
                    | ExprKind::Binary(..),
                    _,
                ) => Use::Written,
                _ => usage,
            };
            self.expr(operand, usage);
        }
    }
}
