//! What C-- passes to an import.

use crate::item::{self, ByReference, ByValue, Item, Value};
use crate::lend::{Bytes, Reach};
use crate::signature::Given;
use alloc::{borrow::Cow, vec::Vec};
use cminus_native::plain::{self, decoded, view, view_mut};
use cminus_runtime::{Access, TrapKind};
use core::{ffi::CStr, marker::PhantomData};

pub trait Parameter<Way> {
    const GIVEN: Given;
    const REACH: Reach;
    /// What lasts through the call: a view of the machine's memory, or a copy.
    type Held<'m>;
    /// The same type as `Self`, borrowed from that.
    type Lent<'h>;
    fn hold(word: u64, bytes: Bytes<'_>) -> Result<Self::Held<'_>, TrapKind>;
    fn lend<'h>(held: &'h mut Self::Held<'_>) -> Self::Lent<'h>;
}

impl<T: Value> Parameter<ByValue> for T {
    const GIVEN: Given = T::ALONE;
    const REACH: Reach =
        if T::ALONE.struct_size().is_some() { Reach::One(T::SIZE) } else { Reach::Nothing };
    type Held<'m> = T;
    type Lent<'h> = T;
    #[inline]
    fn hold(word: u64, bytes: Bytes<'_>) -> Result<T, TrapKind> {
        match T::ALONE.struct_size() {
            Some(_) => decoded(bytes.shared()),
            None => decoded(&word.to_le_bytes()),
        }
    }
    #[inline]
    fn lend(held: &mut T) -> T {
        *held
    }
}

impl<T: Item> Parameter<ByReference> for &T {
    const GIVEN: Given = Given::Reference(T::ELEMENT, Access::Const);
    const REACH: Reach = Reach::One(T::SIZE);
    type Held<'m> = T;
    type Lent<'h> = &'h T;
    fn hold(_: u64, bytes: Bytes<'_>) -> Result<T, TrapKind> {
        decoded(bytes.shared())
    }
    fn lend(held: &mut T) -> &T {
        held
    }
}

impl<T: Item> Parameter<ByReference> for &mut T {
    const GIVEN: Given = Given::Reference(T::ELEMENT, Access::Mut);
    const REACH: Reach = Reach::One(T::SIZE);
    type Held<'m> = Borrowed<'m, T, [T; 1]>;
    type Lent<'h> = &'h mut T;
    fn hold(_: u64, bytes: Bytes<'_>) -> Result<Self::Held<'_>, TrapKind> {
        let origin = bytes.unique();
        Ok(Borrowed { copy: decoded(origin)?, origin, item: PhantomData })
    }
    fn lend<'h>(held: &'h mut Self::Held<'_>) -> &'h mut T {
        &mut held.copy[0]
    }
}

impl<T: Item> Parameter<ByReference> for &[T] {
    const GIVEN: Given = <&T>::GIVEN;
    const REACH: Reach = Reach::Rest(T::SIZE);
    type Held<'m> = Cow<'m, [T]>;
    type Lent<'h> = &'h [T];
    fn hold(_: u64, bytes: Bytes<'_>) -> Result<Cow<'_, [T]>, TrapKind> {
        let bytes = bytes.shared();
        view(bytes).map_or_else(|| item::read_vec(bytes).map(Cow::Owned), |view| Ok(view.into()))
    }
    fn lend<'h>(held: &'h mut Cow<'_, [T]>) -> &'h [T] {
        held
    }
}

impl<T: Item> Parameter<ByReference> for &mut [T] {
    const GIVEN: Given = <&mut T>::GIVEN;
    const REACH: Reach = Reach::Rest(T::SIZE);
    type Held<'m> = Borrowed<'m, T, Vec<T>>;
    type Lent<'h> = &'h mut [T];
    fn hold(_: u64, bytes: Bytes<'_>) -> Result<Self::Held<'_>, TrapKind> {
        let origin = bytes.unique();
        let can_be_viewed = view_mut::<T>(origin).is_some();
        let copy = if can_be_viewed { Vec::new() } else { item::read_vec(origin)? };
        Ok(Borrowed { copy, origin, item: PhantomData })
    }
    fn lend<'h>(held: &'h mut Self::Held<'_>) -> &'h mut [T] {
        view_mut(held.origin).unwrap_or(&mut held.copy)
    }
}

impl Parameter<ByReference> for &CStr {
    const GIVEN: Given = Given::TEXT;
    const REACH: Reach = Reach::Text;
    type Held<'m> = &'m CStr;
    type Lent<'h> = &'h CStr;
    fn hold(_: u64, bytes: Bytes<'_>) -> Result<&CStr, TrapKind> {
        Ok(CStr::from_bytes_until_nul(bytes.shared()).unwrap_or_default())
    }
    fn lend<'h>(held: &'h mut &CStr) -> &'h CStr {
        held
    }
}

impl Parameter<ByReference> for &str {
    const GIVEN: Given = Given::TEXT;
    const REACH: Reach = Reach::Text;
    type Held<'m> = &'m str;
    type Lent<'h> = &'h str;
    fn hold(word: u64, bytes: Bytes<'_>) -> Result<&str, TrapKind> {
        <&CStr>::hold(word, bytes)?.to_str().map_err(|_| TrapKind::NotUtf8)
    }
    fn lend<'h>(held: &'h mut &str) -> &'h str {
        held
    }
}

/// Bytes that an import may change, and a copy for it to work on where Rust cannot view them, as
/// when they are misaligned. The copy goes back when this is dropped.
pub struct Borrowed<'m, T: Item, Items: AsRef<[T]>> {
    origin: &'m mut [u8],
    copy: Items,
    item: PhantomData<T>,
}

impl<T: Item, Items: AsRef<[T]>> Drop for Borrowed<'_, T, Items> {
    fn drop(&mut self) {
        let places = self.origin.chunks_exact_mut(T::SIZE.max(1));
        for (item, place) in self.copy.as_ref().iter().zip(places) {
            // A slice may run on over other members, which would not survive being read as `bool`s.
            if !item.is_same(&plain::get(place)) {
                item.encode(place);
            }
        }
    }
}
