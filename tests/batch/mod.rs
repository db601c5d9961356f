//! Builds many C-- files into one program with the real macro, and runs each on every back end.

use std::fmt::Write;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The back ends that run at nearly the speed of C, and the one that does not.
pub const FAST: &[&str] = &["closure", "jit", "register"];
pub const SLOW: &[&str] = &["stack"];

/// The features of cminus that closures and modules need.
pub const WITHOUT_ENGINES: &str = "default-features = false, features = ['std']";

pub struct Batch {
    executable: PathBuf,
}

/// What a program wrote, and its result modulo 256.
#[derive(Debug, PartialEq)]
pub struct Outcome {
    pub output: String,
    pub result: Option<i32>,
}

const MAIN: &str = r#"
use cminus::{Engine, Error, Machine, Program, Trap, cminus};

fn main() {
    let args: Vec<String> = std::env::args().collect();
    let (program, closure) = CASES[args[1].parse::<usize>().unwrap()];
    let run = |engine| Machine::new(program).with_engine(engine).with_fuel(1 << 60).run();
    let outcome = match args[2].as_str() {
        "closure" => closure().map_err(Error::Trap),
        "stack" => run(Engine::Stack),
        "register" => run(Engine::Register),
        "jit" => run(Engine::Jit),
        other => panic!("{other} is no back end"),
    };
    std::process::exit(outcome.unwrap_or_else(|error| {
        print!("trap on line {}", error.trap().unwrap().position().line);
        70
    }));
}
"#;

const MAIN_OF_CLOSURES: &str = r#"
use cminus::{Trap, cminus};

fn main() {
    let closure = CASES[std::env::args().nth(1).unwrap().parse::<usize>().unwrap()];
    std::process::exit(closure().unwrap_or_else(|trap| panic!("{trap}")));
}
"#;

/// What links `NAME.c` with `NAME.2.c`, if there is one.
fn options(file: &Path) -> String {
    let further = file.with_extension("2.c");
    if further.exists() { format!("#[c(files({further:?}))]") } else { String::new() }
}

/// The function `c{index}`, which runs `file` as a closure.
fn closure(index: usize, file: &Path) -> String {
    let closure = format!("cminus! {{ {} || {{ #include {file:?} }} }}", options(file));
    format!("fn c{index}() -> Result<i32, Trap> {{ ({closure})() }}\n")
}

impl Batch {
    /// Builds `files` in a crate called `name`. Closures are optimised only if `optimise`.
    pub fn build(name: &str, files: &[PathBuf], optimise: bool) -> Self {
        let mut main = MAIN.to_owned();
        let mut cases = String::new();
        for (index, file) in files.iter().enumerate() {
            let program = format!("cminus! {{ {} #include {file:?} }}", options(file));
            writeln!(main, "static P{index}: Program = {program};").unwrap();
            main += &closure(index, file);
            write!(cases, "(&P{index}, c{index}),").unwrap();
        }
        write!(main, "static CASES: &[(&Program, fn() -> Result<i32, Trap>)] = &[{cases}];")
            .unwrap();
        Self::compile(name, &main, "features = ['jit']", if optimise { 3 } else { 0 })
    }

    /// Builds only the closures, as cheaply as can be.
    #[allow(dead_code, reason = "not every test of a batch needs it")]
    pub fn closures(name: &str, files: &[PathBuf]) -> Self {
        let mut main = MAIN_OF_CLOSURES.to_owned();
        main.extend(files.iter().enumerate().map(|(index, file)| closure(index, file)));
        let cases = String::from_iter((0..files.len()).map(|index| format!("c{index},")));
        write!(main, "static CASES: &[fn() -> Result<i32, Trap>] = &[{cases}];").unwrap();
        Self::compile(name, &main, WITHOUT_ENGINES, 0)
    }

    /// Builds a crate with this `main`, these features of cminus, and this level of optimisation.
    pub fn compile(name: &str, main: &str, features: &str, level: u32) -> Self {
        let (root, scratch) = (env!("CARGO_MANIFEST_DIR"), Path::new(env!("CARGO_TARGET_TMPDIR")));
        let main = format!("#![forbid(unsafe_code)] #![deny(warnings)] {main}");
        let manifest = format!(
            "[workspace]
            [package]
            name = {name:?}
            edition = '2024'
            [dependencies]
            cminus = {{ path = {root:?}, {features} }}
            [profile.release.package.cminus-compiler]
            opt-level = 1
            [profile.release.package.{name}]
            opt-level = {level}",
        );
        let folder = scratch.join(name);
        fs::create_dir_all(folder.join("src")).unwrap();
        fs::write(folder.join("src/main.rs"), main).unwrap();
        fs::write(folder.join("Cargo.toml"), manifest).unwrap();
        fs::copy(Path::new(root).join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
        // The workspace's own target folder has Cranelift built already.
        let target = scratch.parent().unwrap();
        let mut cargo = Command::new(env!("CARGO"));
        let status = cargo
            .args(["build", "--quiet", "--release", "--target-dir"])
            .arg(target)
            .current_dir(folder)
            .status();
        assert!(status.unwrap().success(), "{name} did not build");
        Self { executable: target.join("release").join(name) }
    }

    /// Runs the file of this number, with the file `input` on its standard input.
    pub fn run(&self, index: usize, back_end: &str, input: Option<&Path>) -> Outcome {
        outcome(Command::new(&self.executable).args([&index.to_string(), back_end]), input)
    }
}

pub fn outcome(command: &mut Command, input: Option<&Path>) -> Outcome {
    let stdin = input.map_or(Stdio::null(), |input| File::open(input).unwrap().into());
    let run = command.stdin(stdin).output().unwrap();
    let output = [run.stdout, run.stderr].concat().escape_ascii().to_string();
    Outcome { output, result: run.status.code() }
}
