//! What a listing knows of the pointers on the stack, which to the machine are only numbers.
//!
//! `index 4` counts elements of whatever the pointer was declared to point to, and `const` marks a
//! pointer that nothing writes through. Both come from one graph of where each value goes.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::{vec, vec::Vec};
use cminus_runtime::{Access, Code, Function, Instr, Label, Primitive, Shape, Target};
use cminus_runtime::{Scalar, Var, Verified};
use core::iter;

/// Which of a program's values are known to be pointers, and what becomes of them.
pub struct Pointers {
    /// A node for each variable, and then for each value that an instruction pushes.
    nodes: Vec<Node>,
    /// The top of the stack before each instruction that can be reached.
    before: Vec<Option<Stack>>,
}

/// The node of the value on top.
type Stack = Option<usize>;

#[derive(Clone, Default)]
struct Node {
    /// The rest of the stack.
    below: Stack,
    /// The size of the elements that it points to, if all its peers agree on one. It is 0 for
    /// a pointer to elements that nothing declares.
    element: Option<u32>,
    /// The values that must have the same elements.
    peers: Vec<usize>,
    /// Something may write through it, or it goes where it cannot be followed.
    is_written: bool,
    /// The values and variables that it may come from.
    sources: Vec<usize>,
}

impl Pointers {
    /// `declared` gives the elements of results whose instructions do not tell them.
    pub(crate) fn new(program: &Verified, declared: &BTreeMap<Label, u32>) -> Self {
        let code = program.code();
        let nodes = vec![Node::default(); code.variables.len()];
        let pointers = Self { nodes, before: vec![None; code.instrs.len()] };
        let mut walk = Walk { code, declared, pointers, pending: vec![], met: BTreeSet::new() };
        code.functions.iter().for_each(|function| walk.function(function));
        let mut pointers = walk.pointers;
        for link in code.links.iter() {
            if let Target::Global(var) = link.target {
                pointers.nodes[var.index()].is_written = true;
            }
        }
        pointers.spread_doubt();
        pointers.spread_writes();
        pointers
    }

    /// For each value on the stack before an instruction, topmost first: if it is known to be a
    /// pointer, the size of its elements, or 0 if they are not declared.
    pub fn before(&self, at: Label) -> impl Iterator<Item = Option<u32>> {
        let top = self.before.get(at.index()).copied().flatten().flatten();
        iter::successors(top, |&node| self.nodes[node].below).map(|node| self.nodes[node].element)
    }

    /// The size of the elements of the pointer that is second on the stack before an instruction.
    pub(crate) fn element_below_top(&self, at: Label) -> Option<u32> {
        self.before(at).nth(1)?.filter(|&size| size > 0)
    }

    /// How many whole elements the `stride` of the `index` at `at` is, if that is known.
    pub fn count(&self, at: Label, stride: u32) -> Option<u32> {
        let size = self.element_below_top(at)?;
        stride.is_multiple_of(size).then_some(stride / size)
    }

    /// Whether anything may be written through a pointer variable, or to an array.
    pub fn is_written(&self, var: Var) -> bool {
        self.nodes[var.index()].is_written
    }

    /// A value has no known elements if one of its peers has others, or none.
    fn spread_doubt(&mut self) {
        let mut pending: Vec<_> = (0..self.nodes.len()).collect();
        while let Some(node) = pending.pop() {
            for index in 0..self.nodes[node].peers.len() {
                let peer = self.nodes[node].peers[index];
                if self.nodes[peer].element != self.nodes[node].element
                    && self.nodes[peer].element.take().is_some()
                {
                    pending.push(peer);
                }
            }
        }
    }

