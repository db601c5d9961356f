//! The library: its headers, its types, and its files of C.
//!
//! A program needs no `#include` to name a function or a type. A file is parsed when the first of
//! its names is used, and only what is used is checked.

mod missing;

pub use missing::{header_of, refusal};

use cminus_runtime::{Op, Primitive, Scalar};
use std::{collections::HashMap, sync::LazyLock};

macro_rules! included {
    ($folder:literal: $($name:literal)*) => {
        &[$(File { name: $name, text: include_str!(concat!($folder, $name)) },)*]
    };
}

pub struct File {
    pub name: &'static str,
    pub text: &'static str,
}

/// The headers hold macros alone.
pub const HEADERS: &[File] = included! { "include/":
    "assert.h" "endian.h" "errno.h" "fcntl.h" "float.h" "inttypes.h" "iso646.h" "limits.h"
    "locale.h" "math.h" "signal.h" "stdarg.h" "stdbool.h" "stddef.h" "stdint.h" "stdio.h"
    "stdlib.h" "stdnoreturn.h" "time.h" "unistd.h"
};

/// These have nothing that stddef.h does not.
pub const PLAIN_HEADERS: &[&str] = &[
    "alloca.h",
    "ctype.h",
    "malloc.h",
    "memory.h",
    "setjmp.h",
    "stdalign.h",
    "string.h",
    "strings.h",
    "sys/stat.h",
    "sys/time.h",
    "sys/types.h",
];

const OWN_HEADERS: &[File] = included!("include/": "flags.h" "services.h");

/// Each name starts a line, or follows its type on one. Names that start with `__` are for the
/// library and the checker alone.
pub const SOURCES: &[File] = included! { "":
    "bits.c" "builtin.c" "ctype.c" "input.c" "jump.c" "math.c" "number.c" "output.c" "posix.c"
    "printf.c" "refused.c" "scanf.c" "sort.c" "stdio.c" "stdlib.c" "string.c" "teaching.c"
    "time.c" "types.c"
};

/// The text of a header. Some are for the library alone.
pub fn header(name: &str, is_for_library: bool) -> Option<&'static str> {
    let own = OWN_HEADERS.iter().filter(|_| is_for_library);
    let text =
        HEADERS.iter().chain(own).find(|header| header.name == name).map(|header| header.text);
    text.or(PLAIN_HEADERS.contains(&name).then_some("#include <stddef.h>"))
}

/// Where the library declares a name.
#[derive(Clone, Copy)]
pub struct Entry {
    /// Its place in [`SOURCES`].
    pub file: usize,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Function,
    Variable,
    Typedef,
    Tag,
}

impl Entry {
    pub fn is_in(self, file: &str) -> bool {
        SOURCES[self.file].name == file
    }
}

static INDEX: LazyLock<HashMap<&str, Entry>> = LazyLock::new(|| {
    let lines = SOURCES
        .iter()
        .enumerate()
        .flat_map(|(file, source)| source.text.lines().map(move |line| (file, line)));
    lines
        .filter_map(|(file, line)| declared(line).map(|(name, kind)| (name, Entry { file, kind })))
        .collect()
});

/// The name that a line of the library declares.
fn declared(line: &str) -> Option<(&str, Kind)> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let last_word = |text: &'_ str| -> usize { text.trim_end_matches(is_word).len() };
    if !line.starts_with(is_word) {
        return None;
    }
    let (head, kind) = match line.strip_prefix("typedef ") {
        Some(rest) if rest.contains("(*") => (rest.split(')').next()?, Kind::Typedef),
        Some(rest) => (rest.rsplit('}').next()?.split(['[', ';']).next()?, Kind::Typedef),
        None => match line.split_at(line.find(['(', '[', ';', '{'])?) {
            (head, rest) if rest.starts_with('(') => (head, Kind::Function),
            (head, rest) if rest.starts_with('{') => (head.trim_end(), Kind::Tag),
            (head, _) => (head, Kind::Variable),
        },
    };
    Some((&head[last_word(head)..], kind))
}

pub fn entry(name: &str) -> Option<Entry> {
    INDEX.get(name).copied()
}

pub fn is_type(name: &str) -> bool {
    typedef(name).is_some() || entry(name).is_some_and(|entry| entry.kind == Kind::Typedef)
}

/// Whether `__has_builtin` holds of `name`.
pub fn has_builtin(name: &str) -> bool {
    let is_macro = || BUILTINS.contains(&format!("#define {name}("));
    name.strip_prefix("__builtin_")
        .is_some_and(|plain| entry(name).or(entry(plain)).is_some() || is_macro())
}

pub const BUILTINS: &str = include_str!("include/builtins.h");

/// The names of the functions that a program may call.
pub fn names() -> impl Iterator<Item = &'static str> {
    let math = Op::ALL.iter().filter(|op| op.is_math()).map(|op| op.name());
    let functions = INDEX
        .iter()
        .filter(|(name, entry)| entry.kind == Kind::Function && !name.starts_with("__"));
    functions.map(|(&name, _)| name).chain(math)
}

/// The instruction that a function is.
pub fn primitive(name: &str) -> Option<Primitive> {
    let mnemonic = match name {
        "output" | "println" => "printi",
        "putch" => "putchar",
        "getch" => "getchar",
        "_Exit" => "exit",
        "printi" | "printb" | "putint" | "getchar" | "exit" | "abort" | "free" | "fma" => name,
        "realloc" => "reallocate",
        "memcpy" | "memmove" => "move",
        "memset" => "fill",
        "memcmp" => "compare",
        _ => name.strip_prefix("__")?,
    };
    Primitive::ALL.iter().copied().find(|primitive| primitive.name() == mnemonic)
}

/// The operator that a function of math.h is.
pub fn math(name: &str) -> Option<Op> {
    Op::ALL.iter().copied().find(|op| op.is_math() && op.name() == name)
}

/// Whether `name` is a function of math.h on `double`, and so has an `f` and an `l` form.
pub fn has_other_precisions(name: &str) -> bool {
    math(name).is_some() || name == "fma" || entry(name).is_some_and(|entry| entry.is_in("math.c"))
}

/// The types that are plain numbers.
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
        "bool" => Scalar::Bool,
        "time_t" | "clock_t" | "off_t" | "fpos_t" => Scalar::I64,
        "wchar_t" | "sig_atomic_t" | "pid_t" => Scalar::I32,
        "char32_t" | "wint_t" | "mode_t" | "uid_t" | "gid_t" => Scalar::U32,
        "char16_t" => Scalar::U16,
        "char8_t" => Scalar::U8,
        "float_t" => Scalar::F32,
        "double_t" => Scalar::F64,
        _ => return None,
    })
}
