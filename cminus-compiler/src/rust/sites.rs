//! Where a local that needs an entry is made.
//!
//! It lives until its function returns, but nothing can have its address before the code that names
//! it has run. So it is made just before that, and a large `switch` pays only for the case it takes.

use super::Generator;
use super::function::Body;
use super::syntax::plain;
use crate::tree::{Callee, ExprKind, FuncId, Stmt, Var};
use cminus_runtime::Primitive;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use std::collections::{BTreeMap, HashMap};
use std::ptr;

#[derive(Default)]
pub(super) struct Sites {
    /// For each local, whether its site is in a loop, and so must find it again after the first time.
    is_repeated: BTreeMap<Var, bool>,
    /// The locals that are made before each statement.
    before: HashMap<*const Stmt, Vec<Var>>,
}

/// A statement, in its list.
#[derive(Clone, Copy)]
struct Step<'s> {
    list: &'s [Stmt],
    stmt: &'s Stmt,
}

/// For each local that is wanted, the way to its first mention, as far as all its mentions share it.
struct Search<'s> {
    ways: BTreeMap<Var, Option<Vec<Step<'s>>>>,
    here: Vec<Step<'s>>,
}

impl<'s> Search<'s> {
    fn list(&mut self, list: &'s [Stmt]) {
        for stmt in list {
            self.here.push(Step { list, stmt });
            // A declaration in the function's own list runs once, so it does nothing but name.
            if let (Stmt::Declare(var, _), 2..) = (stmt, self.here.len()) {
                self.mention(*var);
            }
            for expr in stmt.exprs() {
                expr.each(&mut |node| {
                    if let ExprKind::Read(var) | ExprKind::Clear(var) = node.kind {
                        self.mention(var);
                    }
                });
            }
            stmt.bodies().into_iter().for_each(|body| self.list(body));
            self.here.pop();
        }
    }

    fn mention(&mut self, var: Var) {
        if let Some(way) = self.ways.get_mut(&var) {
            let way = way.get_or_insert_with(|| self.here.clone());
            let shared = way.iter().zip(&self.here).take_while(|(a, b)| ptr::eq(a.list, b.list));
            way.truncate(shared.count());
        }
    }
}

impl Sites {
    pub fn of(generator: &Generator, id: FuncId, stmts: &[Stmt]) -> Self {
        // The end of an array of variable length ends every local that is newer.
        let mut has_marks = false;
        Stmt::each_expr(stmts, &mut |expr| {
            has_marks |= matches!(expr.kind, ExprKind::Call(Callee::Primitive(Primitive::Mark), _));
        });
        let objects = generator.usage.objects[id.index()].iter();
        let wanted = objects.filter(|&&var| generator.flow.has_entry(var) && !has_marks);
        let mut search =
            Search { ways: wanted.map(|&var| (var, None)).collect(), here: Vec::new() };
        search.list(stmts);
        let mut sites = Self::default();
        for (var, way) in search.ways {
            if let Some((last, outer)) = way.as_deref().and_then(<[_]>::split_last) {
                let is_repeated = outer.iter().any(|step| matches!(step.stmt, Stmt::Loop(..)));
                sites.is_repeated.insert(var, is_repeated);
                sites.before.entry(last.stmt).or_default().push(var);
            }
        }
        sites
    }

    pub fn has(&self, var: Var) -> bool {
        self.is_repeated.contains_key(&var)
    }

    /// Whether its declaration must set it to zero again.
    pub fn is_repeated(&self, var: Var) -> bool {
        self.is_repeated[&var]
    }

    pub fn is_site(&self, stmt: &Stmt) -> bool {
        self.before.contains_key(&ptr::from_ref(stmt))
    }
}

impl Body<'_> {
    /// The variables in which the locals of loops keep their addresses.
    pub fn kept_addresses(&self) -> TokenStream {
        let repeated = self.sites.is_repeated.iter().filter(|(_, is_repeated)| **is_repeated);
        let names = Vec::from_iter(repeated.map(|(var, _)| format_ident!("__address{}", var.0)));
        let zeros = names.iter().map(|_| quote!(0));
        TokenStream::from_iter(
            (!names.is_empty()).then(|| quote!(let (#(mut #names,)*) = (#(#zeros,)*);)),
        )
    }

    /// Makes the locals whose site is `stmt`.
    pub fn objects_for(&mut self, stmt: &Stmt) -> TokenStream {
        let vars = self.sites.before.get(&ptr::from_ref(stmt)).cloned().unwrap_or_default();
        let object = |var: Var| {
            if !self.sites.is_repeated(var) {
                return self.object(var);
            }
            let (name, address) = (self.declare(var), format_ident!("__address{}", var.0));
            let (size, element) = (plain(self.program.size(var)), self.generator.element(var));
            let at = self.generator.at(self.program[self.id].span);
            quote!(let #name = heap.local_again(&mut #address, #size, #element, #at)?;)
        };
        vars.into_iter().map(object).collect()
    }
}
