//! Reads a listing: first the declarations, then the instructions that name them.

use super::line::{Line, Parsed};
use super::names::Names;
use crate::{Case, Code, Data, Element, FuncId, Function, Home, Import, ImportId, Instr, Label};
use crate::{Member, Op, Primitive, Scalar, Shape, TableId, Var, Variable, Verified, Word};
use alloc::{collections::BTreeMap, format, string::String, vec, vec::Vec};
use core::fmt;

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
    let Reader { code, declared, .. } = reader;
    let marks = code.marks.clone();
    Verified::new(code).map_err(|error| {
        // An error in a declaration names it.
        let named = error.message.split('`').nth(1).and_then(|name| declared.get(name)).copied();
        let at_instr = error.at.map(|at| (marks[at.index()][2], marks[at.index()][3]));
        let (line, column) = at_instr.or(named).unwrap_or((1, 1));
        ListingError { message: error.message, line, column }
    })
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
    /// The line and column at which each name was last declared.
    declared: BTreeMap<&'a str, (u32, u32)>,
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
        self.declared.insert(name, (start.number, start.column));
        Ok(())
    }

    /// `import := name "(" (value ","?)* ")" result`
    fn import(&mut self, line: &mut Line<'a>) -> Parsed<&'a str> {
        let (start, name, mut params) = (*line, line.word("a name")?, Vec::new());
        line.expect("(")?;
        while !line.eat(")") {
            params.push(line.value_shape()?);
            line.eat(",");
        }
        let id = ImportId(self.code.imports.len() as u32);
        self.callees.declare(name, Instr::CallImport(id), &start)?;
        let (params, result) = (params.into(), line.result()?);
        self.code.imports.to_mut().push(Import { name: String::from(name).into(), params, result });
        Ok(name)
    }

    /// `global := declaration ("=" ("[" count "]" | number)*)?`
    fn global(&mut self, line: &mut Line<'a>, home: Home) -> Parsed<&'a str> {
        let (start, (shape, name)) = (*line, line.declaration()?);
        let var = Var(self.code.variables.len() as u32);
        self.globals.declare(name, var, &start)?;
        self.code.variables.to_mut().push(Variable {
            name: String::from(name).into(),
            shape,
            home,
        });
        let (scalar, room) = match shape {
            Shape::Scalar(scalar) => (scalar, 1),
            Shape::Array(Element::Scalar(scalar), len) => (scalar, len),
            Shape::Array(Element::Struct(size), len) => (Scalar::U8, size.saturating_mul(len)),
            Shape::Pointer(..) => return Ok(name),
        };
        let has_values = line.eat("=");
        while has_values && !line.is_empty() {
            let (first, mut bytes) = (line.bracketed()?.unwrap_or(0), Vec::new());
            while !line.is_empty() && !line.rest.starts_with('[') {
                if first as usize + bytes.len() / scalar.size() as usize >= room as usize {
                    return Err(line.error(format!("`{name}` has no room for this value")));
                }
                bytes.extend(&line.number(scalar)?.to_le_bytes()[..scalar.size() as usize]);
                line.eat(",");
            }
            let offset = first.saturating_mul(scalar.size());
            self.code.data.to_mut().push(Data { var, offset, bytes: bytes.into() });
        }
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

    fn assemble(&mut self) -> Parsed {
        let mut bodies = core::mem::take(&mut self.bodies);
        // Without statements of its own, it runs its `main` or is a library.
        let skipped = u32::from(bodies[0].instrs.is_empty());
        bodies[0].result = Some(Shape::Scalar(Scalar::I32));
        for body in &bodies[skipped as usize..] {
            let (var, start) = (self.code.variables.len() as u32, self.code.instrs.len() as u32);
            self.code.variables.to_mut().extend_from_slice(&body.locals);
            for (mut line, at) in body.instrs.iter().copied().zip(start..) {
                self.code.marks.to_mut().push([at, 0, line.number, line.column]);
                let mut instr = self.instr(&mut line, body, Var(var), Label(start))?;
                if let Instr::Call(id) = &mut instr {
                    id.0 -= skipped;
                }
                finish(&line)?;
                self.code.instrs.to_mut().push(instr);
            }
            self.code.functions.to_mut().push(Function {
                name: String::from(body.name).into(),
                params: body.params,
                result: body.result,
                variables: var..self.code.variables.len() as u32,
                instrs: start..self.code.instrs.len() as u32,
            });
        }
        Ok(())
    }

    /// One instruction of `body`, whose variables start at `locals` and whose code at `start`.
    fn instr(&mut self, line: &mut Line, body: &Body, locals: Var, start: Label) -> Parsed<Instr> {
        let var = |line: &mut Line| {
            let local = |index| Var(locals.0 + index);
            resolve(line, "variable", |name| {
                let exact = body.local_names.exact(name).map(local).or(self.globals.exact(name));
                exact.or(body.local_names.get(name).map(local)).or(self.globals.get(name))
            })
        };
        let label = |line: &mut Line| {
            resolve(line, "label", |name| body.labels.get(name)).map(|at| Label(start.0 + at))
        };
        let (at_mnemonic, mnemonic) = (*line, line.word("an instruction")?.to_ascii_lowercase());
        Ok(match mnemonic.as_str() {
            "push" => Instr::Push(i32::from_word(line.number(Scalar::I32)?)),
            "lpush" => Instr::PushLong(i64::from_word(line.number(Scalar::I64)?)),
            "fpush" => Instr::PushFloat(f32::from_word(line.number(Scalar::F32)?)),
            "dpush" => Instr::PushDouble(f64::from_word(line.number(Scalar::F64)?)),
            "null" => Instr::PushNull(line.count()?),
            "load" => Instr::Load(var(line)?),
            "store" => Instr::Store(var(line)?),
            "clear" => Instr::Clear(var(line)?),
            "index" => Instr::Index(if line.is_empty() { 1 } else { line.count()? }),
            "get" => Instr::Get(if line.is_empty() { Scalar::I32 } else { line.scalar()? }),
            "put" => Instr::Put(if line.is_empty() { Scalar::I32 } else { line.scalar()? }),
            "member" => {
                let (size, len) = (line.count()?, line.bracketed()?.unwrap_or(1));
                let offset = line.expect("at").and_then(|()| line.count())?;
                let of = line.expect("of").and_then(|()| line.count())?;
                Instr::Member(Member { of, offset, size, len })
            }
            "bytes" => Instr::Bytes(line.count()?),
            "jump" => Instr::Jump(label(line)?),
            "jumpif" => Instr::JumpIf(label(line)?),
            "jumpunless" => Instr::JumpUnless(label(line)?),
            "switch" => {
                let mut cases = Vec::<Case>::new();
                while !line.is_empty() {
                    let value = line.number(Scalar::I64)? as i64;
                    cases.push((value, line.expect(":").and_then(|()| label(line))?));
                }
                cases.sort_unstable();
                if let Some(pair) = cases.windows(2).find(|pair| pair[0].0 == pair[1].0) {
                    return Err(at_mnemonic.error(format!("the case {} comes twice", pair[0].0)));
                }
                self.code.tables.to_mut().push(cases.into());
                Instr::Switch(TableId(self.code.tables.len() as u32 - 1))
            }
            "call" => resolve(line, "function", |name| self.callees.get(name))?,
            _ => without_operand().find(|instr| instr.mnemonic() == mnemonic).ok_or_else(|| {
                let hint = if mnemonic == "mul" { "; did you mean `times`?" } else { "" };
                at_mnemonic.error(format!("`{mnemonic}` is not an instruction{hint}"))
            })?,
        })
    }
}

fn without_operand() -> impl Iterator<Item = Instr> {
    [Instr::Dup, Instr::Pop, Instr::Narrow, Instr::Same, Instr::Distance, Instr::Return]
        .into_iter()
        .chain(Op::ALL.iter().copied().map(Instr::Op))
        .chain(Primitive::ALL.iter().copied().map(Instr::Primitive))
}

/// Reads the name of a `what`, and looks it up.
fn resolve<T>(line: &mut Line, what: &str, find: impl Fn(&str) -> Option<T>) -> Parsed<T> {
    let (start, name) = (*line, line.word(&format!("the name of a {what}"))?);
    find(name).ok_or_else(|| start.error(format!("the {what} `{name}` is not declared")))
}

fn finish(line: &Line) -> Parsed {
    if line.is_empty() { Ok(()) } else { Err(line.expected("the end of the line")) }
}
