//! Turns `goto` into loops and labelled blocks.
//!
//! ```text
//! a; goto l; b; l: c;        →    l: { a; break l; b; } c;
//! l: a; goto l; b;           →    l: loop { a; continue l; break l; } b;
//! ```
//!
//! The smallest list that holds some labels and every jump to them is cut into parts, each of which
//! ends in a jump. Parts that can all reach one another become a loop, and a jump forwards leaves
//! a block. Only a loop with several entries needs a variable, which names the entry to take.

use crate::Span;
use crate::tree::{Expr, ExprKind, FuncId, Label, Stmt, Type, Var};
use cminus_runtime::call_groups;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::{mem, slice};

/// With more parts side by side their blocks would nest too deeply, so they go by the variable.
const MAX_PARTS: usize = 600;
/// A part with one way in moves there, unless that is this deep in other statements.
const MAX_MOVED_DEPTH: u32 = 24;

/// Removes the labels from a function. `entry` is an `int`, which it declares if it needs one.
pub fn structure(body: &mut Vec<Stmt>, entry: Var, span: Span) {
    let mut structurer =
        Structurer { jumps: HashMap::new(), last_label: 0, entry, has_used_entry: false, span };
    Stmt::each(body, &mut |stmt| match stmt {
        Stmt::Goto(label, _) => *structurer.jumps.entry(*label).or_default() += 1,
        Stmt::Label(label) | Stmt::Loop(label, ..) | Stmt::Block(Some(label), _) => {
            structurer.last_label = structurer.last_label.max(label.0);
        }
        _ => {}
    });
    structurer.list(body);
    if structurer.has_used_entry {
        body.insert(0, Stmt::Declare(entry, None));
    }
}

struct Structurer {
    /// How many jumps there are to each label.
    jumps: HashMap<Label, u32>,
    last_label: u32,
    entry: Var,
    has_used_entry: bool,
    span: Span,
}

/// What some statements have of one label.
#[derive(Default)]
struct Traffic {
    is_held: bool,
    jumps: u32,
}

/// Statements that are entered only at the top, and end in a jump.
struct Part {
    label: Label,
    body: Vec<Stmt>,
}

impl Structurer {
    fn fresh(&mut self) -> Label {
        self.last_label += 1;
        Label(self.last_label)
    }

    fn goto(&self, label: Label) -> Stmt {
        Stmt::Goto(label, self.span)
    }

    /// Structures what it can of `list`, and gives the labels that also concern other statements.
    fn list(&mut self, list: &mut Vec<Stmt>) -> BTreeMap<Label, Traffic> {
        list.retain(|stmt| !matches!(stmt, Stmt::Label(label) if !self.jumps.contains_key(label)));
        let mut open = BTreeMap::<Label, Traffic>::new();
        for stmt in list.iter_mut() {
            match stmt {
                Stmt::Label(label) => open.entry(*label).or_default().is_held = true,
                Stmt::Goto(label, _) => open.entry(*label).or_default().jumps += 1,
                _ => {}
            }
            for (label, inner) in stmt.bodies_mut().into_iter().flat_map(|body| self.list(body)) {
                let traffic = open.entry(label).or_default();
                traffic.is_held |= inner.is_held;
                traffic.jumps += inner.jumps;
            }
        }
        let held = open.iter().filter(|(_, traffic)| traffic.is_held);
        let held = BTreeSet::from_iter(held.map(|(&label, _)| label));
        if held.iter().all(|label| open[label].jumps == self.jumps[label]) {
            open.retain(|_, traffic| !traffic.is_held);
            self.region(list, &held);
        }
        open
    }

