//! Programs with a memory mistake planted at random end on every back end as they do on the Stack
//! interpreter: with the same output, the same trap at the same place, and the same stores made.

mod bounds;
mod ending;
mod lifetimes;
mod native;
mod pointers;
mod program;

use crate::{BATCH, FUEL, chosen, folder, seeds, walk};
use cminus::{Buffer, Engine, Error, Machine, Program};
use std::path::{Path, PathBuf};

/// A module, and one with `#[c(fuel)]`.
pub const MODULES: [&str; 2] = ["module", "fuelled"];

/// How many programs rustc builds, in each form, unless `CMINUS_SEEDS` says otherwise.
const BUILT: usize = 85;

struct Case {
    file: PathBuf,
    source: String,
    program: Program,
    expected: Run,
    has_mistake: bool,
}

struct Run {
    /// The output, and then a line on how `main` ended.
    main: String,
    /// A line on what `stored` gave after that.
    stored: String,
    has_trapped: bool,
}

fn ending(result: Result<i32, Error>) -> String {
    ending::ending(result.map_err(|error| error.trap().expect("only a trap stops it").clone()))
        + "\n"
}

fn run(program: &Program, engine: Engine) -> Run {
    let machine = Machine::new(program).with_engine(engine).with_fuel(FUEL as u64);
    let mut machine = machine.with_console(Buffer::default());
    let result = machine.run();
    let has_trapped = result.is_err();
    let main = machine.console().text().into_owned() + &ending(result);
    Run { main, stored: ending(machine.call("stored", ())), has_trapped }
}

impl Case {
    fn new(folder: &Path, seed: u64) -> Self {
        let program::Planted { source, has_mistake } = program::generate(seed);
        let file = folder.join(format!("{seed}.c"));
        std::fs::write(&file, &source).unwrap();
        let program = cminus::compile(&source)
            .unwrap_or_else(|error| panic!("{} is refused: {error}", file.display()));
        let expected = run(&program, Engine::Stack);
        Self { file, source, program, expected, has_mistake }
    }

    /// All that a back end should show. The memory of a closure or a walk ends with it.
    fn expected_of(&self, back_end: &str) -> String {
        let stored =
            if matches!(back_end, "tree" | "closure") { "" } else { &self.expected.stored };
        format!("{}{stored}", self.expected.main).as_bytes().escape_ascii().to_string()
    }

    fn run_here(&self, back_end: &str) -> String {
        let shown = if back_end == "tree" {
            let mut console = Buffer::default();
            let result = walk(&self.source, &mut console);
            console.text().into_owned() + &ending(result)
        } else {
            let engine = if back_end == "jit" { Engine::Jit } else { Engine::Register };
            let Run { main, stored, .. } = run(&self.program, engine);
            main + &stored
        };
        shown.as_bytes().escape_ascii().to_string()
    }
}

fn last_part(text: &str) -> &str {
    &text[text.len().saturating_sub(150)..]
}

/// Goes on after a failure. `prepare` gives what runs a batch's case of some index on a back end.
fn compare<Runner: Fn(&Case, usize, &str) -> String>(
    name: &str,
    seeds: &[u64],
    back_ends: &[&str],
    prepare: impl Fn(&[Case]) -> Runner,
) {
    let folder = folder(name);
    let mut traps = 0;
    let mut failures = 0;
    for seeds in seeds.chunks(BATCH) {
        let cases = Vec::from_iter(seeds.iter().map(|&seed| Case::new(&folder, seed)));
        let runner = prepare(&cases);
        for (index, case) in cases.iter().enumerate() {
            let file = case.file.display();
            traps += usize::from(case.expected.has_trapped);
            if case.expected.has_trapped != case.has_mistake {
                let verdict = if case.has_mistake { "should trap" } else { "should not trap" };
                println!("{file} {verdict}: {}", last_part(&case.expected_of("stack")));
                failures += 1;
            }
            for back_end in back_ends {
                let given = runner(case, index, back_end);
                let expected = case.expected_of(back_end);
                if given != expected {
                    println!("{file} on {back_end}: {}", last_part(&given));
                    println!("    and on stack: {}", last_part(&expected));
                    failures += 1;
                }
            }
        }
    }
    println!("{traps} of {} programs trap, with {failures} failures", seeds.len());
    assert_eq!(failures, 0);
    assert!(traps > seeds.len() / 2, "most programs should trap");
}

#[test]
fn the_engines_and_the_tree_trap_alike() {
    compare("planted-for-engines", &seeds(BATCH), &chosen(&["tree", "register", "jit"]), |_| {
        |case: &Case, _, back_end: &str| case.run_here(back_end)
    });
}

#[test]
#[ignore = "builds a large crate"]
fn closures_and_modules_trap_alike() {
    let back_ends = chosen(&[&["closure"], &MODULES[..]].concat());
    compare("planted-for-rust", &seeds(BUILT), &back_ends, |cases| {
        let files = Vec::from_iter(cases.iter().map(|case| case.file.clone()));
        let batch = native::build(&files, &back_ends);
        move |_: &Case, index, back_end: &str| batch.run(index, back_end, None).output
    });
}
