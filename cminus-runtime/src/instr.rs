//! The instructions of the Stack machine.
//!
//! `a b → c` says that an instruction pops `b`, then `a`, and pushes `c`.

use crate::{Op, Primitive, Scalar};

macro_rules! indices {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            /// Its place in its table.
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

indices! {
    /// A variable, global or local.
    Var;
    /// The place of an instruction in the code.
    Label;
    /// A function.
    FuncId;
    /// A function that Rust supplies.
    ImportId;
    /// The cases of a `switch`.
    TableId;
    /// The parameters and result of a call through a pointer.
    SignatureId;
}

/// One instruction. Each operator and primitive is also a constant here, such as `Instr::Add`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Instr {
    /// `→ n`
    Push(i32),
    /// `→ n`
    PushLong(i64),
    /// `→ x`
    PushFloat(f32),
    /// `→ x`
    PushDouble(f64),
    /// `→ p`, the address of a function.
    PushFunction(FuncId),
    /// `→ x`, the variable's value. That of an array is a pointer to its start.
    Load(Var),
    /// `x →`, into the variable.
    Store(Var),
    /// `→`, and sets every element of an array to zero.
    Clear(Var),
    /// `a → a a`
    Dup,
    /// `a →`
    Pop,
    /// `a → op a`, or `a b → a op b`.
    Op(Op),

    /// `p i → p + i × stride`, in bytes. The index is an int or a long. Nothing is checked yet.
    Index(u32),
    /// `p → p + offset`, in bytes. Nothing is checked yet.
    Member(u32),
    /// `i → i`, an int or a long. Traps unless it is an index into so many elements.
    Bound(u32),
    /// `p → *p`. Traps outside a live object.
    Get(Scalar),
    /// `p x →`, with `*p = x`. Traps outside a live object, and in one that is read-only.
    Put(Scalar),

    /// `→`, and goes to the label.
    Jump(Label),
    /// `c →`, and goes to the label if `c` is not zero.
    JumpIf(Label),
    /// `c →`, and goes to the label if `c` is zero.
    JumpUnless(Label),
    /// `n →`, and goes to the label of the case `n`, if there is one.
    Switch(TableId),
    /// `arguments → result`
    Call(FuncId),
    /// `p arguments → result`. Traps unless `p` is the address of a function of this signature.
    CallPointer(SignatureId),
    /// `arguments → result`, from Rust.
    CallImport(ImportId),
    /// `result →`, and goes back to the caller.
    Return,
    /// Input, output, the heap, and work on blocks of memory.
    Primitive(Primitive),
}

impl Instr {
    /// Its name in a listing.
    pub fn mnemonic(self) -> &'static str {
        match self {
            Self::Push(_) => "push",
            Self::PushLong(_) => "lpush",
            Self::PushFloat(_) => "fpush",
            Self::PushDouble(_) => "dpush",
            Self::PushFunction(_) => "address",
            Self::Load(_) => "load",
            Self::Store(_) => "store",
            Self::Clear(_) => "clear",
            Self::Dup => "dup",
            Self::Pop => "pop",
            Self::Op(op) => op.name(),
            Self::Index(_) => "index",
            Self::Member(_) => "member",
            Self::Bound(_) => "bound",
            Self::Get(_) => "get",
            Self::Put(_) => "put",
            Self::Jump(_) => "jump",
            Self::JumpIf(_) => "jumpif",
            Self::JumpUnless(_) => "jumpunless",
            Self::Switch(_) => "switch",
            Self::Call(_) | Self::CallImport(_) => "call",
            Self::CallPointer(_) => "callpointer",
            Self::Return => "return",
            Self::Primitive(primitive) => primitive.name(),
        }
    }

    /// The label that it may jump to. Those of a `switch` are in its table.
    pub fn target_mut(&mut self) -> Option<&mut Label> {
        match self {
            Self::Jump(label) | Self::JumpIf(label) | Self::JumpUnless(label) => Some(label),
            _ => None,
        }
    }

    /// Whether the instruction after it can be the next to run.
    pub fn falls_through(self) -> bool {
        !matches!(self, Self::Jump(_) | Self::Return)
    }
}

/// Every instruction under its bare name, and what else an expansion of `cminus!` spells so.
pub mod names {
    pub use super::Instr::*;
    pub use crate::{Prototype, operator::instrs::*, primitive::instrs::*};
}
