//! Structs, and the mem functions.

agree!(structs_are_values, prints "1 2 2 1\n", {
    typedef struct { int x, y; } Point;
    Point swapped(Point p) { int t = p.x; p.x = p.y; p.y = t; return p; }
    Point a = {1, 2}, b = swapped(a);
    printf("%d %d %d %d\n", a.x, a.y, b.x, swapped((Point){.x = 1}).y);
});

agree!(large_structs_are_values_too, prints "7 8\n", {
    struct big { char tag; long n[40]; } a = {.n[39] = 7}, b;
    struct big bumped(struct big it) { it.n[39]++; return it; }
    b = bumped(a);
    printf("%ld %ld\n", a.n[39], b.n[39]);
});

agree!(later_designators_override_earlier_ones, prints "4: 9 0 3 4\n", {
    int m[2][2] = {{1, 2}, {3, 4}, [0] = {9}};
    putarray(4, m[0]);
});

agree!(the_layout_is_x86_64s, prints "24 8\n", {
    struct mixed { char a; double b; short c[3]; };
    printf("%zu %zu\n", sizeof(struct mixed), alignof(struct mixed));
});

agree!(mem_functions_see_little_endian_bytes, prints "4030201 3f800000 -1 0 -1\n", {
    struct pair { short a; int b; } p, q;
    uint8_t bytes[] = {1, 2, 3, 4};
    uint32_t word, bits; float one = 1;
    memcpy(&word, bytes, 4); memcpy(&bits, &one, sizeof bits);
    memset((void *)&p, 0xff, sizeof p); memcpy(&q, &p, 2);
    printf("%x %x %d %d %d\n", word, bits, q.a, q.b, memcmp(bytes, bytes + 1, 2));
});

agree!(memmove_may_overlap, prints "4: 1 1 2 3\n", {
    int a[] = {1, 2, 3, 4};
    memmove(a + 1, a, 3 * sizeof *a);
    putarray(4, a);
});
