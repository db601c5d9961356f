//! The frames of one machine's calls.
//!
//! Each function has a list of its own, from which a call takes the first and to which it gives
//! that back. So a frame keeps its constants from one call to the next, and never moves.

use cminus_runtime::TrapKind;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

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

/// Some frames of one function. The words are atomic only so that a borrow of them leaves the
/// handlers' pointers good.
struct Chunk(Vec<AtomicU64>);

impl Chunk {
    fn address(&self) -> u64 {
        self.0.as_ptr().expose_provenance() as u64
    }

    fn bytes(&self) -> usize {
        8 * self.0.len()
    }

    fn link_last(&self, layout: &Layout, deeper: u64) {
        self.0[(self.bytes() - layout.bytes() + DEEPER as usize) / 8].store(deeper, Relaxed);
    }
}

pub struct Frames {
    /// For each function, the address of its first free frame, or null.
    pub heads: Vec<u64>,
    chunks: Vec<Vec<Chunk>>,
    pub bytes: usize,
    /// The address of the globals' bytes.
    globals: u64,
}

impl Frames {
    pub fn new(functions: usize, globals: *mut u8) -> Self {
        let chunks = (0..functions).map(|_| Vec::new()).collect();
        Self {
            heads: vec![0; functions],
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
        let mut chunk = Chunk(Vec::new());
        if count == 0 || chunk.0.try_reserve_exact(count * size / 8).is_err() {
            return Err(TrapKind::StackOverflow);
        }
        for start in (0..count).map(|number| number * size / 8) {
            let frame = chunk.address() + 8 * start as u64;
            chunk.0.extend(layout.words.iter().copied().map(AtomicU64::new));
            chunk.0.resize_with(start + size / 8, AtomicU64::default);
            chunk.0[start + DEEPER as usize / 8].store(frame + size as u64, Relaxed);
            for &(word, base) in &layout.relocations {
                let base = match base {
                    Base::Globals => self.globals,
                    Base::Locals => frame + 8 * layout.words.len() as u64,
                };
                chunk.0[start + word].store(base + layout.words[word], Relaxed);
            }
        }
        chunk.link_last(layout, 0);
        if let Some(last) = chunks.last() {
            last.link_last(layout, chunk.address());
        }
        self.heads[function] = chunk.address();
        self.bytes += chunk.bytes();
        chunks.push(chunk);
        Ok(())
    }

    /// Frees the chunks that come after each function's first free frame. Gives their bytes.
    pub fn trim<'a>(&mut self, layouts: impl Iterator<Item = &'a Layout>) -> usize {
        let before = self.bytes;
        for ((chunks, &head), layout) in self.chunks.iter_mut().zip(&self.heads).zip(layouts) {
            let has_head =
                |chunk: &Chunk| head.wrapping_sub(chunk.address()) < chunk.bytes() as u64;
            if let Some(last) = chunks.iter().position(has_head) {
                self.bytes -= chunks.drain(last + 1..).map(|chunk| chunk.bytes()).sum::<usize>();
                chunks[last].link_last(layout, 0);
            }
        }
        before - self.bytes
    }

    /// Makes every frame free, after calls that did not return.
    pub fn abandon(&mut self) {
        for (head, chunks) in self.heads.iter_mut().zip(&self.chunks) {
            *head = chunks.first().map_or(0, Chunk::address);
        }
    }
}
