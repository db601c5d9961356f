//! `break`, `continue`, `goto` and `switch`: where each leads, and what it jumps over.

use super::Checker;
use super::convert::to_scalar;
use crate::ast::{self, Name};
use crate::diagnostic::Outcome;
use crate::lower::labels;
use crate::lower::switch::{self, Arm};
use crate::tree::{Expr, Label, Scalar, Stmt, Var};
use crate::{Span, limits};
use cminus_runtime::Op;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

/// A longer range of cases is found by comparing.
const MAX_LISTED_CASES: i128 = 256;

/// The locals in scope at some point: the place of the last in [`Jumps::declared`], from 1.
pub type Visible = usize;

#[derive(Default)]
pub struct Jumps {
    /// The number of labels so far. None has the number 0.
    count: u32,
    breaks: Vec<Label>,
    loops: Vec<Loop>,
    switches: Vec<Switch>,
    labels: HashMap<Rc<str>, (Label, Visible)>,
    /// Each `goto` goes to a label of its own, until the function's labels are all known.
    gotos: HashMap<Label, (Name, Visible)>,
    /// Each local, with those that were in scope before it.
    declared: Vec<(Var, Visible)>,
    pub visible: Visible,
    skipped: usize,
}

struct Loop {
    label: Label,
    /// Something follows the body, so `continue` is a break from a block round the body.
    has_tail: bool,
    body_label: Option<Label>,
}

struct Switch {
    ty: Scalar,
    visible: Visible,
    arms: Vec<Arm>,
    /// The first and last value of each case so far.
    seen: BTreeMap<i128, i128>,
    has_default: bool,
}

impl Jumps {
    pub fn declare(&mut self, var: Var) {
        self.declared.push((var, self.visible));
        self.visible = self.declared.len();
    }

    pub fn fresh(&mut self) -> Label {
        self.count += 1;
        Label(self.count)
    }
}

