//! The preprocessor, and Rust's tokens read as C's.

use crate::agree::on_machine;
use cminus::{Engine, Program, cminus};

#[track_caller]
pub fn prints(source: &str) -> String {
    on_machine(&cminus::compile(source).unwrap(), Engine::Stack, "").0
}

#[track_caller]
pub fn refusal(source: &str) -> String {
    cminus::compile(source).unwrap_err().diagnostics()[0].message().into()
}

#[test]
fn arguments_are_pasted_and_made_strings() {
    let source = r#"
        #define TEXT(x) #x
        #define EXPANDED(x) TEXT(x)
        #define JOIN(a, b) a ## b
        #define SAY(format, ...) printf(format "\n" __VA_OPT__(,) __VA_ARGS__)
        #define OLD(format, rest...) printf(format, ## rest)
        #define LONG 1 + \
                     2
        int JOIN(x, 1) = JOIN(, 4)JOIN(,);
        SAY("%s %s %d %d", TEXT( a  "b" ), EXPANDED(LONG), x1, __LINE__);
        SAY("."); OLD("!");"#;
    assert_eq!(prints(source), "a \"b\" 1 + 2 4 10\n.\n!");
}

#[test]
fn a_macro_does_not_expand_inside_itself() {
    let source = "int x = 1, f = 5;\n#define x (x + 1)\n#define f(a) a + f\n#define id(a) a\n\
                  printi(id(id(x)) + f(f(1)));";
    assert_eq!(prints(source), "13\n");
}

#[test]
fn conditions_are_64_bit_and_skip_anything() {
    let source = "#if defined __CMINUS__ && !defined(__GNUC__) && 1 << 40 && -1 > 0u && !UNKNOWN
        printi(1);
        #elif 1 / 0
        it's not C @
        #else
        #error no
        #endif";
    assert_eq!(prints(source), "1\n");
}

