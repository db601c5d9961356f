//! x86-64 assembly for Linux, in which the hardware stack is the operand stack.
//!
//! Every value is one 8-byte word, and an int is the low half of its word. An array is its length
//! and then its elements. A pointer is two words: the array's address, and above it, an index.
//! runtime.s says how the registers are used, and how a trap finds its position.

mod data;
mod function;
mod instr;
mod level;
mod operands;
mod operator;
mod pieces;

use crate::input::Loaded;
use crate::quote::Quoter;
use crate::{Failure, execution};
use cminus_listing::Listing;
use cminus_runtime::{FuncId, Label, Position, Verified};
use operands::Operands;

/// Adds one instruction or directive to `$to.text`.
macro_rules! asm {
    ($to:expr, $($format:tt)*) => {{
        let line = format!($($format)*);
        $to.text.extend(["    ", &line, "\n"]);
    }};
}
use asm;

struct Generator<'a> {
    program: &'a Verified,
    listing: Listing<'a>,
    quoter: Quoter<'a>,
    text: String,
    /// Every Stack instruction has its operands and its result on the hardware stack.
    is_naive: bool,
    operands: Operands,
    /// The calls that a trap may be blamed on. The label `.Lat0` follows the first.
    positions: Vec<Position>,

    // Of the current function:
    id: FuncId,
    /// For each slot, the distance of its first word from `rbp`.
    offsets: Vec<i64>,
    /// The code that failed bounds checks jump to, which goes after the function.
    faults: Vec<function::Fault>,
}

pub fn assembly(loaded: &Loaded, is_naive: bool, quoter: Quoter) -> Result<String, Failure> {
    let (program, code) = (&loaded.verified, loaded.verified.code());
    let entry = execution::entry(code).map_err(|error| loaded.stopped(&error))?;
    let listing = Listing::new(program);
    level::check(loaded, &listing)?;
    let mut generator = Generator {
        program,
        listing,
        quoter,
        text: String::new(),
        is_naive,
        operands: Operands::default(),
        positions: Vec::new(),
        id: entry,
        offsets: Vec::new(),
        faults: Vec::new(),
    };
    asm!(generator, ".intel_syntax noprefix");
    asm!(generator, ".text");
    (0..code.functions.len() as u32).for_each(|id| generator.function(FuncId(id)));
    generator.start(entry);
    generator.globals();
    generator.trap_tables();
    Ok(generator.text + "\n" + include_str!("runtime.s"))
}

impl Generator<'_> {
    fn label(&mut self, name: impl std::fmt::Display) {
        self.text += &format!("{name}:\n");
    }

    /// Calls what may trap, for the Stack instruction `at`.
    fn call(&mut self, routine: &str, at: Label) {
        asm!(self, "call {routine}");
        if let Some(position) = self.program.code().position(at) {
            self.label(format!(".Lat{}", self.positions.len()));
            self.positions.push(position);
        }
    }

    fn function_symbol(&self, id: FuncId) -> String {
        match &*self.program.code().functions[id.index()].name {
            "" => "statements".into(),
            name => symbol("fn", name),
        }
    }
}

/// A name of the user's, which may be `rax`, `printf` or `größe`, as a symbol that is no other's.
fn symbol(kind: &str, name: &str) -> String {
    let spell = |c: char| match c {
        'a'..='z' | 'A'..='Z' | '0'..='9' | '_' => c.to_string(),
        _ => format!(".{:x}.", c as u32),
    };
    format!("{kind}.{}", String::from_iter(name.chars().map(spell)))
}
