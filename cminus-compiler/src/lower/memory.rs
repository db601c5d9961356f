//! Moves each number whose address is taken into an array of one.
//!
//! ```text
//! int x = 1; f(&x); x += 2;    →    int x[1]; x[0] = 1; f(x); x[0] = x[0] + 2;
//! ```
//!
//! The checker makes the array at the first `&`, and until the end reads and assigns the number.

use crate::Span;
use crate::tree::{Expr, ExprKind, Home, Stmt, Type, Unit, Var, Variable};
use std::collections::HashMap;

/// `objects` has the array for each such number.
pub fn move_to_memory(unit: &mut Unit, objects: &HashMap<Var, Var>) {
    if objects.is_empty() {
        return;
    }
    for (&number, &object) in objects {
        let Variable { name, ty, pointee, span, .. } = &unit[number];
        // A parameter still arrives in this. Nothing else uses it again.
        let husk = Variable {
            pointee: pointee.clone(),
            ..Variable::new(name.clone(), *ty, Home::Local, *span)
        };
        let whole = std::mem::replace(&mut unit[number], husk);
        unit[object] = Variable { ty: Type::POINTER, object: unit[object].object.take(), ..whole };
    }
    let mover = Mover { variables: &unit.variables, objects };
    for function in &mut unit.functions {
        mover.list(&mut function.body);
        let copies =
            function.params.iter().filter_map(|param| {
                let Variable { ty, span, .. } = mover.variables[param.index()];
                Some(mover.declare(
                    *objects.get(param)?,
                    Some(Expr::new(ExprKind::Read(*param), ty, span)),
                ))
            });
        function.body.splice(0..0, copies.flatten());
    }
}

struct Mover<'a> {
    variables: &'a [Variable],
    objects: &'a HashMap<Var, Var>,
}

fn address(object: Var, span: Span) -> Expr {
    Expr::new(ExprKind::Read(object), Type::POINTER, span)
}

impl Mover<'_> {
    fn declare(&self, object: Var, value: Option<Expr>) -> Vec<Stmt> {
        let span = self.variables[object.index()].span;
        let store = value.map(|value| Stmt::Expr(address(object, span).store(value, span)));
        [Stmt::Declare(object, None)].into_iter().chain(store).collect()
    }

    fn list(&self, list: &mut Vec<Stmt>) {
        for mut stmt in std::mem::take(list) {
            let is_used = !matches!(stmt, Stmt::Expr(_));
            stmt.exprs_mut().into_iter().for_each(|expr| self.expr(expr, is_used));
            stmt.bodies_mut().into_iter().for_each(|body| self.list(body));
            match stmt {
                Stmt::Declare(var, value) if let Some(&object) = self.objects.get(&var) => {
                    list.extend(self.declare(object, value))
                }
                _ => list.push(stmt),
            }
        }
    }

    fn expr(&self, expr: &mut Expr, is_used: bool) {
        expr.operands_mut().for_each(|operand| self.expr(operand, true));
        let (ty, span) = (expr.ty, expr.span);
        match &mut expr.kind {
            ExprKind::Read(var) if let Some(&object) = self.objects.get(var) => {
                *expr = address(object, span).load(ty.scalar(), span);
            }
            ExprKind::Assign(var, value) if let Some(&object) = self.objects.get(var) => {
                let value = std::mem::replace(&mut **value, Expr::zero(ty, span));
                let store = address(object, span).store(value, span);
                *expr = if is_used {
                    store.then(address(object, span).load(ty.scalar(), span))
                } else {
                    store
                };
            }
            _ => {}
        }
    }
}
