//! Other targets than the one that runs the tests.
//!
//! The toolchain must have their standard libraries. `CMINUS_CROSS_TOOLCHAIN` may name the folder
//! of another one that does, with `cargo` and `rustc` in its `bin`.

mod cases;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

/// Both targets share one folder, so that the macro is built once.
fn cargo(folder: &Path, target: &str, args: &str) -> Command {
    let tools = std::env::var_os("CMINUS_CROSS_TOOLCHAIN").map(|root| Path::new(&root).join("bin"));
    let mut cargo =
        Command::new(tools.as_ref().map_or(env!("CARGO").into(), |tools| tools.join("cargo")));
    cargo
        .args(args.split(' '))
        .args(["--target", target])
        .envs(tools.map(|tools| ("RUSTC", tools.join("rustc"))))
        .env("CARGO_TARGET_DIR", scratch("cross"))
        .env("RUSTFLAGS", "-D warnings")
        .current_dir(folder);
    cargo
}

#[track_caller]
fn stdout(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_cases_have_these_results() {
    // An address must be the same on each target, but changes with the program and the library.
    let report = cases::report();
    let lasting = report.lines().filter(|line| !line.starts_with("first address"));
    insta::assert_snapshot!(Vec::from_iter(lasting).join("\n"));
}

#[test]
#[ignore = "needs Node, and the standard library of wasm32-unknown-unknown"]
fn wasm32_gives_the_same_results() {
    let (folder, sources) = (scratch("wasm"), Path::new(ROOT).join("tests/targets"));
    let library = sources.join("wasm.rs");
    let manifest = format!(
        "[workspace]\n[package]\nname = 'cases'\nedition = '2024'\n\
         [lib]\npath = {library:?}\ncrate-type = ['cdylib']\n\
         [dependencies]\ncminus = {{ path = {ROOT:?} }}\n"
    );
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    fs::copy(Path::new(ROOT).join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    stdout(&mut cargo(&folder, "wasm32-unknown-unknown", "build --release"));

    let module = scratch("cross/wasm32-unknown-unknown/release/cases.wasm");
    let (there, here) =
        (stdout(Command::new("node").arg(sources.join("run.js")).arg(module)), cases::report());
    there.lines().zip(here.lines()).for_each(|(there, here)| assert_eq!(there, here));
    assert_eq!(there, here);
}

#[test]
#[ignore = "needs the standard library of x86_64-pc-windows-msvc"]
fn the_workspace_checks_for_windows() {
    let args = "check --release --workspace --all-features --lib --bins --examples";
    stdout(&mut cargo(Path::new(ROOT), "x86_64-pc-windows-msvc", args));
}
