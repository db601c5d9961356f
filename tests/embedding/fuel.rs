//! Fuel: it bounds time, and a machine goes on from where it ran out.

use crate::ENGINES;
use cminus::{Buffer, Error, Machine, Program, cminus};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

#[path = "../differential/generator/mod.rs"]
mod generator;

#[test]
fn a_unit_at_a_time_gives_the_output_of_an_unbroken_run() {
    for program in (0..6).map(|seed| cminus::compile(&generator::program(seed)).unwrap()) {
        let mut unbroken = Machine::new(&program).with_console(Buffer::default());
        assert_eq!(unbroken.run(), Ok(0));
        for engine in ENGINES {
            let mut machine = Machine::new(&program)
                .with_engine(engine)
                .with_console(Buffer::default())
                .with_fuel(0);
            let (mut outcome, mut pauses) = (machine.run(), 0);
            while outcome.as_ref().is_err_and(Error::is_out_of_fuel) {
                machine.add_fuel(1);
                (outcome, pauses) = (machine.resume(), pauses + 1);
            }
            assert!(pauses > 100, "{engine:?}");
            assert_eq!(
                (outcome, machine.console().text()),
                (Ok(0), unbroken.console().text()),
                "{engine:?}"
            );
        }
    }
}

#[test]
fn a_paused_program_sees_what_rust_changes() {
    static WAIT: Program = cminus! {
        int stop, box[1];
        int wait(int out[]) { while (!stop) {} while (!box[0]) {} return out[0] = stop + box[0]; }
    };
    for engine in ENGINES {
        let (mut machine, mut out) = (Machine::new(&WAIT).with_engine(engine).with_fuel(100), [0]);
        assert!(machine.call::<i32>("wait", (&mut out,)).unwrap_err().is_out_of_fuel());
        machine.set("stop", 1).unwrap();
        machine.set_fuel(100);
        assert!(matches!(machine.resume(), Err(Error::Mismatch { .. })));
        assert!(machine.resume_call::<i32>((&mut out,)).unwrap_err().is_out_of_fuel());
        machine.set_array("box", &[2]).unwrap();
        machine.set_fuel(100);
        assert_eq!((machine.resume_call((&mut out,)), out), (Ok(3), [3]));
    }
}

#[test]
fn bulk_work_is_charged_by_size() {
    static BULK: Program = cminus! {
        int rounds; char big[1600000];
        void fill(void) { for (;; rounds++) memset(big, rounds, sizeof big); }
        void zero(void) { for (;; rounds++) { char local[1600000]; big[0] = local[rounds]; } }
        void wide(void) { for (;; rounds++) printf("%100000d", rounds); }
    };
    for (engine, name) in
        ENGINES.into_iter().flat_map(|engine| ["fill", "zero", "wide"].map(|name| (engine, name)))
    {
        let mut machine = Machine::new(&BULK)
            .with_engine(engine)
            .with_console(Buffer::default())
            .with_fuel(1_000_000);
        assert!(machine.call::<()>(name, ()).unwrap_err().is_out_of_fuel());
        assert!(machine.get::<i32>("rounds").unwrap() <= 10, "{name} on {engine:?}");
    }
}

#[test]
fn recursion_without_a_loop_runs_out_too() {
    static FORK: Program =
        cminus! { int fork(int n) { return n ? fork(n - 1) + fork(n - 1) : 1; } return fork(60); };
    for engine in ENGINES {
        let error = Machine::new(&FORK).with_engine(engine).with_fuel(100_000).run().unwrap_err();
        assert!(
            error.is_out_of_fuel() && error.trap().unwrap().backtrace().len() > 50,
            "{engine:?}"
        );
    }
}

#[test]
fn a_call_pays_for_its_work_when_an_import_panics() {
    static WORK: Program = cminus! {
        void finish(void);
        int work(int n) { int x = 1; while (n--) x = x * x + n; finish(); return x; }
    };
    for (engine, turns) in ENGINES.into_iter().flat_map(|engine| [(engine, 50), (engine, 50_000)]) {
        let fuel_used = |finish: fn()| {
            let machine = Machine::new(&WORK).with_engine(engine).with_fuel(10_000_000);
            let mut machine = machine.with_import("finish", finish);
            _ = catch_unwind(AssertUnwindSafe(|| machine.call::<i32>("work", (turns,))));
            10_000_000 - machine.fuel().unwrap()
        };
        let (whole, broken) = (fuel_used(|| ()), fuel_used(|| resume_unwind(Box::new(()))));
        assert!(broken > 100 && whole.abs_diff(broken) < 20, "{engine:?}: {whole}, {broken}");
    }
}
