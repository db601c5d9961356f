// `scanf` and its kin, for any format.

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

// Marks the members of the set that starts at `format[at]`, and gives the place of its end.
long __mark_set(const char *format, long at, char *wanted) {
    bool is_negated = format[at] == '^';
    memset(wanted, is_negated, 256);
    for (long first = at += is_negated; format[at] && (format[at] != ']' || at == first); at++) {
        int low = format[at] & 255, high = low;
        if (low == '-' && at > first && format[at + 1] && format[at + 1] != ']' && (format[at - 1] & 255) <= (format[at + 1] & 255)) {
            low = format[at - 1] & 255;
            high = format[at + 1] & 255;
        }
        memset(wanted + low, !is_negated, high - low + 1);
    }
    return at;
}

int __scan_number(const char *text, long *source, void *to, int letter, int width, int size) {
    long n;
    double x;
    if (strchr("aefg", letter)) {
        int status = __scan_float(text, source, &x, width, size < 8);
        if (status > 0 && to && size < 8) *(float *)to = x;
        if (status > 0 && to && size == 8) *(double *)to = x;
        return status;
    }
    if (!strchr("diuoxp", letter)) return 0;
    int base = letter == 'i' ? 0 : letter == 'o' ? 8 : letter == 'x' || letter == 'p' ? 16 : 10;
    int status = __scan_integer(text, source, &n, width, base, letter == 'd' || letter == 'i');
    if (status > 0 && to) memcpy(to, &n, letter == 'p' ? 8 : size);
    return status;
}

int __scan_all(const char *text, FILE *stream, const char *format, va_list list) {
    long source[2] = {0, stream == stdin ? 0 : (long)stream};
    int assigned = 0, status = 1;
    for (long at = 0; status > 0 && format[at]; at++) {
        if (isspace(format[at])) {
            __scan_space(text, source);
            continue;
        }
        if (format[at] != '%' || format[++at] == '%') {
            if (format[at] == '%') __scan_space(text, source);
            status = __scan_literal(text, source, format[at] & 255);
            continue;
        }
        bool is_dropped = format[at] == '*';
        at += is_dropped;
        int width = __format_number(format, &at), size = __format_length(format, &at);
        int letter = format[at] == '[' ? '[' : tolower(format[at]);
        if (!letter) break;
        if (!width) width = letter == 'c' ? 1 : INT_MAX;
        void *to = is_dropped ? NULL : va_arg(list, void *);
        if (!is_dropped && !to) *(char *)to = 0;
        if (letter == 'n') {
            if (to) memcpy(to, source, size);
            continue;
        }
        if (letter == 'c') {
            status = __scan_chars(text, source, to, width);
        } else if (letter == 's' || letter == '[') {
            char wanted[256];
            if (letter == 's') __mark_set("^ \t-\r", 0, wanted), __scan_space(text, source);
            else if (!format[at = __mark_set(format, at + 1, wanted)]) break;
            status = __scan_set(text, source, to, width, wanted);
        } else {
            status = __scan_number(text, source, to, letter, width, size);
        }
        assigned += status > 0 && !is_dropped;
    }
    return status < 0 && !assigned ? EOF : assigned;
}

int vsscanf(const char *text, const char *format, va_list list) {
    return __scan_all(*text ? text : "", NULL, format, list);
}

int vfscanf(FILE *stream, const char *format, va_list list) {
    ferror(stream);
    return __scan_all(NULL, stream, format, list);
}

int vscanf(const char *format, va_list list) { return vfscanf(stdin, format, list); }

int scanf(const char *format, ...) {
    va_list list;
    va_start(list, format);
    return vscanf(format, list);
}

int fscanf(FILE *stream, const char *format, ...) {
    va_list list;
    va_start(list, format);
    return vfscanf(stream, format, list);
}

int sscanf(const char *text, const char *format, ...) {
    va_list list;
    va_start(list, format);
    return vsscanf(text, format, list);
}
