//! Real libraries, unchanged, give the results that gcc gives. Cargo fetches their sources.

#[path = "../batch/mod.rs"]
#[allow(dead_code)]
mod batch;

use batch::Outcome;
use cminus::{Buffer, Compiler, Engine, Machine};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

const PACKAGES: &str = "
    [workspace]
    [package]
    name = 'sources'
    edition = '2024'
    [lib]
    path = 'Cargo.toml'
    [dependencies]
    libz-sys = '=1.1.33'
    lua-src = '=551.1.1'
    lz4-sys = '=1.11.1'";

/// The folder that has the packages in `vendor`, and a copy of the drivers.
static ROOT: LazyLock<PathBuf> = LazyLock::new(|| {
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("library-sources");
    fs::create_dir_all(&root).unwrap();
    fs::write(root.join("Cargo.toml"), PACKAGES).unwrap();
    let vendored = Command::new(env!("CARGO")).args(["vendor", "-q"]).current_dir(&root).status();
    assert!(vendored.unwrap().success());
    for file in fs::read_dir("tests/libraries").unwrap().map(Result::unwrap) {
        fs::copy(file.path(), root.join(file.file_name())).unwrap();
    }
    root
});

const ZLIB: &str = "vendor/libz-sys/src/zlib";

fn with_gcc(driver: &str, library: &str, executable: &str) -> Outcome {
    let command = format!("gcc -w -O1 -I {library} {driver} {library}/*.c -lm -o {executable}");
    assert!(
        Command::new("sh").args(["-c", &command]).current_dir(&*ROOT).status().unwrap().success()
    );
    let outcome = batch::outcome(&mut Command::new(ROOT.join(executable)), None);
    assert_eq!(outcome.result, Some(0), "{}", outcome.output);
    outcome
}

fn agrees_on_the_engines(driver: &str, library: &str) {
    let expected = with_gcc(driver, library, &format!("{driver}.exe"));
    let compiler = Compiler::new().with_includes(&*ROOT).with_include_path(library);
    let program = compiler.with_file(format!("{library}/*.c")).with_file(driver).compile("");
    let program = program.unwrap_or_else(|error| panic!("{error}"));
    for engine in [Engine::Stack, Engine::Register, Engine::Jit] {
        let mut machine =
            Machine::new(&program).with_engine(engine).with_console(Buffer::default());
        let result = Some(machine.run().unwrap());
        let output = machine.console().output().escape_ascii().to_string();
        assert_eq!(Outcome { output, result }, expected, "{engine:?}");
    }
}

#[test]
#[ignore = "needs gcc and the package libz-sys"]
fn zlib() {
    agrees_on_the_engines("zlib.c", ZLIB);
}

#[test]
#[ignore = "needs gcc and the package lz4-sys"]
fn lz4() {
    agrees_on_the_engines("lz4.c", "vendor/lz4-sys/liblz4/lib");
}

#[test]
#[ignore = "needs gcc and the package lua-src"]
fn lua() {
    agrees_on_the_engines("lua.c", "vendor/lua-src/lua-5.4.9");
}

#[test]
#[ignore = "needs gcc and the package libz-sys"]
fn zlib_as_a_module() {
    let folder = ROOT.join(ZLIB);
    let (files, driver) = (folder.join("*.c"), ROOT.join("zlib.c"));
    let main = format!(
        "cminus::cminus! {{
            #[c(files({files:?}, {driver:?}), include({folder:?}))]
            mod zlib {{ int main(void); }}
        }}
        fn main() {{
            std::process::exit(zlib::State::new().main().unwrap());
        }}"
    );
    let built =
        batch::Batch::compile("zlib", &main, "default-features = false, features = ['std']", 0);
    assert_eq!(built.run(0, "module", None), with_gcc("zlib.c", ZLIB, "module.exe"));
}

/// Runs shell commands in a new folder with these files, and gives what they print last.
fn follow(name: &str, files: [(&str, String); 2], commands: &str) -> String {
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let folder = scratch.join(name);
    fs::create_dir_all(folder.join("src")).unwrap();
    fs::copy("Cargo.lock", folder.join("Cargo.lock")).unwrap();
    files.iter().for_each(|(path, text)| fs::write(folder.join(path), text).unwrap());
    let output = Command::new("sh")
        .args(["-ec", &format!("cargo vendor -q >/dev/null; {commands}")])
        .env("CARGO_TARGET_DIR", scratch.join("downstream"))
        .current_dir(folder)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs gzip and the package libz-sys"]
fn the_guide_builds_gunzip() {
    let guide = fs::read_to_string("docs/replace-cc.md").unwrap();
    let blocks = |language| -> String {
        guide.split("```").filter_map(|block| block.strip_prefix(language)).collect()
    };
    let dependencies = blocks("toml\n");
    let manifest =
        format!("[workspace]\n[package]\nname = 'gunzip'\nedition = '2024'\n{dependencies}");
    let manifest = manifest.replace("../cminus", env!("CARGO_MANIFEST_DIR"));
    let files = [("Cargo.toml", manifest), ("src/main.rs", blocks("rust\n"))];
    let printed = follow("gunzip", files, "seq 100000 | gzip | cargo run -q");
    assert!(printed.lines().map(|line| line.parse()).eq((1..=100_000).map(Ok)));
}

#[test]
#[ignore = "needs the package lz4-sys"]
fn the_lz4_example_runs() {
    let read = |path| fs::read_to_string(Path::new("examples/lz4").join(path)).unwrap();
    let manifest = read("Cargo.toml").replace("../..", env!("CARGO_MANIFEST_DIR"));
    let files = [("Cargo.toml", manifest), ("src/main.rs", read("src/main.rs"))];
    let printed = follow("lz4-example", files, "yes | head -c 10000 | cargo run -q");
    assert_eq!(printed, "10000 bytes pack into 51\n");
}
