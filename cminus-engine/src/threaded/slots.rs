//! Lays out a function's frame: gives its registers, constants and objects their slots.
//!
//! ```text
//! header │ parameters │ registers │ constants and views │ locals that have no entry
//! ```

use super::frames::{Base, FIRST_PARAM, Layout};
use crate::fault::NOWHERE;
use crate::ir::{Function, Kind, LocalId, Named, Object, Operand};
use crate::liveness;
use cminus_runtime::memory::address;
use cminus_runtime::{Var, Verified};
use rustc_hash::FxHashMap;

/// A view is four slots, from which an access finds its bytes with no lookup. They hold where the
/// bytes are, how many may be read and written, and their address.
pub const BYTES: u32 = 0;
pub const READABLE: u32 = 8;
pub const WRITABLE: u32 = 16;
pub const ADDRESS: u32 = 24;

/// What slots are for, other than registers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Purpose {
    Constant(u64),
    Globals,
    GlobalView(Var, u32),
    LocalView(LocalId),
    FoundView(u32),
}

/// The slots of one function, each known by its offset in the frame.
#[derive(Default)]
pub struct Slots {
    pub layout: Layout,
    registers: Vec<u32>,
    others: FxHashMap<Purpose, u32>,
}

impl Slots {
    /// Registers that live only within a block share slots, which keeps frames small.
    pub fn new(function: &Function, params: u32) -> Self {
        let mut slots = Self::default();
        slots.layout.words.resize((FIRST_PARAM / 8 + params) as usize, 0);
        let (outlives, definitions) = (liveness::outlive_blocks(function), function.definitions());
        let is_brief = |reg: usize| !outlives[reg] && definitions[reg] == 1;
        let (mut homes, mut uses) = (vec![None; function.regs as usize], function.uses());
        let mut free = Vec::new();
        let groups = function
            .blocks
            .iter()
            .flat_map(|block| block.insts.split_inclusive(|inst| inst.kind != Kind::Pass));
        for group in groups {
            let inst = &group[group.len() - 1];
            if let Some(dst) = inst.dst.filter(|dst| homes[dst.index()].is_none()) {
                homes[dst.index()] = Some(match inst.kind {
                    Kind::Param(number) => FIRST_PARAM + 8 * number,
                    _ => free.pop_if(|_| is_brief(dst.index())).unwrap_or_else(|| slots.add(&[0])),
                });
            }
            for reg in group.iter().flat_map(|inst| inst.reads()) {
                uses[reg.index()] -= 1;
                free.extend(
                    homes[reg.index()].filter(|_| uses[reg.index()] == 0 && is_brief(reg.index())),
                );
            }
        }
        // What is never assigned is never read either.
        slots.registers =
            homes.into_iter().map(|home| home.unwrap_or(super::frames::DISCARD)).collect();
        slots
    }

    fn add(&mut self, words: &[u64]) -> u32 {
        self.layout.words.extend(words);
        8 * (self.layout.words.len() - words.len()) as u32
    }

    /// The slots for `purpose`. If they are new, they start as `words`, with `base` added to the first.
    fn for_purpose(&mut self, purpose: Purpose, base: Option<Base>, words: &[u64]) -> u32 {
        if let Some(&slot) = self.others.get(&purpose) {
            return slot;
        }
        let slot = self.add(words);
        self.layout.relocations.extend(base.map(|base| (slot as usize / 8, base)));
        self.others.insert(purpose, slot);
        slot
    }

    pub fn of(&mut self, operand: Operand) -> u32 {
        match operand {
            Operand::Const(word) => self.for_purpose(Purpose::Constant(word), None, &[word]),
            Operand::Reg(reg) => self.registers[reg.index()],
        }
    }

    /// The slot that says where the globals' bytes are.
    pub fn globals(&mut self) -> u32 {
        self.for_purpose(Purpose::Globals, Some(Base::Globals), &[0])
    }

    /// The view that a `Find` fills.
    pub fn found(&mut self, entry: u32) -> u32 {
        self.for_purpose(Purpose::FoundView(entry), None, &[0; 4])
    }

    /// That of a local with an entry is filled when it begins.
    pub fn local(&mut self, id: LocalId, function: &Function) -> u32 {
        let (local, purpose) = (function.locals[id.index()], Purpose::LocalView(id));
        let size = local.extent.size;
        let offset = self.layout.local_bytes.into();
        if local.is_in_frame && !self.others.contains_key(&purpose) {
            self.layout.local_bytes += size.next_multiple_of(8);
        }
        let words = [offset, size.into(), size.into(), NOWHERE];
        self.for_purpose(purpose, local.is_in_frame.then_some(Base::Locals), &words)
    }

    /// A view of the object, and how far into that the access starts.
    pub fn named(&mut self, named: Named, function: &Function, source: &Verified) -> (u32, i64) {
        let var = match named.object {
            Object::Local(id) => return (self.local(id, function), named.start),
            Object::Global(var) => var,
        };
        let skipped = u32::try_from(named.start)
            .ok()
            .filter(|&start| start <= named.extent.size)
            .unwrap_or(0);
        let readable = u64::from(named.extent.size - skipped);
        let words = [
            (source.global(var).offset + skipped).into(),
            readable,
            if named.extent.is_writable { readable } else { 0 },
            address::of_global(var.0) + u64::from(skipped),
        ];
        let view = self.for_purpose(Purpose::GlobalView(var, skipped), Some(Base::Globals), &words);
        (view, named.start - i64::from(skipped))
    }
}
