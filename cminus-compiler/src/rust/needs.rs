//! Which parts of a program are used, and what each function needs from its caller.

use super::flow::Flow;
use super::graph::reach;
use super::program::Program;
use crate::tree::{
    Callee, Expr, ExprKind, FuncId, Home, ImportId, Item, Linkage, Scalar, Stmt, Target, Type, Var,
};
use cminus_runtime::Primitive;
use std::collections::BTreeSet;

/// What a function, or anything that it calls, does. This much is known before its pointers are.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    pub console: bool,
    /// It really uses the console, and does not just share code with `printf`, as `sprintf` does.
    pub streams: bool,
    pub math: bool,
    pub allocates: bool,
    pub frees: bool,
    /// It may call a closure that Rust lends.
    pub callbacks: bool,
    /// It calls an import.
    imports: bool,
}

impl Needs {
    fn or(self, other: Self) -> Self {
        Self {
            console: self.console || other.console,
            streams: self.streams || other.streams,
            math: self.math || other.math,
            allocates: self.allocates || other.allocates,
            frees: self.frees || other.frees,
            callbacks: self.callbacks || other.callbacks,
            imports: self.imports || other.imports,
        }
    }

    fn add(&mut self, primitive: Primitive) {
        use Primitive::*;
        let is_console = matches!(primitive, PrintI | PrintB | PutInt | PutChar | Print | Send)
            || matches!(primitive, GetChar | PeekChar | PeekAhead | Receive);
        self.console |= is_console;
        self.streams |= is_console;
        self.math |= primitive == Fma;
        self.allocates |= matches!(primitive, Allocate | Reallocate | Free | Mark | Alloca);
        self.frees |= primitive.ends_objects();
    }
}

/// What the functions that Rust calls can reach.
#[derive(Default)]
pub struct Usage {
    pub globals: BTreeSet<Var>,
    /// The objects whose addresses are in the first values of those.
    pub linked: BTreeSet<Var>,
    pub imports: BTreeSet<ImportId>,
    /// The variables that are assigned after their declarations.
    pub assigned: BTreeSet<Var>,
    /// For each function, the objects that it declares.
    pub objects: Vec<Vec<Var>>,
    /// For each function, and for them all.
    pub needs: Vec<Needs>,
    pub all: Needs,
}

impl Usage {
    pub fn of(program: &Program) -> Self {
        let count = program.functions.len();
        let mut usage = Self {
            objects: vec![Vec::new(); count],
            needs: vec![Needs::default(); count],
            ..Self::default()
        };
        for group in &program.groups {
            let mut sum = Needs::default();
            for &id in group {
                Stmt::each_expr(&program[id].body, &mut |expr| usage.add(program, expr, &mut sum));
                Stmt::each(&program[id].body, &mut |stmt| match stmt {
                    Stmt::Declare(var, _) if program[*var].object.is_some() => {
                        usage.objects[id.index()].push(*var)
                    }
                    _ => {}
                });
            }
            sum.streams &= !group.iter().all(|&id| is_conversion(program, id));
            group.iter().for_each(|id| usage.needs[id.index()] = sum);
            usage.all = usage.all.or(sum);
        }
        let linked = |var: Var| {
            program[var].image.links.iter().filter_map(|link| match link.target {
                Target::Global(target) => Some(target),
                Target::Function(_) => None,
            })
        };
        let all = (0..program.variable_count() as u32).map(Var);
        let links = all.flat_map(|var| linked(var).map(move |target| (var, target)));
        usage.globals = reach(usage.globals, links);
        usage.linked = usage.globals.iter().flat_map(|&var| linked(var)).collect();
        usage
    }

    fn add(&mut self, program: &Program, expr: &Expr, sum: &mut Needs) {
        self.globals.extend(global_in(program, expr));
        match expr.kind {
            ExprKind::Assign(var, _) => _ = self.assigned.insert(var),
            ExprKind::Unary(op, _) | ExprKind::Binary(op, ..) => sum.math |= op.is_math(),
            ExprKind::Call(Callee::Function(callee), ref args) => {
                let needs = self.needs[callee.index()];
                *sum = sum.or(needs);
                sum.streams |=
                    needs.console && is_conversion(program, callee) && is_to_console(args);
            }
            ExprKind::Call(Callee::Import(import), _) => {
                self.imports.insert(import);
                sum.imports = true;
                sum.allocates |= program.unit[import].has_caller;
            }
            ExprKind::Call(Callee::Pointer, _) => sum.callbacks |= program.calls_back(expr),
            ExprKind::Call(Callee::Primitive(primitive), _) => sum.add(primitive),
            _ => {}
        }
    }

