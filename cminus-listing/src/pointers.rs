//! What a listing knows of the pointers on the stack, which to the machine are only numbers.
//!
//! `index 4` counts elements of whatever the pointer was declared to point to. A `load` or a `call`
//! declares them, `index` and `dup` keep them, and paths that meet must agree on them.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::{vec, vec::Vec};
use cminus_runtime::{Code, Function, Instr, Label, Primitive, Scalar, Shape, Verified};
use core::iter;

/// Which of the values on a program's stack are known to be pointers, and to what.
pub struct Pointers {
    /// Every value that an instruction pushes.
    values: Vec<Value>,
    /// The stack before each instruction that can be reached.
    before: Vec<Option<Stack>>,
}

/// The place in `values` of the one on top.
type Stack = Option<usize>;

struct Value {
    below: Stack,
    /// If it is known to be a pointer, the size of its elements, or 0 if nothing declares them.
    element: Option<u32>,
    /// The values that must have the same elements.
    peers: Vec<usize>,
}

impl Pointers {
    /// `declared` gives the elements of results whose instructions do not tell them.
    pub(crate) fn new(program: &Verified, declared: &BTreeMap<Label, u32>) -> Self {
        let code = program.code();
        let pointers = Self { values: Vec::new(), before: vec![None; code.instrs.len()] };
        let mut walk = Walk { code, declared, pointers, pending: vec![], met: BTreeSet::new() };
        code.functions.iter().for_each(|function| walk.function(function));
        walk.pointers.spread_doubt();
        walk.pointers
    }

    /// What [`before`](Self::before) gives for a value that is declared with this shape.
    pub fn element(shape: Shape) -> Option<u32> {
        match shape {
            Shape::Pointer(element, _) | Shape::Array(element, _) => Some(element.size()),
            Shape::Scalar(scalar) => (scalar == Scalar::Pointer).then_some(0),
        }
    }

    /// For each value on the stack before an instruction, topmost first: if it is known to be a
    /// pointer, the size of its elements, or 0 if they are not declared.
    pub fn before(&self, at: Label) -> impl Iterator<Item = Option<u32>> {
        let top = self.before.get(at.index()).copied().flatten().flatten();
        let stack = iter::successors(top, |&value| self.values[value].below);
        stack.map(|value| self.values[value].element)
    }

    /// How many whole elements the `stride` of the `index` at `at` is, if that is known.
    pub fn count(&self, at: Label, stride: u32) -> Option<u32> {
        let size = self.element_below_top(at)?;
        stride.is_multiple_of(size).then_some(stride / size)
    }

    /// The size of the elements of the pointer that is second on the stack before an instruction.
    pub(crate) fn element_below_top(&self, at: Label) -> Option<u32> {
        self.before(at).nth(1)?.filter(|&size| size > 0)
    }

    /// Nothing is known of peers that disagree.
    fn spread_doubt(&mut self) {
        let mut pending = Vec::from_iter(0..self.values.len());
        while let Some(value) = pending.pop() {
            for index in 0..self.values[value].peers.len() {
                let peer = self.values[value].peers[index];
                if self.values[peer].element != self.values[value].element
                    && self.values[peer].element.take().is_some()
                {
                    pending.push(peer);
                }
            }
        }
    }

    fn push(&mut self, below: Stack, element: Option<u32>) -> usize {
        self.values.push(Value { below, element, peers: Vec::new() });
        self.values.len() - 1
    }

    /// What is left of `stack` without its top `count` values.
    fn pop(&self, stack: Stack, count: usize) -> Stack {
        (0..count).fold(stack, |stack, _| self.values[stack?].below)
    }

    /// Pushes a pointer into the same array as the top of `source`.
    fn derive(&mut self, below: Stack, source: Stack) -> Stack {
        let derived = self.push(below, self.values[source?].element);
        self.tie(source?, derived);
        Some(derived)
    }

    fn tie(&mut self, one: usize, other: usize) {
        self.values[one].peers.push(other);
        self.values[other].peers.push(one);
    }
}

