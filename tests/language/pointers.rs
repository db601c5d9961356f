//! Checked pointers.

agree!(pointers_walk_and_subtract, prints "10\n4\n", {
    int a[] = {1, 2, 3, 4}, sum, *p = a;
    while (p < a + 4) sum += *p++;
    printi(sum); printi(p - a);
});

agree!(a_pointer_may_leave_its_bounds_while_unused, prints "2\n", {
    int a[] = {1, 2}, *p = a - 100;
    printi(p[101]);
});

agree!(a_local_outlives_its_block, prints "8\n", {
    int main(void) { int *p; { int x = 7; p = &x; } { int y = 1; *p += y; } printi(*p); }
});

agree!(a_result_may_point_into_an_argument_or_a_global, prints "3: 1 9 3\n5\n", {
    int last;
    int *larger(int *a, int *b) { int local = 0, *unused = &local; return *a > *b ? a : b; }
    int *saved(void) { return &last; }
    int a[] = {1, 2, 3};
    *larger(a, a + 1) = 9; *saved() = 5;
    putarray(3, a); printi(last);
});

agree!(a_row_has_the_bounds_of_the_whole_array, prints "4\n1\n", {
    int m[2][2] = {1, 2, 3, 4}, (*row)[2] = m + 1;
    printi(m[0][3]); printi(row - m);
});

agree!(tables_hold_string_literals, prints "one 2 1\n", {
    static const struct { const char *name; int value; } table[] = {{"one", 1}, {"two", 2}, {0}};
    printf("%s %d %d\n", table[0].name, table[1].value, table[2].name == NULL);
});

agree!(byte_pointers_convert, prints "-1 255\n", {
    int first(const void *bytes) { return *(const signed char *)bytes; }
    unsigned char a[] = {255};
    printf("%d %d\n", first(a), *(uint8_t *)(char *)a);
});

agree!(size_t_is_unsigned_long_in_every_declaration, prints "3\n", {
    int first(const size_t *a);
    unsigned long a[] = {3};
    printi(first(a));
    int first(const unsigned long *a) { return *a; }
});

agree!(a_stored_string_may_be_cast, prints "98 255\n", {
    static const unsigned char *table[] = {0, (const unsigned char *)"ab"};
    const signed char *const one = (const signed char *)(const void *)"c";
    int last(void) { return table[1][1]; }
    printf("%d %d\n", last(), *one + 156);
});

agree!(a_pointer_returns_through_a_cycle_of_functions, prints "7\n", {
    int *a(int *p, int n), *b(int *p, int n), *c(int *p, int n);
    int *a(int *p, int n) { return n ? b(p, n - 1) : p; }
    int *b(int *p, int n) { return c(p, n); }
    int *c(int *p, int n) { return a(p, n); }
    int x = 7;
    printi(*b(&x, 3));
});

agree!(a_pointer_to_a_member_has_the_bounds_of_its_object, prints "1\n", {
    struct { int a[2], b; } s; int *p = s.a; p[2] = 1; printi(s.b);
});

agree!(pointers_into_two_objects_are_ordered, prints "0\n1\n", {
    int a[1], b[1]; printi(a + 1 == b); printi((a < b) + (b < a));
});
