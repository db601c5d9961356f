//! One function: its signature, and what comes before its statements.

use super::data::INLINE_BYTES;
use super::needs::is_state;
use super::syntax::{identifier, list};
use super::{Generator, context, pointer, recursion};
use crate::names::Names;
use crate::tree::{ExprKind, FuncId, Label, Linkage, Stmt, Type, Var};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt::Write;

/// Writes the body of one function.
pub(super) struct Body<'a> {
    pub program: &'a Generator<'a>,
    pub id: FuncId,
    pub recursion: Recursion<'a>,
    pub names: Names<'a>,
    pub locals: HashMap<Var, String>,
    /// The labels that something jumps to.
    pub labels: HashSet<Label>,
    /// The bytes of stack that are left for its objects.
    pub room: u32,
    pub out: String,
}

/// A call from a function to itself.
#[derive(Clone, Copy)]
pub(super) struct Recursion<'a> {
    pub name: &'a str,
    pub depth: &'a str,
    /// A tail call goes back to the top instead.
    pub loops: bool,
}

impl Generator<'_> {
    /// The function, and any copies of it.
    pub(super) fn function(&self, id: FuncId) -> String {
        let (name, mut names) = (&self.functions[id.index()], Names::inside(&self.values));
        let recursion::Plan { looping, copies, base_cases } = recursion::plan(self.unit, id);
        let whole =
            (looping.as_ref().unwrap_or(&self.unit[id].body), "depth + 1", looping.is_some());
        let partial = base_cases.iter().map(|body| (body, "depth", false));
        let bodies = Vec::from_iter(std::iter::repeat_n(whole, 1 + copies).chain(partial));
        let copies = bodies[1..].iter().map(|_| names.claim(&format!("{name}_inlined{}", id.0)));
        let all = Vec::from_iter([name.clone()].into_iter().chain(copies).chain([name.clone()]));
        let copies = all.windows(2).zip(bodies).map(|(pair, (body, depth, loops))| {
            self.copy(id, &pair[0], body, Recursion { name: &pair[1], depth, loops }, &names)
        });
        copies.collect()
    }

    fn copy(
        &self,
        id: FuncId,
        name: &str,
        stmts: &[Stmt],
        recursion: Recursion,
        names: &Names,
    ) -> String {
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
        if recursion.loops {
            let own = function.params.iter().map(|var| &*body.locals[var]).chain(["depth"]);
            body.out += &String::from_iter(own.map(|it| format!("let mut {it} = {it};")));
        }
        body.prologue();
        let start = body.out.len();
        body.stmts(stmts);
        if !matches!(stmts.last(), Some(Stmt::Return(..))) {
            let zero = body.zero(function.result, function.result_written);
            _ = write!(body.out, "Ok({zero})");
        }
        if recursion.loops {
            body.out.insert_str(start, "'again: loop { return {");
            body.out += "}; }";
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
