//! Picks the functions that are always inlined.
//!
//! LLVM counts the code for traps as part of a function, so it finds one that gcc would inline too
//! large. Yet just there inlining gains most: it shows the object, and the checks fold away.

use super::program::Program;
use crate::tree::{Callee, ExprKind, FuncId, Stmt, Type};
use std::collections::{BTreeMap, BTreeSet};

/// With what is inlined into it, a function of so many nodes is inlined everywhere.
const TINY: usize = 40;
/// A function that is defined `inline`, and has one caller or is written to be folded, is inlined
/// unless all its copies together would have more nodes than this.
const ALL_SPECIAL_COPIES: usize = 60_000;

/// Any other is if it has at most `size` nodes, and all its copies at most `copies`.
struct Limits {
    size: usize,
    copies: usize,
}

const GENEROUS: Limits = Limits { size: 400, copies: 4000 };
const MODEST: Limits = Limits { size: 120, copies: 800 };
/// A program that generous limits would give more nodes than this has modest ones, to spare LLVM.
const MAX_PROGRAM: usize = 300_000;

/// The functions that have a parameter for which every call has a constant.
fn given_constants(program: &Program) -> BTreeSet<FuncId> {
    let mut constants = BTreeMap::<FuncId, Vec<bool>>::new();
    for id in program.reached() {
        Stmt::each_expr(&program[id].body, &mut |expr| {
            if let ExprKind::Call(Callee::Function(callee), args) = &expr.kind {
                let so_far = constants.entry(*callee).or_insert_with(|| vec![true; args.len()]);
                for (is_always, arg) in so_far.iter_mut().zip(args) {
                    *is_always &= matches!(arg.kind, ExprKind::Const(_));
                }
            }
        });
    }
    constants.into_iter().filter(|(_, params)| params.contains(&true)).map(|(id, _)| id).collect()
}

pub fn always_inlined(program: &Program) -> BTreeSet<FuncId> {
    let given_constants = given_constants(program);
    let generous = choose(program, &given_constants, GENEROUS);
    if generous.nodes <= MAX_PROGRAM { generous } else { choose(program, &given_constants, MODEST) }
        .inlined
}

struct Choice {
    inlined: BTreeSet<FuncId>,
    /// The size of the program, after inlining.
    nodes: usize,
}

fn choose(program: &Program, given_constants: &BTreeSet<FuncId>, limits: Limits) -> Choice {
    let mut calls = vec![0; program.functions.len()];
    for callee in program.reached().flat_map(|id| &program.callees[id.index()]) {
        calls[callee.index()] += 1;
    }
    let mut choice = Choice { inlined: BTreeSet::new(), nodes: 0 };
    let mut sizes = vec![0; program.functions.len()];
    for id in program.reached() {
        let mut size = program.callees[id.index()].iter().map(|callee| sizes[callee.index()]).sum();
        Stmt::each_expr(&program[id].body, &mut |_| size += 1);
        let takes_pointer = program[id].params.iter().any(|&var| program[var].ty == Type::POINTER);
        let copies = size * calls[id.index()];
        let is_special =
            program[id].is_inline && (calls[id.index()] == 1 || given_constants.contains(&id));
        let fits = size <= TINY
            || size <= limits.size && copies <= limits.copies
            || is_special && copies <= ALL_SPECIAL_COPIES;
        if takes_pointer && fits && !program.is_head(id) {
            choice.inlined.insert(id);
            sizes[id.index()] = size;
        } else {
            choice.nodes += size;
        }
    }
    choice
}
