//! The instructions of register code.

use super::Site;
use cminus_runtime::{FuncId, ImportId, Member, Op, Primitive, Scalar};
use std::ops::{Deref, DerefMut};

/// A register of one function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(pub u32);

impl Reg {
    /// Its number.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What an instruction reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Operand {
    /// A register.
    Reg(Reg),
    /// A word.
    Const(u64),
}

impl Operand {
    /// The register, if it is one.
    pub fn reg(self) -> Option<Reg> {
        if let Self::Reg(reg) = self { Some(reg) } else { None }
    }
}

impl From<Reg> for Operand {
    fn from(reg: Reg) -> Self {
        Self::Reg(reg)
    }
}

/// Up to three operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Args([Operand; 3], u8);

impl From<&[Operand]> for Args {
    fn from(args: &[Operand]) -> Self {
        let arg = |index| args.get(index).copied().unwrap_or(Operand::Const(0));
        Self([arg(0), arg(1), arg(2)], args.len() as u8)
    }
}

impl Deref for Args {
    type Target = [Operand];
    fn deref(&self) -> &[Operand] {
        &self.0[..self.1 as usize]
    }
}

impl DerefMut for Args {
    fn deref_mut(&mut self) -> &mut [Operand] {
        &mut self.0[..self.1 as usize]
    }
}

/// One instruction.
#[derive(Clone, Copy, Debug)]
pub struct Inst {
    /// What it does.
    pub kind: Kind,
    /// The register that it assigns.
    pub dst: Option<Reg>,
    /// Its operands, `a`, `b` and `c`.
    pub args: Args,
    /// Where it came from.
    pub site: Site,
}

/// What an instruction does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// `a`
    Move,
    /// `op a`, or `a op b`.
    Op(Op),
    /// `b` if `a` is not zero, or else `c`.
    Select,
    /// The global number at this address.
    Read(u32),
    /// Sets the global number at this address to `a`.
    Write(u32),

    /// Element `b` of the object `a`. Traps out of bounds.
    Load(Element),
    /// Sets element `b` of the object `a` to `c`. Traps out of bounds.
    Store(Element),
    /// Traps unless the object `a` has an element `b`.
    Check,
    /// A member of element `b` of the object `a`, as an object. It is null out of bounds.
    Field(Member),
    /// The object `a`, whose elements have this size, as bytes.
    Bytes(u32),
    /// Traps unless `a` and `b` are one object.
    Related,

    /// This word of what the function was passed. These come first.
    Param(u32),
    /// Passes the number `a`, or the pointer `a b`, to the call that these stand just before.
    Pass,
    /// The function's result, or the index of that pointer.
    Call(FuncId),
    /// The object of the pointer that the call just before this returned.
    Returned,
    /// A call out of the engine.
    Outside(Outside),

    /// Goes to the target.
    Jump,
    /// Goes to the first target if `a op b`, or else to the second. `op` compares longs.
    Branch(Op),
    /// Goes to the target after the place of `a` in this table, or else to the first.
    Switch(u32),
    /// Returns nothing, the number `a`, or the pointer `a b`.
    Return,
}

/// Which bytes of an object's element a load or store touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Element {
    /// What they hold.
    pub scalar: Scalar,
    /// The size of an element.
    pub stride: u32,
    /// Where they start in it.
    pub offset: u32,
}

impl Element {
    /// What storing a value here and loading it again does to it.
    pub(crate) fn narrowing(self) -> Kind {
        match (self.scalar.size(), self.scalar.is_signed()) {
            (1, true) => Kind::Op(Op::I2B),
            (1, false) => Kind::Op(Op::I2UB),
            (2, true) => Kind::Op(Op::I2S),
            (2, false) => Kind::Op(Op::I2US),
            _ => Kind::Move,
        }
    }
}

/// The work that is left to ordinary Rust.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outside {
    /// An import.
    Import(ImportId),
    /// A primitive.
    Primitive(Primitive),
    /// The object of the Stack instruction `narrow`.
    Narrow,
    /// Sets an array with this size of element to zero.
    Clear(u32),
    /// A new array with this size of element and this length, as an object.
    Allocate(u32, u32),
    /// Frees an array, and all that were allocated after it.
    Release,
}

impl Inst {
    /// An instruction.
    pub fn new(kind: Kind, dst: Option<Reg>, args: &[Operand], site: Site) -> Self {
        Self { kind, dst, args: args.into(), site }
    }

    /// Another that has the same destination and site.
    pub(crate) fn with(&self, kind: Kind, args: &[Operand]) -> Self {
        Self { kind, args: args.into(), ..*self }
    }

    /// The registers that it reads.
    pub fn reads(&self) -> impl Iterator<Item = Reg> {
        self.args.iter().filter_map(|arg| arg.reg())
    }

    /// What a `Pass` passes, as an index and an object. A number's object is null.
    pub(crate) fn passed_pair(&self) -> [Operand; 2] {
        [self.args[0], self.args.get(1).copied().unwrap_or(Operand::Const(0))]
    }

    pub(crate) fn touches(&self, reg: Reg) -> bool {
        self.dst == Some(reg) || self.args.contains(&reg.into())
    }

    /// Whether its result depends on its operands alone, and it cannot trap.
    pub(crate) fn is_pure(&self) -> bool {
        match self.kind {
            Kind::Op(op) => !op.divides() || matches!(self.args[1], Operand::Const(1..)),
            Kind::Move | Kind::Select | Kind::Field(_) | Kind::Bytes(_) => true,
            _ => false,
        }
    }

    /// Whether any code or memory can change while it runs.
    pub(crate) fn is_call(&self) -> bool {
        matches!(self.kind, Kind::Call(_) | Kind::Outside(_))
    }
}
