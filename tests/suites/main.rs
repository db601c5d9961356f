//! Puts suites of programs with known results through the real macro, in both forms.

#[path = "../batch/mod.rs"]
mod batch;
mod cases;
#[path = "../language/large.rs"]
mod large;

use batch::{Batch, FAST, Outcome, SLOW};

fn run_suites(name: &str, folders: &[&str], back_ends: &[&str], optimise: bool) {
    let files = cases::find(folders);
    let (batch, mut failures) = (Batch::build(name, &files, optimise), Vec::new());
    for (index, file) in files.iter().enumerate() {
        let (output, result) = cases::expected(file);
        let line = std::fs::read_to_string(file.with_extension("line"));
        let trap = line.map(|line| format!("trap on line {}", line.trim())).unwrap_or_default();
        let expected =
            Outcome { output: output.escape_ascii().to_string() + &trap, result: Some(result) };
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
fn level_3_is_right_on_every_back_end() {
    run_suites("level3", &["level3", "traps"], &[FAST, SLOW].concat(), false);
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

#[test]
#[ignore = "takes a minute"]
fn programs_at_the_limits_work_through_the_macro() {
    let write = |(name, source): (&str, String)| {
        let file = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(name).with_extension("c");
        std::fs::write(&file, source).map(|()| file).unwrap()
    };
    let files = Vec::from_iter(
        large::programs(256, 10_000).into_iter().chain(large::wide_programs()).map(write),
    );
    let batch = Batch::build("limits", &files, false);
    for ((index, file), back_end) in
        files.iter().enumerate().flat_map(|case| FAST.iter().map(move |it| (case, it)))
    {
        let expected = Outcome { output: "1\\n".into(), result: Some(0) };
        assert_eq!(batch.run(index, back_end, None), expected, "{} on {back_end}", file.display());
    }
}
