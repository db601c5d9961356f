//! What gcc makes of a program.

use crate::batch::{self, Outcome};
use std::fs;
use std::path::Path;
use std::process::Command;

const OPTIONS: &str = "-w -fwrapv -fno-strict-aliasing -std=gnu2x -ffp-contract=off -fsigned-char";
/// Without this, gcc 12 makes `0.0 - (double)n` a negation, which is -0.0 where C has 0.0.
const EXACT: &str = "-frounding-math";
const SANITIZERS: &str = "-fsanitize=address,undefined -fno-sanitize-recover=all";

/// The exit code of `timeout`.
const TIMED_OUT: i32 = 124;

/// `None` if it runs for more than `seconds`.
pub fn outcome(file: &Path, is_sanitized: bool, seconds: f32) -> Option<Outcome> {
    let executable = file.with_extension("exe");
    let options = [OPTIONS, EXACT, if is_sanitized { SANITIZERS } else { "" }].join(" ");
    let mut gcc = Command::new("gcc");
    gcc.args(options.split_whitespace()).arg(file).arg("-lm").arg("-o").arg(&executable);
    assert!(gcc.status().unwrap().success(), "gcc refuses {}", file.display());
    let mut run = Command::new("timeout");
    run.arg(seconds.to_string()).arg(&executable).env("ASAN_OPTIONS", "detect_leaks=0");
    let outcome = batch::outcome(&mut run, None);
    fs::remove_file(executable).unwrap();
    (outcome.result != Some(TIMED_OUT)).then_some(outcome)
}

/// Writes `source` to `file`, and gives what it prints, unless it runs for more than `seconds`.
/// That is kept beside the file, for the next time that the source is the same.
pub fn output(file: &Path, source: &str, seconds: f32) -> Option<String> {
    let kept = file.with_extension("out");
    if !fs::read_to_string(file).is_ok_and(|old| old == source) || !kept.exists() {
        _ = fs::remove_file(&kept);
        fs::write(file, source).unwrap();
        let outcome = outcome(file, false, seconds);
        assert!(outcome.iter().all(|ended| ended.result == Some(0)), "{file:?}: {outcome:?}");
        fs::write(&kept, outcome.map_or(String::new(), |ended| ended.output)).unwrap();
    }
    Some(fs::read_to_string(kept).unwrap()).filter(|output| !output.is_empty())
}
