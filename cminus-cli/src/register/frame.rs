//! The registers of one function: which are variables, what they hold, and what they are called.

use super::allocate::Homes;
use super::holds::Typing;
use cminus_engine::ir::{Function, Inst, Operand, Reg};
use cminus_runtime::{FuncId, Home, Instr, Label, Scalar, Variable, Verified};

pub struct Frame<'a> {
    pub typing: Typing<'a>,
    /// For each slot, its variables, each with the instruction from which the slot is theirs.
    /// Slot `n` is register `n`. Optimised code has none.
    tenants: Vec<Vec<(Label, &'a Variable)>>,
    holds: Vec<Scalar>,
    pub accumulator: Option<Reg>,
    pub homes: Homes,
}

impl<'a> Frame<'a> {
    pub fn new(source: &'a Verified, id: FuncId, function: &mut Function, optimised: bool) -> Self {
        let tenants = if optimised { Vec::new() } else { tenants(source, id) };
        let declared = Vec::from_iter(tenants.iter().map(|slot| slot[0].1.shape.scalar()));
        if !optimised {
            split_temporaries(function, declared.len() as u32);
        }
        let typing = Typing { source, id };
        let holds = typing.registers(function, &declared);
        Self { typing, tenants, holds, accumulator: None, homes: Homes::default() }
    }

    pub fn fresh(&mut self, function: &mut Function, holds: Scalar) -> Reg {
        self.holds.push(holds);
        function.fresh()
    }

    pub fn holds(&self, reg: Reg) -> Scalar {
        self.holds[reg.index()]
    }

    pub fn is_variable(&self, reg: Reg) -> bool {
        reg.index() < self.tenants.len()
    }

    /// The name of `reg` in the code for the Stack instruction `at`.
    pub fn name(&self, reg: Reg, at: Label) -> String {
        let Some(tenants) = self.tenants.get(reg.index()) else {
            let is_accumulator = Some(reg) == self.accumulator;
            let number = self.homes.of(reg).0 - self.homes.variables;
            return if is_accumulator { "%acc".into() } else { format!("%{number}") };
        };
        let (_, variable) = tenants[tenants.partition_point(|it| it.0 <= at) - 1];
        variable.name.to_string()
    }
}

fn tenants(source: &Verified, id: FuncId) -> Vec<Vec<(Label, &Variable)>> {
    let (code, mut slots) = (source.code(), vec![vec![]; source.frame(id).slots as usize]);
    let function = &code.functions[id.index()];
    let declared = code.locals(function).iter().rev().map(|local| (Label(0), local));
    let mentioned = function.instrs.clone().filter_map(|at| match code.instrs[at as usize] {
        Instr::Load(var) | Instr::Store(var) => Some((Label(at), code.variables.get(var.index())?)),
        _ => None,
    });
    for (at, variable) in declared.chain(mentioned) {
        if let Home::Slot(slot) = variable.home {
            slots[slot as usize].push((at, variable));
        }
    }
    slots
}

/// The plain translation has one register for each depth of the stack, whatever its type there.
/// This gives each value its own, and leaves the first `variables` registers as they are.
fn split_temporaries(function: &mut Function, variables: u32) {
    let mut split = function.clone();
    if !cminus_engine::split_webs(&mut split) {
        return;
    }
    let choose = |old: Reg, new: Reg| if old.0 < variables { old } else { Reg(variables + new.0) };
    let insts = function.blocks.iter_mut().flat_map(|block| &mut block.insts);
    for (Inst { dst, args, .. }, twin) in insts.zip(split.insts()) {
        *dst = dst.zip(twin.dst).map(|(old, new)| choose(old, new));
        for (arg, twin) in args.iter_mut().zip(twin.args.iter()) {
            if let (Operand::Reg(old), Operand::Reg(new)) = (arg, twin) {
                *old = choose(*old, *new);
            }
        }
    }
    function.regs = variables + split.regs;
}
