//! The verifier. Nothing runs unverified, so an engine may rely on all of this:
//!
//! - Every index into a table is valid, and every jump stays in its function.
//! - A function touches only the globals and its own variables, and a slot has one type.
//! - Every instruction finds the types that it needs on the stack, however it is reached.
//! - A pointer is made only from an array, or from another pointer and within its bounds. It is
//!   never a number, and never in memory.

mod flow;
mod stacks;
mod tables;

use crate::{Code, FuncId, Label, MAX_MEMORY, Memory, Shape, TrapKind, Var};
use alloc::{format, string::String, vec, vec::Vec};
use core::fmt;
pub use stacks::Types;
use stacks::{Stack, Stacks};

/// Code that passed the verifier, with what the verifier learnt about it.
#[derive(Debug)]
pub struct Verified {
    code: Code,
    /// The address of each global, and then their end.
    addresses: Vec<u32>,
    frames: Vec<FrameSize>,
    /// The types on the stack before each instruction that can be reached.
    before: Vec<Option<Stack>>,
    stacks: Stacks,
}

/// What one call of a function needs.
#[derive(Clone, Debug, Default)]
pub struct FrameSize {
    /// The largest depth of its operand stack.
    pub stack: u32,
    /// The number of its slots.
    pub slots: u32,
    /// Its local arrays.
    pub arrays: Vec<Var>,
}

/// Why code may not run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyError {
    /// What is wrong.
    pub message: String,
    /// The instruction at fault, unless a declaration is.
    pub at: Option<Label>,
}

impl From<String> for VerifyError {
    fn from(message: String) -> Self {
        Self { message, at: None }
    }
}

impl fmt::Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl core::error::Error for VerifyError {}

impl Verified {
    /// Verifies `code`, in time that is linear in its size.
    pub fn new(code: Code) -> Result<Self, VerifyError> {
        let mut frames = tables::check(&code)?;
        let mut before = vec![None; code.instrs.len()];
        let mut stacks = Stacks::new();
        for (function, frame) in code.functions.iter().zip(&mut frames) {
            frame.stack = flow::check(&code, function, &mut before, &mut stacks)?;
        }
        Ok(Self { addresses: lay_out(&code)?, code, frames, before, stacks })
    }

    /// The code.
    #[inline]
    pub fn code(&self) -> &Code {
        &self.code
    }

    /// What one call of `function` needs.
    #[inline]
    pub fn frame(&self, function: FuncId) -> &FrameSize {
        &self.frames[function.index()]
    }

    /// The address of a global.
    #[inline]
    pub fn address(&self, global: Var) -> u32 {
        self.addresses[global.index()]
    }

    /// The first address above the globals.
    pub fn globals_end(&self) -> u32 {
        self.addresses[self.addresses.len() - 1]
    }

    /// The types on the stack before an instruction, topmost first; `None` if it is never reached.
    pub fn stack_before(&self, at: Label) -> Option<Types<'_>> {
        Some(self.stacks.types((*self.before.get(at.index())?)?))
    }

    /// How many values are on the stack before an instruction; `None` if it is never reached.
    pub fn depth_before(&self, at: Label) -> Option<u32> {
        Some(self.stacks.depth((*self.before.get(at.index())?)?))
    }

    /// Memory in which every global has its first value.
    pub fn load(&self) -> Result<Memory, TrapKind> {
        let mut memory = Memory::new(self.globals_end())?;
        for data in self.code.data.iter() {
            let address = self.address(data.var);
            let start = (address + data.offset) as usize;
            memory.bytes_mut()[start..][..data.bytes.len()].copy_from_slice(&data.bytes);
            if let Shape::Scalar(scalar) = self.code.variables[data.var.index()].shape {
                memory.set_word(address, scalar.extend(memory.word(address)));
            }
        }
        Ok(memory)
    }
}

/// Places the globals one after another. Address 0 is null, and the words after it are an engine's.
fn lay_out(code: &Code) -> Result<Vec<u32>, String> {
    let (mut addresses, mut end) = (vec![32], 32);
    for global in code.globals() {
        end += global.shape.footprint();
        if end > u64::from(MAX_MEMORY) {
            return Err(format!("with `{}`, the globals pass the limit of 2 GiB", global.name));
        }
        addresses.push(end as u32);
    }
    Ok(addresses)
}
