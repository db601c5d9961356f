//! `cminus emit`.

use crate::Failure;
use crate::args::View;
use crate::input::Input;
use cminus_compiler::{Form, Unit, rust};
use cminus_runtime::listing::Listing;

pub fn emit(input: &Input, view: View) -> Result<String, Failure> {
    match view {
        View::Tree => input.with_tree(Form::Program, Unit::to_string),
        View::Stack => Ok(Listing::new(&input.verified()?.verified).to_string()),
        View::Rust => rust(input),
    }
}

fn rust(input: &Input) -> Result<String, Failure> {
    let target = rust::Target { has_std: true, in_macro: false, is_move: false };
    // The formatter recurses too, so it runs on the compiler's stack.
    let format = |text: String| {
        let file = syn::parse_file(&text);
        file.map(|file| prettyplease::unparse(&file))
            .map_err(|error| Failure::Other(error.to_string()))
    };
    if input.with_tree(Form::Program, Unit::is_library)? {
        return input.with_tree(Form::Module, |unit| {
            let (body, beside) = rust::module(unit, "library", target);
            format(format!("pub mod library {{ {body} }} {beside}"))
        })?;
    }
    input.with_tree(Form::Closure, |unit| {
        let closure = rust::closure(unit, target);
        format(format!("fn main() -> Result<(), cminus::Trap> {{ let program = {closure}; std::process::exit(program()?) }}"))
    })?
}
