//! Listings as input.

use crate::sandbox::{Ended, MACHINES, Sandbox};
use insta::assert_snapshot;

fn listing(command: &str, text: &str) -> Ended {
    Sandbox::new().with("x.stack", text).run(&format!("{command} x.stack"))
}

#[test]
fn what_emit_prints_runs_and_prints_the_same() {
    for file in ["gcd.c", "shapes.c", "list.c"] {
        let sandbox = Sandbox::new();
        let quoted = sandbox.run(&format!("emit --source {file}")).output();
        assert_eq!(listing("run", &quoted), sandbox.run(&format!("run {file}")));
        assert_eq!(listing("emit", &quoted), sandbox.run(&format!("emit {file}")));
    }
}

#[test]
fn a_student_may_use_any_case_comments_and_braces() {
    let text = "{\n.INT n ; counts down\n PUSH 3\n Store N\nagain: load n\n PRINTI\n\
                load n // less\n push 1\n SUB\n dup\n store n\n JumpIf AGAIN\n}";
    for machine in MACHINES {
        assert_eq!(listing(&format!("run {machine}"), text).output(), "3\n2\n1\n", "{machine}");
    }
}

#[test]
fn code_that_cannot_be_reached_is_left_out() {
    let text = "push 1\njumpif on\npush 2\nreturn\npush 4\npop\non: push 3\nreturn";
    for machine in MACHINES {
        assert_eq!(listing(&format!("run {machine}"), text), Ended::quietly(3, ""), "{machine}");
    }
}

#[test]
fn the_verifier_explains_on_the_line() {
    assert_snapshot!(listing("run", ".int x\npush 1\nadd\nstore x").error(1));
}

#[test]
fn a_trap_points_into_the_listing() {
    assert!(listing("run", "push 1\npush 0\n  div").error(70).contains("x.stack:3:3"));
}

#[test]
fn a_listing_has_no_tree() {
    for command in ["run --engine tree", "emit --as tree", "emit --as rust"] {
        assert!(listing(command, "push 1").error(1).contains("needs C-- source"), "{command}");
    }
    assert!(!listing("compare", "push 1").output().contains("tree"));
}

#[test]
fn a_trace_shows_what_is_left_on_the_stack() {
    assert_snapshot!(listing("trace", "push 1\npush 2\npush 3\nadd").output());
}