/// Visits each instruction that can be reached, once.
struct Walk<'a> {
    code: &'a Code,
    declared: &'a BTreeMap<Label, u32>,
    pointers: Pointers,
    pending: Vec<Label>,
    /// The pairs of stacks that have been joined.
    met: BTreeSet<[usize; 2]>,
}

impl Walk<'_> {
    fn function(&mut self, function: &Function) {
        self.reach(function, Label(function.instrs.start), None);
        while let Some(at) = self.pending.pop() {
            let instr = self.code.instrs[at.index()];
            let stack = self.after(at, self.pointers.before[at.index()].flatten());
            let next = instr.falls_through().then_some(Label(at.0 + 1));
            self.code.targets(instr).chain(next).for_each(|to| self.reach(function, to, stack));
        }
    }

    /// Notes that control comes to `at` with `stack`.
    fn reach(&mut self, function: &Function, at: Label, mut stack: Stack) {
        if at.0 == function.instrs.end {
            return;
        }
        let Some(mut first) = self.pointers.before[at.index()] else {
            self.pointers.before[at.index()] = Some(stack);
            return self.pending.push(at);
        };
        // The values of the first path stand for those of all.
        while let (Some(value), Some(joined)) = (stack, first)
            && value != joined
            && self.met.insert([value, joined])
        {
            self.pointers.tie(value, joined);
            stack = self.pointers.pop(stack, 1);
            first = self.pointers.pop(first, 1);
        }
    }

    /// The stack that the instruction at `at` makes of `stack`.
    fn after(&mut self, at: Label, stack: Stack) -> Stack {
        const NUMBER: Shape = Shape::Scalar(Scalar::I64);
        const POINTER: Shape = Shape::Scalar(Scalar::Pointer);
        let (code, pointers) = (self.code, &mut self.pointers);
        let (pops, result) = match code.instrs[at.index()] {
            Instr::Dup => return pointers.derive(stack, stack),
            Instr::Index(_) => {
                return pointers.derive(pointers.pop(stack, 2), pointers.pop(stack, 1));
            }
            Instr::Push(_) | Instr::PushLong(_) => (0, Some(NUMBER)),
            Instr::PushFloat(_) | Instr::PushDouble(_) => (0, Some(NUMBER)),
            Instr::PushFunction(_) => (0, Some(POINTER)),
            Instr::Load(var) => (0, Some(code.variables[var.index()].shape)),
            Instr::Op(op) => (op.operands().len(), Some(NUMBER)),
            Instr::Member(_) => (1, Some(POINTER)),
            Instr::Get(scalar) => (1, Some(Shape::Scalar(scalar))),
            Instr::Put(_) => (2, None),
            Instr::Clear(_) | Instr::Bound(_) | Instr::Jump(_) | Instr::Return => (0, None),
            Instr::Store(_) | Instr::Pop => (1, None),
            Instr::JumpIf(_) | Instr::JumpUnless(_) | Instr::Switch(_) => (1, None),
            Instr::Call(id) => {
                let callee = &code.functions[id.index()];
                (callee.params as usize, callee.result)
            }
            Instr::CallPointer(id) => {
                let signature = &code.signatures[id.index()];
                (signature.params.len() + 1, signature.result.map(Shape::Scalar))
            }
            Instr::CallImport(id) => {
                let import = &code.imports[id.index()];
                (import.params.len(), import.result)
            }
            Instr::Primitive(Primitive::Allocate | Primitive::Reallocate | Primitive::Alloca) => {
                (2, Some(POINTER))
            }
            Instr::Primitive(primitive) => {
                (primitive.params().len(), primitive.result().and(Some(NUMBER)))
            }
        };
        let rest = pointers.pop(stack, pops);
        let element = |shape| self.declared.get(&at).copied().or(Pointers::element(shape));
        result.map_or(rest, |shape| Some(pointers.push(rest, element(shape))))
    }
}
