//! Checks register code before an engine trusts it, so that a fault in the translator or the
//! optimiser can give a wrong result, but cannot break memory safety.
//!
//! Every access is checked at run time against its object. So what must hold is that an object is
//! never forged, and is only used with the size of element that it was made with.

use crate::ir::{self, Function, Inst, Kind, Operand, Outside, Program, Reg};
use cminus_runtime::{Shape, Type, Value, Var, Verified};
use rustc_hash::FxHashSet;

/// Panics if `program`, which was made from `source`, is not safe to run.
pub fn check(program: &Program, source: &Verified) {
    let globals = source.code().globals().iter().zip((0..).map(Var));
    let numbers = globals.filter(|(global, _)| matches!(global.shape, Shape::Scalar(_)));
    let numbers = numbers.map(|(_, var)| source.address(var)).collect();
    let checker = Checker { program, source, numbers };
    for (function, definition) in program.functions.iter().zip(source.code().functions.iter()) {
        assert!(checker.function(function).is_some(), "cminus mistranslated `{}`", definition.name);
    }
}

struct Checker<'a> {
    program: &'a Program,
    source: &'a Verified,
    /// The addresses of the global numbers.
    numbers: Vec<u32>,
}

/// Operands that must be objects, each with the size of its elements.
type Demands = Vec<(Operand, u32)>;

impl Checker<'_> {
    fn function(&self, function: &Function) -> Option<()> {
        let (mut demands, mut definitions) = (Demands::new(), Vec::new());
        for block in &function.blocks {
            let ways = match block.insts.last()?.kind {
                Kind::Return => 0,
                Kind::Jump => 1,
                Kind::Branch(_) => 2,
                Kind::Switch(table) => 1 + self.program.tables.get(table as usize)?.len(),
                _ => return None,
            };
            require(
                block.targets.len() == ways
                    && block.targets.iter().all(|&to| to < function.blocks.len()),
            )?;
            for (index, inst) in block.insts.iter().enumerate() {
                require(inst.reads().chain(inst.dst).all(|reg| reg.0 < function.regs))?;
                self.demands(function, inst, &block.insts[..index], &mut demands)?;
                definitions.extend(inst.dst.map(|dst| (dst, inst, block.insts[..index].last())));
            }
        }
        if demands.iter().any(|demand| demand.0.reg().is_some()) {
            definitions.sort_unstable_by_key(|it| it.0);
        }

        let mut seen = FxHashSet::default();
        while let Some((operand, size)) = demands.pop() {
            let reg: Reg = match operand {
                Operand::Reg(reg) => reg,
                Operand::Const(object) => {
                    let Value { base, len, .. } = ir::pointer(0, object);
                    let end = u64::from(base) + u64::from(len) * u64::from(size);
                    require(
                        len == 0
                            || base >= self.source.address(Var(0))
                                && end <= self.program.arrays.end.into(),
                    )?;
                    continue;
                }
            };
            if !seen.insert((reg, size)) {
                continue;
            }
            let own = definitions[definitions.partition_point(|it| it.0 < reg)..].iter();
            for &(_, inst, previous) in own.take_while(|it| it.0 == reg) {
                self.makes_object(function, inst, previous, size, &mut demands)?;
            }
        }
        Some(())
    }

    fn demands(
        &self,
        function: &Function,
        inst: &Inst,
        before: &[Inst],
        demands: &mut Demands,
    ) -> Option<()> {
        let passed = || {
            &before[before.iter().rposition(|it| it.kind != Kind::Pass).map_or(0, |at| at + 1)..]
        };
        let mut pointers = |types: &mut dyn Iterator<Item = Type>| {
            let sizes = passed().iter().zip(types).filter_map(|(pass, ty)| match ty {
                Type::Pointer(size) => Some((*pass.args.get(1)?, size)),
                _ => None,
            });
            demands.extend(sizes);
        };
        match inst.kind {
            Kind::Read(address) | Kind::Write(address) => {
                _ = self.numbers.binary_search(&address).ok()?
            }
            Kind::Load(element) | Kind::Store(element) => {
                require(element.offset.checked_add(element.scalar.size())? <= element.stride)?;
                demands.push((inst.args[0], element.stride));
            }
            Kind::Return => {
                demands.extend(function.returned_object.map(|size| (inst.args[1], size)))
            }
            Kind::Call(callee) => {
                let params = &self.program.functions.get(callee.index())?.params;
                let words = || passed().iter().flat_map(|pass| pass.args.iter().copied());
                require(words().count() == params.len())?;
                demands
                    .extend(words().zip(params).filter_map(|(word, size)| Some((word, (*size)?))));
            }
            Kind::Outside(Outside::Primitive(primitive)) => {
                pointers(&mut primitive.params().iter().copied())
            }
            Kind::Outside(Outside::Narrow) => pointers(&mut [Type::Pointer(1)].into_iter()),
            Kind::Outside(Outside::Clear(size)) => pointers(&mut [Type::Pointer(size)].into_iter()),
            Kind::Outside(Outside::Import(id)) => {
                let params =
                    self.source.code().imports.get(id.index()).map_or(&[][..], |it| &it.params);
                pointers(&mut params.iter().map(|param| param.on_stack()));
            }
            _ => {}
        }
        Some(())
    }

    fn makes_object(
        &self,
        function: &Function,
        inst: &Inst,
        previous: Option<&Inst>,
        size: u32,
        demands: &mut Demands,
    ) -> Option<()> {
        let made = match (inst.kind, previous.map(|it| it.kind)) {
            (Kind::Move | Kind::Select, _) => {
                demands.extend(inst.args.iter().rev().take(2).map(|&arg| (arg, size)));
                size
            }
            (Kind::Field(member), _) => {
                let end = u64::from(member.offset) + u64::from(member.size) * u64::from(member.len);
                demands.push((inst.args[0], member.of));
                require(end <= member.of.into()).map(|()| member.size)?
            }
            (Kind::Bytes(element), _) => {
                demands.push((inst.args[0], element));
                1
            }
            (Kind::Param(index), _) => (*function.params.get(index as usize)?)?,
            (Kind::Returned, Some(Kind::Call(callee))) => {
                self.program.functions[callee.index()].returned_object?
            }
            (Kind::Outside(Outside::Allocate(element, _)), _) => element,
            (Kind::Outside(Outside::Narrow), _) => 1,
            _ => return None,
        };
        require(made == size)
    }
}

fn require(holds: bool) -> Option<()> {
    holds.then_some(())
}
