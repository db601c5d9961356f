//! Frames are reused, and keep nothing of one call for the next.

use crate::{agreed, compile};
use cminus_engine::ir::Kind;
use cminus_engine::optimised;
use cminus_runtime::TrapKind::OutOfBounds;

#[test]
fn each_call_has_its_own_zeroed_array() {
    for length in [3, 100, 5000] {
        let text = format!(
            "int walk(int n) {{
                int marks[{length}], at = n % {length}, sum = marks[at] + marks[2];
                marks[at] = marks[2] = n;
                return n == 0 ? sum : walk(n - 1) + marks[at] + sum;
            }}
            int test(int one) {{ return walk(300 * one) + walk(300 * one); }}"
        );
        assert_eq!(agreed(&text, 1 << 30), Ok(300 * 301), "{length}");
    }
}

#[test]
fn the_frames_of_one_recursion_make_room_for_those_of_the_next() {
    let function =
        |n| format!("int f{n}(int n) {{ return n ? f{n}(n - 1) * 3 % 1000 + {n} : 0; }}");
    let calls = String::from_iter((0..40).map(|n| format!(" + (f{n}(9000 * one) >= 0)")));
    let text = format!(
        "{} int test(int one) {{ return 0 {calls}; }}",
        String::from_iter((0..40).map(function))
    );
    assert_eq!(agreed(&text, 2 << 20), Ok(40));
}

#[test]
fn a_backtrace_passes_through_pointers_and_inlined_calls() {
    let text = "int odd(int), (*next)(int) = odd;
    int pick(int n) { int few[2] = {1, 2}; return few[n + 2]; }
    int even(int n) { return n ? next(n - 1) + 1 : pick(n); }
    int odd(int n) { return even(n - 1) + 1; }
    int test(int one) { return even(6 * one); }";
    assert_eq!(agreed(text, 1 << 30), Err(OutOfBounds { index: 2, length: 2 }));
}

#[test]
fn only_a_local_whose_address_is_kept_needs_an_entry() {
    let source = compile(
        "struct Point { int x, y; }; int *kept;
        void move(struct Point *p, int by) { p->x += by; }
        int test(int n) {
            struct Point in_registers = {1, 2}; int indexed[4][50], escaping[2];
            move(&in_registers, n); indexed[n][n] = 1; kept = escaping;
            return in_registers.x + indexed[1][n];
        }",
    );
    let program = optimised(&source);
    let function = &program.functions[source.code().function_named("test").unwrap().index()];
    let begun = function.insts().filter_map(|inst| {
        let Kind::Begin(id) = inst.kind else { return None };
        let variable = &source.code().variables[function.locals[id.index()].var.index()];
        Some((&*variable.name, inst.dst.is_some()))
    });
    assert_eq!(Vec::from_iter(begun), [("indexed", false), ("escaping", true)]);
}
