//! A large variable whose bytes differ between Rust and C.

use crate::{Plain, plain};
use alloc::{boxed::Box, vec, vec::Vec};
use core::fmt;
use core::ops::{Deref, DerefMut};
use std::sync::OnceLock;

/// A large field of a `State` that has `bool`s or padding. Use it as a `Box<T>`.
///
/// It keeps C's bytes, so a call costs nothing for its size. The first look after a call copies
/// them to a `T`, and the first call after a change copies them back.
pub struct Mirror<T> {
    bytes: Vec<u8>,
    value: OnceLock<Box<T>>,
    is_changed: bool,
}

impl<T: Plain> Mirror<T> {
    #[doc(hidden)]
    pub fn zeroed() -> Self {
        Self { bytes: vec![0; T::SIZE], value: OnceLock::new(), is_changed: false }
    }

    /// The bytes, for C to read and write.
    #[doc(hidden)]
    #[inline]
    pub fn bytes(mirror: &mut Self) -> &mut [u8] {
        if let Some(value) = mirror.value.take()
            && core::mem::take(&mut mirror.is_changed)
        {
            value.encode(&mut mirror.bytes);
        }
        &mut mirror.bytes
    }
}

impl<T: Plain> Deref for Mirror<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.value.get_or_init(|| {
            let mut value = plain::boxed::<T>();
            value.decode(&self.bytes);
            value
        })
    }
}

impl<T: Plain> DerefMut for Mirror<T> {
    fn deref_mut(&mut self) -> &mut T {
        _ = &**self;
        self.is_changed = true;
        self.value.get_mut().expect("`deref` made the value")
    }
}

impl<T: Plain> Clone for Mirror<T> {
    fn clone(&self) -> Self {
        let mut bytes = self.bytes.clone();
        if self.is_changed {
            self.encode(&mut bytes);
        }
        Self { bytes, value: OnceLock::new(), is_changed: false }
    }
}

impl<T: Plain + PartialEq> PartialEq for Mirror<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: Plain + fmt::Debug> fmt::Debug for Mirror<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        T::fmt(self, f)
    }
}
