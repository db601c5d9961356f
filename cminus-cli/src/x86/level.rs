//! Refuses what the x86 back end cannot translate, all of which is beyond level 1.

use super::pieces::{self, Piece};
use crate::input::{Loaded, drawn};
use crate::{Failure, execution};
use cminus_listing::{Listing, Pointers};
use cminus_runtime::{Code, Element, Home, Instr, Label, Primitive, Scalar, Shape, Var, Variable};

const FLOATS: &str = "floating point";
const STRUCTS: &str = "a struct";
const TEXT: &str = "a string, or an array of neither int nor bool";
const POINTERS: &str = "pointers, beyond array parameters";

pub fn check(Loaded { verified, sources }: &Loaded, listing: &Listing) -> Result<(), Failure> {
    let code = verified.code();
    let pointers = listing.pointers();
    let pieces = code.functions.iter().flat_map(|function| pieces::of(function, verified, listing));
    let faults = pieces.filter_map(|(at, piece)| {
        let what = match piece {
            Piece::Instr(instr) => in_instr(code, instr)
                .or((!keeps_pointers_apart(code, pointers, at)).then_some(POINTERS)),
            Piece::Copy { .. } => None,
        };
        Some((what?, code.position(at)))
    });
    let declared =
        code.variables.iter().filter_map(|variable| Some((in_variable(variable)?, None)));
    // The program's own lines come first, since the library's have no position.
    let first = faults.chain(declared).min_by_key(|(_, position)| position.is_none());
    let Some((what, position)) = first.or(code.links.first().map(|_| (POINTERS, None))) else {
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
        Instr::Member(_) | Instr::Bound(_) => Some(STRUCTS),
        Instr::PushFunction(_) | Instr::CallPointer(_) => Some(POINTERS),
        Instr::Primitive(Allocate | Reallocate | Free) => Some("the heap"),
        Instr::Primitive(Mark | Alloca | Release) => Some("an array of variable length"),
        Instr::Primitive(Send | Receive) => Some("streams"),
        Instr::Primitive(NoArgument) => Some("a variadic function"),
        Instr::Primitive(NoJump | IsLive) => Some("`setjmp`"),
        Instr::Primitive(Fma) => Some(FLOATS),
        Instr::Primitive(Abort) => Some("`abort`"),
        Instr::Call(id) => match code.functions[id.index()].result? {
            Shape::Pointer(..) => Some(POINTERS),
            shape => in_shape(shape),
        },
        Instr::Switch(_) => Some("`switch` or `goto`"),
        Instr::Primitive(Move | Fill | Compare | Span) => Some("a block of memory as bytes"),
        Instr::Primitive(Print | Format | Parse) => Some(TEXT),
        _ => None,
    }
}

/// A pointer is two words here, so an instruction must find one just where it expects one, and to
/// the elements that it expects.
fn keeps_pointers_apart(code: &Code, pointers: &Pointers, at: Label) -> bool {
    let of = |var: Var| Pointers::element(code.variables[var.index()].shape);
    let function = &code.functions[code.function_at(at).index()];
    // The operands, topmost first.
    let expected = match code.instrs[at.index()] {
        // Where paths meet, a pointer may have met a number.
        Instr::Load(var) => {
            let next = Label(at.0 + 1);
            return next.0 == function.instrs.end || pointers.before(next).next() == Some(of(var));
        }
        Instr::Index(stride) if pointers.count(at, stride).is_none() => return false,
        Instr::Index(_) => vec![None],
        Instr::Store(var) => vec![of(var)],
        Instr::Op(op) => vec![None; op.operands().len()],
        Instr::Get(scalar) => vec![Some(scalar.size())],
        Instr::Put(scalar) => vec![None, Some(scalar.size())],
        Instr::Call(id) => {
            let params = code.params(&code.functions[id.index()]);
            params.iter().rev().map(|param| Pointers::element(param.shape)).collect()
        }
        Instr::Return => function.result.map(|_| None).into_iter().collect(),
        _ => Vec::new(),
    };
    pointers.before(at).take(expected.len()).eq(expected)
}

fn in_variable(variable: &Variable) -> Option<&'static str> {
    match (variable.home, variable.shape) {
        (Home::Constant, shape) => in_shape(shape).or(Some("a `const` array that may be written")),
        (Home::Global, Shape::Pointer(..)) => Some(POINTERS),
        (_, shape) => in_shape(shape),
    }
}

fn in_shape(shape: Shape) -> Option<&'static str> {
    match shape {
        Shape::Scalar(Scalar::Pointer) => Some(POINTERS),
        Shape::Scalar(scalar) => scalar.is_float().then_some(FLOATS),
        Shape::Pointer(element, _) | Shape::Array(element, _) => in_element(element),
    }
}

fn in_element(element: Element) -> Option<&'static str> {
    match element {
        Element::Scalar(Scalar::I32 | Scalar::Bool) => None,
        Element::Scalar(Scalar::F32 | Scalar::F64) => Some(FLOATS),
        Element::Scalar(Scalar::Pointer) => Some(POINTERS),
        Element::Scalar(_) => Some(TEXT),
        Element::Struct(_) => Some(STRUCTS),
    }
}
