//! Each way to run a real library.

use crate::contenders::{self, Contender, FUEL, ours, peer, seed};
use crate::table::{Row, Table};
use crate::timing::{Sample, Trial, sample, timed};
use cminus::{Engine, Machine};
use library_builds::{ALL, Library};
use std::process::Command;

/// Every engine is timed with its loading or compiling, but not with the front end for C.
const CONTENDERS: &[Contender<Library>] = &[
    peer("gcc -O2", |library| timed(|| (library.gcc)(seed()))),
    peer("AddressSanitizer", |library| Box::new(|| sanitized(library))),
    ours("module", |library| timed(|| (library.module)(seed()))),
    ours("module with fuel", |library| timed(|| (library.fuelled)(seed()))),
    #[cfg(feature = "jit")]
    ours("JIT", |library| machine(library, Engine::Jit)),
    #[cfg(feature = "wasmtime")]
    peer("Wasmtime", |library| timed(|| contenders::wasmtime(library.wasm))),
    ours("register VM", |library| machine(library, Engine::Register)),
    peer("Silverfir-nano", |library| timed(|| contenders::silverfir(library.wasm)().checksum)),
    peer("wasmi", |library| timed(|| contenders::on_wasmi(library.wasm)().checksum)),
];

fn sanitized(library: &Library) -> Sample {
    let mut command = Command::new(library.sanitized);
    let run = command.env("ASAN_OPTIONS", "detect_leaks=0").output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    let printed = String::from_utf8(run.stdout).unwrap();
    let (checksum, seconds) = printed.split_once(' ').unwrap();
    Sample { checksum: checksum.parse().unwrap(), seconds: seconds.parse().unwrap() }
}

fn machine(library: &Library, engine: Engine) -> Trial<'static> {
    let program = library.compile();
    Box::new(move || {
        // A program keeps its translation, so each round needs one that has never run.
        let fresh = program.clone();
        sample(|| {
            let mut machine = Machine::new(&fresh).with_engine(engine).with_fuel(FUEL);
            machine.call("bench", (seed(),)).unwrap()
        })
    })
}

pub fn table() -> Table<Library> {
    const BOTH: &[&str] = &["tuned", "aside"];
    assert!(
        !ALL.is_empty(),
        "choose libraries with `--features libraries`, or `--features lz4,lua`"
    );
    Table {
        title: "libraries",
        rows: ALL
            .iter()
            .map(|subject| Row { name: subject.name, set: subject.set, subject })
            .collect(),
        contenders: CONTENDERS,
        means: &[&["tuned"], &["aside"], BOTH],
        charted: BOTH,
    }
}
