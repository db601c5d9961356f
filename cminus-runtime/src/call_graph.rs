//! Which functions can call one another.

use crate::FuncId;
use alloc::{vec, vec::Vec};

/// Splits functions into groups that can all reach one another, callees before their callers.
/// `callees` lists what each function calls.
///
/// This is Tarjan's algorithm, without recursion, since a chain of calls may be very long.
pub fn call_groups(callees: &[Vec<FuncId>]) -> Vec<Vec<FuncId>> {
    const UNSEEN: usize = 0;
    const GROUPED: usize = usize::MAX;
    // For each function, the lowest place on `open` that it reaches, counted from 1.
    let mut lowest = vec![UNSEEN; callees.len()];
    let (mut groups, mut open, mut path) = (Vec::new(), Vec::new(), Vec::new());
    for root in 0..callees.len() {
        let mut next = Some(root).filter(|&root| lowest[root] == UNSEEN);
        loop {
            if let Some(function) = next.take() {
                open.push(FuncId(function as u32));
                lowest[function] = open.len();
                path.push((function, open.len(), 0));
            }
            let Some((function, place, done)) = path.last_mut() else { break };
            match callees[*function].get(*done) {
                Some(callee) if lowest[callee.index()] == UNSEEN => next = Some(callee.index()),
                Some(callee) => {
                    lowest[*function] = lowest[*function].min(lowest[callee.index()]);
                    *done += 1;
                }
                None => {
                    if lowest[*function] == *place {
                        let group = open.split_off(*place - 1);
                        group.iter().for_each(|member| lowest[member.index()] = GROUPED);
                        groups.push(group);
                    }
                    path.pop();
                }
            }
        }
    }
    groups
}

/// For each function that can reach itself, a number that it shares with the rest of its group.
pub fn call_cycles(callees: &[Vec<FuncId>]) -> Vec<Option<u32>> {
    let mut cycles = vec![None; callees.len()];
    for (group, number) in call_groups(callees).into_iter().zip(0..) {
        if group.len() > 1 || callees[group[0].index()].contains(&group[0]) {
            group.into_iter().for_each(|id| cycles[id.index()] = Some(number));
        }
    }
    cycles
}
