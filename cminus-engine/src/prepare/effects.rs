//! What a call may do, found from the code that is to run.

use crate::ir::{Function, Inst, Kind, Outside, Program};
use cminus_runtime::{FuncId, Verified, call_groups};

/// Each list has a place for each function, and a last one for all calls through pointers.
pub struct Effects {
    frees: Vec<bool>,
    /// Whether two calls of it may be in progress at once.
    pub recurses: Vec<bool>,
}

impl Effects {
    pub fn of(program: &Program, source: &Verified) -> Self {
        let pointer = FuncId(program.functions.len() as u32);
        let callee = |inst: &Inst| match inst.kind {
            Kind::Call(id) => Some(id),
            Kind::CallPointer(_) => Some(pointer),
            _ => None,
        };
        let callees = |function: &Function| function.insts().filter_map(callee).collect();
        let mut graph: Vec<Vec<FuncId>> = program.functions.iter().map(callees).collect();
        graph.push(
            (0..pointer.0).map(FuncId).filter(|&id| source.function_type(id).is_some()).collect(),
        );

        let mut effects =
            Self { frees: vec![false; graph.len()], recurses: vec![false; graph.len()] };
        for group in call_groups(&graph) {
            let functions = group.iter().filter_map(|id| program.functions.get(id.index()));
            let frees = functions.flat_map(Function::insts).any(|inst| effects.may_free(inst))
                || group
                    .iter()
                    .flat_map(|id| &graph[id.index()])
                    .any(|id| effects.frees[id.index()]);
            let recurses = group.len() > 1 || graph[group[0].index()].contains(&group[0]);
            for id in group {
                (effects.frees[id.index()], effects.recurses[id.index()]) = (frees, recurses);
            }
        }
        effects
    }

    /// Whether the bytes of a heap block may go back to the system while `inst` runs.
    pub fn may_free(&self, inst: &Inst) -> bool {
        match inst.kind {
            Kind::Call(id) => self.frees[id.index()],
            Kind::CallPointer(_) => self.frees[self.frees.len() - 1],
            Kind::Outside(Outside::Import(_)) => true,
            Kind::Outside(Outside::Primitive(primitive)) => primitive.ends_objects(),
            _ => false,
        }
    }
}
