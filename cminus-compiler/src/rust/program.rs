//! The tree as Rust needs it: with no `goto`, and no call through a pointer.
//!
//! Such a call goes to a *dispatcher*, a function that `match`es the address against those of all
//! the functions with its signature. From then on it is a function like any other.

use super::goto;
use crate::Span;
use crate::tree::{
    Callee, Expr, ExprKind, FuncId, Function, Home, Linkage, Passing, Scalar, Stmt, Type, Unit,
    Var, Variable,
};
use cminus_runtime::memory::address;
use cminus_runtime::{Signature, call_cycles, call_groups};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Index;

pub struct Program<'a> {
    pub unit: &'a Unit,
    /// The unit's functions, and then the dispatchers.
    pub functions: Vec<Function>,
    /// The variables that come after the unit's.
    added: Vec<Variable>,
    /// The number of each function whose address is taken.
    pub taken: HashMap<FuncId, u32>,
    /// The functions that Rust calls.
    pub roots: BTreeSet<FuncId>,
    pub dispatchers: BTreeMap<Signature, FuncId>,
    /// The signatures of the closures that Rust may lend.
    lent: BTreeSet<Signature>,
    pub callees: Vec<Vec<FuncId>>,
    /// What the roots reach, in groups that can all call one another. Callees come first,
    /// unless they are heads.
    pub groups: Vec<Vec<FuncId>>,
    /// Every cycle of calls passes through one of these, so only they look at the depth.
    heads: BTreeSet<FuncId>,
    /// Functions that can call one another, or themselves, share a number here.
    pub cycles: Vec<Option<u32>>,
}

impl<'a> Program<'a> {
    pub fn new(unit: &'a Unit) -> Self {
        let by_signature = unit.call_graph().by_signature;
        let is_public = |&id: &FuncId| unit[id].linkage == Linkage::Public;
        let public = (0..unit.functions.len() as u32).map(FuncId).filter(is_public);
        let roots = match unit.closure {
            Some(_) => unit.entry.into_iter().collect(),
            None => public.chain(unit.aliases.iter().map(|(_, id)| *id)).collect(),
        };
        let mut program = Self {
            unit,
            functions: Vec::new(),
            added: Vec::new(),
            taken: by_signature.values().flatten().copied().zip(0..).collect(),
            roots,
            dispatchers: BTreeMap::new(),
            lent: BTreeSet::new(),
            callees: Vec::new(),
            groups: Vec::new(),
            heads: BTreeSet::new(),
            cycles: Vec::new(),
        };
        let mut dispatchers = BTreeMap::new();
        for function in &unit.functions {
            let mut function = function.clone();
            if Stmt::holds_label(&function.body) {
                let entry = program.local("entry", Scalar::I32);
                goto::structure(&mut function.body, entry, function.span);
            }
            program.redirect_list(&mut function.body, &mut dispatchers);
            program.functions.push(function);
        }
        program.dispatchers.clone_from(&dispatchers);
        let lent = program.roots.iter().flat_map(|&id| program.callbacks(id));
        program.lent = lent.map(|signature| signature.lowered()).collect();
        let mut dispatchers = Vec::from_iter(dispatchers);
        dispatchers.sort_by_key(|(_, id)| *id);
        for (signature, _) in dispatchers {
            let targets = by_signature.get(&signature).into_iter().flatten().copied();
            let dispatcher = program.dispatcher(&signature, targets);
            program.functions.push(dispatcher);
        }
        program.find_groups();
        program
    }

    pub fn variable_count(&self) -> usize {
        self.unit.variables.len() + self.added.len()
    }

    pub fn is_dispatcher(&self, id: FuncId) -> bool {
        id.index() >= self.unit.functions.len()
    }

    pub fn is_recursive(&self, id: FuncId) -> bool {
        self.cycles[id.index()].is_some()
    }

    pub fn is_head(&self, id: FuncId) -> bool {
        self.heads.contains(&id)
    }

    /// The functions that the roots reach.
    pub fn reached(&self) -> impl Iterator<Item = FuncId> {
        self.groups.iter().flatten().copied()
    }

    /// The bytes of an object, or 0 for any other variable.
    pub fn size(&self, var: Var) -> u32 {
        self[var].object.as_ref().map_or(0, |layout| self.unit.size_of(layout))
    }

    /// The parameters that Rust passes, which follow the one for a struct result.
    pub fn passings(&self, id: FuncId) -> impl Iterator<Item = (Var, &Passing)> {
        let Function { params, signature, .. } = &self[id];
        params[params.len() - signature.params.len()..].iter().copied().zip(&signature.params)
    }

    /// The signatures of those that point to functions.
    pub fn callbacks(&self, id: FuncId) -> impl Iterator<Item = &crate::tree::Signature> {
        self[id].signature.params.iter().filter_map(|passing| match passing {
            Passing::Callback(signature) => Some(&**signature),
            _ => None,
        })
    }

    /// Whether `expr` is the call that ends a dispatcher, and may go to a closure.
    pub fn calls_back(&self, expr: &Expr) -> bool {
        matches!(expr.kind, ExprKind::Call(Callee::Pointer, _))
            && self.lent.contains(&expr.expected_signature())
    }

