// Writes a text of random words, then scans it for words, numbers and phrases.

#include <stdbool.h>
#include <stddef.h>

static const char WORDS[16][10] = {
    "the", "river", "Bridge", "of", "stone", "and", "1984", "winter",
    "then", "London", "there", "42", "a", "harbour", "rivers", "in",
};

static char text[100000];

static bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static char *append(char *out, const char *word) {
    while (*word) *out++ = *word++;
    return out;
}

static void write_text(char *out, size_t size, unsigned state) {
    const char *limit = out + size - 16;
    while (out < limit) {
        state = state * 1103515245u + 12345u;
        out = append(out, WORDS[state >> 28]);
        out = append(out, (state >> 20) % 9 == 0 ? ".\n" : " ");
    }
    *out = '\0';
}

static unsigned hash_tokens(const char *p) {
    unsigned hash = 0;
    while (*p != '\0') {
        const char *start = p;
        if (is_letter(*p)) {
            while (is_letter(*p)) hash = hash * 33 + (*p++ | 0x20);
            hash ^= (unsigned)(p - start);
        } else if (is_digit(*p)) {
            unsigned number = 0;
            for (; is_digit(*p); p++) number = number * 10 + (*p - '0');
            hash += number;
        } else {
            p++;
        }
    }
    return hash;
}

static const char *find(const char *haystack, const char *needle) {
    for (; *haystack; haystack++) {
        const char *h = haystack, *n = needle;
        while (*n && *h == *n) {
            h++;
            n++;
        }
        if (*n == '\0') return haystack;
    }
    return NULL;
}

static unsigned count_matches(const char *haystack, const char *needle) {
    unsigned count = 0;
    for (const char *p = find(haystack, needle); p != NULL; p = find(p + 1, needle)) count++;
    return count;
}

int bench(int seed) {
    unsigned checksum = (unsigned)seed;
    for (int round = 0; round < 40; round++) {
        write_text(text, sizeof text, checksum);
        checksum = checksum * 31 + hash_tokens(text);
        checksum = checksum * 31 + count_matches(text, "the river");
        checksum = checksum * 31 + count_matches(text, "stone.\n");
    }
    return (int)checksum;
}
