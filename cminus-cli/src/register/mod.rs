//! Three-, two- and one-address code.
//!
//! ```text
//! the engine's code ─ layout ─ two_address or accumulator ─ allocate ─┬─ print
//!                                                                     └─ run
//! ```
//!
//! Each step rewrites register code as register code, so the engine's VM runs all three.

mod accumulator;
mod allocate;
mod frame;
mod holds;
mod layout;
mod print;
mod run;
mod spell;
mod two_address;

pub use holds::show;
pub use run::Event;

use crate::quote::Quoter;
use cminus_engine::ir::{Program, Reg};
use cminus_runtime::{FuncId, Label, Scalar, Verified};
use frame::Frame;
use std::ops::Range;

/// How many addresses an operator names.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Style {
    /// One-address code
    Accumulator,
    /// Register code whose destination is also the first operand
    TwoAddress,
    /// Three-address code
    Register,
}

impl Style {
    pub const ALL: [Self; 3] = [Self::Accumulator, Self::TwoAddress, Self::Register];

    /// The name of its machine.
    pub fn name(self) -> &'static str {
        match self {
            Self::Accumulator => "accumulator",
            Self::TwoAddress => "two-address",
            Self::Register => "three-address",
        }
    }
}

/// A program for one of the three machines.
pub struct RegisterCode<'a> {
    source: &'a Verified,
    program: Program,
    /// For each function, the registers of its parameters.
    params: Vec<Vec<Register>>,
    pub lines: Vec<Line>,
    /// The most registers that a function has, apart from the accumulator.
    pub slots: u32,
}

/// One instruction as the reader sees and counts it. A call and its arguments are one.
pub struct Line {
    /// The heading of its function and its labels, if they stand just above it.
    pub above: Vec<String>,
    pub text: String,
    pub bytes: usize,
    /// The Stack instruction that it came from.
    pub origin: Label,
    assigns: Vec<Register>,
    function: FuncId,
    block: usize,
    insts: Range<usize>,
}

/// A register, as it is at one place in the code.
pub struct Register {
    pub reg: Reg,
    pub name: String,
    pub holds: Scalar,
}

impl<'a> RegisterCode<'a> {
    pub fn new(source: &'a Verified, style: Style, optimise: bool) -> Self {
        let translate = if optimise { cminus_engine::optimised } else { cminus_engine::plain };
        let (params, lines, slots) = Default::default();
        let mut code = Self { source, program: translate(source), params, lines, slots };
        for id in (0..code.program.functions.len() as u32).map(FuncId) {
            let mut function = std::mem::take(&mut code.program.functions[id.index()]);
            let mut frame = Frame::new(source, id, &mut function, optimise);
            layout::run(&mut function);
            match style {
                Style::Accumulator => accumulator::run(&mut function, &mut frame),
                Style::TwoAddress => two_address::run(&mut function, &mut frame),
                Style::Register => {}
            }
            frame.homes = allocate::run(&function, &frame);
            code.print(&function, &frame, style);
            code.slots = code.slots.max(frame.homes.slots);
            frame.homes.apply(&mut function);
            code.program.functions[id.index()] = function;
        }
        code
    }

    pub fn listing(&self, mut quoter: Quoter) -> String {
        let mut text = String::new();
        for line in &self.lines {
            for above in &line.above {
                let gap = if above.starts_with('.') && !text.is_empty() { "\n" } else { "" };
                text += &format!("{gap}{above}\n");
            }
            text.extend(quoter.above(line.origin).map(|quote| format!("; {quote}\n")));
            text += &format!("    {}\n", line.text);
        }
        text
    }
}
