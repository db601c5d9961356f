//! What to say about a name of C's library that a program cannot use as it stands.

use super::HEADERS;

/// Why a name that C's library has is not to be had, and what to write instead.
pub fn refusal(name: &str) -> Option<String> {
    let reason = match name {
        "alloca" => "use `malloc` and `free`",
        "setjmp" | "longjmp" | "jmp_buf" => "return an error code, or use `goto` within a function",
        "va_list" | "va_start" | "va_arg" | "va_end" => "pass an array and its length",
        "FILE" | "fopen" | "fprintf" | "fputs" | "fgets" | "fflush" | "stdin" | "stdout"
        | "stderr" => "it has no files; use `printf`, `scanf`, `putchar` and `getchar`",
        "sprintf" | "snprintf" | "vsprintf" | "vsnprintf" => {
            "print with `printf`, or store the characters one by one"
        }
        "sscanf" => "read with `scanf`, or take the characters one by one",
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
    } else if is_among(
        "gets strcat strncat strncpy strrchr strstr strpbrk strtok memchr strdup qsort bsearch",
        name,
    ) {
        // An import cannot return a pointer.
        "define it"
    } else if is_among("strtol strtoul strtoll strtoull strtod", name) {
        "define it"
    } else if is_among("atoi atol atof rand srand time clock strspn strcspn strnlen modf", name)
        || is_math("ldexp frexp scalbn rint lrint llrint nearbyint copysign remainder fma fdim")
        || is_math("erf erfc tgamma lgamma nextafter logb ilogb")
    {
        "define it, or declare it and supply it from Rust"
    } else {
        return None;
    })
}
