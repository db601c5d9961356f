//! Turns the compiler's text into tokens, and its errors into rustc's.

use crate::form::is;
use crate::input::Spans;
use cminus_compiler::CompileError;
use proc_macro::{Delimiter, Group, Literal, Span, TokenStream, TokenTree};
use std::path::PathBuf;

pub fn parse(text: &str) -> TokenStream {
    text.parse().expect("the compiler writes valid tokens")
}

fn with_span(tokens: TokenStream, span: Span) -> impl Iterator<Item = TokenTree> {
    tokens.into_iter().map(move |mut token| {
        token.set_span(span);
        token
    })
}

/// An error that rustc draws from `first` to `last`.
pub fn error(message: &str, first: Span, last: Span) -> TokenStream {
    let message = TokenTree::from(Literal::string(message));
    let braces = TokenTree::from(Group::new(Delimiter::Brace, message.into()));
    with_span(parse("compile_error!"), first).chain(with_span(braces.into(), last)).collect()
}

/// Items that make cargo build the crate again when one of `files` changes.
pub fn rebuild_on_change(files: &[PathBuf]) -> TokenStream {
    let paths = files.iter().filter_map(|file| std::path::absolute(file).ok());
    let item = |path: PathBuf| {
        Some(format!("const _: () = {{ let _ = ::core::include_bytes!({:?}); }};", path.to_str()?))
    };
    parse(&paths.filter_map(item).collect::<String>())
}

/// Replaces the markers that `cminus_compiler::rust` describes.
pub struct Splicer {
    pub krate: TokenTree,
    pub spans: Spans,
}

impl Splicer {
    pub fn errors(&self, errors: &CompileError) -> TokenStream {
        let each = errors.diagnostics().iter().map(|diagnostic| {
            let (message, span) = diagnostic.for_macro();
            error(&message, self.spans.at(span.start), self.spans.at(span.end.saturating_sub(1)))
        });
        each.collect()
    }

    /// Unless `deep`, this is the body of a module, where only the outermost tokens have markers.
    pub fn rust(&self, text: &str, deep: bool) -> TokenStream {
        self.splice(parse(text), deep, None)
    }

    fn splice(&self, tokens: TokenStream, deep: bool, blamed: Option<Span>) -> TokenStream {
        let (mut tokens, mut out) = (tokens.into_iter(), Vec::<TokenTree>::new());
        while let Some(mut token) = tokens.next() {
            match (&token, blamed) {
                (TokenTree::Group(group), _) if deep => {
                    let is_module = out.len() >= 2 && is(out.get(out.len() - 2), "mod");
                    token = Group::new(
                        group.delimiter(),
                        self.splice(group.stream(), !is_module, blamed),
                    )
                    .into();
                }
                _ if is(Some(&token), "__runtime") => {
                    out.push(self.krate.clone());
                    out.extend(parse("::__runtime"));
                    continue;
                }
                (_, None) if is(Some(&token), "__blame") => {
                    let offset = tokens.next().and_then(|offset| offset.to_string().parse().ok());
                    if let (Some(offset), Some(TokenTree::Group(code))) = (offset, tokens.next()) {
                        out.extend(self.splice(code.stream(), true, Some(self.spans.at(offset))));
                    }
                    continue;
                }
                (_, Some(user)) if is(Some(&token), "__user") => {
                    out.extend(with_span(tokens.next().into_iter().collect(), user));
                    continue;
                }
                _ => {}
            }
            if let Some(user) = blamed {
                token.set_span(Span::call_site().located_at(user));
            }
            out.push(token);
        }
        out.into_iter().collect()
    }
}
