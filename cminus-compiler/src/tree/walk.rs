//! The tree-walking interpreter.

use super::{
    Callee, Effect, Expr, FuncId, Home, Label, Scalar, State, Stmt, Type, Unit, Var, evaluate,
};
use crate::Span;
use cminus_runtime::native::Run;
use cminus_runtime::{Console, Host, ImportId, MAX_DEPTH, Memory, Trap, TrapKind, Value, World};

/// Runs a program with no imports; `None` if it is a library. Each statement costs a unit of fuel.
pub fn walk(unit: &Unit, console: &mut dyn Console, fuel: i64) -> Option<Result<i32, Trap>> {
    let entry = unit.entry?;
    let (mut memory, mut host) = (Memory::default(), ConsoleOnly(console));
    let world = World { memory: &mut memory, host: &mut host, fuel, max_depth: MAX_DEPTH };
    let (values, stack) = (vec![Value::default(); unit.variables.len()], &Run::new(&[]));
    let locals = unit.functions.iter().map(|function| locals(&function.params, &function.body));
    let locals = &locals.collect::<Vec<_>>();
    let mut walker = Walker { unit, locals, stack, world, values, depth: 0 };
    let outcome = walker.load().and_then(|()| walker.call(entry, Vec::new(), unit[entry].span));
    let flushed = host.0.flush().map_err(|error| (error.into(), unit[entry].end));
    Some(match outcome.and_then(|result| flushed.map(|()| result)) {
        Ok(result) => Ok(result.word as i32),
        Err((TrapKind::Exit(result), _)) => Ok(result),
        Err((kind, span)) => Err(Trap::new(kind, unit.position(span).unwrap_or_default(), None)),
    })
}

struct ConsoleOnly<'a>(&'a mut dyn Console);

impl Host for ConsoleOnly<'_> {
    fn console(&mut self) -> &mut dyn Console {
        self.0
    }

    fn call(&mut self, _: ImportId, _: &[Value], _: &mut Memory) -> Result<u64, TrapKind> {
        Err(TrapKind::ImportFailed)
    }
}

/// The parameters, variables and temporaries of a function.
fn locals(params: &[Var], body: &[Stmt]) -> Vec<Var> {
    let mut locals = params.to_vec();
    Stmt::each(body, &mut |stmt| {
        if let Stmt::Declare(var, _) = stmt {
            locals.push(*var);
        }
    });
    Stmt::each_expr(body, &mut |expr| {
        if let super::ExprKind::Let(var, ..) = expr.kind {
            locals.push(var);
        }
    });
    locals
}

struct Walker<'a> {
    unit: &'a Unit,
    locals: &'a [Vec<Var>],
    /// Moves the walker's own recursion to a larger stack when it needs one.
    stack: &'a Run,
    world: World<'a>,
    /// The value of each variable. A call saves those of its function, and puts them back.
    values: Vec<Value>,
    depth: u32,
}

type Walked<T> = Result<T, (TrapKind, Span)>;

/// How a statement ended.
#[derive(Clone, Copy, PartialEq)]
enum Flow {
    Next,
    Break(Label),
    Continue(Label),
    Return(Value),
}

