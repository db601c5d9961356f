//! `cminus emit`.

use crate::args::{self, View};
use crate::input::{Loaded, Text};
use crate::quote::Quoter;
use crate::register::{RegisterCode, Style};
use crate::{Failure, x86};
use cminus_compiler::{Form, Unit, rust};
use cminus_listing::Listing;
use std::fmt;

pub fn emit(args: &args::Emit) -> Result<String, Failure> {
    let style = match args.view {
        View::Accumulator => Some(Style::Accumulator),
        View::TwoAddress => Some(Style::TwoAddress),
        View::Register => Some(Style::Register),
        _ => None,
    };
    if args.optimise && style.is_none() {
        return Err("`--optimise` is for register, two-address and accumulator code".into());
    }
    if args.naive && args.view != View::X86 {
        return Err("`--naive` is for x86 code".into());
    }
    let text = args.input.read()?;
    let loaded = match args.view {
        View::Tree | View::Rust if args.quotes_source => {
            return Err("`--source` is for code that has instructions".into());
        }
        View::Tree => return text.with_tree(Form::Program, Unit::to_string),
        View::Rust => return rust(&text),
        _ => text.load()?,
    };
    let quoted = args.quotes_source.then_some(&loaded);
    match style {
        Some(style) => {
            Ok(RegisterCode::new(&loaded.verified, style, args.optimise)
                .listing(Quoter::new(quoted)))
        }
        None if args.view == View::X86 => x86::assembly(&loaded, args.naive, Quoter::new(quoted)),
        None => Ok(stack(&loaded, quoted)),
    }
}

fn stack(loaded: &Loaded, quoted: Option<&Loaded>) -> String {
    let listing = fmt::from_fn(|f| {
        let mut quoter = Quoter::new(quoted);
        Listing::new(&loaded.verified)
            .write(f, |f, at| quoter.above(at).map_or(Ok(()), |line| writeln!(f, "; {line}")))
    });
    listing.to_string()
}

fn rust(text: &Text) -> Result<String, Failure> {
    let form = if text.is_library()? { Form::Module } else { Form::Closure };
    // The formatter recurses too, so it runs on the compiler's stack.
    text.with_tree(form, |unit| {
        let target = rust::Target::standalone();
        let code = if form == Form::Module {
            let name = quote::format_ident!("library");
            let rust::Module { inside, beside } = rust::module(unit, &name, &target);
            quote::quote!(pub mod #name { #inside } #beside)
        } else {
            let closure = rust::closure(unit, quote::quote!(), &target);
            quote::quote! {
                fn main() -> Result<(), cminus::Trap> {
                    let program = #closure;
                    std::process::exit(program()?)
                }
            }
        };
        let file = syn::parse2(code).map_err(|error| Failure::Other(error.to_string()))?;
        Ok(prettyplease::unparse(&file))
    })?
}
