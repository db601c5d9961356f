// The conversions of `printf`. A call with a literal format is lowered to these.
//
// Each writes to `to`, which has `room` bytes, or to the console if `room` is negative. It gives
// the number of characters that it has, even if they did not fit. A negative `width` stands for
// `-`, and a negative `precision` for none.

#include "flags.h"

// Writes `length` characters from place `at`, and gives the place after them.
long __emit(char *to, long room, long at, const char *text, long length) {
    if (room < 0) __print(text, length);
    else if (at < room) memcpy(to + at, text, length < room - at ? length : room - at);
    return at + length;
}

long __repeat(char *to, long room, long at, int c, long count) {
    if (count <= 0) return at;
    if (room < 0) for (long i = 0; i < count; i++) putch(c);
    else if (at < room) memset(to + at, c, count < room - at ? count : room - at);
    return at + count;
}

// Writes what comes before `length` characters: spaces, a sign, `0x` or `0b`, and zeros.
long __open_field(char *to, long room, long length, int sign, int prefix, int flags, int width) {
    length += (sign != 0) + 2 * (prefix != 0);
    long padding = flags & LEFT ? 0 : width - length;
    long at = flags & ZEROS ? 0 : __repeat(to, room, 0, ' ', padding);
    if (sign) at = __repeat(to, room, at, sign, 1);
    if (prefix) {
        at = __repeat(to, room, at, '0', 1);
        at = __repeat(to, room, at, flags & CAPITALS ? toupper(prefix) : prefix, 1);
    }
    return flags & ZEROS ? __repeat(to, room, at, '0', padding) : at;
}

long __close_field(char *to, long room, long at, int width) {
    return __repeat(to, room, at, ' ', (width < 0 ? -(long)width : width) - at);
}

int __sign(bool negative, int flags) {
    return negative ? '-' : flags & PLUS ? '+' : flags & SPACE ? ' ' : 0;
}

int __put_char(char *to, long room, int c, int flags, int width, int precision) {
    long at = __open_field(to, room, 1, 0, 0, flags & LEFT, width);
    return __close_field(to, room, __repeat(to, room, at, c, 1), width);
}

int __put_string(char *to, long room, const char *text, int flags, int width, int precision) {
    if (!text) text = precision < 0 || precision > 5 ? "(null)" : "";
    int length = 0;
    while (length != precision && text[length]) length++;
    long at = __open_field(to, room, length, 0, 0, flags & LEFT, width);
    return __close_field(to, room, __emit(to, room, at, text, length), width);
}

int __put_integer(char *to, long room, unsigned long n, int sign, int base, int flags, int width,
                  int precision) {
    char text[64];
    int start = sizeof text, shift = base == 16 ? 4 : base == 8 ? 3 : 1;
    int prefix = !(flags & ALTERNATIVE) || !n ? 0 : base == 16 ? 'x' : base == 2 ? 'b' : 0;
    if (base == 10) {
        for (; n; n /= 10) text[--start] = '0' + n % 10;
    }
    for (; n; n >>= shift) {
        text[--start] = (flags & CAPITALS ? "0123456789ABCDEF" : "0123456789abcdef")[n & (base - 1)];
    }
    int length = sizeof text - start;
    long zeros = precision < 0 ? !length : precision > length ? precision - length : 0;
    if (base == 8 && flags & ALTERNATIVE && !zeros) zeros = 1;
    if (precision >= 0) flags &= ~ZEROS;
    long at = __open_field(to, room, zeros + length, sign, prefix, flags, width);
    at = __emit(to, room, __repeat(to, room, at, '0', zeros), text + start, length);
    return __close_field(to, room, at, width);
}

int __put_signed(char *to, long room, long n, int flags, int width, int precision) {
    return __put_integer(to, room, n < 0 ? -n : n, __sign(n < 0, flags), 10, flags, width, precision);
}

int __put_unsigned(char *to, long room, unsigned long n, int base, int flags, int width, int precision) {
    return __put_integer(to, room, n, 0, base, flags, width, precision);
}

