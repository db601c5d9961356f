//! Refuses what the x86 back end cannot translate, all of which is level 2.

use super::pieces::{self, Piece};
use crate::input::{Loaded, drawn};
use crate::{Failure, execution};
use cminus_runtime::listing::Listing;
use cminus_runtime::{Code, Element, Instr, Primitive, Scalar, Shape};

const FLOATS: &str = "floating point";
const STRUCTS: &str = "a struct";
const TEXT: &str = "a string, or an array of neither int nor bool";
const POINTERS: &str = "pointers, beyond array parameters";

pub fn check(Loaded { verified, sources }: &Loaded, listing: &Listing) -> Result<(), Failure> {
    let code = verified.code();
    let pieces = code.functions.iter().flat_map(|it| pieces::of(it, verified, listing));
    let faults = pieces.filter_map(|(at, piece)| match piece {
        Piece::Instr(instr) => Some((in_instr(code, instr)?, code.position(at))),
        Piece::Copy { .. } => None,
    });
    let declared = code.variables.iter().filter_map(|it| Some((in_shape(it.shape)?, None)));
    // The program's own lines come first, since the library's have no position.
    let Some((what, position)) = faults.chain(declared).min_by_key(|it| it.1.is_none()) else {
        return Ok(());
    };
    let message = format!("x86 code is for level 1 only, and this program uses {what}");
    let position = position.unwrap_or_else(|| execution::beginning(code));
    Err(Failure::Mistakes(vec![drawn(message, &position, sources)]))
}

fn in_instr(code: &Code, instr: Instr) -> Option<&'static str> {
    use Primitive::*;
    match instr {
        Instr::PushFloat(_) | Instr::PushDouble(_) => Some(FLOATS),
        Instr::Op(op) => (op.result().is_float() || op.operands()[0].is_float()).then_some(FLOATS),
        Instr::Load(var) | Instr::Store(var) | Instr::Clear(var) => {
            in_shape(code.variables[var.index()].shape)
        }
        Instr::Get(scalar) | Instr::Put(scalar) => in_element(Element::Scalar(scalar)),
        Instr::Member(_) => Some(STRUCTS),
        Instr::PushNull(_) | Instr::Narrow | Instr::Same | Instr::Distance => Some(POINTERS),
        Instr::Call(id) => match code.functions[id.index()].result? {
            Shape::Pointer(..) => Some(POINTERS),
            shape => in_shape(shape),
        },
        Instr::Switch(_) => Some("`switch` or `goto`"),
        Instr::Bytes(_) | Instr::Primitive(Move | Fill | Compare) => {
            Some("a block of memory as bytes")
        }
        Instr::Primitive(Print | Format | Parse) => Some(TEXT),
        _ => None,
    }
}

fn in_shape(shape: Shape) -> Option<&'static str> {
    match shape {
        Shape::Scalar(scalar) => scalar.is_float().then_some(FLOATS),
        Shape::Pointer(element, _) | Shape::Array(element, _) => in_element(element),
    }
}

fn in_element(element: Element) -> Option<&'static str> {
    match element {
        Element::Scalar(Scalar::I32 | Scalar::Bool) => None,
        Element::Scalar(Scalar::F32 | Scalar::F64) => Some(FLOATS),
        Element::Scalar(_) => Some(TEXT),
        Element::Struct(_) => Some(STRUCTS),
    }
}
