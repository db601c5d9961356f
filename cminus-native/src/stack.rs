//! Keeps generated code from overflowing its thread's stack.

use crate::{At, Run, Step, TrapKind};
use cminus_core::MAX_DEPTH;

/// How many bytes of the caller's stack deep calls may use.
///
/// Set `CMINUS_STACK_BUDGET` while building to change it. With `std`, calls then move to a stack
/// of their own, so the budget is small enough for any thread. Without, recursion traps.
pub const STACK_BUDGET: usize = match option_env!("CMINUS_STACK_BUDGET") {
    None if HAS_SEGMENTS => 12 << 10,
    None => 64 << 10,
    Some(bytes) => match usize::from_str_radix(bytes, 10) {
        Ok(bytes) => bytes,
        Err(_) => panic!("CMINUS_STACK_BUDGET must be a number of bytes"),
    },
};

#[derive(Clone, Copy)]
pub struct Stack {
    /// A frame below this address is too deep for the stack that it is on.
    floor: usize,
    /// How many stacks of our own are in use.
    segments: u32,
}

#[inline(always)]
fn here() -> usize {
    let local = core::mem::MaybeUninit::<u8>::uninit();
    local.as_ptr() as usize
}

impl Stack {
    #[inline]
    pub fn new() -> Self {
        Self { floor: here().saturating_sub(STACK_BUDGET), segments: 0 }
    }
}

impl Run<'_> {
    /// Whether a recursive function must go on through [`At::deeper`].
    #[inline(always)]
    pub fn is_deep(&self, depth: u32) -> bool {
        depth >= MAX_DEPTH || here() < self.stack.floor
    }

    /// The same for a function that does not recurse, but may need much stack.
    #[inline(always)]
    pub fn is_low(&self) -> bool {
        HAS_SEGMENTS && here() < self.stack.floor
    }
}

impl<'r> At<'_, 'r> {
    /// The depth of a call that takes no stack.
    #[inline]
    pub fn descend(self, depth: u32) -> Step<u32> {
        if depth < MAX_DEPTH { Ok(depth + 1) } else { Err(self.trap(TrapKind::StackOverflow)) }
    }

    /// Makes `call` on a fresh stack, or traps.
    ///
    /// It is `inline` to be compiled with its caller. Apart, it would need its own copy of every
    /// function that `call` reaches.
    #[cold]
    #[inline]
    pub fn deeper<T>(self, depth: u32, call: impl FnOnce(&mut Run<'r>) -> Step<T>) -> Step<T> {
        let mut call = Some(call);
        let mut result = None;
        self.run.switch(depth, &mut |run| result = call.take().map(|call| call(run)));
        result.unwrap_or_else(|| Err(self.trap(TrapKind::StackOverflow)))
    }
}

impl Run<'_> {
    /// Makes `call` on a fresh stack, if there is one to be had.
    #[inline(never)]
    fn switch(&mut self, depth: u32, call: &mut dyn FnMut(&mut Self)) {
        let stack = self.stack;
        self.stack.segments += 1;
        if depth < MAX_DEPTH {
            on_fresh_stack(self, call);
        }
        self.stack = stack;
    }
}

core::cfg_select! {
    all(feature = "std", any(
        all(unix, any(target_arch = "x86_64", target_arch = "aarch64")),
        all(windows, target_arch = "x86_64"),
    )) => {
        use core::cell::Cell;
        use corosensei::stack::DefaultStack;

        const HAS_SEGMENTS: bool = true;
        const SEGMENT: usize = 32 << 20;
        const MAX_SEGMENTS: u32 = 32;
        /// Left free for one more frame and all that it calls, which may be large in a debug build.
        const RED_ZONE: usize = 4 << 20;

        std::thread_local! {
            /// Recursion often crosses the same boundary many times.
            static SPARE: Cell<Option<DefaultStack>> = const { Cell::new(None) };
        }

        fn on_fresh_stack<'r>(run: &mut Run<'r>, call: &mut dyn FnMut(&mut Run<'r>)) {
            if run.stack.segments > MAX_SEGMENTS {
                return;
            }
            let spare = SPARE.try_with(Cell::take).ok().flatten();
            let Some(mut segment) = spare.or_else(|| DefaultStack::new(SEGMENT).ok()) else {
                return;
            };
            corosensei::on_stack(&mut segment, || {
                run.stack.floor = here() - (SEGMENT - RED_ZONE);
                call(run);
            });
            SPARE.try_with(|spare| spare.set(Some(segment))).ok();
        }
    }
    _ => {
        const HAS_SEGMENTS: bool = false;

        fn on_fresh_stack<'r>(_: &mut Run<'r>, _: &mut dyn FnMut(&mut Run<'r>)) {}
    }
}
