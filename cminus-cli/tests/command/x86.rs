//! x86 code.

use crate::sandbox::{Sandbox, inline};
use insta::assert_snapshot;

#[test]
fn only_naive_code_pops_what_it_has_just_pushed() {
    let pairs = |flag: &str| {
        let code = Sandbox::new().run(&format!("emit gcd.c --as x86 {flag}")).output();
        let lines = Vec::from_iter(code.lines().map(str::trim));
        lines.windows(2).filter(|it| it[0].starts_with("push") && it[1].starts_with("pop")).count()
    };
    assert_eq!(pairs(""), 0);
    assert!(pairs("--naive") > 20);
}

#[test]
fn level_2_is_refused_at_its_line() {
    assert_snapshot!(inline("emit --as x86", "int n = 2;\nprinti(n * 1.5);", "").error(1));
    for source in [
        "struct s { int x; } v; v.x = 1;",
        "char c[2]; c[0] = 1;",
        "printf(\"%s\", \"a\");",
        "int n; switch (n) { case 1: n++; }",
        "int a[2]; return a + 1 == a;",
        "int a[2], b[2]; memcpy(a, b, 12);",
        "int a[2]; long n = (long)a; return n & 1;",
        "int a[2]; int *p = a; int f(void) { return *p; } return f();",
        "int f(void) { return 1; } int main(void) { int (*p)(void) = f; return p(); }",
        "int main(void) { bool b[4]; return *(int *)b; }",
        "int main(void) { int a[1], *p = getint() ? a : 0; return *p; }",
        "const int a[1] = {1}; int main(void) { *(int *)a = 2; }",
        "#include <stdlib.h>\nint main(void) { int *p = malloc(4); return *p; }",
        "float unused; return 0;",
    ] {
        assert!(inline("emit --as x86", source, "").error(1).contains("level 1 only"), "{source}");
    }
}

