//! An engine that remembers an object must still do as the interpreter does.

use cminus_runtime::TrapKind::{self, *};

#[track_caller]
fn run(text: &str) -> Result<i32, TrapKind> {
    crate::agreed(text, 1 << 30)
}

#[test]
fn an_entry_is_forgotten_wherever_a_loop_may_free() {
    for free in ["free(p)", "realloc(p, 9000)", "drop(p, 3)", "hook(p)", "by_rust(p)"] {
        let text = format!(
            "void by_rust(int *p);
            void drop(int *p, int n) {{ if (n) drop(p, n - 1); else free(p); }}
            void (*hook)(void *) = free;
            int test(int one) {{
                int *p = malloc(4000), sum = 0;
                for (int i = 0; i < 1000; i++) {{ sum += p[i]; if (i == 500 * one) {free}; }}
                return sum;
            }}"
        );
        assert_eq!(run(&text), Err(Freed), "{free}");
    }
}

#[test]
fn an_entry_outlasts_the_growth_of_the_table() {
    let text = "int test(int one) {
        int *p = malloc(4000), sum = 0;
        for (int i = 0; i < 1000; i++) { int *q = malloc(4); *q = i; p[i] = *q; sum += p[i / 2]; }
        return sum;
    }";
    assert_eq!(run(text), Ok(249_500));
}

#[test]
fn a_difference_leads_from_one_object_to_another() {
    for (first, second) in
        [("a", "b"), ("a", "heap"), ("heap", "local"), ("local", "b"), ("other", "local")]
    {
        let text = format!(
            "int a[4], b[4]; long gap;
            int test(int one) {{
                int local[4] = {{0}}, other[4] = {{0}}, *heap = malloc(16), sum = 0;
                gap = {second} - {first};
                for (int i = 0; i < 40 * one; i++) {{
                    {second}[1] = 0;
                    {first}[gap + 1] = i;
                    sum += {second}[1] + {first}[gap + 1];
                }}
                for (int *p = {first}, n = 0; n < 2 * one; p += gap, n++) sum += p[1];
                return sum;
            }}"
        );
        assert_eq!(run(&text), Ok(2 * 780 + 39), "{first} to {second}");
    }
}

#[test]
fn an_index_may_lead_back_from_the_middle_or_in_from_outside() {
    for array in ["global", "local", "heap"] {
        let text = format!(
            "struct S {{ int x, y; }} global[100];
            int test(int one) {{
                struct S local[100], *heap = malloc(800), *middle = {array} + 50, *before = {array} - 1;
                int sum = 0, *numbers = &middle->x;
                for (int i = 1; i <= 100 * one; i++) before[i].y = i;
                for (int i = 0; i <= 50 * one; i++) sum += middle[-i].y + numbers[1 - 2 * i];
                return sum + before[1].y;
            }}"
        );
        assert_eq!(run(&text), Ok(2 * 1326 + 1), "{array}");
    }
}

#[test]
fn a_huge_index_does_not_wrap_back_inside() {
    for place in ["global[i]", "local[i]", "heap[i]", "pairs[i].y", "((struct S *)heap)[i].y"] {
        let text = format!(
            "int global[4]; struct S {{ int x, y; }} pairs[2];
            int test(int one) {{
                int local[4], *heap = malloc(16);
                for (long i = 0; i >= 0; i += (long)one << 62) {place} = 1;
                return 0;
            }}"
        );
        assert_eq!(run(&text), Err(WildPointer), "{place}");
    }
}

#[test]
fn an_access_that_straddles_the_end_traps() {
    for size in 0..12 {
        for body in [
            "return *(long *)p;",
            "for (int i = 0;; i++) ((long *)p)[i] = 1;",
            "for (;; p++) *(int *)p = 1;",
        ] {
            let result = run(&format!("int test(int one) {{ char *p = malloc({size}); {body} }}"));
            let fits = size >= 8 && body.starts_with("return");
            assert_eq!(matches!(result, Err(OutsideBlock { .. })), !fits, "{size}: {body}");
        }
    }
}

#[test]
fn a_loop_reads_a_constant_that_it_may_not_write() {
    let text = "const int table[3] = {1, 2, 3};
    int test(int one) {
        int *p = (int *)table, sum = 0;
        for (int i = 0; i < 3 * one; i++, p++) { sum += *p; if (sum == 6) *p = 0; }
        return sum;
    }";
    assert_eq!(run(text), Err(ReadOnly));
}

#[test]
fn a_check_that_has_passed_covers_only_the_bytes_between() {
    for (start, accesses, passes) in [
        ("malloc(12)", "p[2] = p[0] + 1; p[1] = p[2]", true),
        ("malloc(12)", "p[0] = 1; p[2] = 1; p[3] = 1", false),
        ("malloc(12)", "p[2] = 1; p[0] = 1; p[-1] = 1", false),
        ("malloc(12)", "p[2] = 1; n = *(long *)(p + 2)", false),
        ("malloc(12)", "if (!one) p[3] = 1; n = p[3]", false),
        ("malloc(12)", "for (p[2] = 1; n < 2 * one; n++, p++) p[2] = 2", false),
        ("(int *)table", "n = p[0] + p[2]; p[1] = 0", false),
    ] {
        let text = format!(
            "const int table[3] = {{1, 2, 3}}; int *any;
            int test(int one) {{ if (one) any = {start}; int *p = any, n = 0; {accesses}; return n; }}"
        );
        assert_eq!(run(&text).is_ok(), passes, "{accesses}");
    }
}

#[test]
fn the_local_of_an_inlined_function_ends_with_it() {
    let leak = "int *leak(int n) { int x[2] = {n, n}, *p = x; return p; }";
    let at_once = format!("{leak} int test(int one) {{ return *leak(one); }}");
    assert_eq!(run(&at_once), Err(Returned));
    let next_turn = "int *kept;
    int step(int n) { int x[2] = {n, n}, old = kept ? kept[n & 1] : 0; kept = x; return old + x[0]; }
    int test(int one) { int sum = 0; for (int i = 0; i < 9 * one; i++) sum += step(i); return sum; }";
    assert_eq!(run(next_turn), Err(Returned));
}
