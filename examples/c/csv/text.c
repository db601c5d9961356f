#include "text.h"
#include <stdlib.h>

bool text_push(struct text *text, char byte) {
    if (text->length == text->capacity) {
        size_t capacity = text->capacity ? 2 * text->capacity : 16;
        char *bytes = realloc(text->bytes, capacity);
        if (!bytes) return false;
        text->bytes = bytes;
        text->capacity = capacity;
    }
    text->bytes[text->length++] = byte;
    return true;
}
