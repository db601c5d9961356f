//! Steps the Stack machine, and says what each step changed.

use super::values::{self, Arrays, Owner};
use crate::execution::{Outcome, Stepper};
use cminus_listing::Listing;
use cminus_runtime::{Frame, Home, Instr, Label, Shape, Var, Verified};
use serde::Serialize;

/// What one instruction did.
#[derive(Serialize)]
pub struct Step {
    /// The instruction.
    pub at: u32,
    /// The operand stack after it, deepest first, and whether the top is new.
    pub stack: Vec<String>,
    pub pushed: bool,
    /// How many scopes there are after it.
    pub scopes: usize,
    /// The scope of the call that it began.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entered: Option<Scope>,
    /// The variables that it set, each with its scope and its place there.
    pub changes: Vec<(usize, usize, Cell)>,
    pub output: String,
}

/// The globals, or the slots of one call.
#[derive(Clone, Serialize)]
pub struct Scope {
    pub name: String,
    pub cells: Vec<Cell>,
    #[serde(skip)]
    frame: Frame,
}

/// A global, or a slot under the name of the variable that used it last.
#[derive(Clone, Serialize)]
pub struct Cell {
    pub name: String,
    pub value: String,
}

pub struct Tracer<'a> {
    pub program: &'a Verified,
    /// What the machine runs, which may have one more instruction.
    running: &'a Verified,
    listing: Listing<'a>,
    pub stepper: Stepper<'a>,
    /// The globals, and then each call in progress.
    pub scopes: Vec<Scope>,
    arrays: Arrays<'a>,
    /// `None` while it runs, and if it was cut.
    pub outcome: Option<Outcome>,
    steps: usize,
    limit: usize,
    /// How much of the output has been shown.
    shown: usize,
}

impl<'a> Tracer<'a> {
    pub fn new(
        program: &'a Verified,
        padded: Option<&'a Verified>,
        limit: usize,
    ) -> Result<Self, cminus::Error> {
        let running = padded.unwrap_or(program);
        let mut tracer = Self {
            program,
            running,
            listing: Listing::new(running),
            stepper: Stepper::new(running)?,
            scopes: Vec::new(),
            arrays: Arrays::new(program.code()),
            outcome: None,
            steps: 0,
            limit,
            shown: 0,
        };
        let frame = tracer.stepper.interpreter.frames()[0];
        tracer.open(
            "globals",
            frame,
            (0..program.code().globals().len() as u32).map(Var).collect(),
        );
        tracer.enter(frame);
        tracer.notice_end();
        Ok(tracer)
    }

    /// The last words of the trace.
    pub fn ending(&self) -> String {
        let steps = format!("{} step{}", self.steps, if self.steps == 1 { "" } else { "s" });
        match &self.outcome {
            Some(Ok(result)) => format!("the result is {result}, after {steps}"),
            Some(Err(error)) => format!("stopped after {steps}: {error}"),
            None => format!("the run was cut after {steps}; `--steps` allows more"),
        }
    }

    /// Runs one instruction, unless the run is over or cut.
    pub fn step(&mut self) -> Option<Step> {
        let goes_on = self.outcome.is_none() && self.steps < self.limit;
        let at = self.stepper.next_instruction().filter(|_| goes_on)?;
        let instr = self.program.code().instrs[at.index()];
        let written = self.written_array(instr);
        self.outcome = self.stepper.step();
        self.steps += 1;
        self.notice_end();

        let (mut entered, mut changes) = (None, Vec::new());
        let has_trapped = matches!(self.outcome, Some(Err(_)));
        let frames = self.stepper.interpreter.frames();
        match (instr, frames.last().copied()) {
            _ if has_trapped => {}
            (Instr::Call(_) | Instr::CallPointer(_), Some(frame)) => {
                entered = Some(self.enter(frame))
            }
            // The first call's variables stay in view when it ends.
            (Instr::Return, _) if self.scopes.len() > 2 => {
                self.scopes.pop();
                self.arrays.close(self.scopes.len());
            }
            (Instr::Store(var) | Instr::Clear(var), _) => changes.push(self.refresh(var, None)),
            _ => changes.extend(written.map(|Owner { scope, var }| self.refresh(var, Some(scope)))),
        }
        let stack = self.operands();
        let pushed = !has_trapped && !stack.is_empty() && self.pushes(instr, at);
        let (scopes, output) = (self.scopes.len(), self.new_output());
        Some(Step { at: at.0, stack, pushed, scopes, entered, changes, output })
    }

