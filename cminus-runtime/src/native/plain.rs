//! Plain data, and views of it. This is the runtime's only `unsafe` code.
//!
//! C lets pointers alias, as `Cell`s do. But Rust has no safe way from a `Cell` of a struct to a
//! `Cell` of its field, nor one type for "a slice, or a slice of `Cell`s".

#![allow(unsafe_code)]

use crate::Word;
use core::{any::TypeId, cell::Cell, marker::PhantomData, ptr, slice};

/// A C-- number, struct or array, in Rust.
///
/// # Safety
///
/// All-zero bytes are a value. The type is `LEN` of `Item` end to end. If `RAW`, it has no padding
/// and any bytes are a value. `byte` and `set_byte` touch nothing but `self`.
pub unsafe trait Plain: Copy + 'static {
    /// An array's innermost element, or else the type itself.
    type Item: Plain;
    /// How many of those it is.
    const LEN: usize = 1;
    /// C--'s `sizeof`, which is the same on every target.
    const SIZE: usize;
    /// Whether its bytes in Rust are its bytes in C--.
    const RAW: bool = false;
    /// The value of a variable without an initialiser.
    // SAFETY: all-zero bytes are a value.
    const ZERO: Self = unsafe { core::mem::zeroed() };

    /// One of its bytes in C--'s layout.
    fn byte(&self, at: usize) -> u8;
    /// Sets one of its bytes in C--'s layout.
    fn set_byte(&mut self, at: usize, byte: u8);
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        // SAFETY: a number has no padding, zero is one, and only `bool` refuses some bytes.
        unsafe impl Plain for $number {
            type Item = Self;
            const SIZE: usize = Self::SCALAR.size() as usize;
            const RAW: bool = (cfg!(target_endian = "little") || Self::SIZE == 1)
                && size_of::<Self>() == Self::SIZE
                && !matches!(Self::SCALAR, crate::Scalar::Bool);

            #[inline]
            fn byte(&self, at: usize) -> u8 {
                self.to_word().to_le_bytes()[at]
            }

            #[inline]
            fn set_byte(&mut self, at: usize, byte: u8) {
                let mut bytes = self.to_word().to_le_bytes();
                bytes[at] = byte;
                *self = Self::from_word(u64::from_le_bytes(bytes));
            }
        }
    )*};
}

numbers!(bool, i8, u8, i16, u16, i32, u32, i64, u64, usize, f32, f64);

// SAFETY: an array is its elements end to end.
unsafe impl<T: Plain, const N: usize> Plain for [T; N] {
    type Item = T::Item;
    const LEN: usize = N * T::LEN;
    const SIZE: usize = N * T::SIZE;

    fn byte(&self, at: usize) -> u8 {
        self[at / T::SIZE].byte(at % T::SIZE)
    }

    fn set_byte(&mut self, at: usize, byte: u8) {
        self[at / T::SIZE].set_byte(at % T::SIZE, byte);
    }
}

/// Where a field of type `F` lies in the struct `S`.
pub struct Field<S, F>(usize, PhantomData<fn(S) -> F>);

impl<S, F> Field<S, F> {
    /// # Safety
    ///
    /// `S` has an aligned field of type `F` at `offset`.
    pub const unsafe fn new(offset: usize) -> Self {
        Self(offset, PhantomData)
    }
}

