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
    /// `→ p`, the null pointer to elements of so many bytes.
    PushNull(u32),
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

    /// `p i → p + i × stride`. The index is an int or a long. Nothing is checked yet.
    Index(u32),
    /// `p → *p`. Traps out of bounds.
    Get(Scalar),
    /// `p x →`, with `*p = x`. Traps out of bounds.
    Put(Scalar),
    /// `p → &p->member`, with the member's bounds. Traps out of bounds.
    Member(Member),
    /// `p n → p`, with bounds narrowed to the `n` bytes at `p`. Null if `n` is 0.
    Narrow,
    /// `p → p`, as a pointer to bytes, where elements were so many bytes long.
    Bytes(u32),
    /// `p q → p == q`
    Same,
    /// `p q → p - q`, a long. Traps unless both point into one object.
    Distance,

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
    /// `arguments → result`, from Rust.
    CallImport(ImportId),
    /// `result →`, and goes back to the caller.
    Return,
    /// Input, output, and work on blocks of memory.
    Primitive(Primitive),
}

/// Where a member lies in its struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    /// The size of the struct, in bytes.
    pub of: u32,
    /// Where the member starts, in bytes.
    pub offset: u32,
    /// The size of the member's elements, in bytes.
    pub size: u32,
    /// How many elements it has: 1, unless it is an array.
    pub len: u32,
}

impl Instr {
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

/// Every instruction under its bare name, as an expansion of `cminus!` spells it.
pub mod names {
    pub use super::Instr::*;
    pub use crate::{operator::instrs::*, primitive::instrs::*};
}
