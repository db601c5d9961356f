//! The checker: the only place that knows C's rules. It turns the syntax tree into the typed tree.

mod assign;
mod bit_field;
mod call;
mod constant;
mod convert;
mod declarator;
mod declare;
mod entries;
mod entry;
mod enums;
mod exports;
mod expr;
mod format;
mod function;
mod imports;
mod initializer;
mod jumps;
mod library;
mod operator;
mod place;
mod printf;
mod record;
mod scanf;
mod scope;
mod stmt;
mod strings;
mod types;

use crate::ast::{self, StmtKind};
use crate::diagnostic::{Report, Reported};
use crate::tree::{Expr, ExprKind, FuncId, Home, Item, Unit, Var, Variable};
use crate::{Form, Span, lower};
use function::{Body, Prototype};
use scope::{Linked, Scope};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use types::Ty;

/// The name of every variable that the checker makes up, and of every string literal.
pub const TEMPORARY: &str = "tmp";
pub const LITERAL: &str = "$text";

pub struct Checker<'a> {
    unit: Unit,
    report: &'a mut Report,
    form: Form,
    /// C's own rules for `bool` hold, as they do after `#include <stdbool.h>`.
    loose_bool: bool,
    /// The program has statements outside its functions.
    has_statements: bool,
    /// The names of the functions that it defines, anywhere.
    defined: HashSet<Rc<str>>,
    /// Names that are not worth another error.
    excused: HashSet<Rc<str>>,

    scopes: Vec<Scope>,
    linked: HashMap<Rc<str>, Linked>,
    /// What C knows of each of the unit's variables and structs.
    vars: Vec<VarInfo>,
    records: Vec<record::Record>,
    library: HashMap<String, Rc<Prototype>>,
    literals: HashMap<Vec<u8>, Var>,
    /// For each number whose address is taken, the object that it moves into.
    moved: HashMap<Var, Var>,
    /// The functions that stand for imports and instructions, where their addresses are taken.
    forwarders: HashMap<Rc<str>, FuncId>,
    /// A function was called through a declaration that does not list its parameters.
    has_unchecked_calls: bool,
    used_by_functions: HashSet<Rc<str>>,
    global_bytes: u64,
    body: Body,
}

struct VarInfo {
    ty: Ty,
    /// The word of a constant, which takes its place wherever it is read.
    constant: Option<u64>,
    /// For a local, its function.
    owner: Option<FuncId>,
}

/// An expression that has been read: an array is a pointer by now, and a struct is its address.
#[derive(Clone)]
struct Value {
    expr: Expr,
    ty: Ty,
    span: Span,
}

/// Whether anything wants an expression's value. If not, simpler code will do.
#[derive(Clone, Copy, PartialEq)]
enum Want {
    Value,
    Effect,
}

/// Temporaries, in order, that an expression still to be built may read.
#[derive(Default)]
struct Temporaries(Vec<(Var, Expr)>);

impl Temporaries {
    fn around(self, body: Expr) -> Expr {
        self.0.into_iter().rfold(body, |body, (var, value)| {
            let (ty, span) = (body.ty, value.span);
            Expr::new(ExprKind::Let(var, value.into(), body.into()), ty, span)
        })
    }
}

impl<'a> Checker<'a> {
    pub fn new(form: Form, loose_bool: bool, report: &'a mut Report) -> Self {
        Self {
            unit: Unit::default(),
            report,
            form,
            loose_bool,
            has_statements: false,
            defined: HashSet::new(),
            excused: HashSet::new(),
            scopes: vec![Scope::default()],
            linked: HashMap::new(),
            vars: Vec::new(),
            records: Vec::new(),
            library: HashMap::new(),
            literals: HashMap::new(),
            moved: HashMap::new(),
            forwarders: HashMap::new(),
            has_unchecked_calls: false,
            used_by_functions: HashSet::new(),
            global_bytes: 0,
            body: Body::default(),
        }
    }