    /// A program's own statements give 0 when they reach their end.
    fn notice_end(&mut self) {
        let next = self.stepper.next_instruction();
        if next.is_none_or(|at| at.index() == self.program.code().instrs.len()) {
            self.outcome.get_or_insert(Ok(0));
        }
    }

    fn enter(&mut self, frame: Frame) -> Scope {
        let code = self.program.code();
        let (function, mut slots) = (&code.functions[frame.function.index()], Vec::new());
        for var in function.variables.clone().map(Var) {
            if code.variables[var.index()].home == Home::Slot(slots.len() as u32) {
                slots.push(var);
            }
        }
        self.open(if function.name.is_empty() { "program" } else { &function.name }, frame, slots)
    }

    fn open(&mut self, name: &str, frame: Frame, vars: Vec<Var>) -> Scope {
        for &var in &vars {
            if let Shape::Array(..) = self.program.code().variables[var.index()].shape {
                let Stepper { interpreter, memory, .. } = &self.stepper;
                let start = interpreter.variable(self.running, &frame, var, memory);
                self.arrays.open(start, Owner { scope: self.scopes.len(), var });
            }
        }
        let cells = vars.into_iter().map(|var| self.cell(&frame, var)).collect();
        let scope = Scope { name: name.into(), cells, frame };
        self.scopes.push(scope.clone());
        scope
    }

    fn cell(&self, frame: &Frame, var: Var) -> Cell {
        let (Stepper { interpreter, memory, .. }, code) = (&self.stepper, self.program.code());
        let value = interpreter.variable(self.running, frame, var, memory);
        let variable = &code.variables[var.index()];
        let value = values::variable(value, variable.shape, memory, &self.arrays);
        Cell { name: variable.name.to_string(), value }
    }

    /// Reads `var` again. Unless its scope is given, it is a global or of the innermost call.
    fn refresh(&mut self, var: Var, scope: Option<usize>) -> (usize, usize, Cell) {
        let (scope, place) = match self.program.code().variables[var.index()].home {
            Home::Slot(slot) => (scope.unwrap_or(self.scopes.len() - 1), slot as usize),
            _ => (0, var.index()),
        };
        let cell = self.cell(&self.scopes[scope].frame, var);
        self.scopes[scope].cells[place] = cell.clone();
        (scope, place, cell)
    }

    /// The array that `instr` is about to write to.
    fn written_array(&self, instr: Instr) -> Option<Owner> {
        use cminus_runtime::Primitive::{Fill, Format, Move, Receive};
        let depth = match instr {
            Instr::Put(_) | Instr::Primitive(Receive) => 2,
            Instr::Primitive(primitive @ (Move | Fill | Format)) => primitive.params().len(),
            _ => return None,
        };
        let operands = self.stepper.interpreter.operands(self.running);
        self.arrays.owner(operands[operands.len() - depth])
    }

    fn operands(&self) -> Vec<String> {
        let next =
            self.stepper.next_instruction().filter(|_| !matches!(self.outcome, Some(Err(_))));
        let Some(at) = next else { return vec![] };
        let types = self.running.stack_before(at).into_iter().flatten();
        let words = self.stepper.interpreter.operands(self.running).iter().rev();
        let operands = words.zip(types).zip(self.listing.pointers().before(at));
        let mut shown = Vec::from_iter(operands.map(|((&word, ty), element)| {
            values::operand(word, ty, element.is_some(), &self.arrays)
        }));
        shown.reverse();
        shown
    }

    fn pushes(&self, instr: Instr, at: Label) -> bool {
        let code = self.program.code();
        match instr {
            Instr::Store(_) | Instr::Clear(_) | Instr::Pop | Instr::Put(_) => false,
            Instr::Bound(_) | Instr::Call(_) | Instr::CallPointer(_) => false,
            Instr::Jump(_) | Instr::JumpIf(_) | Instr::JumpUnless(_) | Instr::Switch(_) => false,
            Instr::Return => code.functions[code.function_at(at).index()].result.is_some(),
            Instr::Primitive(primitive) => primitive.result().is_some(),
            _ => true,
        }
    }

    /// The output since the last step. The start of a character waits for its end.
    fn new_output(&mut self) -> String {
        let mut bytes = &self.stepper.console.output.output()[self.shown..];
        if let Err(error) = str::from_utf8(bytes)
            && error.error_len().is_none()
            && self.outcome.is_none()
        {
            bytes = &bytes[..error.valid_up_to()];
        }
        self.shown += bytes.len();
        String::from_utf8_lossy(bytes).into()
    }
}
