//! Source lines as comments above their code.

use crate::input::{Loaded, line_at};
use cminus_runtime::{Label, Name};

/// Gives a source line each time the code moves to another.
pub struct Quoter<'a> {
    /// `None` quotes nothing.
    program: Option<&'a Loaded>,
    last: Option<(Name, u32)>,
}

impl<'a> Quoter<'a> {
    pub fn new(program: Option<&'a Loaded>) -> Self {
        Self { program, last: None }
    }

    /// The text of the comment above the code for `at`, if it needs one.
    pub fn above(&mut self, at: Label) -> Option<String> {
        let Loaded { verified, sources } = self.program?;
        let position = verified.code().position(at)?;
        let line = Some((position.file.clone(), position.line));
        if std::mem::replace(&mut self.last, line) == self.last {
            return None;
        }
        let is_included = position.file != sources[0].name;
        let file = if is_included { format!(" of {}", position.file) } else { String::new() };
        let text = line_at(&position, sources).trim();
        // A line break in a file's name would end the comment.
        Some(format!("line {}{file}: {text}", position.line).replace(char::is_control, " "))
    }
}
