//! The text of one instruction, and the fields that would encode it.
//!
//! The destination comes first. What a machine takes for granted is left out of both.

use super::frame::Frame;
use super::holds::{self, INTEGER};
use super::{Register, Style, accumulator, two_address};
use crate::encoding::Field;
use cminus_engine::ir::{Access, Inst, Kind, Local, LocalId, Operand, Outside, Reg, Via};
use cminus_runtime::{Label, Scalar, Shape};

pub struct Speller<'a> {
    pub frame: &'a Frame<'a>,
    pub style: Style,
    pub tables: &'a [Vec<i64>],
    pub locals: &'a [Local],
    pub origin: Label,
    pub fields: Vec<Field>,
}

impl Speller<'_> {
    /// The line that starts `insts`, the rest of a block that may jump to `targets`.
    pub fn line(&mut self, insts: &[Inst], targets: &[usize]) -> String {
        let passes = insts.iter().take_while(|inst| inst.kind == Kind::Pass).count();
        let inst = &insts[passes];
        let dst = inst.dst.filter(|&dst| Some(dst) != self.frame.accumulator);
        let mut parts = Vec::from_iter(dst.map(|dst| self.register(dst, self.store())));
        parts.extend(self.operands(&insts[passes..], targets));
        let args = Vec::from_iter((0..passes).filter_map(|pass| self.operand(&insts[pass..], 0)));
        match (inst.kind, parts.last_mut()) {
            (
                Kind::Call(_) | Kind::CallPointer(_) | Kind::Outside(Outside::Import(_)),
                Some(callee),
            ) => {
                *callee += &format!("({})", args.join(", "));
            }
            _ => parts.extend(args),
        }
        format!("{} {}", self.mnemonic(inst), parts.join(", ")).trim_end().into()
    }

    /// The register that the first of `insts` assigns.
    pub fn assigned(&self, insts: &[Inst]) -> Option<Register> {
        let dst = insts[0].dst?;
        let (reg, name) = (self.frame.homes.of(dst), self.frame.name(dst, self.store()));
        Some(Register { reg, name, holds: self.result(insts)? })
    }

    /// Where the Stack code stores the result, which is where a shared slot changes hands.
    fn store(&self) -> Label {
        Label(self.origin.0 + 1)
    }

    fn result(&self, insts: &[Inst]) -> Option<Scalar> {
        let (typing, dst) = (self.frame.typing, insts[0].dst?);
        // A copy may be on its way to an operator, in a register that will hold something else.
        let wanted = || {
            let index = insts.get(1)?.args.iter().position(|&arg| arg == dst.into())?;
            typing.operand(&insts[1..], index).or(insts[1].dst.map(|it| self.frame.holds(it)))
        };
        Some(typing.result(&insts[0]).or_else(wanted).unwrap_or(self.frame.holds(dst)))
    }

    fn mnemonic(&self, inst: &Inst) -> String {
        let typed = |name: &str, Access { scalar, .. }| match scalar {
            Scalar::I32 => name.to_string(),
            _ => format!("{name}.{scalar}"),
        };
        let is_accumulator = |reg: Option<Reg>| reg.is_some() && reg == self.frame.accumulator;
        let name = match inst.kind {
            Kind::Load(access) => return typed("get", access),
            Kind::Store(access) => return typed("put", access),
            // Every test is of longs, so the `l` says nothing.
            Kind::Branch(test) => return format!("j{}", &test.name()[1..]),
            Kind::Move if is_accumulator(inst.dst) => "load",
            Kind::Move if is_accumulator(inst.args[0].reg()) => "store",
            Kind::Move | Kind::Param(_) | Kind::Pass => "move",
            Kind::Op(op) => op.name(),
            Kind::Select => "select",
            Kind::Read(_) => "load",
            Kind::Write(_) => "store",
            Kind::Index(_) => "index",
            Kind::Bound(_) => "bound",
            Kind::Find(_) => "find",
            Kind::Begin(_) => "allocate",
            Kind::Clear(_) => "clear",
            Kind::End(_) => "release",
            Kind::Call(_) | Kind::Outside(Outside::Import(_)) => "call",
            Kind::CallPointer(_) => "callpointer",
            Kind::Outside(Outside::Primitive(primitive)) => primitive.name(),
            Kind::Outside(Outside::ReadAndPeek) => "readandpeek",
            Kind::Jump => "jump",
            Kind::Switch(_) => "switch",
            Kind::Return => "return",
        };
        name.into()
    }

    /// What follows the destination, apart from a call's arguments.
    fn operands(&mut self, insts: &[Inst], targets: &[usize]) -> Vec<String> {
        let (inst, source) = (&insts[0], self.frame.typing.source);
        let mut parts = Vec::new();
        if let Kind::Read(var) | Kind::Write(var) = inst.kind {
            parts.push(self.reference(&*source.code().variables[var.index()].name));
        }
        parts.extend(inst.access().map(|access| self.place(insts, access)));
        let shown = match inst.kind {
            // A load has a third operand only to explain its trap.
            Kind::Load(_) => 0..0,
            Kind::Store(_) => 2..3,
            _ => 0..inst.args.len(),
        };
        parts.extend(shown.filter_map(|index| self.operand(insts, index)));
        match inst.kind {
            Kind::Index(step) => parts.push(self.integer(step.stride.into())),
            Kind::Bound(length) => parts.push(self.integer(length.into())),
            Kind::Clear(id) | Kind::End(id) => parts.push(self.local(id)),
            Kind::Begin(id) => {
                if inst.dst.is_none_or(|dst| !self.frame.is_variable(dst)) {
                    parts.push(self.local(id));
                }
                let variable = &source.code().variables[self.locals[id.index()].var.index()];
                if let Shape::Array(element, len) = variable.shape {
                    parts.push(self.reference(format!("{}[{len}]", element.size())));
                }
            }
            Kind::Call(id) => {
                parts.push(self.reference(&*source.code().functions[id.index()].name))
            }
            Kind::Outside(Outside::Import(id)) => {
                parts.push(self.reference(&*source.code().imports[id.index()].name));
            }
            Kind::Jump | Kind::Branch(_) => parts.push(self.label(targets[0])),
            Kind::Switch(table) => {
                for (&value, &to) in self.tables[table as usize].iter().zip(&targets[1..]) {
                    parts.push(format!("{}:{}", self.integer(value), self.label(to)));
                }
                parts.push(format!("else:{}", self.label(targets[0])));
            }
            _ => {}
        }
        parts
    }

    /// Operand `index` of the first of `insts`, unless the machine takes it for granted.
    fn operand(&mut self, insts: &[Inst], index: usize) -> Option<String> {
        let (inst, typing) = (&insts[0], self.frame.typing);
        let is_implicit = match self.style {
            Style::Register => false,
            Style::TwoAddress => index == 0 && two_address::is_restricted(inst),
            Style::Accumulator => {
                accumulator::implicit_operand(inst) == Some(index)
                    && inst.args[index].reg() == self.frame.accumulator
            }
        };
        (!is_implicit).then(|| match inst.args[index] {
            Operand::Reg(reg) => self.register(reg, self.origin),
            Operand::Const(word) => {
                let holds = typing.operand(insts, index).or_else(|| self.result(insts));
                let holds = holds.unwrap_or(INTEGER);
                self.fields.push(match holds::symbol(word, typing.source) {
                    Some(_) => Field::Reference,
                    None => Field::constant(holds, word),
                });
                holds::show(word, holds, typing.source)
            }
        })
    }

    /// `a[i*3+1]`, in numbers of the size that is touched. Where those do not divide the distance,
    /// `[a+i*6+2]`, in bytes.
    fn place(&mut self, insts: &[Inst], access: Access) -> String {
        let mut offset = i64::from(access.offset);
        let base = match (access.via, insts[0].args[0]) {
            (Via::Local(id), Operand::Const(start)) => {
                offset = offset.wrapping_add(start as i64);
                self.local(id)
            }
            _ => self.operand(insts, 0).unwrap_or_default(),
        };
        let (size, stride) = (i64::from(access.scalar.size()), i64::from(access.step.stride));
        let is_whole = offset % size == 0 && stride % size == 0;
        let unit = if is_whole { size } else { 1 };
        let mut terms = Vec::new();
        if access.is_indexed() {
            let index = self.operand(insts, 1).unwrap_or_default();
            terms.push(match stride / unit {
                1 => index,
                factor => format!("{index}*{}", self.integer(factor)),
            });
        }
        if offset != 0 || terms.is_empty() {
            terms.push(self.integer(offset / unit));
        }
        let distance = terms.join("+");
        let place =
            if is_whole { format!("{base}[{distance}]") } else { format!("[{base}+{distance}]") };
        place.replace("+-", "-")
    }

    fn local(&mut self, id: LocalId) -> String {
        let var = self.locals[id.index()].var;
        self.reference(&*self.frame.typing.source.code().variables[var.index()].name)
    }

    fn register(&mut self, reg: Reg, at: Label) -> String {
        if Some(reg) != self.frame.accumulator {
            self.fields.push(Field::Slot(self.frame.homes.of(reg).0));
        }
        self.frame.name(reg, at)
    }

    fn integer(&mut self, n: i64) -> String {
        self.fields.push(Field::Integer(n));
        n.to_string()
    }

    fn label(&mut self, number: usize) -> String {
        self.reference(format!("L{number}"))
    }

    fn reference(&mut self, text: impl Into<String>) -> String {
        self.fields.push(Field::Reference);
        text.into()
    }
}
