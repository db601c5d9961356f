//! What a function or a global of a `Machine` gives Rust.

use crate::item::Value;
use crate::signature::Given;
use crate::text::c_str;
use alloc::{ffi::CString, string::String};
use cminus_native::plain::decoded;
use cminus_runtime::{Memory, TrapKind};

/// What a call or a global can give: a [`Value`]; `()` from a `void` function; or the copy of a
/// string, as a `String` or a `CString`, which is in an `Option` if the pointer may be null.
#[diagnostic::on_unimplemented(
    message = "a `Machine` cannot give a `{Self}`",
    note = "it gives numbers, `Ptr`s, a module's structs, `String`, `CString` or `()`"
)]
pub trait Output: Sized {
    #[doc(hidden)]
    const GIVEN: Option<Given>;
    /// The word of a struct is its address.
    #[doc(hidden)]
    fn take(word: u64, memory: &Memory) -> Result<Self, TrapKind>;
}

impl Output for () {
    const GIVEN: Option<Given> = None;
    #[inline]
    fn take(_: u64, _: &Memory) -> Result<(), TrapKind> {
        Ok(())
    }
}

impl<T: Value> Output for T {
    const GIVEN: Option<Given> = Some(T::ALONE);
    #[inline]
    fn take(word: u64, memory: &Memory) -> Result<T, TrapKind> {
        match T::ALONE.struct_size() {
            Some(size) => decoded(memory.bytes(word, size.into())?),
            None => decoded(&word.to_le_bytes()),
        }
    }
}

macro_rules! texts {
    ($($text:ty: |$found:ident| $copy:expr;)*) => {$(
        impl Output for $text {
            const GIVEN: Option<Given> = Some(Given::TEXT);
            fn take(address: u64, memory: &Memory) -> Result<Self, TrapKind> {
                let $found = c_str(memory, address)?;
                Ok($copy)
            }
        }

        impl Output for Option<$text> {
            const GIVEN: Option<Given> = Some(Given::TEXT);
            fn take(address: u64, memory: &Memory) -> Result<Self, TrapKind> {
                (address != 0).then(|| <$text>::take(address, memory)).transpose()
            }
        }
    )*};
}

texts! {
    CString: |text| text.into();
    String: |text| text.to_str().map_err(|_| TrapKind::NotUtf8)?.into();
}
