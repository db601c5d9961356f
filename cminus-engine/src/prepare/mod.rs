//! The last steps before an engine takes register code: where its locals lie, which lookups it can
//! keep, and the check that all this is safe.

mod check;
mod effects;
mod entries;

pub use entries::Keeping;

use crate::ir::{Function, Kind, Program};
use cminus_runtime::{FuncId, Memory, TrapKind, Verified};
use effects::Effects;

/// The most bytes of locals in the frames of all functions that cannot recurse.
const SINGLE_FRAME_BYTES: u32 = 256 << 10;
/// The same for one frame of any other. Recursion should reach its limit before its stack's end.
const REPEATED_FRAME_BYTES: u32 = 512;

/// What a prepared program needs of a machine.
pub struct Needs {
    global_bytes: u32,
    /// The locals in frames that cannot repeat, which count as variables for the limit on memory.
    local_bytes: u32,
    /// For each function, whether two calls of it may be in progress at once.
    #[cfg_attr(not(feature = "jit"), expect(dead_code))]
    pub recurses: Vec<bool>,
}

impl Needs {
    pub fn check(&self, memory: &Memory) -> Result<(), TrapKind> {
        assert!(
            memory.globals().len() >= self.global_bytes as usize,
            "this is not the program's memory"
        );
        let fits = u64::from(self.global_bytes) + u64::from(self.local_bytes) <= memory.limit;
        fits.then_some(()).ok_or(TrapKind::OutOfMemory)
    }
}

/// Panics unless `program`, which was made from `source`, is then safe to run.
pub fn prepare(program: &mut Program, source: &Verified, keeping: Keeping) -> Needs {
    let (effects, mut shared_room) = (Effects::of(program, source), SINGLE_FRAME_BYTES);
    for (function, id) in program.functions.iter_mut().zip((0..).map(FuncId)) {
        let mut own_room = REPEATED_FRAME_BYTES;
        place_locals(
            function,
            if effects.recurses[id.index()] { &mut own_room } else { &mut shared_room },
        );
        entries::keep(function, source, &effects, keeping);
    }
    check::check(program, source, &effects);
    Needs {
        global_bytes: source.globals_size(),
        local_bytes: SINGLE_FRAME_BYTES - shared_room,
        recurses: effects.recurses,
    }
}

/// Puts the locals that are only used by name in the frame, as far as there is `room`.
fn place_locals(function: &mut Function, room: &mut u32) {
    for inst in function.blocks.iter().flat_map(|block| &block.insts) {
        if let Kind::Begin(id) = inst.kind {
            let local = &mut function.locals[id.index()];
            let left = room.checked_sub(local.extent.size.next_multiple_of(8));
            local.is_in_frame = inst.dst.is_none() && left.is_some();
            *room = left.filter(|_| local.is_in_frame).unwrap_or(*room);
        }
    }
}
