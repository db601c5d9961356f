//! Picks the functions that are always inlined.
//!
//! LLVM counts the code for traps as part of a function, so it finds one that gcc would inline too
//! large. Yet just there inlining gains most: it shows the object, and the checks fold away.

use super::program::Program;
use crate::tree::{FuncId, Stmt, Type};
use std::collections::BTreeSet;

/// With what is inlined into it, a function of so many nodes is inlined everywhere.
const TINY: usize = 40;
/// One of so many is, unless all its copies together would have more than `ALL_COPIES`.
const SMALL: usize = 160;
const ALL_COPIES: usize = 1200;

pub fn always_inlined(program: &Program) -> BTreeSet<FuncId> {
    let mut calls = vec![0; program.functions.len()];
    for callee in program.reached().flat_map(|id| &program.callees[id.index()]) {
        calls[callee.index()] += 1;
    }
    let mut inlined = BTreeSet::new();
    let mut sizes = vec![0; program.functions.len()];
    for id in program.reached().filter(|&id| !program.is_recursive(id)) {
        let mut size = program.callees[id.index()].iter().map(|callee| sizes[callee.index()]).sum();
        Stmt::each_expr(&program[id].body, &mut |_| size += 1);
        let takes_pointer = program[id].params.iter().any(|&var| program[var].ty == Type::POINTER);
        if takes_pointer
            && (size <= TINY || size <= SMALL && size * calls[id.index()] <= ALL_COPIES)
        {
            inlined.insert(id);
            sizes[id.index()] = size;
        }
    }
    inlined
}
