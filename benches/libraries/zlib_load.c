// Packs a megabyte of text at the default level, and unpacks it ten times.

#include <string.h>
#include "text.h"
#include "zlib.h"

#define SIZE 1000000

int bench(int seed) {
    unsigned char *plain = text(SIZE, seed), *packed = malloc(2 * SIZE), *back = malloc(SIZE);
    uLongf size = 2 * SIZE;
    unsigned sum = compress(packed, &size, plain, SIZE) + size;
    for (int round = 0; round < 10; round++) {
        uLongf restored = SIZE;
        sum += uncompress(back, &restored, packed, size) + memcmp(plain, back, SIZE);
    }
    sum += crc32(0, back, SIZE);
    free(plain);
    free(packed);
    free(back);
    return sum;
}
