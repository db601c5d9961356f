// Text like prose: words from a vocabulary in which a few are common and most are rare.

#include <stdlib.h>

#define WORDS 4096

static unsigned next(unsigned *seed) { return (*seed = *seed * 1664525 + 1013904223) >> 8; }

static unsigned char *text(int size, unsigned seed) {
    static char words[WORDS][12];
    for (int word = 0; word < WORDS; word++) {
        int length = 2 + next(&seed) % (word < 64 ? 3 : 9);
        for (int i = 0; i < length; i++) words[word][i] = "etaoinshrdlucmfwypvbgk"[next(&seed) % 22];
        words[word][length] = next(&seed) % 12 ? ' ' : '\n';
        words[word][length + 1 < 12 ? length + 1 : 11] = 0;
    }
    unsigned char *bytes = malloc(size);
    for (int at = 0; at < size;) {
        int rarity = next(&seed) % 13;
        const char *word = words[next(&seed) % (1 << rarity)];
        while (*word && at < size) bytes[at++] = *word++;
    }
    return bytes;
}
