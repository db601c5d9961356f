//! A `Machine` that moves between threads, and one that may not.

use crate::ENGINES;
use cminus::{Machine, Program, cminus};
use std::{cell::RefCell, rc::Rc, thread};

static SUMS: Program = cminus! {
    int weigh(int n); void note(int n);
    long sum(int n) {
        if (!n) return 0;
        int local[2] = {weigh(n)}, *block = malloc(sizeof *block);
        memcpy(block, local, sizeof *block);
        long rest = sum(n - 1) + *block;
        return free(block), rest;
    }
    void report(int n) { note(weigh(n)); }
};

thread_local!(static WEIGHT: RefCell<i32> = const { RefCell::new(0) });

#[test]
fn a_paused_call_goes_on_in_another_thread() {
    for engine in ENGINES {
        let mut machine = Machine::new(&SUMS)
            .with_engine(engine)
            .with_import("weigh", |n: i32| n * WEIGHT.with_borrow(|weight| *weight))
            .with_import("note", |_: i32| ())
            .with_fuel(0);
        let (mut outcome, mut threads) = (machine.call::<i64>("sum", (1000,)), 0);
        while outcome.as_ref().is_err_and(|error| error.is_out_of_fuel()) {
            threads += 1;
            let turn = thread::spawn(move || {
                WEIGHT.set(2);
                machine.add_fuel(500);
                (machine.resume_call((1000,)), machine)
            });
            (outcome, machine) = turn.join().unwrap();
        }
        assert_eq!((outcome, threads > 10), (Ok(1_001_000), true), "{engine:?}");

        machine.set_fuel(500);
        assert!(machine.call::<i64>("sum", (1000,)).unwrap_err().is_out_of_fuel());
        thread::spawn(move || drop(machine)).join().unwrap();
    }
}

#[test]
fn local_imports_mix_with_others_in_any_order() {
    for engine in ENGINES {
        let (notes, weight) = (RefCell::new(Vec::new()), Rc::new(3));
        let mut machine = Machine::new(&SUMS)
            .with_engine(engine)
            .with_import("weigh", |n: i32| n + 1)
            .with_local_import("note", |n: i32| notes.borrow_mut().push(n));
        machine.call::<()>("report", (5,)).unwrap();
        let mut machine = machine.with_local_import("weigh", move |n: i32| n * *weight);
        machine.call::<()>("report", (5,)).unwrap();
        machine.with_import("weigh", |n: i32| -n).call::<()>("report", (5,)).unwrap();
        assert_eq!(*notes.borrow(), [6, 15, -5]);
    }
}