    /// Checks a program. A module also exports those of `definitions`, its macros, that it can.
    pub fn program(mut self, program: &ast::Program, definitions: &[(Rc<str>, ast::Expr)]) -> Unit {
        self.excused.extend(program.unparsed.iter().cloned());
        self.used_by_functions.clone_from(&program.used_by_functions);
        self.defined.extend(program.items.iter().filter_map(|item| match &item.kind {
            StmtKind::Function(function) => Some(function.declarator.name.as_ref()?.text.clone()),
            _ => None,
        }));
        let is_declaration = |item: &&ast::Stmt| {
            matches!(
                item.kind,
                StmtKind::Declaration(..) | StmtKind::Function(_) | StmtKind::StaticAssert(..)
            )
        };
        let statement = program.items.iter().find(|item| !is_declaration(item));
        let has_main = self.defined.contains("main");
        let misplaced = match self.form {
            Form::Module => Some("a module holds only declarations; move this into a function"),
            _ => has_main
                .then_some("a program has statements or a `main`, not both; move this into `main`"),
        };
        if let (Some(statement), Some(message)) = (statement, misplaced) {
            self.error(statement.span, message);
        }
        let may_have_lost_one = !program.unparsed.is_empty() && self.form != Form::Module;
        let has_interface = |it: &ast::Closure| it.result.is_some() || !it.params.is_empty();
        self.has_statements = statement.is_some()
            || !has_main
                && (may_have_lost_one || program.closure.as_ref().is_some_and(has_interface));

        if self.has_statements || program.closure.is_some() {
            self.own_statements(program).ok();
        } else {
            program.items.iter().for_each(|item| self.stmt(item, &mut Vec::new()));
            self.unit.entry = self.main().map(|(id, _)| id);
        }
        if self.form == Form::Module {
            self.export(definitions);
        }
        if self.report.is_empty() && self.has_unchecked_calls {
            self.check_old_style_calls();
        }
        if self.report.is_empty() {
            lower::memory::move_to_memory(&mut self.unit, &self.moved);
            self.check_externs();
        }
        self.unit
    }

    fn error(&mut self, span: Span, message: impl Into<String>) -> Reported {
        self.report.error(span, message)
    }

    fn new_variable(&mut self, name: Rc<str>, ty: Ty, home: Home, span: Span) -> Var {
        let var = Var(self.vars.len() as u32);
        self.unit.variables.push(Variable::new(name, ty.tree(), home, span));
        let owner = self.body.id.filter(|_| home == Home::Local);
        self.vars.push(VarInfo { ty: ty.clone(), constant: None, owner });
        self.set_type(var, ty);
        var
    }

    /// Sets a variable's type, which an initialiser or a later declaration may complete.
    fn set_type(&mut self, var: Var, ty: Ty) {
        let variable = &mut self.unit[var];
        variable.object = ty.is_aggregate().then(|| ty.layout());
        variable.pointee = ty.pointed_item();
        self.vars[var.index()].ty = ty;
    }

    fn read_var(&self, var: Var, span: Span) -> Expr {
        Expr::new(ExprKind::Read(var), self.unit[var].ty, span)
    }

    /// Evaluates `expr` now, and gives an expression that reads what it gave.
    fn bind(&mut self, expr: Expr, temporaries: &mut Temporaries) -> Expr {
        if matches!(expr.kind, ExprKind::Const(_)) {
            return expr;
        }
        let var = self.new_variable(TEMPORARY.into(), Ty::INT, Home::Local, expr.span);
        self.unit[var].ty = expr.ty;
        self.unit[var].pointee = self.items_of(&expr);
        let read = self.read_var(var, expr.span);
        temporaries.0.push((var, expr));
        read
    }

    /// What a pointer is to, as far as that is plain to see. A listing shows it.
    fn items_of(&self, pointer: &Expr) -> Option<Item> {
        match &pointer.kind {
            ExprKind::Read(var) => self.unit[*var]
                .object
                .as_ref()
                .map(|layout| layout.item)
                .or(self.unit[*var].pointee),
            ExprKind::Offset(base, ..) => self.items_of(base),
            ExprKind::Member(_, id, field) => Some(self.unit[*id].fields[*field].layout.item),
            _ => None,
        }
    }

    /// A nameless object that lives as long as the current call.
    fn scratch(&mut self, ty: Ty, span: Span) -> Var {
        let var = self.new_variable(TEMPORARY.into(), ty, Home::Local, span);
        self.body.hoisted.push(var);
        var
    }
}
