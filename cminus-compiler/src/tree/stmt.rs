//! Statements.

use super::{Expr, Label, Var};
use crate::Span;

#[derive(Clone)]
pub enum Stmt {
    /// A local begins, with this value or with zeros. Its name ends with the list that this is
    /// in, but an object lives until the function returns.
    Declare(Var, Option<Expr>),
    Expr(Expr),
    Block(Option<Label>, Vec<Stmt>),
    /// Conditions and their bodies, tried in turn, and the body for when none holds.
    If(Vec<(Expr, Vec<Stmt>)>, Vec<Stmt>),
    /// Repeats while the condition holds, or for ever if there is none.
    Loop(Label, Option<Expr>, Vec<Stmt>),
    /// Runs the one body whose words include the value's, or else the last.
    Switch(Expr, Vec<(Vec<i64>, Vec<Stmt>)>, Vec<Stmt>),
    /// Goes on after the block or loop.
    Break(Label, Span),
    /// Goes back to the loop's condition.
    Continue(Label, Span),
    /// A place to go to. No list that holds one, at any depth, declares a variable, except at the
    /// very start of the function.
    Label(Label),
    /// Goes to that place, wherever it is in the function.
    Goto(Label, Span),
    Return(Option<Expr>, Span),
}

macro_rules! parts {
    ($exprs:ident, $bodies:ident, $iter:ident $(, $mut:tt)?) => {
        /// Its own expressions, without those of the statements in it.
        pub fn $exprs(&$($mut)? self) -> Vec<&$($mut)? Expr> {
            match self {
                Self::Expr(expr) | Self::Switch(expr, ..) => vec![expr],
                Self::Declare(_, expr) | Self::Loop(_, expr, _) | Self::Return(expr, _) => {
                    expr.$iter().collect()
                }
                Self::If(arms, _) => arms.$iter().map(|(condition, _)| condition).collect(),
                _ => Vec::new(),
            }
        }

        /// The lists of statements in it.
        pub fn $bodies(&$($mut)? self) -> Vec<&$($mut)? Vec<Self>> {
            match self {
                Self::Block(_, body) | Self::Loop(_, _, body) => vec![body],
                Self::If(arms, last) => arms.$iter().map(|(_, body)| body).chain([last]).collect(),
                Self::Switch(_, arms, last) => {
                    arms.$iter().map(|(_, body)| body).chain([last]).collect()
                }
                _ => Vec::new(),
            }
        }
    };
}

impl Stmt {
    parts!(exprs, bodies, iter);
    parts!(exprs_mut, bodies_mut, iter_mut, mut);

    /// Calls `visit` on every statement in `list`, at any depth, outer ones first.
    pub fn each<'a>(list: &'a [Self], visit: &mut impl FnMut(&'a Self)) {
        for stmt in list {
            visit(stmt);
            stmt.bodies().into_iter().for_each(|body| Self::each(body, visit));
        }
    }

    /// Calls `visit` on every node of every expression in `list`.
    pub fn each_expr<'a>(list: &'a [Self], visit: &mut impl FnMut(&'a Expr)) {
        Self::each(list, &mut |stmt| stmt.exprs().into_iter().for_each(|expr| expr.each(visit)));
    }

    /// The same, to change them.
    pub fn each_expr_mut(list: &mut [Self], visit: &mut impl FnMut(&mut Expr)) {
        for stmt in list {
            stmt.exprs_mut().into_iter().for_each(|expr| expr.each_mut(visit));
            stmt.bodies_mut().into_iter().for_each(|body| Self::each_expr_mut(body, visit));
        }
    }

    /// The label that it is.
    pub fn label(&self) -> Option<Label> {
        if let Self::Label(label) = self { Some(*label) } else { None }
    }

    /// Whether `list` has a label, at any depth.
    pub fn holds_label(list: &[Self]) -> bool {
        list.iter().any(|stmt| {
            matches!(stmt, Self::Label(_))
                || stmt.bodies().into_iter().any(|body| Self::holds_label(body))
        })
    }

    /// Whether `list` plainly ends in a jump.
    pub fn jumps_away(list: &[Self]) -> bool {
        match list.last() {
            Some(Self::Break(..) | Self::Continue(..) | Self::Goto(..) | Self::Return(..)) => true,
            Some(last @ (Self::Block(None, _) | Self::If(..))) => {
                last.bodies().into_iter().all(|body| Self::jumps_away(body))
            }
            _ => false,
        }
    }
}
