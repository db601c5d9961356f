//! Takes a byte of input and looks at the next in one call out, since a scanner does both in turn.
//!
//! ```text
//! c = getchar; n = add n, c; d = peekchar    →    t = both; c = (int)t; n = add n, c; d = t >> 32
//! ```
//!
//! Safe where only pure instructions lie between the two.

use crate::ir::Operand::Const;
use crate::ir::{Function, Inst, Kind, Outside};
use cminus_runtime::{Op, Primitive};

const READ: Kind = Kind::Outside(Outside::Primitive(Primitive::GetChar));
const PEEK: Kind = Kind::Outside(Outside::Primitive(Primitive::PeekChar));

pub fn run(function: &mut Function) {
    for index in 0..function.blocks.len() {
        if !function.blocks[index].insts.iter().any(|inst| inst.kind == PEEK) {
            continue;
        }
        let (mut out, mut last_read) = (Vec::<Inst>::new(), None);
        for inst in std::mem::take(&mut function.blocks[index].insts) {
            if let (PEEK, Some(at)) = (inst.kind, last_read) {
                let (read, both): (Inst, _) = (out[at], function.fresh());
                let call =
                    Inst::new(Kind::Outside(Outside::ReadAndPeek), Some(both), &[], read.site);
                out.splice(at..=at, [call, read.with(Kind::Op(Op::L2I), &[both.into()])]);
                let next = function.fresh();
                out.push(Inst::new(
                    Kind::Op(Op::LShr),
                    Some(next),
                    &[both.into(), Const(32)],
                    inst.site,
                ));
                out.push(inst.with(Kind::Op(Op::L2I), &[next.into()]));
            } else {
                out.push(inst);
            }
            last_read = if inst.kind == READ {
                Some(out.len() - 1)
            } else {
                last_read.filter(|_| inst.is_pure())
            };
        }
        function.blocks[index].insts = out;
    }
}
