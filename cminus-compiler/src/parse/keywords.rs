//! The reserved words, and the reasons for those that C-- refuses.

pub const STATEMENT_KEYWORDS: [&str; 12] = [
    "if", "else", "while", "do", "for", "switch", "case", "default", "goto", "break", "continue",
    "return",
];

/// The keyword that gcc, or older C, also spells as `word`.
pub fn standard_spelling(word: &str) -> Option<&'static str> {
    Some(match word {
        "__const" | "__const__" => "const",
        "__volatile" | "__volatile__" => "volatile",
        "__restrict" | "__restrict__" => "restrict",
        "__signed" | "__signed__" => "signed",
        "__inline" | "__inline__" => "inline",
        "__typeof" | "__typeof__" => "typeof",
        "__alignof" | "__alignof__" | "_Alignof" => "alignof",
        "__attribute" => "__attribute__",
        "_Alignas" => "alignas",
        "_Static_assert" => "static_assert",
        _ => return None,
    })
}

/// Words that are only hints.
pub fn is_ignored(word: &str) -> bool {
    matches!(word, "restrict" | "register" | "auto" | "inline" | "_Noreturn")
        // With one thread, these add nothing to `static`.
        || matches!(word, "_Thread_local" | "thread_local" | "__thread")
}

pub fn is_arithmetic(word: &str) -> bool {
    matches!(word, "void" | "_Bool" | "char" | "short" | "int" | "long")
        || matches!(word, "signed" | "unsigned" | "float" | "double")
}

pub fn is_specifier(word: &str) -> bool {
    matches!(word, "const" | "constexpr" | "static" | "extern" | "typedef" | "struct" | "enum")
        || matches!(word, "union" | "volatile" | "typeof" | "alignas" | "__attribute__")
        || is_arithmetic(word)
        || is_ignored(word)
}

pub fn is_keyword(word: &str) -> bool {
    matches!(word, "sizeof" | "alignof" | "static_assert")
        || matches!(word, "nullptr" | "_Generic")
        || STATEMENT_KEYWORDS.contains(&word)
        || is_specifier(word)
        || refusal(word).is_some()
}

pub fn refusal(word: &str) -> Option<&'static str> {
    Some(match word {
        "__asm" | "__asm__" => ASSEMBLY,
        "_Complex" | "__complex__" | "_Imaginary" => {
            "C-- has no complex numbers; use a struct of two `double`s"
        }
        "_Atomic" => "C-- has no threads, so no atomic variables; use a plain variable",
        "_BitInt" | "__int128" | "__int128_t" | "__uint128_t" => {
            "C-- has integers of 8, 16, 32 and 64 bits only; split this one into halves"
        }
        "_Decimal32" | "_Decimal64" | "_Decimal128" => "C-- has no decimal floats; use `double`",
        _ => return None,
    })
}

pub const ASSEMBLY: &str = "C-- has no inline assembly; write it in C, or import a Rust function";

pub const COMPUTED_GOTO: &str = "C-- has no computed `goto`; use a `switch`";

/// Why the construct that starts with these two tokens is refused.
pub fn refused_construct(first: &str, second: &str) -> Option<&'static str> {
    match (first, second) {
        ("asm", "(" | "volatile" | "goto") => Some(ASSEMBLY),
        ("goto", "*") => Some(COMPUTED_GOTO),
        ("vector_size" | "__vector_size__", "(") => Some("C-- has no vector types; use an array"),
        _ => refusal(first),
    }
}
