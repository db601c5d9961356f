//! The headers and fixed helpers with which a program begins.

const HEADERS: [&str; 8] =
    ["inttypes", "limits", "math", "stdbool", "stddef", "stdio", "stdlib", "string"];

/// Each helper, after the text that shows a program to need it.
const HELPERS: [(&str, &str); 15] = [
    ("Word", "typedef unsigned Word;"),
    ("checksum", "uint64_t checksum;"),
    ("MIX(", "#define MIX(x) (hash = mix(hash, (x)))"),
    ("LEAST(", "#define LEAST(a, b) ((a) < (b) ? (a) : (b))"),
    ("PRINT(", "#define PRINT(...) printf(__VA_ARGS__)"),
    ("SHOW(", r#"#define SHOW(x, base) printf(#x " = %" PRI##base##64 "\n", x)"#),
    (
        "MIX(",
        "uint64_t mix(uint64_t h, uint64_t x) \
         { h = (h ^ x) * 0x9e3779b97f4a7c15u + 1; return h ^ h >> 32; }",
    ),
    // The sign and payload of a NaN differ between compilers, so neither is ever seen.
    (
        "bits_of(",
        "uint64_t bits_of(double x) \
         { uint64_t bits; memcpy(&bits, &x, 8); return x == x ? bits : 1; }",
    ),
    ("not_nan(", "double not_nan(double x) { return x != x ? 0.5 : x; }"),
    ("not_zero(", "double not_zero(double x) { return x ? x : 3; }"),
    ("within(", "bool within(double x, double low, double high) { return x > low && x < high; }"),
    (
        "confine(",
        "double confine(double x, double low, double high) \
         { return x > low && x < high ? x : 7.5; }",
    ),
    ("unmask(", "uintptr_t unmask(uintptr_t bits, uintptr_t key) { return bits ^ key; }"),
    (
        "by_bytes(",
        "void *by_bytes(const void *p) { void *q; \
         for (int i = 0; i < 8; i++) ((char *)&q)[i] = ((char *)&p)[i]; return q; }",
    ),
    ("sign(", "int sign(int x) { return (x > 0) - (x < 0); }"),
];

pub fn prepend_to(program: &str) -> String {
    let includes = HEADERS.map(|name| format!("#include <{name}.h>"));
    let helpers = HELPERS
        .into_iter()
        .filter(|(usage, _)| program.contains(usage))
        .map(|(_, definition)| definition)
        .collect::<Vec<_>>();
    format!("{}\n{}\n{program}", includes.join("\n"), helpers.join("\n"))
}
