//! The first values of a global.

use super::line::{Line, Parsed};
use super::{Reader, finish};
use alloc::{format, vec::Vec};
use cminus_runtime::{Data, Element, Instr, Link, Scalar, Shape, Target, Var};

/// The type in which a listing writes the values of a global: for structs, bytes.
pub fn unit(shape: Shape) -> Scalar {
    match shape {
        Shape::Scalar(scalar) | Shape::Array(Element::Scalar(scalar), _) => scalar,
        Shape::Array(Element::Struct(_), _) => Scalar::U8,
        Shape::Pointer(..) => Scalar::Pointer,
    }
}

impl Reader<'_> {
    /// `values := ("=" (("[" count "]" | number | address) ","?)*)?`
    pub(super) fn values(&mut self, var: Var, mut line: Line) -> Parsed {
        let shape = self.code.variables[var.index()].shape;
        let unit = unit(shape);
        let room =
            if matches!(shape, Shape::Array(..)) { shape.size() } else { unit.size().into() };
        if !line.eat("=") {
            return finish(&line);
        }
        let mut offset = 0;
        // The numbers since the last `[n]` or address.
        let mut run: Option<usize> = None;
        while !line.is_empty() {
            if let Some(index) = line.bracketed()? {
                offset = u64::from(index) * u64::from(unit.size());
                run = None;
                continue;
            }
            let is_address = line.rest.starts_with(['&', '@']);
            let size = if is_address { Scalar::Pointer.size() } else { unit.size() };
            if offset + u64::from(size) > room {
                let name = &self.code.variables[var.index()].name;
                return Err(line.error(format!("`{name}` has no room for this value")));
            }
            if is_address {
                let link = self.address(var, offset as u32, &mut line)?;
                self.code.links.to_mut().push(link);
                run = None;
            } else {
                let data = self.code.data.to_mut();
                let run = *run.get_or_insert_with(|| {
                    data.push(Data { var, offset: offset as u32, bytes: Vec::new().into() });
                    data.len() - 1
                });
                data[run].bytes.to_mut().extend(&line.number(unit)?.to_le_bytes()[..size as usize]);
            }
            offset += u64::from(size);
            line.eat(",");
        }
        Ok(())
    }

    /// `address := ("&" array | "@" function) (("+" | "-") bytes)?`
    fn address(&self, var: Var, offset: u32, line: &mut Line) -> Parsed<Link> {
        let start = *line;
        let is_function = line.eat("@");
        line.eat("&");
        let find = |name| match is_function {
            true => match self.callee(name)? {
                Instr::Call(id) => Some(Target::Function(id)),
                _ => None,
            },
            false => self.globals.get(name).map(Target::Global).filter(|target| {
                matches!(target, Target::Global(array)
                    if matches!(self.code.variables[array.index()].shape, Shape::Array(..)))
            }),
        };
        // A sign may also be part of a name.
        let word = line.word("a name")?;
        let (name, addend) = match word.rfind(['+', '-']).map(|sign| word.split_at(sign)) {
            Some((name, addend)) if find(word).is_none() => (name, addend.parse().ok()),
            _ => (word, Some(0)),
        };
        let what = if is_function { "function" } else { "global array" };
        let target =
            find(name).ok_or_else(|| start.error(format!("there is no {what} `{name}`")))?;
        let addend = addend.ok_or_else(|| start.expected("a number of bytes after the sign"))?;
        Ok(Link { var, offset, target, addend })
    }
}
