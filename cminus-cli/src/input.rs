//! The program that a command works on: C-- or a listing, from a file or from `-e`.

use crate::Failure;
use cminus::Error;
use cminus_compiler::{Diagnostic, Files, Form, Options, Source, Unit, stack};
use cminus_runtime::{Home, Instr, Label, Position, Verified};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Input {
    /// C files, each with a scope of its own, or one listing named *.stack
    #[arg(required_unless_present = "source", value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The program itself, in place of the first file
    #[arg(short = 'e', value_name = "SOURCE", allow_hyphen_values = true)]
    source: Option<String>,
    /// A folder where #include also looks
    #[arg(short = 'I', value_name = "FOLDER")]
    include: Vec<PathBuf>,
    /// A macro for every file
    #[arg(short = 'D', value_name = "NAME[=TEXT]")]
    defines: Vec<String>,
}

/// A program's text. It is read once, since the file may be a pipe.
pub struct Text {
    source: Source,
    options: Options,
    pub is_listing: bool,
}

/// Stack code, and the text that its positions are in.
pub struct Loaded {
    pub verified: Verified,
    pub sources: Vec<Source>,
}

impl Input {
    pub fn read(&self) -> Result<Text, Failure> {
        let (source, further) = match (&self.source, &self.files[..]) {
            (None, [file, further @ ..]) => {
                (Source::read(file).map_err(|it| unread(file, it))?, further)
            }
            (text, further) => {
                (Source::new("<source>", text.as_deref().unwrap_or_default()), further)
            }
        };
        let is_stack =
            |file: &PathBuf| file.extension().is_some_and(|it| it.eq_ignore_ascii_case("stack"));
        let is_listing = self.files.iter().any(is_stack);
        if is_listing && !further.is_empty() {
            return Err("a listing is a whole program, so nothing can be linked with it".into());
        }
        let options = Options {
            files: further.into(),
            include: self.include.clone(),
            defines: self.defines.clone(),
            ..Options::default()
        };
        Ok(Text { source, options, is_listing })
    }
}

fn unread(file: &Path, error: impl std::fmt::Display) -> Failure {
    Failure::Other(format!("cannot read {}: {error}", file.display()))
}

impl Text {
    /// The same program, to be run here, where Rust supplies nothing.
    pub fn standing_alone(mut self) -> Self {
        self.options.stands_alone = true;
        self
    }

    pub fn name(&self) -> &str {
        &self.source.name
    }

    /// Hands the typed tree to `work`, which only C-- has.
    pub fn with_tree<T>(&self, form: Form, work: impl FnOnce(&Unit) -> T) -> Result<T, Failure> {
        if self.is_listing {
            return Err("this needs C-- source, and a listing is only Stack code".into());
        }
        let (source, files) = (self.source.clone(), Files::Any(PathBuf::new()));
        let input = cminus_compiler::Input { source, form, files };
        Ok(cminus_compiler::compile_with(input, &self.options, work).result?)
    }

    pub fn load(&self) -> Result<Loaded, Failure> {
        if self.is_listing {
            return self.load_listing();
        }
        let (code, sources) =
            self.with_tree(Form::Program, |unit| (stack::generate(unit), unit.sources().to_vec()))?;
        let verified = Verified::new(code).map_err(|error| Failure::Other(error.message))?;
        Ok(Loaded { verified, sources })
    }

    /// Whether it has no statements and no `main`. Then it need only be valid as a module.
    pub fn is_library(&self) -> Result<bool, Failure> {
        let as_form = |form| self.with_tree(form, Unit::is_library);
        let mut mistakes = match as_form(Form::Program) {
            Err(Failure::Mistakes(mistakes)) => mistakes,
            other => return other,
        };
        match as_form(Form::Module) {
            Ok(true) => return Ok(true),
            Err(Failure::Mistakes(also)) if mistakes.iter().any(|it| also.contains(it)) => {
                mistakes.retain(|it| also.contains(it));
            }
            _ => {}
        }
        Err(Failure::Mistakes(mistakes))
    }

    pub fn check(&self) -> Result<(), Failure> {
        if self.is_listing { self.load().map(drop) } else { self.is_library().map(drop) }
    }

    fn load_listing(&self) -> Result<Loaded, Failure> {
        let (Source { name, text, .. }, sources) = (&self.source, vec![self.source.clone()]);
        let verified = cminus_listing::parse(text, name).map_err(|error| {
            let position =
                Position { file: name.clone().into(), line: error.line, column: error.column };
            Failure::Mistakes(vec![drawn(error.message, &position, &sources)])
        })?;
        Ok(Loaded { verified, sources })
    }
}

impl Loaded {
    /// Says why the program did not run, or did not finish.
    pub fn stopped(&self, error: &Error) -> Failure {
        match error {
            Error::MissingImport(name) if let Some(position) = self.first_use(name) => {
                Failure::Mistakes(vec![drawn(error.to_string(), &position, &self.sources)])
            }
            _ => Failure::stopped(error, &self.sources),
        }
    }

    fn first_use(&self, import: &str) -> Option<Position> {
        let code = self.verified.code();
        let at = code.instrs.iter().position(|instr| match instr {
            Instr::CallImport(id) => code.imports[id.index()].name == import,
            Instr::Load(var) | Instr::Store(var) => {
                let variable = &code.variables[var.index()];
                variable.home == Home::Extern && variable.name == import
            }
            _ => false,
        });
        code.position(Label(at? as u32))
    }
}

/// The text of the line at `position`.
pub fn line_at<'a>(position: &Position, sources: &'a [Source]) -> &'a str {
    let source = sources.iter().find(|source| source.name == position.file);
    source.map_or("", |source| source.line(position.line).1)
}

/// A message on the source line at `position`.
pub fn drawn(message: String, position: &Position, sources: &[Source]) -> Diagnostic {
    Diagnostic::at(message, position.clone(), line_at(position, sources))
}
