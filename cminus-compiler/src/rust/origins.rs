//! Finds where each pointer may have come from, and what is done with it.
//!
//! It ignores the order of statements. Within a function an origin is an object, a parameter, or
//! the table. A call gives the origins of just those arguments that its function may return.

use super::program::Program;
use super::strides::Strides;
use crate::tree::{Access, Callee, Expr, ExprKind, FuncId, Home, Passing, Stmt, Type, Var};
use cminus_runtime::{Op, Primitive};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// It was in memory, a global or an integer, or it came from the heap.
    Table,
    /// An object, or what a parameter was given.
    Variable(Var),
}

impl Origin {
    /// The object that it is, if it is one.
    pub fn object(self, program: &Program) -> Option<Var> {
        let Self::Variable(var) = self else { return None };
        program[var].object.is_some().then_some(var)
    }
}

pub type Origins = BTreeSet<Origin>;

/// The origins of what the program's variables and results hold.
pub struct Holdings<'a> {
    pub program: &'a Program<'a>,
    /// None, if the program has no table to find another object in.
    pub strides: Option<Strides>,
    /// For each local pointer.
    pub variables: BTreeMap<Var, Origins>,
    /// For each function, without its own locals.
    pub results: BTreeMap<FuncId, Origins>,
}

/// What the program does with pointers.
#[derive(Default)]
pub struct Uses {
    /// What is put in memory, a global or an integer.
    pub stored: Origins,
    pub written: Origins,
    /// What C itself reads or writes through.
    pub followed: Origins,
    /// What is given to which parameter.
    pub passed: BTreeSet<(Origin, Origin)>,
    /// The functions that may return a pointer to one of their locals.
    pub dangling: BTreeSet<FuncId>,
    /// In functions that may free, the origins of each pointer that is kept in a variable or
    /// chosen among several.
    pub kept: BTreeSet<Origins>,
}

