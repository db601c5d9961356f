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
