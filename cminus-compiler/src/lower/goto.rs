//! Turns `goto` into blocks and loops.
//!
//! The checker writes a label as an empty block, and a `goto` as a `break` to that block from
//! wherever it stands. Here each block grows until it holds its `break`s:
//!
//! ```text
//! a; goto l; b; l: c;        →    l: { a; break l; b; } c;
//! l: a; goto l; b;           →    l: loop { a; continue l; break l; } b;
//! ```
//!
//! That cannot enter a statement, or the middle of such a loop. The last resort is a variable that
//! names the label being sought, and a `switch` on it in each list on the way there.

use crate::Span;
use crate::tree::{Expr, ExprKind, Label, Stmt, Type, Unit, Var};
use cminus_runtime::Op;
use std::collections::{BTreeMap, HashMap};

/// With more labels in one list, their blocks would nest too deeply.
const MAX_NESTED_LABELS: usize = 64;

pub fn mark(label: Label) -> Stmt {
    Stmt::Block(Some(label), Vec::new())
}

pub fn label_of(stmt: &Stmt) -> Option<Label> {
    if let Stmt::Block(label, body) = stmt { label.filter(|_| body.is_empty()) } else { None }
}

/// Replaces each `break` in `list` for which `with` has other statements.
pub fn redirect(list: &mut Vec<Stmt>, with: &mut impl FnMut(Label, Span) -> Option<Vec<Stmt>>) {
    for mut stmt in std::mem::take(list) {
        stmt.bodies_mut().into_iter().for_each(|body| redirect(body, with));
        match stmt {
            Stmt::Break(label, span) if let Some(others) = with(label, span) => list.extend(others),
            _ => list.push(stmt),
        }
    }
}

/// A statement that gives `var` the value that it has when declared with `value`.
pub fn initialise(unit: &Unit, var: Var, value: Option<Expr>) -> Stmt {
    let (ty, span) = (unit[var].ty, unit[var].span);
    Stmt::Expr(match (value, ty) {
        (None, Type::Pointer(_)) if unit[var].object.is_some() => {
            Expr::new(ExprKind::Clear(var), Type::Void, span)
        }
        (value, _) => value.unwrap_or_else(|| Expr::zero(ty, span)).assign_to(var, span),
    })
}

/// Moves the variables that `list` itself declares to `hoisted`, for the start of the function.
pub fn hoist(unit: &Unit, list: &mut [Stmt], hoisted: &mut Vec<Var>) {
    for stmt in list {
        if let Stmt::Declare(var, value) = stmt {
            hoisted.push(*var);
            *stmt = initialise(unit, *var, value.take());
        }
    }
}

/// Removes the labels from one function.
pub struct Structurer<'a> {
    pub unit: &'a Unit,
    pub hoisted: &'a mut Vec<Var>,
    /// The number of labels in use.
    pub labels: &'a mut u32,
    /// An `int` that holds the label being sought, and 0 the rest of the time.
    pub sought: Var,
    pub span: Span,
    pub jumps: HashMap<Label, u32>,
}

/// The labels that a statement holds or jumps to, as long as one is also used outside it.
type Open = BTreeMap<Label, Traffic>;

#[derive(Clone, Copy, Default)]
struct Traffic {
    /// The place of the statement that holds the label.
    home: Option<usize>,
    jumps: u32,
    /// The places of the first and last statements that jump to it.
    first: usize,
    last: usize,
}

