//! A small copy or fill becomes loads and stores, and still does just what the primitive does.

use crate::{agreed, compile};
use cminus_engine::ir::Kind;
use cminus_engine::optimised;
use cminus_runtime::TrapKind::ReadOnly;

const OBJECTS: &str = "#include <string.h>
    char global[24] = \"abcdefghijklmnopqrstuvw\"; const char fixed[24] = \"ABCDEFGHIJKLMNOPQRSTUVW\";";

/// Runs `statement`, and sums up what it may have changed.
fn program(statement: &str) -> String {
    format!(
        "{OBJECTS}
        int test(int one) {{
            char local[24] = \"0123456789\", *heap = malloc(24), *freed = malloc(24), *none = 0;
            long far = global - heap;
            int sum = 0;
            free(freed);
            {statement};
            for (int i = 0; i < 24 * one; i++) sum = sum * 31 + global[i] + local[i] * 3 + heap[i];
            return sum;
        }}"
    )
}

#[test]
fn it_gives_the_same_bytes_or_the_same_trap() {
    let places = [
        "global + 3",
        "local + 2",
        "local + 18",
        "local + 4 * one",
        "heap + 20",
        "heap - 1",
        "heap + far",
        "(char *)fixed",
        "freed",
        "none",
    ];
    for size in [8, 15] {
        for to in places {
            _ = agreed(&program(&format!("memset({to}, 200, {size})")), 1 << 30);
            for from in places {
                _ = agreed(&program(&format!("memmove({to}, {from}, {size})")), 1 << 30);
            }
        }
    }
}

#[test]
fn a_fault_in_the_target_comes_before_one_in_the_source() {
    assert_eq!(agreed(&program("memcpy((char *)fixed + 4, freed, 4)"), 1 << 30), Err(ReadOnly));
}

#[test]
fn a_number_that_is_read_by_memcpy_stays_in_a_register() {
    let source = compile(
        "#include <string.h>
        unsigned test(char *p) { unsigned n; memcpy(&n, p, 4); n++; memcpy(p, &n, 4); return n; }",
    );
    let program = optimised(&source);
    let function = &program.functions[source.code().function_named("test").unwrap().index()];
    assert!(!function.insts().any(|inst| matches!(inst.kind, Kind::Begin(_) | Kind::Outside(_))));
}

#[test]
fn a_union_is_read_as_another_type_than_was_written() {
    let text = "int test(int one) {
        union { float f; int i; } a; union { double d; long l; } b; union { char c; unsigned char u; } c;
        a.f = -one; b.d = 2 * one; c.u = 255 * one;
        return (a.i < 0) + (b.l >> 62) * 10 + (c.c + c.u) * 100;
    }";
    assert_eq!(agreed(text, 1 << 30), Ok(25_411));
}
