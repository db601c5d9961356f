//! Pointers to functions.

agree!(a_table_of_functions, prints "5 -1 6\n", {
    int add(int a, int b) { return a + b; }
    int subtract(int a, int b) { return a - b; }
    static int times(int a, int b) { return a * b; }
    int (*const table[])(int, int) = {add, &subtract, times};
    printf("%d %d %d\n", table[0](2, 3), (*table[1])(2, 3), (**table[2])(2, 3));
});

agree!(a_callback_gets_its_context, prints "6\n", {
    typedef void Visitor(void *context, int item);
    void each(const int *items, int count, Visitor visit, void *context) {
        while (count--) visit(context, *items++);
    }
    void add(void *total, int item) { *(int *)total += item; }
    int total;
    each((int[]){1, 2, 3}, 3, add, &total);
    printi(total);
});

agree!(functions_recurse_through_pointers, prints "50005000\n", {
    long (*again)(int);
    long sum(int n) { int here[1] = {n}; return n ? again(n - 1) + here[0] : 0; }
    again = sum;
    printf("%ld\n", again(10000));
});

agree!(structs_pass_through_a_pointer_to_a_function, prints "2 1\n", {
    struct pair { int a, b; };
    struct pair swap(struct pair pair) { return (struct pair){pair.b, pair.a}; }
    struct pair (*pick(void))(struct pair) { return swap; }
    struct pair swapped = pick()((struct pair){1, 2});
    printf("%d %d\n", swapped.a, swapped.b);
});

agree!(the_library_has_addresses, prints "3 2 1\n", {
    struct { void *(*get)(size_t); void (*put)(void *); double (*root)(double); } hooks = {malloc, free, sqrt};
    size_t (*measure)(const char *) = strlen;
    hooks.put(hooks.get(1));
    printf("%g %zu %d\n", hooks.root(9), measure("ab"), hooks.put == free);
});

agree!(a_call_through_null, prints "", traps NotAFunction, { void (*none)(void); none(); });

agree!(a_call_through_a_pointer_to_data, prints "", traps NotAFunction, {
    int x; ((void (*)(void))&x)();
});

agree!(a_call_of_another_type, prints "", traps WrongFunctionType, {
    int one(int n) { return 1; }
    ((int (*)(long))one)(1);
});

agree!(a_function_has_no_bytes, prints "", traps WildPointer, {
    void nothing(void) {}
    *(char *)nothing;
});
