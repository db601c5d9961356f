//! The cost of a callback and of each `Ptr` method, on a module.

use crate::timing::{Job, print_head, print_row, race};
use cminus::{Ptr, Trap, cminus};
use std::hint::black_box;

const TIMES: u32 = 20_000;

cminus! {
    #[c(memory = 1024 * 1024)]
    mod module {
        int each(int times, int (*visit)(int)) {
            int *total = calloc(1, sizeof(int));
            while (times--) *total = visit(*total);
            int result = *total;
            free(total);
            return result;
        }
    }
}

struct Subject {
    state: module::State,
    text: String,
    /// A copy of the text in the module's heap.
    copy: Ptr<u8>,
}

type Method = fn(&mut Subject) -> Result<(), Trap>;

fn keep<T>(value: T) {
    black_box(value);
}

const METHODS: &[(&str, Method)] = &[
    ("`alloc` and `free`", |on| Ptr::alloc(&mut on.state, 1)?.free(&mut on.state)),
    ("`alloc_slice` and `free`", |on| {
        Ptr::alloc_slice(&mut on.state, on.text.as_bytes())?.free(&mut on.state)
    }),
    ("`alloc_str` and `free`", |on| Ptr::alloc_str(&mut on.state, &on.text)?.free(&mut on.state)),
    ("`read`", |on| on.copy.read(&on.state).map(keep)),
    ("`write`", |on| on.copy.write(&mut on.state, b'b')),
    ("`update`", |on| on.copy.update(&mut on.state, |byte| *byte ^= 2)),
    ("`slice`", |on| on.copy.slice(&on.state, on.text.len()).map(keep)),
    ("`slice_mut`", |on| on.copy.slice_mut(&mut on.state, on.text.len()).map(keep)),
    ("`to_vec`", |on| on.copy.to_vec(&on.state, on.text.len()).map(keep)),
    ("`c_str`", |on| on.copy.c_str(&on.state).map(keep)),
    ("`to_str`", |on| on.copy.to_str(&on.state).map(keep)),
    ("`lend`", |on| {
        Ptr::lend(&mut on.state, on.text.as_str(), |_, text| {
            keep(text);
            Ok(())
        })
    }),
];

fn repeat(method: Method, size: usize) -> Job<'static> {
    let mut state = module::State::new();
    let text = "a".repeat(size);
    let copy = Ptr::alloc_str(&mut state, &text).unwrap();
    let mut subject = Subject { state, text, copy };
    Box::new(move || {
        (0..TIMES).for_each(|_| method(black_box(&mut subject)).unwrap());
        0
    })
}

fn report(name: &str, jobs: &mut [Job]) {
    let seconds = race(name, jobs, 9);
    print_row(name, seconds.iter().map(|all| format!("{:.1}", all * 1e9 / f64::from(TIMES))));
}

pub fn run() {
    print_head("on a module, ns", ["one call"]);
    let mut state = module::State::new();
    let calls = || state.each(TIMES as i32, |total: i32| black_box(total + 1)).unwrap();
    report("C calls a lent closure", &mut [Box::new(calls)]);
    println!();
    print_head("`Ptr`, ns", ["16 bytes", "4096 bytes"]);
    for &(name, method) in METHODS {
        report(name, &mut [16, 4096].map(|size| repeat(method, size)));
    }
}
