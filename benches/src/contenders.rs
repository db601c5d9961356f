//! Each way to run a benchmark.

use crate::programs::Benchmark;
use crate::timing::{Trial, timed};
use cminus::{Engine, Machine};
use std::hint::black_box;

pub const FUEL: u64 = 1 << 60;

/// Does all that is not to be timed.
type Prepare<Subject> = fn(&'static Subject) -> Trial<'static>;

pub struct Contender<Subject: 'static> {
    pub name: &'static str,
    pub is_ours: bool,
    pub prepare: Prepare<Subject>,
}

pub const fn ours<Subject>(name: &'static str, prepare: Prepare<Subject>) -> Contender<Subject> {
    Contender { name, is_ours: true, prepare }
}

pub const fn peer<Subject>(name: &'static str, prepare: Prepare<Subject>) -> Contender<Subject> {
    Contender { name, is_ours: false, prepare }
}

/// The first is the unit. The two JITs are timed with their compiling.
pub const ALL: &[Contender<Benchmark>] = &[
    peer("gcc -O2", |program| timed(|| (program.gcc)(seed()))),
    ours("closure", |program| timed(|| (program.closure)(seed()))),
    #[cfg(feature = "jit")]
    ours("JIT", |program| timed(|| machine(program, Engine::Jit)().checksum)),
    #[cfg(feature = "wasmtime")]
    peer("Wasmtime", |program| timed(|| wasmtime(program.wasm))),
    ours("register VM", |program| machine(program, Engine::Register)),
    peer("Silverfir-nano", |program| silverfir(program.wasm)),
    peer("wasmi", |program| on_wasmi(program.wasm)),
    ours("Stack", |program| machine(program, Engine::Stack)),
];

pub fn seed() -> i32 {
    black_box(1)
}

fn machine(benchmark: &Benchmark, engine: Engine) -> Trial<'static> {
    let mut machine = Machine::new(&(benchmark.program)()).with_engine(engine).with_fuel(FUEL);
    machine.prepare().unwrap();
    timed(move || machine.call("bench", (seed(),)).unwrap())
}

pub fn silverfir(wasm: &[u8]) -> Trial<'static> {
    use sf_nano_core::{Config, Engine, Instance, Value};
    let mut instance = Instance::new(&Engine::new(Config::new()).unwrap(), wasm, &[]).unwrap();
    let bench = instance.get_func("bench").unwrap();
    timed(move || {
        let mut results = [Value::I32(0)];
        instance.call(&bench, &[Value::I32(seed())], &mut results).unwrap();
        let [Value::I32(result)] = results else { panic!("`bench` returns an int") };
        result
    })
}

pub fn on_wasmi(wasm: &[u8]) -> Trial<'static> {
    let (mut store, instance) = wasmi(&wasmi_engine(), wasm);
    let bench = instance.get_typed_func::<i32, i32>(&store, "bench").unwrap();
    timed(move || bench.call(&mut store, seed()).unwrap())
}

pub fn wasmi_engine() -> wasmi::Engine {
    wasmi::Engine::new(wasmi::Config::default().compilation_mode(wasmi::CompilationMode::Eager))
}

pub fn wasmi(engine: &wasmi::Engine, wasm: &[u8]) -> (wasmi::Store<()>, wasmi::Instance) {
    let (module, mut store) =
        (wasmi::Module::new(engine, wasm).unwrap(), wasmi::Store::new(engine, ()));
    let mut linker = wasmi::Linker::new(engine);
    if module.imports().len() > 0 {
        linker.func_wrap("env", "step", |total: i32| total + 1).unwrap();
    }
    let instance = linker.instantiate_and_start(&mut store, &module).unwrap();
    (store, instance)
}

/// Compiles and runs, with fuel.
#[cfg(feature = "wasmtime")]
pub fn wasmtime(wasm: &[u8]) -> i32 {
    use wasmtime::{Config, Engine, Instance, Module, Store};
    let engine = Engine::new(Config::new().consume_fuel(true)).unwrap();
    let (module, mut store) = (Module::new(&engine, wasm).unwrap(), Store::new(&engine, ()));
    store.set_fuel(FUEL).unwrap();
    let instance = Instance::new(&mut store, &module, &[]).unwrap();
    let bench = instance.get_typed_func::<i32, i32>(&mut store, "bench").unwrap();
    bench.call(&mut store, seed()).unwrap()
}
