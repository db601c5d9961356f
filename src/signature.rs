//! Whether Rust's types can stand for those that C-- declares.

use crate::Error;
use alloc::{format, string::String, string::ToString, vec::Vec};
use cminus_runtime::{Access, Code, Element, FuncId, Prototype, Scalar, Shape};
use core::fmt;

/// A Rust type, in C--'s terms.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Given {
    /// A number or a struct.
    Value(Element),
    /// A `Ptr` to these, or to anything.
    Address(Option<Element>),
    /// A reference to some of these, or a string.
    Reference(Element, Access),
}

impl Given {
    pub const TEXT: Self = Self::Reference(Element::Scalar(Scalar::U8), Access::Const);

    /// Whether it can stand for `declared`, apart from `const`. A struct is passed as a pointer.
    #[inline(always)]
    pub fn suits(self, declared: Shape) -> bool {
        match (self, declared) {
            (Self::Value(Element::Scalar(given)), Shape::Scalar(declared)) => {
                is_twin(declared, given, Scalar::I8)
            }
            (Self::Address(None), _) => declared.scalar() == Scalar::Pointer,
            // A struct that one side only declares seems to have one byte there.
            (
                Self::Address(Some(Element::Struct(given))),
                Shape::Pointer(Element::Struct(size), _),
            ) if given <= 1 || size <= 1 => true,
            (
                Self::Value(given @ Element::Struct(_))
                | Self::Address(Some(given))
                | Self::Reference(given, _),
                Shape::Pointer(declared, _),
            ) => is_same_element(declared, given),
            _ => false,
        }
    }

    /// Whether C-- may write to what Rust has.
    #[inline]
    pub fn is_mutable(self) -> bool {
        matches!(self, Self::Reference(_, Access::Mut))
    }

    /// Its size, if it is a struct.
    #[inline]
    pub const fn struct_size(self) -> Option<u32> {
        if let Self::Value(Element::Struct(size)) = self { Some(size) } else { None }
    }

    #[inline]
    fn is_number(self) -> bool {
        matches!(self, Self::Value(Element::Scalar(_)))
    }
}

/// Whether `given` is how Rust sees the elements of an array of `declared`.
#[inline]
pub fn is_same_element(declared: Element, given: Element) -> bool {
    match (declared, given) {
        (Element::Scalar(declared), Element::Scalar(given)) => is_twin(declared, given, Scalar::U8),
        _ => declared == given,
    }
}

#[inline]
fn is_twin(declared: Scalar, given: Scalar, twin_of_char: Scalar) -> bool {
    declared == given
        || declared == Scalar::Char && given == twin_of_char
        || declared == Scalar::Size && given == Scalar::U64
}

/// A function's type in Stack code. A struct comes back through a first parameter.
pub struct Declared<'a, Params> {
    pub params: Params,
    pub result: Option<Shape>,
    /// A listing has none.
    pub prototype: Option<&'a Prototype>,
}

impl<'a> Declared<'a, ()> {
    #[inline]
    pub fn function(code: &'a Code, id: FuncId) -> Declared<'a, impl Shapes> {
        let function = &code.functions[id.index()];
        Declared {
            params: code.params(function).iter().map(|param| param.shape),
            result: function.result,
            prototype: code.prototypes.get(id.index()).and_then(Option::as_ref),
        }
    }

    pub fn import(code: &'a Code, index: usize) -> Declared<'a, impl Shapes> {
        let import = &code.imports[index];
        let prototype = code.import_prototypes.get(index);
        Declared { params: import.params.iter().copied(), result: import.result, prototype }
    }
}

pub trait Shapes: ExactSizeIterator<Item = Shape> + DoubleEndedIterator {}

impl<T: ExactSizeIterator<Item = Shape> + DoubleEndedIterator> Shapes for T {}

impl<Params: Shapes> Declared<'_, Params> {
    pub fn spelled(self) -> String {
        let plain = || function_text(self.result, self.params);
        self.prototype.map_or_else(plain, |prototype| prototype.text.to_string())
    }
}

/// A function's type in Rust.
#[derive(Clone, Copy)]
pub struct Signature {
    pub params: &'static [Given],
    pub result: Option<Given>,
}

impl Signature {
    /// The size of its result, if that is a struct.
    #[inline]
    pub const fn result_size(self) -> Option<u32> {
        if let Some(result) = self.result { result.struct_size() } else { None }
    }

    /// Callers know `self` as a constant, so that little of this is left when it runs.
    #[inline(always)]
    pub fn suits(self, declared: Declared<impl Shapes>) -> bool {
        let Declared { mut params, mut result, prototype } = declared;
        let returns_struct = self.result_size().is_some();
        if returns_struct {
            result = if result.is_none() { params.next() } else { None };
        }
        let result_suits = match (self.result, result) {
            (Some(given), Some(declared)) => given.suits(declared),
            (given, declared) => given.is_none() && declared.is_none(),
        };
        if !result_suits || params.len() != self.params.len() {
            return false;
        }
        // A plain loop is unrolled, where `all` was left as a call.
        let mut has_pointers = returns_struct;
        for given in self.params {
            if !params.next().is_some_and(|declared| given.suits(declared)) {
                return false;
            }
            has_pointers |= !given.is_number();
        }
        !has_pointers || prototype.is_none_or(|prototype| self.copies_as(prototype))
    }

    /// Whether the two pass the same structs by value, which shapes do not show.
    #[inline(always)]
    fn copies_as(self, prototype: &Prototype) -> bool {
        let structs =
            self.params.iter().zip(0..).filter(|(given, _)| given.struct_size().is_some());
        prototype.returns_struct == self.result_size().is_some()
            && structs.map(|(_, index)| index).eq(prototype.struct_params.iter().copied())
    }

    #[cold]
    pub fn mismatch(self, name: &str, declared: Declared<impl Shapes>) -> Error {
        let given = function_text(self.result, self.params.iter().copied());
        Error::Mismatch { name: name.into(), declared: declared.spelled(), given }
    }
}

fn function_text<T: ToString>(result: Option<T>, params: impl Iterator<Item = T>) -> String {
    let result = result.map_or("void".into(), |result| result.to_string());
    format!("{result} ({})", Vec::from_iter(params.map(|param| param.to_string())).join(", "))
}

impl fmt::Display for Given {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Value(Element::Scalar(scalar)) => f.write_str(scalar.c_name()),
            Self::Value(Element::Struct(size)) => write!(f, "struct {{{size} bytes}}"),
            Self::Address(None) => f.write_str("void*"),
            Self::Address(Some(element)) | Self::Reference(element, Access::Mut) => {
                write!(f, "{}*", Self::Value(element))
            }
            Self::Reference(element, Access::Const) => write!(f, "const {}*", Self::Value(element)),
        }
    }
}
