//! The [`Memory`] of a program that allocates, or stores pointers to what can change.
//!
//! A resolved pointer from the table borrows the [`Heap`], and what gives bytes back to the system
//! needs that by `&mut`. So no pointer outlives its bytes.

#![allow(unsafe_code)]

use crate::run::{Brand, Files};
use crate::{Absent, At, Object, Pointer, Run, Space, Step, Table, Trap, TrapKind, storage};
use cminus_core::memory::{self, Attempt, Bounds, Entry, Extent, Housed, Origin, address};
use cminus_core::{MAX_MEMORY, Memory};
use core::{cell::UnsafeCell, fmt, marker::PhantomData, slice};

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

/// A program's memory between calls from Rust. Without `alloc` it has `INLINE` bytes for all of it.
#[derive(Clone)]
pub struct Objects<const INLINE: usize = 0> {
    memory: Housed<INLINE>,
    /// What stands in for it, if there was no room.
    absent: Absent,
}

impl<const INLINE: usize> fmt::Debug for Objects<INLINE> {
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

impl Global {
    /// The bytes that it takes among the others.
    const fn room(&self) -> u32 {
        self.size.saturating_add(7) & !7
    }

    /// The `INLINE` of [`Objects`] with these globals, and a heap of `limit` bytes.
    pub const fn inline_size(mut globals: &[Self], limit: u64) -> usize {
        /// For the first few entries, which even a program that never allocates may need.
        const SPARE: usize = 1024;
        if cfg!(feature = "alloc") {
            return 0;
        }
        // The table has two copies while it grows.
        let entries = globals.len() + address::FIRST_GLOBAL as usize;
        let mut size = limit as usize + 2 * entries * size_of::<Entry>() + SPARE;
        while let [first, others @ ..] = globals {
            (size, globals) = (size + first.room() as usize, others);
        }
        size
    }
}

impl<const INLINE: usize> Objects<INLINE> {
    /// The memory of a program with these globals in its table, and a heap of `limit` bytes.
    pub fn new(globals: &[Global], limit: u64) -> Self {
        let places = globals.iter().scan(0_u32, |end, global| {
            let &Global { size, element, is_writable, .. } = global;
            let offset = core::mem::replace(end, end.saturating_add(global.room()));
            Some(memory::Global { offset, extent: Extent { size, element, is_writable } })
        });
        let mut objects = Self { memory: Housed::EMPTY, absent: Absent(TrapKind::OutOfMemory) };
        objects.memory.start(places.clone());
        // SAFETY: it is not swapped.
        if let Some(memory) = unsafe { objects.memory.get_mut() } {
            for (global, place) in globals.iter().zip(places) {
                storage::init(&mut memory.globals_mut()[place.offset as usize..], global.data);
            }
            let limit = limit.saturating_add(memory.globals().len() as u64);
            memory.limit = limit.min(MAX_MEMORY.into());
        }
        objects
    }

    /// As [`Run::scope`], for a program with this memory.
    #[inline]
    pub fn scope<'e, T>(
        &mut self,
        files: Files,
        call: impl for<'r> FnOnce(Lender<'e, 'r>, &mut Heap<'r>, &mut Run<'r>) -> Step<T>,
    ) -> Result<T, Trap> {
        // SAFETY: `call` gets it as a `Heap`, and no other has that one's brand to be swapped with.
        let Some(memory) = (unsafe { self.memory.get_mut() }) else {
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

    /// The memory, for a `Ptr` to read.
    #[inline]
    pub fn space(&self) -> &dyn Space {
        self.memory.get().map_or(&self.absent, |memory| memory)
    }

    /// The memory, for a `Ptr` to change.
    #[inline]
    pub fn space_mut(&mut self) -> &mut dyn Space {
        // SAFETY: a `dyn Space` cannot be swapped.
        unsafe { self.memory.get_mut() }.map_or(&mut self.absent, |memory| memory)
    }
}

impl<'r> Table<'r> for Heap<'r> {
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn find(&self, address: u64) -> Pointer<'_, 'r> {
        // SAFETY: as in `entry`.
        let memory = unsafe { &*self.memory.get() };
        let (table, number) = (memory.table(), address::entry_of(address) as usize);
        if number >= table.len() {
            core::hint::cold_path();
            return Pointer::wild(address);
        }
        let entry = &table[number];
        // SAFETY: only `free` and `reallocate` give bytes back during a call, and they need `&mut`.
        unsafe { Pointer::from_entry(entry, memory.first_byte(entry), address) }
    }
}

impl<'r> Heap<'r> {
    #[inline(always)]
    fn entry(&self, address: u64) -> Entry {
        // SAFETY: no borrow of the memory outlasts the method that makes it.
        let memory = unsafe { &*self.memory.get() };
        let mut entry = *memory.entry(address);
        entry.bytes = memory.first_byte(&entry);
        entry
    }

