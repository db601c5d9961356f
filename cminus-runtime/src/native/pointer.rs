//! Checked pointers. Each method does what the Stack instruction of the same job does.

use super::plain::{Field, Plain, View};
use super::{At, Step, Stop};
use crate::TrapKind;
use core::{cell::Cell, slice};

/// An index into an object, with the object's bounds.
#[derive(Clone, Copy)]
pub struct Pointer<'a, T, const MUT: bool> {
    pub(super) object: View<'a, T, MUT>,
    pub(super) index: i64,
}

/// A pointer that is written through.
pub type Ptr<'a, T> = Pointer<'a, T, true>;
/// A pointer that is only read through.
pub type ConstPtr<'a, T> = Pointer<'a, T, false>;

/// Rust's empty slices have no elements either, so null is told by an index that is far away.
const NULL_INDEX: i64 = i64::MIN / 2;

impl<'a, T: Plain, const MUT: bool> Pointer<'a, T, MUT> {
    /// The null pointer.
    pub const NULL: Self = Self { object: View::EMPTY, index: NULL_INDEX };

    /// A pointer to the start of a variable.
    #[inline]
    pub fn to<P: Plain<Item = T>>(variable: &'a Cell<P>) -> Self {
        Self { object: View::of_cells(slice::from_ref(variable)), index: 0 }
    }

    /// A pointer to the start of what Rust passed.
    #[inline]
    pub fn to_slice<P: Plain<Item = T>>(items: &'a mut [P]) -> Self {
        Self { object: View::of_cells(Cell::from_mut(items).as_slice_of_cells()), index: 0 }
    }

    /// The same pointer, to read only.
    #[inline]
    pub fn shared(self) -> ConstPtr<'a, T> {
        Pointer { object: self.object.shared(), index: self.index }
    }

    /// The same pointer, to bytes of the other signedness.
    #[inline]
    pub fn cast<U: Plain>(self) -> Pointer<'a, U, MUT> {
        Pointer { object: self.object.cast(), index: self.index }
    }

    /// `p + count`
    #[inline]
    #[must_use]
    pub fn plus(self, count: i64) -> Self {
        Self { index: self.index.wrapping_add(count), ..self }
    }

    /// `p + count`, where `p` points to rows of `stride` elements.
    #[inline]
    #[must_use]
    pub fn row(self, count: i64, stride: i64) -> Self {
        self.plus(count.saturating_mul(stride))
    }

    /// `p[index]`
    #[inline]
    pub fn get(self, index: i64, at: At) -> Step<T> {
        let index = self.index.wrapping_add(index);
        match self.object.get(index as u64) {
            Some(value) => Ok(value),
            None => Err(at.fault(index, self.object.bounds().1)),
        }
    }

    /// `&p[index].field`
    #[inline]
    pub fn field<F: Plain>(
        self,
        index: i64,
        field: Field<T, F>,
        at: At,
    ) -> Step<Pointer<'a, F::Item, MUT>> {
        let index = self.index.wrapping_add(index);
        match self.object.field(index as u64, field) {
            Some(object) => Ok(Pointer { object, index: 0 }),
            None => Err(at.fault(index, self.object.bounds().1)),
        }
    }

    /// `p == q`
    #[inline]
    pub fn same(self, other: ConstPtr<T>) -> bool {
        self.index == other.index && self.object.bounds() == other.object.bounds()
    }

    /// `p - q`
    #[inline]
    pub fn distance(self, other: ConstPtr<T>, at: At) -> Step<i64> {
        let related = self.object.bounds() == other.object.bounds();
        at.check(related, TrapKind::UnrelatedPointers)?;
        Ok(self.index.wrapping_sub(other.index))
    }

    /// A pointer to the `count` bytes here, and no others.
    pub fn narrow(self, count: i32, at: At) -> Step<Self> {
        let object = self.span(u64::from(count as u32), at)?;
        Ok(if count == 0 { Self::NULL } else { Self { object, index: 0 } })
    }

    /// Whether it is null.
    #[inline]
    pub fn is_null(self) -> bool {
        self.same(Pointer::NULL)
    }

    /// The elements from here to the object's end. Null has none.
    #[inline]
    pub fn rest(self, at: At) -> Step<View<'a, T, MUT>> {
        let (index, len) = (self.index as u64, self.object.bounds().1);
        match self.object.part(index, (len as u64).wrapping_sub(index)) {
            Some(rest) => Ok(rest),
            None if self.is_null() => Ok(View::EMPTY),
            None => Err(at.fault(self.index, len)),
        }
    }

    /// Traps if an import would reach the same element through both.
    pub fn apart<U: Plain>(self, other: ConstPtr<U>, at: At) -> Step<()> {
        let ((a, a_len), (b, b_len)) = (self.rest(at)?.bounds(), other.rest(at)?.bounds());
        let overlap = a.max(b) < (a + a_len * size_of::<T>()).min(b + b_len * size_of::<U>());
        at.check(!overlap, TrapKind::Overlap)
    }
}

impl<'a, T: Plain> ConstPtr<'a, T> {
    /// A pointer to the start of a constant, or of what Rust passed.
    #[inline]
    pub const fn to_const<P: Plain<Item = T>>(items: &'a [P]) -> Self {
        Self { object: View::of_slice(items), index: 0 }
    }
}

impl<T: Plain> Ptr<'_, T> {
    /// `p[index] = value`
    #[inline]
    pub fn set(self, index: i64, value: T, at: At) -> Step<()> {
        let index = self.index.wrapping_add(index);
        match self.object.set(index as u64, value) {
            true => Ok(()),
            false => Err(at.fault(index, self.object.bounds().1)),
        }
    }

    /// Sets the whole object to zero.
    #[inline]
    pub fn clear(self) {
        self.object.fill(0, usize::MAX);
    }

    /// Gives part of the object its first values.
    #[inline]
    pub fn init(self, first: u64, values: &[T]) {
        for (index, &value) in (first..).zip(values) {
            self.object.set(index, value);
        }
    }
}

impl At<'_> {
    #[cold]
    pub(super) fn fault(self, index: i64, length: usize) -> Stop {
        let is_null = length == 0 && index.wrapping_sub(NULL_INDEX).unsigned_abs() < 1 << 61;
        self.trap(match is_null {
            true => TrapKind::NullPointer,
            false => TrapKind::OutOfBounds { index, length: length as u64 },
        })
    }
}

/// An array that starts with `first`, and goes on with zeros.
pub const fn padded<T: Plain, const N: usize>(first: &[T]) -> [T; N] {
    let mut all = [T::ZERO; N];
    all.split_at_mut(first.len()).0.copy_from_slice(first);
    all
}
