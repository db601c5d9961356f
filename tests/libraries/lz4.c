// Compresses and restores some text in frames, fast and hard.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "lz4frame.h"
#include "sample.h"
#include "xxhash.h"

int main(void) {
    unsigned char *text = sample(), *packed = malloc(2 * SAMPLE_SIZE), *back = malloc(SAMPLE_SIZE);
    for (int level = 0; level <= 12; level += 3) {
        LZ4F_preferences_t preferences = {.compressionLevel = level};
        size_t size = LZ4F_compressFrame(packed, 2 * SAMPLE_SIZE, text, SAMPLE_SIZE, &preferences);
        size_t restored = SAMPLE_SIZE;
        LZ4F_dctx *context;
        LZ4F_createDecompressionContext(&context, LZ4F_VERSION);
        size_t left = LZ4F_decompress(context, back, &restored, packed, &size, NULL);
        LZ4F_freeDecompressionContext(context);
        printf("%zu %zu %x %d\n", left, size, XXH32(packed, size, 0), memcmp(text, back, SAMPLE_SIZE));
    }
}
