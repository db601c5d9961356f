//! Turns each number whose address is taken into an array of one.
//!
//! ```text
//! int x = 1; f(&x); x += 2;    →    int x[1]; x[0] = 1; f(x); x[0] = x[0] + 2;
//! ```
//!
//! The checker has marked them as objects, but read and assigned them as numbers until it knew.

use crate::Span;
use crate::tree::{Expr, ExprKind, Home, Stmt, Type, Unit, Var, Variable};

pub fn move_to_memory(unit: &mut Unit) {
    let is_moved = |it: &Variable| it.object.is_some() && matches!(it.ty, Type::Scalar(_));
    let moved: Vec<bool> = unit.variables.iter().map(is_moved).collect();
    if !moved.contains(&true) {
        return;
    }
    for variable in unit.variables.iter_mut().filter(|variable| is_moved(variable)) {
        variable.ty = Type::Pointer(variable.ty.item());
    }
    let mut mover = Mover { variables: &mut unit.variables, moved };
    for function in &mut unit.functions {
        let mut copies = Vec::new();
        for param in function
            .params
            .iter_mut()
            .filter(|param| mover.moved[param.index()])
            .collect::<Vec<_>>()
        {
            let Variable { name, ty, span, .. } = &mover.variables[param.index()];
            let (ty, span) = (Type::Scalar(ty.scalar()), *span);
            let incoming = mover.add(Variable::new(name.clone(), ty, Home::Local, span));
            let value = Expr::new(ExprKind::Read(incoming), ty, span);
            copies.push(Stmt::Declare(std::mem::replace(param, incoming), Some(value)));
        }
        function.body.splice(0..0, copies);
        mover.list(&mut function.body);
    }
}

struct Mover<'a> {
    variables: &'a mut Vec<Variable>,
    moved: Vec<bool>,
}

impl Mover<'_> {
    fn add(&mut self, variable: Variable) -> Var {
        self.variables.push(variable);
        self.moved.push(false);
        Var(self.variables.len() as u32 - 1)
    }

    fn address(&self, var: Var, span: Span) -> Expr {
        Expr::new(ExprKind::Read(var), self.variables[var.index()].ty, span)
    }

    fn list(&mut self, list: &mut Vec<Stmt>) {
        for mut stmt in std::mem::take(list) {
            if let Stmt::Declare(var, value) = &mut stmt
                && self.moved[var.index()]
                && let Some(value) = value.take()
            {
                list.push(Stmt::Declare(*var, None));
                stmt = Stmt::Expr(value.assign_to(*var, self.variables[var.index()].span));
            }
            let is_used = !matches!(stmt, Stmt::Expr(_));
            stmt.exprs_mut().into_iter().for_each(|expr| self.expr(expr, is_used));
            stmt.bodies_mut().into_iter().for_each(|body| self.list(body));
            list.push(stmt);
        }
    }

    fn expr(&mut self, expr: &mut Expr, is_used: bool) {
        expr.operands_mut().for_each(|operand| self.expr(operand, true));
        let (ty, span) = (expr.ty, expr.span);
        match &mut expr.kind {
            ExprKind::Read(var) if self.moved[var.index()] && matches!(ty, Type::Scalar(_)) => {
                *expr = self.address(*var, span).load(span);
            }
            ExprKind::Assign(var, value) if self.moved[var.index()] => {
                let value = std::mem::replace(&mut **value, Expr::zero(ty, span));
                let (address, store) =
                    (self.address(*var, span), self.address(*var, span).store(value, span));
                *expr = if is_used { store.then(address.load(span)) } else { store };
            }
            _ => {}
        }
    }
}
