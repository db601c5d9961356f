//! The checker: the only place that knows C's rules. It turns the syntax tree into the typed tree.

mod assign;
mod bit_field;
mod builtin;
mod call;
mod constant;
mod convert;
mod declarator;
mod declare;
mod entries;
mod entry;
mod enums;
mod expr;
mod finish;
mod flatten;
mod format;
mod frame;
mod function;
mod generic;
mod imports;
mod initializer;
mod interface;
mod jumps;
mod library;
mod link;
mod long_jump;
mod operator;
mod place;
mod printf;
mod record;
mod scanf;
mod scope;
mod stmt;
mod strings;
mod types;
mod variadic;

use crate::ast::{self, StmtKind};
use crate::diagnostic::{Report, Reported};
use crate::tree::{Expr, ExprKind, FuncId, Home, Item, Layout, Unit, Var, Variable};
use crate::{Form, Options, Span};
use function::{Body, Prototype};
use scope::FileScope;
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
    options: &'a Options,
    /// The functions that any file defines, and does not make `static`.
    defined: HashSet<Rc<str>>,
    /// A function names `atexit`, so `exit` has work to do.
    has_exit_handlers: bool,
    /// Names that are not worth another error.
    excused: HashSet<Rc<str>>,

    file: FileScope,
    externals: HashMap<Rc<str>, link::External>,
    /// What C knows of each of the unit's variables and structs.
    vars: Vec<VarInfo>,
    records: Vec<record::Record>,
    library: library::Library,
    literals: HashMap<(Vec<u32>, crate::tree::Scalar), Var>,
    /// For each number whose address is taken, the object that it moves into.
    moved: HashMap<Var, Var>,
    /// The functions that stand for imports and instructions, where their addresses are taken.
    forwarders: HashMap<Rc<str>, FuncId>,
    /// A function was called through a declaration that does not list its parameters.
    has_unchecked_calls: bool,
    used_by_functions: HashSet<Rc<str>>,
    global_bytes: u64,
    body: Body,
    /// Those of the functions that are checked.
    bodies: Vec<Body>,
    variadic: HashSet<FuncId>,
    imports: HashMap<Rc<str>, crate::tree::ImportId>,
    /// What the last prototype of each function calls its parameters.
    parameter_names: HashMap<Rc<str>, Vec<Option<ast::Name>>>,
    refusals: Vec<finish::Refusal>,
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

fn is_declaration(item: &ast::Stmt) -> bool {
    matches!(
        item.kind,
        StmtKind::Declaration(..) | StmtKind::Function(_) | StmtKind::StaticAssert(..)
    )
}

impl<'a> Checker<'a> {
    pub fn new(form: Form, options: &'a Options, report: &'a mut Report) -> Self {
        Self {
            unit: Unit::default(),
            report,
            form,
            options,
            has_exit_handlers: false,
            defined: HashSet::new(),
            excused: HashSet::new(),
            file: FileScope::default(),
            externals: HashMap::new(),
            vars: Vec::new(),
            records: Vec::new(),
            library: library::Library::default(),
            literals: HashMap::new(),
            moved: HashMap::new(),
            forwarders: HashMap::new(),
            has_unchecked_calls: false,
            used_by_functions: HashSet::new(),
            global_bytes: 0,
            body: Body::default(),
            bodies: Vec::new(),
            variadic: HashSet::new(),
            imports: HashMap::new(),
            parameter_names: HashMap::new(),
            refusals: Vec::new(),
        }
    }

    /// Checks a program. The last of its files is its interface, and may have statements.
    pub fn program(mut self, files: &[ast::Program]) -> Unit {
        let scopes = Vec::from_iter(
            files.iter().enumerate().map(|(number, file)| FileScope::new(number, file)),
        );
        for (scope, file) in scopes.iter().zip(files) {
            self.defined.extend(scope.defined.difference(&scope.statics).cloned());
            self.excused.extend(file.unparsed.iter().cloned());
            self.has_exit_handlers |= file.used_by_functions.contains("atexit");
        }
        for (scope, file) in scopes.into_iter().zip(files) {
            self.file = scope;
            if self.file.number + 1 == files.len() {
                self.interface(file);
            } else {
                self.refuse_statements(
                    file,
                    "only the first file can have statements; move this into a function",
                );
                self.declarations(file);
            }
            self.complete_tentative_definitions();
        }
        self.finish();
        self.unit
    }

    fn declarations(&mut self, file: &ast::Program) {
        file.items
            .iter()
            .filter(|item| is_declaration(item))
            .for_each(|item| self.stmt(item, &mut Vec::new()));
    }

    fn refuse_statements(&mut self, file: &ast::Program, message: &str) {
        file.items
            .iter()
            .find(|item| !is_declaration(item))
            .map(|item| self.error(item.span, message));
    }

    fn interface(&mut self, program: &ast::Program) {
        self.used_by_functions.clone_from(&program.used_by_functions);
        let has_main = self.defined.contains("main");
        if self.form == Form::Module {
            self.refuse_statements(
                program,
                "a module holds only declarations; move this into a function",
            );
        } else if has_main {
            self.refuse_statements(
                program,
                "a program has statements or a `main`, not both; move this into `main`",
            );
        }
        let may_have_lost_one = !program.unparsed.is_empty() && self.form != Form::Module;
        let has_interface =
            |closure: &ast::Closure| closure.result.is_some() || !closure.params.list.is_empty();
        self.file.has_statements = !program.items.iter().all(is_declaration)
            || !has_main
                && (may_have_lost_one || program.closure.as_ref().is_some_and(has_interface));

        if self.file.has_statements || program.closure.is_some() {
            self.own_statements(program).ok();
        } else {
            self.declarations(program);
            self.choose_entry().ok();
        }
        if self.form == Form::Module {
            self.export_constants(&program.definitions);
        }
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
        variable.object = (ty.is_aggregate() && ty.size.is_none()).then(|| ty.layout());
        variable.pointee = ty.pointed_layout();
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
        let var = self.temporary_of(expr.ty, expr.span);
        self.unit[var].pointee = self.items_of(&expr).map(|item| Layout::one(item).into());
        let read = self.read_var(var, expr.span);
        temporaries.0.push((var, expr));
        read
    }

    /// What a pointer is to, as far as that is plain to see. A listing shows it.
    fn items_of(&self, pointer: &Expr) -> Option<Item> {
        match &pointer.kind {
            ExprKind::Read(var) => self.unit[*var].items(),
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
