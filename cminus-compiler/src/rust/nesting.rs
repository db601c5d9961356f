//! Keeps deep blocks from overflowing the stack of rustc's parser.
//!
//! That parses a macro's input only when it expands the macro, on a fresh stack. So every so many
//! levels, a block goes through a macro that changes nothing.

use crate::limits;

const LEVELS: usize = 100;
const MACRO: &str = "macro_rules! deeper { ($($token:tt)*) => { { $($token)* } } }";

/// The text of the function at `line`, which has no braces in literals, as rustc can parse it.
pub fn parsable(function: String, line: u32) -> String {
    // For each open brace, the levels since the last macro.
    let (mut out, mut open, mut is_deep) = (String::new(), Vec::new(), false);
    let mut pieces = function.split_inclusive(['{', '}']).peekable();
    while let Some(piece) = pieces.next() {
        out += piece;
        if piece.ends_with('{') {
            let levels = open.last().map_or(1, |outer| outer + 1);
            let cuts = levels > LEVELS && !pieces.peek().is_some_and(|arm| arm.contains("=>"));
            out += if cuts { " deeper! {" } else { "" };
            open.push(if cuts { 0 } else { levels });
            is_deep |= cuts;
        } else if open.pop() == Some(0) {
            out += "}";
        }
        if open.len() > limits::RUST_NESTING {
            return refused(&function, line);
        }
    }
    if is_deep { format!("{MACRO} {out}") } else { function }
}

fn refused(function: &str, line: u32) -> String {
    let signature = function.split('{').next().unwrap_or_default();
    format!(
        "{signature} {{ compile_error!(\"as Rust, the function at line {line} nests past the \
         limit of 1,300 blocks; split it, or use a `Program`\") }}"
    )
}
