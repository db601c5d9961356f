// Mixes 64-bit random numbers, takes their square roots and multiplies them modulo a prime.

#include <stdint.h>

#define PRIME ((1ULL << 61) - 1)
#define LOW_HALF 0xffffffffULL

uint64_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
    uint64_t mixed = (*state ^ (*state >> 32)) * 0x9e3779b97f4a7c15ULL;
    return mixed ^ (mixed >> 29);
}

uint64_t high_product(uint64_t a, uint64_t b) {
    uint64_t a_low = a & LOW_HALF, a_high = a >> 32;
    uint64_t b_low = b & LOW_HALF, b_high = b >> 32;
    uint64_t middle = a_high * b_low + (a_low * b_low >> 32);
    uint64_t carry = (a_low * b_high + (middle & LOW_HALF)) >> 32;
    return a_high * b_high + (middle >> 32) + carry;
}

// 2^61 is 1 modulo the prime, so the upper bits of the product fold onto the lower ones.
uint64_t multiply_mod(uint64_t a, uint64_t b) {
    uint64_t low = a * b;
    uint64_t folded = (low & PRIME) + (high_product(a, b) << 3 | low >> 61);
    return folded >= PRIME ? folded - PRIME : folded;
}

uint64_t power_mod(uint64_t base, uint64_t exponent) {
    uint64_t result = 1;
    for (; exponent != 0; exponent >>= 1) {
        if (exponent & 1) result = multiply_mod(result, base);
        base = multiply_mod(base, base);
    }
    return result;
}

uint64_t square_root(uint64_t n) {
    uint64_t root = 0;
    for (uint64_t bit = 1ULL << 62; bit != 0; bit >>= 2) {
        if (n >= root + bit) {
            n -= root + bit;
            root = (root >> 1) + bit;
        } else {
            root >>= 1;
        }
    }
    return root;
}

int bench(int seed) {
    uint64_t state = (uint64_t)seed;
    uint64_t checksum = 0;
    for (int i = 0; i < 90000; i++) {
        uint64_t base = next_random(&state) % PRIME;
        uint64_t exponent = square_root(next_random(&state));
        checksum = checksum * 1000003 + power_mod(base, exponent) + base / (exponent + 1);
    }
    return (int)(checksum ^ (checksum >> 32));
}
