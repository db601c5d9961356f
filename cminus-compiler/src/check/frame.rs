//! What makes a call's memory grow: `alloca`, and arrays of variable length.
//!
//! Such a function marks the stack of objects as it starts, and goes back to that as it returns.

use super::builtin::primitive;
use super::convert::to_scalar;
use super::types::Kind;
use super::{Checker, TEMPORARY, Ty};
use crate::Span;
use crate::diagnostic::Outcome;
use crate::tree::{Expr, Scalar, Stmt, Type, Var};
use cminus_runtime::{Op, Primitive};

const LONG: Type = Type::Scalar(Scalar::I64);

/// The marks of a function whose memory grows.
#[derive(Clone, Copy)]
pub struct Marks {
    /// Below all that it adds.
    start: Var,
    /// Above the last `alloca`, which must last.
    lasting: Var,
}

impl Checker<'_> {
    fn marks(&mut self, span: Span) -> Outcome<Marks> {
        if self.body.id.is_none() {
            return Err(self.error(span, "only a function can have memory of variable length"));
        }
        let marks = self.body.marks.unwrap_or_else(|| Marks {
            start: self.long_variable(span),
            lasting: self.long_variable(span),
        });
        Ok(*self.body.marks.insert(marks))
    }

    fn long_variable(&mut self, span: Span) -> Var {
        self.scratch(Scalar::I64.into(), span)
    }

    pub(super) fn alloca(&mut self, size: Expr, span: Span) -> Outcome<Expr> {
        let marks = self.marks(span)?;
        let block =
            primitive(Primitive::Alloca, vec![size, Expr::int(0, span)], Type::POINTER, span);
        let kept = crate::tree::ExprKind::Keep(block.into(), mark(marks.lasting, span).into());
        Ok(Expr::new(kept, Type::POINTER, span))
    }

    /// The type of an array of `len` elements, whose size is worked out where the type is written.
    pub(super) fn variable_array(&mut self, element: Ty, len: Expr, span: Span) -> Outcome<Ty> {
        if self.file.scopes.len() == 1 && !self.file.has_statements {
            return Err(
                self.error(span, "outside a function, an array's length must be a constant")
            );
        }
        let each = to_scalar(self.bytes_of(&element, span)?, Scalar::I64);
        let size = self.long_variable(span);
        self.body
            .sizes
            .push(to_scalar(len, Scalar::I64).binary(Op::Scale, each, span).assign_to(size, span));
        Ok(Ty { size: Some(size), ..element.array(None) })
    }

    /// The size of a type, which may be known only when the program runs.
    pub(super) fn bytes_of(&mut self, ty: &Ty, span: Span) -> Outcome<Expr> {
        match ty.size {
            Some(size) => Ok(to_scalar(self.read_var(size, span), Scalar::Size)),
            None if ty.is_void() || matches!(ty.kind, Kind::Function(_)) => {
                Ok(Expr::number(Scalar::Size, 1, span))
            }
            None => {
                self.size_of(ty, span).map(|size| Expr::number(Scalar::Size, size.into(), span))
            }
        }
    }

    /// `expr`, after the sizes of the types that have been written since there were `before`.
    pub(super) fn after_sizes(&mut self, before: usize, expr: Expr) -> Expr {
        self.body.sizes.split_off(before).into_iter().rfold(expr, |rest, size| size.then(rest))
    }

    /// Makes an array of variable length, in place of those that are no longer in scope.
    pub(super) fn allocate_array(&mut self, ty: &Ty, span: Span) -> Outcome<Expr> {
        let marks = self.marks(span)?;
        let enclosing =
            self.file.scopes.iter().rev().find_map(|scope| scope.mark).unwrap_or(marks.start);
        let (enclosing, lasting) =
            (self.read_var(enclosing, span), self.read_var(marks.lasting, span));
        let floor =
            enclosing.clone().binary(Op::LGt, lasting.clone(), span).select(enclosing, lasting);
        let release = primitive(Primitive::Release, vec![floor], Type::Void, span);

        let element = Expr::int(self.size_of(ty.innermost(), span)? as i32, span);
        let array = primitive(
            Primitive::Alloca,
            vec![self.bytes_of(ty, span)?, element],
            Type::POINTER,
            span,
        );
        let above = self.long_variable(span);
        self.innermost().mark = Some(above);
        Ok(release.then(Expr::new(
            crate::tree::ExprKind::Keep(array.into(), mark(above, span).into()),
            Type::POINTER,
            span,
        )))
    }

    /// Makes `body` end all that it adds, wherever it returns.
    pub(super) fn release_on_return(&mut self, body: &mut Vec<Stmt>, marks: Marks, span: Span) {
        let release = Stmt::Expr(primitive(
            Primitive::Release,
            vec![self.read_var(marks.start, span)],
            Type::Void,
            span,
        ));
        self.before_returns(body, &release);
        body.insert(0, Stmt::Expr(mark(marks.start, span)));
        body.push(release);
    }

    fn before_returns(&mut self, list: &mut [Stmt], release: &Stmt) {
        for stmt in list {
            stmt.bodies_mut().into_iter().for_each(|body| self.before_returns(body, release));
            if let Stmt::Return(value, span) = stmt {
                let mut steps = Vec::new();
                let result = value.take().map(|value| {
                    let result = self.temporary_of(value.ty, *span);
                    steps.push(Stmt::Declare(result, Some(value)));
                    self.read_var(result, *span)
                });
                steps.extend([release.clone(), Stmt::Return(result, *span)]);
                *stmt = Stmt::Block(None, steps);
            }
        }
    }

    /// A local with no name, which is still to be declared.
    pub(super) fn temporary_of(&mut self, ty: Type, span: Span) -> Var {
        let var = self.new_variable(TEMPORARY.into(), Ty::INT, crate::tree::Home::Local, span);
        self.unit[var].ty = ty;
        var
    }
}

fn mark(var: Var, span: Span) -> Expr {
    primitive(Primitive::Mark, Vec::new(), LONG, span).assign_to(var, span)
}
