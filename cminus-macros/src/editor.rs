//! Guesses what rust-analyzer does not tell a macro: the lines of its tokens, and its file.
//!
//! A guess may be wrong, so no mistake is reported there. rustc, which the editor runs too, does.

use crate::rust_file::Place;
use crate::token::Token;
use cminus_compiler::Form;
use proc_macro::{Span, TokenTree};
use std::path::{Path, PathBuf};

/// Whether spans have no places.
pub fn is_guessing() -> bool {
    let (start, end) = (Span::call_site(), Span::call_site().end());
    (start.line(), start.column()) == (end.line(), end.column())
}

/// The bytes of a span, which only its `Debug` text shows.
fn bytes(span: Span) -> Option<(usize, usize)> {
    let text = format!("{span:?}");
    let (start, rest) = text.split_once("range: ")?.1.split_once("..")?;
    Some((start.parse().ok()?, rest.split(',').next()?.parse().ok()?))
}

/// Takes any gap wider than one space for a line break, unless it lines up the body of a `#define`.
pub fn guess_places(tokens: &mut [Token]) {
    let (mut line, mut last_end) = (1, 0);
    for index in 0..tokens.len() {
        let Some((start, end)) = bytes(tokens[index].span) else { return };
        let is_body = index >= 2 && tokens[index - 2].text == "define";
        line += usize::from(start > last_end + 1 && !is_body || tokens[index].text == "#");
        tokens[index].start = Place { line, column: start };
        tokens[index].end = Place { line, column: end };
        last_end = end;
    }
}

/// A path beside the first file that `tokens` include, if that is somewhere in the crate.
pub fn guess_file(tokens: &[Token], root: &Path) -> Option<PathBuf> {
    let is_include = |pair: &&[Token]| pair[0].text == "include" && pair[1].text.starts_with('"');
    let name = tokens.windows(2).find(is_include)?[1].text.trim_matches('"');
    let mut folders = Vec::from(["src", "tests", "examples", "benches"].map(|it| root.join(it)));
    let mut next = 0;
    while !folders.get(next)?.join(name).is_file() {
        let entries = folders[next].read_dir().into_iter().flatten().flatten();
        let inner = entries.filter(|entry| entry.file_type().is_ok_and(|it| it.is_dir()));
        folders.extend(inner.map(|entry| entry.path()));
        next += 1;
    }
    Some(folders[next].join("unknown.rs"))
}

/// A program that does nothing, and has the same type as `body`.
pub fn stand_in(form: Form, mut body: Vec<TokenTree>) -> Vec<TokenTree> {
    if form != Form::Closure {
        return Vec::new();
    }
    body.pop();
    body.extend(proc_macro::TokenStream::from(quote::quote!({
        0;
    })));
    body
}
