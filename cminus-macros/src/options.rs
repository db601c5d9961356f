//! `#[c(…)]`, which may start any form of the macro.

use crate::form::{Mistake, is};
use cminus_compiler::{Form, Options};
use proc_macro::TokenTree;
use proc_macro2::TokenStream;
use std::path::PathBuf;
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Ident, LitInt, LitStr, Token};

/// Removes each `#[c(…)]` from the attributes that `tokens` start with.
pub fn take(tokens: &mut Vec<TokenTree>, form: Form) -> Result<Options, Mistake> {
    let mut options = Options::default();
    let mut next = 0;
    while is(tokens.get(next), "#")
        && let Some(TokenTree::Group(brackets)) = tokens.get(next + 1)
    {
        if !is(brackets.stream().into_iter().next().as_ref(), "c") {
            next += 2;
            continue;
        }
        let parsed = Attribute::parse_outer.parse(tokens.drain(next..next + 2).collect());
        parsed
            .and_then(|attributes| {
                attributes[0].parse_nested_meta(|it| add(&it, form, &mut options))
            })
            .map_err(|error| Mistake::new(error.span().unwrap(), error.to_string()))?;
    }
    Ok(options)
}

fn add(option: &ParseNestedMeta, form: Form, options: &mut Options) -> syn::Result<()> {
    let input = option.input;
    match &*option.path.require_ident()?.to_string() {
        "files" => options.files.extend(list(input, path)?),
        "include" => options.include.extend(list(input, path)?),
        "define" => options.defines.extend(list(input, definition)?),
        "export" => options.exports.get_or_insert_default().extend(list(input, name)?),
        "import" => options.imports.extend(list(input, name)?),
        "host" | "fuel" if form != Form::Module => {
            let message = "only a module has this option; a closure captures its imports, and a \
                           `Machine` has `with_import` and `with_fuel`";
            return Err(option.error(message));
        }
        "memory" if form == Form::Program => {
            return Err(option.error("a `Machine` sets a program's limit, with `with_max_memory`"));
        }
        "fuel" if input.peek(Token![=]) => {
            return Err(option.error("`fuel` takes no value; call `set_fuel` on the `State`"));
        }
        "host" => options.has_host = true,
        "fuel" => options.has_fuel = true,
        "memory" => options.memory = Some(bytes(option.value()?)?),
        _ => {
            let message = "expected `files`, `include`, `define`, `export`, `import`, `host`, \
                           `fuel` or `memory`";
            return Err(option.error(message));
        }
    }
    Ok(())
}

/// `(item, item)`
fn list<T>(input: ParseStream, item: fn(ParseStream) -> syn::Result<T>) -> syn::Result<Vec<T>> {
    let items;
    syn::parenthesized!(items in input);
    Ok(items.parse_terminated(item, Token![,])?.into_iter().collect())
}

/// `65536`, `64 * 1024` or `1 << 16`
fn bytes(input: ParseStream) -> syn::Result<u32> {
    let span = input.span();
    let number = || input.parse::<LitInt>()?.base10_parse::<u32>().map(u64::from);
    let mut bytes = number()?;
    while !input.is_empty() && !input.peek(Token![,]) {
        let factor = match input.parse::<Option<Token![<<]>>()? {
            Some(_) => 1 << number()?.min(32),
            None => input.parse::<Token![*]>().and_then(|_| number())?,
        };
        bytes = bytes.saturating_mul(factor);
    }
    match bytes {
        ..=0x8000_0000 => Ok(bytes as u32),
        _ => Err(syn::Error::new(span, "a heap has at most 2 GiB")),
    }
}

fn path(input: ParseStream) -> syn::Result<PathBuf> {
    Ok(input.parse::<LitStr>()?.value().into())
}

fn name(input: ParseStream) -> syn::Result<String> {
    Ok(Ident::parse_any(input)?.unraw().to_string())
}

/// `NAME`, or `NAME = tokens`
fn definition(input: ParseStream) -> syn::Result<String> {
    let name = name(input)?;
    if input.parse::<Option<Token![=]>>()?.is_none() {
        return Ok(name);
    }
    let mut text = TokenStream::new();
    while !input.is_empty() && !input.peek(Token![,]) {
        text.extend([input.parse::<proc_macro2::TokenTree>()?]);
    }
    Ok(format!("{name}={text}"))
}
