//! What Rust passes to a function of a `Machine`.

use crate::item::{self, ByReference, ByValue, Crossing, Item, Value};
use crate::signature::Given;
use crate::text::Text;
use alloc::{ffi::CString, string::String, vec::Vec};
use cminus_native::plain;
use cminus_runtime::memory::{Extent, Origin};
use cminus_runtime::{Access, Element, Memory, TrapKind};
use core::{convert::Infallible, ffi::CStr, slice};

/// Keeps other crates from implementing a trait that is given a machine's memory, in which the
/// fast engines remember where objects are.
pub trait Sealed<Signature = ()> {}

/// One argument of a call. What a reference leads to is copied in, and if it is `&mut`, back out.
pub trait Argument<Way> {
    const GIVEN: Given;
    fn pass(&self, memory: &mut Memory) -> Result<u64, TrapKind>;
    #[inline]
    fn take_back(&mut self, _passed: u64, _memory: &Memory) -> Result<(), TrapKind> {
        Ok(())
    }
}

impl<T: Value> Argument<ByValue> for T {
    const GIVEN: Given = T::ALONE;
    #[inline]
    fn pass(&self, memory: &mut Memory) -> Result<u64, TrapKind> {
        item::word_of(*self).map_or_else(|| copy_in(slice::from_ref(self), 0, memory), Ok)
    }
}

/// This is the one `Option` that crosses, so a bare `None` needs no type.
impl Crossing for Option<Infallible> {
    type Way = ByReference;
}

impl Argument<ByReference> for Option<Infallible> {
    const GIVEN: Given = Given::Address(None);
    fn pass(&self, _: &mut Memory) -> Result<u64, TrapKind> {
        Ok(0)
    }
}

impl<T: Items + ?Sized> Argument<ByReference> for &T {
    const GIVEN: Given = Given::Reference(T::Item::ELEMENT, Access::Const);
    fn pass(&self, memory: &mut Memory) -> Result<u64, TrapKind> {
        copy_in(self.items(), T::FINAL_ZEROS, memory).inspect(|&copy| memory.seal(copy))
    }
}

impl<T: ItemsMut + ?Sized> Argument<ByReference> for &mut T {
    const GIVEN: Given = Given::Reference(T::Item::ELEMENT, Access::Mut);
    fn pass(&self, memory: &mut Memory) -> Result<u64, TrapKind> {
        copy_in(self.items(), 0, memory)
    }
    fn take_back(&mut self, passed: u64, memory: &Memory) -> Result<(), TrapKind> {
        let bytes = memory.rest(passed).and_then(|size| memory.bytes(passed, size));
        let bytes = bytes.unwrap_or_default();
        plain::check_sizes::<T::Item>(bytes).map(|()| plain::decode_all(self.items_mut(), bytes))
    }
}

/// What a reference among the arguments may lead to.
pub trait Items {
    type Item: Item;
    const FINAL_ZEROS: usize = 0;
    fn items(&self) -> &[Self::Item];
}

pub trait ItemsMut: Items {
    fn items_mut(&mut self) -> &mut [Self::Item];
}

macro_rules! items {
    ($($items:ty: |$all:ident| $shared:expr, $unique:expr;)*) => {$(
        impl<T: Item> Items for $items {
            type Item = T;
            fn items(&self) -> &[T] {
                let $all = self;
                $shared
            }
        }

        impl<T: Item> ItemsMut for $items {
            fn items_mut(&mut self) -> &mut [T] {
                let $all = self;
                $unique
            }
        }
    )*};
}

items! {
    T: |one| slice::from_ref(one), slice::from_mut(one);
    [T]: |all| all, all;
    Vec<T>: |all| all, all;
}

macro_rules! texts {
    ($($text:ty),*) => {$(
        impl Items for $text {
            type Item = u8;
            const FINAL_ZEROS: usize = 1;
            fn items(&self) -> &[u8] {
                Text::bytes(self)
            }
        }
    )*};
}

texts!(str, String, CStr, CString);

fn copy_in<T: Item>(items: &[T], final_zeros: usize, memory: &mut Memory) -> Result<u64, TrapKind> {
    let size = (items.len() as u64).saturating_mul(T::SIZE as u64) + final_zeros as u64;
    let copy = make_room(T::ELEMENT, size, memory)?;
    plain::encode_all(items, memory.bytes_mut(copy, size)?);
    Ok(copy)
}

/// `size` zeros, which last until the next call.
pub fn make_room(element: Element, size: u64, memory: &mut Memory) -> Result<u64, TrapKind> {
    let size = size.try_into().map_err(|_| TrapKind::OutOfMemory)?;
    memory.push(Origin::Lent, Extent { size, element: element.size(), is_writable: true })
}

/// The arguments of a call, as a tuple of up to 12.
///
/// Each is a [`Value`]; a reference to an [`Item`], or to a slice or a `Vec` of them; a `&str`,
/// `&String`, `&CStr` or `&CString`, which C-- sees with a final zero; or `None`, for null.
///
/// No other type can implement it:
///
/// ```compile_fail,E0277
/// struct Foreign;
/// impl cminus::Arguments for Foreign {}
/// ```
pub trait Arguments: Sealed {
    #[doc(hidden)]
    const GIVEN: &[Given] = &[];
    #[doc(hidden)]
    #[inline]
    fn pass(&self, _memory: &mut Memory, _passed: &mut Passed) -> Result<(), TrapKind> {
        Ok(())
    }
    #[doc(hidden)]
    #[inline]
    fn take_back(&mut self, _passed: &Passed, _memory: &Memory) -> Result<(), TrapKind> {
        Ok(())
    }
}

/// The room for a struct that a call returns, and then its arguments, as the machine has them.
pub type Passed = [u64; 13];

/// Calls `$define` with `A 0 B 1 …` for each length of tuple.
macro_rules! for_each_tuple {
    ($define:ident) => {
        for_each_tuple!($define [] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);
    };
    ($define:ident [$($done:tt)*]) => {
        $define!($($done)*);
    };
    ($define:ident [$($done:tt)*] $name:ident $index:tt $($rest:tt)*) => {
        $define!($($done)*);
        for_each_tuple!($define [$($done)* $name $index] $($rest)*);
    };
}

pub(crate) use for_each_tuple;

macro_rules! arguments {
    () => {
        impl Sealed for () {}

        impl Arguments for () {}
    };
    ($($name:ident $index:tt)*) => {
        impl<$($name),*> Sealed for ($($name,)*) {}

        impl<$($name: Crossing + Argument<$name::Way>),*> Arguments for ($($name,)*) {
            const GIVEN: &[Given] = &[$($name::GIVEN),*];
            #[inline]
            fn pass(&self, memory: &mut Memory, passed: &mut Passed) -> Result<(), TrapKind> {
                $(passed[1 + $index] = self.$index.pass(memory)?;)*
                Ok(())
            }
            #[inline]
            fn take_back(&mut self, passed: &Passed, memory: &Memory) -> Result<(), TrapKind> {
                Ok(())$(.and(self.$index.take_back(passed[1 + $index], memory)))*
            }
        }
    };
}

for_each_tuple!(arguments);
