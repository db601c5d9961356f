//! Finds the registers that need not be whole words, so that an `int` is not widened and a
//! `double` is not moved to an integer register every time round a loop.

use crate::ir::{Function, Inst, Kind, Operand, Outside};
use cminus_runtime::{FuncId, Op, Shape, Type as StackType, Verified};
use cranelift_codegen::ir::Type;
use cranelift_codegen::ir::types::{F32, F64, I32, I64};

/// Types travel against the order of the code only through loops, which rarely takes many passes.
const MAX_PASSES: usize = 12;

pub fn of(ty: StackType) -> Type {
    match ty {
        StackType::Int => I32,
        StackType::Float => F32,
        StackType::Double => F64,
        StackType::Long => I64,
    }
}

/// Whether a value of type `ty` can stand for `word`.
pub fn fits(word: u64, ty: Type) -> bool {
    match ty {
        I32 => i32::try_from(word as i64).is_ok(),
        F32 => u32::try_from(word).is_ok(),
        _ => true,
    }
}

pub struct Declarations<'a>(pub &'a Verified);

impl Declarations<'_> {
    /// For each register, a type that holds every word that it is given.
    pub fn infer(&self, function: &Function, id: FuncId) -> Vec<Type> {
        let params = self.0.code().params(&self.0.code().functions[id.index()]);
        let params = Vec::from_iter(params.iter().map(|param| of(param.shape.on_stack())));
        let mut types = vec![None; function.regs as usize];
        for pass in 0..MAX_PASSES {
            let mut changed = false;
            for (inst, dst) in function.insts().filter_map(|inst| Some((inst, inst.dst?))) {
                // At first a constant decides nothing, since it may be a number of any type.
                let Some(made) = self.result(inst, &params, &types, pass > 1) else { continue };
                let joined =
                    types[dst.index()].map_or(made, |known| if known == made { made } else { I64 });
                changed |= types[dst.index()].replace(joined) != Some(joined);
            }
            if !changed && pass > 1 {
                return types.into_iter().map(|ty| ty.unwrap_or(I64)).collect();
            }
        }
        vec![I64; types.len()]
    }

    fn result(
        &self,
        inst: &Inst,
        params: &[Type],
        types: &[Option<Type>],
        is_late: bool,
    ) -> Option<Type> {
        let (code, own) = (self.0.code(), types[inst.dst?.index()]);
        let common = |operands: &[Operand], likely: Option<Type>| {
            let known = operands
                .iter()
                .filter_map(|operand| types[operand.reg()?.index()])
                .reduce(|a, b| if a == b { a } else { I64 });
            let ty = known.or(likely).or(is_late.then_some(I32))?;
            Some(
                if operands
                    .iter()
                    .all(|operand| !matches!(*operand, Operand::Const(word) if !fits(word, ty)))
                {
                    ty
                } else {
                    I64
                },
            )
        };
        let returned = |shape: Option<Shape>| shape.map(|shape| of(shape.on_stack()));
        match inst.kind {
            Kind::Move => common(&inst.args, own),
            Kind::Select => common(&inst.args[1..], own),
            Kind::Op(Op::LAnd) if matches!(inst.args[1], Operand::Const(..0x8000_0000)) => {
                Some(I32)
            }
            Kind::Op(Op::LAnd | Op::LOr | Op::LXor) => {
                common(&inst.args, None).map(|ty| if ty == I32 { I32 } else { I64 })
            }
            Kind::Op(op) => Some(of(op.result().on_stack())),
            Kind::Load(access) => Some(of(access.scalar.on_stack())),
            Kind::Read(var) => Some(of(code.globals()[var.index()].shape.on_stack())),
            Kind::Param(word) => Some(params[word as usize]),
            Kind::Call(id) => returned(code.functions[id.index()].result),
            Kind::CallPointer(id) => {
                code.signatures[id.index()].result.map(|scalar| of(scalar.on_stack()))
            }
            Kind::Outside(Outside::Import(id)) => returned(code.imports[id.index()].result),
            Kind::Outside(Outside::Primitive(primitive)) => primitive.result().map(of),
            _ => Some(I64),
        }
    }
}