    /// Structures the stretch of `list` that holds `labels`, and all the jumps to them.
    fn region(&mut self, list: &mut Vec<Stmt>, labels: &BTreeSet<Label>) {
        let is_involved = |stmt: &Stmt| {
            let stmt = slice::from_ref(stmt);
            Stmt::holds_label(stmt) || targets(stmt).iter().any(|label| labels.contains(label))
        };
        let Some(first) = labels.first().and_then(|_| list.iter().position(is_involved)) else {
            return;
        };
        let after = list.split_off(list.iter().rposition(is_involved).unwrap_or(first) + 1);
        let mut parts = vec![Part { label: self.fresh(), body: Vec::new() }];
        self.cut(list.split_off(first), &mut parts);

        // A label at the very end is the end of the region's block.
        let end = match parts.pop_if(|last| last.body.is_empty()) {
            Some(last) => last.label,
            None => {
                let end = self.fresh();
                self.close(&mut parts, end);
                end
            }
        };
        let body = self.arrange(parts);
        list.extend(block(end, body));
        list.extend(after);
    }

    /// Ends the last part, which goes on at `label` if it runs to its end.
    fn close(&self, parts: &mut [Part], label: Label) {
        if let Some(last) = parts.last_mut().filter(|last| !Stmt::jumps_away(&last.body)) {
            last.body.push(self.goto(label));
        }
    }

    /// Ends the last part with a jump to `next`, and begins the part `label`.
    fn begin(&self, parts: &mut Vec<Part>, next: Label, label: Label) {
        self.close(parts, next);
        parts.push(Part { label, body: Vec::new() });
    }

    /// Adds `stmts` to `parts`, and takes apart those that have labels in them.
    fn cut(&mut self, stmts: Vec<Stmt>, parts: &mut Vec<Part>) {
        let push = |parts: &mut Vec<Part>, stmt| {
            parts.last_mut().expect("a region has a first part").body.push(stmt);
        };
        for mut stmt in stmts {
            if !Stmt::holds_label(slice::from_ref(&stmt)) {
                push(parts, stmt);
                continue;
            }
            let end = if let Stmt::Label(label) = stmt { label } else { self.fresh() };
            match stmt {
                Stmt::Label(_) => {}
                Stmt::Block(label, mut body) => {
                    replace(&mut body, &mut |stmt| {
                        matches!(stmt, Stmt::Break(to, _) if Some(*to) == label)
                            .then(|| vec![self.goto(end)])
                    });
                    self.cut(body, parts);
                }
                Stmt::Loop(label, condition, mut body) => {
                    replace(&mut body, &mut |stmt| match stmt {
                        Stmt::Break(to, _) if *to == label => Some(vec![self.goto(end)]),
                        Stmt::Continue(to, _) if *to == label => Some(vec![self.goto(label)]),
                        _ => None,
                    });
                    self.begin(parts, label, label);
                    if let Some(condition) = condition {
                        push(parts, Stmt::If(vec![(condition, vec![])], vec![self.goto(end)]));
                    }
                    self.cut(body, parts);
                    self.close(parts, label);
                }
                _ => {
                    let mut branches = Vec::new();
                    for body in stmt.bodies_mut().into_iter().filter(|body| Stmt::holds_label(body))
                    {
                        let label = self.fresh();
                        branches
                            .push(Part { label, body: mem::replace(body, vec![self.goto(label)]) });
                    }
                    push(parts, stmt);
                    for branch in branches {
                        self.begin(parts, end, branch.label);
                        self.cut(branch.body, parts);
                    }
                }
            }
            self.begin(parts, end, end);
        }
    }

