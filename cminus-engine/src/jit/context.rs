//! What generated code and the driver share: some words in the machine's memory, just above the
//! fixed arrays. So the code needs one processor register to reach them and all its data.

/// The offset of each word.
pub const FUEL: u32 = 0;
/// The first free place in the trail, which has the site of each call in progress. One that has
/// inlined calls round it takes several places, and is in the last.
pub const TRAIL: u32 = 8;
/// The first place that the limit on depth forbids.
pub const TRAIL_END: u32 = 16;
/// A function that recurses may not start below this address.
pub const STACK_FLOOR: u32 = 24;
/// Where the driver's `Suspender` is, and its `Visit`.
pub const YIELDER: u32 = 32;
pub const VISIT: u32 = 40;
/// Why the code suspended, and in the high half, at which site.
pub const REASON: u32 = 48;
/// The arguments of the first call and of calls out, and then the result. For a failed check: the
/// index, a word that is the address of memory just if the object is null, and the length.
pub const fn exchange(word: usize) -> u32 {
    56 + 8 * word as u32
}

/// The reasons to suspend.
pub const OUT_OF_FUEL: u32 = 0;
pub const OUT_OF_BOUNDS: u32 = 1;
pub const DIVISION_BY_ZERO: u32 = 2;
pub const UNRELATED: u32 = 3;
pub const TOO_DEEP: u32 = 4;
/// This and the next ones are the program's calls out, in order.
pub const FIRST_OUTSIDE: u32 = 5;
