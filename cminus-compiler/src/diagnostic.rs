//! Mistakes in a program, and how they are shown.

use crate::{Source, Span, limits};
use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use cminus_runtime::Position;
use std::{fmt, ops::Range};

/// Proof that a mistake was reported, so that whatever depends on it can give up in silence.
/// Only a [`Report`] that holds a mistake can make one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reported(());

pub(crate) type Outcome<T = ()> = Result<T, Reported>;

/// Only the first mistakes get a suggestion, since each means a look at every name.
const SUGGESTIONS: usize = 20;
/// The bytes of a message, or of a source line, that are kept on each side of a cut.
const KEPT: usize = 200;

/// The mistakes found so far.
#[derive(Default)]
pub(crate) struct Report {
    mistakes: Vec<Mistake>,
}

struct Mistake {
    span: Span,
    message: String,
    /// Another place that has a part in it, and what that is.
    note: Option<(Span, &'static str)>,
}

impl Report {
    pub fn error(&mut self, span: Span, message: impl Into<String>) -> Reported {
        if !self.is_full() && self.mistakes.iter().all(|known| known.span != span) {
            self.mistakes.push(Mistake { span, message: shortened(message.into()), note: None });
        }
        Reported(())
    }

    /// A mistake that shows a second place too.
    pub fn error_with_note(
        &mut self,
        span: Span,
        message: String,
        other: Span,
        note: &'static str,
    ) -> Reported {
        let reported = self.error(span, message);
        if let Some(mistake) = self.mistakes.last_mut().filter(|mistake| mistake.span == span) {
            mistake.note = Some((other, note));
        }
        reported
    }

    /// Gives up because of a mistake that is already reported. If there is none, the fault is the
    /// compiler's, and is reported so that no program is built with a part left out.
    #[track_caller]
    pub fn earlier(&mut self) -> Reported {
        if self.is_empty() {
            let place = std::panic::Location::caller();
            let message = format!("the compiler gave up at {place}; this is a bug in cminus");
            self.error(Span::default(), message);
        }
        Reported(())
    }

    pub fn is_empty(&self) -> bool {
        self.mistakes.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.mistakes.len() >= limits::ERRORS
    }

    /// "; did you mean `total`?", if one of `candidates` is plainly meant by `name`.
    pub fn suggestion<'a>(&self, name: &str, candidates: impl Iterator<Item = &'a str>) -> String {
        if self.mistakes.len() >= SUGGESTIONS || name.len() >= 64 {
            return String::new();
        }
        let (allowed, lower) = (name.len() / 3, name.to_lowercase());
        let near = candidates.filter(|&it| it != name && it.len().abs_diff(name.len()) <= allowed);
        let best = near.map(|it| (strsim::osa_distance(&lower, &it.to_lowercase()), it)).min();
        let best = best.filter(|&(distance, _)| distance <= allowed);
        best.map_or(String::new(), |(_, other)| format!("; did you mean `{other}`?"))
    }

    pub fn finish(self, sources: &[Source]) -> Vec<Diagnostic> {
        let place = |Mistake { span, message, note }| Diagnostic {
            note: note.map(|(other, note)| Diagnostic::new(note.into(), other, sources).into()),
            ..Diagnostic::new(message, span, sources)
        };
        let mut all: Vec<_> = self.mistakes.into_iter().map(place).collect();
        all.sort_by_cached_key(|error| {
            (
                error.root.start,
                error.position.file.clone(),
                error.position.line,
                error.position.column,
            )
        });
        all
    }
}

/// `message` without its middle, if it quotes something very long.
fn shortened(message: String) -> String {
    if message.len() <= 3 * KEPT {
        return message;
    }
    let (head, tail) = (KEPT, message.len() - KEPT);
    let (head, tail) = (message.floor_char_boundary(head), message.ceil_char_boundary(tail));
    format!("{}…{}", &message[..head], &message[tail..])
}

/// One mistake in a program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    message: String,
    position: Position,
    excerpt: Excerpt,
    root: Span,
    included: bool,
    /// The `#include`s that led to its file, innermost first.
    includes: Vec<Position>,
    note: Option<Box<Self>>,
}

/// A source line, or part of a long one, and the bytes of it that are at fault.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Excerpt {
    text: String,
    marked: Range<usize>,
}

