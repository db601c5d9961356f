//! Every back end gives the same trap at the same position, and keeps the output before it.

agree!(division_by_zero_though_unused, prints "1\n", traps DivisionByZero, {
    printi(1); 1 / 0; printi(2);
});

agree!(an_index_past_the_end, prints "0\n0\n", traps OutOfBounds { index: 2, length: 2 }, {
    int a[2];
    for (int i = 0; i < 5; i++) printi(a[i]);
});

agree!(an_unused_load, prints "", traps OutOfBounds { index: -1, length: 2 }, {
    int a[2], i = -1; a[i];
});

agree!(a_row_whose_offset_would_wrap, prints "", traps OutOfBounds { index: 1 << 32, length: 8 }, {
    int m[2][4], i = 1 << 30; m[i][0] = 1;
});

agree!(a_long_row_whose_offset_would_wrap, prints "", traps WildPointer, {
    int m[2][4]; long i = 1L << 62; m[i][0] = 1;
});

agree!(the_first_of_two_traps, prints "", traps NullPointer, {
    struct node { int a[2]; } *p = NULL; int zero;
    for (int i = 0; i < 2; i++) printi(p->a[i] / zero);
});

agree!(mem_functions_count_in_bytes, prints "", traps OutOfBounds { index: 8, length: 8 }, {
    int a[2]; memset(a + 1, 0, 5);
});

agree!(a_trap_in_the_library_is_at_the_call, prints "3: 0 0 ",
    traps OutOfBounds { index: 2, length: 2 }, {
    int a[2]; putarray(3, a);
});

agree!(no_number_to_read, reads "x", prints "", traps NoNumber, { getint(); });

agree!(a_failed_assertion, prints "", traps AssertionFailed, { assert(1 > 2); });

agree!(endless_recursion, prints "", traps StackOverflow, {
    int down(int n) { return down(n + 1) + 1; }
    down(0);
});

agree!(endless_tail_recursion, prints "", traps StackOverflow, {
    void down(int n) { down(n + 1); }
    down(0);
});

agree!(a_loop_that_never_runs_does_not_trap, reads "0", prints "0\n", {
    int none = getint(), a[1], sum;
    for (int i = 0; i < none; i++) sum += 1 / none + a[none + 5];
    printi(sum);
});

#[test]
fn a_trap_says_where_and_why() {
    let line = line!() + 1;
    let trap = (cminus::cminus! { |int i| { int a[10]; a[i] = 1; } })(12).unwrap_err();
    assert_eq!(
        trap.to_string(),
        format!("{}:{line}:56: out of bounds: index 12, length 10", file!())
    );
}

agree!(a_long_text_with_no_end, prints "", traps OutOfBounds { index: 3000, length: 3000 }, {
    char text[3000];
    memset(text, 'x', sizeof text);
    printi(strchr(text, 'y') != NULL);
});
