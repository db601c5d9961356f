//! From a compiled program to an instance that is ready for its first call.

use crate::contenders;
use crate::programs::{ALL, Benchmark};
use crate::timing::{Job, geometric_mean, print_head, print_row, race};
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
