//! Replaces a branch round a little arithmetic with a `select`, which cannot be mispredicted.
//!
//! ```text
//! if a < b { m = a } else { m = b }    →    t = lt a, b; m = select t, a, b
//! ```
//!
//! Safe where both arms are pure.

use super::{tidy, webs::rename_reads};
use crate::flow;
use crate::ir::{Function, Inst, Kind, Operand, Reg};
use cminus_runtime::Op;

/// The most instructions, apart from moves, for each arm that is not empty.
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
        let Some(results) = results(arms, &uses) else { continue };
        let (arms, mut insts) = (arms.map(<[Inst]>::to_vec), Vec::new());
        let [then, otherwise] = arms.map(|arm| speculate(function, arm, &mut insts));
        let is_plain = op == Op::LNe && branch.args[1] == Operand::Const(0) && results.len() == 1;
        let test = if is_plain { branch.args[0] } else { function.fresh().into() };
        insts.extend(
            (!is_plain).then(|| Inst::new(Kind::Op(op), test.reg(), &branch.args, branch.site)),
        );
        uses.resize(function.regs as usize, u32::MAX);
        for result in results {
            let args = [test, latest(&then, result).into(), latest(&otherwise, result).into()];
            insts.push(Inst::new(Kind::Select, Some(result), &args, branch.site));
            uses[result.index()] = u32::MAX;
        }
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

/// The registers that the arms assign for the code after them, if the arms are short and pure.
fn results(arms: [&[Inst]; 2], uses: &[u32]) -> Option<Vec<Reg>> {
    let insts = || arms.into_iter().flatten();
    let is_cheap = |inst: &Inst| {
        inst.is_pure() && !matches!(inst.kind, Kind::Op(op) if op.divides() || op.is_math())
    };
    // With an `else`, either way is likely, and the branch costs most. Without, it is often rare.
    let ways = arms.iter().filter(|arm| !arm.is_empty()).count();
    if insts().count() > (MAX_WORK + 1) * ways + 1 || !insts().all(is_cheap) {
        return None;
    }
    let mut results = Vec::new();
    for arm in arms {
        for (at, dst) in arm.iter().enumerate().filter_map(|(at, inst)| Some((at, inst.dst?))) {
            let reads = arm[at + 1..].iter().flat_map(Inst::reads).filter(|&reg| reg == dst);
            if reads.count() as u32 != uses[dst.index()] && !results.contains(&dst) {
                results.push(dst);
            }
        }
    }
    let is_short = insts().filter(|inst| inst.kind != Kind::Move).count() <= MAX_WORK * ways;
    (is_short && results.len() <= ways).then_some(results)
}

/// Each register that an arm assigns, with the fresh one that has its value instead.
type Renamed = Vec<(Reg, Reg)>;

fn latest(renamed: &Renamed, reg: Reg) -> Reg {
    renamed.iter().rfind(|&&(old, _)| old == reg).map_or(reg, |&(_, fresh)| fresh)
}

/// Adds `arm` to `out` with fresh destinations.
fn speculate(function: &mut Function, arm: Vec<Inst>, out: &mut Vec<Inst>) -> Renamed {
    let mut renamed = Renamed::new();
    for mut inst in arm {
        rename_reads(&mut inst, |reg| latest(&renamed, reg));
        let fresh = function.fresh();
        renamed.extend(inst.dst.replace(fresh).map(|old| (old, fresh)));
        out.push(inst);
    }
    renamed
}
