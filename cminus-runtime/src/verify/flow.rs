//! Follows every path through a function, with types in place of values.

use super::{Stack, Stacks, VerifyError};
use crate::Type::{self, Double, Float, Int, Long};
use crate::{Code, FuncId, Function, Home, Instr, Label, Shape, Var, math};
use alloc::{format, string::String, string::ToString, vec, vec::Vec};

/// Fills in `before` for the instructions of `function`, and gives its largest stack depth.
pub fn check(
    code: &Code,
    function: &Function,
    before: &mut [Option<Stack>],
    stacks: &mut Stacks,
) -> Result<u32, VerifyError> {
    let mut flow = Flow { code, function, before, stacks, stack: Stack::EMPTY, pending: vec![] };
    let mut deepest = 0;
    flow.reach(Label(function.instrs.start))?;
    while let Some(at) = flow.pending.pop() {
        flow.visit(at).map_err(|message| VerifyError { message, at: Some(at) })?;
        deepest = deepest.max(flow.stacks.depth(flow.stack));
    }
    Ok(deepest)
}

struct Flow<'a> {
    code: &'a Code,
    function: &'a Function,
    before: &'a mut [Option<Stack>],
    stacks: &'a mut Stacks,
    stack: Stack,
    pending: Vec<Label>,
}

type Checked<T = ()> = Result<T, String>;

impl<'a> Flow<'a> {
    fn visit(&mut self, at: Label) -> Checked {
        let (code, instr) = (self.code, self.code.instrs[at.index()]);
        self.stack = self.before[at.index()].unwrap_or(Stack::EMPTY);
        self.apply(instr).map_err(|problem| format!("`{}` {problem}", instr.mnemonic()))?;
        code.targets(instr).try_for_each(|target| self.reach(target))?;
        if instr.falls_through() { self.reach(Label(at.0 + 1)) } else { Ok(()) }
    }

    /// Notes that control comes to `at` with the current stack.
    fn reach(&mut self, at: Label) -> Checked {
        let Function { name, instrs, .. } = self.function;
        if at.0 == instrs.end {
            let ends_program = name.is_empty();
            return ends_program.then_some(()).ok_or_else(|| format!("`{name}` needs a `return`"));
        }
        if !instrs.contains(&at.0) {
            return Err("a jump may not leave its function".into());
        }
        match self.before[at.index()].replace(self.stack) {
            None => self.pending.push(at),
            Some(other) if other == self.stack => {}
            Some(other) => {
                let [here, there] = [self.stack, other].map(|stack| self.stacks.depth(stack));
                return Err(if here == there {
                    "two paths meet after this with different types on the stack".into()
                } else {
                    let (here, there) = (values(here), values(there));
                    format!("this leaves {here} on the stack, and meets a path that leaves {there}")
                });
            }
        }
        Ok(())
    }

