//! What the bits of an address mean.
//!
//! The top 24 bits choose an entry of the table, and the other 40 are a place in that entry's
//! window. The objects of an entry take one part of its window after another, and keep
//! [`MARGIN`] clear of both ends.

/// How many of an address's low bits are a place in a window.
pub const WINDOW_BITS: u32 = 40;
/// How many entries there can be.
pub const MAX_ENTRIES: u32 = 1 << (64 - WINDOW_BITS);
/// An address that is this far from an object has nothing more to do with it.
pub const MARGIN: u64 = 1 << 36;
/// The address of a variable is a multiple of this.
pub const VARIABLE_ALIGNMENT: u64 = 4096;
/// The address of a heap block is a multiple of this.
pub const BLOCK_ALIGNMENT: u64 = 16;

/// Entry 0 is null's, and entry 1 the functions'. Neither has bytes.
pub const FIRST_GLOBAL: u32 = 2;
const FUNCTIONS: u64 = (1 << WINDOW_BITS) + MARGIN;
const FUNCTION_SPACING: u64 = 16;
/// The closures that Rust lends have the second half of the functions' window.
const CALLBACKS: u64 = 3 << (WINDOW_BITS - 1);
/// What Rust gets for a loan that there was no room for. An access near it says so.
pub const NO_ROOM: u64 = 0xc7_0000_0000;

/// The number of the entry in whose window `address` lies.
#[inline(always)]
pub const fn entry_of(address: u64) -> u32 {
    (address >> WINDOW_BITS) as u32
}

/// Where the first object of an entry starts.
///
/// Each entry has another place in its window. So no round distance leads from one object to the
/// next, and programs that hash the low bits of pointers find them different.
#[inline]
pub const fn first_in(entry: u32, alignment: u64) -> u64 {
    let stagger = (entry as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 25;
    ((entry as u64) << WINDOW_BITS) + MARGIN + (stagger & !(alignment - 1))
}

/// The address of the global with this number.
#[inline]
pub const fn of_global(number: u32) -> u64 {
    first_in(FIRST_GLOBAL + number, VARIABLE_ALIGNMENT)
}

/// The address of the function with this number.
#[inline]
pub const fn of_function(number: u32) -> u64 {
    FUNCTIONS + FUNCTION_SPACING * number as u64
}

/// The number of the function that would have this address.
#[inline]
pub const fn function_at(address: u64) -> Option<u32> {
    let number = (address.wrapping_sub(FUNCTIONS) / FUNCTION_SPACING) as u32;
    if of_function(number) == address { Some(number) } else { None }
}

/// The address of the closure that Rust lends for this parameter, in the call with this number.
#[inline]
pub const fn of_callback(parameter: u32, call: u32) -> u64 {
    CALLBACKS + ((call as u64) << 20 | parameter as u64) % (1 << (WINDOW_BITS - 1))
}

/// Whether a closure may once have had this address.
#[inline]
pub const fn is_callback(address: u64) -> bool {
    address.wrapping_sub(CALLBACKS) < 1 << (WINDOW_BITS - 1)
}

/// `address + index × stride`. The product saturates, so a huge index cannot wrap back inside.
#[inline(always)]
pub const fn indexed(address: u64, index: i64, stride: u32) -> u64 {
    address.wrapping_add(index.saturating_mul(stride as i64) as u64)
}
