//! The types of variables, and of values on the operand stack.

use crate::memory::Extent;
use core::fmt;

/// The type of a number in a variable or in memory. Each is named for its Rust twin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Scalar {
    Bool,
    /// Signed, but Rust sees an array of them as `[u8]`.
    Char,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    /// 64 bits on every target, but Rust sees it as `usize`.
    Size,
    F32,
    F64,
    /// An address, which Stack code computes with as an unsigned long.
    Pointer,
}

impl Scalar {
    /// Every scalar, with its name in a listing.
    pub const NAMES: [(Self, &str); 14] = [
        (Self::Bool, "bool"),
        (Self::Char, "char"),
        (Self::I8, "schar"),
        (Self::U8, "uchar"),
        (Self::I16, "short"),
        (Self::U16, "ushort"),
        (Self::I32, "int"),
        (Self::U32, "uint"),
        (Self::I64, "long"),
        (Self::U64, "ulong"),
        (Self::Size, "size"),
        (Self::F32, "float"),
        (Self::F64, "double"),
        (Self::Pointer, "pointer"),
    ];

    /// Its name in C.
    pub const fn c_name(self) -> &'static str {
        match self {
            Self::I8 => "signed char",
            Self::U8 => "unsigned char",
            Self::U16 => "unsigned short",
            Self::U32 => "unsigned",
            Self::U64 => "unsigned long",
            Self::Size => "size_t",
            Self::Pointer => "void*",
            _ => Self::NAMES[self as usize].1,
        }
    }

    /// Its size in bytes.
    pub const fn size(self) -> u32 {
        match self {
            Self::Bool | Self::Char | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::Size | Self::F64 | Self::Pointer => 8,
        }
    }

    /// Whether it is `float` or `double`.
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// Whether it is an integer that can be negative.
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::Char | Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// Its type on the operand stack.
    pub const fn on_stack(self) -> Type {
        match self {
            Self::F32 => Type::Float,
            Self::F64 => Type::Double,
            Self::I64 | Self::U64 | Self::Size | Self::Pointer => Type::Long,
            _ => Type::Int,
        }
    }

    /// The type that stands for it where two signatures are compared.
    pub const fn canonical(self) -> Self {
        match self {
            Self::Char => Self::I8,
            Self::Size => Self::U64,
            _ => self,
        }
    }

    /// The [`Word`] of the value that the low bytes of `bits` hold.
    #[inline]
    pub const fn extend(self, bits: u64) -> u64 {
        match self {
            // Any byte may be written where a `bool` is.
            Self::Bool => (bits as u8 != 0) as u64,
            Self::U8 => bits as u8 as u64,
            Self::Char | Self::I8 => bits as i8 as u64,
            Self::I16 => bits as i16 as u64,
            Self::U16 => bits as u16 as u64,
            Self::I32 | Self::U32 => bits as i32 as u64,
            Self::F32 => bits as u32 as u64,
            Self::I64 | Self::U64 | Self::Size | Self::F64 | Self::Pointer => bits,
        }
    }

    /// Reads one from the little-endian start of `bytes`, which must be long enough.
    #[inline]
    pub fn read(self, bytes: &[u8]) -> u64 {
        // A length that is known here makes each copy one instruction.
        let mut word = [0; 8];
        match self.size() {
            1 => word[0] = bytes[0],
            2 => word[..2].copy_from_slice(&bytes[..2]),
            4 => word[..4].copy_from_slice(&bytes[..4]),
            _ => word.copy_from_slice(&bytes[..8]),
        }
        self.extend(u64::from_le_bytes(word))
    }

    /// Writes one to the start of `bytes`, which must be long enough.
    #[inline]
    pub fn write(self, bytes: &mut [u8], word: u64) {
        let word = word.to_le_bytes();
        match self.size() {
            1 => bytes[0] = word[0],
            2 => bytes[..2].copy_from_slice(&word[..2]),
            4 => bytes[..4].copy_from_slice(&word[..4]),
            _ => bytes[..8].copy_from_slice(&word),
        }
    }

    /// Shows `word` as a number of this type, in a form that reads back exactly.
    pub fn show(self, word: u64) -> impl fmt::Display {
        fmt::from_fn(move |f| match self {
            Self::F32 => write!(f, "{:?}", f32::from_word(word)),
            Self::F64 => write!(f, "{:?}", f64::from_word(word)),
            Self::U32 => write!(f, "{}", word as u32),
            Self::U64 | Self::Size => write!(f, "{word}"),
            Self::Pointer => write!(f, "{word:#x}"),
            _ => write!(f, "{}", word as i64),
        })
    }
}

