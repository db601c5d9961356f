//! Peak resident memory while Lua holds a large tree of tables. Each build has its own process.

use crate::timing::{print_head, print_row};
use std::process::Command;

const DEPTH: i32 = 19;

#[derive(clap::Args)]
pub struct Options {
    /// Run this build here, and print by how many KiB it raised the peak
    #[arg(long, hide = true, value_parser = ["gcc", "module"])]
    build: Option<String>,
}

fn peak_kibibytes() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").expect("this needs Linux");
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    peak.trim_end_matches("kB").trim().parse().unwrap()
}

fn mebibytes_of(build: &str) -> f64 {
    let mut command = Command::new(std::env::current_exe().unwrap());
    let run = command.args(["memory", "--build", build]).output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    String::from_utf8(run.stdout).unwrap().parse::<f64>().unwrap() / 1024.0
}

pub fn run(options: &Options) {
    let builds = library_builds::ALL.iter().find_map(|library| library.large_tree.as_ref());
    let builds = builds.expect("this needs `--features lua`");
    let tables = (2 << DEPTH) - 1;
    if let Some(build) = &options.build {
        let large_tree = if build == "gcc" { builds.gcc } else { builds.module };
        let before = peak_kibibytes();
        assert_eq!(large_tree(DEPTH), tables);
        print!("{}", peak_kibibytes() - before);
    } else {
        let gcc = mebibytes_of("gcc");
        let module = mebibytes_of("module");
        print_head("peak memory", ["gcc -O2, MiB", "module, MiB", "ratio"]);
        let cells = [gcc, module, module / gcc].map(|figure| format!("{figure:.2}"));
        print_row(&format!("Lua, {tables} tables"), cells);
    }
}
