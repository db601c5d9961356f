//! Spares a function that may free from looking a pointer up at each access.
//!
//! Its variables are thin. Before the first access through one, `p` gets a resolved twin,
//! `p_found`, which is kept in step with it. That serves until its block ends, or something may free.

use super::flow::Spelling::{Resolved, Thin};
use super::function::Body;
use super::syntax::ident;
use crate::tree::{Callee, Expr, ExprKind, Home, Label, Stmt, Type, Var};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// Each `let` is one more scope for rustc, whose stack is limited.
const MAX_IN_SCOPE: usize = 128;

/// For each variable that has a twin, the number of the `let` that made it.
pub(super) type Twins = BTreeMap<Var, usize>;

#[derive(Default)]
pub(super) struct Lookups {
    /// Those that are good at the code in hand.
    pub twins: Twins,
    /// Those that are good at every jump so far to the end of each block.
    at_breaks: HashMap<Label, Twins>,
    names: HashMap<Var, Ident>,
    made: usize,
    pub in_scope: usize,
    /// The expression in hand frees nothing before its last step.
    pub is_quiet: bool,
}

impl Lookups {
    /// Keeps the twins that are good on another path too.
    pub fn meet(&mut self, other: &Twins) {
        self.twins.retain(|var, number| other.get(var) == Some(number));
    }

    pub fn note_break(&mut self, label: Label) {
        let earlier = self.at_breaks.entry(label).or_insert_with(|| self.twins.clone());
        earlier.retain(|var, number| self.twins.get(var) == Some(number));
    }

    pub fn end_block(&mut self, label: Label) {
        if let Some(twins) = self.at_breaks.remove(&label) {
            self.meet(&twins);
        }
    }

    /// The twin of `var`, if it has one that is good.
    pub fn twin(&self, var: Var) -> Option<&Ident> {
        self.names.get(&var).filter(|_| self.twins.contains_key(&var))
    }
}

/// The variable from which `pointer` is computed by arithmetic.
fn root(pointer: &Expr) -> Option<Var> {
    match &pointer.kind {
        ExprKind::Read(var) | ExprKind::Assign(var, _) => Some(*var),
        ExprKind::Offset(base, ..) | ExprKind::Member(base, ..) | ExprKind::Keep(base, _) => {
            root(base)
        }
        ExprKind::Convert(base) if base.ty == Type::POINTER => root(base),
        _ => None,
    }
}

