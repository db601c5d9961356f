//! `size_t`, which has 64 bits on every target, and `usize`, which may have fewer.

/// A `size_t` as Rust holds it. Where `usize` is narrower, its largest value stands for the rest.
#[inline(always)]
pub fn narrow(size: u64) -> usize {
    size.try_into().unwrap_or(usize::MAX)
}

/// A `usize` as C holds it. `usize::MAX` is `SIZE_MAX` on every target.
#[inline(always)]
pub fn widen(size: usize) -> u64 {
    if size == usize::MAX { u64::MAX } else { size as u64 }
}

/// Whether [`narrow`] loses nothing.
#[inline(always)]
pub fn fits(size: u64) -> bool {
    widen(narrow(size)) == size
}

/// The `size_t` that was `before` until Rust got it as a `usize`, which is `now` this.
#[inline(always)]
pub fn merge(before: u64, now: usize) -> u64 {
    if usize::BITS < 64 && narrow(before) == now { before } else { widen(now) }
}
