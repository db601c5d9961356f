//! Stacks of types, each stored once, so that two compare in constant time.

use crate::Type;
use alloc::{vec, vec::Vec};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stack(u32);

/// A tree of stacks, in which a stack's parent is the same stack without its top.
#[derive(Debug)]
pub struct Stacks(Vec<Node>);

#[derive(Clone, Copy, Debug)]
struct Node {
    top: Type,
    depth: u32,
    parent: Stack,
    last_child: Option<Stack>,
    elder_sibling: Option<Stack>,
}

impl Stack {
    pub const EMPTY: Self = Self(0);
}

impl Stacks {
    pub fn new() -> Self {
        let (last_child, elder_sibling) = (None, None);
        Self(vec![Node { top: Type::Int, depth: 0, parent: Stack::EMPTY, last_child, elder_sibling }])
    }

    fn node(&self, stack: Stack) -> &Node {
        &self.0[stack.0 as usize]
    }

    pub fn depth(&self, stack: Stack) -> u32 {
        self.node(stack).depth
    }

    pub fn push(&mut self, parent: Stack, top: Type) -> Stack {
        let Node { depth, last_child: elder_sibling, .. } = *self.node(parent);
        let mut children = core::iter::successors(elder_sibling, |&c| self.node(c).elder_sibling);
        if let Some(known) = children.find(|&child| self.node(child).top == top) {
            return known;
        }
        let stack = Stack(self.0.len() as u32);
        self.0.push(Node { top, depth: depth + 1, parent, last_child: None, elder_sibling });
        self.0[parent.0 as usize].last_child = Some(stack);
        stack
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
