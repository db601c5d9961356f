//! The procedural half of `cminus!`: Rust tokens in, Rust tokens out. Use it through `cminus`.

mod directive;
mod editor;
mod form;
mod fragment;
mod input;
mod output;
mod rust_file;
mod token;

use cminus_compiler::{Files, Form, Input, rust, stack};
use form::{Invocation, Mistake};
use input::Spelt;
use output::Splicer;
use proc_macro::{Delimiter, Group, Span, TokenStream, TokenTree};
use std::path::PathBuf;

/// Takes `$crate`, then `std`, `alloc` or `core`, then what the user wrote.
#[proc_macro]
pub fn cminus(tokens: TokenStream) -> TokenStream {
    let mut tokens = tokens.into_iter();
    let (Some(krate), Some(features)) = (tokens.next(), tokens.next()) else {
        return TokenStream::new();
    };
    let features = features.to_string();
    let Invocation { form, header, body, written } = match form::classify(tokens.collect()) {
        Ok(invocation) => invocation,
        Err(Mistake { span, message }) => return output::error(&message, span, span),
    };
    if form == Form::Program && features == "core" {
        let message =
            "a `Program` needs the feature `alloc` of cminus; a closure or a module does not";
        let first = body.first().map_or_else(Span::call_site, TokenTree::span);
        return output::error(message, first, first);
    }

    let root = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    let name = header.last().map(ToString::to_string).unwrap_or_default();
    let target =
        rust::Target { has_std: features == "std", in_macro: true, is_move: name == "move" };
    let compile = |body| {
        let Spelt { source, spans } = input::spell(body, written, &root)?;
        let input = Input { source, form, files: Files::Any(root.clone()) };
        let compiled = cminus_compiler::compile(input, |unit| match form {
            Form::Program => (stack::expand(unit), String::new()),
            Form::Closure => (rust::closure(unit, target), String::new()),
            Form::Module => rust::module(unit, &name, target),
        });
        Ok((compiled, spans))
    };
    let mut attempt = compile(body.clone());
    let has_failed = !attempt.as_ref().is_ok_and(|(compiled, _)| compiled.result.is_ok());
    if has_failed && editor::is_guessing() {
        attempt = compile(editor::stand_in(form, body));
    }

    let mut outside = TokenStream::new();
    let inside = match attempt {
        Err(Mistake { span, message }) => output::error(&message, span, span),
        Ok((compiled, spans)) => {
            let splicer = Splicer { krate, spans };
            outside.extend(output::rebuild_on_change(&compiled.included));
            match compiled.result {
                Ok((inside, beside)) => {
                    outside.extend(splicer.rust(&beside, true));
                    splicer.rust(&inside, form != Form::Module)
                }
                Err(error) => splicer.errors(&error),
            }
        }
    };
    let braces = |tokens| TokenTree::from(Group::new(Delimiter::Brace, tokens));
    if form == Form::Module {
        outside.extend(header.into_iter().chain([braces(inside)]));
        return outside;
    }
    outside.extend(inside);
    braces(outside).into()
}
