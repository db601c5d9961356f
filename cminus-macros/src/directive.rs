//! Finds where a directive ends, which tokens alone do not say.
//!
//! `macro_rules!` mixes tokens from several places, so the next token's line proves nothing.

use crate::token::{Token, Written};

const UNCLEAR: &str = "cannot tell where this directive ends, since a macro put it together; \
                       write it out, or put it in a file and `#include` that";

/// How many tokens the directive at the start of `tokens` has. `is_first` if it opens the program.
pub fn len(tokens: &[Token], is_first: bool) -> Result<usize, &'static str> {
    let text = |index: usize| tokens.get(index).map_or("", |token| &token.text);
    // An `#include` ends with its file's name, so that it fits in a macro call of one line.
    if text(1) == "include" && text(2).starts_with(['"', '<']) {
        let close = tokens.iter().take(16).position(|token| token.text == ">");
        return Ok(close.filter(|_| text(2) == "<").map_or(3, |close| close + 1));
    }
    match &tokens[0].written {
        Some(hash) if !is_first && !hash.file.starts_line(hash.bytes.start) => {
            Err("a directive needs a line of its own")
        }
        Some(hash) => len_as_written(tokens, hash),
        None => len_by_lines(tokens),
    }
}

/// Matches `tokens` with the text of the line that `hash` starts.
fn len_as_written(tokens: &[Token], hash: &Written) -> Result<usize, &'static str> {
    let file = &hash.file;
    let mut end = hash.bytes.end;
    let mut len = 1;
    while let Some(start) = file.next_on_line(end)
        && let Some(token) = tokens.get(len)
    {
        let rest = &file.text[start..];
        if token.is_at(file, start) {
            end = start + token.text.len();
            len += 1;
        } else if let Some(name) = metavariable(rest) {
            end = start + name.len();
            len += fragment_len(&tokens[len..]);
        } else if let Some(repetition) = repetition(rest) {
            // It lasts until the wrapper's own next token, if one comes straight after.
            end = start + repetition.len();
            let next = file.next(end);
            len += tokens[len..].iter().position(|token| token.is_at(file, next)).ok_or(UNCLEAR)?;
        } else if rest.starts_with([')', ']', '}']) {
            // The call of the macro that took the directive as an argument ends here.
            break;
        } else {
            return Err(UNCLEAR);
        }
    }
    Ok(len)
}

/// The `$name` that `text` starts with.
fn metavariable(text: &str) -> Option<&str> {
    let len = text.strip_prefix('$')?.find(|c: char| !c.is_alphanumeric() && c != '_')?;
    (len > 0).then(|| &text[..=len])
}

/// The `$($name)*` or `$($name),+` that `text` starts with.
fn repetition(text: &str) -> Option<&str> {
    let inside = text.strip_prefix("$(")?.trim_start();
    let rest = inside[metavariable(inside)?.len()..].trim_start().strip_prefix(')')?;
    let rest = rest.strip_prefix([',', ';']).unwrap_or(rest).strip_prefix(['*', '+', '?'])?;
    Some(&text[..text.len() - rest.len()])
}

/// How many tokens stand for one `$name`: a tree, or an operator of several characters.
fn fragment_len(tokens: &[Token]) -> usize {
    let is_one_operator = |pair: &&[Token]| pair[0].is_joint && pair[0].touches(&pair[1]);
    tokens[0].tree_len.max(1 + tokens.windows(2).take_while(is_one_operator).count())
}

/// Where the file cannot be read, as in a doc test: the tokens that follow on the same line.
fn len_by_lines(tokens: &[Token]) -> Result<usize, &'static str> {
    let line = tokens[0].start.line;
    let follows = |pair: &&[Token]| pair[1].start.line == line && pair[0].start < pair[1].start;
    let len = 1 + tokens.windows(2).take_while(follows).count();
    if len == 2 && matches!(&*tokens[1].text, "else" | "endif") {
        return Ok(len);
    }
    // Tokens that are out of order were put here by a macro, and may belong to the directive.
    let is_in_order = tokens[len - 1..].iter().take(32).map(|token| token.start.line).is_sorted()
        && tokens.get(len).is_none_or(|next| next.start.line > line);
    if is_in_order { Ok(len) } else { Err(UNCLEAR) }
}
