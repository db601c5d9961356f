// The conversions of `scanf`. Each gives 1 if it read something, 0 if the input does not match,
// and -1 if the input has ended. `width` is the most characters that it may take, and `to` is null
// if they are to be dropped.

// Skips white space, and gives the character after it.
int __skip_space(void) {
    int c = __peekchar();
    for (; isspace(c); c = __peekchar()) getch();
    return c;
}

// Skips byte order marks and UTF-8's other spaces too. No number starts as they do.
int __skip_to_number(void) {
    while (1) {
        int c = __skip_space();
        if (c != 0xc2 && c != 0xe2 && c != 0xe3 && c != 0xef) return c;
        int code = getch() << 8 | getch();
        if (c != 0xc2) code = code << 8 | getch();
        bool is_space = code == 0xc2a0 || code >= 0xe28080 && code <= 0xe2808b || code == 0xe280af;
        if (!is_space && code != 0xe38080 && code != 0xefbbbf) return c;
    }
}

int __scan_literal(int c) {
    if (__peekchar() != c) return __peekchar() < 0 ? -1 : 0;
    getch();
    return 1;
}

// A `base` of 0 is told by the number's prefix.
int __scan_integer(long *to, int width, int base) {
    int c = __skip_to_number(), digits = 0;
    if (c < 0) return -1;
    bool negative = c == '-';
    if (negative || c == '+') {
        getch();
        width--;
    }
    if (base != 10 && width > 0 && __peekchar() == '0') {
        getch();
        width--;
        digits++;
        if (base != 8 && width > 0 && (__peekchar() | 32) == 'x') {
            getch();
            width--;
            base = 16;
        }
    }
    if (!base) base = digits ? 8 : 10;
    long n = 0;
    for (; width > 0; width--, digits++) {
        c = __peekchar();
        int digit = isdigit(c) ? c - '0' : isxdigit(c) ? (c | 32) - 'a' + 10 : base;
        if (digit >= base) break;
        getch();
        n = n * base + digit;
    }
    *to = negative ? -n : n;
    return digits > 0;
}

// Whether `c` can be the next character of a floating-point number that begins with `text`.
bool __continues_float(const char *text, int length, int c) {
    bool hex = length >= 2 && text[1] == 'x';
    int exponent = hex ? 'p' : 'e';
    if (length > 0 && text[0] == 'i' || c == 'i' && !length) return c && c == "infinity"[length];
    if (length > 0 && text[0] == 'n' || c == 'n' && !length) return c && c == "nan"[length];
    if (isdigit(c)) return true;
    if (c == 'x') return length == 1 && text[0] == '0';
    if (c == '+' || c == '-') return length > 0 && text[length - 1] == exponent;
    if (strchr(text, exponent)) return false;
    if (c == '.') return !strchr(text, '.');
    return c == exponent ? length > 0 : hex && isxdigit(c);
}

int __scan_float(double *to, int width, int single) {
    char text[1400];
    int c = __skip_to_number(), length = 0;
    if (c < 0) return -1;
    bool negative = c == '-';
    if (negative || c == '+') {
        getch();
        width--;
    }
    while (length < width && __continues_float(text, length, tolower(__peekchar()))) {
        if (length == sizeof text - 1) return 0;
        text[length++] = tolower(getch());
    }
    // An exponent with no digits is dropped.
    const char *exponent = text[1] == 'x' ? "p+-" : "e+-";
    while (length > 0 && text[0] != 'n' && strchr(exponent, text[length - 1])) length--;
    double x = __parse(text, length, single);
    *to = negative ? -x : x;
    return !isnan(x) || !strcmp(text, "nan");
}

int __scan_chars(char *to, int width) {
    int count = 0;
    for (; count < width && __peekchar() >= 0; count++) {
        int c = getch();
        if (to) to[count] = c;
    }
    return count ? 1 : -1;
}

// `wanted` has a byte for each character, which is not zero for those to take.
int __scan_set(char *to, int width, const char *wanted) {
    if (__peekchar() < 0) return -1;
    int count = 0;
    for (; count < width && __peekchar() >= 0 && wanted[__peekchar()]; count++) {
        int c = getch();
        if (to) to[count] = c;
    }
    if (to && count) to[count] = 0;
    return count > 0;
}
