//! Gives a local its entry only when it is first used, since most calls never come that far.
//!
//! ```text
//! p = begin v; …; f(p); …; end v    →    …; if !table[0] { table[0] = begin v; n += 1 }
//!                                        f(table[0]); …; while n { end; n -= 1 }
//! ```
//!
//! Locals end latest first. Those of one call end together, so they may begin in any order, but
//! not while a local of an inlined call lives. What results needs no proof beyond the usual check,
//! since such a local is reached only through its address.

use crate::flow::{self, Dominators};
use crate::ir::Operand::{self, Const};
use crate::ir::{
    Access, Block, Function, Inst, Kind, Local, LocalId, Outside, Reg, Site, Step, Via,
};
use crate::optimise::{copies, tidy, webs::rename_reads};
use cminus_runtime::memory::Extent;
use cminus_runtime::{Op, Primitive, Scalar};
use rustc_hash::FxHashMap;

/// The most locals of one function that begin late, and the most places where one of them may.
const MAX_LOCALS: usize = 128;
const MAX_PLACES: usize = 12;
/// A function of more locals than this is left alone, which keeps the work linear.
const MAX_CONSIDERED: usize = 1024;

/// Where an instruction is, or the first `Pass` before it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place {
    block: usize,
    at: usize,
}

/// A local that may begin late.
struct Late {
    address: Reg,
    site: Site,
    /// Where it must have begun. None of these dominates a later one.
    needs: Vec<Place>,
}

/// What the late locals of one call share.
#[derive(Clone)]
struct Table {
    /// A local in the frame, with the address of each or null.
    id: LocalId,
    members: Vec<LocalId>,
    /// How many have begun.
    count: Reg,
}

/// A local of more than `max_size` bytes begins at once, so that it meets the limit on memory where
/// it does in the Stack code.
pub fn run(function: &mut Function, max_size: u32) {
    let lates = choose(function, max_size);
    if lates.iter().all(Option::is_none) {
        return;
    }
    let mut needs = FxHashMap::<Place, Vec<LocalId>>::default();
    let mut rewriter = Rewriter {
        owners: FxHashMap::default(),
        tables: vec![None; lates.len()],
        lates: &lates,
        function,
        block: 0,
        loaded: Vec::new(),
    };
    for (late, id) in lates.iter().zip((0..).map(LocalId)) {
        if let Some(late) = late {
            rewriter.enrol(id, late);
            late.needs.iter().for_each(|&place| needs.entry(place).or_default().push(id));
        }
    }
    for block in 0..rewriter.function.blocks.len() {
        rewriter.rewrite(block, &needs);
    }
    tidy::drop_unreachable(function);
    copies::run(function);
}

/// Each instruction with the `Pass`es before it, and where the first of them is.
fn groups(insts: &[Inst]) -> impl Iterator<Item = (usize, &[Inst])> {
    let groups = insts.split_inclusive(|inst| inst.kind != Kind::Pass);
    groups.scan(0, |at, group| Some((std::mem::replace(at, *at + group.len()), group)))
}

