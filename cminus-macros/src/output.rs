//! What the macro says beside the compiler's code: errors, and the files that it depends on.

use crate::input::Spans;
use cminus_compiler::CompileError;
use proc_macro::Span;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use std::path::PathBuf;

/// An error that rustc draws from `first` to `last`.
pub fn error(message: &str, first: Span, last: Span) -> TokenStream {
    let braces = quote_spanned!(last.into()=> { #message });
    quote_spanned!(first.into()=> compile_error! #braces)
}

pub fn errors(errors: &CompileError, spans: &Spans) -> TokenStream {
    let each = errors.diagnostics().iter().map(|diagnostic| {
        let (message, span) = diagnostic.for_macro();
        error(&message, spans.at(span.start), spans.at(span.end.saturating_sub(1)))
    });
    each.collect()
}

/// Items that make cargo build the crate again when one of `files` changes.
pub fn rebuild_on_change(files: &[PathBuf]) -> TokenStream {
    let paths = files.iter().filter_map(|file| std::path::absolute(file).ok());
    let paths = paths.filter_map(|path| path.into_os_string().into_string().ok());
    quote!(#(const _: () = { let _ = ::core::include_bytes!(#paths); };)*)
}
