//! The top of the operand stack, tracked at compile time.
//!
//! ```text
//! push a; push b; pop rax; pop rbx; add ebx, eax; push rbx    →    mov rax, a; add eax, b
//! ```
//!
//! A push is put off, so a pop that follows finds the value where it is. All that were put off
//! happen before a jump, a label or a call, so every path agrees on the hardware stack.

use super::{Generator, asm};
use std::collections::VecDeque;
use std::fmt::{self, Display};

/// A register, by its names for 64, 32 and 8 bits.
#[derive(Clone, Copy, PartialEq)]
pub struct Register([&'static str; 3]);

pub const RAX: Register = Register(["rax", "eax", "al"]);
pub const RCX: Register = Register(["rcx", "ecx", "cl"]);
pub const RDX: Register = Register(["rdx", "edx", "dl"]);

/// The registers that hold operands. `rcx` and `rdx` are for use within one instruction.
const POOL: [Register; 6] = [
    RAX,
    Register(["rbx", "ebx", "bl"]),
    Register(["rsi", "esi", "sil"]),
    Register(["rdi", "edi", "dil"]),
    Register(["r8", "r8d", "r8b"]),
    Register(["r9", "r9d", "r9b"]),
];

/// No more pushes than this are put off, so that searching them takes no time.
const MOST_PENDING: usize = 32;

#[derive(Clone, Copy)]
pub enum Width {
    Long,
    Int,
    Byte,
}

/// Where a word is.
#[derive(Clone, PartialEq)]
pub enum Place {
    Number(i32),
    /// A variable, by its address.
    Memory(String),
    Register(Register),
}

impl Register {
    pub fn part(self, width: Width) -> &'static str {
        self.0[width as usize]
    }
}

impl Place {
    pub fn part(&self, width: Width) -> String {
        match self {
            Self::Number(n) => n.to_string(),
            Self::Memory(address) => {
                format!("{} ptr [{address}]", ["qword", "dword", "byte"][width as usize])
            }
            Self::Register(register) => register.part(width).into(),
        }
    }
}

impl Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.part(Width::Long))
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.part(Width::Long))
    }
}

impl From<Register> for Place {
    fn from(register: Register) -> Self {
        Self::Register(register)
    }
}

#[derive(Default)]
pub struct Operands {
    /// The words above the hardware stack, deepest first. No register is here twice.
    pub pending: VecDeque<Place>,
    /// The registers that the current Stack instruction is working on.
    pub taken: Vec<Register>,
}

impl Generator<'_> {
    pub(super) fn push(&mut self, place: impl Into<Place>) {
        self.operands.pending.push_back(place.into());
        if self.operands.pending.len() > MOST_PENDING {
            self.push_deepest();
        }
    }

    pub(super) fn pop(&mut self) -> Place {
        let Some(place) = self.operands.pending.pop_back() else {
            let register = self.take_register();
            asm!(self, "pop {register}");
            return register.into();
        };
        if let Place::Register(register) = place {
            self.operands.taken.push(register);
        }
        place
    }

    /// Pops a word into a register that may be changed.
    pub(super) fn pop_register(&mut self) -> Register {
        match self.pop() {
            Place::Register(register) => register,
            place => self.copy(&place),
        }
    }

    /// Pops a word that can be moved to memory.
    pub(super) fn pop_storable(&mut self) -> Place {
        match self.pop() {
            place @ Place::Memory(_) => self.copy(&place).into(),
            place => place,
        }
    }

    pub(super) fn copy(&mut self, place: &Place) -> Register {
        let register = self.take_register();
        asm!(self, "mov {register}, {place}");
        register
    }

    /// A free register. If there is none, the deepest operands go to the hardware stack.
    pub(super) fn take_register(&mut self) -> Register {
        loop {
            let Operands { pending, taken } = &mut self.operands;
            let is_free = |it: &Register| !taken.contains(it) && !pending.contains(&(*it).into());
            if let Some(register) = POOL.into_iter().find(is_free) {
                taken.push(register);
                return register;
            }
            self.push_deepest();
        }
    }

    /// Reads `variable` now for any operand that is to have its present value.
    pub(super) fn detach(&mut self, variable: &Place) {
        while self.operands.pending.contains(variable) {
            let register = self.copy(variable);
            if let Some(place) = self.operands.pending.iter_mut().find(|it| *it == variable) {
                *place = register.into();
            }
            self.operands.taken.pop();
        }
    }

    /// Does every push that was put off.
    pub(super) fn settle(&mut self) {
        (0..self.operands.pending.len()).for_each(|_| self.push_deepest());
    }

    fn push_deepest(&mut self) {
        let place = self.operands.pending.pop_front();
        asm!(self, "push {}", place.expect("no instruction takes the whole pool"));
    }
}
