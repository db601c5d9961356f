//! Random programs that are well defined in C give the same output from gcc and every back end.
//!
//! `CMINUS_SEEDS=1000..21000` picks other programs than the quick batch.

#[path = "../batch/mod.rs"]
mod batch;
mod generator;

use batch::{Batch, FAST, SLOW};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Any this many seeds in a row have every operator on every pair of types.
const BATCH: usize = 200;

fn seeds() -> Range<u64> {
    let text = std::env::var("CMINUS_SEEDS").unwrap_or(format!("0..{BATCH}"));
    let (start, end) = text.split_once("..").expect("CMINUS_SEEDS is a range");
    start.parse().unwrap()..end.parse().unwrap()
}

fn by_gcc(file: &Path) -> batch::Outcome {
    let executable = file.with_file_name("by-gcc");
    let mut gcc = Command::new("gcc");
    gcc.args(["-w", "-fwrapv", "-std=gnu2x", "-ffp-contract=off", "-fsigned-char"]);
    // Without this, gcc 12 makes `0.0 - (double)n` a negation, which is -0.0 where C has 0.0.
    gcc.args(["-frounding-math", "-o"]);
    assert!(gcc.arg(&executable).arg(file).arg("-lm").status().unwrap().success());
    batch::outcome(&mut Command::new(executable), None)
}

#[test]
#[ignore = "needs gcc"]
fn every_back_end_agrees_with_gcc() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("random");
    std::fs::create_dir_all(&folder).unwrap();
    for seeds in Vec::from_iter(seeds()).chunks(BATCH) {
        let write = |&seed: &u64| {
            let file = folder.join(format!("{seed}.c"));
            std::fs::write(&file, generator::program(seed)).unwrap();
            file
        };
        let files: Vec<PathBuf> = seeds.iter().map(write).collect();
        let batch = Batch::build("differential", &files, false);
        for (index, file) in files.iter().enumerate() {
            let expected = by_gcc(file);
            for back_end in [FAST, SLOW].concat() {
                assert_eq!(
                    batch.run(index, back_end, None),
                    expected,
                    "{} on {back_end}",
                    file.display()
                );
            }
            std::fs::remove_file(file).unwrap();
        }
        println!("seeds {:?} to {:?} agree", seeds[0], seeds[seeds.len() - 1]);
    }
}
