//! Turns a branch on a product of comparisons, which is how Stack code says `&&`, into a branch on
//! each.
//!
//! ```text
//! p = lt i, n; q = ne x, 0; t = times p, q; if t …    →    if i < n, then if x != 0 …
//! ```
//!
//! Safe where each factor is 0 or 1, and is assigned once.

use super::tidy;
use crate::ir::{Block, Function, Kind, Operand, Reg};
use cminus_runtime::{Op, Scalar};

#[derive(Clone, Copy, PartialEq)]
enum Truth {
    Unknown,
    Comparison,
    Product(Reg, Reg),
}

pub fn run(function: &mut Function) {
    let is_test = |block: &Block| {
        block.exit().kind == Kind::Branch(Op::LNe) && block.exit().args[1] == Operand::Const(0)
    };
    if !function.blocks.iter().any(is_test) {
        return;
    }
    let (definitions, uses) = (function.definitions(), function.uses());
    let mut truths = vec![Truth::Unknown; function.regs as usize];
    for (inst, dst) in function.insts().filter_map(|inst| Some((inst, inst.dst?))) {
        let is_factor = |reg: Reg| truths[reg.index()] != Truth::Unknown && uses[reg.index()] == 1;
        truths[dst.index()] = match (inst.kind, &inst.args[..]) {
            _ if definitions[dst.index()] > 1 => continue,
            (Kind::Op(op), _) if op.result() == Scalar::Bool => Truth::Comparison,
            (Kind::Op(Op::Times), &[Operand::Reg(a), Operand::Reg(b)])
                if is_factor(a) && is_factor(b) =>
            {
                Truth::Product(a, b)
            }
            _ => continue,
        };
    }

    let count = function.blocks.len();
    for index in 0..count {
        let exit = *function.blocks[index].exit();
        let tested = exit
            .reads()
            .next()
            .filter(|reg| is_test(&function.blocks[index]) && uses[reg.index()] == 1);
        let (mut pending, mut factors) = (Vec::from_iter(tested), Vec::new());
        while let Some(reg) = pending.pop() {
            match truths[reg.index()] {
                Truth::Product(a, b) => pending.extend([b, a]),
                _ => factors.push(exit.with(exit.kind, &[reg.into(), Operand::Const(0)])),
            }
        }
        let mut current = index;
        for pair in factors.windows(2) {
            let (next, block) = (function.blocks.len(), &mut function.blocks[current]);
            let second =
                Block { insts: vec![pair[1]], targets: block.targets.clone(), rank: block.rank };
            block.insts.pop();
            block.insts.push(pair[0]);
            block.targets[0] = next;
            function.blocks.push(second);
            current = next;
        }
    }
    if function.blocks.len() > count {
        tidy::drop_unreachable(function);
    }
}
