//! `run` and `check`.

use crate::sandbox::{Ended, MACHINES, Sandbox, inline};
use insta::assert_snapshot;

fn everywhere() -> impl Iterator<Item = String> {
    MACHINES.into_iter().chain(["--engine tree"]).map(|machine| format!("run {machine}"))
}

#[test]
fn every_machine_gives_the_output_and_the_result() {
    for run in everywhere() {
        let ended = |file| Sandbox::new().run(&format!("{run} {file}"));
        assert_eq!(ended("gcd.c"), Ended::quietly(129, "12\n18\n27\n"), "{run}");
        assert_eq!(ended("shapes.c"), Ended::quietly(11, "k"), "{run}");
        assert_eq!(ended("list.c"), Ended::quietly(64, ""), "{run}");
    }
}

#[test]
fn operands_keep_their_order_when_one_is_the_destination() {
    let source = "int f(int a, int b) { b = a - b; a = b / a; b = b - b + (a << b); return b; }
                  printi(f(getint(), getint()));";
    for run in everywhere() {
        assert_eq!(inline(&run, source, "2 -3").output(), "64\n", "{run}");
    }
}

#[test]
fn the_exit_code_is_the_low_byte_of_the_result() {
    for run in everywhere() {
        assert_eq!(inline(&run, "return 300;", ""), Ended::quietly(44, ""), "{run}");
        assert_eq!(inline(&run, "putch(65); exit(-1);", ""), Ended::quietly(255, "A"), "{run}");
    }
}

#[test]
fn a_trap_is_drawn_on_its_line_and_keeps_the_output() {
    let source = "int a[3];\nint at(int i) { return a[i]; }\nprinti(1); at(getint());";
    let expected = inline("run", source, "7").error(70);
    assert_snapshot!(expected);
    for run in everywhere() {
        let ended = inline(&run, source, "7");
        assert_eq!(ended.stdout, "1\n", "{run}");
        // The tree walker records no callers.
        assert!(ended.error(70).lines().take(5).eq(expected.lines().take(5)), "{run}");
    }
}

#[test]
fn each_misuse_of_memory_is_drawn_on_its_line() {
    let setup = "int *p = malloc(16); int *gone(void) { int n, *q = &n, **r = &q; return *r; }";
    for (mistake, message) in [
        ("p[4] = 1;", "write of 4 bytes at offset 16 of a block of 16 bytes"),
        ("free(p); return *p;", "this block was freed"),
        ("free(p); free(p);", "this block was freed already"),
        ("free(p + 1);", "only the start of a block from `malloc` can be freed"),
        ("return *gone();", "this was a local variable of a call that has returned"),
        ("return *(int *)(1L << 60);", "access through an address that is not in or near"),
        ("char *s = \"a\"; *s = 0;", "write to a string literal"),
        ("((void (*)(void))p)();", "call through a pointer that is null, or not to a function"),
        ("((void (*)(int))gone)(1);", "call through a pointer to a function with other parameters"),
        ("abort();", "abort() was called"),
    ] {
        let source = format!("#include <stdlib.h>\n{setup}\n{mistake}");
        for run in everywhere() {
            let drawn = inline(&run, &source, "").error(70);
            assert!(drawn.starts_with(&format!("error: {message}")), "{run}: {drawn}");
            assert!(drawn.contains(&format!("3 | {mistake}")), "{run}: {drawn}");
        }
    }
}

#[test]
fn fuel_stops_an_endless_loop() {
    for run in everywhere() {
        let message = inline(&format!("{run} --fuel 1000"), "for (;;) {}", "").error(70);
        assert!(message.starts_with("error: out of fuel"), "{run}: {message}");
    }
}

#[test]
fn what_needs_rust_does_not_run() {
    for command in everywhere().chain(["compare", "trace", "emit --as x86"].map(String::from)) {
        let error = |source| inline(&command, source, "").error(1);
        assert!(error("int f(void) { return 1; }").contains("this is a library"), "{command}");
        for source in ["int f(int); return 1 + f(1);", "extern int f; return 1+f;"] {
            let message = error(source);
            assert!(message.contains("`f` is declared but not defined"), "{command}: {message}");
            assert!(message.contains("--> <source>:1:24"), "{command}: {message}");
        }
    }
}

#[test]
fn check_draws_each_mistake_and_runs_nothing() {
    assert_eq!(inline("check", "printi(1);", ""), Ended::quietly(0, ""));
    assert_snapshot!(inline("check", "int total;\ntotl = 1;\nbool b = 3;", "").error(1));
}

#[test]
fn a_library_need_only_be_valid_as_a_module() {
    let library = "extern const int table[]; int f(int i) { return table[i]; }";
    assert_eq!(inline("check", library, ""), Ended::quietly(0, ""));
    assert!(inline("emit --as rust", library, "").output().contains("pub mod library"));
    let error = |more| inline("check", &format!("{library} {more}"), "").error(1);
    assert!(error("int main(void) { f(0); }").contains("needs a length"));
    assert!(!error("int x = y;").contains("needs a length"));
}

#[test]
fn a_missing_file_is_named() {
    assert!(Sandbox::new().run("run gone.c").error(1).starts_with("error: cannot read gone.c: "));
}

#[test]
fn a_program_has_several_files_macros_and_arguments() {
    let main =
        "int scaled(char *);\nint main(int n, char **words) { printi(scaled(words[n - 1])); }";
    let sandbox = Sandbox::new()
        .with("main.c", main)
        .with("scale.c", "#include <base.h>\nint scaled(char *n) { return BASE * BY * atoi(n); }")
        .with("base.h", "#define BASE 2");
    assert_eq!(sandbox.run("run main.c scale.c -I . -D BY=3 -- -x 7"), Ended::quietly(0, "42\n"));
}

#[test]
fn a_program_opens_files_only_with_a_folder() {
    let sandbox = Sandbox::new().with("open.c", r#"printb(fopen("open.c", "r") != 0);"#);
    assert_eq!(sandbox.run("run open.c --dir ."), Ended::quietly(0, "true\n"));
    let refused = sandbox.run("run open.c");
    assert_eq!(refused.stdout, "false\n");
    assert!(refused.stderr.contains("--dir"), "{}", refused.stderr);
}