fn choose(function: &Function, max_size: u32) -> Vec<Option<Late>> {
    use Primitive::{Alloca, Mark, Release};
    let locals = &function.locals;
    let counts_locals = |inst: &Inst| {
        matches!(inst.kind, Kind::Outside(Outside::Primitive(Alloca | Mark | Release)))
    };
    if locals.len() > MAX_CONSIDERED
        || locals.iter().all(|local| local.is_in_frame)
        || function.insts().any(counts_locals)
    {
        return Vec::new();
    }
    let (definitions, dominators) = (function.definitions(), Dominators::of(function));
    let is_tight = flow::in_tight_loops(function);
    let mut lates = Vec::from_iter(locals.iter().map(|_| None));
    let mut owners = FxHashMap::default();
    // For each local that has an entry: where it begins, and the latest that lives then.
    let (mut begins, mut below) = (vec![None; locals.len()], vec![None; locals.len()]);
    let mut latest_before: Vec<Option<LocalId>> = vec![None; function.blocks.len()];
    for (block, own) in function.blocks.iter().enumerate() {
        let mut latest = latest_before[block];
        for (at, group) in groups(&own.insts) {
            let (place, inst) = (Place { block, at }, group[group.len() - 1]);
            let named = inst.local().filter(|_| inst.access().is_some());
            let read = group.iter().flat_map(Inst::reads).filter_map(|reg| owners.get(&reg));
            for &id in read.chain(&named) {
                let Some(Late { needs, .. }) = &mut lates[id.index()] else { continue };
                let mut need = Some(place).filter(|_| !(named == Some(id) && is_tight[block]));
                let mut living = std::iter::successors(latest, |id| below[id.index()]);
                let is_alive = living.any(|other| {
                    if locals[other.index()].call != locals[id.index()].call {
                        need = need.and(begins[other.index()]);
                    }
                    other == id
                });
                let is_met = |need: Place| {
                    needs.iter().any(|earlier| {
                        dominators.dominates(earlier.block, need.block)
                            && (earlier.block != need.block || earlier.at <= need.at)
                    })
                };
                let first_block = begins[id.index()].map(|begin| begin.block);
                match need.filter(|need| is_alive && Some(need.block) != first_block) {
                    Some(need) if is_met(need) => {}
                    Some(need) if needs.len() < MAX_PLACES => needs.push(need),
                    _ => lates[id.index()] = None,
                }
            }
            match inst.kind {
                Kind::Begin(id) if !locals[id.index()].is_in_frame => {
                    (begins[id.index()], below[id.index()]) = (Some(place), latest.replace(id));
                    if let Some(address) = inst.dst.filter(|dst| definitions[dst.index()] == 1)
                        && locals[id.index()].extent.size <= max_size
                        && owners.len() < MAX_LOCALS
                    {
                        owners.insert(address, id);
                        lates[id.index()] = Some(Late { address, site: inst.site, needs: vec![] });
                    }
                }
                Kind::End(id) if !locals[id.index()].is_in_frame => latest = below[id.index()],
                _ => {}
            }
        }
        own.targets.iter().for_each(|&to| latest_before[to] = latest);
    }
    lates
}

struct Rewriter<'a> {
    function: &'a mut Function,
    lates: &'a [Option<Late>],
    /// The late locals, by the registers that had their addresses.
    owners: FxHashMap<Reg, LocalId>,
    /// By [`Local::call`].
    tables: Vec<Option<Table>>,
    /// The block that is being written, and the addresses that are at hand there.
    block: usize,
    loaded: Vec<(LocalId, Reg)>,
}

