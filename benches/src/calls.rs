//! The cost of one call across the boundary, in each direction.

use crate::contenders::{self, FUEL};
use crate::timing::{Job, print_head, print_row, race};
use cminus::{Machine, Program, cminus};
use std::hint::black_box;

const TIMES: i32 = 1_000_000;

static PROGRAM: Program = cminus! { #include "programs/boundary.c" };
cminus! { mod module { #include "programs/boundary.c" } }

fn step(total: i32) -> i32 {
    black_box(total + 1)
}

fn repeat<'a>(mut add: impl FnMut(i32, i32) -> i32 + 'a) -> Job<'a> {
    Box::new(move || (0..TIMES).fold(0, |total, _| add(black_box(total), 1)))
}

pub fn run() {
    let machine =
        || Machine::new(&PROGRAM).with_fuel(FUEL).with_import("step", |total: i32| total + 1);
    let wasmi = || {
        contenders::wasmi(
            &contenders::wasmi_engine(),
            include_bytes!(concat!(env!("OUT_DIR"), "/boundary.wasm")),
        )
    };
    let add = cminus! { |int a, int b| -> int { return a + b; } };
    let bench =
        cminus! { |int times| -> int { #include "programs/boundary.c" return bench(times); } };

    let (mut by_handle, mut by_name, (mut store, instance)) = (machine(), machine(), wasmi());
    let (handle, typed) =
        (by_handle.function("add").unwrap(), instance.get_typed_func(&store, "add").unwrap());
    let inwards = [
        repeat(|a, b| add(a, b).unwrap()),
        repeat(|a, b| module::add(a, b).unwrap()),
        repeat(|a, b| by_handle.call(handle, (a, b)).unwrap()),
        repeat(|a, b| by_name.call("add", (a, b)).unwrap()),
        repeat(|a, b| typed.call(&mut store, (a, b)).unwrap()),
    ];

    let (mut first, mut second, (mut store, instance)) = (machine(), machine(), wasmi());
    let typed = instance.get_typed_func(&store, "bench").unwrap();
    let outwards: [Job; 5] = [
        Box::new(|| bench(black_box(TIMES)).unwrap()),
        Box::new(|| module::bench(black_box(TIMES)).unwrap()),
        Box::new(|| first.call("bench", (TIMES,)).unwrap()),
        Box::new(|| second.call("bench", (TIMES,)).unwrap()),
        Box::new(|| typed.call(&mut store, TIMES).unwrap()),
    ];

    print_head("one call, ns", ["closure", "module", "`Machine`", "`Machine`, by name", "wasmi"]);
    for (name, mut jobs) in [("Rust calls C", inwards), ("C calls Rust", outwards)] {
        print_row(
            name,
            race(name, &mut jobs, 15)
                .iter()
                .map(|time| format!("{:.1}", time * 1e9 / f64::from(TIMES))),
        );
    }
}
