//! What must come out the same on every target. To add a case, write one more line of the report.

use cminus::{Engine, Error, Machine, Program, Ptr, TrapKind, cminus};
use std::fmt::{Debug, Display, Write};

cminus! { mod library { #include "library.c" } }

static LIBRARY: Program = cminus! {
    #include "library.c"
    size_t limit = (size_t)1 << 40, limits[2] = {(size_t)1 << 40};
    size_t last(const size_t *sizes);
    int asks_for_last(int by) {
        size_t sizes[2] = {1, by < 0 ? SIZE_MAX : shifted(by)};
        return last(sizes) == sizes[1];
    }
};

/// An index or a size that is a small one, if it is cut to 32 bits.
const WIDE: i64 = (1 << 32) + 1;

#[derive(Default, PartialEq, Debug)]
struct Report(String);

impl Report {
    fn line(&mut self, case: &str, outcome: Result<impl Debug, impl Display>) {
        match outcome {
            Ok(value) => writeln!(self.0, "{case}: {value:?}"),
            // The name of a file depends on where the crate is.
            Err(error) => {
                writeln!(self.0, "{case}: {}", error.to_string().rsplit(".c:").next().unwrap())
            }
        }
        .unwrap();
    }
}

/// One line for each case.
pub fn report() -> String {
    let [stack, register] = [Engine::Stack, Engine::Register].map(machine);
    assert_eq!(stack, register);
    format!("A module\n{}\nA machine\n{}", module().0, stack.0)
}

fn module() -> Report {
    let (mut report, mut c) = (Report::default(), library::State::new());
    report.line("first address", c.first_address());
    report.line("sizes", library::sizes());
    report.line("wide sizes", library::wide_sizes(40));
    report.line("wide blocks", c.refuses_wide_blocks());
    report.line("sorted", c.sorted_hash(2000));
    report.line("longjmp", c.leaps(7));

    let tail = c.push(None, 1).unwrap();
    let head = c.push(tail, 2).unwrap();
    report.line("list", c.sum(head));
    c.drop(tail).unwrap();
    report.line("freed", c.sum(head));

    report.line("recursion", library::depth(500));
    report.line("endless recursion", library::depth(u32::MAX).map_err(|trap| trap.kind()));
    report.line("division", library::quotient(1, 0));
    report.line("wide index", c.element(WIDE));
    report.line("wide index of a local", library::local_element(WIDE));
    report.line("wide memset", c.clear(WIDE as u64));
    sizes_in_a_module(&mut c, &mut report);
    report
}

fn sizes_in_a_module(c: &mut library::State, report: &mut Report) {
    report.line("SIZE_MAX out", c.not_found().map(|size| size == usize::MAX));
    report.line("SIZE_MAX in", c.is_size_max(usize::MAX));
    report.line("SIZE_MAX in a struct", c.span_of(-1).and_then(|span| c.is_endless(span)));
    let unchanged = c.applied(|size: usize| size, -1);
    report.line("SIZE_MAX through a callback", unchanged.map(|size| size == usize::MAX));
    report.line("wide globals", c.stir().and(c.stir()));
    c.spans[1].length = 7;
    report.line("wide globals beside a changed one", c.clone().stir());
    c.seed = 0;
    report.line("a changed global", c.stir());

    let mut size = 0;
    let block = Ptr::alloc(c, 1_u64 << 40).unwrap();
    let wide = [
        ("result", c.shifted(40)),
        ("out parameter", c.shift_into(&mut size, 40).map(|()| size)),
        ("member", c.span_of(40).map(|span| span.length)),
        ("argument of a callback", c.applied(|size: usize| size, 40)),
        ("value in the heap", block.cast().read(c)),
    ];
    for (place, outcome) in wide {
        let outcome = is_whole_or_refused(outcome.map_err(Error::from), 1 << 40);
        report.line(&format!("a wide {place}"), outcome);
    }
}

fn machine(engine: Engine) -> Report {
    let mut report = Report::default();
    let mut c =
        Machine::new(&LIBRARY).with_engine(engine).with_import("last", |all: &[usize]| all[1]);
    report.line("sizes", c.call::<i32>("sizes", ()));
    report.line("wide sizes", c.call::<u64>("wide_sizes", (40,)));
    report.line("wide blocks", c.call::<i32>("refuses_wide_blocks", ()));
    report.line("first address", c.call::<u64>("first_address", ()));
    report.line("sorted", c.call::<u32>("sorted_hash", (2000,)));
    report.line("longjmp", c.call::<i32>("leaps", (7,)));
    let mut text = [0_u8; 60];
    let length = c.call::<i32>("format", (&mut text, 60));
    report.line("format", length.map(|length| str::from_utf8(&text[..length as usize])));

    let tail: Ptr<library::node> = c.call("push", (None, 1)).unwrap();
    let head: Ptr<library::node> = c.call("push", (tail, 2)).unwrap();
    report.line("list", c.call::<i32>("sum", (head,)));
    c.call::<()>("drop", (tail,)).unwrap();
    report.line("freed", c.call::<i32>("sum", (head,)));

    report.line("recursion", c.call::<u32>("depth", (500_000_u32,)));
    report.line("many returns in a row", c.call::<i32>("count_down", (900_002,)));
    report.line("long loop", c.call::<u32>("spin", (300_000_u32,)));
    report.line("endless recursion", c.call::<u32>("depth", (u32::MAX,)));
    report.line("division", c.call::<i32>("quotient", (1, 0)));
    report.line("wide index", c.call::<i32>("element", (WIDE,)));
    report.line("wide index of a local", c.call::<i32>("local_element", (WIDE,)));
    report.line("wide memset", c.call::<()>("clear", (WIDE as u64,)));
    sizes_on_a_machine(&mut c, &mut report);
    report
}

/// Whether this is `size`, or where no `usize` is that, the trap that says so.
fn is_whole_or_refused(outcome: Result<usize, Error>, size: u64) -> Result<bool, Error> {
    let outcome = outcome.map_err(|error| error.trap().map(|trap| trap.kind()));
    Ok(outcome == usize::try_from(size).map_err(|_| Some(TrapKind::TooLarge)))
}

fn sizes_on_a_machine(c: &mut Machine, report: &mut Report) {
    report.line("size_t as u64", c.call::<u64>("shifted", (40,)));
    report.line("size_t as usize", c.call::<usize>("shifted", (31,)));
    report.line("SIZE_MAX out", c.call("not_found", ()).map(|size: usize| size == usize::MAX));
    report.line("SIZE_MAX in", c.call::<i32>("is_size_max", (usize::MAX,)));
    report.line("u64 for a size_t", c.call::<i32>("is_size_max", (u64::from(u32::MAX),)));
    let endless: library::span = c.call("span_of", (-1,)).unwrap();
    report.line(
        "SIZE_MAX in a struct",
        c.call("is_endless", (endless,)).map(|is: i32| (is, endless.length == usize::MAX)),
    );
    report.line("SIZE_MAX through an import", c.call::<i32>("asks_for_last", (-1,)));

    let mut size = 0;
    let wide = [
        ("result", c.call("shifted", (40,))),
        ("out parameter", c.call("shift_into", (&mut size, 40)).map(|()| size)),
        ("member", c.call("span_of", (40,)).map(|span: library::span| span.length)),
        ("global", c.get("limit")),
        ("element", c.get_array("limits").map(|all| all[0])),
        (
            "argument of an import",
            c.call("asks_for_last", (40,)).map(|same: i32| (same as u64 * (1 << 40)) as usize),
        ),
    ];
    for (place, outcome) in wide {
        report.line(&format!("a wide {place}"), is_whole_or_refused(outcome, 1 << 40));
    }
    c.set("limit", usize::MAX).unwrap();
    c.set_array("limits", &[usize::MAX]).unwrap();
    report.line("SIZE_MAX in a global", c.get::<u64>("limit"));
    report.line("SIZE_MAX in an array", c.get_array::<u64>("limits"));
}
