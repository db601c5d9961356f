//! Calls that are more than parameters and a result: variadic, growing, and left by `longjmp`.

agree!(a_variadic_function_takes_numbers_pointers_and_structs, prints "7 2.5 word 3\n", {
    #include <stdarg.h>
    struct pair { int a; long b; };
    void show(int first, ...) {
        va_list rest;
        va_start(rest, first);
        int n = va_arg(rest, int);
        double x = va_arg(rest, double);
        const char *text = va_arg(rest, const char *);
        struct pair pair = va_arg(rest, struct pair);
        va_end(rest);
        printf("%d %g %s %ld\n", first + n, x, text, pair.a + pair.b);
    }
    show(3, (char)4, 2.5f, "word", (struct pair){1, 2});
});

agree!(a_va_list_can_be_copied_and_passed_on, prints "5 a-12", {
    #include <stdarg.h>
    void say(const char *format, ...) {
        va_list rest, again;
        va_start(rest, format);
        va_copy(again, rest);
        printf("%d ", vsnprintf(0, 0, format, rest) + 1);
        vprintf(format, again);
    }
    say("%c%d", 'a', -12);
});

agree!(there_is_no_argument_after_the_last, prints "1\n", traps NoArgument, {
    #include <stdarg.h>
    void all(int count, ...) {
        va_list rest;
        va_start(rest, count);
        while (count--) printi(va_arg(rest, int));
    }
    all(2, 1);
});

agree!(a_matrix_of_variable_size_is_a_parameter, prints "36 12 12\n", {
    int trace(int n, int m[n][n]) {
        int sum = 0;
        for (int i = 0; i < n; i++) sum += m[i][i];
        return sum;
    }
    void show(int n) {
        int m[n][n];
        for (int i = 0; i < n * n; i++) m[i / n][i % n] = i;
        printf("%zu %zu %d\n", sizeof m, sizeof m[0], trace(n, m));
    }
    show(3);
});

agree!(an_array_of_variable_length_has_bounds, prints "",
    traps OutOfBounds { index: 3, length: 3 }, {
    void fill(int n) { int a[n]; for (int i = 0; i <= n; i++) a[i] = i; }
    fill(3);
});

agree!(it_ends_when_its_declaration_is_reached_again, prints "", traps Returned, {
    void twice(int n) {
        int *old = 0;
        for (int i = 0; i < 2; i++) { int a[n]; if (old) printi(*old); old = a; }
    }
    twice(3);
});

agree!(alloca_lasts_until_the_function_returns, prints "3\n", {
    int sum(int n) {
        int *all[3];
        for (int i = 0; i < 3; i++) { int a[n]; all[i] = alloca(sizeof a); *all[i] = i; }
        return *all[0] + *all[1] + *all[2];
    }
    printi(sum(2));
});

agree!(longjmp_leaves_calls_in_the_middle_of_expressions, prints "2\n1\n0\ncaught 1\n", {
    #include <setjmp.h>
    jmp_buf handler;
    int fall(int n) {
        printi(n);
        if (n == 0) longjmp(handler, 0);
        return fall(n - 1) + puts("never");
    }
    int main(void) {
        int (*call)(int) = fall;
        int code = setjmp(handler);
        if (code) printf("caught %d\n", code); else printi(call(2));
    }
});

agree!(longjmp_cannot_go_to_a_finished_call, prints "", traps NoJump, {
    #include <setjmp.h>
    jmp_buf handler;
    void set(void) { if (setjmp(handler)) puts("never"); }
    int main(void) { set(); longjmp(handler, 1); }
});
