//! What takes memory, and what gives it back.

#![allow(unsafe_code)]

use cminus::{Engine, Machine, cminus};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

struct Counting;

thread_local! {
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
}

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_small_closure_allocates_nothing_even_to_trap() {
    let pick = cminus! { |int i| -> int {
        int a[] = {5, 6};
        int at(int i) { return i ? at(i - 1) + 1 : 0; }
        return a[at(i)];
    } };
    let before = ALLOCATIONS.get();
    assert!(pick(1) == Ok(6) && pick(2).is_err());
    assert_eq!(ALLOCATIONS.get(), before);
}

#[test]
#[ignore = "needs Linux's /proc, and an optimised build"]
fn programs_that_are_dropped_give_back_their_machine_code() {
    let pages = || {
        std::fs::read_to_string("/proc/self/statm")
            .unwrap()
            .split(' ')
            .next()
            .unwrap()
            .parse::<u64>()
            .unwrap()
    };
    let run = |count| {
        (0..count).for_each(|n: i32| {
            let program = format!("push {n}\nreturn").parse().unwrap();
            assert_eq!(Machine::new(&program).with_engine(Engine::Jit).run(), Ok(n));
        })
    };
    run(100);
    let before = pages();
    run(10_000);
    assert!(pages() < before + 100, "from {before} pages to {}", pages());
}
