//! Keeps recursion in generated code from overflowing its thread's stack.

use super::{At, Run, Step};
use crate::{MAX_DEPTH, TrapKind};
use core::cell::Cell;

/// How many bytes of the caller's stack recursion may use.
///
/// Set `CMINUS_STACK_BUDGET` while building to change it. With `std`, recursion then moves to a
/// stack of its own. Without, it traps.
pub const STACK_BUDGET: usize = match option_env!("CMINUS_STACK_BUDGET") {
    None => 64 << 10,
    Some(bytes) => match usize::from_str_radix(bytes, 10) {
        Ok(bytes) => bytes,
        Err(_) => panic!("CMINUS_STACK_BUDGET must be a number of bytes"),
    },
};

pub struct Stack {
    /// A frame below this address is too deep for the stack that it is on.
    floor: Cell<usize>,
    /// How many stacks of our own are in use.
    segments: Cell<u32>,
}

#[inline(always)]
fn here() -> usize {
    let local = core::mem::MaybeUninit::<u8>::uninit();
    local.as_ptr().addr()
}

impl Stack {
    #[inline]
    pub fn new() -> Self {
        Self { floor: Cell::new(here().saturating_sub(STACK_BUDGET)), segments: Cell::new(0) }
    }
}

impl Run {
    /// Whether a recursive function must go on through [`At::deeper`].
    #[inline(always)]
    pub fn is_deep(&self, depth: u32) -> bool {
        depth >= MAX_DEPTH || here() < self.stack.floor.get()
    }
}

impl At<'_> {
    /// The depth of a call that takes no stack.
    #[inline]
    pub fn descend(self, depth: u32) -> Step<u32> {
        self.check(depth < MAX_DEPTH, TrapKind::StackOverflow).map(|()| depth + 1)
    }

    /// Makes `call` on a fresh stack, or traps.
    #[cold]
    #[inline(never)]
    pub fn deeper<T>(self, depth: u32, call: impl FnOnce() -> Step<T>) -> Step<T> {
        let stack = &self.run.stack;
        let (floor, segments) = (stack.floor.get(), stack.segments.get());
        stack.segments.set(segments + 1);
        let result = (depth < MAX_DEPTH).then(|| on_fresh_stack(stack, call)).flatten();
        stack.floor.set(floor);
        stack.segments.set(segments);
        result.unwrap_or_else(|| Err(self.trap(TrapKind::StackOverflow)))
    }
}

core::cfg_select! {
    all(feature = "stacks", any(
        all(unix, any(target_arch = "x86_64", target_arch = "aarch64")),
        all(windows, target_arch = "x86_64"),
    )) => {
        use corosensei::stack::DefaultStack;

        const SEGMENT: usize = 32 << 20;
        const MAX_SEGMENTS: u32 = 32;
        /// Left free for one more frame and all that it calls, which may be large in a debug build.
        const RED_ZONE: usize = 4 << 20;

        std::thread_local! {
            /// Recursion often crosses the same boundary many times.
            static SPARE: Cell<Option<DefaultStack>> = const { Cell::new(None) };
        }

        fn on_fresh_stack<T>(stack: &Stack, call: impl FnOnce() -> T) -> Option<T> {
            if stack.segments.get() > MAX_SEGMENTS {
                return None;
            }
            let spare = SPARE.try_with(Cell::take).ok().flatten();
            let mut segment = spare.or_else(|| DefaultStack::new(SEGMENT).ok())?;
            let result = corosensei::on_stack(&mut segment, || {
                stack.floor.set(here() - (SEGMENT - RED_ZONE));
                call()
            });
            SPARE.try_with(|spare| spare.set(Some(segment))).ok();
            Some(result)
        }
    }
    _ => {
        fn on_fresh_stack<T>(_: &Stack, _: impl FnOnce() -> T) -> Option<T> {
            None
        }
    }
}