    pub fn function_address(&self, id: FuncId) -> u64 {
        address::of_function(self.taken[&id])
    }

    fn local(&mut self, name: &str, scalar: Scalar) -> Var {
        self.added.push(Variable::new(
            name.into(),
            Type::Scalar(scalar),
            Home::Local,
            Span::default(),
        ));
        Var(self.variable_count() as u32 - 1)
    }

    fn redirect_list(&self, list: &mut [Stmt], dispatchers: &mut BTreeMap<Signature, FuncId>) {
        for stmt in list {
            stmt.exprs_mut().into_iter().for_each(|expr| self.redirect(expr, dispatchers));
            stmt.bodies_mut().into_iter().for_each(|body| self.redirect_list(body, dispatchers));
        }
    }

    /// Sends each call through a pointer to its dispatcher, which takes the address as a number.
    fn redirect(&self, expr: &mut Expr, dispatchers: &mut BTreeMap<Signature, FuncId>) {
        expr.operands_mut().for_each(|operand| self.redirect(operand, dispatchers));
        if !matches!(expr.kind, ExprKind::Call(Callee::Pointer, _)) {
            return;
        }
        let next = FuncId((self.unit.functions.len() + dispatchers.len()) as u32);
        let id = *dispatchers.entry(expr.expected_signature()).or_insert(next);
        if let ExprKind::Call(callee, args) = &mut expr.kind {
            *callee = Callee::Function(id);
            let pointer = ExprKind::Convert(args.remove(0).into());
            args.insert(0, Expr::new(pointer, Type::Scalar(Scalar::U64), expr.span));
        }
    }

    fn dispatcher(
        &mut self,
        signature: &Signature,
        targets: impl Iterator<Item = FuncId>,
    ) -> Function {
        let span = Span { file: Span::LIBRARY, ..Span::default() };
        let result = signature.result.map_or(Type::Void, Type::Scalar);
        let mut params = vec![self.local("function", Scalar::U64)];
        params.extend(signature.params.iter().map(|&scalar| self.local("arg", scalar)));
        let read = |&var: &Var| Expr::new(ExprKind::Read(var), self[var].ty, span);
        let call = |callee, args: &[Var]| {
            let call =
                Expr::new(ExprKind::Call(callee, args.iter().map(read).collect()), result, span);
            vec![if result == Type::Void {
                Stmt::Expr(call)
            } else {
                Stmt::Return(Some(call), span)
            }]
        };
        let arm =
            |id| (vec![self.function_address(id) as i64], call(Callee::Function(id), &params[1..]));
        // The one call through a pointer that is left is to a closure, or else traps.
        let otherwise = call(Callee::Pointer, &params);
        Function {
            name: "dispatch".into(),
            body: vec![Stmt::Switch(read(&params[0]), targets.map(arm).collect(), otherwise)],
            params,
            result,
            signature: Default::default(),
            linkage: Linkage::Library,
            is_inline: false,
            span,
            end: span,
        }
    }

    fn find_groups(&mut self) {
        self.callees = self.functions.iter().map(direct_callees).collect();
        self.cycles = call_cycles(&self.callees);
        let mut reached = self.roots.clone();
        for group in call_groups(&self.callees).into_iter().rev() {
            if group.iter().any(|id| reached.contains(id)) {
                reached.extend(group.iter().flat_map(|id| &self.callees[id.index()]));
                let group = self.cut_cycles(&group);
                self.groups.push(group);
            }
        }
        self.groups.reverse();
    }

    /// Makes a head of each function that a search of `group` meets inside itself. Gives the group
    /// in the order in which the search finished with its members.
    fn cut_cycles(&mut self, group: &[FuncId]) -> Vec<FuncId> {
        let mut unseen = BTreeSet::from_iter(group[1..].iter().copied());
        let mut path = vec![(group[0], self.callees[group[0].index()].iter())];
        let mut on_path = BTreeSet::from([group[0]]);
        let mut finished = Vec::new();
        while let Some((id, callees)) = path.last_mut() {
            match callees.next() {
                Some(&callee) if on_path.contains(&callee) => _ = self.heads.insert(callee),
                Some(&callee) if unseen.remove(&callee) => {
                    on_path.insert(callee);
                    path.push((callee, self.callees[callee.index()].iter()));
                }
                Some(_) => {}
                None => {
                    on_path.remove(id);
                    finished.push(*id);
                    path.pop();
                }
            }
        }
        finished
    }
}

fn direct_callees(function: &Function) -> Vec<FuncId> {
    let mut callees = Vec::new();
    Stmt::each_expr(&function.body, &mut |expr| {
        if let ExprKind::Call(Callee::Function(callee), _) = expr.kind {
            callees.push(callee);
        }
    });
    callees
}

impl Index<FuncId> for Program<'_> {
    type Output = Function;

    fn index(&self, id: FuncId) -> &Function {
        &self.functions[id.index()]
    }
}

impl Index<Var> for Program<'_> {
    type Output = Variable;

    fn index(&self, var: Var) -> &Variable {
        let own = &self.unit.variables;
        own.get(var.index()).unwrap_or_else(|| &self.added[var.index() - own.len()])
    }
}
