//! The text of one instruction, and the fields that would encode it.
//!
//! The destination comes first. What a machine takes for granted is left out of both.

use super::frame::Frame;
use super::holds::{Holds, global_at};
use super::{Register, Style, accumulator, two_address};
use crate::encoding::Field;
use cminus_engine::ir::{self, Element, Inst, Kind, Operand, Outside, Reg};
use cminus_runtime::{Label, Member, Scalar, Value, Verified};

pub struct Speller<'a> {
    pub frame: &'a Frame<'a>,
    pub style: Style,
    pub tables: &'a [Vec<i64>],
    pub origin: Label,
    pub fields: Vec<Field>,
}

impl Holds {
    /// The text for `word`. An object is its global's name, or else `@address:length`.
    pub fn show(self, word: u64, source: &Verified) -> String {
        let Value { base, len, .. } = ir::pointer(0, word);
        match (self, global_at(source, base)) {
            (Self::Number(scalar), _) => scalar.show(word).to_string(),
            _ if base == 0 => "null".into(),
            (_, Some((global, 0))) => global.name.to_string(),
            (_, Some((global, offset))) => format!("{}+{offset}", global.name),
            (_, None) => format!("@{base}:{len}"),
        }
    }
}

impl Speller<'_> {
    /// The line that starts `insts`, the rest of a block that may jump to `targets`.
    pub fn line(&mut self, insts: &[Inst], targets: &[usize]) -> String {
        let passes = insts.iter().take_while(|inst| inst.kind == Kind::Pass).count();
        let inst = &insts[passes];
        let returned = insts.get(passes + 1).filter(|it| it.kind == Kind::Returned);
        let dsts = inst.dst.into_iter().chain(returned.and_then(|it| it.dst));
        let dsts = dsts.filter(|&dst| Some(dst) != self.frame.accumulator);
        let mut parts = Vec::from_iter(dsts.map(|dst| self.register(dst, self.store())));
        parts.extend(self.operands(&insts[passes..], targets));
        let args = Vec::from_iter((0..passes).filter_map(|pass| match insts[pass].args.len() {
            1 => self.operand(&insts[pass..], 0),
            _ => Some(format!("&{}", self.element(&insts[pass..], [1, 0]))),
        }));
        match (inst.kind, parts.last_mut()) {
            (Kind::Call(_) | Kind::Outside(Outside::Import(_)), Some(callee)) => {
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

    fn result(&self, insts: &[Inst]) -> Option<Holds> {
        let (typing, dst) = (self.frame.typing, insts[0].dst?);
        // A copy may be on its way to an operator, in a register that will hold something else.
        let wanted = || {
            let index = insts.get(1)?.args.iter().position(|&arg| arg == dst.into())?;
            typing.operand(&insts[1..], index).or(insts[1].dst.map(|it| self.frame.holds(it)))
        };
        let is_own = self.frame.holds(dst) == Holds::Object;
        let holds = typing.result(&insts[0]).or_else(|| wanted().filter(|_| !is_own));
        Some(holds.unwrap_or(self.frame.holds(dst)))
    }

    fn mnemonic(&self, inst: &Inst) -> String {
        let typed = |name: &str, Element { scalar, .. }| match scalar {
            Scalar::I32 => name.to_string(),
            _ => format!("{name}.{scalar}"),
        };
        let is_accumulator = |reg: Option<Reg>| reg.is_some() && reg == self.frame.accumulator;
        let name = match inst.kind {
            Kind::Load(element) => return typed("get", element),
            Kind::Store(element) => return typed("put", element),
            // Every test is of longs, so the `l` says nothing.
            Kind::Branch(test) => return format!("j{}", &test.name()[1..]),
            Kind::Move if is_accumulator(inst.dst) => "load",
            Kind::Move if is_accumulator(inst.args[0].reg()) => "store",
            Kind::Move | Kind::Param(_) | Kind::Pass | Kind::Returned => "move",
            Kind::Op(op) => op.name(),
            Kind::Select => "select",
            Kind::Read(_) => "load",
            Kind::Write(_) => "store",
            Kind::Check => "check",
            Kind::Field(_) => "member",
            Kind::Bytes(_) => "bytes",
            Kind::Related => "related",
            Kind::Call(_) | Kind::Outside(Outside::Import(_)) => "call",
            Kind::Outside(Outside::Primitive(primitive)) => primitive.name(),
            Kind::Outside(Outside::Narrow) => "narrow",
            Kind::Outside(Outside::Clear(_)) => "clear",
            Kind::Outside(Outside::Allocate(..)) => "allocate",
            Kind::Outside(Outside::Release) => "release",
            Kind::Jump => "jump",
            Kind::Switch(_) => "switch",
            Kind::Return => "return",
        };
        name.into()
    }

    /// What follows the destination, apart from a call's arguments.
    fn operands(&mut self, insts: &[Inst], targets: &[usize]) -> Vec<String> {
        let (inst, source) = (&insts[0], self.frame.typing.source);
        let (mut parts, mut named) = (Vec::new(), 0);
        match inst.kind {
            Kind::Read(address) | Kind::Write(address) => {
                parts.push(self.reference(Holds::Object.show(address.into(), source)));
            }
            Kind::Load(Element { offset, .. }) | Kind::Store(Element { offset, .. }) => {
                let offset = (offset > 0).then(|| format!("+{}", self.integer(offset.into())));
                parts.push(self.element(insts, [0, 1]) + &offset.unwrap_or_default());
                named = 2;
            }
            Kind::Check | Kind::Field(_) => (parts, named) = (vec![self.element(insts, [0, 1])], 2),
            _ => {}
        }
        parts.extend((named..inst.args.len()).filter_map(|index| self.operand(insts, index)));
        match inst.kind {
            Kind::Field(Member { of, offset, size, len }) => {
                parts.push(self.reference(format!("{size}[{len}] at {offset} of {of}")));
            }
            Kind::Bytes(size) => parts.push(self.integer(size.into())),
            Kind::Outside(Outside::Allocate(size, len)) => {
                parts.push(self.reference(format!("{size}[{len}]")));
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
            Style::TwoAddress => index == 0 && two_address::is_restricted(inst, self.frame),
            Style::Accumulator => {
                accumulator::implicit_operand(inst, self.frame) == Some(index)
                    && inst.args[index].reg() == self.frame.accumulator
            }
        };
        (!is_implicit).then(|| match inst.args[index] {
            Operand::Reg(reg) => self.register(reg, self.origin),
            Operand::Const(word) => {
                let holds = typing.operand(insts, index).or_else(|| self.result(insts));
                let holds = holds.unwrap_or(Holds::INTEGER);
                self.fields.push(match holds {
                    Holds::Number(scalar) => Field::constant(scalar, word),
                    Holds::Object => Field::Reference,
                });
                holds.show(word, typing.source)
            }
        })
    }

    /// `object[index]`, from the operands at these two places.
    fn element(&mut self, insts: &[Inst], places: [usize; 2]) -> String {
        let [object, index] = places.map(|place| self.operand(insts, place).unwrap_or_default());
        format!("{object}[{index}]")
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
