//! Writes a listing.

use crate::parse::values::unit;
use crate::pointers::Pointers;
use alloc::{collections::BTreeMap, vec, vec::Vec};
use cminus_runtime::{Code, Data, Element, FuncId, Home, Instr, Label, Link, Scalar, Shape};
use cminus_runtime::{Target, Var, Verified};
use core::fmt::{self, Display, Formatter};

/// A program's listing, which [`parse`](crate::parse) reads back.
pub struct Listing<'a> {
    program: &'a Verified,
    /// The targets of jumps, in order. The first is called `L1`.
    labels: Vec<Label>,
    pointers: Pointers,
}

impl<'a> Listing<'a> {
    /// The listing of `program`.
    pub fn new(program: &'a Verified) -> Self {
        let code = program.code();
        let reached = code.instrs.iter().zip(0..).filter(|&(_, at)| is_reached(program, at));
        let mut labels: Vec<_> = reached.flat_map(|(&instr, _)| code.targets(instr)).collect();
        labels.sort_unstable();
        labels.dedup();
        Self { program, labels, pointers: Pointers::new(program, &BTreeMap::new()) }
    }

    /// What it knows of the program's pointers.
    pub fn pointers(&self) -> &Pointers {
        &self.pointers
    }

    /// The number in the name of the label at `at`, if a jump goes there.
    pub fn label(&self, at: Label) -> Option<usize> {
        self.labels.binary_search(&at).ok().map(|index| index + 1)
    }

    /// The text of one instruction that can be reached.
    pub fn instr(&self, at: Label) -> impl Display {
        let code = self.program.code();
        let (instr, label) = (code.instrs[at.index()], |to| self.label(to).unwrap_or(0));
        fmt::from_fn(move |f| {
            f.write_str(instr.mnemonic())?;
            match instr {
                Instr::Push(n) => write!(f, " {n}"),
                Instr::PushLong(n) => write!(f, " {n}"),
                Instr::PushFloat(x) => write!(f, " {x:?}"),
                Instr::PushDouble(x) => write!(f, " {x:?}"),
                Instr::Index(stride) => match self.pointers.count(at, stride) {
                    Some(1) => Ok(()),
                    Some(count) => write!(f, " {count}"),
                    None => write!(f, " {stride} {}", if stride == 1 { "byte" } else { "bytes" }),
                },
                Instr::Member(n) | Instr::Bound(n) => write!(f, " {n}"),
                Instr::Load(var) | Instr::Store(var) | Instr::Clear(var) => {
                    write!(f, " {}", code.variables[var.index()].name)
                }
                Instr::Get(scalar) | Instr::Put(scalar) => write!(f, " {scalar}"),
                Instr::Jump(to) | Instr::JumpIf(to) | Instr::JumpUnless(to) => {
                    write!(f, " L{}", label(to))
                }
                Instr::Switch(table) => (code.tables[table.index()].iter())
                    .try_for_each(|&(value, to)| write!(f, " {value}:L{}", label(to))),
                Instr::Call(id) | Instr::PushFunction(id) => {
                    write!(f, " {}", code.functions[id.index()].name)
                }
                Instr::CallPointer(id) => {
                    let signature = &code.signatures[id.index()];
                    write!(f, " {}{}", params(&signature.params), arrow(signature.result))
                }
                Instr::CallImport(id) => write!(f, " {}", code.imports[id.index()].name),
                _ => Ok(()),
            }
        })
    }

    /// Writes the listing, and lets `annotate` write whole lines above each instruction.
    pub fn write(
        &self,
        f: &mut Formatter,
        mut annotate: impl FnMut(&mut Formatter, Label) -> fmt::Result,
    ) -> fmt::Result {
        let code = self.program.code();
        self.write_globals(f)?;
        for import in code.imports.iter() {
            writeln!(
                f,
                ".import {}{}{}",
                import.name,
                params(&import.params),
                arrow(import.result)
            )?;
        }
        for (function, id) in code.functions.iter().zip(0..) {
            // A program's own statements stand bare, as they do in the source.
            let bare = function.name.is_empty();
            let indent = if bare { "" } else { "    " };
            if !bare {
                let frame = self.program.frame(FuncId(id));
                let is_first = id == 0 && code.globals().is_empty() && code.imports.is_empty();
                let gap = if is_first { "" } else { "\n" };
                write!(f, "{gap}.func {}{}", function.name, arrow(function.result))?;
                writeln!(f, "  ; stack {}, slots {}", frame.stack, frame.slots)?;
            }
            self.write_locals(f, FuncId(id), indent)?;
            for at in function.instrs.clone().filter(|&at| is_reached(self.program, at)) {
                self.label(Label(at)).map_or(Ok(()), |n| writeln!(f, "L{n}:"))?;
                annotate(f, Label(at))?;
                writeln!(f, "{indent}{}", self.instr(Label(at)))?;
                if let Some(size) = self.copied_numbers(Label(at)) {
                    writeln!(f, "{indent}bytes {size}")?;
                }
            }
            match self.label(Label(function.instrs.end)) {
                _ if !bare => writeln!(f, ".end")?,
                Some(n) => writeln!(f, "L{n}:")?,
                None => {}
            }
        }
        Ok(())
    }