    /// `change` gives back only blocks that were freed before, and does not reach this heap in another way.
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
        Object::behind(unsafe { Pointer::from_entry(&entry, entry.bytes, entry.start) })
    }

    /// Begins the locals of a call.
    #[inline(always)]
    pub fn frame(&self) -> Frame {
        Frame(self.change(|memory| memory.mark()))
    }

    /// A zeroed local, which lives until its frame is left.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn local(&self, size: u32, element: u32, at: At<'_, 'r>) -> Step<Pointer<'static, 'r>> {
        let (start, bytes) = self.push(size, element);
        if start == 0 {
            return Err(at.trap(TrapKind::OutOfMemory));
        }
        // SAFETY: it has that many bytes, which stay allocated until the call from Rust has ended.
        Ok(unsafe {
            Pointer::from_parts(bytes, Bounds { start, length: size.into(), element }, true)
        })
    }

    /// The address of a new local, or 0, and its first byte. The two come back in registers.
    #[inline(never)]
    fn push(&self, size: u32, element: u32) -> (u64, *mut u8) {
        let extent = Extent { size, element, is_writable: true };
        let start = self.change(|memory| memory.push(Origin::Local, extent)).unwrap_or(0);
        (start, self.entry(start).bytes)
    }

    /// The local at `address`, which is first made if that is 0.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn local_again(
        &self,
        address: &mut u64,
        size: u32,
        element: u32,
        at: At<'_, 'r>,
    ) -> Step<Pointer<'static, 'r>> {
        let entry = self.entry(*address);
        if entry.origin != Origin::Local || entry.writable != size || entry.start != *address {
            return self.local(size, element, at).inspect(|local| *address = local.address());
        }
        let bounds = Bounds { start: entry.start, length: size.into(), element };
        // SAFETY: as in `local`.
        Ok(unsafe { Pointer::from_parts(entry.bytes, bounds, true) })
    }

    /// How many locals there are.
    #[inline]
    pub fn mark(&self) -> i64 {
        self.frame().0 as i64
    }

    /// A zeroed local whose size is not a constant.
    #[inline]
    pub fn alloca(size: u64, element: i32, heap: &Self, at: At<'_, 'r>) -> Step<u64> {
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

/// The heap, while C waits for Rust. It borrows the run, so nothing else reaches any object.
pub(crate) struct Visit<'v, 'r> {
    heap: &'v Heap<'r>,
    run: PhantomData<&'v mut Run<'r>>,
}

impl<'v, 'r> Visit<'v, 'r> {
    pub fn new(heap: &'v Heap<'r>, _: &'v mut Run<'r>) -> Self {
        Self { heap, run: PhantomData }
    }

    fn locate(&self, address: u64, size: u64, writes: bool) -> Result<*mut u8, TrapKind> {
        self.heap.change(|memory| memory.locate(Attempt { address, size, writes, is_bulk: true }))
    }
}

impl Space for Visit<'_, '_> {
    fn bytes(&self, address: u64, size: u64) -> Result<&[u8], TrapKind> {
        let first = self.locate(address, size, false)?;
        // SAFETY: they are in an object, which stays while the heap is borrowed. Only `bytes_mut`
        // can write to it.
        Ok(unsafe { slice::from_raw_parts(first, size as usize) })
    }

    fn rest(&self, address: u64) -> Result<u64, TrapKind> {
        self.heap.change(|memory| memory.rest(address))
    }

    fn bytes_mut(&mut self, address: u64, size: u64) -> Result<&mut [u8], TrapKind> {
        let first = self.locate(address, size, true)?;
        // SAFETY: as in `bytes`, and `&mut self` keeps other views away.
        Ok(unsafe { slice::from_raw_parts_mut(first, size as usize) })
    }

    fn begin(&mut self, origin: Origin, extent: Extent) -> Result<u64, TrapKind> {
        // A loan would have to end before the call does.
        if origin != Origin::Heap {
            return Err(TrapKind::InUse);
        }
        self.heap.change(|memory| Space::begin(memory, origin, extent))
    }

    fn end(&mut self, _: Origin, _: u64) -> Result<(), TrapKind> {
        Err(TrapKind::InUse)
    }
}

impl Frame {
    /// Ends the locals, and gives the call's result.
    #[inline(always)]
    pub fn leave<T>(&self, result: T, heap: &Heap) -> T {
        #[inline(never)]
        fn release(mark: usize, heap: &Heap) {
            heap.change(|memory| memory.release(mark));
        }
        if heap.frame().0 != self.0 {
            release(self.0, heap);
        }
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
