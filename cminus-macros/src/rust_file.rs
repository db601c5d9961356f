//! The Rust file that a token was written in, which has what tokens lack: comments and line ends.

use std::ops::Range;
use std::path::Path;

pub struct RustFile {
    pub text: String,
    lines: Vec<Line>,
    /// The comments, in order.
    comments: Vec<Range<usize>>,
}

struct Line {
    start: usize,
    is_ascii: bool,
}

/// A line and a column, each from 1.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Place {
    pub line: usize,
    pub column: usize,
}

impl RustFile {
    pub fn read(path: &Path) -> Option<Self> {
        let text = std::fs::read_to_string(Some(path).filter(|path| path.is_file())?).ok()?;
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let mut start = 0;
        let measure = |line: &str| {
            start += line.len();
            Line { start: start - line.len(), is_ascii: line.is_ascii() }
        };
        let lines = text.split_inclusive('\n').map(measure).collect();
        Some(Self { lines, comments: comments(&text), text })
    }

    pub fn offset(&self, place: Place) -> Option<usize> {
        let line = self.lines.get(place.line.checked_sub(1)?)?;
        let before = place.column.checked_sub(1)?;
        let rest = &self.text[line.start..];
        let bytes = match line.is_ascii {
            true => before,
            false => rest.chars().take(before).map(char::len_utf8).sum(),
        };
        rest.is_char_boundary(bytes).then_some(line.start + bytes)
    }

    fn comment_from(&self, start: usize) -> Option<&Range<usize>> {
        let index = self.comments.binary_search_by_key(&start, |comment| comment.start);
        index.ok().map(|index| &self.comments[index])
    }

    fn comment_to(&self, end: usize) -> Option<&Range<usize>> {
        let index = self.comments.binary_search_by_key(&end, |comment| comment.end);
        index.ok().map(|index| &self.comments[index])
    }

    /// The first thing from `at` on that is not a space or a comment, if it is on the same line.
    /// As in C, a line does not end inside a comment.
    pub fn next_on_line(&self, mut at: usize) -> Option<usize> {
        loop {
            at = match self.text[at..].chars().next().filter(|&c| c != '\n')? {
                '/' if let Some(comment) = self.comment_from(at) => comment.end,
                c if c.is_whitespace() => at + c.len_utf8(),
                _ => return Some(at),
            };
        }
    }

    /// The first thing from `at` on that is not a space or a comment.
    pub fn next(&self, mut at: usize) -> usize {
        loop {
            at = self.text.len() - self.text[at..].trim_start().len();
            let Some(comment) = self.comment_from(at) else { return at };
            at = comment.end;
        }
    }

    /// Whether only spaces and comments come before `at` on its line.
    pub fn starts_line(&self, mut at: usize) -> bool {
        loop {
            at = match self.text[..at].chars().next_back() {
                None | Some('\n') => return true,
                Some('/') if let Some(comment) = self.comment_to(at) => comment.start,
                Some(c) if c.is_whitespace() => at - c.len_utf8(),
                Some(_) => return false,
            };
        }
    }

    /// Whether a `$name` ends at `at`.
    pub fn follows_metavariable(&self, at: usize) -> bool {
        self.text[..at].trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').ends_with('$')
    }

    /// What is wrong, if C would end a comment next to `token` elsewhere than Rust did.
    pub fn misread_comment(&self, token: &Range<usize>) -> Option<String> {
        let first = self.comments.partition_point(|comment| comment.start < token.start);
        let is_blank = |gap: Range<usize>| {
            self.text.get(gap).is_some_and(|gap| gap.chars().all(char::is_whitespace))
        };
        let mut start = token.start;
        let before = self.comments[..first].iter().rev().take_while(|comment| {
            is_blank(comment.end..std::mem::replace(&mut start, comment.start))
        });
        let mut end = token.end;
        let after = self.comments[first..].iter().take_while(|comment| {
            is_blank(std::mem::replace(&mut end, comment.end)..comment.start)
        });
        before.chain(after).find_map(|comment| self.disagreement(comment))
    }

    fn disagreement(&self, comment: &Range<usize>) -> Option<String> {
        let text = &self.text[comment.clone()];
        let problem = if text.starts_with("//") {
            let next_line =
                self.text[comment.end..].lines().nth(1).unwrap_or_default().trim_start();
            let hides_code = !next_line.is_empty() && !next_line.starts_with("//");
            (text.trim_end().ends_with('\\') && hides_code)
                .then_some("ends in `\\`, so in C it hides the next line; remove the `\\`")?
        } else {
            let inside = text[2..].replace("\\\n", "");
            (inside.find("*/")? + 2 < inside.len())
                .then_some("holds another comment, which C does not allow; remove the inner one")?
        };
        let line = self.lines.partition_point(|line| line.start <= comment.start);
        Some(format!("the comment on line {line} {problem}"))
    }
}

fn comments(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let mut comments = Vec::new();
    let mut at = 0;
    while at < bytes.len() {
        let len = match bytes[at..] {
            [b'/', b'/', ..] => text[at..].find('\n').unwrap_or(text.len() - at),
            [b'/', b'*', ..] => block_comment_len(&bytes[at..]),
            [b'"', ..] => string_len(text, at),
            [b'\'', ..] => character_len(&text[at..]),
            _ => 1,
        };
        if bytes[at] == b'/' && len > 1 {
            comments.push(at..at + len);
        }
        at += len;
    }
    comments
}

fn block_comment_len(text: &[u8]) -> usize {
    let mut depth = 1;
    let mut len = 2;
    while depth > 0 && len < text.len() {
        match text[len..] {
            [b'/', b'*', ..] => depth += 1,
            [b'*', b'/', ..] => depth -= 1,
            _ => {
                len += 1;
                continue;
            }
        }
        len += 2;
    }
    len
}

/// The length of a string, raw or not, from its opening quote at `quote`.
fn string_len(text: &str, quote: usize) -> usize {
    let prefix = text[..quote].trim_end_matches('#');
    let rest = &text[quote + 1..];
    if prefix.ends_with('r') {
        let close = format!("\"{}", &text[prefix.len()..quote]);
        return 1 + rest.find(&close).map_or(rest.len(), |at| at + close.len());
    }
    let mut is_escaped = false;
    let close = rest.bytes().position(|byte| {
        let closes = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    });
    2 + close.unwrap_or(rest.len())
}

/// The length of a character literal, or 1 for the quote of a lifetime.
fn character_len(text: &str) -> usize {
    let mut chars = text[1..].chars();
    match (chars.next(), chars.next()) {
        (Some('\\'), _) => text.get(3..).and_then(|rest| rest.find('\'')).map_or(1, |at| at + 4),
        (Some(c), Some('\'')) => c.len_utf8() + 2,
        _ => 1,
    }
}