impl Rewriter<'_> {
    fn enrol(&mut self, id: LocalId, late: &Late) {
        let (local, function) = (self.function.locals[id.index()], &mut *self.function);
        self.owners.insert(late.address, id);
        let table = self.tables[local.call.index()].get_or_insert_with(|| {
            let extent = Extent { size: 0, element: 8, is_writable: true };
            let id = function.add_local(Local { extent, is_in_frame: true, ..local });
            Table { id, members: Vec::new(), count: function.fresh() }
        });
        table.members.push(id);
        function.locals[table.id.index()].extent.size += 8;
    }

    fn table(&self, id: LocalId) -> &Table {
        self.tables[self.function.locals[id.index()].call.index()].as_ref().expect("it is enrolled")
    }

    fn rewrite(&mut self, block: usize, needs: &FxHashMap<Place, Vec<LocalId>>) {
        let Block { insts, targets, .. } = std::mem::take(&mut self.function.blocks[block]);
        (self.block, self.function.blocks[block].rank) = (block, block);
        self.loaded.clear();
        for (at, group) in groups(&insts) {
            needs.get(&Place { block, at }).into_iter().flatten().for_each(|&id| self.need(id));
            let group = Vec::from_iter(group.iter().map(|&inst| self.through_addresses(inst)));
            for inst in group {
                match inst.local().filter(|id| self.lates[id.index()].is_some()) {
                    Some(id) => self.lifetime(inst, id),
                    None => self.function.blocks[self.block].insts.push(inst),
                }
            }
        }
        self.function.blocks[self.block].targets = targets;
    }

    fn through_addresses(&mut self, mut inst: Inst) -> Inst {
        let site = inst.site;
        rename_reads(&mut inst, |reg| match self.owners.get(&reg) {
            Some(&id) => self.address(id, site),
            None => reg,
        });
        if let Some(id) = inst.local().filter(|id| self.lates[id.index()].is_some())
            && let (Some(access), Some(&Const(start))) = (inst.access(), inst.args.first())
        {
            let (mut pointer, mut offset) = (self.address(id, site), access.offset);
            match i32::try_from(start as i64).ok().and_then(|start| start.checked_add(offset)) {
                Some(sum) => offset = sum,
                None => {
                    pointer = self.value(Kind::Op(Op::LAdd), &[pointer.into(), Const(start)], site)
                }
            }
            inst.args[0] = pointer.into();
            *inst.access_mut().expect("it has one") =
                Access { via: Via::Address, offset, ..access };
        }
        inst
    }

    /// The access to a local's place in its table.
    fn place(&self, id: LocalId) -> Access {
        let table = self.table(id);
        let offset = 8 * table.members.partition_point(|&member| member < id) as i32;
        let via = Via::Local(table.id);
        Access { scalar: Scalar::I64, step: Step::NONE, offset, via, bulk: None }
    }

    /// A register with the address of a local, or with null if it has not begun.
    fn address(&mut self, id: LocalId, site: Site) -> Reg {
        if let Some(&(_, address)) = self.loaded.iter().find(|&&(known, _)| known == id) {
            return address;
        }
        let address = self.value(Kind::Load(self.place(id)), &[Const(0), Const(0)], site);
        self.loaded.push((id, address));
        address
    }

    fn need(&mut self, id: LocalId) {
        let site = self.lates[id.index()].as_ref().expect("only such a local is needed").site;
        let (address, count) = (self.address(id, site), self.table(id).count);
        // Each local has one `Begin`.
        let twin = self.function.add_local(self.function.locals[id.index()]);
        self.branch(Op::LEq, address, false, site, |rewriter| {
            rewriter.emit(Kind::Begin(twin), Some(address), &[], site);
            let args = [Const(0), Const(0), address.into()];
            rewriter.emit(Kind::Store(rewriter.place(id)), None, &args, site);
            rewriter.emit(Kind::Op(Op::Add), Some(count), &[count.into(), Const(1)], site);
        });
    }

    /// The table begins and ends with its first member.
    fn lifetime(&mut self, inst: Inst, id: LocalId) {
        let (site, table) = (inst.site, self.table(id));
        let (is_first, count, table) = (table.members[0] == id, table.count, table.id);
        match inst.kind {
            Kind::Begin(_) if is_first => {
                self.emit(Kind::Begin(table), None, &[], site);
                self.emit(Kind::Move, Some(count), &[Const(0)], site);
            }
            Kind::End(_) if is_first => self.branch(Op::LNe, count, true, site, |rewriter| {
                rewriter.emit(inst.kind, None, &[], site);
                rewriter.emit(
                    Kind::Op(Op::Add),
                    Some(count),
                    &[count.into(), Const(u64::MAX)],
                    site,
                );
            }),
            Kind::Clear(_) => {
                let size = self.function.locals[id.index()].extent.size;
                let address = self.address(id, site);
                self.branch(Op::LNe, address, false, site, |rewriter| {
                    for arg in [address.into(), Const(0), Const(size.into())] {
                        rewriter.emit(Kind::Pass, None, &[arg], site);
                    }
                    rewriter.emit(
                        Kind::Outside(Outside::Primitive(Primitive::Fill)),
                        None,
                        &[],
                        site,
                    );
                });
            }
            _ => {}
        }
    }

    /// `if tested op 0 { body }`, or if it `repeats`, the same with `while`.
    fn branch(
        &mut self,
        op: Op,
        tested: Reg,
        repeats: bool,
        site: Site,
        body: impl FnOnce(&mut Self),
    ) {
        let (inside, rank) = (self.function.blocks.len(), self.function.blocks[self.block].rank);
        let (test, after) = ([tested.into(), Const(0)], inside + 1);
        self.function.blocks.resize(after + 1, Block { rank, ..Block::default() });
        self.emit(Kind::Branch(op), None, &test, site);
        self.function.blocks[self.block].targets = vec![inside, after];
        self.block = inside;
        body(self);
        if repeats {
            self.emit(Kind::Branch(op), None, &test, site);
            self.function.blocks[inside].targets.push(inside);
        } else {
            self.emit(Kind::Jump, None, &[], site);
        }
        self.function.blocks[inside].targets.push(after);
        self.block = after;
    }

    fn emit(&mut self, kind: Kind, dst: Option<Reg>, args: &[Operand], site: Site) {
        self.function.blocks[self.block].insts.push(Inst::new(kind, dst, args, site));
    }

    fn value(&mut self, kind: Kind, args: &[Operand], site: Site) -> Reg {
        let dst = self.function.fresh();
        self.emit(kind, Some(dst), args, site);
        dst
    }
}
