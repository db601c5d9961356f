/* SHA-1, as FIPS 180-4 defines it. */

#include <stdint.h>
#include <string.h>

#define DIGEST_SIZE 20
#define BLOCK_SIZE 64
#define ROTATE(word, n) ((word) << (n) | (word) >> (32 - (n)))

/* A hash in progress. */
typedef struct {
    uint32_t state[5];
    uint64_t length;
    uint8_t block[BLOCK_SIZE];
} Context;

static void compress(uint32_t state[5], const uint8_t *block) {
    uint32_t w[80], a = state[0], b = state[1], c = state[2], d = state[3], e = state[4];
    for (int t = 0; t < 16; t++, block += 4)
        w[t] = (uint32_t)block[0] << 24 | block[1] << 16 | block[2] << 8 | block[3];
    for (int t = 16; t < 80; t++) w[t] = ROTATE(w[t - 3] ^ w[t - 8] ^ w[t - 14] ^ w[t - 16], 1);

    for (int t = 0; t < 80; t++) {
        uint32_t next = ROTATE(a, 5) + e + w[t];
        switch (t / 20) {
        case 0: next += (b & c | ~b & d) + 0x5A827999; break;
        case 1: next += (b ^ c ^ d) + 0x6ED9EBA1; break;
        case 2: next += (b & c | b & d | c & d) + 0x8F1BBCDC; break;
        default: next += (b ^ c ^ d) + 0xCA62C1D6;
        }
        e = d, d = c, c = ROTATE(b, 30), b = a, a = next;
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d, state[4] += e;
}

/* Begins a hash. */
void init(Context *context) {
    *context = (Context){{0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476, 0xC3D2E1F0}};
}

/* Adds `size` bytes to it. */
void update(Context *context, const void *data, size_t size) {
    const uint8_t *next = data;
    while (size > 0) {
        size_t filled = context->length % BLOCK_SIZE;
        size_t taken = size < BLOCK_SIZE - filled ? size : BLOCK_SIZE - filled;
        memcpy(context->block + filled, next, taken);
        next += taken, size -= taken, context->length += taken;
        if (filled + taken == BLOCK_SIZE) compress(context->state, context->block);
    }
}

/* Ends it, and wipes the context. */
void finish(Context *context, uint8_t digest[DIGEST_SIZE]) {
    uint8_t padding[BLOCK_SIZE] = {0x80}, bits[8];
    for (int i = 0; i < 8; i++) bits[i] = context->length * 8 >> (56 - 8 * i);
    update(context, padding, 1 + (119 - context->length % BLOCK_SIZE) % BLOCK_SIZE);
    update(context, bits, sizeof bits);
    for (int i = 0; i < DIGEST_SIZE; i++) digest[i] = context->state[i / 4] >> (24 - i % 4 * 8);
    memset(context, 0, sizeof *context);
}
