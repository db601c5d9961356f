//! The tree-walking interpreter.

use super::{Callee, Effect, Expr, FuncId, Home, Label, Scalar, State, Stmt, Unit, Var, evaluate};
use crate::{Span, large_stack};
use cminus_runtime::memory::{Extent, Global, Origin, address};
use cminus_runtime::{
    Console, Host, ImportId, MAX_DEPTH, Memory, Signature, Trap, TrapKind, World,
};
use std::collections::HashMap;

/// The walker's own recursion moves to another stack when it has used this much of one.
const STACK_SHARE: usize = 128 << 20;
const MAX_STACKS: u32 = 16;

/// Runs a program with no imports; `None` if it is a library. Each statement costs a unit of fuel.
pub fn walk(unit: &Unit, console: &mut dyn Console, fuel: i64) -> Option<Result<i32, Trap>> {
    let entry = unit.entry?;
    let mut memory = match load(unit) {
        Ok(memory) => memory,
        Err(kind) => {
            return Some(Err(Trap::new(
                kind,
                unit.position(Span::default()).unwrap_or_default(),
                None,
            )));
        }
    };
    let mut host = ConsoleOnly(console);
    let taken = unit.call_graph().by_signature.into_values().flatten();
    let mut walker = Walker {
        unit,
        outlines: &Vec::from_iter(unit.functions.iter().map(Outline::of)),
        signatures: taken.map(|id| (id, unit.signature_of(id))).collect(),
        world: World { memory: &mut memory, host: &mut host, fuel, max_depth: MAX_DEPTH },
        values: unit
            .variables
            .iter()
            .zip(0..)
            .map(|(variable, number)| first_value(variable, number))
            .collect(),
        depth: 0,
        stack_top: stack_position(),
        stacks: 1,
    };
    let outcome = walker.call(entry, Vec::new(), unit[entry].span);
    let flushed = host.0.flush().map_err(|error| (error.into(), unit[entry].end));
    Some(match outcome.and_then(|result| flushed.map(|()| result)) {
        Ok(result) => Ok(result as i32),
        Err((TrapKind::Exit(result), _)) => Ok(result),
        Err((kind, span)) => Err(Trap::new(kind, unit.position(span).unwrap_or_default(), None)),
    })
}

struct ConsoleOnly<'a>(&'a mut dyn Console);

impl Host for ConsoleOnly<'_> {
    fn console(&mut self) -> &mut dyn Console {
        self.0
    }

    fn call(&mut self, _: ImportId, _: &[u64], _: &mut Memory) -> Result<u64, TrapKind> {
        Err(TrapKind::ImportFailed)
    }
}

fn extent(unit: &Unit, variable: &super::Variable) -> Option<Extent> {
    let layout = variable.object.as_ref()?;
    let element = unit.element(layout.item).size();
    Some(Extent { size: unit.size_of(layout), element, is_writable: !variable.read_only })
}

/// Memory in which each of the tree's variables is a global, though only some have bytes.
fn load(unit: &Unit) -> Result<Memory, TrapKind> {
    let (mut globals, mut end) = (Vec::new(), 0);
    for variable in &unit.variables {
        let extent = extent(unit, variable).filter(|_| variable.home == Home::Global);
        let extent = extent.unwrap_or(Extent { size: 0, element: 0, is_writable: false });
        globals.push(Global { offset: end, extent });
        end += extent.size;
    }
    let mut memory = Memory::new(&globals)?;
    for (variable, global) in
        unit.variables.iter().zip(globals).filter(|(_, global)| global.extent.size > 0)
    {
        let bytes = &mut memory.globals_mut()[global.offset as usize..];
        for (offset, run) in variable.image.runs() {
            bytes[*offset as usize..][..run.len()].copy_from_slice(run);
        }
        for link in &variable.image.links {
            Scalar::Pointer.write(&mut bytes[link.offset as usize..], link.word());
        }
    }
    Ok(memory)
}

fn first_value(variable: &super::Variable, number: u32) -> u64 {
    match (&variable.object, variable.image.links.first()) {
        (Some(_), _) => address::of_global(number),
        (None, Some(link)) => link.word(),
        (None, None) => variable.image.read(0, variable.ty.scalar()),
    }
}

fn stack_position() -> usize {
    let local = 0_u8;
    std::hint::black_box(&raw const local).addr()
}

/// What a call needs to know of its function.
struct Outline {
    /// Its parameters, variables and temporaries.
    locals: Vec<Var>,
    /// The way from its body to each label.
    paths: HashMap<Label, Vec<Turn>>,
}

