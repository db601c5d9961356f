//! Expressions.

use super::{FuncId, ImportId, Scalar, StructId, Type, Var};
use crate::Span;
use cminus_runtime::{Op, Primitive};

#[derive(Clone)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    /// Where a trap in this node is reported.
    pub span: Span,
    /// It may change a variable, or reach the world outside.
    pub has_effect: bool,
    pub can_trap: bool,
}

#[derive(Clone)]
pub enum ExprKind {
    /// The word of a number or a pointer, or for `void`, nothing.
    Const(u64),
    /// The value of a variable, which for an object is its address.
    Read(Var),
    /// The address of a function.
    Function(FuncId),
    /// Gives the value too.
    Assign(Var, Box<Expr>),
    /// Sets an object to zero.
    Clear(Var),
    Unary(Op, Box<Expr>),
    /// Two pointers are compared, and subtracted, as they stand: by the operators on longs.
    Binary(Op, Box<Expr>, Box<Expr>),
    /// From one number to another, between a pointer and an integer, or to `void`.
    Convert(Box<Expr>),

    /// Reads the expression's own type through a pointer.
    Load(Box<Expr>, Volatility),
    /// A pointer, and a value of the type to write. Gives nothing.
    Store(Box<Expr>, Box<Expr>, Volatility),
    /// A pointer, an `int` or `long` index, and the bytes of one step.
    Offset(Box<Expr>, Box<Expr>, u32),
    /// From a pointer to a struct, a pointer to the field of this number. It never traps.
    Member(Box<Expr>, StructId, usize),
    /// An `int` or `long` index, which traps unless it is one of so many elements.
    Bound(Box<Expr>, u32),

    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    Conditional(Box<Expr>, Box<Expr>, Box<Expr>),
    /// Runs both, and gives the second.
    Sequence(Box<Expr>, Box<Expr>),
    /// Runs both, and gives the first.
    Keep(Box<Expr>, Box<Expr>),
    /// A temporary, its value, and the expression that it lives for.
    Let(Var, Box<Expr>, Box<Expr>),
    Call(Callee, Vec<Expr>),
    /// Statements, which the checker lifts out before any back end sees them.
    Block(Vec<super::Stmt>),
}

/// Whether an access must happen even if nothing can tell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Volatility {
    Plain,
    Volatile,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Callee {
    Function(FuncId),
    Import(ImportId),
    Primitive(Primitive),
    /// The first argument points to the function, and the rest are its own.
    Pointer,
}

macro_rules! operands {
    ($kind:expr) => {{
        use ExprKind::*;
        let (fixed, args) = match $kind {
            Const(_) | Read(_) | Function(_) | Clear(_) | Block(_) => ([None, None, None], None),
            Assign(_, a) | Unary(_, a) | Convert(a) | Load(a, _) | Member(a, ..) | Bound(a, _) => {
                ([Some(a), None, None], None)
            }
            Binary(_, a, b)
            | Store(a, b, _)
            | Offset(a, b, _)
            | And(a, b)
            | Or(a, b)
            | Sequence(a, b)
            | Keep(a, b)
            | Let(_, a, b) => ([Some(a), Some(b), None], None),
            Conditional(a, b, c) => ([Some(a), Some(b), Some(c)], None),
            Call(_, args) => ([None, None, None], Some(args)),
        };
        (fixed.into_iter().flatten(), args.into_iter().flatten())
    }};
}

impl Expr {
    pub fn new(kind: ExprKind, ty: Type, span: Span) -> Self {
        use ExprKind::*;
        let has_effect = matches!(kind, Assign(..) | Clear(_) | Store(..) | Call(..) | Block(_));
        let can_trap = match &kind {
            Binary(op, _, divisor) => op.divides() && !matches!(divisor.kind, Const(1..)),
            Load(..) | Store(..) | Bound(..) | Call(..) => true,
            _ => false,
        };
        let mut expr = Self { kind, ty, span, has_effect, can_trap };
        expr.has_effect = has_effect || expr.operands().any(|operand| operand.has_effect);
        expr.can_trap = can_trap || expr.operands().any(|operand| operand.can_trap);
        expr
    }

