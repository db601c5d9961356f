// Numbers from text.

#include <errno.h>
#include <float.h>
#include <limits.h>

// The value of a digit in any base, or 36.
int __digit(int c) { return isdigit(c) ? c - '0' : isalpha(c) ? (c | 32) - 'a' + 10 : 36; }

// `n * base + digit`. Once that does not fit, it stays at the largest number.
unsigned long __with_digit(unsigned long n, int base, int digit, bool *is_too_large) {
    *is_too_large |= n >> 58 && n > (ULONG_MAX - digit) / base;
    return *is_too_large ? ULONG_MAX : n * base + digit;
}

// A magnitude with its sign, or the nearest number that there is.
unsigned long __clamped(unsigned long n, bool is_negative, bool is_signed, bool *is_too_large) {
    unsigned long largest = is_signed ? (unsigned long)LONG_MAX + is_negative : ULONG_MAX;
    *is_too_large |= n > largest;
    return *is_too_large ? largest : is_negative ? -n : n;
}

// `*length` becomes the number of characters that it took.
unsigned long __integer(const char *text, int base, bool is_signed, long *length, bool *is_too_large) {
    long at = 0;
    while (isspace(text[at])) at++;
    bool is_negative = text[at] == '-';
    at += is_negative || text[at] == '+';
    if ((base == 16 || !base) && text[at] == '0' && (text[at + 1] | 32) == 'x' && isxdigit(text[at + 2])) {
        at += 2;
        base = 16;
    }
    if (!base) base = text[at] == '0' ? 8 : 10;
    unsigned long n = 0;
    for (int digit; (digit = __digit(text[at])) < base; *length = ++at) {
        n = __with_digit(n, base, digit, is_too_large);
    }
    return __clamped(n, is_negative, is_signed, is_too_large);
}

unsigned long __strto(const char *text, char **end, int base, bool is_signed) {
    if (base < 0 || base == 1 || base > 36) return errno = EINVAL, 0;
    long length = 0;
    bool is_too_large = false;
    unsigned long n = __integer(text, base, is_signed, &length, &is_too_large);
    if (is_too_large) errno = ERANGE;
    if (end) *end = (char *)text + length;
    return n;
}

long strtol(const char *text, char **end, int base) { return __strto(text, end, base, true); }

long strtoll(const char *text, char **end, int base) { return strtol(text, end, base); }

long strtoimax(const char *text, char **end, int base) { return strtol(text, end, base); }

unsigned long strtoul(const char *text, char **end, int base) { return __strto(text, end, base, false); }

unsigned long strtoull(const char *text, char **end, int base) { return strtoul(text, end, base); }

unsigned long strtoumax(const char *text, char **end, int base) { return strtoul(text, end, base); }

long atol(const char *text) {
    long length;
    bool is_too_large = false;
    return __integer(text, 10, true, &length, &is_too_large);
}

long atoll(const char *text) { return atol(text); }

int atoi(const char *text) { return atol(text); }

// How many characters at `text` are a finite number with no sign.
long __float_length(const char *text, bool *has_value) {
    bool is_hex = text[0] == '0' && (text[1] | 32) == 'x' && isxdigit(text[text[2] == '.' ? 3 : 2]);
    long at = 2 * is_hex, digits = 0;
    for (bool has_point = false; ; at++) {
        if (text[at] == '.' && !has_point) has_point = true;
        else if (__digit(text[at]) < (is_hex ? 16 : 10)) digits++, *has_value |= text[at] != '0';
        else break;
    }
    if (!digits || (text[at] | 32) != (is_hex ? 'p' : 'e')) return digits ? at : 0;
    long first = at + 1 + (text[at + 1] == '+' || text[at + 1] == '-'), end = first;
    while (isdigit(text[end])) end++;
    return end > first ? end : at;
}

double __float(const char *text, bool is_single, long *length, bool *is_out_of_range) {
    long at = 0, more;
    while (isspace(text[at])) at++;
    bool is_negative = text[at] == '-', has_value = false;
    at += is_negative || text[at] == '+';
    double x = 0;
    if (!strncasecmp(text + at, "inf", 3)) {
        more = strncasecmp(text + at, "infinity", 8) ? 3 : 8;
        x = 1 / 0.0;
    } else if (!strncasecmp(text + at, "nan", 3)) {
        more = 4;
        while (text[at + 3] == '(' && (isalnum(text[at + more]) || text[at + more] == '_')) more++;
        more = text[at + 3] == '(' && text[at + more] == ')' ? more + 1 : 3;
        x = nan("");
    } else if ((more = __float_length(text + at, &has_value))) {
        x = __parse(text + at, more, is_single);
        *is_out_of_range = isinf(x) || has_value && x < (is_single ? FLT_MIN : DBL_MIN);
    }
    *length = more ? at + more : 0;
    return is_negative && more ? -x : x;
}

double __strto_float(const char *text, char **end, bool is_single) {
    long length;
    bool is_out_of_range = false;
    double x = __float(text, is_single, &length, &is_out_of_range);
    if (is_out_of_range) errno = ERANGE;
    if (end) *end = (char *)text + length;
    return x;
}

double strtod(const char *text, char **end) { return __strto_float(text, end, false); }

double strtold(const char *text, char **end) { return strtod(text, end); }

float strtof(const char *text, char **end) { return __strto_float(text, end, true); }

double atof(const char *text) {
    long length;
    bool is_out_of_range;
    return __float(text, false, &length, &is_out_of_range);
}
