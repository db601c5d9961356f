//! The suites of programs with known results, on each machine that only the command has.

use crate::cases;
use crate::sandbox::{Ended, MACHINES, Sandbox, finish, text};
use std::path::{Path, PathBuf};
use std::process::Command;

/// Cases that run for billions of instructions. `CMINUS_ALL_CASES=1` takes them too.
const SLOW: [&str; 5] =
    ["h34_multi_loop", "empty_loop_body", "h38_light2d", "65_color", "test_for_memory_leaks"];

fn all() -> Vec<PathBuf> {
    cases::find(&["level1", "level2", "level3", "pitfalls"])
}

fn level_1() -> Vec<PathBuf> {
    let mut pitfalls = cases::find(&["pitfalls"]);
    pitfalls.retain(|case| case.file_name().unwrap().to_string_lossy().starts_with("l1_"));
    [cases::find(&["level1"]), pitfalls].concat()
}

fn input(case: &Path) -> Vec<u8> {
    cases::input(case).map_or(vec![], |input| std::fs::read(input).unwrap())
}

/// Runs the command that `prepare` gives for each case.
fn check(cases: &[PathBuf], prepare: impl Fn(&Sandbox, &Path) -> Command) {
    let is_wanted = |case: &&PathBuf| {
        let is_slow = SLOW.iter().any(|slow| case.to_string_lossy().contains(slow));
        !is_slow || std::env::var_os("CMINUS_ALL_CASES").is_some()
    };
    let (sandbox, mut failures) = (Sandbox::new(), Vec::new());
    for case in cases.iter().filter(is_wanted) {
        let (ended, (output, result)) =
            (finish(&mut prepare(&sandbox, case), &input(case)), cases::expected(case));
        if ended != Ended::quietly(result, &text(&output)) {
            failures.push(format!("{}: {:?}, {:.300}", case.display(), ended.code, ended.stderr));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn on(sandbox: &Sandbox, args: &str, case: &Path) -> Command {
    let mut command = sandbox.cminus(args);
    command.arg(case).args(Some(case.with_extension("2.c")).filter(|further| further.exists()));
    command
}

macro_rules! runs {
    ($($name:ident $args:literal;)*) => {$(
        #[test]
        #[ignore = "needs the suites, in CMINUS_SUITES"]
        fn $name() {
            check(&all(), |sandbox, case| on(sandbox, $args, case));
        }
    )*};
}

runs! {
    tree_walker "run --engine tree";
    accumulator "run --as accumulator";
    two_address "run --as two-address";
    three_address "run --as register";
    optimised_accumulator "run --as accumulator --optimise";
    optimised_two_address "run --as two-address --optimise";
    optimised_three_address "run --as register --optimise";
}

#[test]
#[ignore = "needs the suites, in CMINUS_SUITES"]
fn listing() {
    check(&all(), |sandbox, case| {
        let listing = finish(&mut on(sandbox, "emit --source", case), b"").output();
        std::fs::write(sandbox.path("case.stack"), listing).unwrap();
        sandbox.cminus("run case.stack")
    });
}

#[test]
#[ignore = "needs the suites, in CMINUS_SUITES"]
fn listings_of_earlier_releases() {
    for machine in MACHINES {
        check(&cases::find(&["stored"]), |sandbox, case| {
            on(sandbox, &format!("run {machine}"), case)
        });
    }
}

#[test]
#[ignore = "needs the suites, in CMINUS_SUITES"]
fn traps_are_drawn_on_their_lines() {
    let sandbox = Sandbox::new();
    for case in cases::find(&["traps"]) {
        let (output, result) = cases::expected(&case);
        let line = std::fs::read_to_string(case.with_extension("line")).unwrap();
        let place = format!("--> {}:{}:", case.display(), line.trim());
        let mut drawings = Vec::new();
        for machine in MACHINES.into_iter().chain(["--engine tree"]) {
            let ended = finish(&mut on(&sandbox, &format!("run {machine}"), &case), &input(&case));
            assert_eq!(ended.stdout, text(&output), "{case:?} {machine}");
            let message = ended.error(result);
            assert!(message.contains(&place), "{machine}: {message}");
            // The tree walker records no callers.
            drawings.push(Vec::from_iter(message.lines().take(5)).join("\n"));
        }
        assert!(drawings.iter().all(|drawing| *drawing == drawings[0]), "{drawings:#?}");
    }
}

#[test]
#[ignore = "needs cc on x86-64 Linux, and the suites, in CMINUS_SUITES"]
fn x86() {
    check(&level_1(), |sandbox, case| {
        sandbox.link(&mut on(sandbox, "emit --as x86 --source", case))
    });
}

#[test]
#[ignore = "needs cc on x86-64 Linux, and the suites, in CMINUS_SUITES"]
fn naive_x86() {
    check(&level_1(), |sandbox, case| {
        sandbox.link(&mut on(sandbox, "emit --as x86 --naive", case))
    });
}

/// A line that was put at the wrong step would drag the rest after it, to the last.
#[test]
#[ignore = "needs the suites, in CMINUS_SUITES"]
fn pages_keep_the_machines_in_time() {
    let sandbox = Sandbox::new();
    for case in all() {
        finish(&mut on(&sandbox, "trace --steps 500 --html x.html", &case), &input(&case)).error(0);
        let run = crate::page::recorded(&std::fs::read_to_string(sandbox.path("x.html")).unwrap());
        let steps = run["steps"].as_array().unwrap();
        for machine in run["machines"].as_array().unwrap() {
            let mut returns = 0;
            for (step, actions) in steps.iter().zip(&machine["actions"].as_array().unwrap()[1..]) {
                let actions = actions.as_array().unwrap();
                let count = |kind| actions.iter().filter(|it| it["kind"] == kind).count();
                assert_eq!(count("enter") == 1, step.get("entered").is_some(), "{case:?}");
                returns = returns.max(count("leave"));
            }
            assert!(returns <= 2, "{case:?}");
        }
    }
}
