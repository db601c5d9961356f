//! Turns a copy or a fill of a few bytes into loads and stores, which the other passes understand.
//!
//! ```text
//! move p, q, 12    →    a = load q; b = load q + 8; load p; store p + 8, b; store p, a
//! ```
//!
//! All is read before anything is written, so the blocks may overlap. Each access has a [`Bulk`],
//! so it traps as the whole would. If the target's first byte can be read and its last written,
//! then all can be, so nothing is written before a trap.

use crate::ir::Operand::{self, Const};
use crate::ir::{Access, Bulk, Function, Inst, Kind, Outside, Step, Via};
use cminus_runtime::{Primitive, Scalar};

/// The most bytes in a copy and in a fill.
const MAX_COPIED: u64 = 32;
const MAX_FILLED: u64 = 64;

/// Says whether it changed anything.
pub fn run(function: &mut Function) -> bool {
    let mut changed = false;
    for index in 0..function.blocks.len() {
        if !function.blocks[index].insts.iter().any(|inst| primitive(inst).is_some()) {
            continue;
        }
        let mut out = Vec::new();
        for inst in std::mem::take(&mut function.blocks[index].insts) {
            match primitive(&inst).and_then(|primitive| Transfer::of(primitive, &out)) {
                Some(transfer) => {
                    out.truncate(out.len() - 3);
                    transfer.expand(&inst, function, &mut out);
                    changed = true;
                }
                None => out.push(inst),
            }
        }
        function.blocks[index].insts = out;
    }
    changed
}

fn primitive(inst: &Inst) -> Option<Primitive> {
    match inst.kind {
        Kind::Outside(Outside::Primitive(own @ (Primitive::Move | Primitive::Fill))) => Some(own),
        _ => None,
    }
}

struct Transfer {
    to: Operand,
    from: Origin,
    size: u8,
}

#[derive(Clone, Copy)]
enum Origin {
    Block(Operand),
    Byte(u8),
}

impl Transfer {
    /// `before` ends with what is passed to the primitive.
    fn of(primitive: Primitive, before: &[Inst]) -> Option<Self> {
        let [to, from, size] = before.last_chunk::<3>()?.map(|pass| pass.args[0]);
        let (from, size) = match (primitive, from, size) {
            (Primitive::Move, _, Const(size @ 1..=MAX_COPIED)) => (Origin::Block(from), size),
            (Primitive::Fill, Const(byte), Const(size @ 1..=MAX_FILLED)) => {
                (Origin::Byte(byte as u8), size)
            }
            _ => return None,
        };
        Some(Self { to, from, size: size as u8 })
    }

    /// The access to a `scalar` that has `before` bytes before it.
    fn part(&self, scalar: Scalar, before: u8, writes: bool) -> Access {
        let bulk = Some(Bulk { size: self.size, before, writes, target_offset: 0 });
        Access { scalar, step: Step::NONE, offset: before.into(), via: Via::Address, bulk }
    }

    fn expand(&self, call: &Inst, function: &mut Function, out: &mut Vec<Inst>) {
        let (mut stores, mut before) = (Vec::new(), 0);
        for scalar in [Scalar::I64, Scalar::I32, Scalar::U16, Scalar::U8] {
            while u32::from(self.size - before) >= scalar.size() {
                let value = match self.from {
                    Origin::Byte(byte) => Const(scalar.read(&[byte; 8])),
                    Origin::Block(from) => {
                        let (value, load) = (function.fresh(), self.part(scalar, before, false));
                        let args = [from, Const(0), self.to];
                        out.push(Inst::new(Kind::Load(load), Some(value), &args, call.site));
                        value.into()
                    }
                };
                let store = Kind::Store(self.part(scalar, before, true));
                stores.push(Inst::new(store, None, &[self.to, Const(0), value], call.site));
                before += scalar.size() as u8;
            }
        }
        if stores.len() > 1 {
            let probe = Kind::Load(self.part(Scalar::U8, 0, true));
            out.push(Inst::new(probe, Some(function.fresh()), &[self.to, Const(0)], call.site));
        }
        out.extend(stores.into_iter().rev());
    }
}
