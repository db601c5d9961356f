//! The [`Memory`] of a program that allocates, or stores pointers to what can change.
//!
//! A resolved pointer from the table borrows the [`Heap`], and what gives bytes back to the system
//! needs that by `&mut`. So no pointer outlives its bytes.

#![allow(unsafe_code)]

use crate::run::{Brand, Files};
use crate::{At, Object, Pointer, Run, Step, Table, Trap, TrapKind, storage};
use alloc::{boxed::Box, vec::Vec};
use cminus_core::Memory;
use cminus_core::memory::{self, Bounds, Entry, Extent, Origin, address};
use core::{cell::UnsafeCell, fmt, marker::PhantomData};

/// A global that has an entry.
pub struct Global {
    /// Its bytes.
    pub size: u32,
    /// The bytes of each element.
    pub element: u32,
    /// Whether it may be written.
    pub is_writable: bool,
    /// Its first value.
    pub data: storage::Data<'static>,
}

/// A program's memory between calls from Rust. The first call makes it.
#[derive(Clone, Default)]
pub struct Objects(Option<Box<Memory>>);

impl fmt::Debug for Objects {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("..")
    }
}

/// A program's memory during one call from Rust.
#[repr(transparent)]
pub struct Heap<'r> {
    memory: UnsafeCell<Memory>,
    brand: PhantomData<Brand<'r>>,
}

/// Gives entries to what is borrowed for `'e`, which outlasts the call.
#[derive(Clone, Copy)]
pub struct Lender<'e, 'r>(PhantomData<(Brand<'e>, Brand<'r>)>);

/// The locals of one call that have entries.
pub struct Frame(usize);

/// Ends every local and every loan, even in a panic.
struct Unwinder<'m>(&'m mut Memory);

impl Drop for Unwinder<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.unwind();
    }
}

fn load(globals: &[Global]) -> Option<Box<Memory>> {
    let mut places = Vec::with_capacity(globals.len());
    let mut offset = 0_u32;
    for &Global { size, element, is_writable, .. } in globals {
        places.push(memory::Global { offset, extent: Extent { size, element, is_writable } });
        offset = offset.checked_add(size)?.checked_next_multiple_of(8)?;
    }
    let mut memory = Box::new(Memory::new(&places).ok()?);
    for (global, place) in globals.iter().zip(places) {
        storage::init(&mut memory.globals_mut()[place.offset as usize..], global.data);
    }
    Some(memory)
}

impl Objects {
    /// As [`Run::scope`], for a program with these globals in its table.
    #[inline]
    pub fn scope<'e, T>(
        &mut self,
        globals: &[Global],
        files: Files,
        call: impl for<'r> FnOnce(Lender<'e, 'r>, &mut Heap<'r>, &mut Run<'r>) -> Step<T>,
    ) -> Result<T, Trap> {
        if self.0.is_none() {
            self.0 = load(globals);
        }
        let Some(memory) = &mut self.0 else {
            return Run::scope(files, |run| Err(run.at(1, 1).trap(TrapKind::OutOfMemory)));
        };
        let unwinder = Unwinder(memory);
        let outcome = Run::attempt(|run| {
            // SAFETY: a `Heap` is a `Memory`, and this is the only one with the run's brand.
            let heap = unsafe { &mut *(&raw mut *unwinder.0).cast() };
            call(Lender(PhantomData), heap, run)
        });
        outcome.map_err(|stopped| stopped.into_trap(files, unwinder.0.table()))
    }
}

/// # Safety
///
/// The entry is of the memory with the brand `'r`, and its bytes stay allocated for `'a`.
#[inline(always)]
unsafe fn start_of<'a, 'r>(entry: &Entry) -> Pointer<'a, 'r> {
    let bounds = Bounds { start: entry.start, length: entry.readable as u64, element: 0 };
    // SAFETY: a memory's entries lead to initialised bytes, of which all or none can be written.
    unsafe { Pointer::from_parts(entry.bytes, bounds, entry.writable != 0) }
}

impl<'r> Table<'r> for Heap<'r> {
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn find(&self, address: u64) -> Pointer<'_, 'r> {
        // SAFETY: only `free` and `reallocate` give bytes back during a call, and they need `&mut`.
        unsafe { start_of(&self.entry(address)) }.with_address(address)
    }
}

