//! Writes a listing.

use crate::{
    Code, Data, Element, FuncId, Home, Instr, Label, Member, Scalar, Shape, Var, Verified,
};
use alloc::{collections::BTreeMap, vec::Vec};
use core::fmt::{self, Display, Formatter};

/// A program's listing, which [`parse`](super::parse) reads back.
pub struct Listing<'a> {
    program: &'a Verified,
    /// The targets of jumps, in order. The first is called `L1`.
    labels: Vec<Label>,
}

impl<'a> Listing<'a> {
    /// The listing of `program`.
    pub fn new(program: &'a Verified) -> Self {
        let code = program.code();
        let reached = code.instrs.iter().zip(0..).filter(|&(_, at)| is_reached(program, at));
        let mut labels: Vec<_> = reached.flat_map(|(&instr, _)| code.targets(instr)).collect();
        labels.sort_unstable();
        labels.dedup();
        Self { program, labels }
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
                Instr::Index(1) => Ok(()),
                Instr::PushNull(n) | Instr::Index(n) | Instr::Bytes(n) => write!(f, " {n}"),
                Instr::Load(var) | Instr::Store(var) | Instr::Clear(var) => {
                    write!(f, " {}", code.variables[var.index()].name)
                }
                Instr::Get(scalar) | Instr::Put(scalar) => write!(f, " {scalar}"),
                Instr::Member(Member { of, offset, size, len }) => {
                    write!(f, " {size}[{len}] at {offset} of {of}")
                }
                Instr::Jump(to) | Instr::JumpIf(to) | Instr::JumpUnless(to) => {
                    write!(f, " L{}", label(to))
                }
                Instr::Switch(table) => (code.tables[table.index()].iter())
                    .try_for_each(|&(value, to)| write!(f, " {value}:L{}", label(to))),
                Instr::Call(id) => write!(f, " {}", code.functions[id.index()].name),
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
        write_globals(f, code)?;
        for import in code.imports.iter() {
            write!(f, ".import {}(", import.name)?;
            for (index, param) in import.params.iter().enumerate() {
                write!(f, "{}{param}", if index == 0 { "" } else { ", " })?;
            }
            writeln!(f, "){}", arrow(import.result))?;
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
            write_locals(f, code, FuncId(id), indent)?;
            for at in function.instrs.clone().filter(|&at| is_reached(self.program, at)) {
                self.label(Label(at)).map_or(Ok(()), |n| writeln!(f, "L{n}:"))?;
                annotate(f, Label(at))?;
                writeln!(f, "{indent}{}", self.instr(Label(at)))?;
            }
            match self.label(Label(function.instrs.end)) {
                _ if !bare => writeln!(f, ".end")?,
                Some(n) => writeln!(f, "L{n}:")?,
                None => {}
            }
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

fn arrow(result: Option<Shape>) -> impl Display {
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

fn write_globals(f: &mut Formatter, code: &Code) -> fmt::Result {
    let mut parts = BTreeMap::<Var, Vec<&Data>>::new();
    for data in code.data.iter() {
        parts.entry(data.var).or_default().push(data);
    }
    for (global, var) in code.globals().iter().zip(0..) {
        let directive = if global.home == Home::Extern { ".extern " } else { "." };
        write!(f, "{directive}{}", declaration(as_stored(global.shape), &global.name))?;
        let scalar = match global.shape {
            Shape::Scalar(scalar) | Shape::Array(Element::Scalar(scalar), _) => scalar,
            _ => Scalar::U8,
        };
        for (index, data) in parts.get(&Var(var)).into_iter().flatten().enumerate() {
            f.write_str(if index == 0 { " =" } else { "" })?;
            if index > 0 || data.offset > 0 {
                write!(f, " [{}]", data.offset / scalar.size())?;
            }
            for bytes in data.bytes.chunks_exact(scalar.size() as usize) {
                write!(f, " {}", scalar.show(scalar.read(bytes)))?;
            }
        }
        writeln!(f)?;
    }
    Ok(())
}

fn write_locals(f: &mut Formatter, code: &Code, id: FuncId, indent: &str) -> fmt::Result {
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
