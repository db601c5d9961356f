//! Lets a loop over columns use the processor's vectors of words.

#![allow(unsafe_code)]

/// Runs `work`. Baseline x86-64 can neither widen, compare nor select 64-bit lanes, and AVX2 can.
#[inline(always)]
pub fn with_vectors<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: this processor has AVX2.
        return unsafe { with_avx2(work) };
    }
    work()
}
