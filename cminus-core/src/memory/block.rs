//! Bytes from the system's allocator.

use alloc::alloc::{Layout, alloc, alloc_zeroed, dealloc};
use core::ptr::{self, NonNull};

/// Enough for Rust to borrow any number in a block.
const ALIGNMENT: usize = 8;
/// Up to here, each multiple of 16 bytes is a size class. After it, each doubling has eight.
pub const SMALL: u32 = 512;
const SMALL_CLASSES: u32 = SMALL / 16;
/// How many classes there are, with 0 for no block.
pub const CLASSES: usize = class_of(1 << 31) as usize + 1;

/// The smallest class with room for `size` bytes, which are at most 2 GiB.
#[inline(always)]
pub const fn class_of(size: u32) -> u8 {
    let last = size.saturating_sub(1);
    if size <= SMALL {
        return (last / 16 + 1) as u8;
    }
    let (doublings, eighths) = (last.ilog2() - SMALL.ilog2(), last >> (last.ilog2() - 3) & 7);
    (SMALL_CLASSES + 8 * doublings + eighths + 1) as u8
}

/// The bytes of a block of this class.
#[inline(always)]
pub const fn capacity(class: u8) -> u32 {
    match (class as u32).checked_sub(SMALL_CLASSES) {
        None => 16 * class as u32,
        Some(above) => (SMALL / 8 * (8 + above % 8)) << (above / 8),
    }
}

fn layout(size: u32) -> Option<Layout> {
    Layout::from_size_align(size.max(1) as usize, ALIGNMENT).ok()
}

/// `size` zeros. The pages of a large block cost nothing until they are touched.
#[inline]
pub fn zeroed(size: u32) -> Option<NonNull<u8>> {
    let layout = layout(size)?;
    if size > SMALL {
        // SAFETY: the layout is not empty.
        return NonNull::new(unsafe { alloc_zeroed(layout) });
    }
    // Allocators have a faster path for this. `black_box` keeps the two steps from being joined.
    // SAFETY: the layout is not empty.
    let bytes = NonNull::new(core::hint::black_box(unsafe { alloc(layout) }))?;
    // SAFETY: the block has that many bytes.
    unsafe { ptr::write_bytes(bytes.as_ptr(), 0, layout.size()) };
    Some(bytes)
}

/// # Safety
///
/// `bytes` came from `zeroed(size)`, and is not used again.
#[inline]
pub unsafe fn give_back(bytes: *mut u8, size: u32) {
    if let Some(layout) = layout(size) {
        // SAFETY: it was allocated with this layout.
        unsafe { dealloc(bytes, layout) };
    }
}

#[test]
fn each_size_has_the_smallest_class_that_holds_it() {
    for size in (1..70_000).chain([(1 << 31) - 1, 1 << 31]) {
        let class = class_of(size);
        assert!(capacity(class - 1) < size && size <= capacity(class), "{size}");
    }
}
