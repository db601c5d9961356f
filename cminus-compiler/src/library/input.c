// The conversions of `scanf`. A call with a literal format is lowered to these.
//
// Each reads from `text`, or if that is null, from a stream. `source` holds how many characters
// have been taken, and then that stream, which is 0 for the console. Each gives 1 if it read
// something, 0 if the input does not match, and -1 if the input has ended. `width` is the most
// characters that it may take, and `to` is null if they are to be dropped.

#include "services.h"

#define TAKEN 0
#define STREAM 1

int __peek(const char *text, const long *source) {
    if (text) return text[source[TAKEN]] ? text[source[TAKEN]] & 255 : -1;
    return source[STREAM] ? __send(PEEK, source[STREAM], 0, NULL, 0) : __peekchar();
}

int __take(const char *text, long *source) {
    long at = source[TAKEN]++;
    return text ? text[at] & 255 : source[STREAM] ? __send(READ_BYTE, source[STREAM], 0, NULL, 0) : getch();
}

// Skips white space, and gives the character after it.
int __scan_space(const char *text, long *source) {
    int c = __peek(text, source);
    for (; isspace(c); c = __peek(text, source)) __take(text, source);
    return c;
}

// What a person types at the console may have other spaces before a number.
int __scan_to_number(const char *text, long *source) {
    int c = __scan_space(text, source);
    return c > 127 && !text && !source[STREAM] ? __skip_to_number() : c;
}

int __scan_literal(const char *text, long *source, int wanted) {
    int c = __peek(text, source);
    if (c != wanted) return c < 0 ? -1 : 0;
    __take(text, source);
    return 1;
}

// A `base` of 0 is told by the number's prefix.
int __scan_integer(const char *text, long *source, long *to, int width, int base, int is_signed) {
    int c = __scan_to_number(text, source), digits = 0;
    if (c < 0) return -1;
    bool is_negative = c == '-', is_too_large = false;
    if (is_negative || c == '+') __take(text, source), width--;
    if (base != 10 && width > 0 && __scan_literal(text, source, '0') > 0) {
        width--;
        digits++;
        if (base != 8 && width > 0 && (__peek(text, source) | 32) == 'x') {
            __take(text, source);
            width--;
            base = 16;
        }
    }
    if (!base) base = digits ? 8 : 10;
    unsigned long n = 0;
    for (int digit; width > 0 && (digit = __digit(__peek(text, source))) < base; width--, digits++) {
        __take(text, source);
        n = __with_digit(n, base, digit, &is_too_large);
    }
    *to = __clamped(n, is_negative, is_signed, &is_too_large);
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
    return c == exponent ? length > 2 * hex + (text[2 * hex] == '.') : hex && isxdigit(c);
}

int __scan_float(const char *text, long *source, double *to, int width, int is_single) {
    char number[1400];
    int c = __scan_to_number(text, source), length = 0;
    if (c < 0) return -1;
    bool is_negative = c == '-', is_out_of_range;
    if (is_negative || c == '+') __take(text, source), width--;
    while (length < width && __continues_float(number, length, tolower(__peek(text, source)))) {
        if (length == sizeof number - 1) return 0;
        if (length + 1 == width && tolower(__peek(text, source)) == 'x') break;
        number[length++] = tolower(__take(text, source));
    }
    // As in glibc, an exponent with no digits is dropped, but half a word or a bare `0x` is no number.
    long used;
    double x = __float(number, is_single, &used, &is_out_of_range);
    *to = is_negative ? -x : x;
    return used > 0 && (used == length || !isalpha(number[0]) && strcmp(number, "0x"));
}

int __scan_chars(const char *text, long *source, char *to, int width) {
    int count = 0;
    for (; count < width && __peek(text, source) >= 0; count++) {
        int c = __take(text, source);
        if (to) to[count] = c;
    }
    return count ? 1 : -1;
}

// `wanted` has a byte for each character, which is not zero for those to take.
int __scan_set(const char *text, long *source, char *to, int width, const char *wanted) {
    int count = 0, c = __peek(text, source);
    if (c < 0) return -1;
    for (; c >= 0 && wanted[c]; c = count < width ? __peek(text, source) : -1) {
        __take(text, source);
        if (to) to[count] = c;
        count++;
    }
    if (to && count) to[count] = 0;
    return count > 0;
}
