//! Source text, and places in it.

use crate::limits;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// A range of bytes in one source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    /// The source's place among the program's.
    pub file: u32,
    /// The first byte.
    pub start: u32,
    /// The byte after the last.
    pub end: u32,
    /// If this is the use of a macro, standing for part of its body: the length of its name.
    pub macro_len: u32,
}

impl Span {
    /// The file of every span in the library.
    pub const LIBRARY: u32 = u32::MAX;

    /// The span itself if it is in the first source, or else the `#include` there that led to it,
    /// or if none did, that source's start.
    pub(crate) fn root(mut self, sources: &[Source]) -> Self {
        while let Some(include) = sources.get(self.file as usize).and_then(|it| it.included_at) {
            self = include;
        }
        if self.file == 0 { self } else { Self::default() }
    }

    /// From this span to the end of `last`, where that makes sense.
    pub(crate) fn to(self, last: Self) -> Self {
        match self.file == last.file && self.start <= last.start {
            true if self == last => self,
            true => Self { end: self.end.max(last.end), macro_len: 0, ..self },
            false => self,
        }
    }
}

/// Says that the text from `offset` on stands at this line and column of the user's file.
#[derive(Clone, Copy, Debug)]
pub struct Anchor {
    /// A byte of [`Source::text`].
    pub offset: u32,
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1.
    pub column: u32,
}

/// One file, or the input of one macro.
#[derive(Clone, Debug, Default)]
pub struct Source {
    /// The name that errors and traps give it.
    pub name: String,
    /// Its text, with lines ended by `\n` alone and continued lines joined.
    pub text: String,
    /// Where it is, so that it can include the files beside it.
    pub path: Option<PathBuf>,
    pub(crate) anchors: Vec<Anchor>,
    /// For a macro's input: the lines of Rust source round its tokens, and the first one's number.
    pub(crate) inline: Option<(Vec<String>, u32)>,
    /// The `#include` that first brought it in.
    pub(crate) included_at: Option<Span>,
}

/// A column is counted from the last anchor, so a long line gets more of them.
const ANCHOR_EVERY: usize = 1024;

impl Source {
    /// Text that is not a file.
    pub fn new(name: impl Into<String>, text: &str) -> Self {
        let mut source = Self { name: name.into(), ..Self::default() };
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        // In GBK and Shift JIS, a character may end in the byte of a backslash.
        let is_utf8 = !text.contains('\u{fffd}');
        let may_be_half = |before: &str| !is_utf8 && before.ends_with(|c: char| !c.is_ascii());
        for (mut rest, line) in text.split(['\n', '\r']).zip(1..) {
            let joined = rest.trim_end().strip_suffix('\\').filter(|it| !may_be_half(it));
            rest = joined.unwrap_or(rest);
            let mut column = 1;
            while column == 1 || !rest.is_empty() {
                let (piece, after) = rest.split_at(rest.ceil_char_boundary(ANCHOR_EVERY));
                source.anchors.push(Anchor { offset: source.text.len() as u32, line, column });
                source.text.push_str(piece);
                (rest, column) = (after, column + piece.chars().count().max(1) as u32);
            }
            source.text.extend(joined.is_none().then_some('\n'));
        }
        source
    }

    /// Reads a file in UTF-8, or in UTF-16 with a byte order mark.
    pub fn read(path: &Path) -> io::Result<Self> {
        let source = Self::new(path.display().to_string(), &read_text(path)?);
        Ok(Self { path: Some(path.into()), ..source })
    }

    /// The input of a macro: `text` is its tokens, each placed by one of `anchors`. `written` is
    /// the Rust source that holds them, comments and all, and the line at which it starts.
    pub fn inline(
        name: String,
        text: String,
        anchors: Vec<Anchor>,
        written: (String, u32),
    ) -> Self {
        let inline = Some((written.0.lines().map(Into::into).collect(), written.1));
        Self { name, text, anchors, inline, ..Self::default() }
    }

    /// The line and column of a byte.
    pub fn place(&self, offset: u32) -> (u32, u32) {
        let after = self.anchors.partition_point(|anchor| anchor.offset <= offset);
        self.anchors[..after].last().map_or((1, 1), |anchor| {
            let between = self.text.get(anchor.offset as usize..offset as usize).unwrap_or("");
            (anchor.line, anchor.column + between.chars().count() as u32)
        })
    }

    /// The offset and the text of a line, as it was before continued lines were joined.
    pub fn line(&self, line: u32) -> (u32, &str) {
        let start_of = |line| {
            let anchor =
                self.anchors.get(self.anchors.partition_point(|anchor| anchor.line < line));
            anchor.map_or(self.text.len(), |anchor| anchor.offset as usize)
        };
        let start = start_of(line);
        (start as u32, self.text[start..start_of(line + 1).max(start)].trim_end_matches('\n'))
    }
}

/// The text of a file, with `�` for bytes that are not text in its encoding.
fn read_text(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(limits::FILE_SIZE + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limits::FILE_SIZE {
        return Err(io::Error::other("it is larger than the limit of 16 MiB"));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
