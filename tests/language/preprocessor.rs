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
