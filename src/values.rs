//! The Rust types that cross into and out of a `Machine`.

use crate::Error;
use alloc::{format, string::String, string::ToString, vec::Vec};
use cminus_runtime::memory::{Extent, Origin};
use cminus_runtime::{Access, Code, Element, Memory, Scalar, Shape, TrapKind, Word};
use core::slice;

/// Keeps other crates from implementing a trait that is given a machine's memory, in which the
/// fast engines remember where objects are.
pub trait Sealed<Signature = ()> {}

/// `bool`, an integer of 8 to 64 bits, `usize`, `f32` or `f64`.
pub trait Number: Word + Sealed {}

/// What a call can give back: a [`Number`], or `()` from a `void` function.
pub trait Output: Sized {
    #[doc(hidden)]
    const SHAPE: Option<Shape>;
    #[doc(hidden)]
    fn of_word(word: u64) -> Self;
    #[doc(hidden)]
    fn into_word(self) -> u64;
}

impl Output for () {
    const SHAPE: Option<Shape> = None;
    fn of_word(_: u64) {}
    fn into_word(self) -> u64 {
        0
    }
}

/// One argument of a call. An array is copied into the machine, and if it is `&mut`, back out.
pub trait Argument {
    const SHAPE: Shape;
    fn pass(&self, memory: &mut Memory) -> Result<u64, TrapKind>;
    fn take_back(&mut self, _passed: u64, _memory: &Memory) {}
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Sealed for $number {}

        impl Number for $number {}

        impl Output for $number {
            const SHAPE: Option<Shape> = Some(Shape::Scalar(Self::SCALAR));
            #[inline]
            fn of_word(word: u64) -> Self {
                Self::from_word(word)
            }
            #[inline]
            fn into_word(self) -> u64 {
                self.to_word()
            }
        }

        impl Argument for $number {
            const SHAPE: Shape = Shape::Scalar(Self::SCALAR);
            #[inline]
            fn pass(&self, _: &mut Memory) -> Result<u64, TrapKind> {
                Ok(self.to_word())
            }
        }

        impl crate::import::Parameter for $number {
            const SHAPE: Shape = Shape::Scalar(Self::SCALAR);
            type Lent<'m> = Self;
            #[inline]
            fn borrow(arg: u64, _: crate::lend::Bytes) -> Option<Self> {
                Some(Self::from_word(arg))
            }
        }

        arrays!($number, |one| slice::from_ref(one), slice::from_mut(one), $number;);
    )*};
}

macro_rules! arrays {
    ($(
        $element:ty, |$items:ident| $shared:expr, $unique:expr,
        $array:ty $(where [$($generics:tt)*])?;
    )*) => {$(
        impl<$($($generics)*)?> Argument for &$array {
            const SHAPE: Shape = pointer::<$element>(Access::Const);
            fn pass(&self, memory: &mut Memory) -> Result<u64, TrapKind> {
                let $items = &**self;
                copy_in::<$element>($shared, memory).inspect(|&copy| memory.seal(copy))
            }
        }

        impl<$($($generics)*)?> Argument for &mut $array {
            const SHAPE: Shape = pointer::<$element>(Access::Mut);
            fn pass(&self, memory: &mut Memory) -> Result<u64, TrapKind> {
                let $items = &**self;
                copy_in::<$element>($shared, memory)
            }
            fn take_back(&mut self, passed: u64, memory: &Memory) {
                let $items = &mut **self;
                copy_out::<$element>($unique, passed, memory);
            }
        }
    )*};
}

numbers!(bool, i8, u8, i16, u16, i32, u32, i64, u64, usize, f32, f64);

arrays! {
    T, |all| all, all, [T] where [T: Number];
    T, |all| all, all, [T; N] where [T: Number, const N: usize];
    T, |all| all, all, Vec<T> where [T: Number];
}

pub const fn pointer<T: Number>(access: Access) -> Shape {
    Shape::Pointer(Element::Scalar(T::SCALAR), access)
}

fn copy_in<T: Number>(items: &[T], memory: &mut Memory) -> Result<u64, TrapKind> {
    let element = T::SCALAR.size();
    let size = u32::try_from(items.len()).ok().and_then(|len| len.checked_mul(element));
    let size = size.ok_or(TrapKind::OutOfMemory)?;
    let copy = memory.push(Origin::Lent, Extent { size, element, is_writable: true })?;
    write_all(memory.bytes_mut(copy, size.into())?, items);
    Ok(copy)
}

fn copy_out<T: Number>(items: &mut [T], copy: u64, memory: &Memory) {
    let bytes = memory.rest(copy).and_then(|size| memory.bytes(copy, size)).unwrap_or_default();
    items.iter_mut().zip(read_all(bytes)).for_each(|(item, value)| *item = value);
}

