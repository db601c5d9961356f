//! One function: its signature, and what comes before its statements.

use super::data::INLINE_BYTES;
use super::needs::is_state;
use super::syntax::{identifier, list};
use super::{Generator, context, pointer};
use crate::names::Names;
use crate::tree::{Callee, ExprKind, FuncId, Home, Label, Linkage, Stmt, Type, Var};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt::Write;

/// Writes the body of one function.
pub(super) struct Body<'a> {
    pub program: &'a Generator<'a>,
    pub id: FuncId,
    /// What the function calls to call itself.
    pub recursion: &'a str,
    pub names: Names<'a>,
    pub locals: HashMap<Var, String>,
    /// The labels that something jumps to.
    pub labels: HashSet<Label>,
    /// The bytes of stack that are left for its objects.
    pub room: u32,
    pub out: String,
}

/// A small function that calls itself is inlined into itself, while that stays below this many nodes.
const UNROLLED_NODES: usize = 800;
const MAX_UNROLLING: usize = 2;

impl Generator<'_> {
    pub(super) fn function(&self, id: FuncId) -> String {
        // LLVM never inlines a function into itself, so it is given copies to inline instead.
        let name = &self.functions[id.index()];
        let mut names = Names::inside(&self.values);
        let copies =
            (0..self.unrolling(id)).map(|_| names.claim(&format!("{name}_inlined{}", id.0)));
        let all: Vec<_> = [name.clone()].into_iter().chain(copies).collect();
        let calls = all.iter().zip(all.iter().cycle().skip(1));
        calls.map(|(name, recursion)| self.copy(id, name, recursion, &names)).collect()
    }

    fn unrolling(&self, id: FuncId) -> usize {
        let (mut nodes, mut calls, mut has_objects) = (0, 0, false);
        Stmt::each_expr(&self.unit[id].body, &mut |expr| {
            nodes += 1;
            calls += usize::from(
                matches!(expr.kind, ExprKind::Call(Callee::Function(it), _) if it == id),
            );
            has_objects |= matches!(expr.kind, ExprKind::Read(it) if self.unit[it].home == Home::Local && self.unit[it].object.is_some());
        });
        let fits = |&levels: &usize| {
            nodes * (0..=levels as u32).map(|it| calls.saturating_pow(it)).sum::<usize>()
                <= UNROLLED_NODES
        };
        if calls == 0 || has_objects || nodes > UNROLLED_NODES {
            0
        } else {
            (1..=MAX_UNROLLING).take_while(fits).count()
        }
    }

    fn copy(&self, id: FuncId, name: &str, recursion: &str, names: &Names) -> String {
        let (function, needs) = (&self.unit[id], self.usage.needs[id.index()]);
        let is_recursive = function.cycle.is_some();
        let mut body = Body {
            program: self,
            id,
            recursion,
            names: Names::inside(names),
            locals: HashMap::new(),
            labels: HashSet::new(),
            room: if is_recursive { INLINE_BYTES / 16 } else { INLINE_BYTES },
            out: String::new(),
        };
        let mut params = Vec::from_iter(function.params.iter().map(|&var| {
            let (variable, name) = (&self.unit[var], body.declare(var));
            let life = if function.returned_params.contains(&var) { "'a, " } else { "" };
            let is_assigned = variable.written && matches!(variable.ty, Type::Scalar(_));
            format!(
                "{}{name}: {}",
                if is_assigned { "mut " } else { "" },
                self.type_of(variable.ty, variable.written, life)
            )
        }));
        let returns_pointer = matches!(function.result, Type::Pointer(_));
        let (generics, g, h) =
            if returns_pointer { ("<'a, 'g: 'a, 'h: 'a>", "<'g>", "<'h>") } else { ("", "", "") };
        params.extend(is_recursive.then(|| "depth: u32".into()));
        params.extend(needs.state.then(|| format!("g: &mut Globals{g}")));
        params.extend(needs.host.then(|| format!("host: &mut Host{h}")));
        params
            .push(if function.linkage == Linkage::Library { "at: At" } else { "run: &Run" }.into());

        let is_original = name == self.functions[id.index()];
        if is_recursive && is_original {
            let own = function.params.iter().map(|var| body.locals[var].clone());
            let args = list(own.chain(context(needs, Some("depth"), "run")), |it| it);
            let at = self.at(function.span);
            _ = write!(
                body.out,
                "if run.is_deep(depth) {{ return {at}.deeper(depth, move || {name}({args})); }}"
            );
        }
        body.prologue();
        body.stmts(&function.body);
        if !matches!(function.body.last(), Some(Stmt::Return(..))) {
            let zero = body.zero(function.result, function.result_written);
            _ = write!(body.out, "Ok({zero})");
        }
        let result = self.type_of(function.result, function.result_written, "'a, ");
        let inline = if is_original {
            "#[inline]"
        } else {
            "#[cfg_attr(not(debug_assertions), inline(always))]"
        };
        let budget = self.budget(body.locals.keys().copied(), &format!("`{name}`"));
        format!(
            "{inline} pub fn {name}{generics}({}) -> Step<{result}> {{ {budget} {} }}",
            params.join(", "),
            body.out
        )
    }
}

impl Body<'_> {
    /// Gives a local its name.
    pub fn declare(&mut self, var: Var) -> String {
        let name = self.names.claim(&identifier(&self.program.unit[var].name));
        self.locals.insert(var, name.clone());
        name
    }

    fn prologue(&mut self) {
        let (program, unit) = (self.program, self.program.unit);
        let function = &unit[self.id];
        let mut globals = BTreeSet::new();
        Stmt::each_expr(&function.body, &mut |expr| {
            if let ExprKind::Read(var) = expr.kind
                && unit[var].object.is_some()
            {
                globals.insert(var);
            }
        });
        for var in globals.into_iter().filter(|&var| is_state(unit, &unit[var])) {
            let name = &program.globals[var.index()];
            _ = write!(self.out, "let {name} = {}::to(g.{name});", pointer(unit[var].written));
        }
        // A fresh binding may have a shorter lifetime, and so point to a local.
        for var in function.params.iter().filter(|&&var| unit[var].reassigned) {
            _ = write!(self.out, "let mut {0} = {0};", self.locals[var]);
        }
        Stmt::each(&function.body, &mut |stmt| {
            if let Stmt::Break(label, _) | Stmt::Continue(label, _) = stmt {
                self.labels.insert(*label);
            }
        });
        for inner in function.body.iter().flat_map(Stmt::bodies) {
            Stmt::each(inner, &mut |stmt| match stmt {
                Stmt::Declare(var, _) if unit[*var].outlives_block => self.object(*var),
                _ => {}
            });
        }
    }

    /// Declares a local array or struct, or if that is done already, sets it to zero again.
    pub fn object(&mut self, var: Var) {
        if let Some(name) = self.locals.get(&var) {
            _ = write!(self.out, "{name}.clear();");
        } else if let Some(layout) = &self.program.unit[var].object {
            let name = self.declare(var);
            self.out += &self.program.storage(&name, var, layout, &mut self.room);
            _ = write!(self.out, "let {name} = Ptr::to({name});");
        }
    }
}
