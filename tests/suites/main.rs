//! Puts suites of programs with known results through the real macro, in both forms.

#[path = "../batch/mod.rs"]
mod batch;
mod cases;

use batch::{Batch, FAST, Outcome, SLOW};

fn run_suites(name: &str, folders: &[&str], back_ends: &[&str], optimise: bool) {
    let files = cases::find(folders);
    let (batch, mut failures) = (Batch::build(name, &files, optimise), Vec::new());
    for (index, file) in files.iter().enumerate() {
        let (output, result) = cases::expected(file);
        let expected = Outcome { output: output.escape_ascii().to_string(), result: Some(result) };
        for back_end in back_ends {
            let Outcome { output, result } =
                batch.run(index, back_end, cases::input(file).as_deref());
            if (&output, result) != (&expected.output, expected.result) {
                failures
                    .push(format!("{} on {back_end}: {result:?}, {output:.300}", file.display()));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    println!("{} cases are right on {back_ends:?}", files.len());
}

#[test]
#[ignore = "needs the suites, in CMINUS_SUITES"]
fn short_cases_are_right_on_every_back_end() {
    run_suites("short", &["level1", "level2", "pitfalls"], &[FAST, SLOW].concat(), false);
}

#[test]
#[ignore = "needs the suites, in CMINUS_SUITES"]
fn long_cases_are_right_on_the_fast_back_ends() {
    run_suites("long", &["long"], FAST, true);
}

#[test]
#[ignore = "needs the suites, in CMINUS_SUITES"]
fn faulty_cases_are_refused() {
    let is_accepted = |file: &&std::path::PathBuf| {
        cminus::compile(&std::fs::read_to_string(file).unwrap()).is_ok()
    };
    assert_eq!(cases::find(&["reject"]).iter().filter(is_accepted).collect::<Vec<_>>(), [""; 0]);
}
