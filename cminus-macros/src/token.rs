//! Rust's token trees as a flat list, each token with the place where it was written.

use crate::form::is;
use crate::fragment;
use crate::rust_file::{Place, RustFile};
use proc_macro::{Delimiter, Group, Spacing, Span, TokenTree};
use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;

pub struct Token {
    pub text: String,
    pub span: Span,
    pub start: Place,
    pub end: Place,
    /// None if its file cannot be read, or does not hold it, as when a macro made it up.
    pub written: Option<Written>,
    pub is_joint: bool,
    /// How many tokens there are in the outermost tree that starts here.
    pub tree_len: usize,
}

pub struct Written {
    pub file: Rc<RustFile>,
    pub bytes: Range<usize>,
}

/// The files that have been asked for.
type Files = HashMap<PathBuf, Option<Rc<RustFile>>>;

impl Token {
    fn new(text: String, span: Span, files: &mut Files) -> Self {
        let place = |span: Span| Place { line: span.line(), column: span.column() };
        let (start, end) = (place(span), place(span.end()));
        let mut token =
            Self { text, span, start, end, written: None, is_joint: false, tree_len: 1 };
        token.written = token.find(files);
        token
    }

    fn find(&self, files: &mut Files) -> Option<Written> {
        let entry = files.entry(self.span.local_file()?);
        let file = entry.or_insert_with_key(|path| RustFile::read(path).map(Rc::new)).clone()?;
        let bytes = file.offset(self.start)?..file.offset(self.end)?;
        (file.text.get(bytes.clone())? == self.text).then_some(Written { file, bytes })
    }

    /// Whether it is the token that was written at `offset` in `file`.
    pub fn is_at(&self, file: &Rc<RustFile>, offset: usize) -> bool {
        let is_there = |own: &Written| Rc::ptr_eq(&own.file, file) && own.bytes.start == offset;
        self.written.as_ref().is_some_and(is_there)
    }

    /// Whether `next` was written right after it, with no space.
    pub fn touches(&self, next: &Self) -> bool {
        match (&self.written, &next.written) {
            // In `#define $name(x)`, the name comes from elsewhere.
            (_, Some(Written { file, bytes }))
                if next.text == "(" && file.follows_metavariable(bytes.start) =>
            {
                true
            }
            (Some(written), Some(_)) => next.is_at(&written.file, written.bytes.end),
            _ => self.is_joint || self.end == next.start && next.start != next.end,
        }
    }
}

/// A group whose tokens are being listed.
struct Open {
    trees: std::vec::IntoIter<TokenTree>,
    first: usize,
    close: Option<Token>,
}

/// The tokens of `trees`, without the doc comments, which arrive as attributes.
pub fn flatten(trees: Vec<TokenTree>) -> Vec<Token> {
    let mut files = Files::new();
    let mut tokens = Vec::<Token>::new();
    let mut open = Vec::<Open>::new();
    let mut outermost = trees.into_iter();
    loop {
        match open.last_mut().map_or(&mut outermost, |group| &mut group.trees).next() {
            None => {
                let Some(Open { first, close, .. }) = open.pop() else { return tokens };
                tokens.extend(close);
                if let Some(tree @ [_, ..]) = tokens.get_mut(first..) {
                    tree[0].tree_len = tree.len();
                }
            }
            Some(TokenTree::Group(group)) => {
                let inside = Vec::from_iter(group.stream());
                let is_doc = group.delimiter() == Delimiter::Bracket && is(inside.first(), "doc");
                let hash = tokens.iter().rev().take(2).position(|token| token.text == "#");
                if let Some(back) = hash.filter(|_| is_doc) {
                    tokens.truncate(tokens.len() - 1 - back);
                    continue;
                }
                let first = tokens.len();
                let close = delimiters(&group).map(|[left, right]| {
                    tokens.push(Token::new(left.into(), group.span_open(), &mut files));
                    Token::new(right.into(), group.span_close(), &mut files)
                });
                open.push(Open { trees: inside.into_iter(), first, close });
            }
            Some(tree) => {
                let is_joint =
                    matches!(&tree, TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint);
                let token = Token::new(tree.to_string(), tree.span(), &mut files);
                tokens.push(Token { is_joint, ..token });
            }
        }
    }
}

fn delimiters(group: &Group) -> Option<[char; 2]> {
    match group.delimiter() {
        Delimiter::Parenthesis => Some(['(', ')']),
        Delimiter::Brace => Some(['{', '}']),
        Delimiter::Bracket => Some(['[', ']']),
        Delimiter::None => fragment::needs_parentheses(group).then_some(['(', ')']),
    }
}
