// Computes the table-driven CRC-32 of a buffer, again and again as the buffer changes.

#include <stddef.h>
#include <stdint.h>

#define POLYNOMIAL 0xEDB88320u
#define BUFFER_SIZE 65536

static uint32_t table[256];
static uint8_t buffer[BUFFER_SIZE];

static void make_table(void) {
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (int bit = 0; bit < 8; bit++) crc = (crc & 1) ? (crc >> 1) ^ POLYNOMIAL : crc >> 1;
        table[byte] = crc;
    }
}

static uint32_t crc32(uint32_t crc, const void *data, size_t length) {
    const uint8_t *next = data;
    crc = ~crc;
    while (length--) crc = table[(crc ^ *next++) & 0xff] ^ (crc >> 8);
    return ~crc;
}

int bench(int seed) {
    uint32_t state = (uint32_t)seed;
    make_table();
    for (uint8_t *byte = buffer; byte < buffer + sizeof buffer; byte++) {
        state = state * 1664525u + 1013904223u;
        *byte = (uint8_t)(state >> 24);
    }

    uint32_t crc = 0;
    for (size_t skipped = 0; skipped < 180; skipped++) {
        crc = crc32(crc, buffer + skipped, sizeof buffer - skipped);
        buffer[crc % BUFFER_SIZE] ^= 0x5a;
    }
    return (int)crc;
}