/// What an array holds. Arrays are flat, so this is never an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    /// Numbers.
    Scalar(Scalar),
    /// Structs of so many bytes.
    Struct(u32),
}

impl Element {
    /// Its size in bytes.
    pub const fn size(self) -> u32 {
        match self {
            Self::Scalar(scalar) => scalar.size(),
            Self::Struct(size) => size,
        }
    }
}

/// Whether a function promises to leave what a pointer points to unchanged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// It only reads.
    Const,
    /// It may write.
    Mut,
}

/// The type of a variable, a parameter or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// One number. No pointer can reach it.
    Scalar(Scalar),
    /// A pointer, with what it is declared to point to. Only Rust and listings care about that.
    Pointer(Element, Access),
    /// So many elements in memory. Its value is a pointer to the first.
    Array(Element, u32),
}

impl Shape {
    /// The type of its value.
    pub const fn scalar(self) -> Scalar {
        if let Self::Scalar(scalar) = self { scalar } else { Scalar::Pointer }
    }

    /// The type of its value on the operand stack.
    pub const fn on_stack(self) -> Type {
        self.scalar().on_stack()
    }

    /// The bytes that it takes in memory. A global that is no array has a whole word.
    pub const fn size(self) -> u64 {
        match self {
            Self::Array(element, len) => element.size() as u64 * len as u64,
            _ => 8,
        }
    }

    /// An array as an object in memory.
    pub const fn extent(self, is_writable: bool) -> Extent {
        let element = if let Self::Array(element, _) = self { element.size() } else { 0 };
        Extent { size: self.size() as u32, element, is_writable }
    }
}

/// The type of a value on the operand stack. Operators, not values, are signed or unsigned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// 32 bits.
    Int,
    /// 64 bits: a number, or a pointer.
    Long,
    /// IEEE 754 binary32.
    Float,
    /// IEEE 754 binary64.
    Double,
}

/// A number as a slot holds it.
///
/// A 32-bit integer is always sign-extended, even an unsigned one. That keeps both orders, so
/// one comparison serves both widths, and an `int` is an index as it stands.
pub trait Word: Copy {
    /// The type that it has in C.
    const SCALAR: Scalar;
    /// Takes it out of a slot.
    fn from_word(word: u64) -> Self;
    /// Puts it in a slot.
    fn to_word(self) -> u64;
}

macro_rules! words {
    ($($rust:ty: $scalar:ident, |$word:ident| $from:expr, |$value:ident| $to:expr;)*) => {$(
        impl Word for $rust {
            const SCALAR: Scalar = Scalar::$scalar;
            #[inline(always)]
            fn from_word($word: u64) -> Self {
                $from
            }
            #[inline(always)]
            fn to_word(self) -> u64 {
                let $value = self;
                $to
            }
        }
    )*};
}

words! {
    bool:  Bool, |w| w != 0,                   |x| x as u64;
    i8:    I8,   |w| w as i8,                  |x| x as u64;
    u8:    U8,   |w| w as u8,                  |x| x as u64;
    i16:   I16,  |w| w as i16,                 |x| x as u64;
    u16:   U16,  |w| w as u16,                 |x| x as u64;
    i32:   I32,  |w| w as i32,                 |x| x as u64;
    u32:   U32,  |w| w as u32,                 |x| x as i32 as u64;
    i64:   I64,  |w| w as i64,                 |x| x as u64;
    u64:   U64,  |w| w,                        |x| x;
    usize: Size, |w| w as usize,               |x| x as u64;
    f32:   F32,  |w| f32::from_bits(w as u32), |x| x.to_bits() as u64;
    f64:   F64,  |w| f64::from_bits(w),        |x| x.to_bits();
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(Self::NAMES[*self as usize].1)
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Scalar(scalar) => scalar.fmt(f),
            Self::Struct(size) => write!(f, "struct {size}"),
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Scalar(scalar) => scalar.fmt(f),
            Self::Pointer(element, Access::Const) => write!(f, "const {element}*"),
            Self::Pointer(element, Access::Mut) => write!(f, "{element}*"),
            Self::Array(element, len) => write!(f, "{element}[{len}]"),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Int => f.write_str("an int"),
            Self::Long => f.write_str("a long or a pointer"),
            Self::Float => f.write_str("a float"),
            Self::Double => f.write_str("a double"),
        }
    }
}
