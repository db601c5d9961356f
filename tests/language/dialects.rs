//! Older C, newer C, and gcc's extensions.

agree!(an_old_style_definition_converts_its_arguments, prints "45\n", {
    int add();
    int main(void) { printi(add(300, 1.5)); }
    int add(small, x) char small; float x; { return small + x; }
});

agree!(a_program_may_have_its_own_bool, prints "4 2\n", {
    typedef enum { false, true } bool;
    bool b = true;
    printf("%zu %d\n", sizeof b, b + 1);
});

agree!(generic_chooses_by_type, prints "1 2 3 4\n", {
    #define KIND(x) _Generic(x, int: 1, long: 2, char *: 3, default: 4)
    printf("%d %d %d %d\n", KIND('a'), KIND(1L), KIND("a"), KIND(1LL));
});

agree!(control_may_leave_a_statement_expression, prints "1\n11\n", {
    int main(void) {
        for (int i = 0; i < 5; i++) printi(1 + ({ if (i == 2) break; i * 10; }));
    }
});

agree!(ranges_and_the_short_conditional, prints "7 7 0 5 in\n", {
    int a[4] = { [0 ... 2] = 7 };
    printf("%d %d %d %d ", a[0], a[2] ?: 1, a[3], a[3] ?: 5);
    switch (a[0]) { case 1 ... 9: puts("in"); break; default: puts("out"); }
});

agree!(builtins_count_bits_and_find_overflow, prints "3 28 2 1 -2147483648\n", {
    int sum, overflows = __builtin_add_overflow(2147483647, 1, &sum);
    printf("%d %d %d %d %d\n", __builtin_popcount(13), __builtin_clz(13), __builtin_ctz(12),
           overflows, sum);
});

agree!(what_is_refused_does_not_matter_where_it_is_not_reached, prints "1\n", {
    static void halt(void) { __asm__("hlt"); }
    printi(1);
});