    /// The statements that run `parts`, from the first, which none of them jumps to.
    fn arrange(&mut self, parts: Vec<Part>) -> Vec<Stmt> {
        let mut groups = self.groups(merged(parts));
        let place_of: HashMap<Label, usize> =
            groups.iter().map(|group| group[0].label).zip(0..).collect();
        let mut first_jump = vec![None; groups.len()];
        let mut is_loop = vec![false; groups.len()];
        for (place, group) in groups.iter().enumerate() {
            for label in group.iter().flat_map(|part| targets(&part.body)) {
                match place_of.get(&label) {
                    Some(&target) if target == place => is_loop[place] = true,
                    Some(&target) => _ = first_jump[target].get_or_insert(place),
                    None => {}
                }
            }
        }

        /// Finished statements, and the last group that they cover.
        struct Done {
            last: usize,
            stmts: Vec<Stmt>,
        }
        let mut done = Vec::<Done>::new();
        for (place, mut group) in groups.drain(..).enumerate() {
            let label = group[0].label;
            if let Some(first) = first_jump[place] {
                let inside = done.drain(done.partition_point(|done| done.last < first)..);
                let stmts = block(label, inside.flat_map(|done| done.stmts).collect());
                done.push(Done { last: place - 1, stmts });
            }
            let stmts = if is_loop[place] {
                let again = self.fresh();
                for part in &mut group {
                    redirect(&mut part.body, label, Stmt::Continue(again, self.span));
                }
                let mut body = self.arrange(group);
                drop_last(&mut body, &|stmt| matches!(stmt, Stmt::Continue(to, _) if *to == again));
                vec![Stmt::Loop(again, None, body)]
            } else {
                group.into_iter().flat_map(|part| part.body).collect()
            };
            done.push(Done { last: place, stmts });
        }
        done.into_iter().flat_map(|done| done.stmts).collect()
    }

    /// Sorts parts into those that can all reach one another, so that no jump leads to an earlier
    /// group, and each is entered only at its first part.
    fn groups(&mut self, parts: Vec<Part>) -> Vec<Vec<Part>> {
        let number_of: HashMap<Label, FuncId> =
            parts.iter().map(|part| part.label).zip((0..).map(FuncId)).collect();
        let successors = |part: &Part| -> Vec<FuncId> {
            targets(&part.body)
                .iter()
                .rev()
                .filter_map(|label| number_of.get(label).copied())
                .collect()
        };
        let graph: Vec<_> = parts.iter().map(successors).collect();
        let mut members = call_groups(&graph);
        members.reverse();
        let mut is_entry = vec![false; parts.len()];
        if members.len() > MAX_PARTS {
            members = vec![vec![FuncId(0)], (1..parts.len() as u32).map(FuncId).collect()];
            is_entry.fill(true);
        }
        is_entry[0] = true;
        for group in &members {
            let inside = BTreeSet::from_iter(group);
            for next in group.iter().flat_map(|part| &graph[part.index()]) {
                is_entry[next.index()] |= !inside.contains(next);
            }
        }

        let mut parts: Vec<_> = parts.into_iter().map(Some).collect();
        let mut head_of = HashMap::new();
        let mut groups = Vec::new();
        let mut heads = Vec::new();
        for mut group in members {
            group.sort_by_key(|part| (!is_entry[part.index()], *part));
            let entries = group.iter().filter(|part| is_entry[part.index()]).count();
            let group: Vec<_> =
                group.iter().filter_map(|part| parts[part.index()].take()).collect();
            let head = (entries > 1).then(|| self.head(&group[..entries]));
            if let Some(head) = &head {
                head_of.extend(group[..entries].iter().map(|part| (part.label, head.label)));
            }
            groups.push(group);
            heads.push(head);
        }
        for (group, head) in groups.iter_mut().zip(heads) {
            for part in group.iter_mut().filter(|_| !head_of.is_empty()) {
                replace(&mut part.body, &mut |stmt| {
                    let Stmt::Goto(label, _) = stmt else { return None };
                    let jump = self.goto(*head_of.get(label)?);
                    let choice =
                        Expr::int(label.0 as i32, self.span).assign_to(self.entry, self.span);
                    Some(vec![Stmt::Expr(choice), jump])
                });
            }
            group.splice(..0, head);
        }
        groups
    }

    /// The part that goes on to the one of `entries` that the variable names.
    fn head(&mut self, entries: &[Part]) -> Part {
        self.has_used_entry = true;
        let arm = |part: &Part| (vec![part.label.0.into()], vec![self.goto(part.label)]);
        let chosen = Expr::new(ExprKind::Read(self.entry), Type::INT, self.span);
        let arms = entries[1..].iter().map(arm).collect();
        let body = vec![Stmt::Switch(chosen, arms, vec![self.goto(entries[0].label)])];
        Part { label: self.fresh(), body }
    }
}

