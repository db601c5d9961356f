// The conversions of `printf`. Each gives the number of characters that it wrote.
// The `flags` are 1 for `-`, 2 for `+`, 4 for a space, 8 for `#`, 16 for `0` and 32 for capitals.
// A negative `width` stands for `-`, and a negative `precision` for none.

int putchar(int c) {
    putch(c);
    return c & 255;
}

int puts(const char *text) {
    size_t length = strlen(text);
    __print(text, length);
    putch('\n');
    return length + 1;
}

int __repeat(int c, int count) {
    for (int i = 0; i < count; i++) putch(c);
    return count > 0 ? count : 0;
}

// Writes what comes before `length` characters: spaces, a sign, `0x` or `0b`, and zeros.
int __open_field(int length, int sign, int prefix, int flags, int width) {
    length += (sign != 0) + 2 * (prefix != 0);
    int padding = flags & 1 || width < length ? 0 : width - length;
    if (!(flags & 16)) __repeat(' ', padding);
    if (sign) putch(sign);
    if (prefix) {
        putch('0');
        putch(flags & 32 ? toupper(prefix) : prefix);
    }
    if (flags & 16) __repeat('0', padding);
    return length + padding;
}

int __close_field(int written, int width) { return written + __repeat(' ', abs(width) - written); }

int __sign(bool negative, int flags) {
    return negative ? '-' : flags & 2 ? '+' : flags & 4 ? ' ' : 0;
}

int __put_char(int c, int flags, int width, int precision) {
    int written = __open_field(1, 0, 0, flags & 1, width);
    putch(c);
    return __close_field(written, width);
}

int __put_string(const char *text, int flags, int width, int precision) {
    int length = 0;
    while (length != precision && text[length]) length++;
    int written = __open_field(length, 0, 0, flags & 1, width);
    __print(text, length);
    return __close_field(written, width);
}

int __put_integer(unsigned long n, int sign, int base, int flags, int width, int precision) {
    char text[64];
    int start = sizeof text, shift = base == 16 ? 4 : base == 8 ? 3 : 1;
    int prefix = !(flags & 8) || !n ? 0 : base == 16 ? 'x' : base == 2 ? 'b' : 0;
    if (base == 10) {
        for (; n; n /= 10) text[--start] = '0' + n % 10;
    }
    for (; n; n >>= shift) {
        text[--start] = (flags & 32 ? "0123456789ABCDEF" : "0123456789abcdef")[n & (base - 1)];
    }
    int length = sizeof text - start;
    int zeros = precision < 0 ? !length : precision > length ? precision - length : 0;
    if (base == 8 && flags & 8 && !zeros) zeros = 1;
    int written =
        __open_field(zeros + length, sign, prefix, precision < 0 ? flags : flags & ~16, width);
    __repeat('0', zeros);
    __print(text + start, length);
    return __close_field(written, width);
}

int __put_signed(long n, int flags, int width, int precision) {
    return __put_integer(labs(n), __sign(n < 0, flags), 10, flags, width, precision);
}

int __put_unsigned(unsigned long n, int base, int flags, int width, int precision) {
    return __put_integer(n, 0, base, flags, width, precision);
}

int __put_pointer(unsigned long address, int flags, int width, int precision) {
    if (!address) return __put_string("(nil)", flags, width, -1);
    return __put_integer(address, __sign(false, flags), 16, flags | 8, width, precision);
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
    int end = __format(text, x, precision, 1), length = __find(text, 'e'), n = 0;
    for (int i = length + 1; i < end; i++) n = isdigit(text[i]) ? n * 10 + text[i] - '0' : 0;
    *exponent = text[length + 1] == '-' ? -n : n;
    return length;
}

// `style` is 'a', 'e', 'f' or 'g'.
int __put_float(double x, int style, int flags, int width, int precision) {
    char text[1500];
    unsigned long bits;
    memcpy(&bits, &x, sizeof bits);
    // The sign of a NaN differs from one processor to another, so it is not shown.
    int sign = __sign(bits >> 63 && !isnan(x), flags), length, exponent;
    bool trims = style == 'g' && !(flags & 8) || style == 'a' && precision < 0;
    if (precision < 0 && style != 'a') precision = 6;
    if (!isfinite(x)) {
        int written = __open_field(3, sign, 0, flags & 1, width);
        __print(flags & 32 ? (isnan(x) ? "NAN" : "INF") : (isnan(x) ? "nan" : "inf"), 3);
        return __close_field(written, width);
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
    int point = __find(text, '.');
    int zeros = trims || point < 0 ? 0 : precision - (length - point - 1);
    if (trims && point >= 0) {
        while (text[length - 1] == '0') length--;
        if (length == point + 1) length--;
    }
    if (flags & 8 && (point < 0 || length == point)) text[length++] = '.';
    int least = style == 'e' ? 2 : 1, size = abs(exponent);
    int digits = size >= 1000 ? 4 : size >= 100 ? 3 : size >= 10 ? 2 : least;
    int total = length + zeros + (style == 'f' ? 0 : 2 + digits);
    int written = __open_field(total, sign, style == 'a' ? 'x' : 0, flags, width);
    for (int i = 0; flags & 32 && i < length; i++) text[i] = toupper(text[i]);
    __print(text, length);
    __repeat('0', zeros);
    if (style != 'f') {
        putch((style == 'e' ? 'e' : 'p') - (flags & 32));
        __put_signed(exponent, 2, 0, least);
    }
    return __close_field(written, width);
}
