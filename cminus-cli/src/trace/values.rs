//! Values as text.

use cminus_runtime::{Element, Memory, Scalar, Shape, Type, Value, Var, Variable};

/// How many of an array's elements are shown.
const SHOWN_ELEMENTS: usize = 16;

/// The arrays that exist, in the order of their addresses, so that a pointer can be named.
#[derive(Default)]
pub struct Arrays<'a>(Vec<Array<'a>>);

struct Array<'a> {
    base: u32,
    variable: &'a Variable,
    /// Its scope, and its variable there.
    owner: (usize, Var),
}

impl<'a> Arrays<'a> {
    pub fn open(&mut self, base: u32, variable: &'a Variable, owner: (usize, Var)) {
        self.0.push(Array { base, variable, owner });
    }

    /// Forgets the arrays of `scope`, the innermost.
    pub fn close(&mut self, scope: usize) {
        while self.0.pop_if(|array| array.owner.0 == scope).is_some() {}
    }

    pub fn owner(&self, pointer: Value) -> Option<(usize, Var)> {
        self.find(pointer).map(|array| array.owner)
    }

    fn find(&self, pointer: Value) -> Option<&Array<'a>> {
        let array = self.0[..self.0.partition_point(|it| it.base <= pointer.base)].last()?;
        (u64::from(pointer.base - array.base) < array.variable.shape.footprint()).then_some(array)
    }

    /// `&a[3]`, or for a member that starts 8 bytes into `s`, `&(s+8)[3]`.
    fn name(&self, pointer: Value) -> String {
        let index = pointer.word as i64;
        match self.find(pointer).map(|it| (&it.variable.name, pointer.base - it.base)) {
            Some((name, 0)) => format!("&{name}[{index}]"),
            Some((name, offset)) => format!("&({name}+{offset})[{index}]"),
            None if pointer.base == 0 => "null".into(),
            None => format!("&@{}[{index}]", pointer.base),
        }
    }
}

pub fn operand(value: Value, ty: Type, arrays: &Arrays) -> String {
    let scalar = match ty {
        Type::Pointer(_) => return arrays.name(value),
        Type::Float => Scalar::F32,
        Type::Double => Scalar::F64,
        Type::Int | Type::Long => Scalar::I64,
    };
    scalar.show(value.word).to_string()
}

pub fn variable(value: Value, shape: Shape, memory: &Memory, arrays: &Arrays) -> String {
    let (element, len) = match shape {
        Shape::Scalar(scalar) => return scalar.show(value.word).to_string(),
        Shape::Pointer(..) => return arrays.name(value),
        Shape::Array(element, len) => (element, len as usize),
    };
    // Stack code does not know a struct's members, only its bytes.
    let scalar = if let Element::Scalar(scalar) = element { scalar } else { Scalar::U8 };
    let bytes = &memory.bytes()[value.base as usize..][..len * element.size() as usize];
    let elements = bytes.chunks(scalar.size() as usize);
    let more = (elements.len() > SHOWN_ELEMENTS).then_some("…");
    if scalar == Scalar::Char {
        let text = bytes[..len.min(SHOWN_ELEMENTS)].escape_ascii().to_string();
        return format!("\"{}\"{}", text.trim_end_matches("\\x00"), more.unwrap_or(""));
    }
    let shown = elements.take(SHOWN_ELEMENTS).map(|it| scalar.show(scalar.read(it)).to_string());
    format!("[{}]", Vec::from_iter(shown.chain(more.map(String::from))).join(", "))
}