impl Checker<'_> {
    /// Checks the body of a loop, and gives the loop's label.
    pub(super) fn loop_body(&mut self, body: &ast::Stmt, has_tail: bool) -> (Label, Vec<Stmt>) {
        let label = self.body.jumps.fresh();
        self.body.jumps.breaks.push(label);
        self.body.jumps.loops.push(Loop { label, has_tail, body_label: None });
        let stmts = self.inner(body);
        self.body.jumps.breaks.pop();
        match self.body.jumps.loops.pop().and_then(|it| it.body_label) {
            Some(body_label) if !stmts.is_empty() => {
                (label, vec![Stmt::Block(Some(body_label), stmts)])
            }
            _ => (label, stmts),
        }
    }

    pub(super) fn break_stmt(&mut self, span: Span) -> Outcome<Stmt> {
        let label = self.body.jumps.breaks.last().map(|&label| Stmt::Break(label, span));
        label.ok_or_else(|| self.error(span, "`break` must be inside a loop or a `switch`"))
    }

    pub(super) fn continue_stmt(&mut self, span: Span) -> Outcome<Stmt> {
        let fresh = self.body.jumps.fresh();
        match self.body.jumps.loops.last_mut() {
            Some(Loop { has_tail: true, body_label, .. }) => {
                Ok(Stmt::Break(*body_label.get_or_insert(fresh), span))
            }
            Some(innermost) => Ok(Stmt::Continue(innermost.label, span)),
            None => Err(self.error(span, "`continue` must be inside a loop")),
        }
    }

    pub(super) fn label(&mut self, name: &Name) -> Outcome<Stmt> {
        let jumps = &mut self.body.jumps;
        let label = jumps.fresh();
        match jumps.labels.insert(name.text.clone(), (label, jumps.visible)) {
            None => Ok(Stmt::Label(label)),
            Some(_) => {
                Err(self
                    .error(name.span, format!("this function already has a label `{}`", name.text)))
            }
        }
    }

    pub(super) fn goto(&mut self, name: &Name, span: Span) -> Stmt {
        let jumps = &mut self.body.jumps;
        let label = jumps.fresh();
        jumps.gotos.insert(label, (name.clone(), jumps.visible));
        Stmt::Goto(label, span)
    }

    pub(super) fn switch(&mut self, value: &ast::Expr, body: &ast::Stmt) -> Outcome<Stmt> {
        let value = self.value(value).and_then(|value| self.integer(value));
        let ty = value.as_ref().map_or(Scalar::I64, |value| value.ty.scalar());
        let jumps = &mut self.body.jumps;
        let end = jumps.fresh();
        jumps.breaks.push(end);
        jumps.switches.push(Switch {
            ty,
            visible: jumps.visible,
            arms: Vec::new(),
            seen: BTreeMap::new(),
            has_default: false,
        });
        let mut body = self.inner(body);
        self.body.jumps.breaks.pop();
        let Some(Switch { arms, seen, .. }) = self.body.jumps.switches.pop() else {
            return Err(self.report.earlier());
        };
        labels::hoist(&self.unit, &mut body, &mut self.body.hoisted);
        let mut stmt = switch::lower(self.joining_ranges(value?, &seen), arms, body, end);
        // Its value is no expression of the statement itself, where blocks are looked for.
        if let Stmt::Block(_, list) = &mut stmt {
            self.lift_blocks(list, 0);
        }
        Ok(stmt)
    }

    /// `value`, but where it lies in a long range of cases, the first of those.
    fn joining_ranges(&mut self, value: Expr, cases: &BTreeMap<i128, i128>) -> Expr {
        let long =
            Vec::from_iter(cases.iter().filter(|&(first, last)| last - first >= MAX_LISTED_CASES));
        if long.is_empty() {
            return value;
        }
        let (ty, span, mut temporaries) =
            (value.ty.scalar(), value.span, super::Temporaries::default());
        let value = self.bind(value, &mut temporaries);
        let wide = |number: i128| Expr::number(Scalar::U64, number as u64, span);
        temporaries.around(long.into_iter().fold(value.clone(), |otherwise, (&first, &last)| {
            let past_first =
                to_scalar(value.clone(), Scalar::U64).binary(Op::LSub, wide(first), span);
            past_first
                .binary(Op::LULe, wide(last - first), span)
                .select(Expr::number(ty, first as u64, span), otherwise)
        }))
    }

    /// `case value:` or `default:`, which shares the label of one just before it in `out`.
    pub(super) fn case(
        &mut self,
        values: Option<&ast::Range>,
        span: Span,
        out: &mut Vec<Stmt>,
    ) -> Outcome {
        let Some(&Switch { ty, visible, .. }) = self.body.jumps.switches.last() else {
            return Err(self.error(span, "`case` and `default` must be inside a `switch`"));
        };
        let mut number = |value| {
            let value = self.value(value).and_then(|value| self.integer(value))?;
            self.whole_number(&to_scalar(value, ty), "a `case` must be a constant")
        };
        let range = values.map(|values| {
            let first = number(&values.first)?;
            Ok(first..=values.last.as_ref().map_or(Ok(first), &mut number)?)
        });
        let range = range.transpose()?;
        let (label, body) =
            (self.body.jumps.fresh(), self.zero_skipped(visible, self.body.jumps.visible, span)?);
        let Some(Switch { arms, seen, has_default, .. }) = self.body.jumps.switches.last_mut()
        else {
            return Ok(());
        };
        let is_taken = match &range {
            None => std::mem::replace(has_default, true),
            Some(range) if range.is_empty() => false,
            Some(range) => {
                let overlaps = seen
                    .range(..=range.end())
                    .next_back()
                    .is_some_and(|(_, last)| last >= range.start());
                seen.insert(*range.start(), *range.end());
                overlaps
            }
        };
        if is_taken {
            return Err(self.error(span, "this `switch` already has this case"));
        }
        let previous = out.last().and_then(Stmt::label);
        let mut arm = arms.pop_if(|last| Some(last.label) == previous).unwrap_or_else(|| {
            out.push(Stmt::Label(label));
            Arm { label, values: Vec::new(), is_default: false, body }
        });
        arm.is_default |= range.is_none();
        if let Some(range) = range {
            let listed =
                if range.end() - range.start() < MAX_LISTED_CASES { usize::MAX } else { 1 };
            arm.values.extend(range.take(listed).map(|value| ty.extend(value as u64) as i64));
        }
        arms.push(arm);
        Ok(())
    }

    /// Sets to zero the locals that a jump brings into scope.
    fn zero_skipped(
        &mut self,
        mut from: Visible,
        mut to: Visible,
        span: Span,
    ) -> Outcome<Vec<Stmt>> {
        let (jumps, mut zeroing) = (&mut self.body.jumps, Vec::new());
        while from != to {
            jumps.skipped += 1;
            if jumps.skipped > limits::SKIPPED_DECLARATIONS + 1 {
                return Err(self.report.earlier());
            } else if jumps.skipped > limits::SKIPPED_DECLARATIONS {
                let message = "jumps in this function pass over more than the limit of \
                               1,000,000 declarations";
                return Err(self.error(span, message));
            } else if from > to {
                from = jumps.declared[from - 1].1;
            } else {
                zeroing.push(labels::initialise(&self.unit, jumps.declared[to - 1].0, None));
                to = jumps.declared[to - 1].1;
            }
        }
        Ok(zeroing)
    }

    /// Leads each `goto` to its label, which may come after it.
    pub(super) fn finish_jumps(&mut self, body: &mut Vec<Stmt>) {
        let mut gotos = std::mem::take(&mut self.body.jumps.gotos);
        labels::redirect(body, &mut |label, span| {
            let (name, from) = gotos.remove(&label)?;
            let Some(&(label, to)) = self.body.jumps.labels.get(&name.text) else {
                let hint = self
                    .report
                    .suggestion(&name.text, self.body.jumps.labels.keys().map(|name| &**name));
                if !self.excused.contains(&name.text) {
                    self.error(
                        name.span,
                        format!("this function has no label `{}`{hint}", name.text),
                    );
                }
                return None;
            };
            let zeroing = self.zero_skipped(from, to, span).ok()?;
            Some(zeroing.into_iter().chain([Stmt::Goto(label, span)]).collect())
        });
    }
}
