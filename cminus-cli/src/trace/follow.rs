//! Keeps a register machine in time with the Stack machine.
//!
//! Plain register code runs in the order of the Stack instructions that it came from. So each of
//! its lines belongs to the next step that runs that instruction.

use super::tracer::{Step, Tracer};
use crate::register::{self, Event, RegisterCode};
use cminus_runtime::Instr;
use serde::Serialize;
use std::ops::ControlFlow;

/// What a register machine does.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Action {
    Enter,
    Leave,
    Run { line: usize },
    Assign { register: u32, name: String, value: String },
}

/// Runs `code`, and gives what it did before the first of `steps` and then during each.
pub fn follow(code: &RegisterCode, steps: &[Step], tracer: &Tracer) -> Vec<Vec<Action>> {
    let mut actions = Vec::from_iter((0..=steps.len()).map(|_| Vec::new()));
    // The step that it has come to, and for each call in progress, the line that it ran last.
    let (mut now, mut calls) = (0, Vec::<Option<usize>>::new());
    let is_return = |at: u32| tracer.program.code().instrs.get(at as usize) == Some(&Instr::Return);
    code.watch(&mut tracer.stepper.console.replay(), |event, word| {
        let action = match event {
            Event::Enter => {
                calls.push(None);
                Action::Enter
            }
            Event::Leave => {
                calls.pop();
                Action::Leave
            }
            Event::Assign(assigned) => {
                let value = register::show(word, assigned.holds, tracer.program);
                Action::Assign { register: assigned.reg.0, name: assigned.name.clone(), value }
            }
            Event::Line(line) => {
                let origin = code.lines[line].origin;
                let last = calls.last_mut().and_then(|last| last.replace(line));
                // One step may have several lines, such as a call and the store of its result.
                // A `return` has those that end the locals, which all returns share.
                let goes_on = last.is_some_and(|last| {
                    let previous = code.lines[last].origin;
                    last < line && previous == origin || is_return(previous.0)
                });
                let suits = |at| at == origin.0 || is_return(at) && is_return(origin.0);
                let next = || (now + 1..=steps.len()).find(|it| suits(steps[it - 1].at));
                now = match goes_on.then_some(now).or_else(next) {
                    Some(step) => step,
                    // The `return` after a program's statements has no Stack instruction.
                    None if matches!(tracer.outcome, Some(Ok(_))) => steps.len(),
                    None => return ControlFlow::Break(()),
                };
                Action::Run { line }
            }
        };
        actions[now].push(action);
        ControlFlow::Continue(())
    });
    actions
}
