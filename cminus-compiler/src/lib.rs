//! The compiler of cminus. Use it through the `cminus` crate; this interface may change.
//!
//! ```text
//! source ─ preprocess ─ parse ─ check ─ typed tree ─┬─ Stack code
//!                                                   ├─ Rust
//!                                                   └─ tree walker
//! ```

mod ast;
mod check;
mod diagnostic;
mod large_stack;
mod lex;
mod library;
mod limits;
mod literal;
mod lower;
mod names;
mod parse;
mod preprocess;
pub mod rust;
mod source;
pub mod stack;
mod tree;

pub use diagnostic::{CompileError, Diagnostic};
pub use source::{Anchor, Source, Span};
pub use tree::{Unit, walk};

use diagnostic::{Outcome, Report};
use std::path::PathBuf;

/// What a program is to become, which decides what it may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Stack code.
    Program,
    /// A Rust closure. Unless the source starts with `|parameters|`, it has none.
    Closure,
    /// A Rust module.
    Module,
}

/// What to compile.
pub struct Input {
    /// The program.
    pub source: Source,
    /// What it is to become.
    pub form: Form,
    /// What it may include.
    pub files: Files,
}

/// What `#include "file"` may read. It looks beside the including file, and then in the folder.
pub enum Files {
    /// Nothing.
    None,
    /// The files in and below this folder.
    Inside(PathBuf),
    /// Any file.
    Any(PathBuf),
}

/// What came of compiling.
pub struct Compiled<T> {
    /// What the back end made, or every mistake.
    pub result: Result<T, CompileError>,
    /// The files that were included, whatever the result.
    pub included: Vec<PathBuf>,
}

/// Checks a program, and hands its tree to `back_end`.
///
/// Both run on a stack of their own, since a tree may be deeper than the caller's.
pub fn compile<T>(input: Input, back_end: impl FnOnce(&Unit) -> T) -> Compiled<T> {
    let mut sources = vec![input.source];
    let mut report = Report::default();
    let mut included = Vec::new();
    let made = large_stack::run(|| {
        let unit = front_end(&mut sources, input.form, &input.files, &mut report);
        included.extend(sources[1..].iter().filter_map(|source| source.path.clone()));
        let unit = unit.ok().filter(|_| report.is_empty())?;
        Some(back_end(&Unit { sources: std::mem::take(&mut sources), ..unit }))
    });
    let made = made.unwrap_or_else(|error| {
        report.error(Span::default(), format!("the compiler has no room for its stack: {error}"));
        None
    });
    let result = made.ok_or_else(|| CompileError { diagnostics: report.finish(&sources) });
    Compiled { result, included }
}

fn front_end(
    sources: &mut Vec<Source>,
    form: Form,
    files: &Files,
    report: &mut Report,
) -> Outcome<Unit> {
    let dialect =
        parse::Dialect { closure: form == Form::Closure, inline: sources[0].inline.is_some() };
    let mut preprocessor = preprocess::Preprocessor::new(sources, files, report);
    let tokens = preprocessor.run()?;
    let loose_bool = preprocessor.has_included("stdbool.h");
    let macros = if form == Form::Module { preprocessor.definitions() } else { Vec::new() };

    let mut parser = parse::Parser::new(tokens, Span::default(), dialect, report);
    let program = parser.program()?;
    let parse = |(name, tokens): (lex::Token, _)| Some((name.text, parser.definition(tokens)?));
    let definitions: Vec<_> = macros.into_iter().filter_map(parse).collect();

    Ok(check::Checker::new(form, loose_bool, report).program(&program, &definitions))
}
