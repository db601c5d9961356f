//! What to say about a name of C's library that a program cannot use as it stands.

use super::HEADERS;

/// Why a name that C's library has is not to be had, and what to write instead.
pub fn refusal(name: &str) -> Option<String> {
    let reason = match name {
        "signal" | "raise" => "it has no signals; let Rust call a function instead",
        "gets" => "it cannot be used safely; call `fgets`",
        _ if ["pthread_", "thrd_", "mtx_", "atomic_"]
            .iter()
            .any(|prefix| name.starts_with(prefix)) =>
        {
            "it has no threads; give each of Rust's threads a state or a machine of its own"
        }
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
    HEADERS.iter().find(|header| header.text.lines().any(defines)).map(|header| header.name)
}