    pub fn number(scalar: Scalar, word: u64, span: Span) -> Self {
        Self::new(ExprKind::Const(scalar.extend(word)), Type::Scalar(scalar), span)
    }

    pub fn int(n: i32, span: Span) -> Self {
        Self::number(Scalar::I32, n as u64, span)
    }

    /// Zero, null, or nothing.
    pub fn zero(ty: Type, span: Span) -> Self {
        Self::new(ExprKind::Const(0), ty, span)
    }

    /// `self op right`, which has the type of `self` unless `op` compares.
    pub fn binary(self, op: Op, right: Self, span: Span) -> Self {
        let ty = if op.result() == Scalar::Bool { Type::BOOL } else { self.ty };
        Self::new(ExprKind::Binary(op, self.into(), right.into()), ty, span)
    }

    pub fn unary(self, op: Op) -> Self {
        let (ty, span) = (self.ty, self.span);
        Self::new(ExprKind::Unary(op, self.into()), ty, span)
    }

    pub fn and(self, right: Self) -> Self {
        let span = self.span;
        Self::new(ExprKind::And(self.into(), right.into()), Type::BOOL, span)
    }

    pub fn or(self, right: Self) -> Self {
        let span = self.span;
        Self::new(ExprKind::Or(self.into(), right.into()), Type::BOOL, span)
    }

    pub fn select(self, then: Self, otherwise: Self) -> Self {
        let (ty, span) = (then.ty, self.span);
        Self::new(ExprKind::Conditional(self.into(), then.into(), otherwise.into()), ty, span)
    }

    /// Runs this, and then gives `next`.
    pub fn then(self, next: Self) -> Self {
        let (ty, span) = (next.ty, next.span);
        if self.is_pure() {
            next
        } else {
            Self::new(ExprKind::Sequence(self.into(), next.into()), ty, span)
        }
    }

    /// This pointer, `index × stride` bytes on.
    pub fn offset(self, index: Self, stride: u32) -> Self {
        let (ty, span) = (self.ty, self.span);
        Self::new(ExprKind::Offset(self.into(), index.into(), stride), ty, span)
    }

    pub fn load(self, scalar: Scalar, span: Span) -> Self {
        Self::new(ExprKind::Load(self.into(), Volatility::Plain), Type::Scalar(scalar), span)
    }

    pub fn store(self, value: Self, span: Span) -> Self {
        Self::new(ExprKind::Store(self.into(), value.into(), Volatility::Plain), Type::Void, span)
    }

    /// What this call through a pointer expects of its function.
    pub fn expected_signature(&self) -> cminus_runtime::Signature {
        let params = self.operands().skip(1).map(|arg| arg.ty.scalar());
        cminus_runtime::Signature::new(params, self.ty.value())
    }

    pub fn assign_to(self, var: Var, span: Span) -> Self {
        let ty = self.ty;
        Self::new(ExprKind::Assign(var, self.into()), ty, span)
    }

    /// The variable that this pointer plainly points into.
    pub fn object_in(&self, unit: &super::Unit) -> Option<Var> {
        match &self.kind {
            ExprKind::Read(var) => unit[*var].object.as_ref().map(|_| *var),
            ExprKind::Offset(base, ..)
            | ExprKind::Member(base, ..)
            | ExprKind::Sequence(_, base) => base.object_in(unit),
            _ => None,
        }
    }

    /// Whether it can be left out, or run twice, with no one the wiser.
    pub fn is_pure(&self) -> bool {
        !self.has_effect && !self.can_trap
    }

    pub fn operands(&self) -> impl Iterator<Item = &Self> {
        let (fixed, args) = operands!(&self.kind);
        fixed.map(|operand| &**operand).chain(args)
    }

    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Self> {
        let (fixed, args) = operands!(&mut self.kind);
        fixed.map(|operand| &mut **operand).chain(args)
    }

    /// Calls `visit` on every node, operands first.
    pub fn each<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        for operand in self.operands() {
            operand.each(visit);
        }
        visit(self);
    }

    /// The same, to change them.
    pub fn each_mut(&mut self, visit: &mut impl FnMut(&mut Self)) {
        for operand in self.operands_mut() {
            operand.each_mut(visit);
        }
        visit(self);
    }
}
