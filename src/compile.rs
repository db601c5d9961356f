//! Compiling at run time.

use crate::{CompileError, Program};
use alloc::string::String;
use cminus_compiler::{Files, Form, Input, Options, Source, SuppliedHeader, stack};
use std::path::PathBuf;

/// Compiles C-- at run time. It reads no file; a [`Compiler`] can allow that.
///
/// ```
/// let program = cminus::compile("int x = 6; return x * 7;")?;
/// assert_eq!(program.run(), Ok(42));
///
/// let error = cminus::compile("int total; return totl;").unwrap_err();
/// assert_eq!(error.diagnostics()[0].message(), "`totl` is not declared; did you mean `total`?");
/// # Ok::<(), cminus::CompileError>(())
/// ```
pub fn compile(source: &str) -> Result<Program, CompileError> {
    Compiler::new().compile(source)
}

/// [`compile`], with options.
#[derive(Clone, Debug, Default)]
pub struct Compiler {
    name: Option<String>,
    folder: Option<PathBuf>,
    options: Options,
}

impl Compiler {
    /// A compiler that reads no file.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the file name that errors and traps give.
    #[must_use]
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Lets `#include "file"` read the files in and below `folder`, and no others.
    #[must_use]
    pub fn with_includes(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..self }
    }

    /// Adds a file, with a scope of its own. The last part of its path may have a `*`.
    /// It must be in the folder of [`with_includes`](Self::with_includes), where its path starts.
    #[must_use]
    pub fn with_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.options.files.push(path.into());
        self
    }

    /// Adds a folder where `#include` also looks. The same holds for it as for a file.
    #[must_use]
    pub fn with_include_path(mut self, folder: impl Into<PathBuf>) -> Self {
        self.options.include.push(folder.into());
        self
    }

    /// Defines a macro for every file, as `"NAME"` or `"NAME=text"`.
    #[must_use]
    pub fn with_define(mut self, definition: impl Into<String>) -> Self {
        self.options.defines.push(definition.into());
        self
    }

    /// Makes a function an import, even if the library has one of that name.
    #[must_use]
    pub fn with_import(mut self, name: impl Into<String>) -> Self {
        self.options.imports.push(name.into());
        self
    }

    /// Supplies a header from memory, which `#include "name"` and `#include <name>` then find
    /// before any other. It replaces one that was supplied under the same name.
    #[must_use]
    pub fn with_header(self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.supplying(SuppliedHeader { name: name.into(), text: text.into(), is_prelude: false })
    }

    /// Supplies a header that every file sees without an `#include`. Errors and traps in it give
    /// `name`, and those in the program keep the program's own line numbers.
    ///
    /// ```
    /// let compiler = cminus::Compiler::new().with_prelude("game.h", "void walk(int steps);");
    /// let error = compiler.with_name("orc.c").compile("walk(1);\nwlak(2);").unwrap_err();
    /// assert_eq!(error.diagnostics()[0].position().to_string(), "orc.c:2:1");
    /// ```
    #[must_use]
    pub fn with_prelude(self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.supplying(SuppliedHeader { name: name.into(), text: text.into(), is_prelude: true })
    }

    fn supplying(mut self, header: SuppliedHeader) -> Self {
        self.options.headers.retain(|earlier| earlier.name != header.name);
        self.options.headers.push(header);
        self
    }

    /// Compiles a program.
    pub fn compile(&self, source: &str) -> Result<Program, CompileError> {
        let source = Source::new(self.name.as_deref().unwrap_or("<source>"), source);
        let files = self.folder.clone().map_or(Files::None, Files::Inside);
        let input = Input { source, form: Form::Program, files };
        cminus_compiler::compile_with(input, &self.options, stack::generate)
            .result
            .map(Program::new)
    }
}
