//! C's structs and unions, as Rust's structs.

use crate::Plain;
use crate::plain::Likeness;

/// Defines a struct, from its size and its fields' offsets in C--.
#[doc(hidden)]
#[macro_export]
macro_rules! __cminus_struct {
    (#[doc = $doc:literal] $name:ident: $size:literal {
        $(#[doc $($field_doc:tt)*] $field:ident: $ty:ty = $offset:literal,)*
    }) => {
        #[doc = $doc]
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[repr(C)]
        pub struct $name {
            $(#[doc $($field_doc)*] pub $field: $ty,)*
        }

        impl ::core::default::Default for $name {
            fn default() -> Self {
                <Self as $crate::Plain>::ZERO
            }
        }

        #[doc(hidden)]
        impl $crate::plain::Single for $name {}

        // SAFETY: these methods compile only if every field is `Plain`. The struct is no more alike
        // than its fields, and is `Unlike` unless each is at the offset where `passes` tests it.
        unsafe impl $crate::Plain for $name {
            $crate::__cminus_item!();
            const SIZE: ::core::primitive::usize = $size;
            const LIKENESS: $crate::plain::Likeness = $crate::record::likeness::<Self>(&[$(
                $crate::record::Field::of(
                    |all: &Self| &all.$field,
                    ::core::mem::offset_of!(Self, $field) == $offset,
                ),
            )*]);

            #[inline]
            fn decode(&mut self, bytes: &[u8]) {
                $($crate::Plain::decode(&mut self.$field, &bytes[$offset..]);)*
            }

            #[inline]
            fn encode(&self, bytes: &mut [u8]) {
                $($crate::Plain::encode(&self.$field, &mut bytes[$offset..]);)*
            }

            #[inline]
            fn is_same(&self, other: &Self) -> bool {
                ![$($crate::Plain::is_same(&self.$field, &other.$field)),*].contains(&false)
            }

            #[inline]
            fn passes(bytes: &[u8], test: $crate::plain::Test) -> bool {
                ![$($crate::record::passes(|all: &Self| &all.$field, &bytes[$offset..], test)),*]
                    .contains(&false)
            }

            fn member<__U: $crate::Plain>(&self, offset: usize) -> ::core::option::Option<&[__U]> {
                $(if offset.wrapping_sub($offset) < <$ty as $crate::Plain>::SIZE {
                    let field = ::core::slice::from_ref(&self.$field);
                    return $crate::plain::rest(field, offset - $offset);
                })*
                ::core::option::Option::None
            }

            fn member_mut<__U: $crate::Plain>(
                &mut self,
                offset: usize,
            ) -> ::core::option::Option<&mut [__U]> {
                $(if offset.wrapping_sub($offset) < <$ty as $crate::Plain>::SIZE {
                    let field = ::core::slice::from_mut(&mut self.$field);
                    return $crate::plain::rest_mut(field, offset - $offset);
                })*
                ::core::option::Option::None
            }
        }
    };
}

/// What [`likeness`] needs to know of one field.
pub struct Field {
    size: usize,
    likeness: Likeness,
}

impl Field {
    /// The field that `_reach` gives, which is in place if Rust puts it where C does.
    pub const fn of<S, F: Plain>(_reach: fn(&S) -> &F, is_in_place: bool) -> Self {
        let likeness = if is_in_place { F::LIKENESS } else { Likeness::Unlike };
        Self { size: size_of::<F>(), likeness }
    }
}

/// How the bytes of the struct `S`, with these fields, compare in Rust and in C--.
pub const fn likeness<S: Plain>(mut fields: &[Field]) -> Likeness {
    let mut size = 0;
    let mut least = Likeness::Raw;
    while let [field, others @ ..] = fields {
        size += field.size;
        if field.likeness as u8 > least as u8 {
            least = field.likeness;
        }
        fields = others;
    }
    match least {
        _ if size_of::<S>() != S::SIZE => Likeness::Unlike,
        Likeness::Raw | Likeness::Guarded if size != S::SIZE => Likeness::Padded,
        _ => least,
    }
}

/// [`Plain::passes`] for the field that `_reach` gives.
#[inline]
pub fn passes<S, F: Plain>(_reach: fn(&S) -> &F, bytes: &[u8], test: crate::plain::Test) -> bool {
    F::passes(bytes, test)
}

/// The bit-field of `width` bits that is `shift` bits into `bytes`, extended as its type asks.
pub fn bits(bytes: &[u8], shift: usize, width: usize, is_signed: bool) -> u64 {
    let bit = |place: usize| u64::from(bytes[(shift + place) / 8] >> ((shift + place) % 8) & 1);
    let value = (0..width).fold(0, |value, place| value | bit(place) << place);
    let unused = 64 - width;
    if is_signed { ((value << unused) as i64 >> unused) as u64 } else { value }
}

/// Sets that bit-field to the low bits of `value`.
pub fn set_bits(bytes: &mut [u8], shift: usize, width: usize, value: u64) {
    for place in 0..width {
        let (byte, bit) = (&mut bytes[(shift + place) / 8], (shift + place) % 8);
        *byte = *byte & !(1 << bit) | ((value >> place & 1) as u8) << bit;
    }
}
