// Packs a megabyte of text ten times, and unpacks it fifty.

#include <string.h>
#include "lz4.h"
#include "text.h"

#define SIZE 1000000

int bench(int seed) {
    char *plain = (char *)text(SIZE, seed), *packed = malloc(2 * SIZE), *back = malloc(SIZE);
    int sum = 0;
    for (int round = 0; round < 10; round++) {
        int size = LZ4_compress_default(plain + round, packed, SIZE - round, 2 * SIZE);
        for (int i = 0; i < 5; i++) sum += LZ4_decompress_safe(packed, back, size, SIZE);
        // The packed size is no part of the checksum, since lz4 hashes otherwise with 32 bits.
        sum += memcmp(plain + round, back, SIZE - round);
    }
    free(plain);
    free(packed);
    free(back);
    return sum;
}
