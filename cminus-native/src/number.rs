//! The numbers that one access reads or writes.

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

/// A `size_t` as Rust holds it. Where `usize` is narrower, its largest value stands for the rest.
#[inline(always)]
pub fn narrow(size: u64) -> usize {
    size.try_into().unwrap_or(usize::MAX)
}

/// A `usize` as C holds it. `usize::MAX` is `SIZE_MAX` on every target.
#[inline(always)]
pub fn widen(size: usize) -> u64 {
    if size == usize::MAX { u64::MAX } else { size as u64 }
}

/// Whether [`narrow`] loses nothing.
#[inline(always)]
pub fn fits(size: u64) -> bool {
    widen(narrow(size)) == size
}

/// The `size_t` that was `before` until Rust got it as a `usize`, which is `now` this.
#[inline(always)]
pub fn merge(before: u64, now: usize) -> u64 {
    if usize::BITS < 64 && narrow(before) == now { before } else { widen(now) }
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
