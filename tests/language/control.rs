//! Loops, `switch` and `goto`.

agree!(continue_in_do_while_reaches_the_test, prints "3\n", {
    int n; do { n++; if (n < 3) continue; } while (n < 3); printi(n);
});

agree!(cases_fall_through, prints "de.ab.b.e.de.", {
    for (int i = -1; i < 5; i++) {
        switch (i) {
        case 0: putchar('a');
        case 1: putchar('b'); break;
        case 2: continue;
        default: putchar('d');
        case 3: putchar('e');
        }
        putchar('.');
    }
});

agree!(sparse_cases_find_a_computed_value, prints "1\n2\n3\n4\n0\n", {
    long values[] = {-5000000001, 6, 999, 9223372036854775806, 8};
    for (int i = 0; i < 5; i++) {
        switch (values[i] + 1) {
        case -5000000000: printi(1); break;
        case 7: printi(2); break;
        case 1000: printi(3); break;
        case 9223372036854775807: printi(4); break;
        default: printi(0);
        }
    }
});

agree!(duffs_device, prints "11\n", {
    int count = 11, done, rounds = (count + 3) / 4;
    switch (count % 4) {
    case 0: do { done++;
    case 3: done++;
    case 2: done++;
    case 1: done++;
            } while (--rounds > 0);
    }
    printi(done);
});

agree!(goto_goes_both_ways, prints "0\n1\n2\n9\n", {
    int main(void) {
        int i;
    again:
        if (i == 3) goto done;
        printi(i++);
        goto again;
    done:
        printi(9);
    }
});

agree!(goto_enters_a_loop_and_a_branch, prints "bcabc", {
    int main(void) {
        int turns = 2;
        goto inside;
        while (turns) {
            if (turns == 1) {
                putchar('a');
            inside:
                putchar('b');
            }
            putchar('c');
            turns--;
        }
    }
});

agree!(a_declaration_that_is_jumped_over_is_zero, prints "5\n0\n", {
    int main(void) {
        for (int turn = 0; turn < 2; turn++) {
            if (turn) goto past;
            int x = 5;
        past:
            printi(x);
        }
    }
});

agree!(base_cases_and_tail_calls_keep_the_order_of_effects, prints "(.(.)(.))\n9\n21\n7\n3\n", {
    int calls;
    void nest(int n) {
        if (n == 0) { putchar('.'); return; }
        if (calls++ == 0) { putchar('('); nest(0); nest(1); nest(1); putchar(')'); return; }
        else if (n == 1) { putchar('('); nest(n - 1); putchar(')'); }
    }
    int ackermann(int m, int n) {
        return m == 0 ? n + 1 : n == 0 ? ackermann(m - 1, 1)
            : ackermann(m - 1, ackermann(m, n - 1));
    }
    int swap(int a, int b, int turns) { return turns-- ? swap(b, a, turns) : 10 * a + b; }
    void count(int n) { if (n) { count(n - 1); calls++; count(n - 1); } }
    void fill(char *p, const char *from) {
        for (int once = 1; once; once = 0) if (*from == ' ') fill(p, from + 1);
        if (*from > ' ') { *p = *from; fill(p + 1, from + 1); }
    }
    int main(void) {
        char word[9];
        nest(2); putchar('\n');
        printi(ackermann(2, 3));
        printi(swap(1, 2, 3));
        calls = 0; count(3); printi(calls);
        fill(word, "a b c"); printi(strlen(word));
    }
});

agree!(two_arms_may_assign_two_variables, reads "1 2", prints "21\n32\n5\n", {
    int mix(int a, int b) {
        if (a < b) { int t = a; a = b; b = t; } else { b = b + 1; a = a + 1; }
        return 10 * a + b;
    }
    int root(int n) {
        int low = 0, high = n;
        while (low < high) {
            int middle = (low + high) / 2;
            if (middle * middle < n) low = middle + 1; else high = middle;
        }
        return low;
    }
    int a = getint(), b = getint();
    printi(mix(a, b)); printi(mix(b, a)); printi(root(25 * a));
});

agree!(two_tests_of_one_value, reads "-2", prints "a.abdabbcabc.c.ce", {
    int first = getint();
    for (long x = first + 1; x <= 4; x++) {
        if (x > -2 && x < 3) putchar('a');
        if (x < 0 || x > 2) putchar('.'); else putchar('b');
        if (x >= 0 && x < 1) putchar('d');
        if (x == 1) putchar('b');
        if (x > 0 && x >= 1) putchar('c');
        if (x > 3 && x < 2) putchar('!');
    }
    long least = first * (1L << 62);
    if (least >= -0x7fffffffffffffffL - 1 && least <= 0x7fffffffffffffffL) putchar('e');
});
