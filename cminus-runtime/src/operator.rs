//! The table of operators: one row for each, with its name, its types and its meaning.
//!
//! The constant folder, the verifier and every interpreter run these rows, and generated Rust
//! is their text with the operands filled in.

use crate::{Scalar, Word, math};

/// One row as a type, for code that is compiled once for each operator.
pub trait Row {
    /// The row's name.
    const OP: Op;
    /// As [`Op::apply`].
    fn apply(a: u64, b: u64) -> Option<u64>;
}

/// Something to be made from a row, by [`Op::with_row`].
pub trait FromRow {
    /// Makes it.
    fn from_row<R: Row>() -> Self;
}

macro_rules! operators {
    ($(
        $op:ident $name:literal ($a:ident: $left:ty $(, $b:ident: $right:ty)?) -> $result:ty
        = $meaning:expr $(, unless $trap:expr)?;
    )*) => {
        /// An operator. It pops its operands, `a` below `b`, and pushes its result.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op {
            $(#[doc = concat!("`", stringify!($meaning), "`, on `", stringify!($left), "`.")] $op,)*
        }

        const TABLE: &[Entry] = &[$(Entry {
            name: $name,
            operands: &[<$left>::SCALAR $(, <$right>::SCALAR)?],
            result: <$result>::SCALAR,
            meaning: stringify!($meaning),
        },)*];

        impl Op {
            /// Every operator, in the order of the table.
            pub const ALL: &[Self] = &[$(Self::$op,)*];

            /// Its result for two [`Word`]s, or `None` for an integer division by zero.
            /// An operator with one operand ignores `b`.
            #[inline]
            pub fn apply(self, a: u64, b: u64) -> Option<u64> {
                match self {
                    $(Self::$op => row::$op::apply(a, b),)*
                }
            }

            /// Goes from the operator to its row's type.
            pub fn with_row<T: FromRow>(self) -> T {
                match self {
                    $(Self::$op => T::from_row::<row::$op>(),)*
                }
            }
        }

        /// Each operator as a [`Row`].
        #[allow(missing_docs)]
        pub mod row {
            use super::*;
            $(
                pub struct $op;
                impl Row for $op {
                    const OP: Op = Op::$op;
                    #[inline(always)]
                    fn apply(a: u64, _b: u64) -> Option<u64> {
                        let $a = <$left>::from_word(a);
                        $(let $b = <$right>::from_word(_b);)?
                        $(if $trap { return None; })?
                        Some(<$result>::to_word($meaning))
                    }
                }
            )*
        }

        /// Each operator as an instruction, so that code reads `Add`, not `Op(Op::Add)`.
        #[allow(missing_docs, non_upper_case_globals)]
        pub mod instrs {
            use crate::{Instr, Op};
            $(pub const $op: Instr = Instr::Op(Op::$op);)*
            impl Instr {
                $(#[doc(hidden)] pub const $op: Instr = $op;)*
            }
        }
    };
}

operators! {
    // int
    Add    "add"    (a: i32, b: i32) -> i32  = a.wrapping_add(b);
    Sub    "sub"    (a: i32, b: i32) -> i32  = a.wrapping_sub(b);
    Times  "times"  (a: i32, b: i32) -> i32  = a.wrapping_mul(b);
    Div    "div"    (a: i32, b: i32) -> i32  = a.wrapping_div(b), unless b == 0;
    Rem    "rem"    (a: i32, b: i32) -> i32  = a.wrapping_rem(b), unless b == 0;
    UDiv   "udiv"   (a: u32, b: u32) -> u32  = a.wrapping_div(b), unless b == 0;
    URem   "urem"   (a: u32, b: u32) -> u32  = a.wrapping_rem(b), unless b == 0;
    Neg    "neg"    (a: i32)         -> i32  = a.wrapping_neg();
    And    "and"    (a: i32, b: i32) -> i32  = a & b;
    Or     "or"     (a: i32, b: i32) -> i32  = a | b;
    Xor    "xor"    (a: i32, b: i32) -> i32  = a ^ b;
    Flip   "flip"   (a: i32)         -> i32  = !a;
    Shl    "shl"    (a: i32, b: u32) -> i32  = a.wrapping_shl(b);
    Shr    "shr"    (a: i32, b: u32) -> i32  = a.wrapping_shr(b);
    UShr   "ushr"   (a: u32, b: u32) -> u32  = a.wrapping_shr(b);
    Rotl   "rotl"   (a: u32, b: u32) -> u32  = a.rotate_left(b);
    Eq     "eq"     (a: i32, b: i32) -> bool = a == b;
    Ne     "ne"     (a: i32, b: i32) -> bool = a != b;
    Lt     "lt"     (a: i32, b: i32) -> bool = a < b;
    Le     "le"     (a: i32, b: i32) -> bool = a <= b;
    Gt     "gt"     (a: i32, b: i32) -> bool = a > b;
    Ge     "ge"     (a: i32, b: i32) -> bool = a >= b;
    ULt    "ult"    (a: u32, b: u32) -> bool = a < b;
    ULe    "ule"    (a: u32, b: u32) -> bool = a <= b;
    UGt    "ugt"    (a: u32, b: u32) -> bool = a > b;
    UGe    "uge"    (a: u32, b: u32) -> bool = a >= b;
    Not    "not"    (a: bool)        -> bool = !a;

    // long
    LAdd   "ladd"   (a: i64, b: i64) -> i64  = a.wrapping_add(b);
    LSub   "lsub"   (a: i64, b: i64) -> i64  = a.wrapping_sub(b);
    LTimes "ltimes" (a: i64, b: i64) -> i64  = a.wrapping_mul(b);
    LDiv   "ldiv"   (a: i64, b: i64) -> i64  = a.wrapping_div(b), unless b == 0;
    LRem   "lrem"   (a: i64, b: i64) -> i64  = a.wrapping_rem(b), unless b == 0;
    LUDiv  "ludiv"  (a: u64, b: u64) -> u64  = a.wrapping_div(b), unless b == 0;
    LURem  "lurem"  (a: u64, b: u64) -> u64  = a.wrapping_rem(b), unless b == 0;
    LNeg   "lneg"   (a: i64)         -> i64  = a.wrapping_neg();
    LAnd   "land"   (a: i64, b: i64) -> i64  = a & b;
    LOr    "lor"    (a: i64, b: i64) -> i64  = a | b;
    LXor   "lxor"   (a: i64, b: i64) -> i64  = a ^ b;
    LFlip  "lflip"  (a: i64)         -> i64  = !a;
    LShl   "lshl"   (a: i64, b: u32) -> i64  = a.wrapping_shl(b);
    LShr   "lshr"   (a: i64, b: u32) -> i64  = a.wrapping_shr(b);
    LUShr  "lushr"  (a: u64, b: u32) -> u64  = a.wrapping_shr(b);
    LRotl  "lrotl"  (a: u64, b: u32) -> u64  = a.rotate_left(b);
    LEq    "leq"    (a: i64, b: i64) -> bool = a == b;
    LNe    "lne"    (a: i64, b: i64) -> bool = a != b;
    LLt    "llt"    (a: i64, b: i64) -> bool = a < b;
    LLe    "lle"    (a: i64, b: i64) -> bool = a <= b;
    LGt    "lgt"    (a: i64, b: i64) -> bool = a > b;
    LGe    "lge"    (a: i64, b: i64) -> bool = a >= b;
    LULt   "lult"   (a: u64, b: u64) -> bool = a < b;
    LULe   "lule"   (a: u64, b: u64) -> bool = a <= b;
    LUGt   "lugt"   (a: u64, b: u64) -> bool = a > b;
    LUGe   "luge"   (a: u64, b: u64) -> bool = a >= b;
    Scale  "scale"  (a: i64, b: i64) -> i64  = a.saturating_mul(b);

    // float
    FAdd   "fadd"   (a: f32, b: f32) -> f32  = a + b;
    FSub   "fsub"   (a: f32, b: f32) -> f32  = a - b;
    FTimes "ftimes" (a: f32, b: f32) -> f32  = a * b;
    FDiv   "fdiv"   (a: f32, b: f32) -> f32  = a / b;
    FNeg   "fneg"   (a: f32)         -> f32  = -a;
    FEq    "feq"    (a: f32, b: f32) -> bool = a == b;
    FNe    "fne"    (a: f32, b: f32) -> bool = a != b;
    FLt    "flt"    (a: f32, b: f32) -> bool = a < b;
    FLe    "fle"    (a: f32, b: f32) -> bool = a <= b;
    FGt    "fgt"    (a: f32, b: f32) -> bool = a > b;
    FGe    "fge"    (a: f32, b: f32) -> bool = a >= b;

    // double
    DAdd   "dadd"   (a: f64, b: f64) -> f64  = a + b;
    DSub   "dsub"   (a: f64, b: f64) -> f64  = a - b;
    DTimes "dtimes" (a: f64, b: f64) -> f64  = a * b;
    DDiv   "ddiv"   (a: f64, b: f64) -> f64  = a / b;
    DNeg   "dneg"   (a: f64)         -> f64  = -a;
    DEq    "deq"    (a: f64, b: f64) -> bool = a == b;
    DNe    "dne"    (a: f64, b: f64) -> bool = a != b;
    DLt    "dlt"    (a: f64, b: f64) -> bool = a < b;
    DLe    "dle"    (a: f64, b: f64) -> bool = a <= b;
    DGt    "dgt"    (a: f64, b: f64) -> bool = a > b;
    DGe    "dge"    (a: f64, b: f64) -> bool = a >= b;

    // conversions
    I2B    "i2b"    (a: i32)         -> i8   = a as i8;
    I2UB   "i2ub"   (a: i32)         -> u8   = a as u8;
    I2S    "i2s"    (a: i32)         -> i16  = a as i16;
    I2US   "i2us"   (a: i32)         -> u16  = a as u16;
    I2L    "i2l"    (a: i32)         -> i64  = a as i64;
    U2L    "u2l"    (a: u32)         -> i64  = a as i64;
    L2I    "l2i"    (a: i64)         -> i32  = a as i32;
    L2F    "l2f"    (a: i64)         -> f32  = a as f32;
    L2D    "l2d"    (a: i64)         -> f64  = a as f64;
    UL2F   "ul2f"   (a: u64)         -> f32  = a as f32;
    UL2D   "ul2d"   (a: u64)         -> f64  = a as f64;
    F2D    "f2d"    (a: f32)         -> f64  = a as f64;
    D2F    "d2f"    (a: f64)         -> f32  = a as f32;
    D2B    "d2b"    (a: f64)         -> i8   = a as i8;
    D2UB   "d2ub"   (a: f64)         -> u8   = a as u8;
    D2S    "d2s"    (a: f64)         -> i16  = a as i16;
    D2US   "d2us"   (a: f64)         -> u16  = a as u16;
    D2I    "d2i"    (a: f64)         -> i32  = a as i32;
    D2U    "d2u"    (a: f64)         -> u32  = a as u32;
    D2L    "d2l"    (a: f64)         -> i64  = a as i64;
    D2UL   "d2ul"   (a: f64)         -> u64  = a as u64;

    // math.h
    Sqrt   "sqrt"   (a: f64)         -> f64  = math::sqrt(a);
    Fabs   "fabs"   (a: f64)         -> f64  = math::fabs(a);
    Floor  "floor"  (a: f64)         -> f64  = math::floor(a);
    Ceil   "ceil"   (a: f64)         -> f64  = math::ceil(a);
    Trunc  "trunc"  (a: f64)         -> f64  = math::trunc(a);
    Round  "round"  (a: f64)         -> f64  = math::round(a);
    Cbrt   "cbrt"   (a: f64)         -> f64  = math::cbrt(a);
    Exp    "exp"    (a: f64)         -> f64  = math::exp(a);
    Exp2   "exp2"   (a: f64)         -> f64  = math::exp2(a);
    Expm1  "expm1"  (a: f64)         -> f64  = math::expm1(a);
    Log    "log"    (a: f64)         -> f64  = math::log(a);
    Log2   "log2"   (a: f64)         -> f64  = math::log2(a);
    Log10  "log10"  (a: f64)         -> f64  = math::log10(a);
    Log1p  "log1p"  (a: f64)         -> f64  = math::log1p(a);
    Sin    "sin"    (a: f64)         -> f64  = math::sin(a);
    Cos    "cos"    (a: f64)         -> f64  = math::cos(a);
    Tan    "tan"    (a: f64)         -> f64  = math::tan(a);
    Asin   "asin"   (a: f64)         -> f64  = math::asin(a);
    Acos   "acos"   (a: f64)         -> f64  = math::acos(a);
    Atan   "atan"   (a: f64)         -> f64  = math::atan(a);
    Sinh   "sinh"   (a: f64)         -> f64  = math::sinh(a);
    Cosh   "cosh"   (a: f64)         -> f64  = math::cosh(a);
    Tanh   "tanh"   (a: f64)         -> f64  = math::tanh(a);
    Asinh  "asinh"  (a: f64)         -> f64  = math::asinh(a);
    Acosh  "acosh"  (a: f64)         -> f64  = math::acosh(a);
    Atanh  "atanh"  (a: f64)         -> f64  = math::atanh(a);
    Erf    "erf"    (a: f64)         -> f64  = math::erf(a);
    Erfc   "erfc"   (a: f64)         -> f64  = math::erfc(a);
    Lgamma "lgamma" (a: f64)         -> f64  = math::lgamma(a);
    Tgamma "tgamma" (a: f64)         -> f64  = math::tgamma(a);
    Fmod   "fmod"   (a: f64, b: f64) -> f64  = math::fmod(a, b);
    Fmin   "fmin"   (a: f64, b: f64) -> f64  = math::fmin(a, b);
    Fmax   "fmax"   (a: f64, b: f64) -> f64  = math::fmax(a, b);
    Pow    "pow"    (a: f64, b: f64) -> f64  = math::pow(a, b);
    Hypot  "hypot"  (a: f64, b: f64) -> f64  = math::hypot(a, b);
    Atan2  "atan2"  (a: f64, b: f64) -> f64  = math::atan2(a, b);
}

struct Entry {
    name: &'static str,
    operands: &'static [Scalar],
    result: Scalar,
    meaning: &'static str,
}

impl Op {
    /// Its name in a listing.
    pub const fn name(self) -> &'static str {
        TABLE[self as usize].name
    }

    /// The types of `a`, and of `b` if it has one.
    pub const fn operands(self) -> &'static [Scalar] {
        TABLE[self as usize].operands
    }

    /// The type of its result.
    pub const fn result(self) -> Scalar {
        TABLE[self as usize].result
    }

    /// Its meaning, as a Rust expression in `a` and `b`.
    pub const fn meaning(self) -> &'static str {
        TABLE[self as usize].meaning
    }

    /// Whether it traps when `b` is zero. No operator traps otherwise.
    #[inline]
    pub fn divides(self) -> bool {
        use Op::*;
        matches!(self, Div | Rem | UDiv | URem | LDiv | LRem | LUDiv | LURem)
    }

    /// Whether it is a function of math.h.
    pub fn is_math(self) -> bool {
        self as usize >= Self::Sqrt as usize
    }
}
