//! `#include`.

use super::{Preprocessor, expand};
use crate::diagnostic::Outcome;
use crate::lex::{Kind, Token};
use crate::{Files, Source, Span, SuppliedHeader, library, limits};
use std::path::{Path, PathBuf};

pub enum Header {
    /// `"file"`
    Own(String),
    /// `<header>`
    Library(String),
}

impl<'a> Preprocessor<'a> {
    pub(super) fn include(&mut self, directive: Span, line: &[Token]) -> Outcome {
        let span = line.last().map_or(directive, |last| directive.to(last.span));
        let is_macro = line.first().is_some_and(|first| first.kind == Kind::Word);
        let line =
            if is_macro { &self.expand(line.to_vec(), expand::Context::Directive)? } else { line };
        match self.header(span, line)? {
            Header::Own(name) | Header::Library(name)
                if let Some(header) = self.find_supplied(&name, span) =>
            {
                self.include_supplied(header, Some(span))
            }
            Header::Own(name) => self.include_file(&name, span),
            Header::Library(name) if let Some(path) = self.find_in_folders(&name) => {
                self.include_path(&path, &name, span)
            }
            Header::Library(name) => self.include_header(&name, span).unwrap_or_else(|| {
                let message = format!(
                    "C-- has no <{name}>, only the headers of ISO C; for a file of your own, \
                     write `#include \"{name}\"`, or name its folder with `include` or `-I`"
                );
                Err(self.report.error(span, message))
            }),
        }
    }

    pub(super) fn header(&mut self, span: Span, tokens: &[Token]) -> Outcome<Header> {
        match tokens {
            [name] if name.text.starts_with('"') && name.kind == Kind::Str => {
                Ok(Header::Own(name.text[1..name.text.len() - 1].into()))
            }
            [open, name @ .., close] if open.is("<") && close.is(">") => {
                Ok(Header::Library(expand::spell(name)))
            }
            _ => Err(self.malformed(
                span,
                tokens,
                "expected `#include \"file\"` or `#include <header>`",
            )),
        }
    }

    pub(super) fn can_include(&self, header: &Header, span: Span) -> bool {
        let (Header::Own(name) | Header::Library(name)) = header;
        library::header(name, false).is_some()
            || self.find_supplied(name, span).is_some()
            || self.find_in_folders(name).is_some()
            || matches!(header, Header::Own(_)) && self.find(name, span).is_some()
    }

    pub(super) fn include_preludes(&mut self) -> Outcome {
        let mut preludes = self.options.headers.iter().filter(|header| header.is_prelude);
        preludes.try_for_each(|header| self.include_supplied(header, None))
    }

