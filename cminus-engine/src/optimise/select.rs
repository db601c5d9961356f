//! Replaces a branch round a little arithmetic with a `select`, which cannot be mispredicted.
//!
//! ```text
//! if a < b { m = a } else { m = b }    →    t = lt a, b; m = select t, a, b
//! ```
//!
//! Safe where both arms are pure, and assign nothing else that is read later.

use super::{tidy, webs::rename_reads};
use crate::flow;
use crate::ir::{Function, Inst, Kind, Operand, Reg};
use cminus_runtime::Op;

/// The most instructions, apart from moves, that the two arms may have together.
const MAX_WORK: usize = 2;

/// Says whether it changed anything.
pub fn run(function: &mut Function) -> bool {
    let (entries, mut uses, mut changed) = (flow::entries(function), function.uses(), false);
    for index in 0..function.blocks.len() {
        let (branch, blocks) = (*function.blocks[index].exit(), &function.blocks);
        let (Kind::Branch(op), &[a, b]) = (branch.kind, &blocks[index].targets[..]) else {
            continue;
        };
        let after = |arm: usize| blocks[arm].jump().filter(|_| entries[arm] == 1 && arm > index);
        let (arms, join) = match (after(a), after(b)) {
            (Some(x), Some(y)) if x == y => ([blocks[a].body(), blocks[b].body()], x),
            (Some(x), _) if x == b => ([blocks[a].body(), &[]], b),
            (_, Some(y)) if y == a => ([&[], blocks[b].body()], a),
            _ => continue,
        };
        let Some(result) = only_result(arms, &uses) else { continue };
        let (arms, mut insts) = (arms.map(<[Inst]>::to_vec), Vec::new());
        let [then, otherwise] = arms.map(|arm| speculate(function, arm, result, &mut insts));
        let is_plain = op == Op::LNe && branch.args[1] == Operand::Const(0);
        let test = if is_plain { branch.args[0] } else { function.fresh().into() };
        insts.extend(
            (!is_plain).then(|| Inst::new(Kind::Op(op), test.reg(), &branch.args, branch.site)),
        );
        insts.push(Inst::new(Kind::Select, Some(result), &[test, then, otherwise], branch.site));
        uses.resize(function.regs as usize, u32::MAX);
        uses[result.index()] = u32::MAX;
        let block = &mut function.blocks[index];
        block.insts.splice(block.insts.len() - 1..block.insts.len() - 1, insts);
        block.end_with_jump(join);
        changed = true;
    }
    if changed {
        tidy::run(function);
    }
    changed
}

/// The one register that the arms assign for the code after them, if they are short and pure.
fn only_result(arms: [&[Inst]; 2], uses: &[u32]) -> Option<Reg> {
    let insts = || arms.into_iter().flatten();
    let is_cheap = |inst: &Inst| {
        inst.is_pure() && !matches!(inst.kind, Kind::Op(op) if op.divides() || op.is_math())
    };
    if arms[0].len() + arms[1].len() > MAX_WORK + 2 || !insts().all(is_cheap) {
        return None;
    }
    let result = insts().last()?.dst?;
    let is_private = |arm: &[Inst], at: usize| {
        let reads =
            |dst| arm[at + 1..].iter().flat_map(Inst::reads).filter(|&reg| reg == dst).count();
        arm[at].dst.is_some_and(|dst| dst == result || reads(dst) as u32 == uses[dst.index()])
    };
    let is_short = insts().filter(|inst| inst.kind != Kind::Move).count() <= MAX_WORK;
    (is_short && arms.iter().all(|arm| (0..arm.len()).all(|at| is_private(arm, at))))
        .then_some(result)
}

/// Adds `arm` to `out` with fresh destinations, and gives what it would have left in `result`.
fn speculate(function: &mut Function, arm: Vec<Inst>, result: Reg, out: &mut Vec<Inst>) -> Operand {
    let mut renamed = Vec::<(Reg, Reg)>::new();
    let latest =
        |renamed: &[(Reg, Reg)], reg| renamed.iter().rfind(|it| it.0 == reg).map_or(reg, |it| it.1);
    for mut inst in arm {
        rename_reads(&mut inst, |reg| latest(&renamed, reg));
        let fresh = function.fresh();
        renamed.extend(inst.dst.replace(fresh).map(|old| (old, fresh)));
        out.push(inst);
    }
    latest(&renamed, result).into()
}
