//! The command on a host that is short of memory.

#![cfg(target_os = "linux")]

use crate::sandbox::{Sandbox, finish};

#[test]
fn no_room_for_the_compiler_is_an_error() {
    let sandbox = Sandbox::new();
    let mut shell = sandbox.command("sh");
    shell.args(["-c", "ulimit -v 200000 && \"$0\" check gcd.c", env!("CARGO_BIN_EXE_cminus")]);
    assert!(finish(&mut shell, b"").error(1).contains("no room for its stack"));
}
