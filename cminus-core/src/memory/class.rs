//! The sizes that blocks come in.

/// Up to here, the classes are 16 bytes apart. After it, each doubling has eight.
pub const SMALL: u32 = 512 + SLACK;
/// The system's allocator usually adds so many bytes to a block, and rounds up to a multiple of 16.
const SLACK: u32 = 8;
const SMALL_CLASSES: u32 = SMALL / 16;
/// How many classes there are, with 0 for no block.
pub const CLASSES: usize = class_of(1 << 31) as usize + 1;

/// The smallest class with room for `size` bytes, which are at most 2 GiB.
#[inline(always)]
pub const fn class_of(size: u32) -> u8 {
    let last = size.saturating_sub(1);
    if size <= SMALL {
        return (last.saturating_sub(SLACK) / 16 + 1) as u8;
    }
    let (doublings, eighths) = (last.ilog2() - SMALL.ilog2(), last >> (last.ilog2() - 3) & 7);
    (SMALL_CLASSES + 8 * doublings + eighths + 1) as u8
}

/// The bytes of a block of this class.
#[inline(always)]
pub const fn capacity(class: u8) -> u32 {
    match (class as u32).checked_sub(SMALL_CLASSES) {
        _ if class == 0 => 0,
        None | Some(0) => 16 * class as u32 + SLACK,
        Some(above) => (512 / 8 * (8 + above % 8)) << (above / 8),
    }
}

#[test]
fn each_size_has_the_smallest_class_that_holds_it() {
    for size in (1..70_000).chain([(1 << 31) - 1, 1 << 31]) {
        let class = class_of(size);
        assert!(capacity(class - 1) < size && size <= capacity(class), "{size}");
    }
}
