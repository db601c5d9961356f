//! Divides a function into what is translated at one go.
//!
//! That is one instruction, but for a long initialiser of a local array. The compiler copies that
//! from a constant as bytes, which level 1 lacks, so the whole copy is taken as one piece.

use cminus_listing::Listing;
use cminus_runtime::{Code, Function, Instr, Label, Shape, Var, Verified};

#[derive(Clone, Copy)]
pub enum Piece {
    Instr(Instr),
    /// The first bytes of one array go to another. Both have that many.
    Copy {
        to: Var,
        from: Var,
        bytes: u32,
    },
}

/// The pieces of `function` that can be reached, each with its first instruction.
pub fn of(function: &Function, program: &Verified, listing: &Listing) -> Vec<(Label, Piece)> {
    let (code, mut pieces, mut at) = (program.code(), Vec::new(), function.instrs.start);
    while let instrs @ [first, ..] = &code.instrs[at as usize..function.instrs.end as usize] {
        let is_whole = |len| (at + 1..at + len).all(|it| listing.label(Label(it)).is_none());
        let copy = copy(code, instrs).filter(|&(_, len)| is_whole(len));
        let (piece, len) = copy.unwrap_or((Piece::Instr(*first), 1));
        pieces.extend(program.depth_before(Label(at)).map(|_| (Label(at), piece)));
        at += len;
    }
    pieces
}

/// The copy that `instrs` starts with, and how many of them it is.
fn copy(code: &Code, instrs: &[Instr]) -> Option<(Piece, u32)> {
    use Instr::{Load, PushLong};
    let [Load(to), Load(from), PushLong(bytes), Instr::Move, ..] = *instrs else { return None };
    let bytes = u32::try_from(bytes).ok()?;
    let has_room = |var: Var| match code.variables[var.index()].shape {
        Shape::Array(element, len) => bytes <= element.size() * len,
        _ => false,
    };
    (has_room(to) && has_room(from)).then_some((Piece::Copy { to, from, bytes }, 4))
}
