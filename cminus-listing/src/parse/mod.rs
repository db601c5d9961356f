//! Reads a listing: first the declarations, then the instructions that name them.

mod instrs;
mod line;
mod migrate;
mod names;
pub mod values;

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::{format, string::String, vec, vec::Vec};
use cminus_runtime::{Code, FuncId, Home, Import, ImportId, Instr, Label, Scalar, Shape};
use cminus_runtime::{Signature, SignatureId, Var, Variable, Verified};
use core::fmt;
use line::{Line, Parsed};
use names::Names;

/// Why a listing was refused, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ListingError {
    /// What is wrong.
    pub message: String,
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1.
    pub column: u32,
}

impl fmt::Display for ListingError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}: {}", self.line, self.column, self.message)
    }
}

impl core::error::Error for ListingError {}

/// Reads and verifies a listing. Its traps will name `file`, and lines of `text`.
pub fn parse(text: &str, file: &str) -> Result<Verified, ListingError> {
    let mut reader = Reader { bodies: vec![Body::default()], ..Reader::default() };
    reader.code.files.to_mut().push(String::from(file).into());
    for line in lines(text) {
        reader.line(line)?;
    }
    reader.assemble()?;
    let draft = reader.verified()?;
    if reader.counting.is_empty() {
        return Ok(draft);
    }
    reader.count_in_bytes(&draft)?;
    reader.verified()
}

/// The lines that say something, without one pair of braces round them all.
fn lines(text: &str) -> Vec<Line<'_>> {
    let text = text.trim_start_matches('\u{feff}');
    let lines = text.lines().flat_map(|line| line.split('\r')).zip(1..);
    let lines = lines.map(|(text, number)| Line::new(text, number));
    let mut lines: Vec<_> = lines.filter(|line| !line.is_empty()).collect();
    if lines.last().is_some_and(|last| last.rest.ends_with('}')) && lines[0].eat("{") {
        let last = lines.len() - 1;
        lines[last].rest = lines[last].rest[..lines[last].rest.len() - 1].trim_end();
    }
    lines
}

/// A function, or the program's own statements, before its names are resolved.
#[derive(Default)]
struct Body<'a> {
    name: &'a str,
    params: u32,
    result: Option<Shape>,
    locals: Vec<Variable>,
    slots: u32,
    /// Places in `locals` and in `instrs`.
    local_names: Names<'a, u32>,
    labels: Names<'a, u32>,
    labelled: BTreeSet<u32>,
    instrs: Vec<Line<'a>>,
}

#[derive(Default)]
struct Reader<'a> {
    code: Code,
    /// The program's own statements, and then each function.
    bodies: Vec<Body<'a>>,
    current: usize,
    globals: Names<'a, Var>,
    callees: Names<'a, Instr>,
    signatures: BTreeMap<Signature, SignatureId>,
    /// Where each name was last declared.
    declared: BTreeMap<&'a str, Line<'a>>,
    /// What follows each global's declaration, which may name what is declared later.
    initialisers: Vec<Line<'a>>,
    /// The names after each `.computed`.
    computed: Vec<Line<'a>>,
    /// The instructions that still count in elements.
    counting: Vec<Label>,
    /// The size of the elements of the pointer that a migrated instruction leaves.
    elements: BTreeMap<Label, u32>,
    /// Without statements of its own, it runs its `main` or is a library.
    has_statements: bool,
}

impl<'a> Reader<'a> {
    /// `line := (name ":")* (directive | instruction)?`
    fn line(&mut self, mut line: Line<'a>) -> Parsed {
        let body = &mut self.bodies[self.current];
        let mut ahead = line;
        while let Ok(label) = ahead.word("a label")
            && ahead.eat(":")
        {
            body.labels.declare(label, body.instrs.len() as u32, &line)?;
            body.labelled.insert(body.instrs.len() as u32);
            line = ahead;
        }
        if line.eat(".") {
            self.directive(&mut line)?;
            return finish(&line);
        }
        body.instrs.extend((!line.is_empty()).then_some(line));
        Ok(())
    }

