//! Makes one register the first operand and the destination of every instruction.
//!
//! ```text
//! t = add a, b; c = times t, 5    →    acc = a; acc = add acc, b; acc = times acc, 5; c = acc
//! ```

use super::frame::Frame;
use super::holds::INTEGER;
use super::two_address::prefer_first;
use cminus_engine::ir::{Function, Inst, Kind, Operand, Reg};

/// The operand of `inst` that must be in the accumulator.
pub fn implicit_operand(inst: &Inst) -> Option<usize> {
    match inst.kind {
        Kind::Store(_) => Some(2),
        Kind::Move | Kind::Op(_) | Kind::Select | Kind::Write(_) => Some(0),
        Kind::Index(_) | Kind::Bound(_) => Some(0),
        Kind::Branch(_) | Kind::Switch(_) | Kind::Return => (!inst.args.is_empty()).then_some(0),
        _ => None,
    }
}

pub fn run(function: &mut Function, frame: &mut Frame) {
    let acc = frame.fresh(function, INTEGER);
    frame.accumulator = Some(acc);
    let mut reads = vec![0; function.regs as usize];
    function.insts().flat_map(Inst::reads).for_each(|reg| reads[reg.index()] += 1);
    for block in &mut function.blocks {
        let mut rewriter =
            Rewriter { frame, reads: &reads, acc, out: Vec::new(), copied: None, stored_at: None };
        block.insts.iter().for_each(|&inst| rewriter.inst(inst));
        block.insts = rewriter.out;
    }
}

struct Rewriter<'a> {
    frame: &'a Frame<'a>,
    /// For each register, how many operands read it.
    reads: &'a [u32],
    acc: Reg,
    out: Vec<Inst>,
    /// The register that has the same value as the accumulator.
    copied: Option<Reg>,
    /// The place in `out` of the store that made it so, if nothing but one read needs that.
    stored_at: Option<usize>,
}

impl Rewriter<'_> {
    fn inst(&mut self, mut inst: Inst) {
        self.copied.inspect(|&reg| prefer_first(&mut inst, reg));
        match implicit_operand(&inst) {
            Some(index) => inst.args[index] = self.load(inst.args[index], &inst),
            None => inst.args.iter_mut().for_each(|arg| *arg = self.reuse(*arg)),
        }
        let is_param = matches!(inst.kind, Kind::Param(_));
        let result = inst.dst.filter(|_| !is_param);
        if result.is_none() || inst.kind != Kind::Move {
            self.out.push(Inst { dst: result.and(Some(self.acc)).or(inst.dst), ..inst });
        }
        if let Some(dst) = result {
            let is_passing = self.reads[dst.index()] == 1 && !self.frame.is_variable(dst);
            (self.copied, self.stored_at) = (result, is_passing.then_some(self.out.len()));
            self.out.push(Inst::new(Kind::Move, result, &[self.acc.into()], inst.site));
        } else if matches!(inst.kind, Kind::Call(_) | Kind::CallPointer(_)) {
            // The callee has used the accumulator.
            (self.copied, self.stored_at) = (None, None);
        }
    }

    /// Gets `operand` into the accumulator, for `user`.
    fn load(&mut self, operand: Operand, user: &Inst) -> Operand {
        if self.reuse(operand) != self.acc.into() {
            self.out.push(Inst::new(Kind::Move, Some(self.acc), &[operand], user.site));
            (self.copied, self.stored_at) = (operand.reg(), None);
        }
        self.acc.into()
    }

    /// The accumulator if it has `operand`, or else `operand`.
    fn reuse(&mut self, operand: Operand) -> Operand {
        if self.copied.map(Operand::Reg) != Some(operand) {
            return operand;
        }
        if let Some(store) = self.stored_at.take() {
            self.out.remove(store);
        }
        self.acc.into()
    }
}
