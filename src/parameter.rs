//! What C-- passes to an import.

use crate::error::Fault;
use crate::item::{self, ByReference, ByValue, Item, Value};
use crate::lend::{Bytes, Reach};
use crate::signature::Given;
use alloc::{borrow::Cow, vec::Vec};
use cminus_native::plain::{cast, cast_mut};
use cminus_runtime::Access;
use core::ffi::CStr;

pub trait Parameter<Way> {
    const GIVEN: Given;
    const REACH: Reach;
    /// What lasts through the call: a view of the machine's memory, or a copy.
    type Held<'m>;
    /// The same type as `Self`, borrowed from that.
    type Lent<'h>;
    fn hold(word: u64, bytes: Bytes<'_>) -> Result<Self::Held<'_>, Fault>;
    fn lend<'h>(held: &'h mut Self::Held<'_>) -> Self::Lent<'h>;
}

impl<T: Value> Parameter<ByValue> for T {
    const GIVEN: Given = T::ALONE;
    const REACH: Reach =
        if T::ALONE.struct_size().is_some() { Reach::One(T::SIZE) } else { Reach::Nothing };
    type Held<'m> = T;
    type Lent<'h> = T;
    #[inline]
    fn hold(word: u64, bytes: Bytes<'_>) -> Result<T, Fault> {
        match T::ALONE.struct_size() {
            Some(_) => item::read(bytes.shared()),
            None => item::read(&word.to_le_bytes()),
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
    fn hold(_: u64, bytes: Bytes<'_>) -> Result<T, Fault> {
        item::read(bytes.shared())
    }
    fn lend(held: &mut T) -> &T {
        held
    }
}

impl<T: Item> Parameter<ByReference> for &mut T {
    const GIVEN: Given = Given::Reference(T::ELEMENT, Access::Mut);
    const REACH: Reach = Reach::One(T::SIZE);
    type Held<'m> = Borrowed<'m, [T; 1]>;
    type Lent<'h> = &'h mut T;
    fn hold(_: u64, bytes: Bytes<'_>) -> Result<Self::Held<'_>, Fault> {
        let origin = bytes.unique();
        Ok(Borrowed {
            copy: item::read(origin)?,
            origin,
            write: |to, one| item::write_all(to, one),
        })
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
    fn hold(_: u64, bytes: Bytes<'_>) -> Result<Cow<'_, [T]>, Fault> {
        let bytes = bytes.shared();
        cast(bytes).map_or_else(|| item::read_vec(bytes).map(Cow::Owned), |view| Ok(view.into()))
    }
    fn lend<'h>(held: &'h mut Cow<'_, [T]>) -> &'h [T] {
        held
    }
}

impl<T: Item> Parameter<ByReference> for &mut [T] {
    const GIVEN: Given = <&mut T>::GIVEN;
    const REACH: Reach = Reach::Rest(T::SIZE);
    type Held<'m> = Borrowed<'m, Vec<T>>;
    type Lent<'h> = &'h mut [T];
    fn hold(_: u64, bytes: Bytes<'_>) -> Result<Self::Held<'_>, Fault> {
        let origin = bytes.unique();
        let can_be_viewed = cast::<u8, T>(origin).is_some();
        let copy = if can_be_viewed { Vec::new() } else { item::read_vec(origin)? };
        Ok(Borrowed { copy, origin, write: |to, all| item::write_all(to, all) })
    }
    fn lend<'h>(held: &'h mut Self::Held<'_>) -> &'h mut [T] {
        cast_mut(held.origin).unwrap_or(&mut held.copy)
    }
}

impl Parameter<ByReference> for &CStr {
    const GIVEN: Given = Given::TEXT;
    const REACH: Reach = Reach::Text;
    type Held<'m> = &'m CStr;
    type Lent<'h> = &'h CStr;
    fn hold(_: u64, bytes: Bytes<'_>) -> Result<&CStr, Fault> {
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
    fn hold(word: u64, bytes: Bytes<'_>) -> Result<&str, Fault> {
        Ok(<&CStr>::hold(word, bytes)?.to_str()?)
    }
    fn lend<'h>(held: &'h mut &str) -> &'h str {
        held
    }
}

/// Bytes that an import may change, and a copy for it to work on where Rust cannot view them: if
/// they are misaligned, or the type has `bool`s or padding. The copy goes back when this is dropped.
pub struct Borrowed<'m, Items> {
    origin: &'m mut [u8],
    copy: Items,
    write: fn(&mut [u8], &Items),
}

impl<Items> Drop for Borrowed<'_, Items> {
    fn drop(&mut self) {
        (self.write)(self.origin, &self.copy);
    }
}
