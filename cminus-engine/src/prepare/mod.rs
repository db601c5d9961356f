//! The last steps before an engine takes register code: where its locals lie, which lookups it can
//! keep, and the check that all this is safe.

mod check;
mod effects;
mod entries;
mod input;
mod late;

pub use effects::Effects;
pub use entries::Keeping;

use crate::ir::{Function, Kind, Program};
use cminus_runtime::{FuncId, Verified};

/// The most bytes of locals in a frame that can repeat. Recursion should reach its limit before
/// its stack's end.
pub const REPEATED_FRAME_BYTES: u32 = 512;
/// The same for any other frame. Beyond this, zeroing a local costs more than its entry.
pub const SINGLE_FRAME_BYTES: u32 = 4096;
/// In a program of many functions, those frames share this.
const SHARED_FRAME_BYTES: u32 = 256 << 10;

/// Panics unless `function`, which was made from the function `id` of `source`, is then safe to run.
pub fn prepare(
    function: &mut Function,
    id: FuncId,
    program: &Program,
    source: &Verified,
    effects: &Effects,
    keeping: Keeping,
) {
    let share = SHARED_FRAME_BYTES / program.functions.len() as u32;
    let most = if effects.recurses(id) { REPEATED_FRAME_BYTES } else { SINGLE_FRAME_BYTES };
    place_locals(function, share.clamp(REPEATED_FRAME_BYTES, most));
    late::run(function, most);
    input::run(function);
    entries::keep(function, source, effects, keeping);
    check::check(function, id, program, source, effects);
}

/// Puts the locals that are only used by name in the frame, as far as there is `room`.
fn place_locals(function: &mut Function, mut room: u32) {
    for inst in function.blocks.iter().flat_map(|block| &block.insts) {
        if let Kind::Begin(id) = inst.kind {
            let local = &mut function.locals[id.index()];
            let left = room.checked_sub(local.extent.size.next_multiple_of(8));
            local.is_in_frame = inst.dst.is_none() && left.is_some();
            room = left.filter(|_| local.is_in_frame).unwrap_or(room);
        }
    }
}