/// Something that happens to pointers with these origins.
enum Event<'o> {
    Stored(&'o Origins),
    Written(&'o Origins),
    Followed(&'o Origins),
    Passed(&'o Origins, Var),
    Assigned(&'o Origins, Var),
    Chosen(&'o Origins),
}

impl<'a> Holdings<'a> {
    pub fn find(
        program: &'a Program<'a>,
        strides: Option<Strides>,
        frees: impl Fn(FuncId) -> bool,
    ) -> (Self, Uses) {
        let mut holdings =
            Self { program, strides, variables: BTreeMap::new(), results: BTreeMap::new() };
        let mut uses = Uses::default();
        for id in program.reached() {
            let pointers =
                program[id].params.iter().filter(|&&var| program[var].ty == Type::POINTER);
            holdings.variables.extend(pointers.map(|&var| (var, [Origin::Variable(var)].into())));
            if frees(id) && program[id].result == Type::POINTER {
                holdings.results.insert(id, [Origin::Table].into());
            }
        }
        for group in &program.groups {
            let mut has_grown = true;
            while std::mem::take(&mut has_grown) {
                for &id in group {
                    has_grown |= holdings.function(id, frees(id), &mut uses);
                }
            }
        }
        (holdings, uses)
    }

    /// Goes through a function once, and says whether it found more that is held.
    fn function(&mut self, id: FuncId, frees: bool, uses: &mut Uses) -> bool {
        let program = self.program;
        let mut has_grown = false;
        Stmt::each(&program[id].body, &mut |stmt| {
            let mut assigned = Vec::new();
            let mut note = |event: Event| match event {
                Event::Stored(origins) => uses.stored.extend(origins),
                Event::Written(origins) => uses.written.extend(origins),
                Event::Followed(origins) => uses.followed.extend(origins),
                Event::Passed(origins, param) => {
                    uses.passed.extend(origins.iter().map(|&from| (from, Origin::Variable(param))));
                }
                Event::Assigned(origins, var) => assigned.push((var, origins.clone())),
                Event::Chosen(origins) if frees => _ = uses.kept.insert(origins.clone()),
                Event::Chosen(_) => {}
            };
            let values = stmt.exprs().into_iter().map(|expr| self.visit(expr, &mut note));
            let mut value = values.last().unwrap_or_default();
            match stmt {
                Stmt::Declare(var, _) if !value.is_empty() => assigned.push((*var, value)),
                Stmt::Return(..) if !value.is_empty() => {
                    let is_own = |origin: &Origin| {
                        origin.object(program).is_some_and(|var| program[var].home == Home::Local)
                    };
                    if value.iter().any(is_own) {
                        uses.dangling.insert(id);
                        uses.stored.append(&mut value);
                        value.insert(Origin::Table);
                    }
                    has_grown |= grow(self.results.entry(id).or_default(), value);
                }
                _ => {}
            }
            for (var, origins) in assigned {
                let held = self.variables.entry(var).or_default();
                has_grown |= grow(held, origins);
                if frees {
                    uses.kept.insert(held.clone());
                }
            }
        });
        has_grown
    }

    /// Where the value of `expr` may have come from, if it is a pointer.
    pub fn origins(&self, expr: &Expr) -> Origins {
        self.visit(expr, &mut |_| {})
    }

    pub fn is_far(&self, base: &Expr, index: &Expr) -> bool {
        self.strides.as_ref().is_some_and(|strides| strides.is_far(self.program, base, index))
    }

    fn visit(&self, expr: &Expr, note: &mut impl FnMut(Event)) -> Origins {
        let mut operands: Vec<Origins> =
            expr.operands().map(|operand| self.visit(operand, note)).collect();
        let from_table = || Origins::from_iter((expr.ty == Type::POINTER).then_some(Origin::Table));
        match &expr.kind {
            ExprKind::Read(var) => self.read(*var),
            ExprKind::Assign(var, _) | ExprKind::Let(var, ..) => {
                match self.program[*var].home {
                    _ if operands[0].is_empty() => {}
                    Home::Local => note(Event::Assigned(&operands[0], *var)),
                    _ => note(Event::Stored(&operands[0])),
                }
                if operands.len() == 1 { self.read(*var) } else { operands.swap_remove(1) }
            }
            ExprKind::Clear(var) => {
                note(Event::Written(&self.read(*var)));
                Origins::new()
            }
            ExprKind::Convert(_) if expr.ty == Type::Void => Origins::new(),
            ExprKind::Convert(value) if value.ty == expr.ty => operands.swap_remove(0),
            ExprKind::Convert(_) => {
                note(Event::Stored(&operands[0]));
                from_table()
            }
            ExprKind::Binary(Op::LSub, ..) if self.are_apart(&operands[0], &operands[1]) => {
                operands.iter().for_each(|origins| note(Event::Stored(origins)));
                Origins::new()
            }
            ExprKind::Load(..) => {
                note(Event::Followed(&operands[0]));
                from_table()
            }
            ExprKind::Store(..) => {
                note(Event::Followed(&operands[0]));
                note(Event::Written(&operands[0]));
                note(Event::Stored(&operands[1]));
                Origins::new()
            }
            ExprKind::Offset(base, index, _) if self.is_far(base, index) => {
                operands[0].insert(Origin::Table);
                note(Event::Chosen(&operands[0]));
                operands.swap_remove(0)
            }
            ExprKind::Offset(..) | ExprKind::Member(..) | ExprKind::Keep(..) => {
                operands.swap_remove(0)
            }
            ExprKind::Sequence(..) => operands.swap_remove(1),
            ExprKind::Conditional(..) => {
                let mut origins = operands.swap_remove(2);
                origins.extend(&operands[1]);
                note(Event::Chosen(&origins));
                origins
            }
            ExprKind::Call(Callee::Function(id), _) => self.call(*id, &operands, note),
            ExprKind::Call(Callee::Import(id), _) => {
                let params = &self.program.unit[*id].signature.params;
                let (hidden, own) = operands.split_at(operands.len() - params.len());
                hidden.iter().for_each(|origins| note(Event::Written(origins)));
                for (origins, passing) in own.iter().zip(params) {
                    match passing {
                        Passing::Pointer(_, Access::Mut) => note(Event::Written(origins)),
                        Passing::Scalar(_) | Passing::Address(_) => note(Event::Stored(origins)),
                        _ => {}
                    }
                }
                from_table()
            }
            ExprKind::Call(Callee::Pointer, _) if self.program.calls_back(expr) => {
                for origins in &operands {
                    note(Event::Written(origins));
                    // Where there is a table, the closure may take a `Ptr`.
                    if self.strides.is_some() {
                        note(Event::Stored(origins));
                    }
                }
                from_table()
            }
            ExprKind::Call(Callee::Primitive(primitive), _) => {
                operands.iter().for_each(|origins| note(Event::Followed(origins)));
                match primitive {
                    Primitive::Move | Primitive::Fill | Primitive::Format => {
                        note(Event::Written(&operands[0]));
                    }
                    Primitive::Receive => note(Event::Written(&operands[2])),
                    _ => {}
                }
                from_table()
            }
            _ => Origins::new(),
        }
    }

    fn read(&self, var: Var) -> Origins {
        let variable = &self.program[var];
        match variable.home {
            _ if variable.ty != Type::POINTER => Origins::new(),
            _ if variable.object.is_some() => [Origin::Variable(var)].into(),
            Home::Local => self.variables.get(&var).cloned().unwrap_or_default(),
            _ => [Origin::Table].into(),
        }
    }

    fn call(&self, id: FuncId, args: &[Origins], note: &mut impl FnMut(Event)) -> Origins {
        let mut result = self.results.get(&id).cloned().unwrap_or_default();
        let mut returned = Origins::new();
        for (origins, &param) in args.iter().zip(&self.program[id].params) {
            note(Event::Passed(origins, param));
            if result.remove(&Origin::Variable(param)) {
                returned.extend(origins);
            }
        }
        result.append(&mut returned);
        note(Event::Chosen(&result));
        result
    }

    /// Whether two pointers are surely into different objects, so that their difference is of use
    /// only to get from one to the other.
    fn are_apart(&self, left: &Origins, right: &Origins) -> bool {
        let is_object = |origin: &Origin| origin.object(self.program).is_some();
        let has_only_objects =
            |origins: &Origins| !origins.is_empty() && origins.iter().all(is_object);
        has_only_objects(left) && has_only_objects(right) && left.is_disjoint(right)
    }
}

fn grow(held: &mut Origins, more: Origins) -> bool {
    let before = held.len();
    held.extend(more);
    held.len() > before
}
