//! Writes Rust tokens back as the text that they were, for the compiler's own lexer to read.
//!
//! Only their spelling and their places are used. rustc's reading of `017` or `a<-1` is not C's.

use crate::form::Mistake;
use crate::token::{self, Token};
use crate::{directive, editor};
use cminus_compiler::{Anchor, Source};
use proc_macro::{Span, TokenTree};
use std::path::Path;

/// The Rust span of each token of the text, by offset.
pub struct Spans(Vec<(u32, Span)>);

impl Spans {
    pub fn at(&self, offset: u32) -> Span {
        let after = self.0.partition_point(|token| token.0 <= offset);
        self.0.get(after.saturating_sub(1)).map_or_else(Span::call_site, |token| token.1)
    }
}

/// The program that some tokens spell.
pub struct Spelt {
    pub source: Source,
    pub spans: Spans,
}

/// `written` holds `trees`, with their comments.
pub fn spell(trees: Vec<TokenTree>, written: Option<Span>, root: &Path) -> Result<Spelt, Mistake> {
    let mut tokens = token::flatten(trees);
    if editor::is_guessing() {
        editor::guess_places(&mut tokens);
    }
    tokens.iter().try_for_each(check_comments)?;
    let mut text = String::new();
    let mut anchors = Vec::new();
    let mut spans = Vec::new();
    let mut directive_end = 0;
    for (index, token) in tokens.iter().enumerate() {
        let starts_directive = index >= directive_end && token.text == "#";
        text += match index.checked_sub(1).map(|previous| &tokens[previous]) {
            None => "",
            Some(_) if starts_directive || index == directive_end => "\n",
            Some(previous) if previous.touches(token) => "",
            Some(previous) if previous.end.line < token.start.line && index > directive_end => "\n",
            Some(_) => " ",
        };
        if starts_directive {
            let len = directive::len(&tokens[index..], index == 0);
            directive_end = index + len.map_err(|message| Mistake::new(token.span, message))?;
        }
        let offset = text.len() as u32;
        let (line, column) = (token.start.line as u32, token.start.column as u32);
        anchors.push(Anchor { offset, line, column });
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
    Ok(Spelt { source, spans: Spans(spans) })
}

fn check_comments(token: &Token) -> Result<(), Mistake> {
    let Some(written) = &token.written else { return Ok(()) };
    let problem = written.file.misread_comment(&written.bytes);
    problem.map_or(Ok(()), |message| Err(Mistake::new(token.span, message)))
}