    fn directive(&mut self, line: &mut Line<'a>) -> Parsed {
        let start = *line;
        let name = if line.eat_word("end") {
            self.current = 0;
            return Ok(());
        } else if line.eat_word("func") {
            let name = line.word("a name")?;
            let name = if name == "MAIN" { "main" } else { name };
            self.current = self.bodies.len();
            self.callees.declare(name, Instr::Call(FuncId(self.current as u32)), &start)?;
            self.bodies.push(Body { name, result: line.result()?, ..Body::default() });
            name
        } else if line.eat_word("import") {
            self.import(line)?
        } else if line.eat_word("extern") {
            self.global(line, Home::Extern)?
        } else if line.eat_word("constant") {
            self.global(line, Home::Constant)?
        } else if line.eat_word("computed") {
            self.computed.push(line.take_rest());
            return Ok(());
        } else if line.eat_word("param") {
            let body = &mut self.bodies[self.current];
            if self.current == 0 || body.params as usize != body.locals.len() {
                return Err(start.error("`.param` belongs at the start of a `.func`"));
            }
            body.params += 1;
            self.local(line)?
        } else if line.eat_word("local") || self.current > 0 {
            self.local(line)?
        } else {
            self.global(line, Home::Global)?
        };
        self.declared.insert(name, start);
        Ok(())
    }

    /// `import := name params result`
    fn import(&mut self, line: &mut Line<'a>) -> Parsed<&'a str> {
        let start = *line;
        let name = line.word("a name")?;
        let params = line.params()?;
        let id = ImportId(self.code.imports.len() as u32);
        self.callees.declare(name, Instr::CallImport(id), &start)?;
        let (params, result) = (params.into(), line.result()?);
        self.code.imports.to_mut().push(Import { name: String::from(name).into(), params, result });
        Ok(name)
    }

    /// `global := declaration values`
    fn global(&mut self, line: &mut Line<'a>, home: Home) -> Parsed<&'a str> {
        let (start, (shape, name)) = (*line, line.declaration()?);
        let var = Var(self.code.variables.len() as u32);
        self.globals.declare(name, var, &start)?;
        self.code.variables.to_mut().push(Variable {
            name: String::from(name).into(),
            shape,
            home,
        });
        self.initialisers.push(line.take_rest());
        Ok(name)
    }

    /// `local := declaration ("shares" name)?`
    fn local(&mut self, line: &mut Line<'a>) -> Parsed<&'a str> {
        let body = &mut self.bodies[self.current];
        let (start, (shape, name)) = (*line, line.declaration()?);
        let home = if line.eat_word("shares") {
            let owner = resolve(line, "local variable", |name| body.local_names.get(name))?;
            body.locals[owner as usize].home
        } else {
            body.slots += 1;
            Home::Slot(body.slots - 1)
        };
        body.local_names.declare(name, body.locals.len() as u32, &start)?;
        body.locals.push(Variable { name: String::from(name).into(), shape, home });
        Ok(name)
    }

    /// Resolves every name.
    fn assemble(&mut self) -> Parsed {
        let mut bodies = core::mem::take(&mut self.bodies);
        self.has_statements = !bodies[0].instrs.is_empty();
        for (line, var) in core::mem::take(&mut self.initialisers).into_iter().zip(0..) {
            self.values(Var(var), line)?;
        }
        for mut line in core::mem::take(&mut self.computed) {
            while !line.is_empty() {
                let var = resolve(&mut line, "global", |name| self.globals.get(name))?;
                let name = self.code.variables[var.index()].name.clone();
                self.code.computed.to_mut().push(name);
                line.eat(",");
            }
        }
        bodies[0].result = Some(Shape::Scalar(Scalar::I32));
        bodies[usize::from(!self.has_statements)..].iter().try_for_each(|body| self.function(body))
    }

    /// The instruction that calls `name`.
    fn callee(&self, name: &str) -> Option<Instr> {
        Some(match self.callees.get(name)? {
            Instr::Call(FuncId(body)) if !self.has_statements => Instr::Call(FuncId(body - 1)),
            call => call,
        })
    }

    fn verified(&self) -> Parsed<Verified> {
        Verified::new(self.code.clone()).map_err(|error| {
            // An error in a declaration names it.
            let named = error.message.split('`').nth(1).and_then(|name| self.declared.get(name));
            match (error.at, named) {
                (Some(at), _) => self.error_at(at, error.message),
                (None, Some(line)) => line.error(error.message),
                (None, None) => ListingError { message: error.message, line: 1, column: 1 },
            }
        })
    }

    fn error_at(&self, at: Label, message: String) -> ListingError {
        let position = self.code.position(at).unwrap_or_default();
        ListingError { message, line: position.line, column: position.column }
    }
}

/// Reads the name of a `what`, and looks it up.
fn resolve<T>(line: &mut Line, what: &str, find: impl Fn(&str) -> Option<T>) -> Parsed<T> {
    let (start, name) = (*line, line.word(&format!("the name of a {what}"))?);
    find(name).ok_or_else(|| start.error(format!("the {what} `{name}` is not declared")))
}

fn finish(line: &Line) -> Parsed {
    if line.is_empty() { Ok(()) } else { Err(line.expected("the end of the line")) }
}
