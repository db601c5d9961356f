//! Listings that people write, and what the verifier says of them.

use crate::agree::on_machine;
use cminus::{Engine, Program};

#[track_caller]
fn prints(listing: &str) -> String {
    let program: Program = listing.parse().unwrap();
    let outcome = on_machine(&program, Engine::Stack, "");
    for engine in [Engine::Register, Engine::Jit] {
        assert_eq!(on_machine(&program, engine, ""), outcome);
    }
    outcome.0
}

#[track_caller]
fn refusal(listing: &str) -> String {
    listing.parse::<Program>().unwrap_err().to_string()
}

/// Users keep listings, so this file must open in every later release. Never edit it.
#[test]
fn a_stored_listing_still_runs() {
    assert_eq!(prints(include_str!("stored.stack")), "ab 2.5 7 3\n");
}

#[test]
fn case_braces_comments_and_line_ends_are_free() {
    let listing = "\u{feff}{ .INT X ; the counter\r\n  Push 2\r\n\tSTORE x\r\n\
                   again: load X // show it\r\n\
                   PRINTI\r\nload x\r\npush 1\r\nsub\r\ndup\r\nstore x\r\nJumpIf AGAIN }";
    assert_eq!(prints(listing), "2\n1\n");
}

#[test]
fn values_may_stay_on_the_stack_across_jumps_and_stores() {
    let listing = ".local int n\npush 3\nstore n\nload n\ntop: load n\npush 1\nsub\nstore n\n\
                   load n\nadd\nload n\njumpif top\nprinti";
    assert_eq!(prints(listing), "6\n");
}

#[test]
fn a_local_array_is_zero_on_every_call() {
    let listing = "call f\ncall f\n.func f\n.local int a[1]\n\
                   load a\nget\nprinti\nload a\npush 5\nput\nreturn\n.end";
    assert_eq!(prints(listing), "0\n0\n");
}

#[test]
fn the_verifier_points_at_the_line_and_explains() {
    assert_eq!(refusal("push 1\n  add"), "2:3: `add` needs two values, the stack has one");
    assert_eq!(refusal("load x"), "1:6: the variable `x` is not declared");
    assert_eq!(refusal("push 1\ndpush 2\nadd"), "3:1: `add` needs an int, but finds a double");
    assert_eq!(refusal(".func f\npush 1\npop\n.end"), "3:1: `f` needs a `return`");
    assert_eq!(
        refusal("a: push 1\njump a"),
        "2:1: this leaves one value on the stack, and meets a path that leaves nothing"
    );
}

#[test]
fn a_listing_reaches_nothing_outside_its_objects() {
    assert!(refusal("push 64\nget").contains("needs a long or a pointer, but finds an int"));
    for listing in ["lpush 64\nget\nprinti", ".char a[4]\nload a\nget long\npop"] {
        assert!(listing.parse::<Program>().unwrap().run().unwrap_err().trap().is_some());
    }
    assert!(
        refusal(".long a[1]\nload a\nmember 4[3] at 0 of 8").contains("must lie inside its struct")
    );
    assert!(
        refusal(".local int n\n.local int* p shares n\nload p").contains("can share a slot only")
    );
}

#[test]
fn the_manual_has_every_operator_and_primitive() {
    let manual = include_str!("../../docs/stack-machine.md");
    let operators = cminus::Op::ALL.iter().map(|op| op.name());
    for name in operators.chain(cminus::Primitive::ALL.iter().map(|primitive| primitive.name())) {
        assert!(manual.contains(&format!("`{name}`")), "{name}");
    }
}
