//! Text to tokens. Nothing is an error yet, since `#if` may skip it.

use crate::Span;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A name or a keyword.
    Word,
    Number,
    Char,
    Str,
    Punct,
    /// Not C at all; see [`Token::complaint`].
    Stray,
    End,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub text: Rc<str>,
    pub span: Span,
    pub starts_line: bool,
    pub after_space: bool,
    /// It was written as `<:`, say, though its text is `[`.
    pub is_digraph: bool,
    /// It named a macro inside that macro's own expansion, so it is never expanded.
    pub painted: bool,
    /// The most that a member is aligned to, if a `#pragma pack` is in force here.
    pub pack: Option<u8>,
}

/// Longest first.
const PUNCTUATORS: [&str; 23] = [
    "<<=", ">>=", "...", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=",
    "-=", "*=", "/=", "%=", "&=", "|=", "^=", "##",
];
const DIGRAPHS: [(&str, &str); 6] =
    [("%:%:", "##"), ("%:", "#"), ("<:", "["), (":>", "]"), ("<%", "{"), ("%>", "}")];

impl Token {
    pub fn new(kind: Kind, text: &str, span: Span) -> Self {
        Self {
            kind,
            text: text.into(),
            span,
            starts_line: false,
            after_space: false,
            is_digraph: false,
            painted: false,
            pack: None,
        }
    }

    /// The number 1 or 0.
    pub fn truth(holds: bool, span: Span) -> Self {
        Self::new(Kind::Number, if holds { "1" } else { "0" }, span)
    }

    /// Its text as it was written.
    pub fn spelling(&self) -> &str {
        let digraph = DIGRAPHS.iter().find(|(_, meaning)| self.is_digraph && self.is(meaning));
        digraph.map_or(&self.text, |(written, _)| written)
    }

    pub fn is(&self, text: &str) -> bool {
        &*self.text == text
    }

    /// What is wrong with a stray token.
    pub fn complaint(&self) -> String {
        let first = self.text.chars().next().unwrap_or_default();
        // A literal may be open because of what stands for its closing quote.
        let is_cause = |&c: &char| c == '\u{fffd}' || lookalike(c).is_some_and(|it| it.1 == first);
        match self.text.chars().rfind(is_cause).filter(|_| first != '/').unwrap_or(first) {
            '/' => "this comment is never closed; end it with `*/`".into(),
            '"' => "this string is not closed on its line".into(),
            '\'' => "this character constant is not closed on its line".into(),
            '\u{fffd}' | '\0' => "these bytes are not text; save the file as UTF-8".into(),
            stray if let Some((name, twin)) = lookalike(stray) => {
                format!("`{stray}` is {name}; write the ASCII `{twin}`")
            }
            stray if stray != '\\' && stray.escape_debug().len() > 1 => {
                format!("this is the invisible character U+{:04X}; delete it", stray as u32)
            }
            stray => format!("`{stray}` has no meaning in C"),
        }
    }
}

/// The name of a character that word processors and input methods put for an ASCII one.
fn lookalike(c: char) -> Option<(&'static str, char)> {
    Some(match c {
        '；' => ("a full-width semicolon", ';'),
        '，' | '、' => ("a full-width comma", ','),
        '！'..='～' => ("a full-width character", char::from_u32(c as u32 - 0xfee0)?),
        '。' => ("a full-width full stop", '.'),
        '【' => ("a full-width bracket", '['),
        '】' => ("a full-width bracket", ']'),
        '“' | '”' | '„' | '″' => ("a curly quote", '"'),
        '‘' | '’' | '′' | '´' => ("a curly quote", '\''),
        '‐'..='―' | '−' => ("a typographic dash", '-'),
        '×' | '∗' => ("a multiplication sign", '*'),
        '÷' => ("a division sign", '/'),
        '\u{37e}' => ("a Greek question mark", ';'),
        _ => return None,
    })
}

fn is_word_part(c: char) -> bool {
    c.is_ascii_alphanumeric()
        || c == '_'
        || c == '$'
        || c.is_alphanumeric() && lookalike(c).is_none()
        // An accent may be a character of its own.
        || ('\u{300}'..='\u{36f}').contains(&c)
}

