// Counts, reverses and decodes the bits of a stream of xorshift numbers.

int shift_in_zeros(int x, int count) {
    return (x >> count) & (0x7fffffff >> (count - 1));
}

int xorshift(int x) {
    x ^= x << 13;
    x ^= shift_in_zeros(x, 17);
    return x ^ (x << 5);
}

int count_ones(int x) {
    int count = 0;
    while (x != 0) {
        x &= x - 1;
        count++;
    }
    return count;
}

int reverse(int x) {
    x = ((x >> 1) & 0x55555555) | ((x & 0x55555555) << 1);
    x = ((x >> 2) & 0x33333333) | ((x & 0x33333333) << 2);
    x = ((x >> 4) & 0x0f0f0f0f) | ((x & 0x0f0f0f0f) << 4);
    x = ((x >> 8) & 0x00ff00ff) | ((x & 0x00ff00ff) << 8);
    return shift_in_zeros(x, 16) | (x << 16);
}

int from_gray_code(int code) {
    for (int shift = 16; shift > 0; shift >>= 1) code ^= shift_in_zeros(code, shift);
    return code;
}

int longest_run_of_ones(int x) {
    int length;
    for (length = 0; x; length++) x &= x << 1;
    return length;
}

int bench(int seed) {
    int x = seed * 2 + 1;
    int checksum = 0;
    for (int i = 0; i < 900000; i++) {
        x = xorshift(x);
        checksum = (checksum << 3) | shift_in_zeros(checksum, 29);
        checksum ^= from_gray_code(reverse(x));
        checksum += count_ones(x) * longest_run_of_ones(~x);
    }
    return checksum;
}
