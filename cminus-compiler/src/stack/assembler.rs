//! The bookkeeping for one function: instructions, their positions, jumps and slots.

use super::{passing, shape};
use crate::Span;
use crate::check::TEMPORARY;
use crate::names::Names;
use crate::tree::{self, Expr, Type, Unit};
use cminus_runtime::{self as stack, Code, Function, Home, Instr, Label, Shape, Var, Variable};
use std::collections::HashMap;

/// A place to jump to, which may not have been reached yet.
#[derive(Clone, Copy)]
pub struct Target(u32);

pub struct Assembler<'a> {
    pub unit: &'a Unit,
    /// For each of the tree's variables, whether something may write through it.
    written: &'a [bool],
    code: &'a mut Code,
    /// For each of the tree's variables, the code's.
    vars: &'a mut [Var],
    names: Names<'a>,
    /// The variables that were made so far, by source name and slot, so that twins are one.
    known: HashMap<(&'a str, u32), Var>,
    slots: u32,
    free_slots: Vec<(stack::Type, Vec<u32>)>,
    /// For each target, where it is, and whether anything jumps to it.
    targets: Vec<(Label, bool)>,
    /// The targets of `break` and of `continue`.
    pub labels: HashMap<tree::Label, (Target, Target)>,
    /// How many loops are open. Outside them all, a new slot is known to be zero.
    pub loops: u32,
    /// The function has labels, so any of it may run again.
    pub has_labels: bool,
    /// The next instruction can be reached. Those that cannot are left out.
    is_live: bool,
    /// The position of the last instruction, for a jump that the source does not spell.
    pub last_span: Span,
}

impl<'a> Assembler<'a> {
    pub fn new(
        unit: &'a Unit,
        written: &'a [bool],
        code: &'a mut Code,
        vars: &'a mut [Var],
        names: Names<'a>,
    ) -> Self {
        let (known, labels, free_slots, targets, last_span) = Default::default();
        Self {
            unit,
            written,
            has_labels: false,
            code,
            vars,
            names,
            known,
            slots: 0,
            free_slots,
            targets,
            labels,
            loops: 0,
            is_live: true,
            last_span,
        }
    }

    pub fn function(mut self, function: &'a tree::Function, name: String) {
        let (first_var, first_table) = (self.code.variables.len() as u32, self.code.tables.len());
        let start = self.code.instrs.len();
        function.params.iter().for_each(|&param| _ = self.declare(param));
        self.keep_const_params(function);
        self.has_labels = tree::Stmt::holds_label(&function.body);
        self.last_span = function.span;
        self.stmts(&function.body);
        // A program's own statements just end, which gives 0.
        if !name.is_empty() {
            self.expr(&Expr::zero(function.result, function.end));
            self.emit(Instr::Return, function.end);
        }

        let jumps = self.code.instrs.to_mut()[start..].iter_mut().filter_map(Instr::target_mut);
        let cases = self.code.tables.to_mut()[first_table..].iter_mut().flat_map(|it| it.to_mut());
        jumps.chain(cases.map(|case| &mut case.1)).for_each(|it| *it = self.targets[it.index()].0);
        let result = function.signature.result.as_ref().map(|result| passing(self.unit, result));
        self.code.functions.to_mut().push(Function {
            name: name.into(),
            params: function.params.len() as u32,
            result: result.filter(|_| function.result != Type::Void),
            variables: first_var..self.code.variables.len() as u32,
            instrs: start as u32..self.code.instrs.len() as u32,
        });
    }

    /// A parameter that is declared `const` is so for Rust, wherever its value goes.
    fn keep_const_params(&mut self, function: &tree::Function) {
        for (&param, declared) in
            function.params.iter().rev().zip(function.signature.params.iter().rev())
        {
            if let tree::Passing::Pointer(_, stack::Access::Const) = declared {
                let var = self.var(param);
                self.code.variables.to_mut()[var.index()].shape = passing(self.unit, declared);
            }
        }
    }

    /// Takes the next instruction to be reachable, since a jump to it may still come.
    pub fn revive(&mut self) {
        self.is_live = true;
    }

    pub fn signature(&mut self, signature: stack::Signature) -> stack::SignatureId {
        let known = self.code.signatures.iter().position(|known| *known == signature);
        stack::SignatureId(known.unwrap_or_else(|| {
            self.code.signatures.to_mut().push(signature);
            self.code.signatures.len() - 1
        }) as u32)
    }

