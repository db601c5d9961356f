//! Which functions can call which, directly or through pointers.

use super::{Callee, ExprKind, FuncId, Stmt, Target, Unit};
use cminus_runtime::Signature;
use std::collections::{BTreeMap, BTreeSet};

pub struct CallGraph {
    /// For each function, those that it may call.
    pub callees: Vec<Vec<FuncId>>,
    /// The functions whose addresses are taken. No others can be called through a pointer.
    pub by_signature: BTreeMap<Signature, BTreeSet<FuncId>>,
}

impl Unit {
    /// The types that a call through a pointer to function `id` must have.
    pub(crate) fn signature_of(&self, id: FuncId) -> Signature {
        let params = self[id].params.iter().map(|&var| self[var].ty.scalar());
        Signature::new(params, self[id].result.value())
    }

    pub(crate) fn call_graph(&self) -> CallGraph {
        let mut by_signature = BTreeMap::<_, BTreeSet<_>>::new();
        let mut take = |id| by_signature.entry(self.signature_of(id)).or_default().insert(id);
        for link in self.variables.iter().flat_map(|variable| &variable.image.links) {
            if let Target::Function(id) = link.target {
                take(id);
            }
        }
        let mut callees = vec![Vec::new(); self.functions.len()];
        let mut indirect = BTreeSet::new();
        for (caller, function) in self.functions.iter().enumerate() {
            Stmt::each_expr(&function.body, &mut |expr| match expr.kind {
                ExprKind::Function(id) => _ = take(id),
                ExprKind::Call(Callee::Function(id), _) => callees[caller].push(id),
                ExprKind::Call(Callee::Pointer, _) => {
                    indirect.insert((caller, expr.expected_signature()));
                }
                _ => {}
            });
        }
        for (caller, signature) in indirect {
            callees[caller].extend(by_signature.get(&signature).into_iter().flatten());
        }
        CallGraph { callees, by_signature }
    }
}
