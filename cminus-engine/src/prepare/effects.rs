//! What a call may do. It is known before any function is translated, and [`check`](super::check)
//! holds each function's code to it.

use crate::ir::{Function, Kind, Outside, Program};
use crate::translate::calls;
use cminus_runtime::{FuncId, Verified, call_groups};

/// It has a place for each function, and a last one for all calls through pointers.
pub struct Effects(Vec<Effect>);

#[derive(Clone, Copy, Default)]
struct Effect {
    frees: bool,
    /// Whether two calls of it may be in progress at once.
    recurses: bool,
    /// No function that it calls has a higher one, and only its fellows in a cycle have the same.
    rank: usize,
}

impl Effects {
    pub fn of_source(source: &Verified) -> Self {
        let functions = source.code().functions.iter();
        Self::new(functions.map(|function| calls(source, function).collect()).collect(), source)
    }

    pub fn of_program(program: &Program, source: &Verified) -> Self {
        let calls = |function: &Function| {
            function.insts().filter(|inst| inst.is_call()).map(|inst| inst.kind).collect()
        };
        Self::new(program.functions.iter().map(calls).collect(), source)
    }

    fn new(mut calls: Vec<Vec<Kind>>, source: &Verified) -> Self {
        let ids = (0..calls.len() as u32).map(FuncId);
        calls.push(ids.filter(|&id| source.function_type(id).is_some()).map(Kind::Call).collect());
        let mut effects = Self(vec![Effect::default(); calls.len()]);
        let callees =
            |own: &Vec<Kind>| own.iter().filter_map(|&kind| effects.callee(kind)).collect();
        let graph: Vec<Vec<FuncId>> = calls.iter().map(callees).collect();
        for (rank, group) in call_groups(&graph).into_iter().enumerate() {
            let mut made = group.iter().flat_map(|id| &calls[id.index()]);
            let frees = made.any(|&kind| effects.may_free(kind));
            let recurses = group.len() > 1 || graph[group[0].index()].contains(&group[0]);
            group.iter().for_each(|id| effects.0[id.index()] = Effect { frees, recurses, rank });
        }
        effects
    }

    fn callee(&self, kind: Kind) -> Option<FuncId> {
        let any = FuncId(self.0.len() as u32 - 1);
        if let Kind::CallPointer(_) = kind { Some(any) } else { kind.callee() }
    }

    /// Whether the bytes of a heap block may go back to the system while an instruction runs.
    pub fn may_free(&self, kind: Kind) -> bool {
        match kind {
            Kind::Outside(Outside::Import(_)) => true,
            Kind::Outside(Outside::Primitive(primitive)) => primitive.ends_objects(),
            _ => self.callee(kind).is_some_and(|id| self.0[id.index()].frees),
        }
    }

    /// Whether two calls of `function` may be in progress at once.
    pub fn recurses(&self, function: FuncId) -> bool {
        self.0[function.index()].recurses
    }

    /// Whether an instruction of `function` does no more than its callers count on.
    pub fn allow(&self, function: FuncId, kind: Kind) -> bool {
        let own = self.0[function.index()];
        let descends =
            |callee: FuncId| self.0[callee.index()].rank < own.rank + usize::from(own.recurses);
        (own.frees || !self.may_free(kind)) && self.callee(kind).is_none_or(descends)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use cminus_runtime::Primitive;

    #[test]
    fn a_function_may_not_free_or_recurse_unless_it_is_known_to() {
        let source = cminus_listing::parse("push 0\nreturn", "").unwrap();
        let (own, free) = (FuncId(0), Kind::Outside(Outside::Primitive(Primitive::Free)));
        for kind in [free, Kind::Call(own)] {
            assert!(!Effects::of_source(&source).allow(own, kind));
            assert!(Effects::new(vec![vec![kind]], &source).allow(own, kind));
        }
    }
}
