//! Checks register code before an engine trusts it, so that a fault in the translator or the
//! optimiser can give a wrong result, but cannot break memory safety.
//!
//! Pointers need no proof, since each access is checked against an object as it runs. What must
//! hold is that the engine knows where that object's bytes are: a local has begun, and an entry has
//! been found since anything was freed. Beyond that, calls and jumps must be well formed.

use super::Effects;
use crate::flow::{self, Dominators};
use crate::ir::{Function, Inst, Kind, Operand, Outside, Program, Via};
use cminus_runtime::{FuncId, Shape, Verified};
use rustc_hash::FxHashMap;

/// Panics if `function`, which was made from the function `id` of `source`, is not safe to run.
pub fn check(
    function: &Function,
    id: FuncId,
    program: &Program,
    source: &Verified,
    effects: &Effects,
) {
    let (checker, definition) =
        (Checker { program, source, effects }, &source.code().functions[id.index()]);
    let is_safe = checker.form(function, definition.params).is_some()
        && function.insts().all(|inst| effects.allow(id, inst.kind))
        && checker.objects(function).is_some();
    assert!(is_safe, "cminus mistranslated `{}`", definition.name);
}

struct Checker<'a> {
    program: &'a Program,
    source: &'a Verified,
    effects: &'a Effects,
}

/// Where an instruction is.
#[derive(Clone, Copy)]
struct Place {
    block: usize,
    at: usize,
}

impl Checker<'_> {
    fn form(&self, function: &Function, params: u32) -> Option<()> {
        require(!function.blocks.is_empty())?;
        for block in &function.blocks {
            let ways = match block.insts.last()?.kind {
                Kind::Return => 0,
                Kind::Jump => 1,
                Kind::Branch(_) => 2,
                Kind::Switch(table) => 1 + self.program.tables.get(table as usize)?.len(),
                _ => return None,
            };
            require(block.targets.len() == ways)?;
            require(block.targets.iter().all(|to| (1..function.blocks.len()).contains(to)))?;
            for group in block.insts.split_inclusive(|inst| inst.kind != Kind::Pass) {
                let (inst, passes) = group.split_last()?;
                let mut regs = group.iter().flat_map(|inst| inst.reads().chain(inst.dst));
                require(regs.all(|reg| reg.0 < function.regs))?;
                require(self.is_well_formed(inst, passes.len(), params)?)?;
            }
        }
        Some(())
    }

    fn is_well_formed(&self, inst: &Inst, passed: usize, params: u32) -> Option<bool> {
        let code = self.source.code();
        Some(match inst.kind {
            Kind::Param(number) => number < params,
            Kind::Read(var) | Kind::Write(var) => {
                !matches!(code.globals().get(var.index())?.shape, Shape::Array(..))
            }
            Kind::Call(id) => passed == code.functions.get(id.index())?.params as usize,
            Kind::CallPointer(id) => passed == code.signatures.get(id.index())?.params.len(),
            Kind::Outside(Outside::Primitive(primitive)) => passed == primitive.params().len(),
            Kind::Outside(Outside::ReadAndPeek) => passed == 0,
            Kind::Load(_) | Kind::Store(_) => {
                inst.local().is_none() || matches!(inst.args[0], Operand::Const(_))
            }
            _ => true,
        })
    }

    /// Each local and each entry has one instruction that makes it, which comes before all its uses.
    fn objects(&self, function: &Function) -> Option<()> {
        let (mut makers, mut uses) = (FxHashMap::default(), Vec::new());
        for (block, insts) in function.blocks.iter().map(|block| &block.insts).enumerate() {
            for (at, inst) in insts.iter().enumerate() {
                let place = Place { block, at };
                match inst.kind {
                    Kind::Begin(id) => require(makers.insert(Via::Local(id), place).is_none())?,
                    Kind::Find(entry) => {
                        require(makers.insert(Via::Found(entry), place).is_none())?
                    }
                    Kind::Clear(id) => uses.push((Via::Local(id), place)),
                    Kind::Load(access) | Kind::Store(access) if access.via != Via::Address => {
                        uses.push((access.via, place));
                    }
                    _ => {}
                }
            }
        }
        if uses.is_empty() {
            return Some(());
        }
        let predecessors = flow::predecessors(function);
        // `Dominators` relies on this.
        let is_ordered = |(block, before): (usize, &Vec<usize>)| {
            before.first().is_some_and(|&first| first < block)
        };
        require(predecessors.iter().enumerate().skip(1).all(is_ordered))?;
        let (dominators, mut readers) =
            (Dominators::of(function), FxHashMap::<_, Vec<_>>::default());
        for (via, user) in uses {
            let maker = *makers.get(&via)?;
            require(dominators.dominates(maker.block, user.block))?;
            require(maker.block != user.block || maker.at < user.at)?;
            if let Via::Found(_) = via {
                readers.entry(via).or_default().push(user);
            }
        }
        self.entries_last(
            function,
            &predecessors,
            readers.into_iter().map(|(via, users)| (makers[&via], users)),
        )
    }

    /// Walks back from the uses of each entry to its `Find`, and meets nothing that may free.
    fn entries_last(
        &self,
        function: &Function,
        predecessors: &[Vec<usize>],
        entries: impl Iterator<Item = (Place, Vec<Place>)>,
    ) -> Option<()> {
        let frees = |insts: &[Inst]| {
            Vec::from_iter((0..insts.len()).filter(|&at| self.effects.may_free(insts[at].kind)))
        };
        let frees = Vec::from_iter(function.blocks.iter().map(|block| frees(&block.insts)));
        if frees.iter().all(Vec::is_empty) {
            return Some(());
        }
        let mut walked_by = vec![usize::MAX; function.blocks.len()];
        for (number, (find, mut pending)) in entries.enumerate() {
            while let Some(Place { block, at }) = pending.pop() {
                let start = if block == find.block { find.at } else { 0 };
                let next_free =
                    frees[block].get(frees[block].partition_point(|&free| free < start));
                require(next_free.is_none_or(|&free| free >= at))?;
                if block != find.block && std::mem::replace(&mut walked_by[block], number) != number
                {
                    pending.extend(
                        predecessors[block].iter().map(|&block| Place { block, at: usize::MAX }),
                    );
                }
            }
        }
        Some(())
    }
}

fn require(holds: bool) -> Option<()> {
    holds.then_some(())
}