/// The label of each `goto` in `list`.
fn targets(list: &[Stmt]) -> Vec<Label> {
    let mut labels = Vec::new();
    Stmt::each(list, &mut |stmt| {
        if let Stmt::Goto(label, _) = stmt {
            labels.push(*label);
        }
    });
    labels
}

/// Replaces each statement in `list`, at any depth, for which `with` has others.
fn replace(list: &mut Vec<Stmt>, with: &mut impl FnMut(&Stmt) -> Option<Vec<Stmt>>) {
    for mut stmt in mem::take(list) {
        stmt.bodies_mut().into_iter().for_each(|body| replace(body, with));
        match with(&stmt) {
            Some(others) => list.extend(others),
            None => list.push(stmt),
        }
    }
}

fn redirect(list: &mut Vec<Stmt>, label: Label, jump: Stmt) {
    replace(list, &mut |stmt| {
        matches!(stmt, Stmt::Goto(to, _) if *to == label).then(|| vec![jump.clone()])
    });
}

/// Removes the jumps at the end of `list` that lead where it would go anyway.
fn drop_last(list: &mut Vec<Stmt>, is_needless: &impl Fn(&Stmt) -> bool) {
    list.pop_if(|last| is_needless(last));
    if let Some(last) = list.last_mut().filter(|last| !matches!(last, Stmt::Loop(..))) {
        last.bodies_mut().into_iter().for_each(|body| drop_last(body, is_needless));
    }
}

/// `body`, in which a jump to `label` goes to its end.
fn block(label: Label, mut body: Vec<Stmt>) -> Vec<Stmt> {
    drop_last(&mut body, &|stmt| matches!(stmt, Stmt::Goto(to, _) if *to == label));
    if !targets(&body).contains(&label) {
        return body;
    }
    redirect(&mut body, label, Stmt::Break(label, Span::default()));
    vec![Stmt::Block(Some(label), body)]
}

/// Drops the parts that cannot be reached, and moves each that has one way in to there.
fn merged(parts: Vec<Part>) -> Vec<Part> {
    let order: Vec<Label> = parts.iter().map(|part| part.label).collect();
    let mut bodies: HashMap<_, _> = parts.into_iter().map(|part| (part.label, part.body)).collect();
    let mut ways_in = HashMap::<Label, u32>::new();
    let mut pending = vec![order[0]];
    while let Some(label) = pending.pop() {
        let Some(body) = bodies.get(&label) else { continue };
        let ways = ways_in.entry(label).or_default();
        *ways += 1;
        pending.extend(if *ways == 1 { targets(body) } else { Vec::new() });
    }

    let mut kept = HashMap::new();
    let mut pending = vec![order[0]];
    while let Some(label) = pending.pop() {
        if let Some(body) = bodies.remove(&label) {
            let mut take = |label, depth| {
                let moves = ways_in.get(&label) == Some(&1) && depth < MAX_MOVED_DEPTH;
                pending.extend((!moves).then_some(label));
                moves.then(|| bodies.remove(&label)).flatten()
            };
            kept.insert(label, with_moved(body, 0, &mut take));
        }
    }
    order.into_iter().filter_map(|label| Some(Part { label, body: kept.remove(&label)? })).collect()
}

/// `list`, with what `take` gives in place of each `goto`.
fn with_moved(
    mut list: Vec<Stmt>,
    depth: u32,
    take: &mut impl FnMut(Label, u32) -> Option<Vec<Stmt>>,
) -> Vec<Stmt> {
    let mut done = Vec::new();
    list.reverse();
    while let Some(mut stmt) = list.pop() {
        if let Stmt::Goto(label, _) = stmt
            && let Some(moved) = take(label, depth)
        {
            list.extend(moved.into_iter().rev());
            continue;
        }
        for body in stmt.bodies_mut() {
            *body = with_moved(mem::take(body), depth + 1, take);
        }
        done.push(stmt);
    }
    done
}