    /// The library's headers include one another, whatever else has their names.
    fn find_supplied(&self, name: &str, span: Span) -> Option<&'a SuppliedHeader> {
        let header = self.options.headers.iter().find(|header| header.name == name);
        header.filter(|_| span.file != Span::LIBRARY)
    }

    fn include_supplied(&mut self, header: &'a SuppliedHeader, include: Option<Span>) -> Outcome {
        let file = *self.supplied.entry(&header.name).or_insert_with(|| {
            let source = Source::new(&header.name, &header.text);
            self.sources.push(Source { included_at: include, ..source });
            self.sources.len() as u32 - 1
        });
        self.include_source(file, &header.name, include.unwrap_or_default())?;
        self.once.extend(header.is_prelude.then_some(file));
        Ok(())
    }

    fn include_header(&mut self, name: &str, span: Span) -> Option<Outcome> {
        let text = library::header(name, span.file == Span::LIBRARY)?;
        let is_new = self.headers.insert(name.into()) || name == "assert.h";
        Some(if is_new { self.process_text(text) } else { Ok(()) })
    }

    fn root(&self) -> Option<&'a Path> {
        if let Files::Inside(root) | Files::Any(root) = self.allowed { Some(root) } else { None }
    }

    /// Where the paths that a source names start: beside it, and then in the root.
    fn bases(&self, file: u32) -> Vec<PathBuf> {
        let beside =
            self.sources.get(file as usize).and_then(|source| source.path.as_ref()?.parent());
        let bases = self.root().into_iter().flat_map(|root| [beside, Some(root)]);
        bases.flatten().map(Path::to_path_buf).collect()
    }

    /// Where the paths of the options start: for the macro, where those of `#include` do.
    pub(super) fn option_bases(&self) -> Vec<PathBuf> {
        match self.sources[0].inline {
            Some(_) => self.bases(0),
            None => Vec::from_iter(self.root().map(Path::to_path_buf)),
        }
    }

    pub(super) fn may_read(&self, path: &Path) -> bool {
        path.is_file()
            && match (self.allowed, path.canonicalize()) {
                (Files::Inside(root), Ok(path)) => {
                    root.canonicalize().is_ok_and(|root| path.starts_with(root))
                }
                _ => true,
            }
    }

    fn find(&self, name: &str, span: Span) -> Option<PathBuf> {
        let mut paths = self.bases(span.file).into_iter().map(|base| base.join(name));
        paths.find(|path| self.may_read(path)).or_else(|| self.find_in_folders(name))
    }

    fn find_in_folders(&self, name: &str) -> Option<PathBuf> {
        let within = |folder: &PathBuf| {
            self.option_bases()
                .into_iter()
                .map(move |base| base.join(folder).join(name))
                .collect::<Vec<_>>()
        };
        self.options.include.iter().flat_map(within).find(|path| self.may_read(path))
    }

    fn include_file(&mut self, name: &str, span: Span) -> Outcome {
        let Some(path) = self.find(name, span) else {
            let reason = match self.allowed {
                Files::None => "this program may not read files",
                Files::Inside(_) => "it is not among the files that this program may read",
                Files::Any(_) => {
                    "it is not beside this file, in the root folder or in a folder to include"
                }
            };
            let missing = format!("cannot include `{name}`: {reason}");
            return self
                .include_header(name, span)
                .unwrap_or_else(|| Err(self.report.error(span, missing)));
        };
        self.include_path(&path, name, span)
    }

    fn include_path(&mut self, path: &Path, name: &str, span: Span) -> Outcome {
        let file = self.load(path, Path::new(name), Some(span)).map_err(|error| {
            self.report.error(span, format!("cannot include `{name}`: {error}"))
        })?;
        self.include_source(file, name, span)
    }

    fn include_source(&mut self, file: u32, name: &str, span: Span) -> Outcome {
        if self.once.contains(&file) {
            return Ok(());
        }
        if self.include_depth == limits::INCLUDE_DEPTH {
            let message =
                format!("`#include` nests past the limit of 200; does `{name}` include itself?");
            return Err(self.report.error(span, message));
        }
        self.include_depth += 1;
        self.file(file)?;
        self.include_depth -= 1;
        Ok(())
    }

    /// The name of an included file. It ends up in the user's binary, so it shows no folder that
    /// the includer's name does not: rustc has applied `--remap-path-prefix` only to that.
    fn shown_path(&self, path: &Path, written: &Path, include: Span) -> PathBuf {
        if let Some(inside) = self.root().and_then(|root| path.strip_prefix(root).ok()) {
            return inside.into();
        }
        match self.sources.get(include.file as usize) {
            Some(includer) if written.is_relative() => {
                Path::new(&includer.name).with_file_name(written)
            }
            _ => path.file_name().unwrap_or_default().into(),
        }
    }

    pub(super) fn load(
        &mut self,
        path: &Path,
        written: &Path,
        include: Option<Span>,
    ) -> std::io::Result<u32> {
        let canonical = path.canonicalize()?;
        if let Some(&file) = self.files.get(&canonical) {
            return Ok(file);
        }
        if self.sources.len() >= limits::FILES {
            return Err(std::io::Error::other("the limit is 4,000 files"));
        }
        let name =
            self.shown_path(path, written, include.unwrap_or_default()).display().to_string();
        let file = self.sources.len() as u32;
        self.sources.push(Source { name, included_at: include, ..Source::read(path)? });
        self.files.insert(canonical, file);
        Ok(file)
    }
}
