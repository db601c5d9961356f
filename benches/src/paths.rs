//! The paths that are easy to forget: input, output, the mem functions and sparse memory.

use crate::contenders::FUEL;
use crate::timing::{Job, print_head, print_row, race};
use cminus::{Buffer, Engine, Machine, Program, cminus};

pub const ENGINES: &[(&str, Engine)] = &[
    #[cfg(feature = "jit")]
    ("JIT", Engine::Jit),
    ("register VM", Engine::Register),
    ("Stack", Engine::Stack),
];

macro_rules! paths {
    ($input:ident; $($name:literal $body:tt)*) => {$({
        let (closure, program): (_, Program) = (cminus! { |console| $body }, cminus! { $body });
        let checksum = |result: i32, console: &Buffer| result ^ console.output().len() as i32;
        let on = |engine| -> Job {
            let (program, input) = (&program, &$input);
            Box::new(move || {
                let machine = Machine::new(program).with_engine(engine).with_fuel(FUEL);
                let mut machine = machine.with_console(Buffer::new(input.as_str()));
                checksum(machine.run().unwrap(), machine.console())
            })
        };
        let native: Job = Box::new(|| {
            let mut console = Buffer::new($input.as_str());
            checksum(closure(&mut console).unwrap(), &console)
        });
        let engines = ENGINES.iter().map(|engine| on(engine.1));
        let times = race($name, &mut Vec::from_iter([native].into_iter().chain(engines)), 3);
        print_row($name, times.iter().map(|time| format!("{:.1}", time * 1e3)));
    })*};
}

pub fn run() {
    let input: String = (0..1_000_000).map(|n| format!("{n}\n")).collect();
    print_head(
        "a million times, ms",
        ["closure"].into_iter().chain(ENGINES.iter().map(|&(name, _)| name)),
    );
    paths! { input;
        "`printi`" { for (int i = 0; i < 1000000; i++) printi(i); }
        "`getint`" { int sum; for (int i = 0; i < 1000000; i++) sum += getint(); return sum; }
        "`scanf(\"%d\")`" { int n, sum; while (scanf("%d", &n) == 1) sum += n; return sum; }
        "`printf(\"%5d %s\\n\")`" { for (int i = 0; i < 1000000; i++) printf("%5d %s\n", i, "ok"); }
        "`printf(\"%.3f\\n\")`" { for (int i = 0; i < 1000000; i++) printf("%.3f\n", i / 7.0); }
        "`memset`, `memcpy` and `memcmp` of 256 bytes" {
            int a[64], b[64], same;
            for (int i = 0; i < 1000000; i++) {
                memset(a, i, sizeof a);
                memcpy(b, a, sizeof b - (i & 4));
                same += !memcmp(a, b, sizeof a);
            }
            return same;
        }
        "a store to one of 256 places in 1 GiB" {
            int sparse[1 << 28];
            for (int i = 0; i < 1000000; i++) sparse[(i & 255) << 20] += i;
            return sparse[0];
        }
    }
}
