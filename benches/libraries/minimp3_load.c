// Decodes two seconds of synthetic stereo sound at 128 kbit/s, many times over.

#define MINIMP3_IMPLEMENTATION
#define MINIMP3_NO_SIMD
#include <stdlib.h>
#include "minimp3.h"

static const unsigned char MP3[] = {
#include "sound.mp3.inc"
};

int bench(int seed) {
    mp3dec_t *decoder = malloc(sizeof *decoder);
    short samples[MINIMP3_MAX_SAMPLES_PER_FRAME];
    unsigned sum = seed;
    for (int round = 0; round < 30; round++) {
        mp3dec_frame_info_t frame;
        mp3dec_init(decoder);
        for (int at = 0; at < sizeof MP3; at += frame.frame_bytes) {
            int count = mp3dec_decode_frame(decoder, MP3 + at, sizeof MP3 - at, samples, &frame);
            if (!frame.frame_bytes) break;
            for (int i = 0; i < count * frame.channels; i += 37) sum = sum * 31 + samples[i];
        }
    }
    free(decoder);
    return sum;
}
