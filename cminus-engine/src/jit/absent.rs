//! Stands in for the JIT on a target that Cranelift or corosensei does not support.

use crate::Supply;
use cminus_runtime::{FuncId, Label, Memory, TrapKind, World};
use std::sync::Arc;

/// A program as machine code, which cannot be made here.
pub enum Compiled {}

impl Compiled {
    /// Whether this target has a JIT.
    pub const IS_AVAILABLE: bool = false;

    /// Always refuses.
    pub fn new(_: Supply) -> Result<Self, String> {
        Err("the JIT does not support this target".into())
    }

    /// Cannot be called.
    pub fn has_optimised(&self, _: FuncId) -> Option<bool> {
        match *self {}
    }
}

/// The calls in progress of one machine, which cannot be made here.
pub enum Jit {}

impl Jit {
    /// Cannot be called.
    pub fn new(compiled: Arc<Compiled>, _: &mut Memory) -> Self {
        match *compiled {}
    }

    /// # Safety
    ///
    /// It cannot be called.
    #[expect(unsafe_code, reason = "it has the real one's signature")]
    pub unsafe fn run(
        &mut self,
        _: Option<(FuncId, &[u64])>,
        _: &mut World,
    ) -> Result<u64, TrapKind> {
        match *self {}
    }

    /// Cannot be called.
    pub fn trail(&self) -> impl Iterator<Item = Label> {
        std::iter::empty()
    }
}
