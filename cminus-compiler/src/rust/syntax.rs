//! The small pieces of Rust: names, types and literals.

use cminus_runtime::{Access, Scalar, Word};
use proc_macro2::{Group, Ident, Literal, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};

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
    // Generated code keeps names like these for itself.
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

/// The token for a name that [`identifier`] made.
pub fn ident_at(name: &str, span: Span) -> Ident {
    match name.strip_prefix("r#") {
        Some(keyword) => Ident::new_raw(keyword, span),
        None => Ident::new(name, span),
    }
}

pub fn ident(name: &str) -> Ident {
    ident_at(name, Span::call_site())
}

/// `tokens`, with any error in them reported at `span`.
pub fn located(tokens: TokenStream, span: Span) -> TokenStream {
    let relocate = |mut tree: TokenTree| {
        let span = tree.span().located_at(span);
        if let TokenTree::Group(group) = &tree {
            tree = Group::new(group.delimiter(), located(group.stream(), span)).into();
        }
        tree.set_span(span);
        tree
    };
    tokens.into_iter().map(relocate).collect()
}

/// The Rust type of a C-- number, or of a thin pointer.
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

/// The type that Rust passes a number and gets it back as.
pub fn boundary(scalar: Scalar) -> &'static str {
    if scalar == Scalar::Size { "usize" } else { value(scalar) }
}

/// The type that Rust's arrays and structs hold a number as.
pub fn memory(scalar: Scalar) -> &'static str {
    if scalar == Scalar::Char { "u8" } else { boundary(scalar) }
}

pub fn slice(access: Access, element: TokenStream) -> TokenStream {
    if access == Access::Mut { quote!(&mut [#element]) } else { quote!(&[#element]) }
}

/// A number with no suffix.
pub fn plain(number: impl Into<i128>) -> Literal {
    Literal::i128_unsuffixed(number.into())
}

pub fn literal(scalar: Scalar, word: u64) -> TokenStream {
    typed_literal(scalar, word, value(scalar))
}

/// A literal of the Rust type `ty`, which is one of those for `scalar`.
pub fn typed_literal(scalar: Scalar, word: u64, ty: &str) -> TokenStream {
    let literal = match ty {
        "bool" => return (word != 0).into_token_stream(),
        "f32" if f32::from_word(word).is_finite() => Literal::f32_suffixed(f32::from_word(word)),
        "f64" if f64::from_word(word).is_finite() => Literal::f64_suffixed(f64::from_word(word)),
        "f32" | "f64" => {
            let (ty, bits) = (ident(ty), plain(scalar.extend(word)));
            return quote!(#ty::from_bits(#bits));
        }
        "i8" => Literal::i8_suffixed(word as i8),
        "u8" => Literal::u8_suffixed(word as u8),
        "i16" => Literal::i16_suffixed(word as i16),
        "u16" => Literal::u16_suffixed(word as u16),
        "i32" => Literal::i32_suffixed(word as i32),
        "u32" => Literal::u32_suffixed(word as u32),
        "i64" => Literal::i64_suffixed(word as i64),
        "usize" if word > u32::MAX.into() => {
            return quote!(if usize::BITS < 64 { usize::MAX } else { #word as usize });
        }
        "usize" => Literal::usize_suffixed(word as usize),
        _ => Literal::u64_suffixed(word),
    };
    literal.into_token_stream()
}

/// Whether the literal for `word` begins with a minus.
pub fn is_negative(scalar: Scalar, word: u64) -> bool {
    match scalar {
        Scalar::F32 => f32::from_word(word).is_sign_negative(),
        _ => (scalar.is_signed() || scalar.is_float()) && (word as i64) < 0,
    }
}

/// A doc attribute that shows `lines` as the text that they are, with `code` spans kept.
pub fn doc(lines: &[String]) -> TokenStream {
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
            .map(|(part, i)| if i % 2 == 0 { escape(part) } else { format!("`{part}`") });
        if has_spans { parts.collect() } else { escape(line) }
    };
    // Four spaces would start a block of code, which rustdoc would run as a test.
    let words = |text: String| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let text = lines.iter().map(line).map(words).collect::<Vec<_>>().join("\n");
    let text = text.trim();
    quote!(#[doc = #text])
}