/// Web pages leave no-break spaces and invisible marks behind, and DOS left a final Ctrl-Z.
fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{1a}')
}

/// The tokens of `text`, whose spans are in `file`.
pub fn lex(text: &str, file: u32) -> impl Iterator<Item = Token> {
    let (mut at, mut starts_line) = (0, true);
    std::iter::from_fn(move || {
        let start = at;
        while let Some(len) = gap(&text[at..]) {
            starts_line |= text[at..].starts_with('\n');
            at += len;
        }
        let rest = &text[at..];
        let (kind, len) = token(rest)?;
        let digraph = || DIGRAPHS.iter().find(|digraph| digraph.0 == &rest[..len]);
        let spelling = if kind == Kind::Punct && len > 1 { digraph() } else { None };
        let span = Span { file, start: at as u32, end: (at + len) as u32, macro_len: 0 };
        let mut token = Token::new(kind, spelling.map_or(&rest[..len], |digraph| digraph.1), span);
        (token.starts_line, token.after_space) = (std::mem::take(&mut starts_line), at > start);
        token.is_digraph = spelling.is_some();
        at += len;
        Some(token)
    })
}

/// Where the line ends whose last token ends at `at`. A comment may carry it further down.
pub fn line_end(text: &str, mut at: usize) -> usize {
    while let Some(len) = gap(&text[at..]).filter(|_| !text[at..].starts_with('\n')) {
        at += len;
    }
    at
}

/// The length of the space or comment at the start of `text`.
fn gap(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [b' ', ..] => Some(1),
        [b'/', b'/', ..] => Some(text.find('\n').unwrap_or(text.len())),
        [b'/', b'*', ..] => text[2..].find("*/").map(|len| len + 4),
        _ => text.chars().next().filter(|&c| is_space(c)).map(char::len_utf8),
    }
}

fn token(text: &str) -> Option<(Kind, usize)> {
    let first = text.chars().next()?;
    Some(match text.as_bytes() {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Number, number(text.as_bytes())),
        [b'"' | b'\'', ..] => quoted(text, 0),
        [b'L' | b'u' | b'U', b'"' | b'\'', ..] => quoted(text, 1),
        [b'u', b'8', b'"' | b'\'', ..] => quoted(text, 2),
        [b'/', b'*', ..] => (Kind::Stray, text.len()),
        _ if is_word_part(first) => {
            (Kind::Word, text.find(|c| !is_word_part(c)).unwrap_or(text.len()))
        }
        [b'(' | b')' | b'[' | b']' | b'{' | b'}' | b';' | b',' | b'?' | b'~', ..] => {
            (Kind::Punct, 1)
        }
        _ if "+-*/%&|^<>=!.:#".contains(first) => {
            let mut long = PUNCTUATORS.into_iter().chain(DIGRAPHS.map(|digraph| digraph.0));
            (Kind::Punct, long.find(|long| text.starts_with(long)).map_or(1, str::len))
        }
        _ => (Kind::Stray, first.len_utf8()),
    })
}

/// The length of anything that starts like a number.
fn number(text: &[u8]) -> usize {
    let mut len = 1;
    loop {
        len += match text[len..] {
            [b'e' | b'E' | b'p' | b'P', b'+' | b'-', ..] => 2,
            [b'\'', next, ..] if next.is_ascii_alphanumeric() => 1,
            [next, ..] if next.is_ascii_alphanumeric() || next == b'_' || next == b'.' => 1,
            _ => return len,
        };
    }
}

/// A string or character constant, whose opening quote follows a prefix of `open` bytes.
fn quoted(text: &str, open: usize) -> (Kind, usize) {
    let (bytes, mut at) = (text.as_bytes(), open + 1);
    loop {
        at += match bytes[at..] {
            [] | [b'\n', ..] if open > 0 => return (Kind::Word, open),
            [] | [b'\n', ..] => return (Kind::Stray, at),
            [b'"', ..] if bytes[open] == b'"' => return (Kind::Str, at + 1),
            [b'\'', ..] if bytes[open] == b'\'' => return (Kind::Char, at + 1),
            [b'\\', next, ..] if next != b'\n' => 2,
            _ => 1,
        };
    }
}
