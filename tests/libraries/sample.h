// Text that compresses about as well as prose does.

#include <stdlib.h>

#ifndef SAMPLE_SIZE
#define SAMPLE_SIZE 200000
#endif

static unsigned char *sample(void) {
    unsigned char *text = malloc(SAMPLE_SIZE);
    for (int at = 0; at < SAMPLE_SIZE;) {
        int length = 1 + rand() % 9;
        int distance = at > 4000 && rand() % 3 ? 1 + rand() % 4000 : 0;
        for (; length && at < SAMPLE_SIZE; length--, at++) {
            text[at] = distance ? text[at - distance] : 'a' + rand() % 26;
        }
    }
    return text;
}
