//! Pragmas are carried out, known to be hints, or refused.

use crate::preprocessor::{prints, refusal};

agree!(pack_sets_the_layout, prints "13 1 14 2 16 8 14\n8 5 1020304 9\n7 1234567890123\n", {
    _Pragma("pack(1)")
    struct tight { char c; int i; long l; };
    _Pragma("pack(2)")
    struct even { char c; int i; long l; };
    _Pragma("pack()")
    struct plain { char c; int i; long l; };
    struct outer { char c; struct tight t; };
    printf("%zu %zu %zu %zu ", sizeof(struct tight), alignof(struct tight), sizeof(struct even),
        alignof(struct even));
    printf("%zu %zu %zu\n", sizeof(struct plain), alignof(struct plain), sizeof(struct outer));
    struct tight all[2] = { { 5, 0x01020304, 9 }, { 6, 7, 1234567890123 } };
    struct outer copy = { 8, all[0] };
    printf("%d %d %x %ld\n", copy.c, copy.t.c, copy.t.i, copy.t.l);
    struct tight *last = &all[1];
    printf("%d %ld\n", last->i, last->l);
});

#[test]
fn pack_has_a_stack() {
    let size_after = |pragmas: &str| {
        let pragmas = pragmas.split(' ').map(|arguments| format!("#pragma pack{arguments}\n"));
        prints(&(pragmas.collect::<String>() + "printi(sizeof(struct { char c; long l; }));"))
    };
    assert_eq!(size_after("(push,1)"), "9\n");
    assert_eq!(size_after("(push,1) (pop)"), "16\n");
    assert_eq!(size_after("(2) (push)"), "10\n");
    assert_eq!(size_after("(2) (push) (1) (pop)"), "10\n");
    assert_eq!(size_after("(4) (push,mine,1) (push,2) (pop,mine)"), "12\n");
    assert_eq!(size_after("(1) (0)"), "16\n");
    assert_eq!(size_after("(16)"), "16\n");
}

#[test]
fn the_operator_acts_where_it_stands() {
    let source = r#"
        #define PRAGMA(text) _Pragma(#text)
        #define PACKED(declaration) PRAGMA(pack(push, 1)) declaration; PRAGMA(pack(pop))
        #define DROP(tokens)
        PACKED(struct a { char c; int i; }) DROP(_Pragma("pack(1)")) struct b { char c; int i; };
        #define N 1
        PRAGMA(push_macro("N"))
        #undef N
        #define N 2
        int before = N; _Pragma("pop_macro(\"N\")") int after = N;
        printf("%zu %zu %d %d", sizeof(struct a), sizeof(struct b), before, after);"#;
    assert_eq!(prints(source), "5 8 2 1");
}

#[test]
fn a_macro_that_was_pushed_undefined_is_undefined_again() {
    let source = r#"int N = 7;
        #pragma push_macro("N")
        #define N 1
        #pragma push_macro("N")
        #undef N
        #pragma pop_macro("N")
        printi(N);
        #pragma pop_macro("N")
        #pragma pop_macro("N")
        printi(N);"#;
    assert_eq!(prints(source), "1\n7\n");
}

#[test]
fn only_hints_are_ignored() {
    let hints = "#pragma\n#pragma GCC diagnostic push\n#pragma warning(disable: 4996)\nprinti(1);";
    assert_eq!(prints(hints), "1\n");
    for (source, cause) in [
        ("#pragma weak f = g", "no `#pragma weak f = g`"),
        ("_Pragma(\"scalar_storage_order big-endian\")", "scalar_storage_order"),
        ("#pragma STDC FENV_ROUND FE_UPWARD", "FENV_ROUND"),
        ("#pragma GCC error \"too old\"", "too old"),
        ("#pragma pack(3)", "not `3`"),
        ("#pragma pack 1", "expected `pack(n)`"),
        ("#pragma pack(pop)", "no matching"),
        ("#define N 1\n#pragma pack(push, N)", "expands `N`"),
        ("#pragma push_macro(N)", "push_macro(\"NAME\")"),
        ("_Pragma(1)", "one string"),
        ("_Pragma", "expected `_Pragma(…)`"),
    ] {
        assert!(refusal(source).contains(cause), "{}", refusal(source));
    }
}
