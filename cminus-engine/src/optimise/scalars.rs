//! Keeps a local struct or array in registers.
//!
//! ```text
//! begin v; store v.x, a; t = load v.x; end v    →    x = 0; x = a; t = x
//! ```
//!
//! Safe where nothing reads its address, and it is reached only at constant places, each always
//! with the same size. After inlining, that is often so even if its address was passed on.

use crate::ir::Operand::Const;
use crate::ir::{Function, Inst, Kind, Named, Reg};
use cminus_runtime::{Scalar, Verified};

/// The most registers for one local.
const MAX_PARTS: usize = 32;

/// One number in a local.
#[derive(Clone, Copy, PartialEq)]
struct Part {
    place: u32,
    size: u32,
    /// The word of a `float` is not that of an `int` with the same bytes.
    is_float: bool,
}

impl Part {
    fn overlaps(self, other: Self) -> bool {
        self.place < other.place + other.size && other.place < self.place + self.size
    }
}

/// Says whether it changed anything.
pub fn run(function: &mut Function, source: &Verified) -> bool {
    let parts = find_parts(function, source);
    if parts.iter().all(Option::is_none) {
        return false;
    }
    let first_regs = Vec::from_iter(parts.iter().map(|own| {
        let first = function.regs;
        function.regs += own.as_ref().map_or(0, Vec::len) as u32;
        first
    }));
    for index in 0..function.blocks.len() {
        let mut insts = Vec::new();
        for inst in &function.blocks[index].insts {
            let own = inst
                .local()
                .and_then(|id| Some((parts[id.index()].as_ref()?, first_regs[id.index()])));
            let Some((own, first)) = own else {
                insts.push(*inst);
                continue;
            };
            let mut regs = own.iter().zip((first..).map(Reg));
            let touched = part_of(inst, function, source);
            let reg = regs.clone().find(|(part, _)| Some(**part) == touched).map(|(_, reg)| reg);
            match (inst.kind, reg) {
                (Kind::Load(access), Some(reg)) => {
                    insts.extend(inst.dst.map(|_| inst.with(access.narrowing(), &[reg.into()])));
                }
                (Kind::Store(_), _) => {
                    insts.push(Inst::new(Kind::Move, reg, &inst.args[2..], inst.site));
                }
                (Kind::End(_), _) => {}
                _ => insts.extend(
                    regs.by_ref()
                        .map(|(_, reg)| Inst::new(Kind::Move, Some(reg), &[Const(0)], inst.site)),
                ),
            }
        }
        function.blocks[index].insts = insts;
    }
    true
}

/// For each local that is to go, its parts.
fn find_parts(function: &Function, source: &Verified) -> Vec<Option<Vec<Part>>> {
    let mut parts = vec![None; function.locals.len()];
    for (inst, id) in function.insts().filter_map(|inst| Some((inst, inst.local()?))) {
        let own: &mut Option<Vec<Part>> = &mut parts[id.index()];
        match inst.kind {
            Kind::Begin(_) => *own = inst.dst.is_none().then(Vec::new),
            Kind::Clear(_) | Kind::End(_) => {}
            _ => match (own.as_mut(), part_of(inst, function, source)) {
                (Some(known), Some(part)) if known.contains(&part) => {}
                (Some(known), Some(part))
                    if known.len() < MAX_PARTS
                        && !known.iter().any(|other| other.overlaps(part)) =>
                {
                    known.push(part);
                }
                _ => *own = None,
            },
        }
    }
    parts
}

fn part_of(inst: &Inst, function: &Function, source: &Verified) -> Option<Part> {
    let place = Named::of(inst, function, source)?.fixed_place(inst)?;
    let scalar = inst.access()?.scalar;
    Some(Part { place, size: scalar.size(), is_float: scalar == Scalar::F32 })
}