#[test]
fn headers_have_their_macros() {
    let source = "#include <inttypes.h>\n#include <limits.h>\n#include <stdbool.h>
        bool b = 3; printf(\"%\" PRIu64 \" %d %d\", UINT64_C(1) << 63, INT_MIN, b + 1);";
    assert_eq!(prints(source), "9223372036854775808 -2147483648 2");
}

#[test]
fn inline_tokens_are_read_as_c_reads_them() {
    static PROGRAM: Program = cminus! {
        #include <stdbool.h>
        #define TWICE(x) (2 * (x))
        #define SPACED (x) + 1
        /// A doc comment is a comment.
        int a = 017, x = 1; /** So is this. */
        printf("%d %d %.1f %.0f %d %d", a, a<-1, .5, 1.e3, TWICE(a), SPACED,);
    };
    assert_eq!(on_machine(&PROGRAM, Engine::Stack, "").0, "15 0 0.5 1000 30 2");
}

#[test]
fn byte_order_tests_take_the_little_endian_branch() {
    let source = "#include <stdlib.h>
        #if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ || BYTE_ORDER == BIG_ENDIAN
        printi(0);
        #else
        printi(1);
        #endif";
    assert_eq!(prints(source), "1\n");
}

#[test]
fn every_value_in_a_condition_has_64_bits() {
    for condition in [
        "(1 == 1) << 40 > 1000",
        "!0 << 40 && (1 || 0) << 32 && 'a' << 40",
        "0xffffffff > -1 && 0xffffffffu + 1 && -1u >> 63",
        "(1 ? -1 : 0u) > 0 && (0 ? 1u / 0 : -1) > 0",
        "-1 >> 1u < 0 && 1 << 64 == 0 && -1 >> 64 == -1 && 4 << -1 == 2",
        "-7 / 2 == -3 && -7 % 2 == -1 && (-0x7fffffffffffffff - 1) / -1 < 0",
        "'\\xff' < 0 && u8'\\xff' == 255 && (1 || 1 / 0) && (0, 1)",
        "HAS(HAS_NOT) == 0 && HAS_ITSELF",
        "__has_include(<stdio.h>) && !__has_include(<windows.h>) && !__has_include(\"x.h\")",
        "defined __has_include && __has_include(HEADER) && !__has_builtin(__builtin_nothing)",
        "__has_c_attribute(nodiscard) > 202000 && __has_attribute(__packed__)",
        "!__has_attribute(cleanup) && !__has_feature(modules)",
        "__LP64__ && __SIZEOF_POINTER__ == 8 && __INT_MAX__ == 2147483647 && __SIZE_MAX__ + 1 == 0",
    ] {
        let source = format!(
            "#define HAS(name) defined(name)\n#define HAS_ITSELF defined HAS_ITSELF
            #define HEADER <math.h>\n#if {condition}\nprinti(1);\n#endif\nprinti(2);"
        );
        assert_eq!(prints(&source), "1\n2\n", "{condition}");
    }
}

/// The text that `usage` expands to.
fn expansion(definitions: &str, usage: &str) -> String {
    let definitions = definitions.split("; ").map(|definition| format!("#define {definition}\n"));
    let definitions: String = definitions.collect();
    prints(&format!(
        "{definitions}#define EMPTY\n#define TEXT(...) #__VA_ARGS__
        #define EXPANDED(...) TEXT(__VA_ARGS__)\nprintf(\"%s\", EXPANDED({usage}));"
    ))
}

#[test]
fn expansions_are_those_of_gcc() {
    for [definitions, usage, expected] in [
        ["F(...) [__VA_OPT__(x)]", "F() F(EMPTY) F(,) F(1)", "[] [] [x] [x]"],
        ["F(x, ...) __VA_OPT__(a x ## x) ## b", "F(, 1) F(c, 1) F(c)", "a b a ccb b"],
        ["F(x, ...) #__VA_OPT__(x ## x x)", "F(a, 1) F(a)", "\"aa a\" \"\""],
        ["F(x, ...) a ## __VA_OPT__(x) ## b; N 1", "F(N, 1) F(, 1) F(N)", "a1b ab ab"],
        ["F(x, ...) f(x, ## __VA_ARGS__)", "F(1) F(1,) F(1,2)", "f(1) f(1,) f(1,2)"],
        ["F(...) f(0, ## __VA_ARGS__)", "F() F(1)", "f(0) f(0,1)"],
        ["F(x, y) [x ## y]; G(x) [ x]", "F(,a) F(a,) F(,) G()", "[a] [a] [] [ ]"],
        ["F(x) [x]", "F( a ) F(EMPTY a) F(a EMPTY)", "[a] [ a] [a ]"],
        ["F(x) a x", "F()b a EMPTY+b", "a b a +b"],
        ["F(x, y) x ## y", "<: %> F(<,:) F(%:,%:)", "<: %> <: %:%:"],
        ["F(x) #x", r#"F('\n' "\\" \n)"#, r#""'\\n' \"\\\\\" \n""#],
        ["HASHES # ## #", "a HASHES b", "a ## b"],
        ["f(a) a*g; g(a) f(a)", "f(2)(9)", "2*9*g"],
    ] {
        assert_eq!(expansion(definitions, usage), expected, "{definitions}");
    }
}

#[test]
fn a_backslash_outside_a_literal_is_not_doubled() {
    assert_eq!(prints("#define S(x) #x\nprinti(sizeof S(\\n));"), "2\n");
}

#[test]
fn a_utf8_character_is_an_unsigned_char() {
    assert_eq!(prints(r#"printf("%d %d %zu", u8'\xff', '\xff', sizeof u8'a');"#), "255 -1 1");
}

#[test]
fn line_sets_the_line_and_the_file() {
    let source = r#"#define HERE printf("%s:%d ", __FILE__, __LINE__);
        #line 100
        HERE
        #define PLACE 010 "a\\b.y"
        #line PLACE /* two
        lines */
        #include <stddef.h>
        HERE
        # 7 "c.c" 2
        HERE"#;
    assert_eq!(prints(source), "<source>:100 a\\b.y:11 c.c:7 ");
}

#[test]
fn dates_are_fixed_and_types_are_described() {
    let source = r#"__UINT16_TYPE__ half = -1; __SIZE_TYPE__ size = sizeof half;
        printf("%s %s %d %lu", __DATE__, __TIME__, half, size);"#;
    assert_eq!(prints(source), "Jan  1 1970 00:00:00 65535 2");
}

#[test]
fn malformed_directives_are_refused() {
    let nested = format!("#if {}x{}\n#endif", "__has_attribute(".repeat(500), ")".repeat(500));
    for (source, cause) in [
        ("#line x", "expected `#line 10`"),
        ("#line 0x10", "expected `#line 10`"),
        ("#line 1 name", "expected `#line 10`"),
        ("#if 1.5\n#endif", "only arithmetic on integers"),
        ("#if 1 % 0\n#endif", "division by zero"),
        ("#if defined(1)\n#endif", "`defined` takes a name"),
        ("#if defined\n#endif", "`defined` takes a name"),
        ("#if VERSION(1, 2)\n#endif", "`VERSION` is not a macro"),
        ("#if __has_include\n#endif", "expected `__has_include(…)`"),
        (&nested, "limit of 400 levels"),
        ("#define F(x) #y", "needs a parameter"),
        ("#define F(...) __VA_OPT__", "expected `__VA_OPT__(…)`"),
        ("#define F(...) __VA_OPT__(a ##) b", "a token on each side"),
        ("#define S(x) #x\nS(\\);", "not a string"),
        ("u8'ab';", "more than one byte"),
    ] {
        assert!(refusal(source).contains(cause), "{}", refusal(source));
    }
}

#[test]
fn a_condition_takes_long_long_numbers() {
    let source = "#if (9223372036854775807LL >> 62) == 1 && 0ULL - 1 > 0\nprinti(1);\n#endif";
    assert_eq!(prints(source), "1\n");
}
