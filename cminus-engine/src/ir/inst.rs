//! The instructions of register code.

use super::{Access, LocalId, Site, Step, Via};
use cminus_runtime::{FuncId, ImportId, Op, Primitive, SignatureId, Var};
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
    /// A global that is no array.
    Read(Var),
    /// Sets such a global to `a`.
    Write(Var),

    /// The pointer `a + b × stride`.
    Index(Step),
    /// Traps unless `a` is an index into so many elements.
    Bound(u32),
    /// The number at the pointer `a` and the index `b`. Traps outside a live object.
    Load(Access),
    /// Sets that number to `c`. Traps outside a live object, and in one that is read-only.
    Store(Access),
    /// Looks up the pointer `a`, for the accesses that name this number. Only the engines add these.
    Find(u32),

    /// Makes a local, all zeros, and gives its address. Without a destination it needs no entry.
    Begin(LocalId),
    /// Sets a local to zeros again.
    Clear(LocalId),
    /// Ends a local, which is the latest that has begun.
    End(LocalId),

    /// The parameter with this number. These come first.
    Param(u32),
    /// Passes `a` to the call that these stand just before.
    Pass,
    /// The function's result.
    Call(FuncId),
    /// The result of the function that `a` points to. Traps unless it has this signature.
    CallPointer(SignatureId),
    /// A call out of the engine.
    Outside(Outside),

    /// Goes to the target.
    Jump,
    /// Goes to the first target if `a op b`, or else to the second. `op` compares longs.
    Branch(Op),
    /// Goes to the target after the place of `a` in this table, or else to the first.
    Switch(u32),
    /// Returns `a`, or nothing.
    Return,
}

/// The work that is left to ordinary Rust.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outside {
    /// An import.
    Import(ImportId),
    /// A primitive.
    Primitive(Primitive),
    /// `getchar` in the low half of its result, and `peekchar` in the high. Only the engines add these.
    ReadAndPeek,
}

impl Kind {
    /// The function that it calls by name.
    pub(crate) fn callee(self) -> Option<FuncId> {
        if let Self::Call(id) = self { Some(id) } else { None }
    }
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

    /// What it touches, if it is a load or a store.
    pub fn access(&self) -> Option<Access> {
        match self.kind {
            Kind::Load(access) | Kind::Store(access) => Some(access),
            _ => None,
        }
    }

    pub(crate) fn access_mut(&mut self) -> Option<&mut Access> {
        match &mut self.kind {
            Kind::Load(access) | Kind::Store(access) => Some(access),
            _ => None,
        }
    }

    pub(crate) fn is_store(&self) -> bool {
        matches!(self.kind, Kind::Store(_))
    }

    /// What a store writes.
    pub(crate) fn stored(&self) -> Option<Operand> {
        self.is_store().then(|| self.args[2])
    }

    /// The pointer that a load's [`Bulk`](super::Bulk) is copied to, unless that cannot fail.
    pub(crate) fn copy_target(&self) -> Option<Operand> {
        self.args.get(2).copied().filter(|_| matches!(self.kind, Kind::Load(_)))
    }

    /// The local that it names.
    pub fn local(mut self) -> Option<LocalId> {
        self.local_mut().copied()
    }

    pub(crate) fn local_mut(&mut self) -> Option<&mut LocalId> {
        match &mut self.kind {
            Kind::Begin(id) | Kind::Clear(id) | Kind::End(id) => Some(id),
            Kind::Load(Access { via: Via::Local(id), .. })
            | Kind::Store(Access { via: Via::Local(id), .. }) => Some(id),
            _ => None,
        }
    }

    pub(crate) fn touches(&self, reg: Reg) -> bool {
        self.dst == Some(reg) || self.args.contains(&reg.into())
    }

    /// Whether its result depends on its operands alone, and it cannot trap.
    pub(crate) fn is_pure(&self) -> bool {
        match self.kind {
            Kind::Op(op) => !op.divides() || matches!(self.args[1], Operand::Const(1..)),
            Kind::Move | Kind::Select | Kind::Index(_) => true,
            _ => false,
        }
    }

    /// Whether other code runs, so that any memory can change.
    pub(crate) fn is_call(&self) -> bool {
        matches!(self.kind, Kind::Call(_) | Kind::CallPointer(_) | Kind::Outside(_))
    }

    /// Whether a copy of it is cheap, and allowed: a local begins in one place.
    pub(crate) fn can_repeat(&self) -> bool {
        !self.is_call() && !matches!(self.kind, Kind::Begin(_) | Kind::End(_))
    }
}
