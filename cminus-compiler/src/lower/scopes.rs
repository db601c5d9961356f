//! Refuses a closure or a module with so many variables that they would overflow rustc's stack.

use crate::diagnostic::Report;
use crate::limits;
use crate::tree::{Home, Stmt, Unit, Var};

/// Runs once it is known which globals change.
pub fn check_rust_scopes(unit: &Unit, report: &mut Report) {
    let changes = |&var: &Var| unit[var].home == Home::Global && unit[var].written;
    let mut globals = (0..unit.variables.len() as u32).map(Var).filter(changes);
    let excess = match limits::RUST_VARIABLES.checked_sub(globals.clone().count()) {
        None => globals.nth(limits::RUST_VARIABLES),
        Some(room) => {
            unit.functions.iter().find_map(|it| first_excess(unit, &it.body, room, &mut 0))
        }
    };
    if let Some(var) = excess {
        let message = "this passes the limit of 2,048 variables in scope, for a closure or a \
                       module; use an array, or a `Program`";
        report.error(unit[var].span, message);
    }
}

/// The first variable of `list` that there is no `room` for. `lasting` counts those that outlive
/// their blocks.
fn first_excess(unit: &Unit, list: &[Stmt], mut room: usize, lasting: &mut usize) -> Option<Var> {
    list.iter().find_map(|stmt| match stmt {
        Stmt::Declare(var, _) if *lasting >= room => Some(*var),
        Stmt::Declare(var, _) => {
            if unit[*var].outlives_block {
                *lasting += 1
            } else {
                room -= 1
            }
            None
        }
        _ => stmt.bodies().into_iter().find_map(|body| first_excess(unit, body, room, lasting)),
    })
}