impl Structurer<'_> {
    pub fn run(mut self, body: &mut Vec<Stmt>) {
        let mut jumps = HashMap::<Label, u32>::new();
        Stmt::each(body, &mut |stmt| self.jumps.extend(label_of(stmt).map(|label| (label, 0))));
        Stmt::each(body, &mut |stmt| {
            if let Stmt::Break(label, _) = stmt {
                *jumps.entry(*label).or_default() += 1;
            }
        });
        self.jumps =
            jumps.into_iter().filter(|(label, _)| self.jumps.contains_key(label)).collect();
        self.list(body);
    }

    fn fresh(&mut self) -> Label {
        *self.labels += 1;
        Label(*self.labels)
    }

    fn list(&mut self, list: &mut Vec<Stmt>) -> Open {
        list.retain(|stmt| label_of(stmt).is_none_or(|label| self.jumps.contains_key(&label)));
        let mut open = Open::new();
        for (place, stmt) in list.iter_mut().enumerate() {
            for (label, inner) in self.stmt(stmt) {
                let traffic = open.entry(label).or_default();
                traffic.home = inner.home.map(|_| place).or(traffic.home);
                if inner.jumps > 0 {
                    traffic.first = if traffic.jumps == 0 { place } else { traffic.first };
                    (traffic.last, traffic.jumps) = (place, traffic.jumps + inner.jumps);
                }
            }
        }
        let held: Vec<_> =
            open.iter().filter_map(|(&label, it)| Some((label, it.home?, *it))).collect();
        if !held.is_empty() {
            open.retain(|label, it| it.home.is_none() || it.jumps < self.jumps[label]);
            hoist(self.unit, list, self.hoisted);
            let is_local = |&(label, home, _): &(Label, usize, Traffic)| {
                !open.contains_key(&label) && label_of(&list[home]).is_some()
            };
            let can_nest = held.len() <= MAX_NESTED_LABELS && held.iter().all(is_local);
            match can_nest.then(|| loops(&held)).flatten() {
                Some(loops) => self.nest(list, &held, &loops),
                None => self.dispatch(list, &held, &open),
            }
        }
        open
    }

    /// Structures the lists in `stmt`, and lets a search for a label in them pass its conditions.
    fn stmt(&mut self, stmt: &mut Stmt) -> Open {
        if let Some(label) = label_of(stmt) {
            return Open::from([(label, Traffic { home: Some(0), ..Traffic::default() })]);
        }
        if let Stmt::Break(label, _) = stmt
            && self.jumps.contains_key(label)
        {
            return Open::from([(*label, Traffic { jumps: 1, ..Traffic::default() })]);
        }
        let inner: Vec<Open> = stmt.bodies_mut().into_iter().map(|body| self.list(body)).collect();
        let held = |open: &Open| {
            Vec::from_iter(open.iter().filter(|it| it.1.home.is_some()).map(|it| *it.0))
        };
        if inner.iter().any(|open| !held(open).is_empty()) {
            for (condition, open) in stmt.exprs_mut().into_iter().zip(&inner) {
                let usual = self.seeks(Label(0)).and(condition.clone());
                *condition =
                    held(open).into_iter().fold(usual, |it, label| it.or(self.seeks(label)));
            }
        }
        let mut all = Open::new();
        for (label, traffic) in inner.into_iter().flatten() {
            let sum = all.entry(label).or_default();
            (sum.home, sum.jumps) = (sum.home.or(traffic.home), sum.jumps + traffic.jumps);
        }
        all
    }

    fn nest(
        &mut self,
        list: &mut Vec<Stmt>,
        held: &[(Label, usize, Traffic)],
        loops: &[(usize, usize)],
    ) {
        // Each finished statement, with the last place that it covers.
        let mut done = Vec::<(usize, Stmt)>::new();
        let take = |done: &mut Vec<(usize, Stmt)>, from: usize| -> Vec<Stmt> {
            done.drain(done.partition_point(|it| it.0 < from)..).map(|it| it.1).collect()
        };
        let mut begun = Vec::new();
        for (place, stmt) in std::mem::take(list).into_iter().enumerate() {
            match held.iter().find(|it| it.1 == place) {
                None => done.push((place, stmt)),
                Some(&(label, _, traffic)) => {
                    if traffic.first < place {
                        let block = Stmt::Block(Some(label), take(&mut done, traffic.first));
                        done.push((place - 1, block));
                    }
                    begun.extend(loops.iter().find(|it| it.0 == place).map(|it| (label, *it)));
                }
            }
            while let Some((label, (start, _))) = begun.pop_if(|(_, (_, end))| *end == place) {
                let (mut body, again) = (take(&mut done, start), self.fresh());
                redirect(&mut body, &mut |to, span| {
                    (to == label).then(|| vec![Stmt::Continue(again, span)])
                });
                body.push(Stmt::Break(again, self.span));
                done.push((place, Stmt::Loop(again, None, body)));
            }
        }
        *list = take(&mut done, 0);
    }

    /// Cuts `list` before each statement that holds a label, into the arms of a `switch`.
    fn dispatch(&mut self, list: &mut Vec<Stmt>, held: &[(Label, usize, Traffic)], open: &Open) {
        let mut entries = BTreeMap::<usize, Vec<i64>>::new();
        held.iter()
            .for_each(|&(label, home, _)| entries.entry(home).or_default().push(label.0.into()));
        if self.hoisted.first() != Some(&self.sought) {
            self.hoisted.insert(0, self.sought);
        }
        let again = self.fresh();
        let mut arms = vec![(Vec::new(), Vec::new())];
        for (place, stmt) in std::mem::take(list).into_iter().enumerate() {
            let last = arms.len() - 1;
            let Some(mut values) = entries.remove(&place) else {
                arms[last].1.push(stmt);
                continue;
            };
            let next = label_of(&stmt).unwrap_or_else(|| self.fresh());
            arms[last].1.extend(self.jump(next, again));
            let found = vec![self.seek(Label(0))];
            if label_of(&stmt).is_some() {
                arms.push((values, found));
            } else {
                values.push(next.0.into());
                arms.push((values, vec![Stmt::If(vec![(self.seeks(next), found)], vec![]), stmt]));
            }
        }
        let (_, first) = arms.remove(0);
        let switch = Stmt::Switch(self.read_sought(), arms, first);
        let mut body = vec![switch, Stmt::Break(again, self.span)];
        let is_settled =
            |to| held.binary_search_by_key(&to, |it| it.0).is_ok() && !open.contains_key(&to);
        redirect(&mut body, &mut |to, _| is_settled(to).then(|| self.jump(to, again)));
        list.push(Stmt::Loop(again, None, body));
    }

    fn read_sought(&self) -> Expr {
        Expr::new(ExprKind::Read(self.sought), Type::INT, self.span)
    }

    fn seeks(&self, label: Label) -> Expr {
        self.read_sought().binary(Op::Eq, Expr::int(label.0 as i32, self.span), self.span)
    }

    fn seek(&self, label: Label) -> Stmt {
        Stmt::Expr(Expr::int(label.0 as i32, self.span).assign_to(self.sought, self.span))
    }

    fn jump(&self, label: Label, dispatcher: Label) -> Vec<Stmt> {
        vec![self.seek(label), Stmt::Continue(dispatcher, self.span)]
    }
}

/// The first and last place of the loop for each label that is jumped back to, stretched so that
/// they nest. `None` if a jump would enter one of them.
fn loops(held: &[(Label, usize, Traffic)]) -> Option<Vec<(usize, usize)>> {
    let backward = held.iter().filter(|(_, home, traffic)| traffic.last > *home);
    let mut loops: Vec<_> = backward.map(|(_, home, traffic)| (*home, traffic.last)).collect();
    loops.sort_unstable();
    for outer in (0..loops.len()).rev() {
        for inner in outer + 1..loops.len() {
            if loops[inner].0 <= loops[outer].1 {
                loops[outer].1 = loops[outer].1.max(loops[inner].1);
            }
        }
    }
    let enters = |&(_, home, traffic): &(Label, usize, Traffic)| {
        loops.iter().any(|&(start, end)| traffic.first < start && start < home && home <= end)
    };
    (!held.iter().any(enters)).then_some(loops)
}
