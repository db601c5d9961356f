//! Finds the comment that documents a declaration.

use crate::Source;

/// A declaration that takes more lines than this has no comment that we look for.
const MAX_LINES: u32 = 16;

impl Source {
    /// The comment for the declaration whose name is on `line`, without its markers. It may stand
    /// after the declaration, above it, or as in zlib's header, just below.
    pub(crate) fn comment_for(&self, line: u32) -> Vec<String> {
        let lines = self.trailing(line).or_else(|| self.above(line)).or_else(|| self.below(line));
        lines.unwrap_or_default().into_iter().map(without_markers).collect()
    }

    /// A line as it was written, comments and all.
    fn written(&self, line: u32) -> Option<&str> {
        match &self.inline {
            Some((written, first)) => written.get(line.checked_sub(*first)? as usize).map(|l| &**l),
            None => Some(self.line(line).1),
        }
        .map(str::trim)
    }

    /// The comment that `opening` starts, which is the rest of `line`.
    fn comment_from<'s>(&'s self, opening: &'s str, line: u32) -> Vec<&'s str> {
        let mut lines = vec![opening];
        let last = self.anchors.last().map_or(0, |anchor| anchor.line);
        let mut following = (line + 1..=last.max(line + MAX_LINES)).map_while(|n| self.written(n));
        while opening.starts_with("/*")
            && !lines[lines.len() - 1].contains("*/")
            && let Some(text) = following.next()
        {
            lines.push(text);
        }
        lines
    }

    fn trailing(&self, line: u32) -> Option<Vec<&str>> {
        let text = self.written(line)?;
        let (code, opening) =
            text.split_at(text.find("/*").into_iter().chain(text.find("//")).min()?);
        let is_whole = code.starts_with('#') && code.matches('"').count().is_multiple_of(2)
            || code.trim_end().ends_with([';', ',']) && is_balanced(code) && !code.contains('"');
        is_whole.then(|| self.comment_from(opening, line))
    }

    fn above(&self, line: u32) -> Option<Vec<&str>> {
        // A function's result may have a line to itself.
        let is_start = |text: &&str| {
            text.starts_with(|c: char| c.is_alphabetic() || c == '_')
                && !text.contains([';', '{', '}', ',', '/'])
        };
        let upwards = (1..line).rev().map_while(|line| self.written(line));
        let mut lines = Vec::new();
        let mut is_in_block = false;
        for text in upwards.skip_while(is_start) {
            is_in_block |= text.ends_with("*/");
            match text.find("/*").filter(|_| is_in_block) {
                Some(0) => is_in_block = false,
                // It trails an earlier declaration.
                Some(_) => break,
                None if is_in_block || text.starts_with("//") => {}
                None => break,
            }
            lines.push((text, is_in_block));
        }
        while lines.pop_if(|(_, is_unopened)| *is_unopened).is_some() {}
        (!lines.is_empty()).then(|| lines.into_iter().rev().map(|(text, _)| text).collect())
    }

    /// A block that follows a prototype or a macro at once, and is itself followed by a blank line.
    fn below(&self, line: u32) -> Option<Vec<&str>> {
        let is_macro = self.written(line)?.starts_with('#');
        let ends = |text: &str| is_macro || text.is_empty() || text.contains([';', '{']);
        let is_last = |&line: &u32| self.written(line).is_none_or(ends);
        let last = (line..line + MAX_LINES).find(is_last)?;
        let opening = self.written(last + 1).filter(|text| text.starts_with("/*"))?;
        let lines = self.comment_from(opening, last + 1);
        let is_apart = self.written(last + 1 + lines.len() as u32)?.is_empty();
        (is_apart && (is_macro || self.written(last)?.ends_with(");"))).then_some(lines)
    }
}

fn is_balanced(code: &str) -> bool {
    code.matches(['(', '{']).count() == code.matches([')', '}']).count()
}

fn without_markers(line: &str) -> String {
    let text = line.split_once("*/").map_or(line, |(text, _)| text);
    text.trim_start_matches(['/', '*', '!', '<']).trim_end_matches('*').trim().into()
}
