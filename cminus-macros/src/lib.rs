//! The procedural half of `cminus!`: Rust tokens in, Rust tokens out. Use it through `cminus`.

mod directive;
mod editor;
mod form;
mod fragment;
mod input;
mod options;
mod output;
mod rust_file;
mod token;

use cminus_compiler::rust::{self, Features, Module, Target};
use cminus_compiler::{Files, Form, Input, Options, stack};
use form::{Header, Invocation, Mistake, ModuleHeader};
use input::Spelt;
use proc_macro::{Span, TokenTree};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use std::path::PathBuf;

/// Takes `$crate`, then `std`, `alloc` or `core`, then what the user wrote.
#[proc_macro]
pub fn cminus(tokens: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let mut tokens = tokens.into_iter();
    let (Some(krate), Some(features)) = (tokens.next(), tokens.next()) else {
        return proc_macro::TokenStream::new();
    };
    let krate = TokenStream::from(proc_macro::TokenStream::from(krate));
    let features = match &*features.to_string() {
        "std" => Features::Std,
        "alloc" => Features::Alloc,
        _ => Features::Core,
    };
    let expansion = form::classify(tokens.collect())
        .and_then(|invocation| expand(invocation, &quote!(#krate::__runtime), features));
    expansion.unwrap_or_else(|Mistake { span, message }| output::error(&message, span, span)).into()
}

fn expand(
    invocation: Invocation,
    runtime: &TokenStream,
    features: Features,
) -> Result<TokenStream, Mistake> {
    let Invocation { header, options, body, written } = invocation;
    if header.form() == Form::Program && features == Features::Core {
        let message =
            "a `Program` needs the feature `alloc` of cminus; a closure or a module does not";
        return Err(Mistake::new(
            body.first().map_or_else(Span::call_site, TokenTree::span),
            message,
        ));
    }

    let mut expansion = compile(&header, &options, body.clone(), written, runtime, features);
    if expansion.is_err() && editor::is_guessing() {
        expansion = compile(
            &header,
            &options,
            editor::stand_in(header.form(), body),
            written,
            runtime,
            features,
        );
    }
    let (Ok(Module { inside, beside }) | Err(Module { inside, beside })) = expansion;
    Ok(match header {
        Header::Module(ModuleHeader { attributes, visibility, keyword, name }) => {
            quote!(#beside #(#attributes)* #visibility #keyword #name { #inside })
        }
        _ => quote!({ #beside #inside }),
    })
}

/// The code or else the errors, each with the items that must stand beside it.
fn compile(
    header: &Header,
    options: &Options,
    body: Vec<TokenTree>,
    written: Option<Span>,
    runtime: &TokenStream,
    features: Features,
) -> Result<Module, Module> {
    let alone = |inside| Module { inside, beside: TokenStream::new() };
    let root = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    let Spelt { source, spans } = input::spell(body, written, &root)
        .map_err(|Mistake { span, message }| alone(output::error(&message, span, span)))?;
    let target =
        Target { features, runtime: runtime.clone(), span_at: &|offset| spans.at(offset).into() };
    let input = Input { source, form: header.form(), files: Files::Any(root) };
    let compiled = cminus_compiler::compile_with(input, options, |unit| match header {
        Header::Program => alone(stack::expand(unit, &target)),
        Header::Closure(capture) => alone(rust::closure(unit, capture.to_token_stream(), &target)),
        Header::Module(module) => rust::module(unit, &module.name, &target),
    });
    let mut beside = output::rebuild_on_change(&compiled.included);
    match compiled.result {
        Ok(module) => {
            beside.extend([module.beside]);
            Ok(Module { inside: module.inside, beside })
        }
        Err(errors) => Err(Module { inside: output::errors(&errors, &spans), beside }),
    }
}
