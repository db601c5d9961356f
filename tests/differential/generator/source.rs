//! The indented lines of the program being written.

use super::Generator;

#[derive(Default)]
pub struct Source {
    lines: Vec<String>,
    pub nesting: usize,
}

impl Source {
    pub fn line_count(&self) -> usize {
        self.lines.len()
    }

    pub fn append_to_line(&mut self, index: usize, text: &str) {
        self.lines[index].push_str(text);
    }

    pub fn text(&self) -> String {
        self.lines.join("\n") + "\n"
    }
}

impl Generator {
    /// No expression spans two lines, so each line ends at a sequence point.
    pub fn line(&mut self, text: impl AsRef<str>) {
        let indent = "    ".repeat(self.source.nesting);
        self.source.lines.push(indent + text.as_ref());
        self.sequence_point();
    }

    pub fn open(&mut self, header: impl AsRef<str>) {
        self.line(format!("{} {{", header.as_ref()).trim_start());
        self.source.nesting += 1;
    }

    pub fn close(&mut self) {
        self.close_with("");
    }

    pub fn close_with(&mut self, trailer: &str) {
        self.source.nesting -= 1;
        self.line(format!("}}{trailer}"));
    }

    pub fn open_else(&mut self) {
        self.close_with(" else {");
        self.source.nesting += 1;
    }
}