    fn apply(&mut self, instr: Instr) -> Checked {
        let code = self.code;
        let of = |shape: &Shape| shape.on_stack();
        match instr {
            Instr::Push(_) => self.effect([], Some(Int)),
            Instr::PushLong(_) => self.effect([], Some(Long)),
            Instr::PushFloat(_) => self.effect([], Some(Float)),
            Instr::PushDouble(_) => self.effect([], Some(Double)),
            Instr::PushFunction(id) => self.callee(id).and_then(|_| self.effect([], Some(Long))),
            Instr::Load(var) => self.effect([], Some(self.shape(var)?.on_stack())),
            Instr::Store(var) | Instr::Clear(var) if self.is_constant(var) => {
                Err("cannot change a constant".into())
            }
            Instr::Store(var) => match self.shape(var)? {
                Shape::Array(..) => Err("cannot replace an array; `put` sets an element".into()),
                shape => self.effect([shape.on_stack()], None),
            },
            Instr::Clear(var) => match self.shape(var)? {
                Shape::Array(..) => Ok(()),
                _ => Err("needs an array".into()),
            },
            Instr::Dup => self.effect([], Some(self.peek(1, |_| true)?)),
            Instr::Pop => self.effect([self.peek(1, |_| true)?], None),
            Instr::Op(_) | Instr::Primitive(_) if needs_math(instr) && !math::AVAILABLE => {
                Err("needs the feature `std` or `libm`".into())
            }
            Instr::Op(op) => {
                let operands = op.operands().iter().map(|operand| operand.on_stack());
                self.effect(operands, Some(op.result().on_stack()))
            }

            Instr::Index(stride) if stride > i32::MAX as u32 => Err("has too long a stride".into()),
            Instr::Index(_) => self.effect([Long, self.peek(1, is_integer)?], Some(Long)),
            Instr::Member(_) => self.effect([Long], Some(Long)),
            Instr::Bound(_) => self.peek(1, is_integer).map(drop),
            Instr::Get(scalar) => self.effect([Long], Some(scalar.on_stack())),
            Instr::Put(scalar) => self.effect([Long, scalar.on_stack()], None),

            Instr::Jump(_) => Ok(()),
            Instr::JumpIf(_) | Instr::JumpUnless(_) => self.effect([Int], None),
            Instr::Switch(table) => {
                code.tables.get(table.index()).ok_or("has no cases")?;
                self.effect([self.peek(1, is_integer)?], None)
            }
            Instr::Call(id) => {
                let callee = self.callee(id)?;
                let params = code.params(callee).iter().map(|param| of(&param.shape));
                self.effect(params, callee.result.as_ref().map(of))
            }
            Instr::CallPointer(id) => {
                let signature = code.signatures.get(id.index()).ok_or("has no signature")?;
                self.effect(signature.params.iter().map(|param| param.on_stack()), None)?;
                self.effect([Long], signature.result.map(|result| result.on_stack()))
            }
            Instr::CallImport(id) => {
                let import = code.imports.get(id.index()).ok_or("names no import")?;
                self.effect(import.params.iter().map(of), import.result.as_ref().map(of))
            }
            Instr::Return => self.effect(self.function.result.as_ref().map(of), None),
            Instr::Primitive(primitive) => {
                self.effect(primitive.params().iter().copied(), primitive.result())
            }
        }
    }

    /// Pops `needs`, which lists the deepest first, and pushes `result`.
    fn effect(
        &mut self,
        needs: impl IntoIterator<Item = Type, IntoIter: DoubleEndedIterator + ExactSizeIterator>,
        result: Option<Type>,
    ) -> Checked {
        let needs = needs.into_iter();
        let (count, start) = (needs.len() as u32, self.stack);
        for need in needs.rev() {
            match self.stacks.pop(self.stack) {
                Some((rest, found)) if found == need => self.stack = rest,
                Some((_, found)) => return Err(format!("needs {need}, but finds {found}")),
                None => return Err(too_few(count, self.stacks.depth(start))),
            }
        }
        if let Some(result) = result {
            self.stack = self.stacks.push(self.stack, result);
        }
        Ok(())
    }

    /// The type of the `nth` value from the top, for an instruction that takes several types.
    fn peek(&self, nth: u32, suits: fn(Type) -> bool) -> Checked<Type> {
        match self.stacks.types(self.stack).nth(nth as usize - 1) {
            Some(found) if suits(found) => Ok(found),
            Some(found) => Err(format!("cannot work on {found}")),
            None => Err(too_few(nth, self.stacks.depth(self.stack))),
        }
    }

    fn callee(&self, id: FuncId) -> Checked<&'a Function> {
        let callee = self.code.functions.get(id.index()).filter(|callee| !callee.name.is_empty());
        callee.ok_or_else(|| "names no function".into())
    }

    fn is_constant(&self, var: Var) -> bool {
        self.code.globals().get(var.index()).is_some_and(|global| global.home == Home::Constant)
    }

    fn shape(&self, var: Var) -> Checked<Shape> {
        let visible =
            var.index() < self.code.globals().len() || self.function.variables.contains(&var.0);
        let shape = visible.then(|| self.code.variables[var.index()].shape);
        shape.ok_or_else(|| "names a variable of another function".into())
    }
}

fn needs_math(instr: Instr) -> bool {
    instr == Instr::Fma || matches!(instr, Instr::Op(op) if op.is_math())
}

fn is_integer(ty: Type) -> bool {
    matches!(ty, Int | Long)
}

fn too_few(needed: u32, found: u32) -> String {
    format!("needs {}, the stack has {}", values(needed), number(found))
}

fn values(count: u32) -> String {
    match count {
        0 => "nothing".into(),
        1 => "one value".into(),
        _ => format!("{} values", number(count)),
    }
}

fn number(count: u32) -> String {
    let word = ["none", "one", "two", "three", "four"].get(count as usize);
    word.map_or_else(|| count.to_string(), |word| word.to_string())
}