    /// Whether a global is made when the program starts, instead of being a Rust constant.
    pub fn is_state(&self, flow: &Flow, var: Var) -> bool {
        let variable = &flow.holdings.program[var];
        variable.home == Home::Global
            && if variable.object.is_some() {
                !flow.is_constant(var)
            } else {
                self.assigned.contains(&var)
            }
    }
}

/// Whether it is one of the library's own functions that take a text first, as the conversions of
/// `printf` and `scanf` do. Those use the console only in place of a text.
fn is_conversion(program: &Program, id: FuncId) -> bool {
    let function = &program[id];
    let first = function.params.first().and_then(|&var| program[var].items());
    function.linkage == Linkage::Library
        && function.name.starts_with("__")
        && first == Some(Item::Scalar(Scalar::Char))
}

/// Whether a conversion is given null for its text, and not merely asked to count.
fn is_to_console(args: &[Expr]) -> bool {
    let is_zero = |arg: &Expr| matches!(arg.kind, ExprKind::Const(0));
    args.first().is_some_and(is_zero) && !args.get(1).is_some_and(is_zero)
}

/// The global that `expr` itself names.
pub fn global_in(program: &Program, expr: &Expr) -> Option<Var> {
    let (ExprKind::Read(var) | ExprKind::Assign(var, _) | ExprKind::Clear(var)) = expr.kind else {
        return None;
    };
    (program[var].home != Home::Local).then_some(var)
}

/// The parameters that follow a function's own.
#[derive(Clone, Copy, Default)]
pub struct Context {
    /// `g`, the globals that change.
    pub state: bool,
    /// `host`: the console, `extern` arrays, and the Rust that it may call.
    pub host: bool,
    /// `heap`
    pub heap: bool,
}

impl Context {
    /// That of each function.
    pub fn of_all(program: &Program, usage: &Usage, flow: &Flow) -> Vec<Self> {
        let lends_externs =
            flow.objects_with_entries().any(|var| program[var].home == Home::Extern);
        let mut contexts = vec![Self::default(); program.functions.len()];
        for group in &program.groups {
            let mut sum = Self::default();
            for &id in group {
                sum.add_own(id, usage, flow);
                for callee in program.callees[id.index()].iter().map(|id| contexts[id.index()]) {
                    sum.state |= callee.state;
                    sum.host |= callee.host;
                    sum.heap |= callee.heap;
                }
            }
            sum.heap = flow.has_heap && (sum.heap || sum.host && lends_externs);
            group.iter().for_each(|id| contexts[id.index()] = sum);
        }
        contexts
    }

    fn add_own(&mut self, id: FuncId, usage: &Usage, flow: &Flow) {
        let program = flow.holdings.program;
        let needs = usage.needs[id.index()];
        let is_closure = program.unit.closure.is_some();
        // Output is flushed before an import runs, in case that prints too.
        let holds_imports = is_closure || program.unit.options.has_host;
        self.host |= needs.console
            || needs.callbacks
            || needs.imports && (holds_imports || usage.all.console);
        self.heap |= needs.allocates
            || needs.callbacks
            || usage.objects[id.index()].iter().any(|&var| flow.has_entry(var))
            || program[id].params.iter().any(|&var| program[var].ty == Type::POINTER);
        Stmt::each_expr(&program[id].body, &mut |expr| {
            if let Some(var) = global_in(program, expr) {
                self.state |= usage.is_state(flow, var);
                self.host |= program[var].home == Home::Extern
                    && (is_closure || program[var].object.is_some());
            }
            self.heap |= expr.ty == Type::POINTER
                && match &expr.kind {
                    ExprKind::Read(var) | ExprKind::Assign(var, _) => {
                        program[*var].home != Home::Local && program[*var].object.is_none()
                    }
                    ExprKind::Offset(base, index, _) => flow.holdings.is_far(base, index),
                    kind => matches!(
                        kind,
                        ExprKind::Load(..) | ExprKind::Convert(_) | ExprKind::Call(..)
                    ),
                };
        });
    }
}
