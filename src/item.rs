//! The Rust types that a machine's memory can hold.

use crate::Ptr;
use crate::signature::Given;
use alloc::vec::Vec;
use cminus_native::{Plain, plain};
use cminus_runtime::{Element, Scalar, TrapKind, Word};

/// What a machine's memory can hold: a [`Value`], or an array of items, which C-- sees flat.
#[diagnostic::on_unimplemented(
    message = "C-- has no type like `{Self}`",
    note = "it has numbers, `Ptr`s, the structs of a `cminus!` module, and arrays of those"
)]
pub trait Item: Plain {
    #[doc(hidden)]
    const ELEMENT: Element;
    #[doc(hidden)]
    const ALONE: Given = Given::Value(Self::ELEMENT);
}

/// What crosses by value: a [`Number`], a [`Ptr`], or a struct of a `cminus!` module.
pub trait Value: Item {}

impl<T: Item + Crossing<Way = ByValue>> Value for T {}

/// `bool`, an integer of 8 to 64 bits, `usize`, `f32` or `f64`.
pub trait Number: Value + Word {}

/// Chooses between the implementations of a trait for values and for references. Without it they
/// would overlap, since another crate might call a reference a value.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot cross between Rust and a `Machine`",
    note = "numbers, `Ptr`s and the structs of a `cminus!` module can, and references"
)]
pub trait Crossing {
    /// [`ByValue`], or `ByReference`.
    type Way;
}

/// The way of a [`Value`].
pub enum ByValue {}

pub enum ByReference {}

impl<T: ?Sized> Crossing for &T {
    type Way = ByReference;
}

impl<T: ?Sized> Crossing for &mut T {
    type Way = ByReference;
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Item for $number {
            const ELEMENT: Element = Element::Scalar(Self::SCALAR);
        }

        impl Crossing for $number {
            type Way = ByValue;
        }

        impl Number for $number {}
    )*};
}

numbers!(bool, i8, u8, i16, u16, i32, u32, i64, u64, usize, f32, f64);

impl<T: Item, const N: usize> Item for [T; N] {
    const ELEMENT: Element = T::ELEMENT;
}

/// What a [`Ptr`] points to. With `()`, that is anything.
pub trait Pointee: 'static {
    const ELEMENT: Option<Element>;
}

impl Pointee for () {
    const ELEMENT: Option<Element> = None;
}

impl<T: Item> Pointee for T {
    const ELEMENT: Option<Element> = Some(T::ELEMENT);
}

impl<T: Pointee> Item for Ptr<T> {
    const ELEMENT: Element = Element::Scalar(Scalar::Pointer);
    const ALONE: Given = Given::Address(T::ELEMENT);
}

impl<T> Crossing for Ptr<T> {
    type Way = ByValue;
}

/// Defines a struct of a module as `cminus_native` does, and lets it cross into a machine.
#[doc(hidden)]
#[macro_export]
macro_rules! __cminus_value_struct {
    ($(#[$($attribute:tt)*])* $name:ident $($rest:tt)*) => {
        $crate::__runtime::native::plain_struct! { $(#[$($attribute)*])* $name $($rest)* }

        impl $crate::Item for $name {
            const ELEMENT: $crate::__runtime::stack::Element =
                $crate::__runtime::struct_element::<Self>();
        }

        #[doc(hidden)]
        impl $crate::__runtime::Crossing for $name {
            type Way = $crate::__runtime::ByValue;
        }
    };
}

/// The element that the struct `T` is.
pub const fn struct_element<T: Plain>() -> Element {
    Element::Struct(T::SIZE as u32)
}

/// All the items that `bytes` hold.
pub fn read_vec<T: Item>(bytes: &[u8]) -> Result<Vec<T>, TrapKind> {
    plain::check_sizes::<T>(bytes)?;
    let mut items = Vec::new();
    let count = bytes.len().checked_div(T::SIZE).unwrap_or(0);
    items.try_reserve_exact(count).map_err(|_| TrapKind::OutOfMemory)?;
    items.resize(count, T::ZERO);
    plain::decode_all(&mut items, bytes);
    Ok(items)
}

/// A number or a pointer as a slot holds it; `None` for a struct, which lies in memory.
#[inline]
pub fn word_of<T: Value>(value: T) -> Option<u64> {
    let Element::Scalar(scalar) = T::ELEMENT else { return None };
    let mut bytes = [0; 8];
    value.encode(&mut bytes);
    Some(scalar.read(&bytes))
}
