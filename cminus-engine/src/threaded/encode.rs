//! Fuses micro-operations into as few handlers as there can be, and writes out the code.

use super::cpu::{Handler, POINTER_WORDS};
use super::fusions::HANDLERS;
use super::key::Key;
use crate::ir::Site;

/// A function's micro-operations, in order.
#[derive(Default)]
pub struct Micros {
    pub ops: Vec<MicroOp>,
    pub fields: Vec<u32>,
    /// The fields that are to hold the address of a label.
    pub targets: Vec<(usize, Label)>,
    /// For each label, its micro-operation.
    pub labels: Vec<u32>,
}

/// The first labels are the function's blocks.
pub type Label = usize;

pub struct MicroOp {
    pub key: Key,
    /// Where its fields start.
    pub fields: u32,
    pub site: Site,
    /// As for its [`Mark`].
    pub guard: u32,
    /// Something jumps here, so it starts a handler.
    pub is_target: bool,
    /// Its result is read once, from the accumulator, so it need not be stored.
    pub is_temporary: bool,
}

/// What a backtrace needs to know of a micro-operation.
pub struct Mark {
    /// Where its fields are in the code.
    pub place: u32,
    pub site: Site,
    /// If it is a load or a store that can fail, the number of its guard.
    pub guard: u32,
}

/// The most micro-operations in one handler.
const LONGEST: usize = 4;
/// What a dispatch costs, in needless stores.
const DISPATCH: u32 = 3;

/// For each micro-operation, the best handler to start there, and how many that covers.
fn fuse(ops: &[MicroOp]) -> Vec<(Handler, usize)> {
    let handlers = &*HANDLERS;
    let (mut best, mut costs) = (Vec::with_capacity(ops.len()), vec![0; ops.len() + 1]);
    for start in (0..ops.len()).rev() {
        // The codes with every store that can go left out, and with none.
        let (mut lean, mut full, mut choice) = (0, 0, None::<(u32, Handler, usize)>);
        let followers = ops[start + 1..].iter().take(LONGEST - 1).take_while(|op| !op.is_target);
        for (op, len) in [&ops[start]].into_iter().chain(followers).zip(1..) {
            let (stored, last) = (
                op.key.code(),
                if op.is_temporary { op.key.temporary_code() } else { op.key.code() },
            );
            let candidates = [lean << 16 | last, lean << 16 | stored, full << 16 | stored];
            (lean, full) = (candidates[0], candidates[2]);
            let found = candidates
                .iter()
                .zip(0..)
                .find_map(|(code, waste)| Some((*handlers.get(code)?, waste)));
            if let Some((handler, waste)) = found {
                let cost = costs[start + len] + DISPATCH + waste;
                choice = choice.filter(|&(best, ..)| best < cost).or(Some((cost, handler, len)));
            }
        }
        let (cost, handler, len) = choice.expect("every micro-operation has a handler");
        costs[start] = cost;
        best.push((handler, len));
    }
    best.reverse();
    best
}

pub fn halves(word: u64) -> [u32; POINTER_WORDS] {
    [word as u32, (word >> 32) as u32]
}

pub fn handler_words(handler: Handler) -> [u32; POINTER_WORDS] {
    halves((handler as *const ()).expose_provenance() as u64)
}

/// Gives the code, and the mark of each micro-operation.
pub fn encode(micros: Micros) -> (Box<[u32]>, Vec<Mark>) {
    let Micros { ops, fields, targets, labels } = micros;
    let (fused, mut marks) = (fuse(&ops), Vec::with_capacity(ops.len()));
    let mut code = Vec::with_capacity(fields.len() + ops.len() * POINTER_WORDS);
    let mut next_handler = 0;
    for (index, op) in ops.iter().enumerate() {
        if index == next_handler {
            code.extend(handler_words(fused[index].0));
            next_handler += fused[index].1;
        }
        marks.push(Mark { place: code.len() as u32, site: op.site, guard: op.guard });
        code.extend(
            &fields[op.fields as usize
                ..ops.get(index + 1).map_or(fields.len(), |next| next.fields as usize)],
        );
    }

    let mut code = code.into_boxed_slice();
    let place = |label: Label| {
        let op = labels[label] as usize;
        assert!(ops[op].is_target, "cminus would jump into the middle of a handler");
        marks[op].place as usize - POINTER_WORDS
    };
    let (start, mut owner) = (code.as_ptr().expose_provenance(), 0);
    for (field, label) in targets {
        owner += ops[owner + 1..].iter().take_while(|op| op.fields as usize <= field).count();
        let at = marks[owner].place as usize + field - ops[owner].fields as usize;
        code[at..][..POINTER_WORDS].copy_from_slice(&halves((start + 4 * place(label)) as u64));
    }
    (code, marks)
}
