//! The passes that finish the checker's tree, and learn what the back ends need to know of it.

mod calls;
pub mod goto;
mod memory;
mod pointers;
mod scopes;
pub mod switch;

pub use calls::callees;

use crate::Form;
use crate::diagnostic::Report;
use crate::tree::Unit;

/// Runs once every function is checked.
pub fn finish(unit: &mut Unit, form: Form, report: &mut Report) {
    memory::move_to_memory(unit);
    calls::find_cycles(unit);
    pointers::find_writes(unit, report);
    pointers::find_escapes(unit, report);
    if form != Form::Program {
        scopes::check_rust_scopes(unit, report);
    }
}