impl<'r> Heap<'r> {
    #[inline(always)]
    fn entry(&self, address: u64) -> Entry {
        // SAFETY: no borrow of the memory outlasts the method that makes it.
        unsafe { *(*self.memory.get()).entry(address) }
    }

    /// `change` gives no bytes back, and does not reach this heap in another way.
    #[inline(always)]
    fn change<T>(&self, change: impl FnOnce(&mut Memory) -> T) -> T {
        // SAFETY: as in `entry`.
        change(unsafe { &mut *self.memory.get() })
    }

    /// The global with this number.
    ///
    /// # Panics
    ///
    /// If there is none of that size that can be written.
    #[inline]
    pub fn global<const SIZE: usize>(&self, number: u32) -> Object<'static, 'r, SIZE> {
        let entry = self.entry(address::of_global(number));
        assert!(entry.origin == Origin::Global);
        // SAFETY: globals last as long as the memory, and so longer than the brand.
        Object::behind(unsafe { start_of(&entry) })
    }

    /// Begins the locals of a call.
    #[inline]
    pub fn frame(&self) -> Frame {
        Frame(self.change(|memory| memory.mark()))
    }

    /// A zeroed local, which lives until its frame is left.
    #[inline]
    pub fn local(&self, size: u32, element: u32, at: At<'_, 'r>) -> Step<Pointer<'static, 'r>> {
        let extent = Extent { size, element, is_writable: true };
        let start = at.expect(self.change(|memory| memory.push(Origin::Local, extent)))?;
        let bounds = Bounds { start, length: size.into(), element };
        // SAFETY: it has that many bytes, which stay allocated until the call from Rust has ended.
        Ok(unsafe { Pointer::from_parts(self.entry(start).bytes, bounds, true) })
    }

    /// How many locals there are.
    #[inline]
    pub fn mark(&self) -> i64 {
        self.frame().0 as i64
    }

    /// A zeroed local whose size is not a constant.
    #[inline]
    pub fn alloca(size: u64, element: i32, heap: &Self, at: At) -> Step<u64> {
        at.expect(heap.change(|memory| memory.alloca(size, element as u32)))
    }

    /// Ends the locals that are newer than `mark`.
    #[inline]
    pub fn release(mark: i64, heap: &Self) {
        Frame(mark as usize).leave((), heap);
    }

    /// `malloc` and its kin.
    #[inline]
    pub fn allocate(size: u64, alignment: u64, heap: &Self) -> u64 {
        heap.change(|memory| memory.allocate(size, alignment))
    }

    /// `realloc`
    #[inline]
    pub fn reallocate(address: u64, size: u64, heap: &mut Self, at: At) -> Step<u64> {
        at.expect(heap.memory.get_mut().reallocate(address, size))
    }

    /// `free`
    #[inline]
    pub fn free(address: u64, heap: &mut Self, at: At) -> Step<()> {
        at.expect(heap.memory.get_mut().free(address))
    }
}

impl Frame {
    /// Ends the locals, and gives the call's result.
    #[inline]
    pub fn leave<T>(&self, result: T, heap: &Heap) -> T {
        heap.change(|memory| memory.release(self.0));
        result
    }
}

impl<'e, 'r> Lender<'e, 'r> {
    /// Gives an entry to the object that `pointer` is the start of, unless it is only an address.
    #[inline]
    pub fn enter(
        self,
        pointer: Pointer<'e, 'r>,
        heap: &Heap<'r>,
        at: At<'_, 'r>,
    ) -> Step<Pointer<'e, 'r>> {
        let (bytes, bounds, is_writable) = pointer.parts();
        if bounds.start == 0 {
            return Ok(pointer);
        }
        let size = bounds.length.try_into().unwrap_or(u32::MAX);
        let extent = Extent { size, element: bounds.element, is_writable };
        // SAFETY: the bytes are borrowed for `'e`, and `Unwinder` ends the entry before that.
        // Until then the memory is reached only as a `Heap`, with the same brand as the pointer.
        let start = heap.change(|memory| unsafe { memory.push_borrowed(bytes, extent) });
        let bounds = Bounds { start: at.expect(start)?, ..bounds };
        // SAFETY: it is the same pointer, with another address.
        Ok(unsafe { Pointer::from_parts(bytes, bounds, is_writable) })
    }
}
