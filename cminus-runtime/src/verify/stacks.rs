//! Stacks of types, each stored once, so that two compare in constant time.

use crate::Type;
use alloc::{vec, vec::Vec};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stack(u32);

/// A tree of stacks, in which a stack's parent is the same stack without its top.
#[derive(Clone, Debug)]
pub struct Stacks {
    nodes: Vec<Node>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    top: Type,
    depth: u32,
    parent: Stack,
    /// The children, by the type on their top. One that is not made yet is `EMPTY`.
    children: [Stack; 4],
}

impl Stack {
    pub const EMPTY: Self = Self(0);
}

impl Node {
    fn new(top: Type, depth: u32, parent: Stack) -> Self {
        Self { top, depth, parent, children: [Stack::EMPTY; 4] }
    }
}

impl Stacks {
    pub fn new() -> Self {
        Self { nodes: vec![Node::new(Type::Int, 0, Stack::EMPTY)] }
    }

    fn node(&self, stack: Stack) -> &Node {
        &self.nodes[stack.0 as usize]
    }

    pub fn depth(&self, stack: Stack) -> u32 {
        self.node(stack).depth
    }

    pub fn push(&mut self, parent: Stack, top: Type) -> Stack {
        let new = Stack(self.nodes.len() as u32);
        let Node { depth, children, .. } = &mut self.nodes[parent.0 as usize];
        let child = &mut children[top as usize];
        if *child != Stack::EMPTY {
            return *child;
        }
        *child = new;
        let node = Node::new(top, *depth + 1, parent);
        self.nodes.push(node);
        new
    }

    pub fn pop(&self, stack: Stack) -> Option<(Stack, Type)> {
        (stack != Stack::EMPTY).then(|| (self.node(stack).parent, self.node(stack).top))
    }

    pub fn types(&self, stack: Stack) -> Types<'_> {
        Types(self, stack)
    }
}

/// The types on an operand stack, topmost first.
pub struct Types<'a>(&'a Stacks, Stack);

impl Iterator for Types<'_> {
    type Item = Type;

    fn next(&mut self) -> Option<Type> {
        let top;
        (self.1, top) = self.0.pop(self.1)?;
        Some(top)
    }
}
