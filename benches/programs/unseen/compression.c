// Compresses repetitive data with back references, and expands it again.

#include <stddef.h>
#include <stdint.h>

void *memset(void *to, int byte, size_t size);

enum { DATA_SIZE = 60000, BUCKETS = 4096, MIN_MATCH = 3, MAX_MATCH = 130, MAX_TRIES = 8 };
enum { MATCH_FLAG = 0x80 };

struct match {
    size_t length;
    size_t distance;
};

// Positions are stored plus one, so that zero ends a chain.
struct history {
    uint16_t newest[BUCKETS];
    uint16_t older[DATA_SIZE];
};

static uint8_t original[DATA_SIZE], packed[DATA_SIZE], restored[DATA_SIZE];
static struct history history;

static inline unsigned bucket_of(const uint8_t *p) {
    return (p[0] * 1021u + p[1] * 37u + p[2]) % BUCKETS;
}

static struct match longest_match(const uint8_t *data, size_t at, size_t size) {
    struct match best = {0, 0};
    if (size - at < MIN_MATCH) return best;

    size_t limit = size - at < MAX_MATCH ? size - at : MAX_MATCH;
    uint16_t *newest = &history.newest[bucket_of(data + at)];
    size_t link = *newest;
    for (int tries = 0; link && tries < MAX_TRIES; tries++, link = history.older[link - 1]) {
        size_t length = 0;
        while (length < limit && data[link - 1 + length] == data[at + length]) length++;
        if (length > best.length) {
            best.length = length;
            best.distance = at - (link - 1);
        }
    }
    history.older[at] = *newest;
    *newest = (uint16_t)(at + 1);
    return best;
}

// The input must be seven-bit text.
static size_t compress(uint8_t *out, const uint8_t *data, size_t size) {
    size_t written = 0;
    memset(history.newest, 0, sizeof history.newest);
    for (size_t at = 0; at < size;) {
        struct match found = longest_match(data, at, size);
        if (found.length < MIN_MATCH) {
            out[written++] = data[at++];
            continue;
        }
        out[written++] = (uint8_t)(MATCH_FLAG | (found.length - MIN_MATCH));
        out[written++] = (uint8_t)found.distance;
        out[written++] = (uint8_t)(found.distance >> 8);
        at += found.length;
    }
    return written;
}

static void expand(uint8_t *out, const uint8_t *in, const uint8_t *end) {
    while (in != end) {
        uint8_t token = *in++;
        if (token & MATCH_FLAG) {
            const uint8_t *from = out - (in[0] | in[1] << 8);
            in += 2;
            for (int left = token - MATCH_FLAG + MIN_MATCH; left > 0; left--) *out++ = *from++;
        } else {
            *out++ = token;
        }
    }
}

int bench(int seed) {
    uint32_t noise = (uint32_t)seed, checksum = 0;
    for (size_t period = 20; period < 52; period++) {
        for (size_t i = 0; i < DATA_SIZE; i++) {
            noise = noise * 69069u + 5u;
            original[i] = i < period || noise >> 29 == 0 ? 'a' + (noise >> 12) % 20
                                                         : original[i - period];
        }
        size_t size = compress(packed, original, DATA_SIZE);
        expand(restored, packed, packed + size);
        checksum += (uint32_t)size;
        for (size_t i = 0; i < DATA_SIZE; i++) checksum = checksum * 5 + restored[i];
    }
    return (int)checksum;
}
