//! The small pieces of Rust: names, types and literals.

use crate::{Span, Unit};
use cminus_runtime::{Access, Scalar, Word};

/// The keywords that cannot be written with `r#`.
pub const KEYWORDS: &str = "self Self super crate _";

const RAW_KEYWORDS: [&str; 48] = [
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "do", "dyn",
    "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let",
    "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub", "ref", "return",
    "static", "struct", "trait", "true", "try", "type", "typeof", "unsafe", "unsized", "use",
    "virtual", "where", "while", "yield",
];

/// A C name as a Rust one. What is not ASCII is spelt as a number, since Rust allows less of it.
pub fn identifier(name: &str) -> String {
    if RAW_KEYWORDS.contains(&name) {
        return format!("r#{name}");
    }
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let name =
        name.chars().map(|c| if is_plain(c) { c.into() } else { format!("_u{:x}", c as u32) });
    let name: String = name.collect();
    // The macro gives meaning to names like these.
    if name.starts_with("__") { format!("c{name}") } else { name }
}

/// The name as the user's own Rust spells it.
pub fn users(name: &str) -> String {
    match name {
        _ if KEYWORDS.split(' ').any(|keyword| keyword == name) => format!("{name}_"),
        _ if name.is_ascii() && !name.contains('$') && name.starts_with("__") => name.into(),
        _ => identifier(name),
    }
}

/// Code for the user's scope, which `make` builds round the Rust name that `name` stands for.
/// rustc will report its errors at `span`.
pub fn in_users_scope(
    unit: &Unit,
    name: &str,
    span: Span,
    make: impl FnOnce(&str) -> String,
) -> String {
    let offset = span.root(&unit.sources).start;
    format!("__blame {offset} [{}]", make(&format!("__user {}", users(name))))
}

/// The Rust type of a C-- value.
pub fn value(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Bool => "bool",
        Scalar::Char | Scalar::I8 => "i8",
        Scalar::U8 => "u8",
        Scalar::I16 => "i16",
        Scalar::U16 => "u16",
        Scalar::I32 => "i32",
        Scalar::U32 => "u32",
        Scalar::I64 => "i64",
        Scalar::U64 | Scalar::Size | Scalar::Pointer => "u64",
        Scalar::F32 => "f32",
        Scalar::F64 => "f64",
    }
}

/// The type that Rust passes it and gets it back as.
pub fn boundary(scalar: Scalar) -> &'static str {
    if scalar == Scalar::Size { "usize" } else { value(scalar) }
}

/// The type that arrays and structs hold it as.
pub fn memory(scalar: Scalar) -> &'static str {
    if scalar == Scalar::Char { "u8" } else { boundary(scalar) }
}

pub fn slice(access: Access, element: &str) -> String {
    format!("&{}[{element}]", if access == Access::Mut { "mut " } else { "" })
}

pub fn literal(scalar: Scalar, word: u64) -> String {
    typed_literal(scalar, word, value(scalar))
}

/// A literal of the Rust type `ty`, which is one of those for `scalar`.
pub fn typed_literal(scalar: Scalar, word: u64, ty: &str) -> String {
    match scalar {
        Scalar::Bool => (word != 0).to_string(),
        Scalar::F32 if !f32::from_word(word).is_finite() => format!("f32::from_bits({word:#x})"),
        Scalar::F64 if !f64::from_word(word).is_finite() => format!("f64::from_bits({word:#x})"),
        Scalar::Char if ty == "u8" => format!("{}_u8", word as u8),
        _ => format!("{}_{ty}", scalar.show(word)),
    }
}

pub fn byte_string(bytes: &[u8]) -> String {
    format!("b\"{}\"", bytes.escape_ascii())
}

pub fn list<T>(items: impl IntoIterator<Item = T>, show: impl FnMut(T) -> String) -> String {
    items.into_iter().map(show).collect::<Vec<_>>().join(", ")
}

/// A doc attribute that shows `lines` as the text that they are, with `code` spans kept.
pub fn doc(lines: &[String]) -> String {
    let escape = |text: &str| -> String {
        let marks = |c| "\\`*_[]<>#~|&".contains(c).then_some('\\');
        text.chars()
            .flat_map(|c| marks(c).into_iter().chain([c]))
            .collect::<String>()
            .replace("://", "\\://")
    };
    let line = |line: &String| {
        let has_spans = line.matches('`').count().is_multiple_of(2) && !line.contains("``");
        let parts = line
            .split('`')
            .zip(0..)
            .map(|(it, i)| if i % 2 == 0 { escape(it) } else { format!("`{it}`") });
        if has_spans { parts.collect() } else { escape(line) }
    };
    // Four spaces would start a block of code, which rustdoc would run as a test.
    let words = |text: String| text.split_whitespace().collect::<Vec<_>>().join(" ");
    format!(
        "#[doc = {:?}]",
        lines.iter().map(line).map(words).collect::<Vec<_>>().join("\n").trim()
    )
}