/// A statement of a list, and one of that statement's bodies.
#[derive(Clone, Copy)]
struct Turn {
    stmt: usize,
    body: usize,
}

impl Outline {
    fn of(function: &super::Function) -> Self {
        let mut outline = Self { locals: function.params.clone(), paths: HashMap::new() };
        outline.add(&function.body, &mut Vec::new());
        Stmt::each_expr(&function.body, &mut |expr| {
            if let super::ExprKind::Let(var, ..) = expr.kind {
                outline.locals.push(var);
            }
        });
        outline
    }

    fn add(&mut self, list: &[Stmt], path: &mut Vec<Turn>) {
        for (index, stmt) in list.iter().enumerate() {
            match stmt {
                Stmt::Declare(var, _) => self.locals.push(*var),
                Stmt::Label(label) => {
                    _ = self
                        .paths
                        .insert(*label, [&path[..], &[Turn { stmt: index, body: 0 }]].concat())
                }
                _ => {}
            }
            for (body, stmts) in stmt.bodies().into_iter().enumerate() {
                path.push(Turn { stmt: index, body });
                self.add(stmts, path);
                path.pop();
            }
        }
    }
}

struct Walker<'a> {
    unit: &'a Unit,
    outlines: &'a [Outline],
    /// Those of the functions that can be called through a pointer.
    signatures: HashMap<FuncId, Signature>,
    world: World<'a>,
    /// The value of each variable. A call saves those of its function, and puts them back.
    values: Vec<u64>,
    depth: u32,
    stack_top: usize,
    stacks: u32,
}

type Walked<T> = Result<T, (TrapKind, Span)>;

/// How a statement ended.
#[derive(Clone, Copy, PartialEq)]
enum Flow {
    Next,
    Break(Label),
    Continue(Label),
    Goto(Label),
    Return(u64),
}

