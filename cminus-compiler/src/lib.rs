//! The compiler of cminus. Use it through the `cminus` crate; this interface may change.
//!
//! ```text
//! source ─ preprocess ─ parse ─ check ─ typed tree ─┬─ Stack code
//!                                                   ├─ Rust
//!                                                   └─ tree walker
//! ```

mod ast;
mod check;
mod comment;
mod diagnostic;
mod large_stack;
mod lex;
mod library;
mod limits;
mod literal;
mod lower;
mod names;
mod options;
mod parse;
mod preprocess;
pub mod rust;
mod source;
pub mod stack;
mod tree;

pub use diagnostic::{CompileError, Diagnostic};
pub use options::{Options, SuppliedHeader};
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
    compile_with(input, &Options::default(), back_end)
}

/// The same, for a program of several files.
pub fn compile_with<T>(
    input: Input,
    options: &Options,
    back_end: impl FnOnce(&Unit) -> T,
) -> Compiled<T> {
    let mut sources = vec![input.source];
    let mut report = Report::default();
    let mut included = Vec::new();
    let made = large_stack::run(|| {
        let unit = front_end(&mut sources, input.form, &input.files, options, &mut report);
        included.extend(sources[1..].iter().filter_map(|source| source.path.clone()));
        let unit = unit.ok().filter(|_| report.is_empty())?;
        let sources = std::mem::take(&mut sources);
        Some(back_end(&Unit { sources, options: options.clone(), ..unit }))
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
    options: &Options,
    report: &mut Report,
) -> Outcome<Unit> {
    let inline = sources[0].inline.is_some();
    let mut preprocessor = preprocess::Preprocessor::new(sources, files, options, report);
    let further = preprocessor.load_further_files()?;
    let mut parsed = Vec::new();
    // The first source is the program's interface, so it is checked last, against all the others.
    for file in further.into_iter().chain([0]) {
        let form = if file == 0 { form } else { Form::Program };
        let dialect =
            parse::Dialect { closure: form == Form::Closure, inline: inline && file == 0 };
        parsed.push(parse_file(&mut preprocessor, file, dialect, form == Form::Module));
    }
    let parsed = parsed.into_iter().collect::<Outcome<Vec<_>>>()?;
    Ok(check::Checker::new(form, options, report).program(&parsed))
}

fn parse_file(
    preprocessor: &mut preprocess::Preprocessor,
    file: u32,
    dialect: parse::Dialect,
    exports_macros: bool,
) -> Outcome<ast::Program> {
    let tokens = preprocessor.run(file)?;
    let macros = if exports_macros { preprocessor.definitions() } else { Vec::new() };
    let headers = preprocessor.headers();
    let mut parser =
        parse::Parser::new(tokens, Span { file, ..Span::default() }, dialect, preprocessor.report);
    let program = parser.program()?;
    let parse = |(name, tokens): (lex::Token, _)| {
        Some((ast::Name { text: name.text, span: name.span }, parser.definition(tokens)?))
    };
    Ok(ast::Program {
        definitions: macros.into_iter().filter_map(parse).collect(),
        headers,
        ..program
    })
}
