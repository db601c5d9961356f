//! Functions and their frames.
//!
//! ```text
//! arguments │ return address │ caller's rbp │ locals │ local arrays │ operands
//!                              ↑ rbp                                        ↑ rsp
//! ```

use super::operands::{Place, Register};
use super::pieces::{self, Piece};
use super::{Generator, asm, symbol};
use cminus_runtime::memory::address::MARGIN;
use cminus_runtime::{FuncId, Function, Home, Label, Scalar, Shape, Var};

/// A bounds check that may fail.
pub struct Fault {
    pub at: Label,
    pub array: Register,
    pub index: Register,
    pub element: Scalar,
}

/// The bytes that a variable takes in memory, in whole words and without an array's length.
pub fn footprint(shape: Shape) -> u64 {
    shape.size().next_multiple_of(8)
}

/// How many words the slot of a variable has. That of an array holds only its address.
pub fn words(shape: Shape) -> usize {
    if matches!(shape, Shape::Pointer(..)) { 2 } else { 1 }
}

impl<'a> Generator<'a> {
    pub(super) fn definition(&self) -> &'a Function {
        &self.program.code().functions[self.id.index()]
    }

    pub(super) fn function(&mut self, id: FuncId) {
        self.id = id;
        self.text += "\n";
        self.label(self.function_symbol(id));
        self.prologue();
        for (at, piece) in pieces::of(self.definition(), self.program, &self.listing) {
            if self.listing.label(at).is_some() {
                self.settle();
                self.label(self.target(at));
            }
            self.text.extend(self.quoter.above(at).map(|quote| format!("    # {quote}\n")));
            match piece {
                Piece::Instr(instr) => self.instr(instr, at),
                Piece::Copy { to, from, bytes } => self.copy_array(to, from, bytes),
            }
            self.operands.taken.clear();
            if self.is_naive {
                self.settle();
            }
        }
        if self.definition().name.is_empty() {
            self.label(".Lend");
            asm!(self, "xor eax, eax");
            self.epilogue();
        }
        for Fault { at, array, index, element } in std::mem::take(&mut self.faults) {
            self.label(format!(".Lfault{}", at.0));
            asm!(self, "mov rcx, {array}");
            asm!(self, "mov rdx, {index}");
            asm!(self, "mov rax, {}", MARGIN / u64::from(element.size()));
            self.call("rt.out_of_bounds", at);
        }
    }

    /// The label for a jump to `to`. Only a program's own statements can jump to their end.
    pub(super) fn target(&self, to: Label) -> String {
        let number = self.listing.label(to).filter(|_| to.0 != self.definition().instrs.end);
        number.map_or(".Lend".into(), |number| format!(".L{number}"))
    }

    fn prologue(&mut self) {
        asm!(self, "push rbp");
        asm!(self, "mov rbp, rsp");
        asm!(self, "call rt.enter");
        let code = self.program.code();
        let (params, locals) =
            code.locals(self.definition()).split_at(self.definition().params as usize);
        let mut offset = 8 + 8 * params.iter().map(|it| words(it.shape) as i64).sum::<i64>();
        self.offsets.clear();
        for param in params {
            self.offsets.push(offset);
            offset -= 8 * words(param.shape) as i64;
        }
        offset = -8;
        for local in locals {
            if local.home != Home::Slot(self.offsets.len() as u32) {
                continue;
            }
            self.offsets.push(offset);
            offset -= 8 * words(local.shape) as i64;
            if words(local.shape) == 2 {
                asm!(self, "push qword ptr [rip + rt.null]");
            }
            asm!(self, "push 0  # {}", local.name);
        }
        for &array in &self.program.frame(self.id).arrays {
            let shape @ Shape::Array(_, len) = code.variables[array.index()].shape else {
                continue;
            };
            asm!(self, "mov ecx, {}", footprint(shape));
            asm!(self, "call rt.allocate");
            asm!(self, "push {len}");
            asm!(self, "mov {}, rsp", self.variable(array, 0));
        }
    }

    pub(super) fn epilogue(&mut self) {
        let (code, frame) = (self.program.code(), self.program.frame(self.id));
        let arrays = frame.arrays.iter().map(|var| footprint(code.variables[var.index()].shape));
        if let bytes @ 1.. = arrays.sum::<u64>() {
            asm!(self, "mov rcx, {bytes}");
            asm!(self, "add r13, rcx");
        }
        asm!(self, "inc r15");
        asm!(self, "leave");
        asm!(self, "ret");
        self.operands.pending.clear();
    }

    /// A word of a variable.
    pub(super) fn variable(&self, var: Var, word: usize) -> Place {
        Place::Memory(self.address(var, word))
    }

    pub(super) fn address(&self, var: Var, word: usize) -> String {
        let variable = &self.program.code().variables[var.index()];
        let Home::Slot(slot) = variable.home else {
            return format!("rip + {}", symbol("var", &variable.name));
        };
        match self.offsets[slot as usize] - 8 * word as i64 {
            offset @ 0.. => format!("rbp + {offset}"),
            offset => format!("rbp - {}", -offset),
        }
    }
}
