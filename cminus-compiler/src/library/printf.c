// `printf` and its kin, for any format.

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include "flags.h"

// Takes a number from `format` at `*at`.
int __format_number(const char *format, long *at) {
    long n = 0;
    for (; isdigit(format[*at]); ++*at) n = n < INT_MAX ? n * 10 + format[*at] - '0' : n;
    return n < INT_MAX ? n : INT_MAX;
}

// Takes a length such as `hh` or `l`, and gives the bytes that it asks for.
int __format_length(const char *format, long *at) {
    int size = 4;
    for (; format[*at] && strchr("hlLqjzt", format[*at]); ++*at) size = format[*at] == 'h' ? size / 2 : 8;
    return size ? size : 1;
}

// In the C locale, only ASCII has bytes.
int __put_wide(char *to, long room, const wchar_t *text, int flags, int width, int precision) {
    int length = 0;
    for (; length != precision && text[length]; length++) {
        if (!isascii(text[length])) return errno = EILSEQ, -1;
    }
    long at = __open_field(to, room, length, 0, 0, flags & LEFT, width);
    for (int i = 0; i < length; i++) at = __repeat(to, room, at, text[i], 1);
    return __close_field(to, room, at, width);
}

// Writes as the conversions do, and with no final zero.
int __format_all(char *start, long whole, const char *format, va_list list) {
    long total = 0;
    for (long at = 0; format[at];) {
        long plain = at;
        while (format[at] && format[at] != '%') at++;
        total = __emit(start, whole, total, format + plain, at - plain);
        if (!format[at]) break;

        long percent = at++;
        int flags = 0, precision = -1;
        const char *known = "-+ #0'";
        for (const char *flag; format[at] && (flag = strchr(known, format[at])); at++) {
            flags |= 1 << flag - known & ~CAPITALS;
        }
        int width = format[at] == '*' ? at++, va_arg(list, int) : __format_number(format, &at);
        if (format[at] == '.') precision = format[++at] == '*' ? at++, va_arg(list, int) : __format_number(format, &at);
        int size = __format_length(format, &at), letter = format[at++], spare = 64 - 8 * size, length;
        if (isupper(letter)) flags |= CAPITALS;

        char *to = start + total;
        long room = whole < 0 ? whole : total < whole ? whole - total : 0;
        switch (letter) {
        case 'd': case 'i':
            length = __put_signed(to, room, va_arg(list, long) << spare >> spare, flags, width, precision);
            break;
        case 'u': case 'o': case 'x': case 'X': case 'b': case 'B': {
            int base = letter == 'u' ? 10 : letter == 'o' ? 8 : tolower(letter) == 'x' ? 16 : 2;
            unsigned long n = va_arg(list, unsigned long) << spare >> spare;
            length = __put_unsigned(to, room, n, base, flags, width, precision);
            break;
        }
        case 'a': case 'e': case 'f': case 'g': case 'A': case 'E': case 'F': case 'G':
            length = __put_float(to, room, va_arg(list, double), tolower(letter), flags, width, precision);
            break;
        case 'c': {
            int c = va_arg(list, int);
            length = size == 8 && !isascii(c) ? errno = EILSEQ, -1 : __put_char(to, room, c, flags, width, precision);
            break;
        }
        case 's':
            length = size == 8 ? __put_wide(to, room, va_arg(list, wchar_t *), flags, width, precision)
                               : __put_string(to, room, va_arg(list, char *), flags, width, precision);
            break;
        case 'p': length = __put_pointer(to, room, va_arg(list, unsigned long), flags, width, precision); break;
        case 'n': memcpy(va_arg(list, void *), &total, size), length = 0; break;
        case '%': length = __repeat(to, room, 0, '%', 1); break;
        case 0: return errno = EINVAL, -1;
        default: length = __emit(to, room, 0, format + percent, at - percent);
        }
        if (length < 0) return -1;
        total += length;
        if (total > INT_MAX) return errno = EOVERFLOW, -1;
    }
    return total;
}

int vsnprintf(char *to, size_t size, const char *format, va_list list) {
    long room = size > INT_MAX ? INT_MAX : size ? size - 1 : 0;
    int length = __format_all(to, room, format, list);
    if (size) to[length < 0 ? 0 : length < room ? length : room] = 0;
    return length;
}

int vsprintf(char *to, const char *format, va_list list) { return vsnprintf(to, -1, format, list); }

int vprintf(const char *format, va_list list) { return __format_all(NULL, -1, format, list); }

int vfprintf(FILE *stream, const char *format, va_list list) {
    if (stream == stdout) return vprintf(format, list);
    char small[256];
    int length = __format_all(small, sizeof small, format, list);
    if (length <= 0) return length;
    if (length <= sizeof small) return fwrite(small, length, 1, stream) ? length : -1;
    char *large = malloc(length);
    if (!large) return errno = ENOMEM, -1;
    __format_all(large, length, format, list);
    if (!fwrite(large, length, 1, stream)) length = -1;
    free(large);
    return length;
}

int printf(const char *format, ...) {
    va_list list;
    va_start(list, format);
    return vprintf(format, list);
}

int fprintf(FILE *stream, const char *format, ...) {
    va_list list;
    va_start(list, format);
    return vfprintf(stream, format, list);
}

int sprintf(char *to, const char *format, ...) {
    va_list list;
    va_start(list, format);
    return vsprintf(to, format, list);
}

int snprintf(char *to, size_t size, const char *format, ...) {
    va_list list;
    va_start(list, format);
    return vsnprintf(to, size, format, list);
}