    fn spread_writes(&mut self) {
        let mut pending: Vec<_> =
            (0..self.nodes.len()).filter(|&node| self.nodes[node].is_written).collect();
        while let Some(node) = pending.pop() {
            for source in core::mem::take(&mut self.nodes[node].sources) {
                self.nodes[source].is_written = true;
                pending.push(source);
            }
        }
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
            let mut stack = self.pointers.before[at.index()].flatten();
            self.apply(function, instr, &mut stack);
            if let Some(&size) = self.declared.get(&at) {
                let pointer = self.pop(&mut stack);
                self.push(&mut stack, Some(size)).sources.push(pointer);
            }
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
            self.tie(value, joined);
            self.node(joined).sources.push(value);
            stack = self.node(value).below;
            first = self.node(joined).below;
        }
    }

    fn apply(&mut self, function: &Function, instr: Instr, stack: &mut Stack) {
        let code = self.code;
        match instr {
            Instr::Push(_) | Instr::PushLong(_) => self.number(stack),
 Instr::PushFunction(_) => _ = self.push(stack, Some(0)),
            Instr::PushFloat(_) | Instr::PushDouble(_) => self.number(stack),
            Instr::Load(var) => {
                let element = element(code.variables[var.index()].shape);
                self.push(stack, element).sources.push(var.index());
            }
            Instr::Store(var) => self.store(stack, var),
            Instr::Dup => {
                let value = self.pop(stack);
                *stack = Some(value);
                self.derive(stack, value);
            }
            Instr::Op(op) => {
                op.operands().iter().for_each(|_| self.give(stack, Access::Mut));
                self.number(stack);
            }
            Instr::Index(_) => {
                self.give(stack, Access::Mut);
                let pointer = self.pop(stack);
                self.derive(stack, pointer);
            }
            Instr::Member(_) => {
                let pointer = self.pop(stack);
                self.push(stack, Some(0)).sources.push(pointer);
            }
            Instr::Get(scalar) => {
                self.pop(stack);
                self.push(stack, element(Shape::Scalar(scalar)));
            }
            Instr::Put(_) => (0..2).for_each(|_| self.give(stack, Access::Mut)),
            Instr::Clear(_) | Instr::Bound(_) | Instr::Jump(_) => {}
            Instr::Pop | Instr::JumpIf(_) | Instr::JumpUnless(_) | Instr::Switch(_) => {
                self.pop(stack);
            }
            Instr::Call(id) => {
                let callee = &code.functions[id.index()];
                let params = callee.variables.start..callee.variables.start + callee.params;
                params.rev().for_each(|param| self.store(stack, Var(param)));
                callee.result.inspect(|&result| _ = self.push(stack, element(result)));
            }
            Instr::CallPointer(id) => {
                let signature = &code.signatures[id.index()];
                (0..=signature.params.len()).for_each(|_| self.give(stack, Access::Mut));
                signature.result.inspect(|&result| _ = self.push(stack, element(Shape::Scalar(result))));
            }
            Instr::CallImport(id) => {
                let import = &code.imports[id.index()];
                for &param in import.params.iter().rev() {
                    let only_reads = matches!(param, Shape::Pointer(_, Access::Const));
                    self.give(stack, if only_reads { Access::Const } else { Access::Mut });
                }
                import.result.inspect(|_| self.number(stack));
            }
            Instr::Return => _ = function.result.inspect(|_| self.give(stack, Access::Mut)),
            Instr::Primitive(primitive) => {
                for place in (0..primitive.params().len()).rev() {
                    self.give(stack, access(primitive, place));
                }
                let allocates = matches!(primitive, Primitive::Allocate | Primitive::Reallocate);
                primitive.result().inspect(|_| _ = self.push(stack, allocates.then_some(0)));
            }
        }
    }

    fn node(&mut self, node: usize) -> &mut Node {
        &mut self.pointers.nodes[node]
    }

    fn push(&mut self, stack: &mut Stack, element: Option<u32>) -> &mut Node {
        let below = stack.replace(self.pointers.nodes.len());
        self.pointers.nodes.push_mut(Node { below, element, ..Node::default() })
    }

    fn number(&mut self, stack: &mut Stack) {
        self.push(stack, None);
    }

    /// Pushes a pointer into the same array as `source`.
    fn derive(&mut self, stack: &mut Stack, source: usize) {
        let derived = self.pointers.nodes.len();
        let element = self.node(source).element;
        self.push(stack, element).sources.push(source);
        self.tie(source, derived);
    }

    fn tie(&mut self, one: usize, other: usize) {
        self.node(one).peers.push(other);
        self.node(other).peers.push(one);
    }

    fn pop(&mut self, stack: &mut Stack) -> usize {
        let top = stack.expect("the verifier has counted the operands");
        *stack = self.node(top).below;
        top
    }

    /// Pops a value that is followed no further.
    fn give(&mut self, stack: &mut Stack, access: Access) {
        let value = self.pop(stack);
        self.node(value).is_written |= access == Access::Mut;
    }

    fn store(&mut self, stack: &mut Stack, var: Var) {
        let value = self.pop(stack);
        self.node(var.index()).sources.push(value);
    }
}

fn element(shape: Shape) -> Option<u32> {
    match shape {
        Shape::Pointer(element, _) | Shape::Array(element, _) => Some(element.size()),
        Shape::Scalar(scalar) => (scalar == Scalar::Pointer).then_some(0),
    }
}

/// What a primitive may do through its operand at `place`, counted from the deepest.
fn access(primitive: Primitive, place: usize) -> Access {
    match (primitive, place) {
        (Primitive::Print | Primitive::Compare | Primitive::Parse, _) => Access::Const,
        (Primitive::Move, 1) => Access::Const,
        _ => Access::Mut,
    }
}