    pub fn emit(&mut self, instr: Instr, span: Span) {
        if !self.is_live {
            return;
        }
        let (line, column) = self.unit.place(span);
        let file = if line == 0 { 0 } else { span.file };
        let can_fail = match instr {
            Instr::Op(op) => op.divides(),
            Instr::Load(var) | Instr::Store(var) => {
                self.code.variables[var.index()].home == Home::Extern
            }
            Instr::Get(_) | Instr::Put(_) | Instr::Bound(_) | Instr::CallPointer(_) => true,
            _ => matches!(instr, Instr::Call(_) | Instr::CallImport(_) | Instr::Primitive(_)),
        };
        let holds =
            |last: &stack::Mark| last[1..3] == [file, line] && (last[3] == column || !can_fail);
        if !self.code.marks.last().is_some_and(holds) {
            self.code.marks.to_mut().push([self.code.instrs.len() as u32, file, line, column]);
        }
        self.code.instrs.to_mut().push(instr);
        (self.is_live, self.last_span) = (instr.falls_through(), span);
    }

    pub fn target(&mut self) -> Target {
        self.targets.push((Label(0), false));
        Target(self.targets.len() as u32 - 1)
    }

    /// Puts `target` at the next instruction.
    pub fn place(&mut self, target: Target) {
        let (label, is_used) = &mut self.targets[target.0 as usize];
        *label = Label(self.code.instrs.len() as u32);
        self.is_live |= *is_used;
    }

    /// What stands for `target` in an instruction until the function is finished.
    fn label(&mut self, target: Target) -> Label {
        self.targets[target.0 as usize].1 |= self.is_live;
        Label(target.0)
    }

    pub fn jump(&mut self, kind: fn(Label) -> Instr, target: Target, span: Span) {
        let label = self.label(target);
        self.emit(kind(label), span);
    }

    pub fn switch(&mut self, cases: impl Iterator<Item = (i64, Target)>, span: Span) {
        let mut cases: Vec<_> = cases.map(|(word, target)| (word, self.label(target))).collect();
        cases.sort_unstable();
        if self.is_live {
            self.emit(Instr::Switch(stack::TableId(self.code.tables.len() as u32)), span);
            self.code.tables.to_mut().push(cases.into());
        }
    }

    pub fn var(&self, var: tree::Var) -> Var {
        self.vars[var.index()]
    }

    /// Gives a local a slot, and says whether that has never been used.
    pub fn declare(&mut self, local: tree::Var) -> bool {
        let variable = &self.unit[local];
        let shape = shape(self.unit, variable, self.written[local.index()]);
        let may_share = variable.object.is_none();
        let shared = may_share.then(|| self.free_slots(shape.on_stack()).pop()).flatten();
        let slot = shared.unwrap_or(self.slots);
        self.slots += u32::from(shared.is_none());

        let twin = self.known.get(&(&*variable.name, slot)).copied();
        let twin = twin.filter(|twin| {
            let known = self.code.variables[twin.index()].shape;
            known == shape || &*variable.name == TEMPORARY && known.scalar() == shape.scalar()
        });
        let var = twin.unwrap_or_else(|| {
            let name = self.names.claim(&variable.name).into();
            self.code.variables.to_mut().push(Variable { name, shape, home: Home::Slot(slot) });
            Var(self.code.variables.len() as u32 - 1)
        });
        self.known.insert((&variable.name, slot), var);
        self.vars[local.index()] = var;
        shared.is_none()
    }

    /// Lets later locals have the slot of one whose scope has ended.
    pub fn release(&mut self, local: tree::Var) {
        if let Variable {
            shape: shape @ (Shape::Scalar(_) | Shape::Pointer(..)),
            home: Home::Slot(slot),
            ..
        } = self.code.variables[self.var(local).index()]
        {
            self.free_slots(shape.on_stack()).push(slot);
        }
    }

    fn free_slots(&mut self, ty: stack::Type) -> &mut Vec<u32> {
        let at = self.free_slots.iter().position(|free| free.0 == ty).unwrap_or_else(|| {
            self.free_slots.push((ty, Vec::new()));
            self.free_slots.len() - 1
        });
        &mut self.free_slots[at].1
    }
}
