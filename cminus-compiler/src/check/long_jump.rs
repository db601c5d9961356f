//! `setjmp` and `longjmp`, as plain control flow, so that no back end knows of them.
//!
//! `longjmp` sets a global and returns. After each call that may lead to it, the caller tests that
//! global. If it is set, the caller returns too, or if it has a `setjmp`, looks whether it is meant.

use super::flatten::Lift;
use super::function::Origin;
use super::scope::Symbol;
use super::{Checker, Ty};
use crate::diagnostic::Outcome;
use crate::tree::{Callee, Expr, ExprKind, FuncId, Label, Scalar, Stmt, Var};
use crate::{Form, Span};
use cminus_runtime::Op;
use std::collections::BTreeSet;

/// Where jumps come down in a function that calls `setjmp`.
pub struct Landing {
    /// An object that stands for one call of the function.
    frame: Var,
    /// What its `setjmp`s give.
    value: Var,
    sites: Vec<Label>,
}

impl Checker<'_> {
    pub(super) fn set_jump(&mut self, buffer: Expr, span: Span) -> Outcome<Expr> {
        let mut landing = self.body.landing.take().unwrap_or_else(|| Landing {
            frame: self.scratch(Ty::from(Scalar::U8).array(Some(1)), span),
            value: self.scratch(Ty::INT, span),
            sites: Vec::new(),
        });
        let (site, label) = (Expr::int(landing.sites.len() as i32, span), self.body.jumps.fresh());
        let (frame, value) = (self.read_var(landing.frame, span), landing.value);
        landing.sites.push(label);
        self.body.landing = Some(landing);
        let steps = vec![
            Stmt::Expr(self.helper("__set_jump", vec![buffer, frame, site], span)?),
            Stmt::Expr(Expr::int(0, span).assign_to(value, span)),
            Stmt::Label(label),
        ];
        Ok(self.block_expression(steps, span).then(self.read_var(value, span)))
    }

    fn jump_variable(&mut self, name: &str) -> Outcome<Var> {
        match self.library_symbol(name) {
            Some(Symbol::Variable(var)) => Ok(var),
            _ => Err(self.report.earlier()),
        }
    }

    /// The functions that may end by a jump.
    pub(super) fn jumping_functions(&mut self) -> BTreeSet<FuncId> {
        let Some(Origin::Defined(longjmp)) =
            self.library.used("longjmp").map(|function| &function.origin)
        else {
            return BTreeSet::new();
        };
        let mut callers = vec![Vec::new(); self.unit.functions.len()];
        for (callees, caller) in self.unit.call_graph().callees.iter().zip((0..).map(FuncId)) {
            callees.iter().for_each(|callee| callers[callee.index()].push(caller));
        }
        let (mut jumping, mut pending) = (BTreeSet::new(), vec![*longjmp]);
        while let Some(id) = pending.pop() {
            jumping.insert(id);
            pending.append(&mut callers[id.index()]);
        }
        jumping
    }

    /// Makes the body of function `id` pass on the jumps of its callees, or catch them.
    pub(super) fn follow_jumps(
        &mut self,
        id: FuncId,
        body: &mut Vec<Stmt>,
        jumping: &BTreeSet<FuncId>,
        picks: &dyn Fn(&Expr) -> bool,
    ) -> Outcome {
        if !jumping.contains(&id) {
            return Ok(());
        }
        let (span, value) = (self.unit[id].end, self.jump_variable("__jump_value")?);
        let result = self.unit[id].result;
        let leave = Stmt::Return(result.value().map(|_| Expr::zero(result, span)), span);
        let stop = Stmt::Expr(Expr::int(0, span).assign_to(value, span));
        let catch = self.body.jumps.fresh();
        let onwards =
            if self.body.landing.is_some() { Stmt::Goto(catch, span) } else { leave.clone() };
        let is_jumping = self.read_var(value, span).binary(Op::Ne, Expr::int(0, span), span);
        self.flatten_all(
            body,
            &Lift { picks, then: &[Stmt::If(vec![(is_jumping, vec![onwards])], Vec::new())] },
        );

        if let Some(landing) = self.body.landing.take() {
            let (frame, site) =
                (self.jump_variable("__jump_frame")?, self.jump_variable("__jump_site")?);
            let is_meant = self.read_var(frame, span).binary(
                Op::LEq,
                self.read_var(landing.frame, span),
                span,
            );
            let arms = landing
                .sites
                .iter()
                .zip(0..)
                .map(|(&label, number)| (vec![number], vec![Stmt::Goto(label, span)]));
            let resume = vec![
                Stmt::Expr(self.read_var(value, span).assign_to(landing.value, span)),
                stop.clone(),
                Stmt::Switch(self.read_var(site, span), arms.collect(), Vec::new()),
            ];
            body.extend([
                leave,
                Stmt::Label(catch),
                Stmt::If(vec![(is_meant, resume)], Vec::new()),
            ]);
        }
        // Fuel may run out in the middle of a jump, and Rust may then call any function afresh.
        if self.form == Form::Program && self.unit[id].linkage != crate::tree::Linkage::Library {
            body.insert(0, stop);
        }
        Ok(())
    }

    /// Says which calls may end by a jump.
    pub(super) fn jumping_calls<'j>(
        &self,
        jumping: &'j BTreeSet<FuncId>,
    ) -> impl Fn(&Expr) -> bool + use<'j> {
        let mut by_signature = if jumping.is_empty() {
            Default::default()
        } else {
            self.unit.call_graph().by_signature
        };
        by_signature.retain(|_, functions| !functions.is_disjoint(jumping));
        move |expr| match expr.kind {
            ExprKind::Call(Callee::Function(id), _) => jumping.contains(&id),
            ExprKind::Call(Callee::Pointer, _) => {
                by_signature.contains_key(&expr.expected_signature())
            }
            _ => false,
        }
    }
}
