//! Each way to run a benchmark.

use crate::programs::Benchmark;
use crate::timing::Job;
use cminus::{Engine, Machine};
use std::hint::black_box;

pub const FUEL: u64 = 1 << 60;

pub struct Contender {
    pub name: &'static str,
    pub is_ours: bool,
    /// Does all that is not to be timed.
    pub prepare: fn(&'static Benchmark) -> Job<'static>,
}

const fn ours(name: &'static str, prepare: fn(&'static Benchmark) -> Job<'static>) -> Contender {
    Contender { name, is_ours: true, prepare }
}

const fn peer(name: &'static str, prepare: fn(&'static Benchmark) -> Job<'static>) -> Contender {
    Contender { name, is_ours: false, prepare }
}

/// The first is the unit. The two JITs are timed with their compiling.
pub const ALL: &[Contender] = &[
    peer("gcc -O2", |program| Box::new(|| (program.gcc)(seed()))),
    ours("closure", |program| Box::new(|| (program.closure)(seed()))),
    #[cfg(feature = "jit")]
    ours("JIT", |program| Box::new(|| machine(program, Engine::Jit)())),
    #[cfg(feature = "wasmtime")]
    peer("Wasmtime", |program| Box::new(|| wasmtime(program.wasm))),
    ours("register VM", |program| machine(program, Engine::Register)),
    peer("Silverfir-nano", |program| silverfir(program.wasm)),
    peer("wasmi", |program| {
        let (mut store, instance) = wasmi(&wasmi_engine(), program.wasm);
        let bench = instance.get_typed_func::<i32, i32>(&store, "bench").unwrap();
        Box::new(move || bench.call(&mut store, seed()).unwrap())
    }),
    ours("Stack", |program| machine(program, Engine::Stack)),
];

fn seed() -> i32 {
    black_box(1)
}

fn machine(benchmark: &Benchmark, engine: Engine) -> Job<'static> {
    let mut machine = Machine::new(&(benchmark.program)()).with_engine(engine).with_fuel(FUEL);
    machine.prepare().unwrap();
    Box::new(move || machine.call("bench", (seed(),)).unwrap())
}

fn silverfir(wasm: &[u8]) -> Job<'static> {
    use sf_nano_core::{Config, Engine, Instance, Value};
    let mut instance = Instance::new(&Engine::new(Config::new()).unwrap(), wasm, &[]).unwrap();
    let bench = instance.get_func("bench").unwrap();
    Box::new(move || {
        let mut results = [Value::I32(0)];
        instance.call(&bench, &[Value::I32(seed())], &mut results).unwrap();
        let [Value::I32(result)] = results else { panic!("`bench` returns an int") };
        result
    })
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
fn wasmtime(wasm: &[u8]) -> i32 {
    use wasmtime::{Config, Engine, Instance, Module, Store};
    let engine = Engine::new(Config::new().consume_fuel(true)).unwrap();
    let (module, mut store) = (Module::new(&engine, wasm).unwrap(), Store::new(&engine, ()));
    store.set_fuel(FUEL).unwrap();
    let instance = Instance::new(&mut store, &module, &[]).unwrap();
    let bench = instance.get_typed_func::<i32, i32>(&mut store, "bench").unwrap();
    bench.call(&mut store, seed()).unwrap()
}
