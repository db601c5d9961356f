/* Text that grows. */
#include <stdbool.h>
#include <stddef.h>

struct text {
    char *bytes;
    size_t length, capacity;
};

bool text_push(struct text *text, char byte);
