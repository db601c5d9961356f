//! Values as text.

use cminus_runtime::memory::address::{self, MARGIN, VARIABLE_ALIGNMENT};
use cminus_runtime::{Code, Element, Memory, Scalar, Shape, Type, Var, Variable};
use std::collections::HashMap;

/// How many of an array's elements are shown.
const SHOWN_ELEMENTS: usize = 16;

/// The arrays and functions that exist, so that a pointer can be named.
pub struct Arrays<'a> {
    code: &'a Code,
    /// By the number of their entries.
    live: HashMap<u32, Array<'a>>,
    /// Those numbers, oldest first.
    order: Vec<u32>,
}

struct Array<'a> {
    start: u64,
    variable: &'a Variable,
    owner: Owner,
}

/// A variable, and which of the scopes has it.
#[derive(Clone, Copy)]
pub struct Owner {
    pub scope: usize,
    pub var: Var,
}

impl<'a> Arrays<'a> {
    pub fn new(code: &'a Code) -> Self {
        Self { code, live: HashMap::new(), order: Vec::new() }
    }

    pub fn open(&mut self, start: u64, owner: Owner) {
        let variable = &self.code.variables[owner.var.index()];
        self.live.insert(address::entry_of(start), Array { start, variable, owner });
        self.order.push(address::entry_of(start));
    }

    /// Forgets the arrays of `scope`, the innermost.
    pub fn close(&mut self, scope: usize) {
        while let Some(entry) = self.order.pop_if(|entry| self.live[entry].owner.scope == scope) {
            self.live.remove(&entry);
        }
    }

    pub fn owner(&self, pointer: u64) -> Option<Owner> {
        self.find(pointer).map(|array| array.owner)
    }

    /// The array that `pointer` is in or near. What lies well below one was an earlier call's.
    fn find(&self, pointer: u64) -> Option<&Array<'a>> {
        let is_near =
            |array: &&Array| pointer.wrapping_sub(array.start - VARIABLE_ALIGNMENT) < MARGIN;
        self.live.get(&address::entry_of(pointer)).filter(is_near)
    }

    /// `&a[3]`, or 8 bytes into that element, `&a[3]+8`. The heap has only numbers.
    fn name(&self, pointer: u64) -> String {
        let function = address::function_at(pointer);
        if let Some(function) = function.and_then(|id| self.code.functions.get(id as usize)) {
            return format!("&{}", function.name);
        }
        let Some(Array { start, variable, .. }) = self.find(pointer) else {
            return if pointer == 0 { "null".into() } else { format!("{pointer:#x}") };
        };
        let offset = pointer.wrapping_sub(*start) as i64;
        let size = i64::from(variable.shape.extent(true).element.max(1));
        let element = format!("&{}[{}]", variable.name, offset.div_euclid(size));
        match offset.rem_euclid(size) {
            0 => element,
            rest => format!("{element}+{rest}"),
        }
    }

    fn show(&self, scalar: Scalar, word: u64) -> String {
        if scalar == Scalar::Pointer { self.name(word) } else { scalar.show(word).to_string() }
    }
}

pub fn operand(word: u64, ty: Type, is_pointer: bool, arrays: &Arrays) -> String {
    let scalar = match ty {
        _ if is_pointer => Scalar::Pointer,
        Type::Float => Scalar::F32,
        Type::Double => Scalar::F64,
        Type::Int | Type::Long => Scalar::I64,
    };
    arrays.show(scalar, word)
}

pub fn variable(word: u64, shape: Shape, memory: &Memory, arrays: &Arrays) -> String {
    let Shape::Array(element, _) = shape else { return arrays.show(shape.scalar(), word) };
    // Stack code does not know a struct's members, only its bytes.
    let scalar = if let Element::Scalar(scalar) = element { scalar } else { Scalar::U8 };
    let bytes = memory.bytes(word, shape.size()).unwrap_or_default();
    let elements = bytes.chunks(scalar.size() as usize);
    let more = (elements.len() > SHOWN_ELEMENTS).then_some("…");
    if scalar == Scalar::Char {
        let text = bytes[..bytes.len().min(SHOWN_ELEMENTS)].escape_ascii().to_string();
        return format!("\"{}\"{}", text.trim_end_matches("\\x00"), more.unwrap_or(""));
    }
    let shown = elements.take(SHOWN_ELEMENTS).map(|bytes| arrays.show(scalar, scalar.read(bytes)));
    format!("[{}]", Vec::from_iter(shown.chain(more.map(String::from))).join(", "))
}
