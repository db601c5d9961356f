//! The verifier. Nothing runs unverified, so an engine may rely on all of this:
//!
//! - Every index into a table is valid, and every jump stays in its function.
//! - A function touches only the globals and its own variables, and a slot has one type.
//! - Every instruction finds the types that it needs on the stack, however it is reached.
//!
//! It proves nothing about pointers, which are numbers. [`Memory`] checks each access.

mod flow;
mod stacks;
mod tables;

use crate::memory::{Extent, Global, address};
use crate::{Code, FuncId, Home, Instr, Label, MAX_MEMORY, Memory, Scalar, Shape};
use crate::{Signature, SignatureId, Target, TrapKind, Var};
use alloc::collections::BTreeMap;
use alloc::{format, string::String, vec, vec::Vec};
use core::fmt;
pub use stacks::Types;
use stacks::{Stack, Stacks};

/// Code that passed the verifier, with what the verifier learnt about it.
#[derive(Clone, Debug)]
pub struct Verified {
    code: Code,
    globals: Vec<Global>,
    /// For each of the code's signatures, and each function whose address is taken, a number
    /// that it shares with those that it matches.
    signature_types: Vec<u32>,
    function_types: Vec<Option<u32>>,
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
        let (signature_types, function_types) = number_types(&code, &before);
        let globals = lay_out(&code)?;
        Ok(Self { code, globals, signature_types, function_types, frames, before, stacks })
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

    /// Where a global lies in [`Memory::globals`]. One that is no array is a word there.
    #[inline]
    pub fn global(&self, var: Var) -> Global {
        self.globals[var.index()]
    }

    /// The bytes of all the globals.
    pub fn globals_size(&self) -> u32 {
        self.globals.last().map_or(0, |last| last.offset + last.extent.size)
    }

    /// The number of a signature's type.
    #[inline]
    pub fn signature_type(&self, signature: SignatureId) -> u32 {
        self.signature_types[signature.index()]
    }

    /// The number of a function's type, if it can be called through a pointer.
    #[inline]
    pub fn function_type(&self, function: FuncId) -> Option<u32> {
        *self.function_types.get(function.index())?
    }

    /// The function that a call with `signature` reaches through `pointer`.
    #[inline]
    pub fn callee(&self, pointer: u64, signature: SignatureId) -> Result<FuncId, TrapKind> {
        let function = FuncId(address::function_at(pointer).ok_or(TrapKind::NotAFunction)?);
        let found = self.function_type(function).ok_or(TrapKind::NotAFunction)?;
        if found == self.signature_type(signature) {
            Ok(function)
        } else {
            Err(TrapKind::WrongFunctionType)
        }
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
        // A pointer reaches only arrays, so that an engine may keep any other global in a register.
        let reachable =
            self.globals.iter().zip(self.code.globals()).map(|(&global, variable)| match variable
                .shape
            {
                Shape::Array(..) => global,
                _ => Global {
                    offset: global.offset + 8,
                    extent: Extent { size: 0, ..global.extent },
                },
            });
        let mut memory = Memory::new(&reachable.collect::<Vec<_>>())?;
        let bytes = memory.globals_mut();
        for data in self.code.data.iter() {
            let global = &mut bytes[self.global(data.var).offset as usize..];
            global[data.offset as usize..][..data.bytes.len()].copy_from_slice(&data.bytes);
            if let Shape::Scalar(scalar) = self.code.variables[data.var.index()].shape {
                Scalar::U64.write(global, scalar.read(global));
            }
        }
        for link in self.code.links.iter() {
            let place = &mut bytes[(self.global(link.var).offset + link.offset) as usize..];
            Scalar::Pointer.write(place, link.target.address().wrapping_add_signed(link.addend));
        }
        Ok(memory)
    }
}

/// Places the globals one after another, each at a whole word.
fn lay_out(code: &Code) -> Result<Vec<Global>, String> {
    let (mut globals, mut end) = (Vec::new(), 0);
    for global in code.globals() {
        globals.push(Global {
            offset: end as u32,
            extent: global.shape.extent(global.home != Home::Constant),
        });
        end += global.shape.size().next_multiple_of(8);
        if end > u64::from(MAX_MEMORY) {
            return Err(format!("with `{}`, the globals pass the limit of 2 GiB", global.name));
        }
    }
    Ok(globals)
}

/// Numbers the types of the signatures, and of the functions whose addresses are taken.
fn number_types(code: &Code, before: &[Option<Stack>]) -> (Vec<u32>, Vec<Option<u32>>) {
    let mut numbers = BTreeMap::new();
    let mut number = |signature: Signature| {
        let next = numbers.len() as u32;
        *numbers.entry(signature).or_insert(next)
    };
    let pushed = code.instrs.iter().zip(before).filter_map(|(instr, stack)| match instr {
        Instr::PushFunction(id) => stack.map(|_| Target::Function(*id)),
        _ => None,
    });
    let mut function_types = vec![None; code.functions.len()];
    for target in pushed.chain(code.links.iter().map(|link| link.target)) {
        if let Target::Function(id) = target
            && function_types[id.index()].is_none()
        {
            let function = &code.functions[id.index()];
            let params = code.params(function).iter().map(|param| param.shape.scalar());
            function_types[id.index()] =
                Some(number(Signature::new(params, function.result.map(Shape::scalar))));
        }
    }
    let signatures = code
        .signatures
        .iter()
        .map(|given| number(Signature::new(given.params.iter().copied(), given.result)));
    (signatures.collect(), function_types)
}
