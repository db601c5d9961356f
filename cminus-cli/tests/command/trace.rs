//! `trace`, as text.

use crate::sandbox::{Sandbox, finish, inline};
use insta::assert_snapshot;

#[test]
fn calls_arrays_input_and_output() {
    let source = "void set(int a[], int n) { a[1] = n; }\n\
                  int main(void) {\n  int pair[2];\n  set(pair, getch());\n  printi(pair[1]);\n}";
    assert_snapshot!(inline("trace", source, "A").output());
}

#[test]
fn level_2_values_are_shown_by_type() {
    let trace = Sandbox::new().run("trace shapes.c").output();
    for value in ["word=\"ok\"", "q=&pair[1]", "0.5 2.5*", "pair=[4, 10]*"] {
        assert!(trace.contains(value), "{value} is not in\n{trace}");
    }
}

#[test]
fn stored_pointers_are_named_and_a_call_through_one_is_entered() {
    let trace = Sandbox::new().run("trace list.c").output();
    for value in ["second=&steps[1]", "scale=&twice", "list=null", "node=0x", "pair=[3, 3]*"] {
        assert!(trace.contains(value), "{value} is not in\n{trace}");
    }
    assert!(trace.contains("the result is 64"));
}

#[test]
fn a_long_run_is_cut_and_says_so() {
    let trace = inline("trace", "for (;;) {}", "").output();
    assert!(trace.ends_with("the run was cut after 10000 steps; `--steps` allows more\n"));
    assert_eq!(inline("trace --steps 3", "for (;;) {}", "").output().lines().count(), 5);
    let page = inline("trace --steps 3 --html x.html", "for (;;) {}", "");
    assert!(page.stderr.starts_with("note: the run was cut after 3 steps"));
}

#[test]
fn a_trap_ends_the_trace() {
    let ended = inline("trace", "int n; printi(1 / n);", "");
    assert!(ended.stdout.ends_with("stopped after 3 steps: <source>:1:17: division by zero\n"));
    assert!(ended.error(70).starts_with("error: division by zero"));
}

#[test]
fn changes_are_red_where_there_is_colour() {
    let sandbox = Sandbox::new();
    let trace = finish(sandbox.cminus("trace gcd.c").env("CLICOLOR_FORCE", "1"), b"").output();
    assert!(trace.contains("\x1b[31md=12*\x1b[0m"));
}

#[test]
fn a_page_that_cannot_be_written_is_named() {
    let message = Sandbox::new().run("trace gcd.c --html no/such.html").error(1);
    assert!(message.starts_with("error: cannot write no/such.html: "));
}