    /// The size of the numbers in the array that `at` loads, if that is for a `move` between two
    /// such arrays. A long initialiser is copied so, and lists as it did in the first release.
    fn copied_numbers(&self, at: Label) -> Option<u32> {
        let code = self.program.code();
        let size = |var: Var| match code.variables.get(var.index())?.shape {
            Shape::Array(Element::Scalar(scalar), _) => {
                Some(scalar.size()).filter(|&size| size > 1)
            }
            _ => None,
        };
        let copy = |first: usize| match code.instrs[first..] {
            [Instr::Load(to), Instr::Load(from), Instr::PushLong(_), Instr::Move, ..] => {
                size(to).filter(|_| size(to) == size(from))
            }
            _ => None,
        };
        copy(at.index()).or_else(|| copy(at.index().checked_sub(1)?))
    }

    fn write_globals(&self, f: &mut Formatter) -> fmt::Result {
        let code = self.program.code();
        let mut values = vec![Values::default(); code.globals().len()];
        code.data.iter().for_each(|data| values[data.var.index()].data.push(data));
        code.links.iter().for_each(|link| values[link.var.index()].links.push(link));
        for (global, values) in code.globals().iter().zip(values) {
            let directive = match global.home {
                Home::Extern => ".extern ",
                Home::Constant => ".constant ",
                _ => ".",
            };
            write!(f, "{directive}{}", declaration(as_stored(global.shape), &global.name))?;
            values.write(f, code, unit(global.shape))?;
            writeln!(f)?;
        }
        code.computed.iter().try_for_each(|name| writeln!(f, ".computed {name}"))
    }

    fn write_locals(&self, f: &mut Formatter, id: FuncId, indent: &str) -> fmt::Result {
        let code = self.program.code();
        let function = &code.functions[id.index()];
        let mut owners = Vec::<&str>::new();
        for (local, index) in code.locals(function).iter().zip(0..) {
            if index < function.params {
                write!(f, "{indent}.param {}", declaration(local.shape, &local.name))?;
            } else {
                write!(f, "{indent}.local {}", declaration(as_stored(local.shape), &local.name))?;
            }
            match local.home {
                Home::Slot(slot) if (slot as usize) < owners.len() => {
                    write!(f, " shares {}", owners[slot as usize])?;
                }
                _ => owners.push(&local.name),
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

impl Display for Listing<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.write(f, |_, _| Ok(()))
    }
}

fn is_reached(program: &Verified, at: u32) -> bool {
    program.stack_before(Label(at)).is_some()
}

fn params(params: &[impl Display]) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_str("(")?;
        for (index, param) in params.iter().enumerate() {
            write!(f, "{}{param}", if index == 0 { "" } else { ", " })?;
        }
        f.write_str(")")
    })
}

fn arrow(result: Option<impl Display + Copy>) -> impl Display {
    fmt::from_fn(move |f| result.map_or(Ok(()), |shape| write!(f, " -> {shape}")))
}

/// `int x`, `int a[10]` or `const char* s`.
fn declaration(shape: Shape, name: &str) -> impl Display {
    fmt::from_fn(move |f| match shape {
        Shape::Array(element, len) => write!(f, "{element} {name}[{len}]"),
        _ => write!(f, "{shape} {name}"),
    })
}

/// A `bool` variable is an `.int` that holds 0 or 1.
fn as_stored(shape: Shape) -> Shape {
    if shape == Shape::Scalar(Scalar::Bool) { Shape::Scalar(Scalar::I32) } else { shape }
}

/// The first value of one global.
#[derive(Clone, Default)]
struct Values<'a> {
    data: Vec<&'a Data>,
    links: Vec<&'a Link>,
}

impl Values<'_> {
    fn write(mut self, f: &mut Formatter, code: &Code, unit: Scalar) -> fmt::Result {
        self.links.sort_by_key(|link| link.offset);
        let mut links = self.links.into_iter().peekable();
        let mut runs = self.data.into_iter().peekable();
        if links.peek().is_some() || runs.peek().is_some() {
            f.write_str(" =")?;
        }
        let mut end = 0;
        let mut follows_run = false;
        loop {
            let next_run = runs.peek().map_or(u32::MAX, |run| run.offset);
            if let Some(link) = links.next_if(|link| link.offset <= next_run) {
                if link.offset != end {
                    write!(f, " [{}]", link.offset / unit.size())?;
                }
                match link.target {
                    Target::Global(var) => write!(f, " &{}", code.variables[var.index()].name)?,
                    Target::Function(id) => write!(f, " @{}", code.functions[id.index()].name)?,
                }
                if link.addend != 0 {
                    write!(f, "{:+}", link.addend)?;
                }
                end = link.offset + Scalar::Pointer.size();
                follows_run = false;
            } else if let Some(run) = runs.next() {
                if follows_run || run.offset != end {
                    write!(f, " [{}]", run.offset / unit.size())?;
                }
                for bytes in run.bytes.chunks_exact(unit.size() as usize) {
                    write!(f, " {}", unit.show(unit.read(bytes)))?;
                }
                end = run.offset + run.bytes.len() as u32;
                follows_run = true;
            } else {
                return Ok(());
            }
        }
    }
}
