//! The frames of one machine's calls.
//!
//! Each function has a list of its own, from which a call takes the first and to which it gives
//! that back. So a frame keeps its constants from one call to the next, and never moves.

use cminus_runtime::{FuncId, TrapKind, Verified};
use std::mem::offset_of;

/// The header of a frame. It has the caller's frame, and where in the code the caller goes on.
pub const CALLER: u32 = 0;
pub const RESUME: u32 = 8;
/// The next frame in the function's list, or null.
pub const DEEPER: u32 = 16;
/// How many more calls may begin.
pub const ROOM: u32 = 24;
/// Takes results that nothing reads.
pub const DISCARD: u32 = 32;
pub const FIRST_PARAM: u32 = 40;

/// A chunk of several frames is no larger than this.
const CHUNK_BYTES: usize = 64 << 10;

/// What a new frame of one function holds.
#[derive(Default)]
pub struct Layout {
    pub words: Vec<u64>,
    /// The words to which an address of the host is added.
    pub relocations: Vec<(usize, Base)>,
    /// The bytes of the locals, which follow the words.
    pub local_bytes: u32,
}

#[derive(Clone, Copy)]
pub enum Base {
    Globals,
    Locals,
}

impl Layout {
    pub fn bytes(&self) -> usize {
        8 * self.words.len() + self.local_bytes as usize
    }
}

/// Some frames of one function.
struct Chunk {
    words: Vec<u64>,
    address: u64,
}

impl Chunk {
    fn new(layout: &Layout, count: usize, globals: u64) -> Option<Self> {
        let (mut words, size) = (Vec::<u64>::new(), layout.bytes() / 8);
        words.try_reserve_exact(count * size).ok()?;
        let address = words.as_mut_ptr().expose_provenance() as u64;
        let address_of = |word: usize| address + 8 * word as u64;
        for start in (0..count).map(|number| number * size) {
            words.extend(&layout.words);
            words.resize(start + size, 0);
            words[start + DEEPER as usize / 8] = address_of(start + size);
            for &(word, base) in &layout.relocations {
                words[start + word] += match base {
                    Base::Globals => globals,
                    Base::Locals => address_of(start + layout.words.len()),
                };
            }
        }
        let mut chunk = Self { words, address };
        chunk.link_last(layout, 0);
        Some(chunk)
    }

    fn bytes(&self) -> usize {
        8 * self.words.len()
    }

    fn link_last(&mut self, layout: &Layout, deeper: u64) {
        let last = self.bytes() - layout.bytes();
        self.words[(last + DEEPER as usize) / 8] = deeper;
    }
}

/// How one machine calls a function. Until it first does, there is no frame and no start.
#[derive(Clone, Copy, Default)]
pub struct Callee {
    /// The address of its first free frame, or null.
    pub frame: u64,
    /// The address of its first operation.
    pub start: u64,
    /// The fuel for entering it.
    pub cost: u32,
    pub params: u32,
    /// The number of its type, if it can be called through a pointer.
    pub pointer_type: Option<u32>,
}

impl Callee {
    pub const FRAME: u64 = offset_of!(Self, frame) as u64;
    pub const START: u64 = offset_of!(Self, start) as u64;
    pub const COST: u64 = offset_of!(Self, cost) as u64;
}

pub struct Frames {
    pub callees: Vec<Callee>,
    chunks: Vec<Vec<Chunk>>,
    pub bytes: usize,
    /// The address of the globals' bytes.
    globals: u64,
}

impl Frames {
    pub fn new(source: &Verified, globals: *mut u8) -> Self {
        let functions = &source.code().functions;
        let callees = functions.iter().zip((0..).map(FuncId)).map(|(function, id)| Callee {
            params: function.params,
            pointer_type: source.function_type(id),
            ..Callee::default()
        });
        let chunks = functions.iter().map(|_| Vec::new()).collect();
        Self {
            callees: callees.collect(),
            chunks,
            bytes: 0,
            globals: globals.expose_provenance() as u64,
        }
    }

    /// Gives `function` more frames, if all then take at most `limit` bytes. It has none free.
    pub fn grow(&mut self, function: usize, layout: &Layout, limit: usize) -> Result<(), TrapKind> {
        let (chunks, size) = (&mut self.chunks[function], layout.bytes());
        let wanted =
            chunks.last().map_or(1, |last| (2 * last.bytes()).min(CHUNK_BYTES).div_ceil(size));
        let count = wanted.min(limit.saturating_sub(self.bytes) / size);
        let chunk = (count > 0).then(|| Chunk::new(layout, count, self.globals)).flatten();
        let chunk = chunk.ok_or(TrapKind::StackOverflow)?;
        if let Some(last) = chunks.last_mut() {
            last.link_last(layout, chunk.address);
        }
        self.callees[function].frame = chunk.address;
        self.bytes += chunk.bytes();
        chunks.push(chunk);
        Ok(())
    }

    /// Frees the chunks that come after each function's first free frame. Gives their bytes.
    pub fn trim<'a>(&mut self, layout_of: impl Fn(FuncId) -> &'a Layout) -> usize {
        let before = self.bytes;
        for ((chunks, callee), id) in self.chunks.iter_mut().zip(&self.callees).zip(0..) {
            let has_head =
                |chunk: &Chunk| callee.frame.wrapping_sub(chunk.address) < chunk.bytes() as u64;
            if let Some(last) = chunks.iter().position(has_head) {
                self.bytes -= chunks.drain(last + 1..).map(|chunk| chunk.bytes()).sum::<usize>();
                chunks[last].link_last(layout_of(FuncId(id)), 0);
            }
        }
        before - self.bytes
    }

    /// Makes every frame free, after calls that did not return.
    pub fn abandon(&mut self) {
        for (callee, chunks) in self.callees.iter_mut().zip(&self.chunks) {
            callee.frame = chunks.first().map_or(0, |chunk| chunk.address);
        }
    }
}