/// Writes as many of `items` as fit.
pub fn write_all<T: Number>(bytes: &mut [u8], items: &[T]) {
    let places = bytes.chunks_exact_mut(T::SCALAR.size() as usize);
    places.zip(items).for_each(|(place, item)| T::SCALAR.write(place, item.to_word()));
}

pub fn read_all<T: Number>(bytes: &[u8]) -> impl Iterator<Item = T> {
    bytes.chunks_exact(T::SCALAR.size() as usize).map(|place| T::from_word(T::SCALAR.read(place)))
}

/// The arguments of a call: a tuple of up to 12 numbers, and references to slices, arrays, `Vec`s
/// or single numbers.
///
/// No other type can implement it:
///
/// ```compile_fail,E0277
/// use cminus_runtime::{Memory, Shape, TrapKind};
///
/// struct Foreign;
/// impl cminus::Arguments for Foreign {
///     const SHAPES: &[Shape] = &[];
///     fn pass(&self, _: &mut Memory, _: &mut [u64; 12]) -> Result<(), TrapKind> { Ok(()) }
///     fn take_back(&mut self, _: &[u64; 12], _: &Memory) {}
/// }
/// ```
pub trait Arguments: Sealed {
    #[doc(hidden)]
    const SHAPES: &[Shape];
    #[doc(hidden)]
    fn pass(&self, memory: &mut Memory, passed: &mut Passed) -> Result<(), TrapKind>;
    #[doc(hidden)]
    fn take_back(&mut self, passed: &Passed, memory: &Memory);
}

/// The arguments of a call, as the machine has them.
pub type Passed = [u64; 12];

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
    ($($name:ident $index:tt)*) => {
        impl<$($name: Argument),*> Sealed for ($($name,)*) {}

        #[allow(unused_variables, reason = "the empty tuple uses none")]
        impl<$($name: Argument),*> Arguments for ($($name,)*) {
            const SHAPES: &[Shape] = &[$($name::SHAPE),*];
            #[inline]
            fn pass(&self, memory: &mut Memory, passed: &mut Passed) -> Result<(), TrapKind> {
                $(passed[$index] = self.$index.pass(memory)?;)*
                Ok(())
            }
            #[inline]
            fn take_back(&mut self, passed: &Passed, memory: &Memory) {
                $(self.$index.take_back(passed[$index], memory);)*
            }
        }
    };
}

for_each_tuple!(arguments);

/// Whether Rust's `given` is how Rust sees C--'s `declared`, as a value or in an array.
#[inline]
pub fn is_twin(declared: Scalar, given: Scalar, in_array: bool) -> bool {
    declared == given
        || declared == Scalar::Char && given == if in_array { Scalar::U8 } else { Scalar::I8 }
        || declared == Scalar::Size && given == Scalar::U64
}

/// Whether what is `given` in Rust can stand for what is `declared` in C--, apart from `const`.
#[inline]
pub fn agrees(declared: Option<Shape>, given: Option<Shape>) -> bool {
    use {Element::Scalar as Of, Shape::Pointer};
    match (declared, given) {
        (None, None) => true,
        (Some(Shape::Scalar(declared)), Some(Shape::Scalar(given))) => {
            is_twin(declared, given, false)
        }
        (Some(Pointer(Of(declared), _)), Some(Pointer(Of(given), _))) => {
            is_twin(declared, given, true)
        }
        _ => false,
    }
}

/// Whether it is a pointer through which one may write.
#[inline]
pub fn is_mutable(shape: Shape) -> bool {
    matches!(shape, Shape::Pointer(_, Access::Mut))
}

/// The parameters and result of a function.
pub type Signature<'a> = (&'a [Shape], Option<Shape>);

/// Spells the parts of the type of `owner`, which must come in order. A listing names no struct.
pub fn speller(code: &Code, owner: &str) -> impl FnMut(Shape) -> String {
    let mut names = code.struct_names.iter().filter(move |[of, _]| of == owner);
    move |shape| match shape {
        Shape::Pointer(element @ Element::Struct(_), _)
        | Shape::Array(element @ Element::Struct(_), _)
            if let Some([_, name]) = names.next() =>
        {
            shape.to_string().replace(&element.to_string(), name)
        }
        _ => shape.to_string(),
    }
}

#[cold]
pub fn mismatch(code: &Code, name: &str, declared: Signature, given: Signature) -> Error {
    let mut spell = speller(code, name);
    let [declared, given] = [declared, given].map(|(params, result)| {
        let result = result.map_or("void".into(), &mut spell);
        format!("{result} ({})", Vec::from_iter(params.iter().copied().map(&mut spell)).join(", "))
    });
    Error::Mismatch { name: name.into(), declared, given }
}