#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod linked {
    use crate::habits::{ASKS, assert_prompts};
    use crate::sandbox::{Ended, Sandbox, finish};

    /// Both kinds of code must do what the Stack machine does, which ends with `code`.
    #[track_caller]
    fn agree_in(file: &str, text: &str, input: &str, code: i32) {
        let sandbox = Sandbox::new().with(file, text);
        // Assembly has a trap's message and position, but not its source line.
        let briefly = |ended: Ended| {
            let words = ended.stderr.lines().take(2).flat_map(str::split_whitespace);
            Ended { stderr: Vec::from_iter(words).join(" "), ..ended }
        };
        let expected = finish(sandbox.cminus("run --engine stack").arg(file), input.as_bytes());
        let expected = briefly(expected);
        assert_eq!(expected.code, Some(code), "{expected:?}");
        for flag in ["", "--naive"] {
            let emit = &mut sandbox.cminus(&format!("emit --as x86 --source {flag}"));
            let ended = finish(&mut sandbox.link(emit.arg(file)), input.as_bytes());
            assert_eq!(briefly(ended), expected, "{flag}");
        }
    }

    #[track_caller]
    fn agree(source: &str, input: &str, code: i32) {
        agree_in("x.c", source, input, code);
    }

    #[test]
    #[ignore = "needs cc"]
    fn every_integer_operator_agrees_at_the_edges() {
        use cminus_runtime::{Op, Scalar, Type};
        let edges = |scalar: Scalar| match scalar.on_stack() {
            Type::Long => {
                [0, 1, -1, 65, -7, 1 << 32, i64::MIN, i64::MAX].map(|n| format!("lpush {n}"))
            }
            _ => [0, 1, -1, 33, -7, 40_200, i32::MIN, i32::MAX].map(|n| format!("push {n}")),
        };
        let mut listing = String::new();
        for op in
            Op::ALL.iter().filter(|it| !it.result().is_float() && !it.operands()[0].is_float())
        {
            let seconds = op.operands().get(1).map_or(vec![String::new()], |&it| edges(it).into());
            let print = match op.result().on_stack() {
                Type::Long => "dup\nl2i\nprinti\npush 32\nlshr\nl2i\nprinti",
                _ => "printi",
            };
            for a in edges(op.operands()[0]) {
                for b in &seconds[usize::from(op.divides())..] {
                    listing += &format!("{a}\n{b}\n{}\n{print}\n", op.name());
                }
            }
        }
        agree_in("x.stack", &listing, "", 0);
    }

    #[test]
    #[ignore = "needs cc"]
    fn traps_have_the_same_kind_and_position() {
        agree("printi(1);\nprinti(7 % getint());", "0", 70);
        agree("int a[3];\nint at(int b[], int i) { return b[i]; }\nat(a, getint());", "-1", 70);
        agree("bool m[2][3]; m[2][0] = true;", "", 70);
        agree("int m[2][4]; return m[0x4000000000000000][0];", "", 70);
        agree("int m[2][400]; return m[getint()][0];", "-100000000", 70);
        agree("int a[2];\n  getarray(a);", "3 1 2 3", 70);
        agree("int f(void) {\n return getint(); }\nf();", "x", 70);
        agree("int main(void) { int *p; return *p; }", "", 70);
        agree("assert(getch() > 0);", "", 70);
    }

    #[test]
    #[ignore = "needs cc"]
    fn recursion_goes_deep_but_not_for_ever() {
        agree("int f(int n) { return n ? 1 + f(n - 1) : 0; } printi(f(100000));", "", 0);
        agree("int f(int n) { return 1 + f(n + 1); }\nf(0);", "", 70);
    }

    #[test]
    #[ignore = "needs cc"]
    fn arrays_may_be_large() {
        agree("int g[250000000] = {7}; int n = 2; g[249999999] = 1; return g[0] + n;", "", 9);
        agree("int f(void) { int a[9000000]; return ++a[8999999]; } return f() + f();", "", 2);
        agree(
            "void f(void) { int a[400000000], b[400000000]; a[0] = b[0]; } int g[400000000]; f();",
            "",
            70,
        );
    }

    #[test]
    #[ignore = "needs cc"]
    fn a_long_initialiser_is_copied() {
        let (ints, bools) = ("3, ".repeat(40), "true, ".repeat(40));
        agree(
            &format!("int main() {{ int a[2][30] = {{{ints}}}; return a[1][9] + a[1][10]; }}"),
            "",
            3,
        );
        agree(&format!("int main() {{ bool b[41] = {{{bools}}}; return (int)b[39]; }}"), "", 1);
    }

    #[test]
    #[ignore = "needs cc"]
    fn tracked_operands_survive_stores_calls_and_a_deep_stack() {
        agree(
            "int g = 1; int f(void) { return g = 5; } int x = 2; return g + f() + x + x++;",
            "",
            10,
        );
        let nested = (0..60).fold("x".into(), |inner, n| format!("(a[x] + {n}) - (x ^ ({inner}))"));
        agree(&format!("int a[2] = {{3, 4}}, x = 1; printi({nested});"), "", 0);
        agree(
            "int a[2], i; a[i++] += 3; a[i]++; bool b[2] = {true}; printb(b[0]); exit(a[0]);",
            "",
            3,
        );
    }

    #[test]
    #[ignore = "needs cc"]
    fn names_and_comments_stay_text() {
        let source = r#"
            int rax = 1, stdout = 2; /* " */ int start(int ptr) { return ptr; } // */ ;
            int exit(int rip) { return rip / (rax - 1); } /* ; ret
            */ exit(start(stdout));"#;
        agree_in("1 \"%s\\ é.c", source, "", 70);
        agree_in("x.stack", ".int é-1\npush 4\nstore é-1\nload é-1\nreturn", "", 4);
    }

    #[test]
    #[ignore = "needs cc"]
    fn a_prompt_appears_before_input_is_read() {
        let sandbox = Sandbox::new();
        assert_prompts(&mut sandbox.link(sandbox.cminus("emit --as x86").args(["-e", ASKS])));
    }
}
