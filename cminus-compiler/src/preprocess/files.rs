//! The further files of a program.

use super::Preprocessor;
use crate::diagnostic::Outcome;
use crate::{Files, Span};
use std::path::{Path, PathBuf};

impl Preprocessor<'_> {
    /// Reads the files that the options name, and gives their numbers among the sources.
    pub fn load_further_files(&mut self) -> Outcome<Vec<u32>> {
        let mut numbers = Vec::new();
        for pattern in &self.options.files {
            let loaded = self.matching(pattern).and_then(|paths| {
                let load = |path: &PathBuf| {
                    self.load(
                        path,
                        &pattern.with_file_name(path.file_name().unwrap_or_default()),
                        None,
                    )
                };
                paths.iter().map(load).collect::<Result<Vec<_>, _>>()
            });
            let message = |error| format!("cannot read `{}`: {error}", pattern.display());
            for number in
                loaded.map_err(|error| self.report.error(Span::default(), message(error)))?
            {
                numbers.extend((number != 0 && !numbers.contains(&number)).then_some(number));
            }
        }
        Ok(numbers)
    }

    /// The files that `pattern` stands for, in the first folder that has any.
    fn matching(&self, pattern: &Path) -> std::io::Result<Vec<PathBuf>> {
        if let Files::None = self.allowed {
            return Err(std::io::Error::other("this program may not read files"));
        }
        let name = pattern.file_name().unwrap_or_default().to_string_lossy();
        for base in self.option_bases() {
            let whole = base.join(pattern);
            let mut paths = match name.split_once('*') {
                None => vec![whole],
                Some((start, end)) => {
                    let entries =
                        whole.with_file_name(".").read_dir().into_iter().flatten().flatten();
                    let suits = |name: &str| {
                        name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end))
                    };
                    let names = entries
                        .map(|entry| entry.file_name())
                        .filter(|name| suits(&name.to_string_lossy()));
                    names.map(|name| whole.with_file_name(name)).collect()
                }
            };
            paths.retain(|path| self.may_read(path));
            paths.sort();
            if !paths.is_empty() {
                return Ok(paths);
            }
        }
        Err(std::io::Error::other("there is no such file that this program may read"))
    }
}
