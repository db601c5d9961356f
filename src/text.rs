//! Strings, which C ends with a zero.

use alloc::{ffi::CString, string::String};
use cminus_runtime::{Memory, Scalar, TrapKind};
use core::ffi::CStr;

/// One of Rust's strings.
pub trait Text {
    /// Its bytes, without a final zero.
    fn bytes(&self) -> &[u8];
}

macro_rules! texts {
    ($($text:ty: $bytes:ident),*) => {$(
        impl Text for $text {
            fn bytes(&self) -> &[u8] {
                self.$bytes()
            }
        }
    )*};
}

texts!(str: as_bytes, String: as_bytes, CStr: to_bytes, CString: to_bytes);

/// The string at `address`, which must end inside its object.
pub fn c_str(memory: &Memory, address: u64) -> Result<&CStr, TrapKind> {
    let size = memory.rest(address)?;
    CStr::from_bytes_until_nul(memory.bytes(address, size)?).map_err(|_| {
        // This is the read at which `strlen` would trap.
        memory.get(address + size, Scalar::U8).err().unwrap_or(TrapKind::WildPointer)
    })
}