int __put_pointer(char *to, long room, unsigned long address, int flags, int width, int precision) {
    if (!address) return __put_string(to, room, "(nil)", flags, width, -1);
    return __put_integer(to, room, address, __sign(false, flags), 16, flags | ALTERNATIVE, width, precision);
}

// Writes `1.8` for 0x1.8p3 and the like into `text`, and gives its length.
int __hex_digits(char *text, int *exponent, unsigned long bits, int precision) {
    int field = bits >> 52 & 2047, digits = 13, length = 0;
    unsigned long mantissa = bits & 0xfffffffffffff | (unsigned long)(field > 0) << 52;
    *exponent = field ? field - 1023 : mantissa ? -1022 : 0;
    if (precision >= 0 && precision < digits) {
        int excess = 4 * (digits - precision);
        mantissa = (mantissa + (1ul << (excess - 1)) - 1 + (mantissa >> excess & 1)) >> excess;
        digits = precision;
    }
    for (int i = digits; i >= 0; i--) {
        text[length++] = "0123456789abcdef"[mantissa >> 4 * i & 15];
        if (i == digits && i > 0) text[length++] = '.';
    }
    return length;
}

// Writes `1.25` for 1.25e3 and the like into `text`, and gives its length.
int __scientific_digits(char *text, int *exponent, double x, int precision) {
    int end = __format(text, x, precision, 1), length = 0, n = 0;
    while (text[length] != 'e') length++;
    for (int i = length + 1; i < end; i++) n = isdigit(text[i]) ? n * 10 + text[i] - '0' : 0;
    *exponent = text[length + 1] == '-' ? -n : n;
    return length;
}

// `style` is 'a', 'e', 'f' or 'g'.
int __put_float(char *to, long room, double x, int style, int flags, int width, int precision) {
    char text[1500];
    unsigned long bits = __bits_of(x);
    // The sign of a NaN differs from one processor to another, so it is not shown.
    int sign = __sign(bits >> 63 && !isnan(x), flags), length, exponent;
    bool trims = style == 'g' && !(flags & ALTERNATIVE) || style == 'a' && precision < 0;
    if (precision < 0 && style != 'a') precision = 6;
    if (!isfinite(x)) {
        const char *word = flags & CAPITALS ? (isnan(x) ? "NAN" : "INF") : (isnan(x) ? "nan" : "inf");
        long at = __open_field(to, room, 3, sign, 0, flags & LEFT, width);
        return __close_field(to, room, __emit(to, room, at, word, 3), width);
    }
    if (style == 'g') {
        if (precision > 0) precision--;
        __scientific_digits(text, &exponent, x, precision);
        style = exponent >= -4 && exponent <= precision ? 'f' : 'e';
        if (style == 'f') precision -= exponent;
    }
    if (style == 'f') length = __format(text, x, precision, 0);
    else if (style == 'e') length = __scientific_digits(text, &exponent, x, precision);
    else length = __hex_digits(text, &exponent, bits, precision);
    text[length] = 0;
    const char *dot = strchr(text, '.');
    int point = dot ? dot - text : -1;
    int zeros = trims || point < 0 ? 0 : precision - (length - point - 1);
    if (trims && point >= 0) {
        while (text[length - 1] == '0') length--;
        if (length == point + 1) length--;
    }
    if (flags & ALTERNATIVE && (point < 0 || length == point)) text[length++] = '.';
    int least = style == 'e' ? 2 : 1, size = abs(exponent);
    int digits = size >= 1000 ? 4 : size >= 100 ? 3 : size >= 10 ? 2 : least;
    long total = (long)length + zeros + (style == 'f' ? 0 : 2 + digits);
    long at = __open_field(to, room, total, sign, style == 'a' ? 'x' : 0, flags, width);
    for (int i = 0; flags & CAPITALS && i < length; i++) text[i] = toupper(text[i]);
    at = __repeat(to, room, __emit(to, room, at, text, length), '0', zeros);
    if (style != 'f') {
        int letter = style == 'e' ? 'e' : 'p';
        at = __repeat(to, room, at, flags & CAPITALS ? toupper(letter) : letter, 1);
        at += __put_signed(to + at, room < 0 || at < room ? room - at : 0, exponent, PLUS, 0, least);
    }
    return __close_field(to, room, at, width);
}
