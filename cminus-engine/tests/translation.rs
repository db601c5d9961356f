//! A function that is too large to optimise runs as it was translated, so that must be safe too.

use cminus_engine::{Threaded, ir::Kind, plain};

#[test]
fn one_depth_of_the_stack_may_hold_pointers_to_different_sizes() {
    let listing = "
        .int words[2]
        .char bytes[2]
        load words
        jump first
        first: get int
        pop
        load bytes
        jump second
        second: get char
        return";
    let source = cminus_runtime::listing::parse(listing, "").unwrap();
    let program = plain(&source);
    let mut loads = program.functions[0].insts().filter(|inst| matches!(inst.kind, Kind::Load(_)));
    assert_ne!(loads.next().unwrap().args[0], loads.next().unwrap().args[0]);
    drop(loads);
    Threaded::new(program, &source);
}
