// malloc and free for the WebAssembly builds, which have no C library: a free list for each size.

#include <stddef.h>

typedef union Header {
    union Header *next;
    size_t class;
    long long alignment;
} Header;

static Header arena[4 << 20], *top = arena, *lists[32];

void *malloc(size_t size) {
    size_t class = 32 - __builtin_clz(size + sizeof(Header) - 1);
    Header *block = lists[class];
    if (block) {
        lists[class] = block->next;
    } else {
        block = top;
        top += ((size_t)1 << class) / sizeof(Header);
    }
    block->class = class;
    return block + 1;
}

void free(void *pointer) {
    if (!pointer) return;
    Header *block = (Header *)pointer - 1;
    size_t class = block->class;
    block->next = lists[class];
    lists[class] = block;
}

// clang turns a malloc whose block is then cleared into this.
void *calloc(size_t count, size_t size) {
    volatile char *block = malloc(count * size);
    for (size_t i = 0; i < count * size; i++) block[i] = 0;
    return (void *)block;
}
