//! What generated code and the driver share.

use corosensei::Yielder;

/// Every field is a word, so that code reaches each in the same way.
#[repr(C)]
pub struct Context {
    pub memory: *mut u8,
    pub fuel: i64,
    /// The arguments of the first call and of calls out, then results; or a failed check's operands.
    pub exchange: *mut u64,
    /// The site of each call in progress. One that has inlined calls round it takes several places,
    /// and is in the last. This is the first free place.
    pub trail: *mut u32,
    /// The first place that the limit on depth forbids.
    pub trail_end: *mut u32,
    /// A function that recurses may not start below this address.
    pub stack_floor: usize,
    /// Why the code suspended, and at which site.
    pub reason: u64,
    pub site: u64,
    pub yielder: *const Yielder<(), ()>,
}

/// The reasons to suspend.
pub const OUT_OF_FUEL: u64 = 0;
pub const OUT_OF_BOUNDS: u64 = 1;
pub const DIVISION_BY_ZERO: u64 = 2;
pub const UNRELATED: u64 = 3;
pub const TOO_DEEP: u64 = 4;
/// This and the next ones are the program's calls out, in order.
pub const FIRST_OUTSIDE: u64 = 5;

/// The offset of a field, as Cranelift takes it.
macro_rules! field {
    ($name:ident) => {
        std::mem::offset_of!($crate::jit::context::Context, $name) as i32
    };
}

pub(super) use field;
