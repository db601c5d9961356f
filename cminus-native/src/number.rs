//! The numbers that one access reads or writes.

use crate::size::{narrow, widen};

/// A number, as little-endian bytes in memory.
///
/// It cannot be named outside this crate. Each `Bits` is an integer of the number's size in C.
pub trait Number: Copy {
    type Bits: Copy;
    const SIZE: u64 = size_of::<Self::Bits>() as u64;
    const SHIFT: u32 = Self::SIZE.trailing_zeros();

    fn from_memory(bits: Self::Bits) -> Self;
    fn to_memory(self) -> Self::Bits;
}

macro_rules! numbers {
    ($($number:ty: $integer:ty, |$bits:ident| $from:expr, |$value:ident| $to:expr;)*) => {$(
        impl Number for $number {
            type Bits = $integer;

            #[inline(always)]
            fn from_memory(bits: $integer) -> Self {
                let $bits = <$integer>::from_le(bits);
                $from
            }

            #[inline(always)]
            fn to_memory(self) -> $integer {
                let $value = self;
                <$integer>::to_le($to)
            }
        }
    )*};
}

numbers! {
    bool:  u8,  |bits| bits != 0,            |value| value as u8;
    i8:    i8,  |bits| bits,                 |value| value;
    u8:    u8,  |bits| bits,                 |value| value;
    i16:   i16, |bits| bits,                 |value| value;
    u16:   u16, |bits| bits,                 |value| value;
    i32:   i32, |bits| bits,                 |value| value;
    u32:   u32, |bits| bits,                 |value| value;
    i64:   i64, |bits| bits,                 |value| value;
    u64:   u64, |bits| bits,                 |value| value;
    usize: u64, |bits| narrow(bits),         |value| widen(value);
    f32:   u32, |bits| f32::from_bits(bits), |value| value.to_bits();
    f64:   u64, |bits| f64::from_bits(bits), |value| value.to_bits();
}
