//! String literals, which are the only pointers that memory may hold.
//!
//! A literal that is stored lives in one pool. Memory holds its start and its length there as one
//! number, and reading that makes a pointer which is checked against the pool.

use super::convert::{retype, to_scalar};
use super::{Checker, LITERAL, Place, Temporaries, Ty};
use crate::Span;
use crate::diagnostic::Outcome;
use crate::tree::{Expr, ExprKind, Scalar, Var};
use cminus_runtime::Op;
use std::collections::HashMap;

pub const STORED_POINTER: &str = "in C--, a struct, an array, a global or a `static` can hold no \
    pointer but a string literal that it is initialised with; keep an index there instead";

#[derive(Default)]
pub struct Strings {
    literals: HashMap<Vec<u8>, Var>,
    pool: Option<Var>,
}

impl Checker<'_> {
    fn new_text(&mut self, len: usize, span: Span) -> Var {
        let ty = Ty::from(Scalar::Char).array(Some(len as u32));
        let var = self.new_variable(LITERAL.into(), ty, crate::tree::Home::Global, span);
        self.unit[var].read_only = true;
        var
    }

    fn write_text(&mut self, var: Var, start: u32, bytes: &[u8]) {
        for (&byte, offset) in bytes.iter().zip(start..) {
            self.unit[var].image.push(offset, Scalar::Char, byte.into());
        }
    }

    pub(super) fn string(&mut self, bytes: &[u8], span: Span) -> Outcome<Place> {
        if !self.strings.literals.contains_key(bytes) {
            self.reserve_global(bytes.len() as u32 + 1, span)?;
            let var = self.new_text(bytes.len() + 1, span);
            self.write_text(var, 0, bytes);
            self.strings.literals.insert(bytes.into(), var);
        }
        Ok(self.variable(self.strings.literals[bytes], span))
    }

    /// A pointer to `bytes`.
    pub(super) fn text(&mut self, bytes: &[u8], span: Span) -> Outcome<Expr> {
        self.string(bytes, span).map(|place| self.read(place).expr)
    }

    fn pool(&mut self, span: Span) -> Var {
        let pool = self.strings.pool.unwrap_or_else(|| self.new_text(1, span));
        *self.strings.pool.insert(pool)
    }

    /// The number that stands for a string literal in memory.
    pub(super) fn store_string(&mut self, bytes: &[u8], span: Span) -> Outcome<Expr> {
        let (pool, len) = (self.pool(span), bytes.len() as u32 + 1);
        self.reserve_global(len, span)?;
        let start = self.vars[pool.index()].ty.layout().len();
        self.write_text(pool, start, bytes);
        self.set_type(pool, Ty::from(Scalar::Char).array(Some(start + len)));
        Ok(Expr::number(Scalar::U64, u64::from(start) << 32 | u64::from(len), span))
    }

    /// The pointer of type `ty` that such a number stands for.
    pub(super) fn stored_string(&mut self, number: Expr, ty: &Ty) -> Expr {
        let (span, mut first) = (number.span, Temporaries::default());
        let (number, pool) = (self.bind(number, &mut first), self.pool(span));
        let start = number.clone().binary(Op::LUShr, Expr::number(Scalar::U32, 32, span), span);
        let text = self.read_var(pool, span).offset(to_scalar(start, Scalar::I64), 1);
        let (text_ty, len) = (text.ty, to_scalar(number, Scalar::I32));
        let text = Expr::new(ExprKind::Narrow(text.into(), len.into()), text_ty, span);
        first.around(retype(text, ty.tree()))
    }
}