impl Walker<'_> {
    fn load(&mut self) -> Walked<()> {
        let unit = self.unit;
        let globals = || unit.variables.iter().enumerate().filter(|it| it.1.home == Home::Global);
        let size = |layout| unit.size_of(layout).next_multiple_of(8);
        let end = 8 + globals().filter_map(|it| it.1.object.as_ref()).map(size).sum::<u32>();
        *self.world.memory = Memory::new(end).map_err(|kind| (kind, Span::default()))?;
        let mut base = 8;
        for (index, global) in globals() {
            let Some(layout) = &global.object else {
                self.values[index] = Value::number(global.image.read(0, global.ty.scalar()));
                continue;
            };
            for (offset, bytes) in global.image.runs() {
                let start = (base + offset) as usize;
                self.world.memory.bytes_mut()[start..][..bytes.len()].copy_from_slice(bytes);
            }
            self.values[index] = Value::pointer(base, layout.len());
            base += size(layout);
        }
        Ok(())
    }

    fn call(&mut self, id: FuncId, args: Vec<Value>, span: Span) -> Walked<Value> {
        let (unit, locals, stack) = (self.unit, &self.locals[id.index()], self.stack);
        if stack.is_deep(self.depth) {
            let deeper = stack.at(0, 0).deeper(self.depth, || Ok(self.call(id, args, span)));
            return deeper.unwrap_or(Err((TrapKind::StackOverflow, span)));
        }
        let saved: Vec<_> = locals.iter().map(|var| self.values[var.index()]).collect();
        let memory_top = self.world.memory.top;
        for &var in locals {
            if let Some(layout) = &unit[var].object {
                let base = self.world.memory.allocate(unit.size_of(layout).into());
                self.values[var.index()] =
                    Value::pointer(base.map_err(|it| (it, span))?, layout.len());
            }
        }
        unit[id].params.iter().zip(args).for_each(|(var, arg)| self.values[var.index()] = arg);
        self.depth += 1;
        let flow = self.list(&unit[id].body, span);
        // A trap in the library has the position of the call.
        let flow =
            flow.map_err(|(kind, at)| (kind, if at.file == Span::LIBRARY { span } else { at }))?;
        self.depth -= 1;
        self.world.memory.top = memory_top;
        locals.iter().zip(saved).for_each(|(var, value)| self.values[var.index()] = value);
        Ok(if let Flow::Return(result) = flow { result } else { Value::default() })
    }

    /// Runs `list`. Fuel that runs out in it is reported at `span`.
    fn list(&mut self, list: &[Stmt], span: Span) -> Walked<Flow> {
        if self.world.fuel <= 0 {
            return Err((TrapKind::OutOfFuel, span));
        }
        self.world.fuel -= 1 + list.len() as i64;
        for stmt in list {
            match self.stmt(stmt, span)? {
                Flow::Next => {}
                jump => return Ok(jump),
            }
        }
        Ok(Flow::Next)
    }

    fn stmt(&mut self, stmt: &Stmt, span: Span) -> Walked<Flow> {
        match stmt {
            Stmt::Declare(var, Some(value)) => self.values[var.index()] = self.eval(value)?,
            Stmt::Declare(var, None) => self.clear(*var),
            Stmt::Expr(expr) => _ = self.eval(expr)?,
            Stmt::Block(label, body) => match self.list(body, span)? {
                Flow::Break(to) if Some(to) == *label => {}
                flow => return Ok(flow),
            },
            Stmt::If(arms, otherwise) => {
                for (condition, body) in arms {
                    if self.eval(condition)?.word != 0 {
                        return self.list(body, condition.span);
                    }
                }
                return self.list(otherwise, span);
            }
            Stmt::Loop(label, condition, body) => {
                while condition.as_ref().map_or(Ok(1), |it| self.eval(it).map(|it| it.word))? != 0 {
                    match self.list(body, condition.as_ref().map_or(span, |it| it.span))? {
                        Flow::Next => {}
                        Flow::Continue(to) if to == *label => {}
                        Flow::Break(to) if to == *label => break,
                        flow => return Ok(flow),
                    }
                }
            }
            Stmt::Switch(value, arms, otherwise) => {
                let word = self.eval(value)?.word as i64;
                let arm = arms.iter().find(|arm| arm.0.contains(&word));
                return self.list(arm.map_or(otherwise, |arm| &arm.1), value.span);
            }
            Stmt::Break(label, _) => return Ok(Flow::Break(*label)),
            Stmt::Continue(label, _) => return Ok(Flow::Continue(*label)),
            Stmt::Return(None, _) => return Ok(Flow::Return(Value::default())),
            Stmt::Return(Some(result), _) => return self.eval(result).map(Flow::Return),
        }
        Ok(Flow::Next)
    }

    fn eval(&mut self, expr: &Expr) -> Walked<Value> {
        evaluate(expr, self.unit, self)
    }

    fn clear(&mut self, var: Var) {
        match &self.unit[var].object {
            Some(layout) => {
                self.world.clear(self.values[var.index()].base, self.unit.size_of(layout).into());
            }
            None => self.values[var.index()] = Value::default(),
        }
    }
}

impl State for Walker<'_> {
    type Stop = (TrapKind, Span);

    fn trap(&mut self, kind: TrapKind, span: Span) -> Self::Stop {
        (kind, span)
    }

    fn read(&mut self, var: Var, _: Span) -> Walked<Value> {
        Ok(self.values[var.index()])
    }

    fn load(&mut self, address: usize, scalar: Scalar) -> u64 {
        scalar.read(&self.world.memory.bytes()[address..])
    }

    fn perform(&mut self, effect: Effect, expr: &Expr) -> Walked<Value> {
        match effect {
            Effect::Assign(var, value) => {
                self.values[var.index()] = value;
                return Ok(value);
            }
            Effect::Clear(var) => self.clear(var),
            Effect::Store(address, scalar, word) => {
                scalar.write(&mut self.world.memory.bytes_mut()[address..], word);
            }
            Effect::Call(Callee::Function(id), args) => return self.call(id, args, expr.span),
            Effect::Call(Callee::Import(_), _) => return Err((TrapKind::ImportFailed, expr.span)),
            Effect::Call(Callee::Primitive(primitive), mut args) => {
                for (arg, source) in args.iter_mut().zip(expr.operands()) {
                    if let Type::Pointer(item) = source.ty {
                        *arg = arg.bytes(self.unit.element(item).size());
                    }
                }
                let result = primitive.run(&args, &mut self.world);
                return result.map(Value::number).map_err(|kind| (kind, expr.span));
            }
        }
        Ok(Value::default())
    }
}
