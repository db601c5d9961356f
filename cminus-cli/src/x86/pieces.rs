//! Divides a function into what is translated at one go.
//!
//! That is one instruction, but for a long initialiser of a local array. The compiler copies that
//! from a constant as bytes, which are level 2, so the whole copy is taken as one piece.

use cminus_listing::Listing;
use cminus_runtime::{Code, Function, Instr, Label, Primitive, Shape, Var, Verified};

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
    const MOVE: Instr = Instr::Primitive(Primitive::Move);
    const SAME: Instr = Instr::Member(0);
    let (to, from, bytes, len) = match *instrs {
        [Load(to), Load(from), PushLong(n), MOVE, ..] => (to, from, n, 4),
        // So it comes from a listing of the first release.
        [Load(to), SAME, Load(from), SAME, PushLong(n), MOVE, ..] => (to, from, n, 6),
        _ => return None,
    };
    let bytes = u32::try_from(bytes).ok()?;
    let has_room = |var: Var| match code.variables[var.index()].shape {
        Shape::Array(element, len) => bytes <= element.size() * len,
        _ => false,
    };
    (has_room(to) && has_room(from)).then_some((Piece::Copy { to, from, bytes }, len))
}
