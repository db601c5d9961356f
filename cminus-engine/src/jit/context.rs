//! What generated code and the driver share: some words, whose address every function is passed.

use crate::fault::Guard;
use crate::ir::{Access, Outside, Site};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

/// The offset of each word.
pub const FUEL: i32 = 0;
/// The first free place in the trail, which has the site of each call in progress. One that has
/// inlined calls round it takes several places, and is in the last.
pub const TRAIL: i32 = 8;
/// The first place that the limit on depth forbids.
pub const TRAIL_END: i32 = 16;
/// A function that recurses may not start below this address.
pub const STACK_FLOOR: i32 = 24;
/// Where the memory's table is, and the offset of its last entry.
pub const ENTRIES: i32 = 32;
pub const MASK: i32 = 40;
/// Where the globals' bytes are.
pub const GLOBALS: i32 = 48;
/// The number of the function that has come to a stop, or whose stand-in is called.
pub const FUNCTION: i32 = 56;
/// Where the driver's `Suspender` is, and its `Visit`.
pub const YIELDER: i32 = 64;
pub const VISIT: i32 = 72;
/// The number of that function's [`Stop`], or for a stand-in, [`UNCOMPILED`].
pub const STOP: i32 = 80;
pub const UNCOMPILED: u64 = u64::MAX;
/// The arguments of the first call and of each stop, and then the result.
pub const fn exchange(word: usize) -> i32 {
    88 + 8 * word as i32
}

/// The words are atomic only so that a borrow of them leaves the code's pointer good.
pub struct Context(Vec<AtomicU64>);

impl Context {
    pub fn new(widest_exchange: usize) -> Self {
        Self((0..exchange(widest_exchange) / 8).map(|_| AtomicU64::new(0)).collect())
    }

    pub fn address(&self) -> usize {
        self.0.as_ptr().expose_provenance()
    }

    #[inline(always)]
    pub fn read(&self, field: i32) -> u64 {
        self.0[field as usize / 8].load(Relaxed)
    }

    #[inline(always)]
    pub fn write(&self, field: i32, word: u64) {
        self.0[field as usize / 8].store(word, Relaxed);
    }
}

/// How a function is called through a pointer, or by code that is older than its own.
#[repr(C)]
pub struct Callee {
    /// The number of its type; or one that no signature has, if it cannot be called so.
    pub pointer_type: u64,
    /// The address of its code, or until there is any, of a stand-in's.
    pub code: AtomicUsize,
}

/// A place at which the code asks for the driver.
#[derive(Clone, Copy)]
pub struct Stop {
    pub site: Site,
    pub reason: Reason,
}

/// Each names what the exchange holds.
#[derive(Clone, Copy)]
pub enum Reason {
    OutOfFuel,
    DivisionByZero,
    TooDeep,
    /// The index, which is to be below this.
    OutOfBounds(u32),
    /// The pointer that was to be called.
    WrongCallee,
    /// The index, the pointer unless that is given here, and any target of a copy. If the access `goes_on`, the driver
    /// answers with where its bytes are.
    Access {
        access: Access,
        guard: Guard,
        pointer: Option<u64>,
        has_target: bool,
        goes_on: bool,
    },
    /// So many arguments.
    Outside(Outside, usize),
    /// Work on locals, which has a function of its own.
    Lifetime,
}
