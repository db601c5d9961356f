// Compresses and restores some text at each level.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "sample.h"
#include "zlib.h"

int main(void) {
    unsigned char *text = sample(), *packed = malloc(2 * SAMPLE_SIZE), *back = malloc(SAMPLE_SIZE);
    for (int level = 0; level <= 9; level++) {
        uLongf size = 2 * SAMPLE_SIZE, restored = SAMPLE_SIZE;
        int packing = compress2(packed, &size, text, SAMPLE_SIZE, level);
        int unpacking = uncompress(back, &restored, packed, size);
        printf("%d %d %lu %lx %d\n", packing, unpacking, size, crc32(0, packed, size),
               memcmp(text, back, SAMPLE_SIZE));
        packed[size / 2] ^= 1;
        printf("damaged: %d\n", uncompress(back, &restored, packed, size));
    }
}
