//! Runs a compiler or another tool for a build script.

use std::path::Path;
use std::process::Command;

pub fn run(program: &str, flags: &str, paths: &[&Path]) {
    let status = Command::new(program).args(flags.split_whitespace()).args(paths).status();
    assert!(status.is_ok_and(|status| status.success()), "the benchmark needs {program} {flags}");
}