impl Body<'_> {
    fn is_freeing(&self, node: &Expr) -> bool {
        match node.kind {
            ExprKind::Call(Callee::Function(id), _) => self.generator.frees(id),
            ExprKind::Call(Callee::Primitive(primitive), _) => primitive.ends_objects(),
            _ => false,
        }
    }

    pub fn may_free(&self, expr: &Expr) -> bool {
        let mut may_free = false;
        expr.each(&mut |node| may_free |= self.is_freeing(node));
        may_free
    }

    /// Whether `expr` frees nothing, or only in a call that is the last thing it does.
    fn is_quiet(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Convert(inner) => self.is_quiet(inner),
            // The twin would be assigned after the call.
            ExprKind::Assign(_, inner) if expr.ty != Type::POINTER => self.is_quiet(inner),
            ExprKind::Call(_, args) => !args.iter().any(|arg| self.may_free(arg)),
            _ => !self.may_free(expr),
        }
    }

    fn can_have_twin(&self, var: Var) -> bool {
        let variable = &self.program[var];
        variable.ty == Type::POINTER
            && variable.home == Home::Local
            && variable.object.is_none()
            && self.generator.flow.local(var, self.frees) == Thin
    }

    /// Adds the variables that `node` itself needs resolved.
    fn add_accessed(&self, node: &Expr, vars: &mut BTreeSet<Var>) {
        match &node.kind {
            ExprKind::Load(pointer, _) | ExprKind::Store(pointer, ..) => vars.extend(root(pointer)),
            ExprKind::Let(var, value, _) if vars.contains(var) => vars.extend(root(value)),
            ExprKind::Call(Callee::Function(id), args) => {
                let args = self.arguments(*id, args).into_iter();
                vars.extend(args.filter(|arg| arg.1 == Resolved).filter_map(|arg| root(arg.0)));
            }
            ExprKind::Call(Callee::Primitive(_), args) if !self.is_freeing(node) => {
                vars.extend(args.iter().filter_map(root));
            }
            _ => {}
        }
    }

    /// The `let` that gives `var` a twin with this value.
    fn new_twin(&mut self, var: Var, value: TokenStream) -> TokenStream {
        let mutability = self.may_change(var).then(|| quote!(mut));
        let wanted = format!("{}_found", self.locals[&var]).replace("r#", "");
        let name =
            self.lookups.names.entry(var).or_insert_with(|| ident(&self.names.claim(&wanted)));
        self.lookups.made += 1;
        self.lookups.in_scope += 1;
        self.lookups.twins.insert(var, self.lookups.made);
        quote!(let #mutability #name = #value;)
    }

    /// Looks up those of `vars` that have no twin.
    fn look_up(&mut self, vars: BTreeSet<Var>) -> TokenStream {
        let mut tokens = TokenStream::new();
        for var in vars {
            let is_wanted = self.can_have_twin(var) && !self.lookups.twins.contains_key(&var);
            // One that is not declared yet is the code's own.
            if is_wanted
                && self.lookups.in_scope < MAX_IN_SCOPE
                && let Some(name) = self.locals.get(&var).filter(|_| self.declared.contains(&var))
            {
                tokens.extend([self.new_twin(var, quote!(#name.find(heap)))]);
            }
        }
        tokens
    }

    /// The lookups that go before `stmt`.
    pub fn lookups_for(&mut self, stmt: &Stmt) -> TokenStream {
        if !self.frees {
            return TokenStream::new();
        }
        let mut vars = BTreeSet::new();
        if matches!(stmt, Stmt::Loop(..)) {
            let mut may_free = false;
            Stmt::each_expr(std::slice::from_ref(stmt), &mut |node| {
                may_free |= self.is_freeing(node);
                self.add_accessed(node, &mut vars);
            });
            if may_free {
                self.lookups.twins.clear();
                vars.clear();
            }
        } else if let Some(expr) = stmt.exprs().first().filter(|expr| self.is_quiet(expr)) {
            expr.each(&mut |node| self.add_accessed(node, &mut vars));
            vars.extend(self.derivation(stmt).and_then(|(_, value)| root(value)));
        }
        self.look_up(vars)
    }

    /// The variable that `stmt` sets and its value, if that can give it a twin with no lookup.
    pub fn derivation<'s>(&self, stmt: &'s Stmt) -> Option<(Var, &'s Expr)> {
        let (var, value) = match stmt {
            Stmt::Declare(var, Some(value)) => (*var, value),
            Stmt::Expr(expr) => {
                let assignment =
                    if let ExprKind::Convert(inner) = &expr.kind { inner } else { expr };
                let ExprKind::Assign(var, value) = &assignment.kind else { return None };
                (*var, &**value)
            }
            _ => return None,
        };
        let is_derived = self.accessed.contains(&var)
            && self.can_have_twin(var)
            && !self.lookups.twins.contains_key(&var)
            && root(value).is_some_and(|root| root != var)
            && self.lookups.in_scope < MAX_IN_SCOPE;
        (is_derived && !self.may_free(value)).then_some((var, value))
    }

    /// The statements for a [`Self::derivation`].
    pub fn derive(&mut self, var: Var, value: &Expr, declares: bool) -> TokenStream {
        let value = self.value(value, Resolved);
        let name = if declares { self.declare(var) } else { self.locals[&var].clone() };
        let twin = self.new_twin(var, value);
        let mutability = self.may_change(var).then(|| quote!(mut));
        let (binding, found) = (declares.then(|| quote!(let #mutability)), self.lookups.twin(var));
        quote!(#twin #binding #name = #found.address();)
    }

    /// The variables that `stmts` access through, and those from which these are computed.
    pub fn accessed_in(&self, stmts: &[Stmt]) -> BTreeSet<Var> {
        let mut vars = BTreeSet::new();
        let mut sources = Vec::new();
        Stmt::each_expr(stmts, &mut |node| {
            self.add_accessed(node, &mut vars);
            if let ExprKind::Assign(var, value) = &node.kind {
                sources.extend(root(value).map(|root| (*var, root)));
            }
        });
        Stmt::each(stmts, &mut |stmt| {
            if let Stmt::Declare(var, Some(value)) = stmt {
                sources.extend(root(value).map(|root| (*var, root)));
            }
        });
        super::graph::reach(vars, sources)
    }

    /// What `make` gives for a statement's own `expr`, with the twins that are good during it.
    pub fn with_twins<T>(&mut self, expr: &Expr, make: impl FnOnce(&mut Self) -> T) -> T {
        if !self.frees {
            return make(self);
        }
        self.lookups.is_quiet = self.is_quiet(expr);
        if !self.lookups.is_quiet {
            self.lookups.twins.clear();
        }
        let made = make(self);
        if self.may_free(expr) {
            self.lookups.twins.clear();
        }
        made
    }
}
