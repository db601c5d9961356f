// Prints what the library makes of random formats and values. SEED picks them.

#define _DEFAULT_SOURCE
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static unsigned long state = SEED;

static unsigned long next(void) {
    unsigned long bits = state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static int below(int count) { return next() % count; }

static char one_of(const char *characters) { return characters[below(strlen(characters))]; }

static void append(char *text, char c) { strncat(text, &c, 1); }

static long any_long(void) {
    long bits = next();
    return bits >> below(64);
}

static double any_double(void) {
    unsigned long bits = next();
    double x;
    memcpy(&x, &bits, sizeof x);
    if (below(3) == 0) return x == x ? x : 1 / 0.0;
    x = any_long() % 100000;
    return x / (below(2) ? 1 << below(12) : 1000);
}

static void try_printf(void) {
    static const char *const sizes[] = {"", "h", "hh", "l", "ll", "z", "j"};
    char format[32] = "%", text[512];
    for (int flags = below(3); flags; flags--) append(format, one_of("-+ #0"));
    if (below(2)) sprintf(format + strlen(format), "%d", 1 + below(24));
    if (below(2)) sprintf(format + strlen(format), ".%d", below(20));
    char conversion = one_of("diuxXoeEfFgGaAs");
    int size = strchr("diuxXo", conversion) ? below(7) : 0, length;
    append(strcat(format, sizes[size]), conversion);
    if (conversion == 's') length = snprintf(text, sizeof text, format, "some text" + below(10));
    else if (!strchr("diuxXo", conversion)) length = snprintf(text, sizeof text, format, any_double());
    else if (size < 3) length = snprintf(text, sizeof text, format, (int)any_long());
    else length = snprintf(text, sizeof text, format, any_long());
    printf("printf %s [%s] %d\n", format, text, length);
}

// Something that is nearly a number.
static void any_number(char *text) {
    static const char *const starts[] = {"", "", "", "0", "0x", "inf", "infinity", "."};
    strcpy(text, " " + below(2));
    if (below(3) == 0) append(text, one_of("+-"));
    strcat(text, starts[below(8)]);
    const char *characters = below(2) ? "0123456789" : "00112345678999..eeapP-+ ";
    for (int count = below(24); count; count--) append(text, one_of(characters));
}

static void try_strto(void) {
    char text[64], *end;
    any_number(text);
    int base = "\0\0\2\10\12\12\20\44"[below(8)];
    errno = 0;
    long n = below(2) ? strtol(text, &end, base) : strtoul(text, &end, base);
    printf("strtol [%s] %d: %ld %ld %d\n", text, base, n, end - text, errno == ERANGE);
    errno = 0;
    double x = below(2) ? strtod(text, &end) : strtof(text, &end);
    printf("strtod [%s]: %a %ld %d\n", text, x, end - text, errno == ERANGE);
}

static void try_scanf(void) {
    static const char *const conversions[] = {"ld", "li", "lu", "lx", "lo", "hhd", "d", "lf", "f", "s", "[0-5]", "[^e]"};
    char text[64], format[32] = "%";
    unsigned long value[9] = {0};
    int taken = -1;
    any_number(text);
    if (below(3) == 0) sprintf(format + 1, "%d", 1 + below(9));
    strcat(strcat(format, conversions[below(12)]), "%n");
    int count = sscanf(text, format, value, &taken);
    printf("scanf [%s] %s: %d %lx %d\n", text, format, count, value[0], taken);
}

static void try_strftime(void) {
    char format[16] = "", text[64];
    for (int count = 1 + below(3); count; count--) {
        append(format, '%');
        append(format, one_of("aAbBcCdDeFgGhHIjmMnprRStTuUVwWxXyYz%"));
    }
    time_t time = next() % 8000000000 - 2000000000;
    size_t length = strftime(text, 1 + below(64), format, gmtime(&time));
    printf("strftime %ld %s [%s]\n", time, format, length ? text : "");
}

int main(void) {
    for (int round = 0; round < 2000; round++) {
        try_printf();
        try_strto();
        try_scanf();
        try_strftime();
    }
}
