//! From a compiled program to an instance that is ready for its first call.

use crate::contenders;
use crate::paths::ENGINES;
use crate::programs::{ALL, Benchmark};
use crate::timing::{
    Job, Trial, geometric_mean, print_head, print_row, race, race_trials, sample, timed,
};
use cminus::{Engine, Machine};
use std::hint::black_box;

fn job<'a, T>(mut load: impl FnMut() -> T + 'a) -> Job<'a> {
    Box::new(move || {
        black_box(load());
        0
    })
}

fn fresh(benchmark: &Benchmark, engine: Engine) -> Job<'_> {
    job(move || Machine::new(&(benchmark.program)()).with_engine(engine).prepare().unwrap())
}

pub fn run() {
    programs();
    if !library_builds::ALL.is_empty() {
        println!();
        libraries();
    }
}

fn libraries() {
    let engines = ENGINES.iter().map(|&(name, _)| name);
    let peers = ["wasmi, eager", "wasmi, lazy"];
    print_head("library, ms", ["from source"].into_iter().chain(engines).chain(peers));
    for library in library_builds::ALL {
        let program = &library.compile();
        let mut trials = vec![timed(job(|| library.compile()))];
        trials.extend(ENGINES.iter().map(|&(_, engine)| -> Trial {
            Box::new(move || {
                // The clone of a program that has never run is yet to be verified and translated.
                let fresh = program.clone();
                sample(job(|| Machine::new(&fresh).with_engine(engine).prepare().unwrap()))
            })
        }));
        for engine in [contenders::wasmi_engine, wasmi::Engine::default] {
            trials.push(timed(job(move || contenders::wasmi(&engine(), library.wasm))));
        }
        let times = race_trials(library.name, &mut trials, 5);
        print_row(library.name, times.iter().map(|time| format!("{:.2}", time * 1e3)));
    }
}

fn programs() {
    let (mut names, mut rows) = (Vec::new(), Vec::new());
    for benchmark in ALL {
        let (program, engine) = ((benchmark.program)(), contenders::wasmi_engine());
        let mut jobs;
        (names, jobs) = [
            ("`cminus::compile`, from source", job(|| cminus::compile(benchmark.source).unwrap())),
            ("Stack interpreter", fresh(benchmark, Engine::Stack)),
            ("register VM", fresh(benchmark, Engine::Register)),
            ("register VM, a further machine", job(|| Machine::new(&program).prepare().unwrap())),
            #[cfg(feature = "jit")]
            ("JIT", fresh(benchmark, Engine::Jit)),
            ("wasmi, eager", job(|| contenders::wasmi(&engine, benchmark.wasm))),
        ]
        .into_iter()
        .unzip::<_, _, Vec<_>, Vec<_>>();
        rows.push(race(benchmark.name, &mut jobs, 30));
    }
    let lines = geometric_mean(ALL.iter().map(|program| program.source.lines().count() as f64));
    print_head(&format!("mean over programs of about {lines:.0} lines"), ["µs"]);
    for (column, name) in names.into_iter().enumerate() {
        print_row(
            name,
            [format!("{:.0}", geometric_mean(rows.iter().map(|row| row[column])) * 1e6)],
        );
    }
}