impl Excerpt {
    fn new(line: &str, marked: Range<usize>) -> Self {
        let start = line.floor_char_boundary(marked.start.saturating_sub(KEPT));
        let end = line.ceil_char_boundary(marked.start + KEPT);
        let marked = marked.start - start..marked.end.min(end) - start;
        Self { text: line[start..end].into(), marked }
    }
}

impl Diagnostic {
    pub(crate) fn new(mut message: String, span: Span, sources: &[Source]) -> Self {
        let span = if span.file == Span::LIBRARY { Span::default() } else { span };
        let source = &sources[span.file as usize];
        if span.macro_len > 0 {
            let name = &source.text[span.start as usize..][..span.macro_len as usize];
            message += &format!(" (in the expansion of the macro `{name}`)");
        }
        let (line, column) = source.place(span.start);
        let position = Position { file: source.name.clone().into(), line, column };
        let (start, text) = if source.inline.is_some() { (0, "") } else { source.line(line) };
        let within = |offset: u32| text.len().min(offset.saturating_sub(start) as usize);
        let root = span.root(sources);
        let excerpt = Excerpt::new(text, within(span.start)..within(span.end));
        let outer = |include: &Span| sources.get(include.file as usize)?.included_at;
        let includes = std::iter::successors(source.included_at, outer).filter_map(|include| {
            let source = sources.get(include.file as usize)?;
            let (line, column) = source.place(include.start);
            Some(Position { file: source.name.clone().into(), line, column })
        });
        Self {
            message,
            position,
            excerpt,
            root,
            included: root != span,
            includes: includes.collect(),
            note: None,
        }
    }

    /// A message about the word at `position`, which is on the line `text`.
    pub fn at(message: String, position: Position, text: &str) -> Self {
        let column = text.char_indices().nth(position.column.saturating_sub(1) as usize);
        let start = column.map_or(text.len(), |(offset, _)| offset);
        let word = text[start..].find(|c: char| !c.is_alphanumeric() && c != '_');
        let excerpt = Excerpt::new(text, start..word.map_or(text.len(), |len| start + len));
        let message = shortened(message);
        Self {
            message,
            position,
            excerpt,
            root: Span::default(),
            included: false,
            includes: Vec::new(),
            note: None,
        }
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Where it is.
    pub fn position(&self) -> &Position {
        &self.position
    }

    /// For a macro: what to say, and the part of its input to blame. A mistake in an included file
    /// is blamed on the `#include`, and its own line is drawn in the message.
    #[doc(hidden)]
    pub fn for_macro(&self) -> (String, Span) {
        let drawn = || self.render(false).trim_start_matches("error: ").into();
        (
            if self.included || self.note.is_some() { drawn() } else { self.message.clone() },
            self.root,
        )
    }

    /// The message above its source line, as rustc draws it, with a terminal's colours if asked.
    pub fn render(&self, colour: bool) -> String {
        let note =
            self.note.iter().map(|note| format!("\n{}", note.render_as(Level::NOTE, colour)));
        self.render_as(Level::ERROR, colour) + &String::from_iter(note)
    }

    fn render_as(&self, level: Level, colour: bool) -> String {
        let (Position { file, line, column }, excerpt) = (&self.position, &self.excerpt);
        let snippet = Snippet::source(&excerpt.text)
            .line_start(*line as usize)
            .path(&**file)
            .annotation(AnnotationKind::Primary.span(excerpt.marked.clone()));
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        let includes =
            self.includes.iter().map(|place| Level::NOTE.message(format!("included at {place}")));
        let drawn = renderer
            .render(&[level.primary_title(&self.message).element(snippet).elements(includes)]);
        // The renderer counts the column in the excerpt, which may not start where the line does.
        let counted = excerpt.text[..excerpt.marked.start].chars().count() + 1;
        drawn.replacen(&format!(":{line}:{counted}\n"), &format!(":{line}:{column}\n"), 1)
    }
}

/// Why a program was refused: every independent mistake in it, in the order of the source.
#[derive(Clone, PartialEq, Eq)]
pub struct CompileError {
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl CompileError {
    /// The mistakes. There is at least one.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let drawn: Vec<_> = self.diagnostics.iter().map(|error| error.render(false)).collect();
        f.write_str(&drawn.join("\n\n"))
    }
}

/// The same as `Display`, since `unwrap` and `main` show this one.
impl fmt::Debug for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for CompileError {}
