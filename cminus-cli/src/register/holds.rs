//! What registers and constants hold. In register code they are all just words.

use cminus_engine::ir::{Function, Inst, Kind, Named, Object, Outside};
use cminus_runtime::memory::address;
use cminus_runtime::{Code, FuncId, Primitive, Scalar, Shape, Type, Verified};
use std::collections::VecDeque;

/// An integer of any width, since each is sign-extended.
pub const INTEGER: Scalar = Scalar::I64;

/// `a` or `a+8`, if `word` is an address in a global array; `&f`, if it is a function's.
pub fn symbol(word: u64, source: &Verified) -> Option<String> {
    let code = source.code();
    if let Some(id) = address::function_at(word).map(FuncId) {
        return source.function_type(id).map(|_| format!("&{}", code.functions[id.index()].name));
    }
    let Named { object: Object::Global(var), extent, start } = Named::global(word, source)? else {
        return None;
    };
    let name = &code.variables[var.index()].name;
    match start {
        0 => Some(name.to_string()),
        _ => (start.abs() <= extent.size.into()).then(|| format!("{name}{start:+}")),
    }
}

/// The text for `word`, which holds a `scalar`.
pub fn show(word: u64, scalar: Scalar, source: &Verified) -> String {
    match symbol(word, source) {
        Some(symbol) if !scalar.is_float() => symbol,
        _ if scalar == Scalar::Pointer && word == 0 => "null".into(),
        _ => scalar.show(word).to_string(),
    }
}

/// What the instructions of one function say about their operands and results.
#[derive(Clone, Copy)]
pub struct Typing<'a> {
    pub source: &'a Verified,
    pub id: FuncId,
}

impl Typing<'_> {
    /// What operand `index` of `insts[0]` must be. The instructions after it follow.
    pub fn operand(self, insts: &[Inst], index: usize) -> Option<Scalar> {
        let code = self.source.code();
        match (insts[0].kind, index) {
            (Kind::Op(op), _) => Some(op.operands()[index]),
            (Kind::Load(_) | Kind::Store(_) | Kind::Index(_) | Kind::CallPointer(_), 0) => {
                Some(Scalar::Pointer)
            }
            (Kind::Store(access), 2) => Some(access.scalar),
            (Kind::Write(var), _) => Some(code.variables[var.index()].shape.scalar()),
            (Kind::Return, _) => code.functions[self.id.index()].result.map(Shape::scalar),
            (Kind::Pass, _) => argument(code, insts),
            (Kind::Move, _) | (Kind::Select, 1..) => None,
            _ => Some(INTEGER),
        }
    }

    /// What `inst` gives, unless it only copies.
    pub fn result(self, inst: &Inst) -> Option<Scalar> {
        let code = self.source.code();
        match inst.kind {
            Kind::Op(op) => Some(op.result()),
            Kind::Load(access) => Some(access.scalar),
            Kind::Read(var) => Some(code.variables[var.index()].shape.scalar()),
            Kind::Index(_) | Kind::Begin(_) => Some(Scalar::Pointer),
            Kind::Call(id) => code.functions[id.index()].result.map(Shape::scalar),
            Kind::CallPointer(id) => code.signatures[id.index()].result,
            Kind::Outside(Outside::Import(id)) => {
                code.imports[id.index()].result.map(Shape::scalar)
            }
            Kind::Outside(Outside::Primitive(
                Primitive::Allocate | Primitive::Reallocate | Primitive::Alloca,
            )) => Some(Scalar::Pointer),
            Kind::Outside(Outside::Primitive(primitive)) => primitive.result().map(on_stack),
            Kind::Param(number) => {
                Some(code.params(&code.functions[self.id.index()])[number as usize].shape.scalar())
            }
            _ => None,
        }
    }

    /// What each register holds: what is `declared`, or else what its uses and its copies' say.
    pub fn registers(self, function: &Function, declared: &[Scalar]) -> Vec<Scalar> {
        let mut known = VecDeque::from_iter(declared.iter().copied().zip(0..));
        let mut uses = Vec::new();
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
fn spread(mut known: VecDeque<(Scalar, usize)>, copies: &[Vec<usize>]) -> Vec<Scalar> {
    let mut registers = vec![None; copies.len()];
    while let Some((holds, reg)) = known.pop_front() {
        if registers[reg].is_none() {
            registers[reg] = Some(holds);
            known.extend(copies[reg].iter().map(|&copy| (holds, copy)));
        }
    }
    registers.into_iter().map(|holds| holds.unwrap_or(INTEGER)).collect()
}

/// The type of the parameter that the `Pass` at the start of `insts` is for.
fn argument(code: &Code, insts: &[Inst]) -> Option<Scalar> {
    let later = insts[1..].iter().position(|inst| inst.kind != Kind::Pass)?;
    Some(match insts[1 + later].kind {
        Kind::Call(id) => {
            code.params(&code.functions[id.index()]).iter().nth_back(later)?.shape.scalar()
        }
        Kind::CallPointer(id) => *code.signatures[id.index()].params.iter().nth_back(later)?,
        Kind::Outside(Outside::Import(id)) => {
            code.imports[id.index()].params.iter().nth_back(later)?.scalar()
        }
        Kind::Outside(Outside::Primitive(primitive)) => {
            on_stack(*primitive.params().iter().nth_back(later)?)
        }
        _ => return None,
    })
}

fn on_stack(ty: Type) -> Scalar {
    match ty {
        Type::Float => Scalar::F32,
        Type::Double => Scalar::F64,
        _ => INTEGER,
    }
}
