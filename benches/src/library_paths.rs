//! The C library's functions on small and large inputs, beside glibc's.

use crate::contenders::FUEL;
use crate::paths::ENGINES;
use crate::timing::{Job, print_head, print_row, race};
use cminus::{Machine, Program, cminus};

static PROGRAM: Program = cminus! { #include "programs/library_paths.c" };
cminus! { mod module { #include "programs/library_paths.c" } }

unsafe extern "C" {
    safe fn repeat_path(path: i32, size: i32, times: i32) -> i32;
}

/// Each function and the unit of its size, in the order of the C file's table.
const PATHS: &[[&str; 2]] = &[
    ["`malloc` and `free`", "bytes"],
    ["`memset`", "bytes"],
    ["`memcpy`", "bytes"],
    ["`strlen`", "bytes"],
    ["`strcpy`", "bytes"],
    ["`strcmp`", "bytes"],
    ["`strchr`", "bytes"],
    ["`strstr`", "bytes"],
    ["`qsort`", "ints"],
    ["`snprintf`", "bytes"],
    ["`longjmp`", "calls"],
];

pub fn run() {
    let engines = ENGINES.iter().map(|&(name, _)| name);
    print_head("one call, ns", ["gcc -O2", "module"].into_iter().chain(engines));
    for ([function, unit], path) in PATHS.iter().zip(0..) {
        for size in [16, 4096] {
            let times = (1 << 19) / size;
            let mut jobs: Vec<Job> = vec![
                Box::new(move || repeat_path(path, size, times)),
                Box::new(move || module::State::new().repeat_path(path, size, times).unwrap()),
            ];
            for &(_, engine) in ENGINES {
                let mut machine = Machine::new(&PROGRAM).with_engine(engine).with_fuel(FUEL);
                machine.prepare().unwrap();
                jobs.push(Box::new(move || {
                    machine.call("repeat_path", (path, size, times)).unwrap()
                }));
            }
            let name = format!("{function}, {size} {unit}");
            let seconds = race(&name, &mut jobs, 5);
            print_row(
                &name,
                seconds.iter().map(|all| format!("{:.1}", all * 1e9 / f64::from(times))),
            );
        }
    }
}