/// Defines a struct, with its size and its fields' offsets in C--, and a [`Field`] for each field.
#[doc(hidden)]
#[macro_export]
macro_rules! __cminus_struct {
    ($(#[$doc:meta])* $name:ident: $size:literal {
        $($(#[$field_doc:meta])* $field:ident $projection:ident: $ty:ty = $offset:literal,)*
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct $name {
            $($(#[$field_doc])* pub $field: $ty,)*
        }

        impl $name {
            // SAFETY: the offset and the type are the field's own.
            $(const $projection: $crate::native::Field<Self, $ty> =
                unsafe { $crate::native::Field::new(::core::mem::offset_of!(Self, $field)) };)*
        }

        impl ::core::default::Default for $name {
            fn default() -> Self {
                <Self as $crate::native::Plain>::ZERO
            }
        }

        // SAFETY: every field is `Plain`, or these methods would not compile.
        unsafe impl $crate::native::Plain for $name {
            type Item = Self;
            const SIZE: usize = $size;

            fn byte(&self, at: usize) -> u8 {
                $(if at.wrapping_sub($offset) < <$ty as $crate::native::Plain>::SIZE {
                    return $crate::native::Plain::byte(&self.$field, at - $offset);
                })*
                0
            }

            fn set_byte(&mut self, at: usize, byte: u8) {
                $(if at.wrapping_sub($offset) < <$ty as $crate::native::Plain>::SIZE {
                    $crate::native::Plain::set_byte(&mut self.$field, at - $offset, byte);
                })*
            }
        }
    };
}

/// Gives Rust a [`View`] as a slice, when C-- calls an import or returns a pointer.
///
/// This is sound only as the compiler uses it: no C-- runs while the slice lives, and views that
/// are lent together have been checked not to overlap.
#[doc(hidden)]
#[macro_export]
macro_rules! __cminus_lend {
    ($how:ident $view:expr) => {{
        let view = $view;
        // SAFETY: see above.
        unsafe { $crate::native::plain::View::$how(view) }
    }};
}

/// A `&[Cell<T>]` if `MUT`. Otherwise either that or a `&[T]`, which it only reads.
pub struct View<'a, T, const MUT: bool> {
    start: *mut T,
    len: usize,
    borrow: PhantomData<&'a [Cell<T>]>,
}

impl<T, const MUT: bool> Copy for View<'_, T, MUT> {}

impl<T, const MUT: bool> Clone for View<'_, T, MUT> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<'a, T: Plain, const MUT: bool> View<'a, T, MUT> {
    /// No elements.
    pub const EMPTY: Self = Self::at(ptr::dangling_mut(), 0);

    /// Every caller gives elements that are borrowed for `'a`, as cells if `MUT`.
    #[inline(always)]
    const fn at(start: *mut T, len: usize) -> Self {
        Self { start, len, borrow: PhantomData }
    }

    /// The innermost elements of `cells`.
    #[inline(always)]
    pub fn of_cells<P: Plain<Item = T>>(cells: &'a [Cell<P>]) -> Self {
        Self::at(cells.as_ptr() as *mut T, cells.len() * P::LEN)
    }

    /// Its address and its length.
    #[inline(always)]
    pub fn bounds(self) -> (usize, usize) {
        (self.start.addr(), self.len)
    }

    /// The same elements, to read only.
    #[inline(always)]
    pub fn shared(self) -> View<'a, T, false> {
        View::at(self.start, self.len)
    }

    /// `len` elements from `first`.
    #[inline(always)]
    pub fn part(self, first: u64, len: u64) -> Option<Self> {
        let inside = len <= (self.len as u64).checked_sub(first)?;
        // SAFETY: `first` is at most `self.len`.
        inside.then(|| Self::at(unsafe { self.start.add(first as usize) }, len as usize))
    }

    /// One element.
    #[inline(always)]
    pub fn get(self, index: u64) -> Option<T> {
        if index < self.len as u64 {
            // SAFETY: it is in bounds, and nothing holds a `&mut` to it.
            Some(unsafe { *self.start.add(index as usize) })
        } else {
            None
        }
    }

    /// A field of one element.
    #[inline(always)]
    pub fn field<F: Plain>(self, index: u64, field: Field<T, F>) -> Option<View<'a, F::Item, MUT>> {
        // SAFETY: the element is in bounds, and the field lies inside it.
        let start = || unsafe { self.start.add(index as usize).byte_add(field.0) };
        if index < self.len as u64 { Some(View::at(start().cast(), F::LEN)) } else { None }
    }

    /// The same numbers as others of their size: `signed char` as `char`, say.
    #[inline(always)]
    pub fn cast<U: Plain>(self) -> View<'a, U, MUT> {
        const { assert!(T::RAW && U::RAW && size_of::<T>() == size_of::<U>()) };
        const { assert!(align_of::<T>() == align_of::<U>()) };
        View::at(self.start.cast(), self.len)
    }

    /// One byte in C--'s layout.
    pub fn byte(self, at: usize) -> u8 {
        // SAFETY: the slice lives only during `byte`, which writes nothing.
        let items = unsafe { self.slice() };
        items[at / T::SIZE].byte(at % T::SIZE)
    }

    /// Compares the first `count` bytes, if both types have the same ones in Rust as in C--.
    #[inline]
    pub fn compare<U: Plain>(self, other: View<U, false>, count: usize) -> Option<i32> {
        // SAFETY: the slices live only during `difference`, which writes nothing.
        let (left, right) = unsafe { (self.slice(), other.slice()) };
        Some(super::bytes::difference(&cast(left)?[..count], &cast(right)?[..count]))
    }

    /// # Safety
    ///
    /// Nothing writes to the elements while the slice lives.
    #[inline]
    pub unsafe fn slice(self) -> &'a [T] {
        // SAFETY: they are borrowed for `'a`, and the caller keeps writers away.
        unsafe { slice::from_raw_parts(self.start, self.len) }
    }
}

