//! The teaching languages.

agree!(the_course_example, prints "15\nfalse\n", {
    int x; bool b; x = (1 + 2) * 5; b = true && false; printi(x); printb(b);
});

agree!(operands_run_left_to_right, prints "6\n122\n101\n0\n", {
    int g, a[2], i;
    int digits(int a, int b, int c) { return a * 100 + b * 10 + c; }
    int bump(void) { g += 100; i = 1; return 1; }
    int x = 1;
    printi(x + (x = 5));
    x = 1;
    printi(digits(x, x = 2, x));
    g += bump();
    printi(g);
    i = 0;
    a[i] = bump();
    printi(a[1]);
});

agree!(a_compound_target_is_worked_out_once, prints "3: 15 21 30\n", {
    int calls, a[3] = {10, 20, 30};
    int next(void) { return calls++; }
    a[next()] += 5;
    a[next()]++;
    putarray(3, a);
});

agree!(locals_are_zero_each_time, prints "1\n1\n0\n", {
    for (int turn = 0; turn < 2; turn++) { int n, a[3]; n++; a[1] += n; printi(a[1]); }
    { int first = 41; }
    { int second; printi(second); }
});

agree!(initialisers_may_leave_out_braces, prints "6: 1 2 3 4 0 0\n6: 1 0 0 2 3 0\n", {
    const int ROWS[] = {2};
    int flat[ROWS[0]][3] = {1, 2, 3, 4};
    int main(void) {
        int nested[2][3] = {{1}, {2, 3}};
        putarray(6, flat[0]);
        putarray(6, nested[0]);
    }
});

agree!(array_parameters_may_be_one_array, prints "4: 1 1 1 1\n", {
    void shift(int to[], int from[], int n) { for (int i = 0; i < n; i++) to[i + 1] = from[i]; }
    int a[4] = {1, 2, 3, 4};
    shift(a, a, 3);
    putarray(4, a);
});

agree!(names_may_be_rusts_or_the_machines, prints "21\n", {
    int crate = 1, None = 2, Push = 3, run = 4, g = 5;
    int fn(int self, int Self) { int match = self + Self, _ = 1; return match + _ + g; }
    int Ok(int type) { return type + crate + None + Push + run; }
    printi(Ok(fn(2, 3)));
});

agree!(a_missing_return_gives_zero, prints "0\n", {
    int nothing(int n) { if (n) return n; }
    printi(nothing(0));
});

agree!(recursion_goes_deep, prints "100000\n", {
    int depth(int n) { int mark[2] = {n, 1}; return n ? depth(n - 1) + mark[1] : 0; }
    printi(depth(100000));
});

agree!(local_arrays_may_be_large, prints "7\n", {
    int last(int n) { int a[4000000]; a[3999999] = n; return a[3999999] + a[17]; }
    printi(last(7));
});

agree!(arguments_may_swap_places_in_a_recursive_call, prints "231\n", {
    int turn(int n, int a, int b, int c) { return n ? turn(n - 1, b, c, a) : a * 100 + b * 10 + c; }
    printi(turn(100, 1, 2, 3));
});

#[test]
fn recursion_keeps_hundreds_of_live_variables() {
    let each = |piece: fn(i32) -> String| (0..200).map(piece).collect::<String>();
    let source = format!(
        "int f(int n) {{ if (n == 0) return 1; {} return f(n - 1) {} + n; }} printi(f(3));",
        each(|i| format!("int v{i} = n * {i};")),
        each(|i| format!("+ v{i}")),
    );
    let outcome =
        crate::agree::on_machine(&cminus::compile(&source).unwrap(), cminus::Engine::Register, "");
    assert_eq!(outcome, (format!("{}\n", 1 + 6 * 19_900 + 6), Ok(0)));
}
