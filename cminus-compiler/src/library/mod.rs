//! The library: its headers, its types, and its functions in C--.

mod missing;

pub use missing::{header_of, left_out, refusal};

use cminus_runtime::{Op, Primitive, Scalar};
use std::{collections::HashMap, sync::LazyLock};

/// The headers hold macros alone. Types and functions need no `#include`.
pub const HEADERS: [(&str, &str); 13] = [
    ("assert.h", include_str!("include/assert.h")),
    ("ctype.h", ""),
    ("float.h", include_str!("include/float.h")),
    ("inttypes.h", include_str!("include/inttypes.h")),
    ("limits.h", include_str!("include/limits.h")),
    ("math.h", include_str!("include/math.h")),
    ("memory.h", "#include <stddef.h>"),
    ("stdbool.h", include_str!("include/stdbool.h")),
    ("stddef.h", include_str!("include/stddef.h")),
    ("stdint.h", include_str!("include/stdint.h")),
    ("stdio.h", "#include <stddef.h>\n#define EOF (-1)\n#define BUFSIZ 8192"),
    ("stdlib.h", include_str!("include/stdlib.h")),
    ("string.h", "#include <stddef.h>"),
];

/// Blank lines part these into functions, so that a program pays only for those that it calls.
/// Names that start with `__` are for the library and the checker alone.
const SOURCES: [&str; 6] = [
    include_str!("builtin.c"),
    include_str!("heap.c"),
    include_str!("input.c"),
    include_str!("output.c"),
    include_str!("string.c"),
    include_str!("teaching.c"),
];

static FUNCTIONS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let named = |text: &'static str| {
        let head = text.lines().find(|line| !line.starts_with("//"))?.split('(').next()?;
        Some((head.rsplit([' ', '*']).next()?, text))
    };
    let paragraphs = SOURCES.into_iter().flat_map(paragraphs);
    let split =
        |text: &'static str| if text.contains('{') { vec![text] } else { text.lines().collect() };
    paragraphs.flat_map(split).filter_map(named).collect()
});

/// The text between blank lines, whichever line ends the checkout has.
fn paragraphs(source: &str) -> impl Iterator<Item = &str> {
    source.split("\n\n").flat_map(|part| part.split("\n\r\n"))
}

/// The definition of a function, or its prototype if the checker lowers it.
pub fn function(name: &str) -> Option<&'static str> {
    FUNCTIONS.get(name).copied()
}

/// The names of the functions that a program may call.
pub fn names() -> impl Iterator<Item = &'static str> {
    let math = Op::ALL.iter().filter(|op| op.is_math()).map(|op| op.name());
    FUNCTIONS.keys().copied().filter(|name| !name.starts_with("__")).chain(math)
}

/// The instruction that a function is.
pub fn primitive(name: &str) -> Option<Primitive> {
    let mnemonic = match name {
        "output" | "println" => "printi",
        "putch" => "putchar",
        "getch" => "getchar",
        "printi" | "printb" | "putint" | "getchar" | "exit" | "abort" | "free" => name,
        "realloc" => "reallocate",
        "memcpy" | "memmove" => "move",
        "memset" => "fill",
        "memcmp" => "compare",
        _ => name.strip_prefix("__")?,
    };
    Primitive::ALL.iter().copied().find(|primitive| primitive.name() == mnemonic)
}

/// The operator that a function of math.h is, and the type that it works on.
pub fn math(name: &str) -> Option<(Op, Scalar)> {
    let find = |name| Op::ALL.iter().copied().find(|op| op.is_math() && op.name() == name);
    let single = || Some((find(name.strip_suffix('f')?)?, Scalar::F32));
    find(name).map(|op| (op, Scalar::F64)).or_else(single)
}

pub fn typedef(name: &str) -> Option<Scalar> {
    Some(match name {
        "size_t" => Scalar::Size,
        "int8_t" | "int_least8_t" | "int_fast8_t" => Scalar::I8,
        "uint8_t" | "uint_least8_t" | "uint_fast8_t" => Scalar::U8,
        "int16_t" | "int_least16_t" => Scalar::I16,
        "uint16_t" | "uint_least16_t" => Scalar::U16,
        "int32_t" | "int_least32_t" => Scalar::I32,
        "uint32_t" | "uint_least32_t" => Scalar::U32,
        "int64_t" | "int_least64_t" | "int_fast16_t" | "int_fast32_t" | "int_fast64_t" => {
            Scalar::I64
        }
        "uint64_t" | "uint_least64_t" | "uint_fast16_t" | "uint_fast32_t" | "uint_fast64_t" => {
            Scalar::U64
        }
        "intmax_t" | "intptr_t" | "ptrdiff_t" | "ssize_t" => Scalar::I64,
        "uintmax_t" | "uintptr_t" => Scalar::U64,
        "float_t" => Scalar::F32,
        "double_t" => Scalar::F64,
        _ => return None,
    })
}
