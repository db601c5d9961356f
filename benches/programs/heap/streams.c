// Packs and unpacks a text as literals and matches, through cursors that live in structs.

#include <stddef.h>

void *malloc(size_t size);
void free(void *block);

#define SIZE 200000

typedef struct {
    unsigned char *start, *next, *end;
} Stream;

static Stream *open_stream(size_t size) {
    Stream *stream = malloc(sizeof *stream);
    stream->start = stream->next = malloc(size);
    stream->end = stream->start + size;
    return stream;
}

static void close_stream(Stream *stream) {
    free(stream->start);
    free(stream);
}

static void put(Stream *stream, int byte) {
    if (stream->next < stream->end) *stream->next++ = byte;
}

static void pack(const Stream *in, Stream *out) {
    const unsigned char **recent = malloc(4096 * sizeof *recent), *p = in->start;
    for (size_t i = 0; i < 4096; i++) recent[i] = p;
    while (p < in->next) {
        size_t length = 0, distance = 0;
        if (in->next - p > 130) {
            const unsigned char **slot = &recent[(p[0] << 8 ^ p[1] << 4 ^ p[2]) & 4095], *match = *slot;
            *slot = p;
            distance = p - match;
            if (distance > 0 && distance < 65536)
                while (length < 127 && match[length] == p[length]) length++;
        }
        if (length >= 3) {
            put(out, 128 | length);
            put(out, distance);
            put(out, distance >> 8);
            p += length;
        } else {
            put(out, *p++);
        }
    }
    free(recent);
}

static void unpack(const Stream *in, Stream *out) {
    unsigned char *to = out->start;
    for (const unsigned char *p = in->start; p < in->next;) {
        int token = *p++;
        if (token < 128) {
            *to++ = token;
            continue;
        }
        const unsigned char *from = to - (p[0] | p[1] << 8);
        p += 2;
        for (token -= 128; token > 0; token--) *to++ = *from++;
    }
    out->next = to;
}

int bench(int seed) {
    static const char *const words[8] = {"stone ", "river ", "the ", "of ", "bridge.\n", "winter ", "a ", "1984, "};
    unsigned state = seed, checksum = 0;
    for (int round = 0; round < 20; round++) {
        Stream *text = open_stream(SIZE), *packed = open_stream(SIZE), *copy = open_stream(SIZE);
        while (text->next < text->end) {
            state = state * 1103515245 + 12345;
            for (const char *letter = words[state >> 29]; *letter; letter++) put(text, *letter);
        }
        pack(text, packed);
        unpack(packed, copy);
        for (const unsigned char *p = copy->start; p < copy->next; p++) checksum = checksum * 33 + *p;
        checksum += packed->next - packed->start;
        close_stream(text);
        close_stream(packed);
        close_stream(copy);
    }
    return checksum;
}
