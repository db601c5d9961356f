//! The globals, the code that sets them up, and the tables that the runtime reads.

use super::function::footprint;
use super::{Generator, asm, symbol};
use crate::execution;
use crate::failure::TRAPPED;
use cminus_runtime::{FuncId, MAX_DEPTH, MAX_MEMORY, Shape, TrapKind, Var};

/// The runtime's name for each trap that needs no numbers.
const TRAPS: [(&str, TrapKind); 8] = [
    ("division_by_zero", TrapKind::DivisionByZero),
    ("null_pointer", TrapKind::NullPointer),
    ("wild_pointer", TrapKind::WildPointer),
    ("stack_overflow", TrapKind::StackOverflow),
    ("out_of_memory", TrapKind::OutOfMemory),
    ("no_number", TrapKind::NoNumber),
    ("assertion_failed", TrapKind::AssertionFailed),
    ("output_failed", TrapKind::OutputFailed),
];

impl Generator<'_> {
    /// Fills in the globals, and runs the program. So no zero takes room in the executable.
    pub(super) fn start(&mut self, entry: FuncId) {
        let code = self.program.code();
        self.text += "\n";
        self.label("start");
        for (global, var) in code.globals().iter().zip((0..).map(Var)) {
            if let Shape::Array(_, len) = global.shape {
                asm!(self, "mov {}, {len}", self.variable(var, 0));
            }
        }
        for (index, data) in code.data.iter().enumerate() {
            if let Shape::Scalar(scalar) = code.variables[data.var.index()].shape {
                let word = scalar.read(&[&vec![0; data.offset as usize], &*data.bytes].concat());
                asm!(self, "mov rax, {}", word as i64);
                asm!(self, "mov {}, rax", self.variable(data.var, 0));
                continue;
            }
            asm!(self, "lea rdi, [{} + 8]", self.address(data.var, 0));
            asm!(self, "add rdi, {}", data.offset);
            asm!(self, "lea rsi, [rip + .Ldata{index}]");
            asm!(self, "mov ecx, {}", data.bytes.len());
            asm!(self, "rep movsb");
        }
        asm!(self, "call {}", self.function_symbol(entry));
        match code.functions[entry.index()].result {
            Some(_) => asm!(self, "mov edi, eax"),
            None => asm!(self, "xor edi, edi"),
        }
        asm!(self, "call rt.exit");
    }

    pub(super) fn globals(&mut self) {
        let code = self.program.code();
        self.text += "\n";
        asm!(self, ".bss");
        asm!(self, ".balign 8");
        // The largest comes last, so that the start of each is within reach of the code.
        let mut globals = Vec::from_iter(code.globals());
        globals.sort_by_key(|global| global.shape.size());
        for global in globals {
            let length = if matches!(global.shape, Shape::Array(..)) { 8 } else { 0 };
            self.label(symbol("var", &global.name));
            asm!(self, ".zero {}", length + footprint(global.shape));
        }
        self.text += "\n";
        asm!(self, ".section .rodata");
        for (index, data) in code.data.iter().enumerate() {
            if let Shape::Scalar(_) = code.variables[data.var.index()].shape {
                continue;
            }
            self.label(format!(".Ldata{index}"));
            for row in data.bytes.chunks(16) {
                asm!(self, ".byte {}", Vec::from_iter(row.iter().map(u8::to_string)).join(", "));
            }
        }
    }

    pub(super) fn trap_tables(&mut self) {
        let code = self.program.code();
        self.label("positions");
        for (index, position) in std::mem::take(&mut self.positions).iter().enumerate() {
            let file = code.files.iter().position(|file| *file == position.file).unwrap_or(0);
            let (line, column) = (position.line, position.column);
            asm!(self, ".long .Lat{index} - ., .Lfile{file} - ., {line}, {column}");
        }
        let start = execution::beginning(code);
        self.label("positions.end");
        asm!(self, ".long 0, .Lfile0 - ., {}, {}", start.line, start.column);
        for (index, file) in code.files.iter().enumerate() {
            self.string(&format!(".Lfile{index}"), file);
        }
        for (name, kind) in TRAPS {
            self.string(&format!("text.{name}"), &kind.to_string());
        }
        let bounds = TrapKind::OutOfBounds { index: 0, length: 0 }.to_string();
        self.string("text.out_of_bounds", &bounds.replace('0', "%ld"));
        asm!(self, ".set MAX_DEPTH, {MAX_DEPTH}");
        asm!(self, ".set MAX_ARRAYS, {}", MAX_MEMORY - self.program.globals_size());
        asm!(self, ".set TRAPPED, {TRAPPED}");
    }

    fn string(&mut self, name: &str, text: &str) {
        let spell = |byte: u8| match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => char::from(byte).to_string(),
            _ => format!("\\{byte:03o}"),
        };
        self.label(name);
        asm!(self, ".string \"{}\"", String::from_iter(text.bytes().map(spell)));
    }
}
