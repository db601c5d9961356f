//! The frames of one machine's calls.
//!
//! Each function has a list of its own, from which a call takes the first and to which it gives
//! that back. So a frame keeps its constants from one call to the next, and never moves.

use cminus_runtime::TrapKind;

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
        let chunk = (count > 0).then(|| Chunk::new(layout, count, self.globals)).flatten();
        let chunk = chunk.ok_or(TrapKind::StackOverflow)?;
        if let Some(last) = chunks.last_mut() {
            last.link_last(layout, chunk.address);
        }
        self.heads[function] = chunk.address;
        self.bytes += chunk.bytes();
        chunks.push(chunk);
        Ok(())
    }

    /// Frees the chunks that come after each function's first free frame. Gives their bytes.
    pub fn trim<'a>(&mut self, layouts: impl Iterator<Item = &'a Layout>) -> usize {
        let before = self.bytes;
        for ((chunks, &head), layout) in self.chunks.iter_mut().zip(&self.heads).zip(layouts) {
            let has_head = |chunk: &Chunk| head.wrapping_sub(chunk.address) < chunk.bytes() as u64;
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
            *head = chunks.first().map_or(0, |chunk| chunk.address);
        }
    }
}
