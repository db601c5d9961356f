//! Writes Rust tokens back as the text that they were, for the compiler's own lexer to read.
//!
//! Only their spelling and their places are used. rustc's reading of `017` or `a<-1` is not C's.

use crate::editor;
use cminus_compiler::{Anchor, Source};
use proc_macro::{Delimiter, Spacing, Span, TokenTree};
use std::path::Path;

/// The Rust span of each token of the text, by offset.
pub struct Spans(Vec<(u32, Span)>);

impl Spans {
    pub fn at(&self, offset: u32) -> Span {
        let after = self.0.partition_point(|token| token.0 <= offset);
        self.0.get(after.saturating_sub(1)).map_or_else(Span::call_site, |token| token.1)
    }
}

pub struct Token {
    pub text: String,
    pub span: Span,
    /// Lines and columns.
    pub start: (usize, usize),
    pub end: (usize, usize),
    is_joint: bool,
    /// How many groups it is in. A delimiter is outside its own.
    depth: u32,
}

impl Token {
    fn new(text: String, span: Span, depth: u32) -> Self {
        let (start, end) = ((span.line(), span.column()), (span.end().line(), span.end().column()));
        Self { text, span, start, end, is_joint: false, depth }
    }
}

/// The tokens of `trees`, without the doc comments, which arrive as attributes.
fn flatten(trees: Vec<TokenTree>) -> Vec<Token> {
    let (mut tokens, mut open) = (Vec::<Token>::new(), vec![(trees.into_iter(), None)]);
    let mut depth = 0;
    while let Some((trees, close)) = open.last_mut() {
        match trees.next() {
            None => {
                depth -= u32::from(close.is_some());
                tokens.extend(close.take());
                open.pop();
            }
            Some(TokenTree::Group(group)) => {
                let inside = Vec::from_iter(group.stream());
                let pair = match group.delimiter() {
                    Delimiter::Parenthesis => Some(["(", ")"]),
                    Delimiter::Brace => Some(["{", "}"]),
                    Delimiter::Bracket => Some(["[", "]"]),
                    Delimiter::None => None,
                };
                let hash = tokens.iter().rev().take(2).position(|token| token.text == "#");
                if let Some(back) = hash
                    .filter(|_| pair == Some(["[", "]"]) && crate::form::is(inside.first(), "doc"))
                {
                    tokens.truncate(tokens.len() - 1 - back);
                    continue;
                }
                tokens
                    .extend(pair.map(|pair| Token::new(pair[0].into(), group.span_open(), depth)));
                let close = pair.map(|pair| Token::new(pair[1].into(), group.span_close(), depth));
                depth += u32::from(pair.is_some());
                open.push((inside.into_iter(), close));
            }
            Some(tree) => {
                let is_joint =
                    matches!(&tree, TokenTree::Punct(it) if it.spacing() == Spacing::Joint);
                tokens.push(Token { is_joint, ..Token::new(tree.to_string(), tree.span(), depth) });
            }
        }
    }
    tokens
}

/// How many tokens the directive at the start of `tokens` has.
///
/// An `#include` ends with its file's name, so that more may follow it on its line. Any other ends
/// with its line, or with the group that it is in.
fn directive_len(tokens: &[Token]) -> usize {
    let (hash, text) =
        (&tokens[0], |index: usize| tokens.get(index).map_or("", |token| &token.text));
    if text(1) == "include" {
        let close =
            tokens.iter().take(16).position(|token| token.text == ">").filter(|_| text(2) == "<");
        return close.map_or(3, |close| close + 1).min(tokens.len());
    }
    // A token that `macro_rules!` put here has the place of its argument, which is out of order.
    let is_later_line = |index: usize| {
        let line = tokens[index].start.0;
        line > hash.start.0
            && tokens[index..]
                .iter()
                .take(32)
                .all(|it| it.start.0 >= line || it.start.0 < hash.start.0)
    };
    (1..tokens.len())
        .find(|&index| tokens[index].depth < hash.depth || is_later_line(index))
        .unwrap_or(tokens.len())
}

/// The source that `trees` spell. `written` holds them, with their comments.
pub fn source(trees: Vec<TokenTree>, written: Option<Span>, root: &Path) -> (Source, Spans) {
    let mut tokens = flatten(trees);
    if editor::is_guessing() {
        editor::guess_places(&mut tokens);
    }
    let (mut text, mut anchors, mut spans) = (String::new(), Vec::new(), Vec::new());
    let mut directive_end = 0;
    for (index, token) in tokens.iter().enumerate() {
        let starts_directive = index >= directive_end && token.text == "#";
        text += match index.checked_sub(1).map(|previous| &tokens[previous]) {
            None => "",
            Some(_) if starts_directive || index == directive_end => "\n",
            Some(previous)
                if previous.is_joint || previous.end == token.start && token.start != token.end =>
            {
                ""
            }
            Some(previous) if previous.end.0 < token.start.0 && index > directive_end => "\n",
            Some(_) => " ",
        };
        if starts_directive {
            directive_end = index + directive_len(&tokens[index..]);
        }
        let offset = text.len() as u32;
        anchors.push(Anchor { offset, line: token.start.0 as u32, column: token.start.1 as u32 });
        spans.push((offset, token.span));
        text += &token.text;
    }
    // The call site is in the facade macro, so the file is that of one of the user's own tokens.
    // The first may belong to a macro of theirs that wraps the program.
    let own = tokens.get(tokens.len() / 2).map_or_else(Span::call_site, |token| token.span);
    let written = written.and_then(|span| Some((span.source_text()?, span.line() as u32)));
    let mut source = Source::inline(own.file(), text, anchors, written.unwrap_or_default());
    source.path = own.local_file();
    if source.path.is_none() && editor::is_guessing() {
        source.path = editor::guess_file(&tokens, root);
    }
    (source, Spans(spans))
}
