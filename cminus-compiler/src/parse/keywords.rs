//! The reserved words, and the reasons for those that C-- refuses.

pub const STATEMENT_KEYWORDS: [&str; 12] = [
    "if", "else", "while", "do", "for", "switch", "case", "default", "goto", "break", "continue",
    "return",
];

/// Words that change nothing in a program with one thread and no hardware registers.
pub fn is_ignored(word: &str) -> bool {
    matches!(word, "volatile" | "restrict" | "__restrict" | "__restrict__" | "register" | "auto")
        || matches!(word, "inline" | "__inline" | "__inline__" | "_Noreturn")
}

pub fn is_arithmetic(word: &str) -> bool {
    matches!(word, "void" | "bool" | "_Bool" | "char" | "short" | "int" | "long")
        || matches!(word, "signed" | "unsigned" | "float" | "double")
}

pub fn is_specifier(word: &str) -> bool {
    matches!(word, "const" | "constexpr" | "static" | "extern" | "typedef" | "struct" | "enum")
        || matches!(word, "typeof" | "__typeof__" | "__attribute__")
        || is_arithmetic(word)
        || is_ignored(word)
}

pub fn is_keyword(word: &str) -> bool {
    matches!(word, "sizeof" | "alignof" | "_Alignof" | "static_assert" | "_Static_assert")
        || matches!(word, "true" | "false" | "nullptr")
        || STATEMENT_KEYWORDS.contains(&word)
        || is_specifier(word)
        || refusal(word).is_some()
}

pub fn refusal(word: &str) -> Option<&'static str> {
    Some(match word {
        "union" => "C-- has no unions; use a struct, or `memcpy` to see one type as another",
        "__asm" | "__asm__" => ASSEMBLY,
        "_Complex" | "_Imaginary" => "C-- has no complex numbers; use a struct of two `double`s",
        "_Atomic" | "_Thread_local" | "thread_local" => {
            "C-- has no threads, so no atomic or thread-local variables; use a plain variable"
        }
        "_BitInt" | "__int128" | "__int128_t" | "__uint128_t" => {
            "C-- has integers of 8, 16, 32 and 64 bits only; split this one into halves"
        }
        "_Decimal32" | "_Decimal64" | "_Decimal128" => "C-- has no decimal floats; use `double`",
        "_Generic" => "C-- has no `_Generic`; call the function for the type by name",
        "alignas" | "_Alignas" => "C-- has no `alignas`, since addresses cannot be seen; remove it",
        _ => return None,
    })
}

pub const ASSEMBLY: &str = "C-- has no inline assembly; write it in C, or import a Rust function";
