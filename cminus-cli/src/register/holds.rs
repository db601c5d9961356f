//! What registers and constants hold. In register code they are all just words.

use cminus_engine::ir::{Function, Inst, Kind, Outside};
use cminus_runtime::{Code, FuncId, Scalar, Shape, Type, Var, Variable, Verified};
use std::collections::VecDeque;

#[derive(Clone, Copy, PartialEq)]
pub enum Holds {
    Number(Scalar),
    /// The half of a pointer that has its array's address and length.
    Object,
}

impl Holds {
    /// An integer of any width, since each is sign-extended.
    pub const INTEGER: Self = Self::Number(Scalar::I64);

    /// A number, or the index of a pointer.
    pub fn first_word(shape: Shape) -> Self {
        if let Shape::Scalar(scalar) = shape { Self::Number(scalar) } else { Self::INTEGER }
    }
}

/// The global that `address` is in, and how far in.
pub fn global_at(source: &Verified, address: u32) -> Option<(&Variable, u32)> {
    let globals = source.code().globals();
    let start =
        |global: &Variable| source.address(Var(globals.element_offset(global).unwrap_or(0) as u32));
    let global = globals[..globals.partition_point(|it| start(it) <= address)].last()?;
    (address < source.globals_end()).then(|| (global, address - start(global)))
}

/// What the instructions of one function say about their operands and results.
#[derive(Clone, Copy)]
pub struct Typing<'a> {
    pub source: &'a Verified,
    pub id: FuncId,
}

impl Typing<'_> {
    /// What operand `index` of `insts[0]` must be. The instructions after it follow.
    pub fn operand(self, insts: &[Inst], index: usize) -> Option<Holds> {
        let code = self.source.code();
        match (insts[0].kind, index) {
            (Kind::Op(op), _) => Some(Holds::Number(op.operands()[index])),
            (Kind::Load(_) | Kind::Store(_) | Kind::Check | Kind::Field(_) | Kind::Bytes(_), 0)
            | (Kind::Pass | Kind::Return, 1)
            | (Kind::Related, _) => Some(Holds::Object),
            (Kind::Store(element), 2) => Some(Holds::Number(element.scalar)),
            (Kind::Write(address), _) => self.global(address),
            (Kind::Return, _) => code.functions[self.id.index()].result.map(Holds::first_word),
            (Kind::Pass, _) => argument(code, insts),
            (Kind::Move, _) | (Kind::Select, 1..) => None,
            _ => Some(Holds::INTEGER),
        }
    }

    /// What `inst` gives, unless it only copies.
    pub fn result(self, inst: &Inst) -> Option<Holds> {
        let code = self.source.code();
        match inst.kind {
            Kind::Op(op) => Some(Holds::Number(op.result())),
            Kind::Load(element) => Some(Holds::Number(element.scalar)),
            Kind::Read(address) => self.global(address),
            Kind::Call(id) => code.functions[id.index()].result.map(Holds::first_word),
            Kind::Outside(Outside::Import(id)) => {
                code.imports[id.index()].result.map(Holds::first_word)
            }
            Kind::Outside(Outside::Primitive(primitive)) => primitive.result().map(on_stack),
            Kind::Field(_) | Kind::Bytes(_) | Kind::Returned | Kind::Outside(_) => {
                Some(Holds::Object)
            }
            Kind::Param(word) => {
                let params = code.params(&code.functions[self.id.index()]).iter();
                let mut words = params.flat_map(|param| {
                    let object = matches!(param.shape, Shape::Pointer(..)).then_some(Holds::Object);
                    [Holds::first_word(param.shape)].into_iter().chain(object)
                });
                words.nth(word as usize)
            }
            _ => None,
        }
    }

    fn global(self, address: u32) -> Option<Holds> {
        global_at(self.source, address).map(|(global, _)| Holds::first_word(global.shape))
    }

    /// What each register holds: what is `declared`, or else what its uses and its copies' say.
    pub fn registers(self, function: &Function, declared: &[Holds]) -> Vec<Holds> {
        let (mut uses, mut known) = (Vec::new(), Vec::from_iter(declared.iter().copied().zip(0..)));
        let mut copies = vec![Vec::new(); function.regs as usize];
        for block in &function.blocks {
            for (at, inst) in block.insts.iter().enumerate() {
                known.extend(self.result(inst).zip(inst.dst.map(|dst| dst.index())));
                for (index, reg) in inst.args.iter().map(|arg| arg.reg()).enumerate() {
                    let Some(reg) = reg.map(|reg| reg.index()) else { continue };
                    match (self.operand(&block.insts[at..], index), inst.dst) {
                        (Some(holds), _) => uses.push((holds, reg)),
                        (None, Some(dst)) => {
                            copies[reg].push(dst.index());
                            copies[dst.index()].push(reg);
                        }
                        (None, None) => {}
                    }
                }
            }
        }
        known.extend(uses);
        spread(known, &copies)
    }
}

/// Gives each register the first thing `known` about it, or about the nearest of its `copies`.
fn spread(known: Vec<(Holds, usize)>, copies: &[Vec<usize>]) -> Vec<Holds> {
    // The engine's check depends on objects being found, so they spread first.
    let (objects, numbers): (VecDeque<_>, _) =
        known.into_iter().partition(|it| it.0 == Holds::Object);
    let mut registers = vec![None; copies.len()];
    for mut pending in [objects, numbers] {
        while let Some((holds, reg)) = pending.pop_front() {
            if registers[reg].is_none() {
                registers[reg] = Some(holds);
                pending.extend(copies[reg].iter().map(|&copy| (holds, copy)));
            }
        }
    }
    registers.into_iter().map(|holds| holds.unwrap_or(Holds::INTEGER)).collect()
}

/// The type of the parameter that the `Pass` at the start of `insts` is for.
fn argument(code: &Code, insts: &[Inst]) -> Option<Holds> {
    let later = insts[1..].iter().position(|inst| inst.kind != Kind::Pass)?;
    match insts[1 + later].kind {
        Kind::Call(id) => {
            let param = code.params(&code.functions[id.index()]).iter().nth_back(later)?;
            Some(Holds::first_word(param.shape))
        }
        Kind::Outside(Outside::Import(id)) => {
            Some(Holds::first_word(*code.imports[id.index()].params.iter().nth_back(later)?))
        }
        Kind::Outside(Outside::Primitive(primitive)) => {
            Some(on_stack(*primitive.params().iter().nth_back(later)?))
        }
        _ => None,
    }
}

fn on_stack(ty: Type) -> Holds {
    match ty {
        Type::Float => Holds::Number(Scalar::F32),
        Type::Double => Holds::Number(Scalar::F64),
        _ => Holds::INTEGER,
    }
}
