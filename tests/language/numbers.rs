//! Arithmetic, and what C leaves undefined in it.

agree!(signed_overflow_wraps, prints "-2147483648\n-2147483648\n0\n", {
    int most = 2147483647, least = -2147483648, minus = -1;
    printi(most + 1); printi(least / minus); printi(least % minus);
});

agree!(shift_counts_wrap, prints "2 -1 2\n", {
    int far = 33;
    printf("%d %d %ld\n", 1 << far, -2 >> far, 1L << (far + 32));
});

agree!(floats_saturate, prints "2147483647 0 255 -128 0\n", {
    double big = 1e20, zero = 0;
    printf("%d %u %d %d %d\n", (int)big, (unsigned)-big, (unsigned char)big,
        (char)-big, (int)(zero / zero));
});

agree!(promotions_are_cs, prints "0 1 400 -128 4294967295\n", {
    int minus = -1; unsigned one = 1; long wide = -1; uint8_t byte = 200; char c = 127;
    c++;
    printf("%d %d %d %d %ld\n", minus < one, wide < one, byte + byte, c, (long)(minus * one));
});

agree!(division_by_constants_rounds_towards_zero, prints "-3 -1 -306783378 -2 429496729 5\n", {
    int a[] = {-7, -2147483648}; unsigned u[] = {4294967295};
    printf("%d %d %d %d %u %u\n", a[0] / 2, a[0] % 2, a[1] / 7, a[1] % 7, u[0] / 10, u[0] % 10);
});

agree!(an_enum_with_no_negative_constant_is_unsigned, prints "0 1 6\n", {
    enum size { SMALL, LARGE = 5, HUGE } s = SMALL;
    printf("%d %d %d\n", s - 1 < 0, SMALL - 1 < 0, HUGE);
});

agree!(constant_expressions_may_call_math, prints "3.0 2\n", {
    const double root = sqrt(9.0);
    int a[(int)floor(2.5)];
    printf("%.1f %zu\n", root, sizeof a / sizeof *a);
});
