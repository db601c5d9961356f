//! Random programs that are well defined in C give the same output from gcc and every back end.
//! Those with a mistake in them give the same trap from every back end (`planted`).
//!
//! `CMINUS_SEEDS=1000..21000` picks other programs than the quick batch, and
//! `CMINUS_BACK_ENDS=tree,jit` fewer back ends. The programs stay in `target/tmp`.

#[path = "../batch/mod.rs"]
#[allow(dead_code)]
mod batch;
mod csmith;
mod gcc;
mod generator;
mod planted;

use batch::{Batch, Outcome};
use cminus::{Buffer, Engine, Error, Machine, Program};
use cminus_compiler::{Files, Form, Input, Source};
use std::path::{Path, PathBuf};

/// Any this many seeds in a row have every operator on every pair of types.
const BATCH: usize = 200;

/// Only closures need rustc. `listing` is the Stack interpreter, on a listing that was read back.
const BACK_ENDS: [&str; 6] = ["tree", "stack", "listing", "register", "jit", "closure"];

/// A program of Csmith's that runs more Stack instructions than this is left out.
const LONGEST: u64 = 5_000_000;
/// Far more than any other needs.
const FUEL: i64 = 1 << 28;

struct Case {
    file: PathBuf,
    source: String,
    expected: Outcome,
}

fn seeds(quick_count: usize) -> Vec<u64> {
    let text = std::env::var("CMINUS_SEEDS").unwrap_or(format!("0..{quick_count}"));
    let (start, end) = text.split_once("..").expect("CMINUS_SEEDS is a range");
    (start.parse().unwrap()..end.parse().unwrap()).collect()
}

fn folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

impl Case {
    fn new(folder: &Path, seed: u64, source: String, seconds: f32) -> Option<Self> {
        let file = folder.join(format!("{seed}.c"));
        let output = gcc::output(&file, &source, seconds)?;
        Some(Self { file, source, expected: Outcome { output, result: Some(0) } })
    }

    /// Runs it in this process, on any back end but closures.
    fn run(&self, program: &Program, back_end: &str) -> Outcome {
        let mut console = Buffer::default();
        let mut run = |program: &Program, engine| {
            let machine = Machine::new(program).with_engine(engine).with_console(&mut console);
            machine.with_fuel(FUEL as u64).run()
        };
        let result = match back_end {
            "stack" => run(program, Engine::Stack),
            "listing" => run(&program.to_string().parse().unwrap(), Engine::Stack),
            "register" => run(program, Engine::Register),
            "jit" => run(program, Engine::Jit),
            _ => walk(&self.source, &mut console),
        };
        match result {
            Ok(result) => Outcome {
                output: console.output().escape_ascii().to_string(),
                result: Some(result),
            },
            Err(error) => Outcome { output: error.to_string(), result: None },
        }
    }
}

fn walk(source: &str, console: &mut Buffer) -> Result<i32, Error> {
    let source = Source::new("<source>", source);
    let input = Input { source, form: Form::Program, files: Files::None };
    let walked = cminus_compiler::compile(input, |unit| cminus_compiler::walk(unit, console, FUEL));
    Ok(walked.result.unwrap().ok_or(Error::Library)??)
}

/// Those of `offered` that `CMINUS_BACK_ENDS` names, or else all of them.
fn chosen(offered: &[&'static str]) -> Vec<&'static str> {
    let Ok(names) = std::env::var("CMINUS_BACK_ENDS") else { return offered.to_vec() };
    let names = Vec::from_iter(names.split_terminator(','));
    let known = [&BACK_ENDS[..], &planted::MODULES].concat();
    assert!(names.iter().all(|name| known.contains(name)), "choose from {known:?}");
    offered.iter().copied().filter(|name| names.contains(name)).collect()
}

/// Runs the cases that the seeds give, and goes on after a failure.
fn compare(name: &str, case: impl Fn(u64) -> Option<Case>) {
    let back_ends = chosen(&BACK_ENDS);
    let mut agreeing = 0;
    let mut failures = 0;
    for seeds in seeds(BATCH).chunks(BATCH) {
        let mut cases = Vec::new();
        let mut programs = Vec::new();
        for case in seeds.iter().filter_map(|&seed| case(seed)) {
            match cminus::compile(&case.source) {
                Ok(program) => {
                    programs.push(program);
                    cases.push(case);
                }
                Err(error) => {
                    println!("{} is refused: {:.600}", case.file.display(), error.to_string());
                    failures += 1;
                }
            }
        }
        let files = Vec::from_iter(cases.iter().map(|case| case.file.clone()));
        let closures = back_ends.contains(&"closure").then(|| Batch::closures(name, &files));
        for (index, (case, program)) in cases.iter().zip(programs).enumerate() {
            let differs = |&back_end: &&str| {
                let outcome = match &closures {
                    Some(closures) if back_end == "closure" => closures.run(index, back_end, None),
                    _ => case.run(&program, back_end),
                };
                let differs = outcome != case.expected;
                if differs {
                    println!("{} on {back_end}: {:.200}", case.file.display(), outcome.output);
                }
                differs
            };
            match back_ends.iter().copied().filter(differs).count() {
                0 => agreeing += 1,
                _ => failures += 1,
            }
        }
        println!(
            "to seed {}: {agreeing} agree on {back_ends:?}, {failures} do not",
            seeds[seeds.len() - 1]
        );
    }
    assert!(agreeing > 0 && failures == 0);
}

#[test]
#[ignore = "needs gcc"]
fn every_back_end_agrees_with_gcc() {
    let folder = folder("random");
    compare("differential", |seed| {
        Some(Case::new(&folder, seed, generator::program(seed), 60.0).expect("it ends"))
    });
}

/// Some of Csmith's programs never end, and are left out.
#[test]
#[ignore = "needs gcc and csmith"]
fn every_back_end_agrees_with_gcc_on_csmith() {
    let folder = folder("csmith-programs");
    compare("csmith", |seed| {
        let case = Case::new(&folder, seed, csmith::program(seed, &folder)?, 0.5)?;
        let is_long = cminus::compile(&case.source).is_ok_and(|program| {
            let machine = Machine::new(&program).with_console(Buffer::default());
            let outcome = machine.with_engine(Engine::Stack).with_fuel(LONGEST).run();
            outcome.is_err_and(|error| error.is_out_of_fuel())
        });
        if is_long {
            println!("{} runs too long, and is left out", case.file.display());
        }
        (!is_long).then_some(case)
    });
}

#[test]
#[ignore = "needs gcc and glibc"]
fn random_formats_agree_with_glibc() {
    for seed in seeds(BATCH).into_iter().step_by(20) {
        let source = format!("#define SEED {seed}\n{}", include_str!("formats.c"));
        let case = Case::new(&folder("formats"), seed, source, 60.0).expect("it ends");
        let outcome = case.run(&cminus::compile(&case.source).unwrap(), "register");
        let mut lines = outcome.output.split("\\n").zip(case.expected.output.split("\\n"));
        assert_eq!(lines.find(|(given, expected)| given != expected), None, "seed {seed}");
        assert!(outcome == case.expected, "seed {seed}");
    }
}

#[test]
#[ignore = "needs gcc with its sanitizers"]
fn the_generator_s_programs_are_well_defined() {
    let file = folder("sanitized").join("program.c");
    for seed in seeds(BATCH).into_iter().step_by(5) {
        std::fs::write(&file, generator::program(seed)).unwrap();
        let outcome = gcc::outcome(&file, true, 60.0).expect("it ends");
        assert_eq!(outcome.result, Some(0), "seed {seed}: {}", outcome.output);
    }
}
