//! The library.

agree!(numbers_are_read_as_people_type_them,
    reads "\u{feff}+1\r\n\t-2\u{a0}3\u{3000}4", prints "6\n", {
    int n; scanf("%d", &n);
    printi(n + getint() + input() + read());
});

agree!(the_end_of_input_is_minus_one, reads "a", prints "97 -1 -1\n", {
    int n; printf("%d %d %d\n", getchar(), getch(), scanf("%d", &n));
});

agree!(scanf_reports_as_in_c,
    reads "0x1f 017, 2.5e1 word abc1 x", prints "5 31 15 25 word abc 1 0\n", {
    int hex, octal, one; double x; char word[8], letters[8];
    int count = scanf("%x %i, %lf %7s %[a-c]", &hex, &octal, &x, word, letters);
    scanf("%d", &one);
    printf("%d %d %d %g %s %s %d %d\n", count, hex, octal, x, word, letters, one,
           scanf("%d", &one));
});

agree!(printf_has_flags_widths_and_precisions,
    prints "[  +42|42   |0x002a|  ab|1.235e+04|0.0001|1e+06|0x1.8p+1|  -0.0|INF|%]\n71\n", {
    printi(printf("[%+5d|%-5u|%#06x|%*.2s|%.3e|%g|%g|%a|%6.1f|%F|%%]\n",
                  42, 42u, 42, 4, "abc", 12345.678, 1e-4, 1e6, 3.0, -0.0, 1 / 0.0));
});

agree!(sysy_floats, reads "2 0x1.8p0 -2.5", prints "2: 0x1.8p+0 -0x1.4p+1\n", {
    float a[2]; putfarray(getfarray(a), a);
});

agree!(strings_and_characters, prints "A,b 3 1 1\n", {
    char text[8];
    strcpy(text, "a,b");
    *strchr(text, 'a') = toupper(text[0]);
    printf("%s %zu %d %d\n", text, strlen(text), strcmp(text, "B") < 0, !strchr("xy", 'z'));
});

agree!(a_program_may_hide_the_library, reads "1 5", prints "5\n8\n", {
    int getint(void) { return 8; }
    int a[1], output = getarray(a);
    printi(a[0]); printi(getint());
});

agree!(exit_ends_a_whole_program, prints "1\n", {
    void leave(void) { exit(3); }
    printi(1); leave(); printi(2);
});

agree!(scanf_takes_nothing_of_a_character_that_is_no_space,
    reads "£5 \u{2212}3", prints "0 £5 0 \u{2212}3\n", {
    int n; char word[8];
    for (int i = 0; i < 2; i++) {
        int count = scanf("%d", &n);
        scanf("%7s", word);
        printf("%d %s%c", count, word, " \n"[i]);
    }
});

agree!(lines_are_read_split_and_sorted, reads "pear,fig;apple\n", prints "apple fig pear 1\n", {
    #include <stdio.h>
    int by_text(const void *a, const void *b) { return strcmp(*(char **)a, *(char **)b); }
    char line[32], *words[3];
    int count = 0;
    fgets(line, sizeof line, stdin);
    for (char *word = strtok(line, ",;\n"); word; word = strtok(0, ",;\n")) words[count++] = word;
    qsort(words, count, sizeof *words, by_text);
    printf("%s %s %s %d\n", words[0], words[1], words[2], !fgets(line, 2, stdin) && feof(stdin));
});

agree!(rand_has_glibc_s_sequence, prints "1804289383 846930886\n", {
    int first = rand();
    printf("%d %d\n", first, rand());
});

agree!(a_program_has_no_files_and_no_environment, prints "1 1 1\n", {
    #include <errno.h>
    printf("%d %d %d\n", !fopen("Cargo.toml", "r"), errno == EACCES, !getenv("PATH"));
});

agree!(functions_given_to_atexit_run_last_first, prints "2\n1\n", {
    void one(void) { printi(1); }
    void two(void) { printi(2); }
    int main(void) { atexit(one); atexit(two); exit(0); }
});

agree!(common_functions_of_posix, reads "a,,b\nc", prints "5 [a][][b\n]1 [c]-1 1\n", {
    #include <stdio.h>
    #include <sys/time.h>
    char *line = NULL, *text;
    size_t room;
    for (ssize_t length; (length = getline(&line, &room, stdin)) > 0;) {
        printf("%zd ", length);
        for (char *rest = line; rest;) printf("[%s]", strsep(&rest, ","));
    }
    struct timeval now;
    asprintf(&text, "%zd %d", getline(&line, &room, stdin), !gettimeofday(&now, NULL));
    puts(text);
});

agree!(searches_of_long_texts_match_plain_loops, prints "0\n", {
    static char a[5000], b[5000];
    int lengths[] = {0, 15, 16, 17, 18, 100, 2063, 2064, 2065, 2066, 4999}, wrong = 0;
    for (int which = 0; which < 11; which++) {
        int n = lengths[which];
        memset(a, 'x', sizeof a);
        a[n] = 0;
        wrong += strlen(a) != n || strnlen(a, 17) != (n < 17 ? n : 17) || strchr(a, 0) != a + n;
        wrong += strchr(a, 'y') || memchr(a, 0, n) || memchr(a, 0, n + 1) != a + n;
        for (int place = 0; place < which; place++) {
            int at = lengths[place];
            strcpy(b, a);
            wrong += strcmp(a, b) != 0;
            b[at] = (char)200;
            wrong += strchr(b, 200) != b + at || memchr(b, 200, n) != b + at;
            wrong += strcmp(a, b) != 'x' - 200 || strncmp(a, b, at) || !strncmp(a, b, at + 1);
            wrong += at && strstr(b, (char[]){*a, 200, 0}) != b + at - 1;
            b[at] = 0;
            wrong += strcmp(a, b) != 'x' || strcmp(b, a) != -'x' || strstr(b, a);
        }
    }
    printi(wrong);
});
