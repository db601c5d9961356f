//! The program that a command works on: C-- or a listing, from a file or from `-e`.

use crate::Failure;
use cminus_compiler::{Diagnostic, Files, Form, Source, Unit, stack};
use cminus_runtime::{Position, Verified, listing};
use std::path::PathBuf;

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Input {
    /// A C-- file, or a listing named *.stack
    file: Option<PathBuf>,
    /// The program itself
    #[arg(short = 'e', value_name = "SOURCE", allow_hyphen_values = true)]
    source: Option<String>,
}

/// Stack code, and the text that its positions are in.
pub struct Loaded {
    pub verified: Verified,
    pub sources: Vec<Source>,
}

impl Input {
    pub fn is_listing(&self) -> bool {
        self.file
            .as_ref()
            .and_then(|file| file.extension())
            .is_some_and(|it| it.eq_ignore_ascii_case("stack"))
    }

    pub fn source(&self) -> Result<Source, Failure> {
        match &self.file {
            Some(file) => Source::read(file).map_err(|error| {
                Failure::Other(format!("cannot read {}: {error}", file.display()))
            }),
            None => Ok(Source::new("<source>", self.source.as_deref().unwrap_or_default())),
        }
    }

    /// Hands the typed tree to `work`, which only C-- has.
    pub fn with_tree<T: Send>(
        &self,
        form: Form,
        work: impl FnOnce(&Unit) -> T + Send,
    ) -> Result<T, Failure> {
        if self.is_listing() {
            return Err(Failure::Other(
                "this needs C-- source, and a listing is only Stack code".into(),
            ));
        }
        let input = cminus_compiler::Input {
            source: self.source()?,
            form,
            files: Files::Any(PathBuf::new()),
        };
        Ok(cminus_compiler::compile(input, work).result?)
    }

    pub fn verified(&self) -> Result<Loaded, Failure> {
        if !self.is_listing() {
            let (code, sources) = self.with_tree(Form::Program, |unit| {
                (stack::generate(unit), unit.sources().to_vec())
            })?;
            let verified = Verified::new(code).map_err(|error| Failure::Other(error.message))?;
            return Ok(Loaded { verified, sources });
        }
        let sources = vec![self.source()?];
        match listing::parse(&sources[0].text, &sources[0].name) {
            Ok(verified) => Ok(Loaded { verified, sources }),
            Err(error) => {
                let position = Position {
                    file: sources[0].name.clone().into(),
                    line: error.line,
                    column: error.column,
                };
                Err(Failure::Mistakes(vec![drawn(error.message, &position, &sources)]))
            }
        }
    }
}

/// A message on the source line at `position`.
pub fn drawn(message: String, position: &Position, sources: &[Source]) -> Diagnostic {
    let source = sources.iter().find(|source| source.name == position.file);
    Diagnostic::at(
        message,
        position.clone(),
        source.map_or("", |source| source.line(position.line).1),
    )
}
