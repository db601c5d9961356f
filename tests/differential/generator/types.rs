//! C's object types, their conversions, and the ways to spell them.

use std::rc::Rc;

use super::Generator;
use Scalar::*;

/// An arithmetic type. From `Int` on, a later type wins the usual arithmetic conversions.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scalar {
    Bool,
    Char,
    SChar,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    LongLong,
    ULongLong,
    Float,
    Double,
}

impl Scalar {
    pub const ALL: [Self; 14] = [
        Bool, Char, SChar, UChar, Short, UShort, Int, UInt, Long, ULong, LongLong, ULongLong,
        Float, Double,
    ];

    pub fn spellings(self) -> &'static [&'static str] {
        match self {
            Bool => &["bool"],
            Char => &["char"],
            SChar => &["signed char", "int8_t"],
            UChar => &["unsigned char", "uint8_t"],
            Short => &["short", "int16_t", "signed short int"],
            UShort => &["unsigned short", "uint16_t"],
            Int => &["int", "int", "int32_t", "signed"],
            UInt => &["unsigned", "uint32_t", "unsigned int", "Word"],
            Long => &["long", "int64_t", "long int"],
            ULong => &["unsigned long", "uint64_t", "size_t"],
            LongLong => &["long long"],
            ULongLong => &["unsigned long long", "long long unsigned"],
            Float => &["float"],
            Double => &["double"],
        }
    }

    pub fn name(self) -> &'static str {
        self.spellings()[0]
    }

    pub fn bits(self) -> usize {
        match self {
            Bool | Char | SChar | UChar => 8,
            Short | UShort => 16,
            Int | UInt | Float => 32,
            Long | ULong | LongLong | ULongLong | Double => 64,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Float | Double)
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, Bool | UChar | UShort | UInt | ULong | ULongLong)
    }

    /// Whether this is an integer type whose values are exactly its bit patterns.
    pub fn is_plain_integer(self) -> bool {
        self != Bool && !self.is_float()
    }

    /// The greatest value of a plain integer type.
    pub fn greatest(self) -> u64 {
        u64::MAX >> (64 - self.bits() + usize::from(!self.is_unsigned()))
    }

    pub fn promoted(self) -> Self {
        self.max(Int)
    }

    /// The usual arithmetic conversions.
    pub fn common(self, other: Self) -> Self {
        match (self, other) {
            (ULong, LongLong) | (LongLong, ULong) => ULongLong,
            _ => self.max(other).promoted(),
        }
    }
}

#[derive(Clone, PartialEq)]
pub enum Type {
    Scalar(Scalar),
    Array(Rc<Type>, usize),
    Struct(Rc<Struct>),
}

/// Its members are called `m0`, `m1` and so on.
#[derive(PartialEq)]
pub struct Struct {
    /// Both the tag and the `typedef` name.
    pub name: String,
    pub members: Vec<Type>,
}

impl Type {
    pub fn array(self, length: usize) -> Self {
        Self::Array(Rc::new(self), length)
    }

    pub fn scalar(&self) -> Option<Scalar> {
        match self {
            Self::Scalar(scalar) => Some(*scalar),
            _ => None,
        }
    }

    pub fn is_plain_integer(&self) -> bool {
        self.scalar().is_some_and(Scalar::is_plain_integer)
    }

    /// The type that is left without the array dimensions.
    pub fn innermost(&self) -> &Self {
        match self {
            Self::Array(element, _) => element.innermost(),
            _ => self,
        }
    }

    /// `name`, followed by the array dimensions.
    pub fn declarator(&self, name: &str) -> String {
        match self {
            Self::Array(element, length) => element.declarator(&format!("{name}[{length}]")),
            _ => name.to_owned(),
        }
    }

    pub fn pointer_declarator(&self, name: &str) -> String {
        match self {
            Self::Array(..) => self.declarator(&format!("(*{name})")),
            _ => format!("*{name}"),
        }
    }
}

impl Generator {
    pub fn specifier(&mut self, ty: &Type) -> String {
        match ty {
            Type::Scalar(scalar) => self.random.pick(scalar.spellings()).to_owned(),
            Type::Array(element, _) => self.specifier(element),
            Type::Struct(shape) if self.random.percent(30) => format!("struct {}", shape.name),
            Type::Struct(shape) => shape.name.clone(),
        }
    }

    pub fn typed_name(&mut self, ty: &Type, name: &str) -> String {
        format!("{} {}", self.specifier(ty), ty.declarator(name))
    }

    pub fn any_scalar(&mut self) -> Scalar {
        self.random.pick(&self.palette)
    }

    /// A type that can be assigned, passed and returned.
    pub fn any_value_type(&mut self) -> Type {
        match self.random.pick_any(&self.structs).cloned() {
            Some(ty) if self.random.percent(15) => ty,
            _ => Type::Scalar(self.any_scalar()),
        }
    }

    pub fn any_array(&mut self) -> Type {
        let (rank, longest) = self.random.weighted(&[(6, (1, 9)), (3, (2, 4)), (1, (3, 3))]);
        let element = self.any_value_type();
        (0..rank).fold(element, |ty, _| ty.array(self.random.within(1..=longest)))
    }

    pub fn any_type(&mut self) -> Type {
        if self.random.percent(25) { self.any_array() } else { self.any_value_type() }
    }
}