impl<'a, T: Plain> View<'a, T, false> {
    /// The innermost elements of `items`.
    #[inline(always)]
    pub const fn of_slice<P: Plain<Item = T>>(items: &'a [P]) -> Self {
        Self::at(items.as_ptr() as *mut T, items.len() * P::LEN)
    }
}

impl<'a, T: Plain> View<'a, T, true> {
    /// Sets one element, and says whether it is there.
    #[inline(always)]
    pub fn set(self, index: u64, value: T) -> bool {
        index < self.len as u64 && {
            // SAFETY: it is in bounds, and a cell.
            unsafe { *self.start.add(index as usize) = value };
            true
        }
    }

    /// Sets one byte in C--'s layout.
    pub fn set_byte(self, at: usize, byte: u8) {
        // SAFETY: the slice lives only during `set_byte`, which touches nothing else.
        let items = unsafe { self.slice_mut() };
        items[at / T::SIZE].set_byte(at % T::SIZE, byte);
    }

    /// Sets as many of the first `count` bytes as one `memset` can, and gives their number.
    #[inline]
    pub fn fill(self, byte: u8, count: usize) -> usize {
        let whole = if T::RAW || byte == 0 { self.len.min(count / T::SIZE) } else { 0 };
        // SAFETY: they are cells in bounds, and these bytes are a value.
        unsafe { self.start.write_bytes(byte, whole) };
        whole * T::SIZE
    }

    /// Copies as many of the first `count` bytes as one `memmove` can, and gives their number.
    #[inline]
    pub fn copy<U: Plain>(self, from: View<U, false>, count: usize) -> usize {
        let count = count.min(self.len * T::SIZE).min(from.len * U::SIZE);
        if T::RAW && U::RAW {
            // SAFETY: both have that many bytes, and any bytes are values.
            unsafe { self.start.cast::<u8>().copy_from(from.start.cast(), count) };
            count
        } else if TypeId::of::<T>() == TypeId::of::<U>() {
            // SAFETY: both have that many elements, of one type.
            unsafe { self.start.copy_from(from.start.cast(), count / T::SIZE) };
            count - count % T::SIZE
        } else {
            0
        }
    }

    /// # Safety
    ///
    /// Nothing else touches the elements while the slice lives.
    #[inline]
    pub unsafe fn slice_mut(self) -> &'a mut [T] {
        // SAFETY: they are cells borrowed for `'a`, and the caller keeps others away.
        unsafe { slice::from_raw_parts_mut(self.start, self.len) }
    }
}

/// How many `U` there are in `items`, if they can be seen as those.
#[inline(always)]
fn cast_len<T: Plain, U: Plain>(items: &[T]) -> Option<usize> {
    let fits = T::RAW && U::RAW && items.as_ptr().cast::<U>().is_aligned();
    fits.then(|| size_of_val(items) / size_of::<U>())
}

/// Numbers as numbers of another type, if they are aligned for it.
#[inline(always)]
pub fn cast<T: Plain, U: Plain>(items: &[T]) -> Option<&[U]> {
    // SAFETY: the bytes are aligned, initialised and values of `U`.
    cast_len::<T, U>(items).map(|len| unsafe { slice::from_raw_parts(items.as_ptr().cast(), len) })
}

/// As [`cast`], to write to.
#[inline(always)]
pub fn cast_mut<T: Plain, U: Plain>(items: &mut [T]) -> Option<&mut [U]> {
    let len = cast_len::<T, U>(items)?;
    // SAFETY: as in `cast`, and whatever is written is values of `T`.
    Some(unsafe { slice::from_raw_parts_mut(items.as_mut_ptr().cast(), len) })
}

/// `len` zeros on the heap, whose pages cost nothing until touched; `None` if there is no room.
#[cfg(feature = "alloc")]
pub fn zeroed<T: Plain>(len: usize) -> Option<alloc::vec::Vec<T>> {
    let layout = core::alloc::Layout::array::<T>(len).ok().filter(|layout| layout.size() > 0)?;
    // SAFETY: the layout is not empty.
    let start = ptr::NonNull::new(unsafe { alloc::alloc::alloc_zeroed(layout) })?;
    // SAFETY: it was allocated as `len` of `T`, and zeros are values.
    Some(unsafe { alloc::vec::Vec::from_raw_parts(start.as_ptr().cast(), len, len) })
}

/// One zeroed `T` on the heap, which was never on the stack.
#[cfg(feature = "alloc")]
pub fn zeroed_box<T: Plain>() -> Option<alloc::boxed::Box<T>> {
    let one = alloc::boxed::Box::into_raw(zeroed::<T>(1)?.into_boxed_slice());
    // SAFETY: a boxed slice of one `T` is a boxed `T`.
    Some(unsafe { alloc::boxed::Box::from_raw(one.cast()) })
}
