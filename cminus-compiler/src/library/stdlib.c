// stdlib.h, but for reading numbers and sorting. `free` and `realloc` are instructions.

#include <errno.h>
#include "services.h"

void *malloc(size_t size) { return __allocate(size, 16); }

void *aligned_alloc(size_t alignment, size_t size) { return __allocate(size, alignment); }

void *calloc(size_t count, size_t size) {
    return size && count > (size_t)-1 / size ? NULL : malloc(count * size);
}

int abs(int n) { return n < 0 ? -n : n; }

long labs(long n) { return n < 0 ? -n : n; }

long llabs(long n) { return labs(n); }

long imaxabs(long n) { return labs(n); }

div_t div(int a, int b) { return (div_t){a / b, a % b}; }

ldiv_t ldiv(long a, long b) { return (ldiv_t){a / b, a % b}; }

lldiv_t lldiv(long a, long b) { return ldiv(a, b); }

imaxdiv_t imaxdiv(long a, long b) { return ldiv(a, b); }

// glibc's generator: each number is the sum of those 3 and 31 before it.
unsigned __random[31];

int __random_at;

bool __is_seeded;

void srand(unsigned seed) {
    long number = (int)(seed ? seed : 1);
    for (int i = 0; i < 31; i++) {
        __random[i] = number;
        number = 16807 * (number % 127773) - 2836 * (number / 127773);
        if (number < 0) number += 2147483647;
    }
    __random_at = 0;
    __is_seeded = true;
    for (int i = 0; i < 310; i++) rand();
}

int rand(void) {
    if (!__is_seeded) srand(1);
    unsigned sum = __random[(__random_at + 3) % 31] += __random[__random_at];
    __random_at = (__random_at + 1) % 31;
    return sum >> 1;
}

char *getenv(const char *name) { return NULL; }

// There is no shell: asked whether there is one, it says no, and a command fails.
int system(const char *command) { return command ? -1 : 0; }

typedef void (*__handler)(void);

// Those of `exit`, and those of `quick_exit`.
__handler __handlers[2][32];

int __handler_count[2];

int __add_handler(int list, __handler handler) {
    if (__handler_count[list] == 32) return -1;
    __handlers[list][__handler_count[list]++] = handler;
    return 0;
}

void __run_handlers(int list, int result) {
    while (__handler_count[list]) __handlers[list][--__handler_count[list]]();
    _Exit(result);
}

int atexit(void (*handler)(void)) { return __add_handler(0, handler); }

int at_quick_exit(void (*handler)(void)) { return __add_handler(1, handler); }

// What `exit` is in a program that names `atexit`.
void __exit_by_handlers(int result) { __run_handlers(0, result); }

void quick_exit(int result) { __run_handlers(1, result); }

int __argument_count(void) { return __send(COUNT_ARGUMENTS, 0, 0, NULL, 0); }

char **__arguments(void) {
    int count = __argument_count();
    char **arguments = malloc((count + 1) * sizeof *arguments);
    for (int i = 0; i < count; i++) {
        long length = __receive(ARGUMENT, i, NULL, 0);
        arguments[i] = malloc(length + 1);
        __receive(ARGUMENT, i, arguments[i], length);
    }
    return arguments;
}

// In the C locale a character is one byte of ASCII.
int mbtowc(wchar_t *to, const char *text, size_t count) {
    if (!text) return 0;
    if (!count || *text < 0) return errno = EILSEQ, -1;
    if (to) *to = *text;
    return *text != 0;
}

int mblen(const char *text, size_t count) { return mbtowc(NULL, text, count); }

int wctomb(char *to, wchar_t c) {
    if (!to) return 0;
    if (!isascii(c)) return errno = EILSEQ, -1;
    *to = c;
    return 1;
}

size_t mbstowcs(wchar_t *to, const char *text, size_t room) {
    for (size_t i = 0; !to || i < room; i++) {
        int length = mbtowc(to ? to + i : NULL, text + i, 1);
        if (length <= 0) return length ? -1 : i;
    }
    return room;
}

size_t wcstombs(char *to, const wchar_t *text, size_t room) {
    for (size_t i = 0; !to || i < room; i++) {
        char c;
        if (wctomb(to ? to + i : &c, text[i]) < 0) return -1;
        if (!text[i]) return i;
    }
    return room;
}

char *setlocale(int category, const char *name) {
    return !name || !*name || !strcmp(name, "C") || !strcmp(name, "POSIX") ? "C" : NULL;
}

struct lconv *localeconv(void) {
    static const struct lconv c = {
        ".", "", "", "", "", "", "", "", "", "",
        127, 127, 127, 127, 127, 127, 127, 127, 127, 127, 127, 127, 127, 127,
    };
    return (struct lconv *)&c;
}
