// gcc's builtins for bits and for overflow.

int __builtin_popcountll(unsigned long n) {
    n -= n >> 1 & 0x5555555555555555;
    n = (n & 0x3333333333333333) + (n >> 2 & 0x3333333333333333);
    return ((n + (n >> 4) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101) >> 56;
}

int __builtin_popcountl(unsigned long n) { return __builtin_popcountll(n); }

int __builtin_popcount(unsigned n) { return __builtin_popcountll(n); }

int __builtin_parityll(unsigned long n) { return __builtin_popcountll(n) & 1; }

int __builtin_parityl(unsigned long n) { return __builtin_parityll(n); }

int __builtin_parity(unsigned n) { return __builtin_parityll(n); }

int __builtin_clzll(unsigned long n) {
    for (int shift = 1; shift < 64; shift *= 2) n |= n >> shift;
    return __builtin_popcountll(~n);
}

int __builtin_clzl(unsigned long n) { return __builtin_clzll(n); }

int __builtin_clz(unsigned n) { return __builtin_clzll(n) - 32; }

int __builtin_ctzll(unsigned long n) { return __builtin_popcountll(~n & n - 1); }

int __builtin_ctzl(unsigned long n) { return __builtin_ctzll(n); }

int __builtin_ctz(unsigned n) { return __builtin_popcount(~n & n - 1); }

int __builtin_ffsll(long n) { return n ? __builtin_ctzll(n) + 1 : 0; }

int __builtin_ffsl(long n) { return __builtin_ffsll(n); }

int __builtin_ffs(int n) { return __builtin_ffsll(n); }

uint16_t __builtin_bswap16(uint16_t n) { return n << 8 | n >> 8; }

uint32_t __builtin_bswap32(uint32_t n) {
    return n << 24 | (n & 0xff00) << 8 | n >> 8 & 0xff00 | n >> 24;
}

uint64_t __builtin_bswap64(uint64_t n) {
    return (uint64_t)__builtin_bswap32(n) << 32 | __builtin_bswap32(n >> 32);
}

void __builtin_trap(void) { abort(); }

void __builtin_unreachable(void) { abort(); }

// Stores `a + b`, `a - b` or `a * b` in `size` bytes, and says whether it did not fit.
int __builtin_overflows(int operator, unsigned long a, int a_is_signed, unsigned long b,
                        int b_is_signed, void *result, size_t size, int result_is_signed) {
    unsigned long wrapped = operator == '*' ? a * b : operator == '+' ? a + b : a - b;
    memcpy(result, &wrapped, size);

    // The exact result, as a sign and a magnitude.
    bool a_is_negative = a_is_signed && (long)a < 0, b_is_negative = b_is_signed && (long)b < 0;
    if (a_is_negative) a = -a;
    if (b_is_negative) b = -b;
    b_is_negative ^= operator == '-';
    bool is_negative = a_is_negative;
    unsigned long magnitude;
    if (operator == '*') {
        if (a && b > -1ul / a) return true;
        magnitude = a * b;
        is_negative ^= b_is_negative;
    } else if (a_is_negative == b_is_negative) {
        magnitude = a + b;
        if (magnitude < a) return true;
    } else {
        magnitude = a < b ? b - a : a - b;
        is_negative ^= a < b;
    }
    unsigned long largest = -1ul >> 64 - 8 * size + result_is_signed;
    return magnitude > (!is_negative ? largest : result_is_signed ? largest + 1 : 0);
}