impl Walker<'_> {
    fn call(&mut self, id: FuncId, args: Vec<u64>, span: Span) -> Walked<u64> {
        let (unit, Outline { locals, paths }) = (self.unit, &self.outlines[id.index()]);
        if self.depth >= MAX_DEPTH || self.stacks > MAX_STACKS {
            return Err((TrapKind::StackOverflow, span));
        }
        if self.stack_top.abs_diff(stack_position()) > STACK_SHARE {
            return self.call_on_new_stack(id, args, span);
        }
        let saved: Vec<_> = locals.iter().map(|var| self.values[var.index()]).collect();
        let mark = self.world.memory.mark();
        for &var in locals {
            if let Some(extent) = extent(unit, &unit[var]) {
                self.values[var.index()] =
                    self.world.memory.push(Origin::Local, extent).map_err(|kind| (kind, span))?;
            }
        }
        unit[id].params.iter().zip(args).for_each(|(var, arg)| self.values[var.index()] = arg);
        self.depth += 1;
        let mut flow = self.list(&unit[id].body, span);
        while let Ok(Flow::Goto(label)) = flow {
            flow = self.list_from(&unit[id].body, &paths[&label], span);
        }
        // A trap in the library has the position of the call.
        let flow =
            flow.map_err(|(kind, at)| (kind, if at.file == Span::LIBRARY { span } else { at }))?;
        self.depth -= 1;
        self.world.memory.release(mark);
        locals.iter().zip(saved).for_each(|(var, value)| self.values[var.index()] = value);
        Ok(if let Flow::Return(result) = flow { result } else { 0 })
    }

    fn call_on_new_stack(&mut self, id: FuncId, args: Vec<u64>, span: Span) -> Walked<u64> {
        let top = self.stack_top;
        self.stacks += 1;
        let outcome = large_stack::run(|| {
            self.stack_top = stack_position();
            self.call(id, args, span)
        });
        (self.stack_top, self.stacks) = (top, self.stacks - 1);
        outcome.unwrap_or(Err((TrapKind::StackOverflow, span)))
    }

    fn callee(&self, pointer: u64, call: &Expr) -> Result<FuncId, TrapKind> {
        let id = FuncId(address::function_at(pointer).ok_or(TrapKind::NotAFunction)?);
        let signature = self.signatures.get(&id).ok_or(TrapKind::NotAFunction)?;
        if *signature == call.expected_signature() {
            Ok(id)
        } else {
            Err(TrapKind::WrongFunctionType)
        }
    }

    /// Runs `list` from the label at the end of `path`.
    fn list_from(&mut self, list: &[Stmt], path: &[Turn], span: Span) -> Walked<Flow> {
        let (stmt, rest) = (&list[path[0].stmt], &list[path[0].stmt + 1..]);
        let flow = match stmt.bodies().get(path[0].body) {
            Some(body) => self.list_from(body, &path[1..], span)?,
            None => Flow::Next,
        };
        let flow = match (stmt, flow) {
            (Stmt::Block(Some(label), _) | Stmt::Loop(label, ..), Flow::Break(to))
                if to == *label =>
            {
                Flow::Next
            }
            (Stmt::Loop(label, ..), _) if flow == Flow::Next || flow == Flow::Continue(*label) => {
                self.stmt(stmt, span)?
            }
            _ => flow,
        };
        if flow == Flow::Next { self.list(rest, span) } else { Ok(flow) }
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
            Stmt::Declare(var, None) => self.clear(*var).map_err(|kind| (kind, span))?,
            Stmt::Label(_) => {}
            Stmt::Goto(label, _) => return Ok(Flow::Goto(*label)),
            Stmt::Expr(expr) => _ = self.eval(expr)?,
            Stmt::Block(label, body) => match self.list(body, span)? {
                Flow::Break(to) if Some(to) == *label => {}
                flow => return Ok(flow),
            },
            Stmt::If(arms, otherwise) => {
                for (condition, body) in arms {
                    if self.eval(condition)? != 0 {
                        return self.list(body, condition.span);
                    }
                }
                return self.list(otherwise, span);
            }
            Stmt::Loop(label, condition, body) => {
                while condition.as_ref().map_or(Ok(1), |it| self.eval(it))? != 0 {
                    match self.list(body, condition.as_ref().map_or(span, |it| it.span))? {
                        Flow::Next => {}
                        Flow::Continue(to) if to == *label => {}
                        Flow::Break(to) if to == *label => break,
                        flow => return Ok(flow),
                    }
                }
            }
            Stmt::Switch(value, arms, otherwise) => {
                let word = self.eval(value)? as i64;
                let arm = arms.iter().find(|arm| arm.0.contains(&word));
                return self.list(arm.map_or(otherwise, |arm| &arm.1), value.span);
            }
            Stmt::Break(label, _) => return Ok(Flow::Break(*label)),
            Stmt::Continue(label, _) => return Ok(Flow::Continue(*label)),
            Stmt::Return(None, _) => return Ok(Flow::Return(0)),
            Stmt::Return(Some(result), _) => return self.eval(result).map(Flow::Return),
        }
        Ok(Flow::Next)
    }

    fn eval(&mut self, expr: &Expr) -> Walked<u64> {
        evaluate(expr, self.unit, self)
    }

    fn clear(&mut self, var: Var) -> Result<(), TrapKind> {
        match &self.unit[var].object {
            Some(layout) => {
                self.world.clear(self.values[var.index()], self.unit.size_of(layout).into())?
            }
            None => self.values[var.index()] = 0,
        }
        Ok(())
    }
}

impl State for Walker<'_> {
    type Stop = (TrapKind, Span);

    fn trap(&mut self, kind: TrapKind, span: Span) -> Self::Stop {
        (kind, span)
    }

    fn read(&mut self, var: Var, _: Span) -> Walked<u64> {
        Ok(self.values[var.index()])
    }

    fn function(&mut self, id: FuncId) -> u64 {
        address::of_function(id.0)
    }

    fn load(&mut self, address: u64, scalar: Scalar, span: Span) -> Walked<u64> {
        self.world.memory.get(address, scalar).map_err(|kind| (kind, span))
    }

    fn perform(&mut self, effect: Effect, expr: &Expr) -> Walked<u64> {
        let outcome = match effect {
            Effect::Assign(var, value) => {
                self.values[var.index()] = value;
                Ok(value)
            }
            Effect::Run => unreachable!("the checker has lifted it out"),
            Effect::Clear(var) => self.clear(var).map(|()| 0),
            Effect::Store(address, scalar, word) => {
                self.world.memory.put(address, scalar, word).map(|()| 0)
            }
            Effect::Call(Callee::Function(id), args) => return self.call(id, args, expr.span),
            Effect::Call(Callee::Pointer, mut args) => match self.callee(args.remove(0), expr) {
                Ok(id) => return self.call(id, args, expr.span),
                Err(kind) => Err(kind),
            },
            Effect::Call(Callee::Import(_), _) => Err(TrapKind::ImportFailed),
            Effect::Call(Callee::Primitive(primitive), args) => {
                primitive.run(&args, &mut self.world)
            }
        };
        outcome.map_err(|kind| (kind, expr.span))
    }
}
