//! Lets a loop over columns use the processor's vectors of words.
//!
//! Baseline x86-64 can neither widen, compare nor select 64-bit lanes, so there it takes AVX2.

#![allow(unsafe_code)]

core::cfg_select! {
    target_arch = "x86_64" => {
        pub fn has_vectors() -> bool {
            is_x86_feature_detected!("avx2")
        }

        #[inline(always)]
        pub fn with_vectors<T>(work: impl FnOnce() -> T) -> T {
            #[target_feature(enable = "avx2")]
            fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
                work()
            }
            assert!(has_vectors());
            // SAFETY: this processor has AVX2.
            unsafe { with_avx2(work) }
        }
    }
    _ => {
        pub fn has_vectors() -> bool {
            true
        }

        #[inline(always)]
        pub fn with_vectors<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
    }
}
