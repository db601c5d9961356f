//! The library: its headers, its functions in C--, and what it lacks on purpose.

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
    (
        "stdbool.h",
        "#define bool bool\n#define true true\n#define false false\n#define __bool_true_false_are_defined 1",
    ),
    ("stddef.h", "#define NULL nullptr"),
    ("stdint.h", include_str!("include/stdint.h")),
    ("stdio.h", "#include <stddef.h>\n#define EOF (-1)\n#define BUFSIZ 8192"),
    ("stdlib.h", include_str!("include/stdlib.h")),
    ("string.h", "#include <stddef.h>"),
];

/// Blank lines part these into functions, so that a program pays only for those that it calls.
/// Names that start with `__` are for the library and the checker alone.
const SOURCES: [&str; 5] = [
    include_str!("builtin.c"),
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
    let paragraphs = SOURCES.into_iter().flat_map(|source| source.split("\n\n"));
    let split =
        |text: &'static str| if text.contains('{') { vec![text] } else { text.lines().collect() };
    paragraphs.flat_map(split).filter_map(named).collect()
});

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
        "printi" | "printb" | "putint" | "getchar" | "exit" => name,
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

/// Why a name that C's library has is not to be had, and what to write instead.
pub fn refusal(name: &str) -> Option<String> {
    let reason = match name {
        "malloc" | "calloc" | "realloc" | "free" | "alloca" | "aligned_alloc" | "strdup" => {
            "it has no heap; use an array of fixed size, or let Rust pass one in"
        }
        "setjmp" | "longjmp" | "jmp_buf" => "return an error code, or use `goto` within a function",
        "va_list" | "va_start" | "va_arg" | "va_end" => "pass an array and its length",
        "FILE" | "fopen" | "fprintf" | "fputs" | "fgets" | "fflush" | "stdin" | "stdout"
        | "stderr" => "it has no files; use `printf`, `scanf`, `putchar` and `getchar`",
        "sprintf" | "snprintf" | "vsprintf" | "vsnprintf" => {
            "print with `printf`, or store the characters one by one"
        }
        "sscanf" => "read with `scanf`, or take the characters one by one",
        "qsort" | "bsearch" => "it has no pointers to functions; write one for your type",
        "offsetof" => "name the member itself",
        "wchar_t" => "use `char`, and UTF-8",
        _ => return None,
    };
    Some(format!("C-- has no `{name}`: {reason}"))
}

/// The header that defines the macro `name`.
pub fn header_of(name: &str) -> Option<&'static str> {
    let definition = format!("#define {name}");
    let defines = |line: &str| {
        line.strip_prefix(&definition).is_some_and(|rest| rest.starts_with([' ', '(']))
    };
    HEADERS.into_iter().find(|header| header.1.lines().any(defines)).map(|header| header.0)
}

/// What to do about a well-known function that C's library has, and this one leaves out.
pub fn left_out(name: &str) -> Option<&'static str> {
    let is_among = |names: &str, name| names.split(' ').any(|it| it == name);
    let is_math = |names| is_among(names, name.strip_suffix('f').unwrap_or(name));
    Some(if is_math("lround llround") {
        "write `(long)round(x)`"
    } else if is_among("gets strcat strncat strncpy strrchr strstr strpbrk strtok memchr", name) {
        // An import cannot return a pointer.
        "define it"
    } else if is_among("strtol strtoul strtoll strtoull strtod", name) {
        "define it without its pointer to a pointer"
    } else if is_among(
        "atoi atol atof rand srand time clock abort strspn strcspn strnlen modf",
        name,
    ) || is_math(
        "ldexp frexp scalbn rint lrint llrint nearbyint copysign remainder fma fdim",
    ) || is_math("erf erfc tgamma lgamma nextafter logb ilogb")
    {
        "define it, or declare it and supply it from Rust"
    } else {
        return None;
    })
}
